import copy
import pickle
from pathlib import Path

import numpy as np
import pytest

import hedgerow as hr

COPIES = {
    "pickle": lambda thing: pickle.loads(pickle.dumps(thing)),
    "protocol 0": lambda thing: pickle.loads(pickle.dumps(thing, 0)),
    "deepcopy": copy.deepcopy,
}


@pytest.fixture(params=COPIES)
def clone(request):
    return COPIES[request.param]


def test_structures(clone, structure, losses):
    twin = clone(structure)
    assert repr(twin) == repr(structure)
    assert np.array_equal(twin.argmin(losses[0]), structure.argmin(losses[0]))


def test_every_learner_continues_as_it_would_have(clone, structure, feedback, losses, play):
    for name in structure.learners(feedback):
        horizon = 40 if name == "exp3-ix" else None
        learner = hr.Learner(
            structure, name, feedback=feedback, seed=5, loss_range=(0, 1), horizon=horizon
        )
        play(learner, losses[:20])
        learner.decide()
        twin = clone(learner)
        assert repr(twin) == repr(learner)
        assert play(twin, losses[20:]) == pytest.approx(play(learner, losses[20:]), abs=1e-6), name


def test_settings_and_open_decisions_survive(clone):
    settings = {"eta": 0.1, "loss_range": (0, 2), "clamp": True, "prior": [0.2, 0.3, 0.5]}
    learner = hr.Learner(hr.Simplex(3), "exp3", feedback="semi", **settings)
    decision = learner.decide()
    twin = clone(learner)
    twin.observe(clone(decision), 3)
    learner.observe(decision, 3)
    assert np.array_equal(twin.marginals(), learner.marginals())
    with pytest.raises(ValueError, match="has had its feedback"):
        twin.observe(clone(decision), 1)


def test_results_errors_and_the_rest(clone):
    result = hr.compare(hr.Simplex(3), ["auto"], "coin", rounds=9, seeds=2)
    assert np.array_equal(clone(result).regret, result.regret)

    with pytest.raises(ValueError) as caught:
        hr.Simplex(0)
    assert clone(caught.value).args == caught.value.args

    pca = hr.OnlinePca(3, 1)
    pca.update([1, 2, 3])
    assert clone(pca).update([3, 1, 0]) == pca.update([3, 1, 0])

    tradeoff = hr.bounds.hedge(4)
    for value in tradeoff, tradeoff.horizon(9), hr.bounds.rates_bandit(8, 2, 9), hr.bounds.hedge:
        assert clone(value) == value


def test_damaged_state_is_refused():
    learner = hr.Learner(hr.Simplex(2))
    for state in ("{", 1, 0), hr.Learner(hr.Simplex(3)).__reduce__()[2]:
        with pytest.raises(ValueError):
            learner.__setstate__(state)
    assert learner.rounds == 0


def test_pickles_of_format_1_go_on():
    """The first release wrote the file, after 60 rounds of the same losses. It is never changed."""
    saved = pickle.loads((Path(__file__).parent / "saved/format-1.pickle").read_bytes())
    losses = np.array([3, 1, 4, 2])
    pca = saved.pop("pca")
    assert (pca.rounds, pca.expected_loss([3, 0, 4])) == (5, pytest.approx(0, abs=1e-9))
    for name, each in saved.items():
        learner, decision = each["learner"], each["open"]
        tolerance = 0.1 if "auto" in name else 1e-9
        assert learner.marginals() == pytest.approx(each["marginals"], abs=tolerance), name
        if decision is None:
            learner.update(losses)
        else:
            learner.observe(decision, losses[decision.components])
        assert learner.rounds == 61
        assert learner.bound() is not None
