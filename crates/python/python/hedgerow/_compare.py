"""Prepares a comparison for the compiled loop, and spreads its seeds over an executor."""

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from copy import deepcopy
from functools import partial
from itertools import pairwise
from typing import Any, Protocol, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Floats, as_floats
from ._hedgerow import Learner, play
from ._result import Comparison
from ._structures import Structure


class CustomLearner(Protocol):
    """A learner of your own, for `compare`.

    Besides `decide` it needs `update(losses)` under full feedback, and `observe(decision, seen)`
    otherwise. If it has `marginals()`, it is charged its expected loss instead of the realized one.
    If it has `bound()`, that is recorded.
    """

    def decide(self) -> object:
        """The chosen components, or an object that has them as `components`."""


Entrant = str | Learner | CustomLearner | Callable[[Any, int], CustomLearner]


def compare(
    structure: Structure,
    learners: Iterable[Entrant] | Mapping[str, Entrant],
    losses: ArrayLike | str,
    *,
    seeds: int | Iterable[int] = 1,
    rounds: int | None = None,
    feedback: str = "full",
    loss_range: tuple[float, float] | None = None,
    points: int = 1000,
    threads: int | None = None,
    executor: Executor | None = None,
    tasks: int = 32,
) -> Comparison:
    """Plays each learner with each seed, and records its regret.

    Args:
        learners: A list, or a dict by label. Each is a name; a new `Learner`, which lends its
            settings; a `CustomLearner`, which is copied for each seed; or a class or function that
            makes one from `(structure, seed)`. Only the last can vary its own draws by seed.
        losses: An array or DataFrame with a row for each round and the components' columns in
            order, or one of the names in `ADVERSARIES`.
        seeds: The seeds, or how many to take from 0 on.
        rounds: The length of the game against an adversary.
        feedback: What the learners are shown: "full", "semi" or "bandit".
        loss_range: The (low, high) of a loss, for the learners given by name.
        points: At how many evenly spaced rounds to record, at most. The last is always one.
        threads: How many threads play. The default is all cores, or 1 in each task of an executor.
        executor: Where to play instead of in this process.
        tasks: Into how many tasks to split the seeds for it. Each carries a copy of the losses.
    """
    if isinstance(losses, str):
        if rounds is None:
            raise ValueError("an adversary needs the length of the game: pass rounds=")
    elif rounds is not None:
        raise ValueError("rounds= is only for an adversary; slice the losses instead")
    else:
        losses = as_floats(losses, 2)
        rounds = len(losses)
    rounds = _positive("the number of rounds", rounds)
    points = min(rounds, _positive("points", points))
    checkpoints = [rounds * point // points for point in range(1, points + 1)]
    seeds = list(seeds if isinstance(seeds, Iterable) else range(seeds))
    _positive("the number of seeds", len(seeds))
    entrants = _labeled(learners)
    _positive("the number of learners", len(entrants))
    if threads is not None:
        _positive("threads", threads)
    elif executor is not None:
        threads = 1

    game = partial(
        play,
        structure=structure,
        learners=[(label, _recipe(entrant, structure)) for label, entrant in entrants.items()],
        losses=losses,
        checkpoints=checkpoints,
        feedback=feedback,
        loss_range=loss_range,
        threads=threads,
    )
    traces = game(seeds) if executor is None else _spread(game, seeds, executor, tasks)
    loss, regret, bound = np.moveaxis(traces, 3, 0)
    return Comparison(
        tuple(entrants), tuple(map(int, seeds)), np.array(checkpoints), loss, regret, bound
    )


def _positive(name: str, count: SupportsIndex) -> int:
    if operator.index(count) < 1:
        raise ValueError(f"{name} is {count}, but must be at least 1")
    return operator.index(count)


def _labeled(learners: Iterable[Entrant] | Mapping[str, Entrant]) -> dict[str, Entrant]:
    if isinstance(learners, Mapping):
        return dict(learners)
    labeled: dict[str, Entrant] = {}
    for entrant in [learners] if isinstance(learners, str) else learners:
        label = name = _name(entrant)
        copies = 1
        while label in labeled:
            copies += 1
            label = f"{name} ({copies})"
        labeled[label] = entrant
    return labeled


def _name(entrant: Entrant) -> str:
    if isinstance(entrant, str):
        return entrant
    return str(getattr(entrant, "name", getattr(entrant, "__name__", type(entrant).__name__)))


def _recipe(entrant: Entrant, structure: Structure) -> str | Learner | Callable[[int], object]:
    if isinstance(entrant, str | Learner):
        return entrant
    if hasattr(entrant, "decide") and not isinstance(entrant, type):
        return partial(_copy, entrant)
    if callable(entrant):
        return partial(entrant, structure)
    raise ValueError(f"{entrant!r} is no learner: it is not a name, and has no decide()")


def _copy(learner: object, _seed: int) -> object:
    return deepcopy(learner)


def _spread(
    game: Callable[[Sequence[int]], Floats], seeds: list[int], executor: Executor, tasks: int
) -> Floats:
    tasks = min(len(seeds), _positive("tasks", tasks))
    cuts = [len(seeds) * task // tasks for task in range(tasks + 1)]
    futures = [executor.submit(game, seeds[start:end]) for start, end in pairwise(cuts)]
    try:
        return np.concatenate([future.result() for future in futures], axis=1)
    finally:
        for future in futures:
            future.cancel()
