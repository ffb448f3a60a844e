"""What a comparison found, as arrays, a table and a chart."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ._arrays import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """The result of `compare`. Its totals are indexed by [learner, seed, point].

    Attributes:
        names: The label of each learner.
        seeds: The seeds.
        rounds: The number of rounds played at each point.
        loss: The total loss so far: expected, or realized if the learner has no marginals.
        regret: That loss minus the loss of the best fixed concept for those rounds.
        bound: The learner's limit on that regret, or NaN if it has none.
        pseudo_regret: The regret if every loss had been its mean. None if the means are not known.
    """

    names: tuple[str, ...]
    seeds: tuple[int, ...]
    rounds: NDArray[np.int64]
    loss: Floats
    regret: Floats
    bound: Floats
    pseudo_regret: Floats | None = None

    def _totals(self) -> dict[str, Floats]:
        totals = {"loss": self.loss, "regret": self.regret, "bound": self.bound}
        if self.pseudo_regret is not None:
            totals["pseudo_regret"] = self.pseudo_regret
        return totals

    def to_frame(self) -> DataFrame:
        """A row for each learner and point, with means over the seeds and their standard errors.

        The errors are in the columns that end in `_se`, and are NaN for one seed. It needs pandas.
        """
        from pandas import DataFrame

        columns: dict[str, object] = {
            "learner": [name for name in self.names for _ in self.rounds],
            "round": np.tile(self.rounds, len(self.names)),
        }
        seeds = len(self.seeds)
        for name, totals in self._totals().items():
            columns[name] = totals.mean(axis=1).ravel()
            errors = totals.std(axis=1, ddof=1).ravel() / np.sqrt(seeds) if seeds > 1 else np.nan
            columns[f"{name}_se"] = errors
        return DataFrame(columns)

    def plot(self, ax: Axes | None = None, *, bounds: bool = True) -> Axes:
        """Draws each learner's mean regret, a band of the middle 80% of seeds, and its mean bound.

        It draws the pseudo-regret instead if there is one. A bound that is far above the regrets
        runs off the top, and the legend gives its last value. It needs matplotlib, which the extra
        `plot` installs.
        """
        if ax is None:
            try:
                from matplotlib import pyplot
            except ImportError as error:
                raise ImportError("plot() needs matplotlib: pip install matplotlib") from error
            ax = pyplot.subplots()[1]
        regrets = self.regret if self.pseudo_regret is None else self.pseudo_regret
        means = regrets.mean(axis=1)
        lows, highs = np.quantile(regrets, [0.1, 0.9], axis=1)
        floor = min(0, lows.min(), means.min())
        ceiling = floor + 2 * (max(0, highs.max(), means.max()) - floor)
        for row, name in enumerate(self.names):
            color = ax.plot(self.rounds, means[row], label=name)[0].get_color()
            ax.fill_between(self.rounds, lows[row], highs[row], color=color, alpha=0.2, linewidth=0)
            bound = self.bound[row].mean(axis=0)
            if bounds and np.isfinite(bound).any():
                last = f" (ends at {bound[-1]:.4g})" if bound[-1] > ceiling > floor else ""
                ax.plot(self.rounds, bound, "--", color=color, label=f"{name} bound{last}")
        if bounds and floor < ceiling < np.nan_to_num(self.bound.mean(axis=1)).max():
            ax.set_ylim(floor - (ceiling - floor) / 20, ceiling)
        ax.set(xlabel="round", ylabel="regret" if self.pseudo_regret is None else "pseudo-regret")
        ax.legend()
        return ax

    def __repr__(self) -> str:
        width = max(len(str(name)) for name in ("learner", *self.names))
        totals = self._totals()
        lines = [
            f"Means after {self.rounds[-1]} rounds, over {len(self.seeds)} seed(s)",
            f"{'learner':{width}} " + " ".join(f"{heading:>13}" for heading in totals),
        ]
        for row, name in enumerate(self.names):
            means = (array[row, :, -1].mean() for array in totals.values())
            cells = ("-" if np.isnan(mean) else f"{mean:.6g}" for mean in means)
            lines.append(f"{name!s:{width}} " + " ".join(f"{cell:>13}" for cell in cells))
        return "\n".join(lines)
