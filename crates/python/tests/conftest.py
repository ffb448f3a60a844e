import matplotlib
import numpy as np
import pytest

import hedgerow as hr

matplotlib.use("agg")

DIAMOND = [("s", "a"), ("s", "b"), ("a", "b"), ("a", "t"), ("b", "t")]


def two_cheapest(cost):
    return np.argsort(cost, kind="stable")[:2]


STRUCTURES = {
    "simplex": hr.Simplex(5),
    "m-set": hr.MSet(6, 2),
    "at-most": hr.MSet(6, 2, at_most=True),
    "paths": hr.Paths(DIAMOND, "s", "t"),
    "cycles": hr.Paths([*DIAMOND, ("b", "a")], "s", "t"),
    "assignments": hr.Assignments(2, 3),
    "trees": hr.SpanningTrees(DIAMOND),
    "explicit": hr.Explicit([[1, 1, 0, 0], [0, 1, 1, 0], [0, 0, 0, 1]]),
    "oracle": hr.Oracle(5, two_cheapest, m=2),
}


@pytest.fixture(params=STRUCTURES)
def structure(request):
    return STRUCTURES[request.param]


@pytest.fixture
def losses(structure):
    return np.random.default_rng(0).random((40, structure.dimension))


@pytest.fixture(params=["full", "semi", "bandit"])
def feedback(request):
    return request.param


@pytest.fixture
def play():
    """Plays rows through a learner's own methods, and returns the loss of each round."""

    def play(learner, rows):
        paid = []
        for row in rows:
            marginals, decision = learner.marginals(), learner.decide()
            seen = row[decision.components]
            paid.append(seen.sum() if marginals is None else marginals @ row)
            if learner.feedback == "full":
                learner.update(row)
            else:
                learner.observe(decision, seen if learner.feedback == "semi" else seen.sum())
        return paid

    return play
