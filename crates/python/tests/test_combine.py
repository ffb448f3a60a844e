import pickle

import numpy as np
import pandas as pd
import pytest

import hedgerow as hr


def table(rounds=300, gaps=0.0):
    """Simulated forecasts of a wave."""
    rng = np.random.default_rng(0)
    outcomes = 50 + 10 * np.sin(np.arange(rounds) / 7)
    forecasts = outcomes[:, None] + rng.normal([-2, 1, 4], [1, 3, 1], (rounds, 3))
    forecasts[:, 1:][rng.random((rounds, 2)) < gaps] = np.nan
    return forecasts, outcomes


# Each twin gives the weights from the matrix of all earlier regrets, as its paper does.
def average(regrets):
    return np.ones(3)


def mlpol(regrets):
    return regrets.sum(0).clip(0) / ((regrets**2).sum(0) + (regrets**2).max(initial=1e-300))


def boa(regrets):
    if not len(regrets):
        return np.ones(3)
    ranges = 2 ** np.ceil(np.log2(np.maximum.accumulate(abs(regrets)).clip(2**-20)))
    steps = np.minimum(1 / ranges, np.sqrt(np.log(3) / (2**-20 + np.cumsum(regrets**2, 0))))
    terms = regrets * (1 - steps * regrets) + ranges * (steps * regrets > 0.5)
    return steps[-1] * np.exp(steps[-1] * terms.sum(0) / 2)


class Newton:
    """It projects by trying every face of the simplex."""

    weights = np.full(3, 1 / 3)

    def __call__(self, regrets):
        if not len(regrets):
            return self.weights
        largest = abs(regrets).max()
        a = regrets.T @ regrets + (4 * largest) ** 2 * np.eye(3)
        target = self.weights + largest * np.linalg.solve(a, regrets[-1])
        points = []
        for face in [0], [1], [2], [0, 1], [0, 2], [1, 2], [0, 1, 2]:
            ones = np.ones((len(face), 1))
            system = np.block([[a[np.ix_(face, face)], ones], [ones.T, 0]])
            point = np.zeros(3)
            point[face] = np.linalg.solve(system, [*(a @ target)[face], 1])[:-1]
            points += [point] if point.min() >= 0 else []
        self.weights = min(points, key=lambda w: (w - target) @ a @ (w - target))
        return self.weights


@pytest.mark.parametrize("gaps", [0, 0.2])
@pytest.mark.parametrize("name", ["average", "mlpol", "boa", "ons"])
def test_a_named_rule_matches_its_twin(name, gaps):
    twin = {"average": average, "mlpol": mlpol, "boa": boa, "ons": Newton()}[name]
    forecasts, outcomes = table(gaps=gaps)
    regrets, expected = np.zeros((0, 3)), []
    for row, outcome in zip(forecasts, outcomes, strict=True):
        present = ~np.isnan(row)
        weights = twin(regrets) * present
        weights = weights if weights.any() else present
        expected.append(np.nansum(weights * row) / weights.sum())
        regret = 2 * (expected[-1] - outcome) * (expected[-1] - row)
        regrets = np.vstack([regrets, np.nan_to_num(regret)])
    found = hr.combine(forecasts, outcomes, learner=name).predictions
    np.testing.assert_allclose(found, expected, atol=1e-5)


@pytest.mark.parametrize("delay", [0, 4])
def test_a_prediction_does_not_depend_on_outcomes_that_have_not_come(delay):
    forecasts, outcomes = table(gaps=0.2)
    changed = np.where(np.arange(300) >= 100, -outcomes, outcomes)
    one, other = (
        hr.combine(forecasts, each, delay=delay).predictions for each in (outcomes, changed)
    )
    assert np.flatnonzero(one != other)[0] == 101 + delay


def test_frames_keep_their_labels_and_gaps():
    forecasts, outcomes = table(gaps=0.2)
    dates = pd.date_range("2027-01-01", periods=300)
    frame = pd.DataFrame(forecasts, dates, ["low", "$noisy$", "high"]).astype("Float64")
    frame.iloc[7] = pd.NA
    observed = pd.Series(outcomes, dates, name="sales")
    observed.iloc[-2:] = np.nan
    result = hr.combine(frame, observed)
    assert result.predictions.isna().tolist() == [row == 7 for row in range(300)]
    np.testing.assert_allclose(
        (result.weights * frame).sum(axis=1).drop(dates[7]), result.predictions.dropna()
    )
    summary = result.summary()
    assert (summary.rounds, summary.best_name) == (297, "low")
    assert summary.best_mixture < summary.best_forecaster
    assert summary.regret <= summary.bound
    assert len(result.plot().axes) == 2

    for bad, message in [
        ((frame[::-1], observed[::-1]), "order of their dates"),
        ((frame, observed[::-1]), "different indexes"),
        ((frame.assign(sales=observed), observed), "among the forecasts"),
        ((frame, outcomes[1:]), "300 rows"),
    ]:
        with pytest.raises(ValueError, match=message):
            hr.combine(*bad)


def test_the_live_form_matches_and_pickles():
    forecasts, outcomes = table(60, gaps=0.2)
    combiner, live = hr.Combiner(3, "pinball", 0.9), []
    for row, outcome in zip(forecasts, outcomes, strict=True):
        live.append(combiner.predict(row))
        combiner = pickle.loads(pickle.dumps(combiner))
        combiner.update(outcome)
    assert live == hr.combine(forecasts, outcomes, "pinball", 0.9).predictions.tolist()


def test_the_live_form_refuses_labels_that_have_moved():
    combiner = hr.Combiner(2)
    combiner.predict(pd.Series({"a": 10, "b": 20}))
    with pytest.raises(ValueError, match="in that order"):
        pickle.loads(pickle.dumps(combiner)).preview(pd.Series({"b": 20, "a": 10}))


@pytest.mark.parametrize("name", ["auto", "mlpol", "ons"])
def test_the_bound_holds_beside_huge_numbers(name):
    times = np.full(100, 1.7e12)
    summary = hr.combine(np.c_[times, times + 3], times, learner=name).summary()
    assert summary.regret <= summary.bound
    forecasts, outcomes = table(100)
    forecasts[50:, 2] = -1e20
    result = hr.combine(forecasts, outcomes, "absolute", learner=name)
    assert np.allclose(result.predictions, (result.weights * forecasts).sum(1))


def test_a_lone_forecast_of_a_spike_is_used_and_an_odd_outcome_leaves_the_screen_working():
    outcomes = 0.01 + np.random.default_rng(0).normal(0, 0.002, 400)
    outcomes[100], outcomes[200] = 500, 1e12
    forecasts = np.c_[outcomes.clip(max=500), np.full(400, 0.02), np.zeros(400)]
    forecasts[300, 0] = 1e12
    result = hr.combine(forecasts, outcomes)
    assert result.predictions[100] > 400
    assert result.predictions[300] < 1
    assert result.summary().wild_forecasts == 1


def test_a_loss_of_ones_own():
    def value(prediction, outcome):
        return (prediction - outcome) ** 2

    def slope(prediction, outcome):
        return 2 * (prediction - outcome)

    forecasts, outcomes = table(100)
    built_in, paired, alone = (
        hr.combine(forecasts, outcomes, each) for each in ("squared", (value, slope), value)
    )
    np.testing.assert_allclose(
        [paired.predictions, alone.predictions], [built_in.predictions] * 2, atol=1e-5
    )
    assert paired.summary().bound == pytest.approx(built_in.summary().bound)
    assert alone.summary().bound is None

    combiner = hr.Combiner(2, lambda prediction, outcome: prediction / outcome)
    combiner.predict([1, 2])
    with pytest.raises(ZeroDivisionError):
        combiner.update(0)
    assert combiner.waiting == 1
