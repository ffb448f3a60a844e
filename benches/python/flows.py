"""Peers of the entropy projection on the unit flows of a grid."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import clarabel
import ecos
import numpy as np
import qdldl
import scipy.linalg
import scipy.sparse as sp
from timing import TOLERANCE, Array, Peer, time_solver


class Grid:
    """k x k nodes, with all edges to the right and then all edges down."""

    def __init__(self, k: int) -> None:
        node = np.arange(k * k).reshape(k, k)
        self.k, self.n = k, k * k
        self.tail = np.r_[node[:, :-1].ravel(), node[:-1].ravel()]
        self.head = np.r_[node[:, 1:].ravel(), node[1:].ravel()]
        edge = np.arange(self.tail.size)
        places = (np.r_[self.tail, self.head], np.r_[edge, edge])
        self.incidence = sp.csr_array((np.repeat([1.0, -1.0], edge.size), places))
        self.supply = np.zeros(self.n)
        self.supply[[0, -1]] = 1, -1
        # The Laplacian's upper triangle. `slots` finds its entries among the degrees and weights.
        places = (np.r_[node.ravel(), self.tail], np.r_[node.ravel(), self.head])
        self.upper = sp.csc_matrix((np.arange(1.0, self.n + edge.size + 1), places))
        self.slots = self.upper.data.astype(int) - 1
        # The ordering and the analysis are made once, and not timed.
        self.ldl = qdldl.Solver(self.laplacian(np.ones(edge.size)), upper=True)

    def residual(self, w: Array) -> float:
        return float(np.abs(self.incidence @ w - self.supply).max())

    def degrees(self, w: Array) -> Array:
        degree = np.bincount(self.tail, w, self.n) + np.bincount(self.head, w, self.n) + 1e-14
        degree[-1] += 1
        return degree

    def laplacian(self, w: Array) -> sp.csc_matrix:
        self.upper.data[:] = np.concatenate([self.degrees(w), -w])[self.slots]
        return self.upper

    def solve_sparse(self, w: Array, right: Array) -> Array:
        self.ldl.update(self.laplacian(w), upper=True)
        return self.ldl.solve(right)

    def solve_banded(self, w: Array, right: Array) -> Array:
        band, half = np.zeros((self.k + 1, self.n), order="F"), w.size // 2
        band[0] = self.degrees(w)
        band[1, self.tail[:half]], band[self.k, self.tail[half:]] = -w[:half], -w[half:]
        solve = scipy.linalg.solveh_banded
        return solve(band, right, lower=True, overwrite_ab=True, check_finite=False)

    def newton(self, solve: Callable[[Array, Array], Array], w: Array) -> Array:
        for _ in range(500):
            gradient = self.incidence @ w - self.supply
            if np.abs(gradient).max() <= TOLERANCE:
                break
            step = solve(w, -gradient)
            change, gain, size = step[self.tail] - step[self.head], step[0] - step[-1], 1.0
            while not w @ np.expm1(size * change) <= size * gain and size > 1e-9:
                size /= 2
            w = w * np.exp(size * change)
        return w

    def conic(self, y: Array, order: tuple[int, int, int]) -> tuple[Any, Any, Any, Any]:
        """min sum(t - w), with (-t, w, y) in the exponential cone in the solver's `order`."""
        edges, at = np.arange(y.size), 3 * np.arange(y.size)
        places = (np.r_[at + order[0], at + order[1]], np.r_[y.size + edges, edges])
        signs = np.repeat([1.0, -1.0], y.size)
        cones = sp.csc_matrix((signs, places), shape=(3 * y.size, 2 * y.size))
        offset = np.zeros(3 * y.size)
        offset[at + order[2]] = y
        balance = sp.hstack([self.incidence[:-1], sp.csr_array((self.n - 1, y.size))])
        return -signs, sp.csc_matrix(balance), cones, offset


def flow(k: int, inputs: Array, answers: Array) -> Iterator[Peer]:
    grid, d = Grid(k), inputs.shape[1]

    def for_clarabel(y: Array) -> tuple[Any, ...]:
        cost, balance, cones, offset = grid.conic(y, (0, 1, 2))
        kinds = [clarabel.ZeroConeT(grid.n - 1)] + [clarabel.ExponentialConeT()] * d
        rows, right = sp.vstack([balance, cones]).tocsc(), np.r_[grid.supply[:-1], offset]
        return sp.csc_matrix((2 * d, 2 * d)), cost, rows, right, kinds

    def by_clarabel(problem: tuple[Any, ...]) -> list[float]:
        settings = clarabel.DefaultSettings()
        settings.verbose, settings.max_threads = False, 1
        settings.tol_feas = settings.tol_gap_abs = settings.tol_gap_rel = 1e-10
        return clarabel.DefaultSolver(*problem, settings).solve().x[:d]

    def by_ecos(problem: tuple[Any, ...]) -> Array:
        cost, balance, cones, offset = problem
        kinds = {"l": 0, "q": [], "e": d}
        options = {"verbose": False, "feastol": 1e-10, "abstol": 1e-10, "reltol": 1e-10}
        return ecos.solve(cost, cones, offset, kinds, balance, grid.supply[:-1], **options)["x"][:d]

    solvers: list[tuple[str, bool, list[Any], Callable[[Any], Any]]] = [
        ("Newton on qdldl", False, list(inputs), partial(grid.newton, grid.solve_sparse)),
        ("Newton on scipy", False, list(inputs), partial(grid.newton, grid.solve_banded)),
        ("ECOS", True, [grid.conic(y, (0, 2, 1)) for y in inputs], by_ecos),
        ("Clarabel", True, [for_clarabel(y) for y in inputs], by_clarabel),
    ]
    for name, library, problems, solve in solvers:
        yield Peer(name, library, time_solver(problems, answers, solve, grid.residual))
