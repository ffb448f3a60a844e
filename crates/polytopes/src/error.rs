use std::sync::Arc;

/// Why a polytope could not be built, or could not answer.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A vector has the wrong length or a bad entry.
    #[error(transparent)]
    Input(#[from] bregman::Error),
    /// A constructor's argument is out of range.
    #[error(transparent)]
    Parameter(#[from] bounds::Error),
    /// The class has no concept, for the reason given.
    #[error("there is nothing to choose: {0}")]
    Empty(&'static str),
    /// Every concept has a component whose dual value is −∞, that is, whose weight must stay 0.
    #[error("infeasible: every concept has a component whose weight is 0")]
    Infeasible,
    /// Every concept has a component that is barred or closed.
    #[error("no concept is left without the closed components")]
    Barred,
    /// A graph with cycles was given a negative cost.
    #[error(
        "component {component} is {value:?}, but a graph with cycles takes no negative costs: \
         finding its cheapest route would be NP-hard"
    )]
    NegativeOnCycles {
        /// The first such edge.
        component: usize,
        /// Its cost.
        value: f64,
    },
    /// The projection does not exist, or sends a flow above 1e6 around a cycle.
    #[error("the projection is unbounded: the weight of component {component} runs away")]
    Unbounded {
        /// A component whose weight is too large.
        component: usize,
    },
    /// An iterative method did not reach its tolerance.
    #[error(
        "no convergence: the residual is {residual:e} after {iterations} iterations, and {reason}"
    )]
    NotConverged {
        /// Why the method stopped.
        reason: Termination,
        /// The residual at the end.
        residual: f64,
        /// The iterations spent.
        iterations: usize,
    },
    /// A point that should be in the polytope is not.
    #[error("the point is outside the polytope by {violation:e}")]
    Outside {
        /// By how much a constraint is broken.
        violation: f64,
    },
    /// Constraints were given for a class in which a component is never used.
    #[error(
        "the oracle finds no concept with component {component}, so no point is strictly positive"
    )]
    NoPositivePoint {
        /// The first such component.
        component: usize,
    },
    /// The oracle's answer breaks the constraints that were given with it.
    #[error("the oracle's concept {concept:?} breaks the constraints")]
    Inconsistent {
        /// That answer.
        concept: Vec<usize>,
    },
    /// This polytope cannot do that, for the reason given.
    #[error("{0}")]
    Unsupported(&'static str),
    /// The failure of a polytope defined elsewhere.
    #[error(transparent)]
    Custom(Arc<dyn std::error::Error + Send + Sync>),
}

/// Why an iterative method stopped short of its tolerance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Termination {
    /// It took as many iterations as it may.
    IterationLimit,
    /// It found no step that improves on its point.
    Stalled,
}

impl std::fmt::Display for Termination {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::IterationLimit => "no more are allowed",
            Self::Stalled => "no step improves on it",
        })
    }
}

impl Error {
    /// Wraps another error, or a message, for a polytope of your own to return.
    pub fn custom(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Custom(error.into().into())
    }

    pub(crate) fn require(
        holds: bool,
        name: &'static str,
        value: f64,
        expected: &'static str,
    ) -> Result<(), Self> {
        Ok(bounds::Error::require(holds, name, value, expected)?)
    }
}
