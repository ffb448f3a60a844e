import pickle
from itertools import count

import numpy as np
import pytest

import hedgerow as hr


def semi(**keywords):
    return hr.Learner(hr.MSet(4, 2), "exp3", feedback="semi", loss_range=(0, 1), **keywords)


def test_eta_and_prior_give_exponential_weights():
    learner = hr.Learner(hr.Simplex(2), "component-hedge", eta=np.log(2), prior=[0.25, 0.75])
    learner.update([0, 1])
    assert learner.marginals() == pytest.approx([0.4, 0.6])


def test_a_horizon_sets_the_step_of_the_formula():
    learner = hr.Learner(hr.Simplex(2), "component-hedge", horizon=50, loss_range=(0, 1))
    learner.update([0, 1])
    first, second = learner.marginals()
    assert np.log(first / second) == pytest.approx(hr.bounds.hedge(2).horizon(50).step)


def test_decisions_in_one_round_are_separate_draws():
    learner = semi()
    decisions = [learner.decide() for _ in range(2000)]
    drawn = np.concatenate([decision.components for decision in decisions])
    assert np.bincount(drawn) / 2000 == pytest.approx([0.5] * 4, abs=0.04)
    assert decisions[0].probabilities == pytest.approx([0.5, 0.5])


def test_refused_feedback_leaves_the_decision_open():
    learner = semi()
    decision = learner.decide()
    before, components = pickle.dumps(learner), decision.components
    for seen in [0.5, 7.0], [0.5, np.nan], [0.5], 0.5, "ab", None:
        with pytest.raises(ValueError):
            learner.observe(decision, seen)
    assert pickle.dumps(learner) == before
    learner.observe(decision, [0.5, 1])
    assert np.array_equal(decision.components, components)
    with pytest.raises(ValueError, match="has had its feedback"):
        learner.observe(decision, [0.5, 1])
    assert learner.rounds == 1


@pytest.mark.parametrize("form", [int, float, np.float32, np.int64, np.array, np.atleast_1d])
@pytest.mark.parametrize("name", ["exp3", "exp2"])
def test_a_total_may_be_any_kind_of_number(name, form):
    told, failed = (
        hr.Learner(hr.Simplex(3), name, feedback="bandit", loss_range=(0, 1)) for _ in range(2)
    )
    told.observe(told.decide(), form(1))
    failed.fail(failed.decide())
    assert np.array_equal(told.marginals(), failed.marginals())
    assert told.rounds == 1


def test_clamping_shows_in_the_guarantee():
    learner = semi(clamp=True)
    learner.observe(learner.decide(), [0.5, 7])
    assert "after clamping 1" in learner.guarantee()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s: hr.Learner(s, "hedgehog"), "not one of: auto"),
        (lambda s: hr.Learner(s, "exp3"), "use one of: auto"),
        (lambda s: hr.Learner(s, feedback="some"), "full, semi, bandit"),
        (lambda s: hr.Learner(s, "exp3", feedback="semi"), "range"),
        (lambda s: hr.Learner(s, loss_range=(1, 0)), "width"),
        (lambda s: hr.Learner(s, loss_range=(0, 1, 2)), "pair"),
        (lambda s: hr.Learner(s, "component-hedge", eta=-1), "eta"),
        (lambda s: hr.Learner(s, eta=1, horizon=5), "give one"),
        (lambda s: hr.Learner(s, seed=-1), "whole number"),
        (lambda s: hr.Learner(s).update([0, np.inf, 0]), "component 1 is inf"),
        (lambda s: hr.Learner(s).observe(semi().decide(), [0, 0]), "another learner"),
        (lambda s: semi().update([0] * 4), "call observe"),
        (lambda s: semi().observe(hr.Learner(s).decide(), 0), "another learner"),
    ],
)
def test_bad_input_is_a_value_error(call, message):
    with pytest.raises(ValueError, match=message):
        call(hr.Simplex(3))


@pytest.mark.parametrize("name", ["auto", "gradient-descent", "leader", "perturbed-leader"])
def test_an_oracles_exception_arrives_as_itself_and_changes_nothing(name):
    failure, fuse = KeyError("mine"), [-1]

    def argmin(cost):
        fuse[0] -= 1
        if fuse[0] == 0:
            raise failure
        return np.argsort(cost)[:2]

    def despite_failures(call, *arguments):
        """Fails at each call of the oracle in turn, until the call gets through."""
        for calls in count(1):
            fuse[0] = -1
            before = pickle.dumps(learner.__reduce__()[2])
            fuse[0] = calls
            try:
                call(*arguments)
            except KeyError as error:
                assert error is failure
                assert pickle.dumps(learner.__reduce__()[2]) == before
            else:
                assert fuse[0] > 0, "the exception was swallowed"
                return calls - 1

    learner = hr.Learner(hr.Oracle(5, argmin, m=2), name)
    rows = np.random.default_rng(0).random((5, 5))
    assert sum(despite_failures(learner.decide) + despite_failures(learner.update, r) for r in rows)


def test_online_pca():
    pca, x = hr.OnlinePca(3, 1), [3, 0, 4]
    loss = sum(pca.update(x) for _ in range(50))
    assert np.abs(pca.components()) == pytest.approx(np.array([[0.6, 0, 0.8]]))
    assert np.array_equal(pca.sample(0), pca.components())
    assert 0 < loss - pca.best_loss() <= pca.bound()
    with pytest.raises(ValueError):
        pca.update([1, 2])
    assert pca.rounds == 50


def test_rewards_are_negated_losses(feedback, play):
    sets, rows = hr.MSet(5, 2), np.random.default_rng(2).random((60, 5))
    for name in sets.learners(feedback):
        seeker = hr.Learner(sets, name, feedback=feedback, loss_range=(0, 1), rewards=True)
        twin = hr.Learner(sets, name, feedback=feedback, loss_range=(-1, 0))
        gained = play(pickle.loads(pickle.dumps(seeker)), rows)
        assert gained == pytest.approx(-np.array(play(twin, -rows))), name


def test_rewards_need_no_range_and_errors_speak_of_them():
    seeker = hr.Learner(hr.Simplex(2), feedback="semi", rewards=True, initial_losses=[1, 9])
    assert seeker.decide().components.tolist() == [1]
    with pytest.raises(ValueError, match=r"is 2\.0, outside loss_range 0\.0 to 1\.0"):
        hr.Learner(hr.Simplex(2), loss_range=(0, 1), rewards=True).update([0, 2])
    with pytest.raises(ValueError, match="takes rewards"):
        hr.compare(hr.Simplex(2), [hr.Learner(hr.Simplex(2), rewards=True)], [[0, 1]])


def test_tracking_follows_a_switch():
    settings = {"horizon": 2000, "loss_range": (0, 1), "tracking": 1}
    learner = hr.Learner(hr.Simplex(2), "component-hedge", **settings)
    loss = 0
    for losses in [[0, 1]] * 1000 + [[1, 0]] * 1000:
        loss += learner.marginals() @ losses
        learner.update(losses)
    assert loss <= learner.bound() < 200
    assert "1 changes of component" in learner.guarantee()
