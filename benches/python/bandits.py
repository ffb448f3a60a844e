"""Peers of a round on Bernoulli arms: the middle one pays 0.8, and the others 0.4."""

import random
from collections.abc import Callable, Iterator

import numpy as np
from river import bandit
from timing import TOLERANCE, Array, Peer, best_time

coin = random.Random(0).random


def reward(arm: int, d: int) -> float:
    return float(coin() < (0.8 if arm == d // 2 else 0.4))


def time_round(d: int, start: Callable[[int], Iterator[int]]) -> float | None:
    """`start` makes a player of d arms, which on 10 must find the best."""
    player = start(10)
    if [next(player) for _ in range(10_000)][5000:].count(5) <= 2500:
        return None
    return best_time([start(d)] * 20, next)


def river_exp3(d: int) -> Iterator[int]:
    policy, arms = bandit.Exp3(gamma=0.05, seed=0), list(range(d))
    while True:
        arm = policy.pull(arms)
        policy.update(arm, reward(arm, d))
        yield arm


def exp3(d: int, *_: Array) -> Iterator[Peer]:
    yield Peer("river", True, time_round(d, river_exp3))


def tsallis_by_warm_newton(d: int) -> Iterator[int]:
    total, x, t = np.zeros(d), -1.0, 0
    while True:
        t += 1
        eta = 2 / t**0.5
        limit = total.min() - 2 / eta
        x = min(x, limit)
        while True:
            root = (2 / eta) / (total - x)
            p = root * root
            excess = p.sum() - 1
            if abs(excess) <= TOLERANCE:
                break
            x = min(x - excess / (eta * (p @ root)), limit)
        arm = min(d - 1, int(p.cumsum().searchsorted(coin())))
        total[arm] += (1 - reward(arm, d)) / p[arm]
        yield arm


def tsallis(d: int, *_: Array) -> Iterator[Peer]:
    yield Peer("numpy", False, time_round(d, tsallis_by_warm_newton))
