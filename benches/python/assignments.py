"""Peers of the entropy projection on doubly stochastic matrices, and of their decomposition."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import ot
import regot
import scipy.optimize
from scipy.linalg import blas, lapack
from timing import TOLERANCE, Array, Peer, best_time, time_solver

SWEEPS = 10_000


def marginal_error(x: Array) -> float:
    return float(max(np.abs(x.sum(0) - 1).max(), np.abs(x.sum(1) - 1).max()))


def sinkhorn(y: Array) -> Array:
    u = 1 / y.sum(1)
    for _ in range(SWEEPS):
        v = 1 / (u @ y)
        rows = y @ v
        if np.abs(u * rows - 1).max() <= TOLERANCE:
            break
        u = 1 / rows
    return u[:, None] * y * v


def newton_by_gradients(y: Array) -> Array:
    """Newton on the rows' scaling, with preconditioned conjugate gradients inside."""
    u, squares = 1 / y.sum(1), y * y
    for _ in range(100):
        v = 1 / (u @ y)
        rows = u * (y @ v)
        r = 1 - rows
        size = np.abs(r).max()
        if size <= TOLERANCE:
            break
        vv = v * v
        diagonal = rows - u * u * (squares @ vv)
        step, p = 0 * r, r / diagonal
        energy = r @ p
        for _ in range(len(y)):
            q = rows * p - u * (y @ (vv * ((u * p) @ y)))
            length = energy / (p @ q)
            step, r = step + length * p, r - length * q
            if np.abs(r).max() <= max(1e-2 * size, TOLERANCE / 2):
                break
            z = r / diagonal
            energy, last = r @ z, energy
            p = z + energy / last * p
        u = u * np.exp(step.clip(-1, 1))
    return u[:, None] * y * v


def newton_by_cholesky(y: Array) -> Array:
    x = y / y.sum(1, keepdims=True)
    for _ in range(200):
        x /= x.sum(0)
        rows = x.sum(1)
        size = np.abs(rows - 1).max()
        if size <= TOLERANCE:
            break
        hessian = blas.dsyrk(-1.0, x.T, trans=1)
        hessian.flat[:: len(y) + 1] += rows + 0.1 * size + 1e-14
        x *= np.exp(lapack.dposv(hessian, 1 - rows, overwrite_a=True)[1].clip(-1, 1))[:, None]
    return x


def projection(n: int, inputs: Array, answers: Array) -> Iterator[Peer]:
    matrices, ones = list(inputs.reshape(-1, n, n)), np.ones(n)
    costs = [np.asfortranarray(-np.log(y)) for y in matrices]

    def by_pot(tolerance: float, cost: Array) -> Array:
        return ot.sinkhorn(ones, ones, cost, 1.0, numItermax=SWEEPS, stopThr=tolerance)

    def by_regot(solve: Callable[..., Any], tolerance: float, cost: Array) -> Array:
        return n * solve(cost, ones / n, ones / n, 1.0, tol=tolerance / n, max_iter=100).plan

    for name, recipe in [
        ("Sinkhorn", sinkhorn),
        ("Newton with CG", newton_by_gradients),
        ("Newton with Cholesky", newton_by_cholesky),
    ]:
        yield Peer(name, False, time_solver(matrices, answers, recipe, marginal_error))
    libraries: list[tuple[str, Callable[..., Any]]] = [("POT", by_pot)]
    for method in regot.sinkhorn_newton, regot.sinkhorn_ssns, regot.sinkhorn_bcd:
        libraries.append(("regot", partial(by_regot, method)))
    for name, solve in libraries:
        # Their own measures of the error differ, so a looser setting may do.
        for tolerance in 1e-8, 1e-9:
            seconds = time_solver(costs, answers, partial(solve, tolerance), marginal_error)
            yield Peer(name, True, seconds)


def greedy(x: Array) -> list[tuple[float, Any]]:
    rest, rows, terms, mass = x.copy(), np.arange(len(x)), [], 0.0
    cost = np.where(rest > 1e-15, -rest, np.inf)
    while mass < 1 - TOLERANCE:
        columns = scipy.optimize.linear_sum_assignment(cost)[1]
        left = rest[rows, columns]
        weight = left.min()
        left -= weight
        rest[rows, columns], cost[rows, columns] = left, np.where(left > 1e-15, -left, np.inf)
        terms.append((weight, columns))
        mass += weight
    return terms


def is_exact(x: Array, terms: list[tuple[float, Any]]) -> bool:
    rest, rows = x.copy(), np.arange(len(x))
    for weight, columns in terms:
        rest[rows, columns] -= weight
    return bool(np.abs(rest).max() <= TOLERANCE)


def birkhoff(n: int, inputs: Array, _: Array) -> Iterator[Peer]:
    matrices = list(inputs.reshape(-1, n, n))
    exact = all(is_exact(x, greedy(x)) for x in matrices)
    yield Peer("scipy", False, best_time(matrices, greedy) if exact else None)
