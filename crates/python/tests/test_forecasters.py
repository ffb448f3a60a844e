import pickle

import numpy as np
import pytest

import hedgerow as hr

ALTERNATING = [[0, 1], [1, 0]] * 100


class TwoRoundsAgo:
    def __init__(self):
        self.rows = [np.zeros(2)] * 2

    def observe(self, losses):
        self.rows = [self.rows[1], losses]

    def forecast(self):
        return self.rows[0]


class Broken(TwoRoundsAgo):
    def forecast(self):
        raise KeyError("mine")


def test_a_good_forecaster_gets_the_decisions_and_survives_a_pickle():
    learner = hr.Learner(hr.Simplex(2), forecasters=[TwoRoundsAgo()])
    for losses in ALTERNATING:
        learner.update(losses)
    twin = pickle.loads(pickle.dumps(learner))
    assert twin.shares()["TwoRoundsAgo"] > 0.99
    assert twin.regret() == learner.regret() < -80
    assert twin.decide().components.tolist() == [0]


def test_each_run_of_a_comparison_has_its_own_copy():
    model = TwoRoundsAgo()
    learner = hr.Learner(hr.Simplex(2), forecasters=[model])
    assert hr.compare(hr.Simplex(2), [learner], ALTERNATING).regret[0, 0, -1] < -80
    assert not np.any(model.rows)


def test_its_exception_arrives_as_itself_and_changes_nothing():
    learner = hr.Learner(hr.Simplex(2), forecasters=[Broken()])
    for call in learner.decide, learner.marginals, lambda: learner.update([0, 1]):
        with pytest.raises(KeyError, match="mine"):
            call()
    assert learner.rounds == 0


def test_only_auto_takes_one():
    with pytest.raises(ValueError, match="forecasters"):
        hr.Learner(hr.Simplex(2), "leader", forecasters=[TwoRoundsAgo()])
    with pytest.raises(ValueError, match="is no forecaster"):
        hr.Learner(hr.Simplex(2), forecasters=[3])
