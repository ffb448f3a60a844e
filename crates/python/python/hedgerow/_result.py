"""What a comparison found, as arrays, a table and a chart."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ._arrays import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """The result of `compare`. Its three arrays are indexed by [learner, seed, point].

    Attributes:
        names: The label of each learner.
        seeds: The seeds.
        rounds: The number of rounds played at each point.
        loss: The total loss so far: expected, or realized if the learner has no marginals.
        regret: That loss minus the loss of the best fixed concept for those rounds.
        bound: The learner's limit on that regret, or NaN if it has none.
    """

    names: tuple[str, ...]
    seeds: tuple[int, ...]
    rounds: NDArray[np.int64]
    loss: Floats
    regret: Floats
    bound: Floats

    def plot(self, ax: Axes | None = None, *, bounds: bool = True) -> Axes:
        """Draws each learner's mean regret, a band of the middle 80% of seeds, and its mean bound.

        It needs matplotlib, which the extra `plot` installs.
        """
        if ax is None:
            try:
                from matplotlib import pyplot
            except ImportError as error:
                raise ImportError("plot() needs matplotlib: pip install matplotlib") from error
            ax = pyplot.subplots()[1]
        for name, regret, bound in zip(self.names, self.regret, self.bound, strict=True):
            color = ax.plot(self.rounds, regret.mean(axis=0), label=name)[0].get_color()
            low, high = np.quantile(regret, [0.1, 0.9], axis=0)
            ax.fill_between(self.rounds, low, high, color=color, alpha=0.2, linewidth=0)
            if bounds and np.isfinite(bound).any():
                ax.plot(self.rounds, bound.mean(axis=0), "--", color=color, label=f"{name} bound")
        # A loose bound leaves the chart, so that it does not flatten the measurements.
        ceiling = 5 * np.abs(self.regret.mean(axis=1)).max()
        if bounds and 0 < ceiling < np.nan_to_num(self.bound.mean(axis=1)).max():
            floor = min(0, np.quantile(self.regret, 0.1, axis=1).min())
            ax.set_ylim(floor - ceiling / 20, ceiling)
        ax.set(xlabel="round", ylabel="regret")
        ax.legend()
        return ax

    def __repr__(self) -> str:
        width = max(len(str(name)) for name in ("learner", *self.names))
        lines = [
            f"Means after {self.rounds[-1]} rounds, over {len(self.seeds)} seed(s)",
            f"{'learner':{width}} {'loss':>11} {'regret':>11} {'bound':>11}",
        ]
        for row, name in enumerate(self.names):
            means = (array[row, :, -1].mean() for array in (self.loss, self.regret, self.bound))
            cells = ("-" if np.isnan(mean) else f"{mean:.6g}" for mean in means)
            lines.append(f"{name!s:{width}} " + " ".join(f"{cell:>11}" for cell in cells))
        return "\n".join(lines)
