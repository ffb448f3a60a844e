"""Semi-bandit `auto` without a range, and comparisons on random losses."""

import pickle
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest

import hedgerow as hr

ARMS = hr.Simplex(3)
MEANS = [0.2, 0.5, 0.7]


class Second:
    def decide(self):
        return [1]

    def observe(self, decision, seen):
        pass


def test_initial_losses_decide_the_start_and_survive_a_pickle():
    learner = hr.Learner(hr.MSet(4, 2), feedback="semi", initial_losses=[9, 1, 8, 2])
    for each in learner, pickle.loads(pickle.dumps(learner)):
        assert each.decide().components.tolist() == [1, 3]
    with pytest.raises(ValueError, match="initial_losses"):
        hr.Learner(ARMS, initial_losses=MEANS)


def test_components_may_fail_or_be_unknown():
    learner = hr.Learner(hr.MSet(3, 3), feedback="semi", loss_range=(0, 5))
    decision = learner.decide()
    for wrong in [1, "lost", 2], [1, hr.FAILED], [7, hr.FAILED, 1], [None, hr.FAILED, 1]:
        with pytest.raises(ValueError):
            learner.observe(decision, wrong)
    learner.observe(decision, [1, hr.FAILED, hr.UNKNOWN])
    assert learner.seen_bound() == 5
    assert "1 unknown" in learner.seen_guarantee()


def test_a_comparison_corrects_the_bound_for_a_gain_that_was_not_seen():
    model = hr.Learner(hr.Simplex(2), feedback="semi", initial_losses=[1, 100])
    result = hr.compare(hr.Simplex(2), [model], [[1, -100]] * 5, feedback="semi")
    assert 505 == result.regret[0, 0, -1] <= result.bound[0, 0, -1]


@pytest.mark.parametrize("source", [hr.Bernoulli(MEANS), hr.Gaussian(MEANS, 0.3)])
def test_each_seed_has_fresh_losses_and_a_pseudo_regret(source):
    result = hr.compare(ARMS, ["auto", Second()], source, rounds=400, seeds=5, feedback="semi")
    assert result.pseudo_regret[1] == pytest.approx(np.tile(0.3 * result.rounds, (5, 1)))
    assert result.loss[1, :, -1] == pytest.approx(
        [source.draw(400, s)[:, 1].sum() for s in range(5)]
    )
    assert len(set(result.loss[1, :, -1])) > 1
    assert 0 < result.pseudo_regret[0, :, -1].mean() < 40
    assert result.plot().get_ylabel() == "pseudo-regret"

    game = {"seeds": 5, "feedback": "semi"}
    by_function = hr.compare(ARMS, ["auto"], lambda s: source.draw(400, s), means=MEANS, **game)
    assert np.array_equal(by_function.pseudo_regret[0], result.pseudo_regret[0])
    with ProcessPoolExecutor(2) as executor:
        spread = hr.compare(ARMS, ["auto"], source, rounds=400, executor=executor, **game)
    assert np.array_equal(spread.regret[0], result.regret[0])


def test_the_frame_has_means_and_standard_errors():
    game = {"rounds": 50, "seeds": 4, "points": 5, "feedback": "semi", "loss_range": (0, 1)}
    result = hr.compare(ARMS, ["thompson", "comb-ucb"], hr.Bernoulli(MEANS), **game)
    frame = result.to_frame()
    assert list(frame["learner"]) == ["thompson"] * 5 + ["comb-ucb"] * 5
    row, regrets = frame.iloc[4], result.pseudo_regret[0, :, -1]
    assert row["round"] == 50
    assert row["pseudo_regret"] == pytest.approx(regrets.sum() / 4)
    assert row["pseudo_regret_se"] == pytest.approx(np.sqrt(np.var(regrets) / 3))
    assert hr.compare(ARMS, ["auto"], [MEANS]).to_frame()["regret_se"].isna().all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: hr.Bernoulli([0.5, 2]), "probability"),
        (lambda: hr.Gaussian(MEANS, [1, 2]), "std"),
        (lambda: hr.compare(ARMS, ["auto"], hr.Bernoulli(MEANS)), "rounds="),
        (lambda: hr.compare(ARMS, ["auto"], hr.Bernoulli([0.5]), rounds=5), "columns"),
        (lambda: hr.compare(ARMS, ["auto"], lambda s: np.ones((s + 1, 3)), seeds=2), "rows"),
        (lambda: hr.compare(ARMS, ["auto"], [MEANS], means=[1, 2]), "the means"),
    ],
)
def test_bad_sources_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_comparison_may_clamp():
    game = {"rounds": 50, "feedback": "semi", "loss_range": (0, 1)}
    with pytest.raises(ValueError, match="outside loss_range"):
        hr.compare(ARMS, ["exp3"], hr.Gaussian(MEANS), **game)
    result = hr.compare(ARMS, ["exp3"], hr.Gaussian(MEANS), clamp=True, **game)
    assert np.isnan(result.bound[0, 0, -1])
