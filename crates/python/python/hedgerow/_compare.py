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
from ._sources import RandomLosses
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
# The random tables of this many cells are drawn at a time, for all cores to play.
_CELLS_AT_ONCE = 2**23


def compare(
    structure: Structure,
    learners: Iterable[Entrant] | Mapping[str, Entrant],
    losses: ArrayLike | str | RandomLosses | Callable[[int], ArrayLike],
    *,
    seeds: int | Iterable[int] = 1,
    rounds: int | None = None,
    means: ArrayLike | None = None,
    feedback: str = "full",
    loss_range: tuple[float, float] | None = None,
    clamp: bool = False,
    delay: int = 0,
    switching_cost: float = 0.0,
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
            order; one of the names in `ADVERSARIES`; or fresh random losses for each seed, from
            `Bernoulli`, `Gaussian` or a function of the seed that returns such an array.
        seeds: The seeds, or how many to take from 0 on.
        rounds: The length of the game against an adversary, `Bernoulli` or `Gaussian`.
        means: Each component's mean loss, if it is known. The result then has the pseudo-regret.
            `Bernoulli` and `Gaussian` bring their own.
        feedback: What the learners are shown: "full", "semi" or "bandit".
        loss_range: The (low, high) of a loss, for the learners given by name.
        clamp: Whether those learners see a loss outside that range as its nearer end.
        delay: For how many more decisions each round's feedback is held back.
        switching_cost: What each component costs that enters a learner's concept. Every learner
            is charged, and "auto" given by name takes it into account.
        points: At how many evenly spaced rounds to record, at most. The last is always one.
        threads: How many threads play. The default is all cores, or 1 in each task of an executor.
        executor: Where to play instead of in this process.
        tasks: Into how many tasks to split the seeds for it. Each carries a copy of the losses.
    """
    seeds = list(seeds if isinstance(seeds, Iterable) else range(seeds))
    _positive("the number of seeds", len(seeds))
    if isinstance(losses, str | RandomLosses):
        if rounds is None:
            raise ValueError("these losses need the length of the game: pass rounds=")
    elif callable(losses):
        rounds = len(as_floats(losses(seeds[0]), 2)) if rounds is None else rounds
    elif rounds is not None:
        raise ValueError("rounds= is only for an adversary or random losses; slice the table")
    else:
        losses = as_floats(losses, 2)
        rounds = len(losses)
    rounds = _positive("the number of rounds", rounds)
    if isinstance(losses, RandomLosses):
        if means is not None:
            raise ValueError("these losses have means of their own, so leave out means=")
        means = losses.means
        losses = partial(losses.draw, rounds)
    if delay < 0:
        raise ValueError(f"delay is {delay}, but must be at least 0")
    if not 0 <= switching_cost <= 1e250:
        raise ValueError(f"switching_cost is {switching_cost}, but must be finite and at least 0")
    points = min(rounds, _positive("points", points))
    checkpoints = [rounds * point // points for point in range(1, points + 1)]
    entrants = _labeled(learners)
    _positive("the number of learners", len(entrants))
    if threads is not None:
        _positive("threads", threads)
    elif executor is not None:
        threads = 1

    game: Callable[..., Floats] = partial(
        play,
        structure=structure,
        learners=[(label, _recipe(entrant, structure)) for label, entrant in entrants.items()],
        means=means,
        checkpoints=checkpoints,
        feedback=feedback,
        loss_range=loss_range,
        clamp=clamp,
        delay=delay,
        switching_cost=switching_cost,
        threads=threads,
    )
    if callable(losses):
        seeds_at_once = max(1, _CELLS_AT_ONCE // (rounds * structure.dimension))
        game = partial(_play_fresh, game, losses, rounds, seeds_at_once)
    else:
        game = partial(game, losses=losses)
    traces = game(seeds) if executor is None else _spread(game, seeds, executor, tasks)
    loss, regret, bound, pseudo_regret = np.moveaxis(traces, 3, 0)
    return Comparison(
        names=tuple(entrants),
        seeds=tuple(map(int, seeds)),
        rounds=np.array(checkpoints),
        loss=loss,
        regret=regret,
        bound=bound,
        pseudo_regret=None if means is None else pseudo_regret,
    )


def _play_fresh(
    game: Callable[..., Floats],
    source: Callable[[int], ArrayLike],
    rounds: int,
    seeds_at_once: int,
    seeds: Sequence[int],
) -> Floats:
    traces = []
    for start in range(0, len(seeds), seeds_at_once):
        batch = seeds[start : start + seeds_at_once]
        # A function may hand out the same buffer again, so each table is copied.
        tables = {seed: as_floats(source(seed), 2).copy() for seed in batch}
        for seed, table in tables.items():
            if len(table) != rounds:
                raise ValueError(f"the losses of seed {seed} have {len(table)} rows, not {rounds}")
        traces.append(game(batch, losses=tables))
    return np.concatenate(traces, axis=1)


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
