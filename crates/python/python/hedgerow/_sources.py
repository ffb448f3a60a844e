"""Sources of fresh random losses for each seed of a comparison."""

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Floats, as_floats


class RandomLosses:
    """Losses that are drawn independently in each round, with a fixed mean for each component."""

    def __init__(self, means: ArrayLike) -> None:
        self.means = as_floats(means, 1).copy()
        if not np.isfinite(self.means).all():
            raise ValueError("every mean must be finite")

    def draw(self, rounds: int, seed: int) -> Floats:
        """The table that `compare` uses for this seed, with a row for each round."""
        return self._draw(np.random.default_rng(seed), (rounds, len(self.means)))

    def _draw(self, rng: np.random.Generator, shape: tuple[int, int]) -> Floats:
        raise NotImplementedError


class Bernoulli(RandomLosses):
    """Each component loses 1 with the probability of its mean, and 0 otherwise."""

    def __init__(self, means: ArrayLike) -> None:
        super().__init__(means)
        if ((self.means < 0) | (self.means > 1)).any():
            raise ValueError("a Bernoulli mean is a probability, from 0 to 1")

    def _draw(self, rng: np.random.Generator, shape: tuple[int, int]) -> Floats:
        return (rng.random(shape) < self.means).astype(np.float64)


class Gaussian(RandomLosses):
    """Normal losses, with one standard deviation `std` for all components or one for each."""

    def __init__(self, means: ArrayLike, std: ArrayLike = 1.0) -> None:
        super().__init__(means)
        self.std = as_floats(np.atleast_1d(std), 1).copy()
        is_usable = np.isfinite(self.std) & (self.std >= 0)
        if len(self.std) not in (1, len(self.means)) or not is_usable.all():
            raise ValueError("std must be a number of at least 0, or one for each mean")

    def _draw(self, rng: np.random.Generator, shape: tuple[int, int]) -> Floats:
        return rng.normal(self.means, self.std, shape)
