import networkx as nx
import numpy as np
import pytest

import hedgerow as hr


def test_a_decomposition_has_the_projection_as_its_mean(structure, losses):
    w = structure.project(-losses[0], "euclidean")
    mean = np.zeros(structure.dimension)
    for probability, concept in structure.decompose(w):
        mean[concept] += probability
    assert structure.violation(w) < 1e-8
    assert mean == pytest.approx(w, abs=1e-7)


def test_theta_is_the_dual_point_and_is_left_alone():
    theta = np.log([1.0, 3.0])
    assert hr.Simplex(2).project(theta) == pytest.approx([0.25, 0.75])
    assert np.array_equal(theta, np.log([1.0, 3.0]))
    assert hr.Simplex(2).project([0.0, 0.5], "euclidean") == pytest.approx([0.25, 0.75])
    assert hr.Simplex(2).project([-2, -(0.75**-0.5)], "tsallis") == pytest.approx([0.25, 0.75])


def test_samples_have_the_marginals():
    w = [0.9, 0.6, 0.5, 0.0]
    drawn = np.concatenate([hr.MSet(4, 2).sample(w, seed) for seed in range(4000)])
    assert np.bincount(drawn, minlength=4) / 4000 == pytest.approx(w, abs=0.03)


def test_components_are_in_the_documented_order():
    routes = hr.Paths([((1, 1), None), ("x", None), ("x", (1, 1))], "x", None)
    assert routes.argmin([1, 5, 1]).tolist() == [2, 0]
    assert hr.Assignments(2, 3).argmin([9, 9, 0, 0, 9, 9]).tolist() == [2, 3]
    assert hr.Explicit([[1, 0, 1], [0, 1, 0]]).argmin([1, 3, 1]).tolist() == [0, 2]
    assert hr.MSet(3, 2, at_most=True).argmin([1, -1, 1]).tolist() == [1]


def test_networkx_graphs_keep_their_order_and_parallel_edges():
    graph = nx.MultiDiGraph([("b", "c"), ("a", "b"), ("a", "b")])
    routes = hr.Paths(graph, "a", "c")
    assert routes.edges == tuple(graph.edges())
    assert routes.argmin([1, 2, 1]).tolist() == [2, 0]

    grid = nx.grid_2d_graph(3, 3)
    cost = np.random.default_rng(0).random(12)
    nx.set_edge_attributes(grid, dict(zip(grid.edges, cost, strict=True)), "weight")
    best = nx.minimum_spanning_tree(grid).size("weight")
    assert cost[hr.SpanningTrees(grid).argmin(cost)].sum() == pytest.approx(best)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: hr.Simplex(0), "between 1 and 2"),
        (lambda: hr.Simplex(-1), "-1 is not a whole number"),
        (lambda: hr.Simplex(10**30), "not a whole number"),
        (lambda: hr.MSet(3, 4), "m is 4"),
        (lambda: hr.Assignments(3, 2), "nothing to choose|slots"),
        (lambda: hr.Paths([(0, 1)], 0, 2), "no node 2"),
        (lambda: hr.Paths([(0, 1)], 1, 0), "nothing to choose"),
        (lambda: hr.Paths([(0, 1, 2.5)], 0, 1), "pair of nodes"),
        (lambda: hr.Paths(nx.path_graph(3), 0, 2), "to_directed"),
        (lambda: hr.SpanningTrees(nx.DiGraph([(0, 1)])), "to_undirected"),
        (lambda: hr.SpanningTrees(nx.Graph({0: [1], 2: []})), "not connected"),
        (lambda: hr.SpanningTrees(nx.empty_graph(1)), "no edges"),
        (lambda: hr.Explicit([[0, 1], [1, 2]]), "row 1, column 1 is 2"),
        (lambda: hr.Explicit([[]]), "number of components"),
        (lambda: hr.Explicit([[1]]).project([0]), "only the Euclidean"),
        (lambda: hr.Oracle(3, lambda cost: [0], m=2).argmin([1, 2, 3]), "`size` declares"),
        (lambda: hr.Oracle(3, lambda cost: [0], m=4), "m is 4"),
        (lambda: hr.Simplex(2).project([0, 0], "kl"), "entropy, euclidean, tsallis"),
        (lambda: hr.Simplex(2).sample([1, 1], 0), "outside the polytope"),
        (lambda: hr.Simplex(2).argmin([0, np.nan]), "component 1 is NaN"),
    ],
)
def test_bad_input_is_a_value_error(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("answer", [[0, 0], [3], [-1], [0.0], [True, False], None, 1])
def test_an_oracle_must_return_distinct_indices(answer):
    with pytest.raises(ValueError, match="distinct indices"):
        hr.Oracle(3, lambda cost: answer)


def test_reprs():
    assert repr(hr.MSet(5, 2)) == "MSet(5, 2)"
    assert repr(hr.Paths([("a", "b")], "a", "b")) == "Paths((('a', 'b'),), 'a', 'b')"
    assert len(repr(hr.SpanningTrees(nx.complete_graph(30)))) < 100
