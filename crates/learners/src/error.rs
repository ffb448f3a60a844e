/// Why a learner could not be built, or refused a call. A refused call changes nothing.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A vector has the wrong length or a bad entry.
    #[error(transparent)]
    Input(#[from] bregman::Error),
    /// An option is out of range.
    #[error(transparent)]
    Parameter(#[from] bounds::Error),
    /// The polytope could not be built, or could not answer.
    #[error(transparent)]
    Polytope(polytopes::Error),
    /// The options do not go together, or not with this polytope, for the reason given.
    #[error("{0}")]
    Unsupported(&'static str),
    /// A loss is outside the declared range.
    #[error("component {component} is {value:?}, outside the declared range {low:?} to {high:?}")]
    OutOfRange {
        /// The first such component.
        component: usize,
        /// Its loss.
        value: f64,
        /// The low end of the range.
        low: f64,
        /// The high end of the range.
        high: f64,
    },
    /// The losses are so large that their totals would overflow.
    #[error("the losses are too large: their totals would overflow")]
    Overflow,
    /// A decision's total loss is outside what the declared range allows for its components.
    #[error("the total is {value:?}, but the declared range allows {low:?} to {high:?}")]
    TotalOutOfRange {
        /// The total.
        value: f64,
        /// The least allowed.
        low: f64,
        /// The most allowed.
        high: f64,
    },
    /// The decision was drawn by another kind of learner or on another structure, or was altered.
    #[error("the decision is from another learner or structure")]
    ForeignDecision,
    /// Saved state cannot be loaded.
    #[error(transparent)]
    Load(#[from] crate::LoadError),
}

impl Error {
    /// The same error for someone who gave rewards, which were negated into losses.
    pub fn in_rewards(self) -> Self {
        let flip = |value: f64| 0.0 - value;
        match self {
            Self::OutOfRange { component, value, low, high } => {
                Self::OutOfRange { component, value: flip(value), low: flip(high), high: flip(low) }
            }
            Self::TotalOutOfRange { value, low, high } => {
                Self::TotalOutOfRange { value: flip(value), low: flip(high), high: flip(low) }
            }
            Self::Input(bregman::Error::Value { component, value, expected })
                if !value.is_finite() =>
            {
                Self::Input(bregman::Error::Value { component, value: flip(value), expected })
            }
            Self::Polytope(polytopes::Error::NegativeOnCycles { .. }) => Self::Unsupported(
                "a graph with cycles takes no positive rewards: finding its best route would be NP-hard",
            ),
            error => error,
        }
    }
}

impl From<polytopes::Error> for Error {
    fn from(error: polytopes::Error) -> Self {
        match error {
            polytopes::Error::Input(error) => Self::Input(error),
            polytopes::Error::Parameter(error) => Self::Parameter(error),
            error => Self::Polytope(error),
        }
    }
}

pub(crate) fn require(
    holds: bool,
    name: &'static str,
    value: f64,
    expected: &'static str,
) -> Result<(), Error> {
    Ok(bounds::Error::require(holds, name, value, expected)?)
}
