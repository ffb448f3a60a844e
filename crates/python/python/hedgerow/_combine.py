"""Combines a table of forecasts, and tells how that went."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Floats, as_floats
from ._hedgerow import Combiner, Replay

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LossFunction = Callable[[float, float], float]
Loss = str | LossFunction | tuple[LossFunction, LossFunction]
_SHOWN_FORECASTERS = 9


@dataclass(frozen=True, repr=False)
class Summary:
    """Mean losses over the rows that have an outcome. A missing forecast counts as the average.

    Attributes:
        rounds: How many rows that is.
        combination: The loss of the combined forecasts.
        average: That of equal weights.
        best_forecaster: That of the best single forecaster, who is `best_name`.
        best_mixture: That of the best fixed mixture, which has the `best_weights`.
        regret: The combination's total loss less that mixture's.
        bound: The proved limit on that regret, or None. `guarantee` puts it in words.
        wild_forecasts: How many forecasts were taken as missing, here too, because they were wild.
    """

    rounds: int
    combination: float
    average: float
    best_forecaster: float
    best_name: Hashable
    best_mixture: float
    best_weights: dict[Hashable, float]
    regret: float
    bound: float | None
    guarantee: str
    wild_forecasts: int

    def __repr__(self) -> str:
        return (
            f"Mean loss over {self.rounds} rounds\n"
            f"combination        {self.combination:>12.6g}\n"
            f"average            {self.average:>12.6g}\n"
            f"best forecaster    {self.best_forecaster:>12.6g}  ({self.best_name})\n"
            f"best fixed mixture {self.best_mixture:>12.6g}\n"
            f"total regret {self.regret:.6g}; {self.guarantee}"
        )


class Combination:
    """The result of `combine`.

    Attributes:
        predictions: The combined forecast of each row, made without its outcome. It is NaN where
            every forecast is missing, and a Series if the forecasts were a DataFrame.
        weights: Each forecaster's weight in each of them, as an array or a DataFrame.
    """

    def __init__(self, replay: Replay, forecasts: Any) -> None:  # noqa: ANN401
        self._replay = replay
        self._names: list[Hashable] = list(range(replay.weights.shape[1]))
        self.predictions: Any = replay.predictions
        self.weights: Any = replay.weights
        if _is_frame(forecasts):
            from pandas import DataFrame, Series

            self._names = list(forecasts.columns)
            self.predictions = Series(self.predictions, forecasts.index, name="prediction")
            self.weights = DataFrame(self.weights, forecasts.index, forecasts.columns)

    @cached_property
    def _scores(self) -> dict[str, Any]:
        return self._replay.scores()

    def summary(self) -> Summary:
        """Sets the combination beside the average, the best forecaster and the best mixture."""
        scores = self._scores
        weights = zip(self._names, scores["best_weights"].tolist(), strict=True)
        return Summary(
            rounds=len(scores["combination"]),
            combination=float(scores["combination"].mean()),
            average=float(scores["average"].mean()),
            best_forecaster=float(scores["forecaster"].mean()),
            best_name=self._names[scores["best_forecaster"]],
            best_mixture=float(scores["mixture"].mean()),
            best_weights={name: weight for name, weight in weights if weight > 0},
            regret=float((scores["combination"] - scores["mixture"]).sum()),
            bound=scores["bound"],
            guarantee=scores["guarantee"],
            wild_forecasts=scores["wild_forecasts"],
        )

    def plot(self) -> Figure:
        """Draws the weights, and each total loss above the best mixture's. It needs matplotlib."""
        try:
            from matplotlib import pyplot
        except ImportError as error:
            raise ImportError("plot() needs matplotlib: pip install matplotlib") from error
        figure, (upper, lower) = pyplot.subplots(2, figsize=(8, 7), layout="constrained")
        weights = np.nan_to_num(np.asarray(self.weights))
        order = np.argsort(-weights.sum(axis=0))
        shown = order[:_SHOWN_FORECASTERS]
        layers = [weights[:, i] for i in shown]
        labels = [str(self._names[i]) for i in shown]
        if len(order) > len(shown):
            layers.append(weights[:, order[len(shown) :]].sum(axis=1))
            labels.append("the others")
        bands = upper.stackplot(np.arange(len(weights)), *layers)
        upper.set(xlabel="row", ylabel="weight", ylim=(0, 1))
        legend = upper.legend(bands, labels, loc="center left", bbox_to_anchor=(1, 0.5))
        for text in legend.get_texts():
            text.set_parse_math(False)

        for key, label in ("combination",) * 2, ("average",) * 2, ("forecaster", "best forecaster"):
            lower.plot(np.cumsum(self._scores[key] - self._scores["mixture"]), label=label)
        lower.set(xlabel="round with an outcome", ylabel="loss above the best fixed mixture")
        lower.legend(loc="center left", bbox_to_anchor=(1, 0.5))
        return figure

    def __repr__(self) -> str:
        return f"<Combination of {len(self._names)} forecasters over {len(self.predictions)} rows>"


def combine(
    forecasts: ArrayLike,
    outcomes: ArrayLike,
    loss: Loss = "squared",
    quantile: float | None = None,
    learner: str = "auto",
    *,
    delay: int = 0,
    floor: float | None = None,
) -> Combination:
    """Combines competing forecasts row by row, each time from the earlier rows' outcomes alone.

    Args:
        forecasts: An array or DataFrame with a row for each round, the oldest first, and a column
            for each forecaster. NaN stands for a missing forecast.
        outcomes: What happened in each round, or NaN where that is not known.
        loss: "squared", "absolute", "pinball" or "log"; a convex function of (prediction, outcome);
            or a pair of such a function and its slope in the prediction.
        quantile: The quantile that the pinball loss is for.
        learner: "auto", "mlpol", "boa", "average" or "ons".
        delay: For how many more predictions each outcome is held back.
        floor: How far the log loss keeps each probability from 0 and 1. The default is 0.001.
    """
    if _is_frame(forecasts):
        _check_labels(forecasts, outcomes)
    table = _with_gaps(forecasts, 2)
    observed = _with_gaps(outcomes, 1)
    if len(observed) != len(table):
        raise ValueError(f"forecasts has {len(table)} rows, but outcomes has {len(observed)}")
    if delay < 0:
        raise ValueError(f"delay is {delay}, but must be at least 0")
    combiner = Combiner(table.shape[1], loss, quantile, learner, floor)
    return Combination(Replay(combiner, table, observed, delay), forecasts)


def _is_frame(values: object) -> bool:
    return hasattr(values, "columns") and hasattr(values, "iloc")


def _with_gaps(values: Any, ndim: int) -> Floats:  # noqa: ANN401
    """Masked entries and pandas' NA are missing too."""
    if isinstance(values, np.ma.MaskedArray):
        values = np.ma.filled(values.astype(float), np.nan)
    elif hasattr(values, "iloc"):
        dtypes = values.dtypes if _is_frame(values) else [values.dtype]
        if all(getattr(dtype, "kind", "O") in "biuf" for dtype in dtypes):
            values = values.to_numpy(float, na_value=np.nan)
    return as_floats(values, ndim)


def _check_labels(forecasts: Any, outcomes: Any) -> None:  # noqa: ANN401
    """Refuses what would give a wrong result without any sign of it."""
    index = forecasts.index
    if getattr(index.dtype, "kind", "O") == "M" and not index.is_monotonic_increasing:
        raise ValueError(
            "the rows are not in the order of their dates: sort them with sort_index()"
        )
    has_index = hasattr(outcomes, "iloc") and len(outcomes) == len(index)
    if has_index and not outcomes.index.equals(index):
        raise ValueError("forecasts and outcomes have different indexes: align them first")
    for name in {getattr(outcomes, "name", None), "outcome", "actual", "observed"} & {*forecasts}:
        if np.array_equal(_with_gaps(forecasts[name], 1), _with_gaps(outcomes, 1), equal_nan=True):
            raise ValueError(f"the outcomes {name!r} are among the forecasts: drop that column")
