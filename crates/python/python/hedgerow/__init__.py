"""Online learning over experts, subsets, routes, assignments and trees, with proved bounds."""

from importlib import import_module
from typing import TYPE_CHECKING

from ._combine import Combination, Summary, combine
from ._compare import CustomLearner, compare
from ._forecaster import Forecaster
from ._hedgerow import (
    ADVERSARIES,
    FAILED,
    LEARNERS,
    UNKNOWN,
    Combiner,
    Decision,
    Learner,
    OnlinePca,
    __version__,
)
from ._result import Comparison
from ._sources import Bernoulli, Gaussian
from ._structures import (
    Assignments,
    Explicit,
    MSet,
    Oracle,
    Paths,
    Simplex,
    SpanningTrees,
    Structure,
)

if TYPE_CHECKING:
    from . import bounds
else:
    # It has no file: loading the compiled module has registered it.
    bounds = import_module("hedgerow.bounds")

__all__ = [
    "ADVERSARIES",
    "FAILED",
    "LEARNERS",
    "UNKNOWN",
    "Assignments",
    "Bernoulli",
    "Combination",
    "Combiner",
    "Comparison",
    "CustomLearner",
    "Decision",
    "Explicit",
    "Forecaster",
    "Gaussian",
    "Learner",
    "MSet",
    "OnlinePca",
    "Oracle",
    "Paths",
    "Simplex",
    "SpanningTrees",
    "Structure",
    "Summary",
    "__version__",
    "bounds",
    "combine",
    "compare",
]
