"""The classes of concepts. Their methods are compiled; here they get their arguments."""

from __future__ import annotations

import reprlib
from collections.abc import Callable, Hashable, Iterable
from typing import Any, Protocol, SupportsIndex, TypeVar

from numpy.typing import ArrayLike

from . import _hedgerow
from ._arrays import Floats, as_floats

Edge = tuple[Hashable, Hashable]
S = TypeVar("S", bound="Structure")


class Graph(Protocol):
    """What is used of a networkx graph."""

    @property
    def nodes(self) -> Iterable[Hashable]: ...
    @property
    def edges(self) -> Callable[[], Iterable[Edge]]: ...
    def is_directed(self) -> bool: ...


class Structure(_hedgerow.Core):
    """A class of concepts. A concept is a set of components, given by their indices."""

    _arguments: tuple[Any, ...]

    @classmethod
    def _wrap(cls: type[S], core: _hedgerow.Core, *arguments: object) -> S:
        structure = _hedgerow.Core.__new__(cls, core)
        structure._arguments = arguments
        return structure

    def __reduce__(self) -> tuple[type[Structure], tuple[Any, ...]]:
        return type(self), self._arguments

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(reprlib.repr, self._arguments))})"


class Simplex(Structure):
    """One of `d` experts or arms."""

    def __new__(cls, d: int) -> Simplex:
        return cls._wrap(_hedgerow.simplex(d), d)


class MSet(Structure):
    """Exactly `m` of `d` items, or with `at_most` any number up to `m`."""

    def __new__(cls, d: int, m: int, at_most: bool = False) -> MSet:
        return cls._wrap(_hedgerow.m_set(d, m, at_most), d, m, at_most)

    def __repr__(self) -> str:
        d, m, at_most = self._arguments
        return f"MSet({d}, {m}, at_most=True)" if at_most else f"MSet({d}, {m})"


class Assignments(Structure):
    """A different one of `n` items for each of `k` slots. Component slot * n + item is a pair.

    With `pairs`, only those (slot, item) pairs are allowed, and component i is the i-th of them.
    """

    def __new__(cls, k: int, n: int, pairs: Iterable[tuple[int, int]] | None = None) -> Assignments:
        if pairs is None:
            return cls._wrap(_hedgerow.assignments(k, n, None), k, n)
        allowed = tuple((slot, item) for slot, item in pairs)
        return cls._wrap(_hedgerow.assignments(k, n, allowed), k, n, allowed)

    @property
    def pairs(self) -> tuple[tuple[int, int], ...]:
        """The (slot, item) pair that each component stands for."""
        k, n, *listed = self._arguments
        return listed[0] if listed else tuple(divmod(i, n) for i in range(k * n))


class _OnGraph(Structure):
    @property
    def edges(self) -> tuple[Edge, ...]:
        """The edge that each component stands for."""
        edges: tuple[Edge, ...] = self._arguments[0]
        return edges


class Paths(_OnGraph):
    """The routes from `source` to `target`. Component i is the i-th of `edges`.

    `edges` are (tail, head) pairs of any hashable nodes, or a directed networkx graph. If there
    are cycles, no loss may be negative.
    """

    def __new__(cls, edges: Iterable[Edge] | Graph, source: Hashable, target: Hashable) -> Paths:
        pairs, numbers = _read_graph(edges, directed=True)
        for node in source, target:
            if node not in numbers:
                raise ValueError(f"there is no node {node!r}")
        core = _hedgerow.paths(_numbered(pairs, numbers), numbers[source], numbers[target])
        return cls._wrap(core, pairs, source, target)


class SpanningTrees(_OnGraph):
    """The spanning trees of a connected graph. Component i is the i-th of `edges`.

    `edges` are pairs of any hashable nodes, or an undirected networkx graph.
    """

    def __new__(cls, edges: Iterable[Edge] | Graph) -> SpanningTrees:
        pairs, numbers = _read_graph(edges, directed=False)
        return cls._wrap(_hedgerow.spanning_trees(len(numbers), _numbered(pairs, numbers)), pairs)


class Explicit(Structure):
    """A list of concepts: a matrix of 0 and 1, with a row for each and a column per component.

    It has only the Euclidean projection.
    """

    def __new__(cls, rows: ArrayLike) -> Explicit:
        matrix = as_floats(rows, 2)
        return cls._wrap(_hedgerow.explicit(matrix), matrix.astype(bool))

    def __repr__(self) -> str:
        return f"<Explicit: {len(self._arguments[0])} concepts of {self.dimension} components>"


class Oracle(Structure):
    """Any class of concepts on `d` components, known through a function.

    `argmin(cost)` gets d costs of any sign, and returns the indices of a cheapest concept. If every
    concept has `m` components, or `at_most` that many, say so: the bounds get tighter. It has only
    the Euclidean projection, and pickles if `argmin` does.
    """

    def __new__(
        cls,
        d: int,
        argmin: Callable[[Floats], Iterable[SupportsIndex]],
        m: int | None = None,
        at_most: bool = False,
    ) -> Oracle:
        if m is None:
            m, at_most = d, True
        return cls._wrap(_hedgerow.oracle(d, argmin, m, at_most), d, argmin, m, at_most)

    def __repr__(self) -> str:
        d, argmin, m, at_most = self._arguments
        return f"Oracle({d}, {getattr(argmin, '__name__', argmin)}, m={m}, at_most={at_most})"


def _read_graph(graph: Any, directed: bool) -> tuple[tuple[Edge, ...], dict[Hashable, int]]:  # noqa: ANN401
    """The edges in order, and a number for each node."""
    lone_nodes: Iterable[Hashable] = ()
    if hasattr(graph, "is_directed"):
        if graph.is_directed() != directed:
            kind = "directed" if directed else "undirected"
            raise ValueError(f"the graph must be {kind}: pass graph.to_{kind}()")
        graph, lone_nodes = graph.edges(), graph.nodes
    pairs = tuple(map(_pair, graph))
    # Numbering by the edges first gives the same structure again from the pairs alone.
    nodes = dict.fromkeys([*(node for pair in pairs for node in pair), *lone_nodes])
    return pairs, {node: number for number, node in enumerate(nodes)}


def _pair(edge: Edge) -> Edge:
    try:
        tail, head = edge
    except (TypeError, ValueError):
        raise ValueError(f"an edge must be a pair of nodes, but one is {edge!r}") from None
    return tail, head


def _numbered(pairs: Iterable[Edge], numbers: dict[Hashable, int]) -> list[tuple[int, int]]:
    return [(numbers[tail], numbers[head]) for tail, head in pairs]
