"""How a peer is timed. compare/timing.rs does the same for Rust."""

import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
TOLERANCE = 1e-9


class Peer(NamedTuple):
    name: str
    # One published call, and not a few lines over published kernels.
    library: bool
    # None if its answer was not ours, or not accurate enough.
    seconds: float | None


def best_time(inputs: Sequence[Any], call: Callable[[Any], object]) -> float:
    """CPU seconds for one call: the least over batches of about 2 ms, each over all the inputs."""

    def batch(cycles: int) -> float:
        start = time.process_time()
        for _ in range(cycles):
            for x in inputs:
                call(x)
        return time.process_time() - start

    best = spent = batch(1)
    cycles, batches = max(1, int(2e-3 / best)), 1
    while spent < 0.15 or (batches < 5 and spent < 1):
        took = batch(cycles)
        best, spent, batches = min(best, took / cycles), spent + took, batches + 1
    return best / len(inputs)


def time_direct(inputs: Iterable[Any], answers: Array, call: Callable[[Any], Any]) -> float | None:
    """The time of a call whose answers must be ours, to 1e-8 of their size."""
    inputs = list(inputs)
    for x, ours in zip(inputs, answers, strict=True):
        if not np.abs(call(x) - ours).max() <= 1e-8 * ours.max():
            return None
    return best_time(inputs, call)


def time_solver(
    problems: Sequence[Any],
    answers: Array,
    solve: Callable[[Any], Any],
    residual: Callable[[Array], float],
) -> float | None:
    """The time of a solver that must meet the tolerance, near our answer.

    A slow one gets only the first problems, and none is charged for a problem that it misses.
    """
    solved, times, first = [], [], time.process_time()
    for problem, ours in zip(problems, answers, strict=True):
        start = time.process_time()
        x = np.asarray(solve(problem))
        end = time.process_time()
        if residual(x) <= TOLERANCE and np.abs(x.ravel() - ours).max() <= 1e-6:
            solved.append(problem)
            times.append(end - start)
        if end - first > 1:
            return sum(times) / len(times) if times else None
    return best_time(solved, solve) if solved else None
