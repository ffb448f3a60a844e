"""Peers of the steps that take a few passes over a vector, with m = d/10."""

from collections.abc import Callable, Iterator
from typing import Any

import fastprox
import jax
import jaxopt
import numpy as np
import scipy.special
from numpy.typing import NDArray
from timing import Array, Peer, best_time, time_direct

jax.config.update("jax_enable_x64", True)


def time_fastprox(inputs: Array, answers: Array, call: Callable[[Array, Array], Any]) -> Peer:
    """All rows in one call if that is faster, which spares it Python's overhead."""
    row, rows = np.empty_like(inputs[0]), np.empty_like(inputs)
    single = time_direct(inputs, answers, lambda y: call(y, row))
    batch = time_direct([inputs], answers[None], lambda y: call(y, rows))
    return Peer("fastprox", True, single and batch and min(single, batch / len(inputs)))


def michelot(y: Array) -> Array:
    active = y
    while True:
        shift = (active.sum() - 1) / active.size
        keep = active > shift
        if keep.all():
            return np.maximum(y - shift, 0)
        active = active.compress(keep)


def simplex(d: int, inputs: Array, answers: Array) -> Iterator[Peer]:
    project = fastprox.project_simplex
    yield time_fastprox(inputs, answers, lambda y, out: project(y, out=out, threads=1))
    yield Peer("numpy", False, time_direct(inputs, answers, michelot))


def newton_on_shift(y: Array) -> Array:
    m, x = y.size // 10, np.empty_like(y)
    low, high, shift = y.min() - 1, y.max(), (y.sum() - m) / y.size
    for _ in range(100):
        excess = np.subtract(y, shift, out=x).clip(0, 1, out=x).sum() - m
        if abs(excess) <= 1e-12 * m:
            break
        low, high = (shift, high) if excess > 0 else (low, shift)
        shift += excess / max(1, np.count_nonzero((x > 0) & (x < 1)))
        if not low < shift < high:
            shift = (low + high) / 2
    return x


def m_set_euclidean(d: int, inputs: Array, answers: Array) -> Iterator[Peer]:
    m, ones = d // 10, np.ones(d)

    def moreau(y: Array, out: Array) -> Array:
        return np.subtract(y, fastprox.prox_sum_largest(y, 1.0, m, out=out, threads=1), out=out)

    box = (0 * ones, ones, ones, float(m))
    section = jax.jit(lambda y: jaxopt.projection.projection_box_section(y, box))
    seconds = time_direct(inputs[:64], answers[:64], lambda y: section(y).block_until_ready())
    yield Peer("jaxopt", True, seconds)
    yield time_fastprox(inputs, answers, moreau)
    yield Peer("numpy", False, time_direct(inputs, answers, newton_on_shift))


def cap_the_largest(y: Array) -> Array:
    m = y.size // 10
    parts = np.partition(y, y.size - m)
    x = y * (np.arange(1, m + 1) / (parts[:-m].sum() + np.sort(parts[-m:]).cumsum())).max()
    return np.minimum(x, 1, out=x)


def m_set_entropy(d: int, inputs: Array, answers: Array) -> Iterator[Peer]:
    yield Peer("numpy", False, time_direct(inputs, answers, cap_the_largest))


def hedge(d: int, losses: Array, answers: Array) -> Iterator[Peer]:
    w, out = np.full(d, 1 / d), np.empty(d)
    log_w = np.log(w)

    def in_place(loss: Array) -> Array:
        np.exp(np.multiply(loss, -0.1, out=out), out=out)
        np.multiply(out, w, out=out)
        return np.multiply(out, 1 / out.sum(), out=out)

    softmax = time_direct(losses, answers, lambda loss: scipy.special.softmax(log_w - 0.1 * loss))
    yield Peer("scipy", True, softmax)
    yield Peer("numpy", False, time_direct(losses, answers, in_place))


def sample(d: int, inputs: Array, _: Array) -> Iterator[Peer]:
    rng, points = np.random.default_rng(0), np.arange(d // 10)

    def systematic(p: Array) -> NDArray[np.intp]:
        return p.cumsum().searchsorted(rng.random() + points)

    distinct = all(np.unique(systematic(p)).size == d // 10 for p in inputs)
    yield Peer("numpy", False, best_time(list(inputs), systematic) if distinct else None)


def eigh(n: int, vectors: Array, best_loss: Array) -> Iterator[Peer]:
    moments = vectors.T @ vectors
    agrees = np.isclose(np.linalg.eigvalsh(moments)[:-2].sum(), best_loss[0, 0], rtol=1e-9)
    yield Peer("numpy's `eigh`", True, best_time([moments], np.linalg.eigh) if agrees else None)
