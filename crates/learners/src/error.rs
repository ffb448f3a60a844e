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
    /// The learner or its step rule needs the range of the losses, and none was declared.
    #[error("this learner or step rule needs a declared loss range: see Options::range")]
    NeedsRange,
    /// An option was set that this learner does not have. It holds the option's name.
    #[error("this learner has no such option: {0}")]
    UnusedOption(&'static str),
    /// The step rule does not go with the form, the regularizer or the set, for the reason given.
    #[error("{0}")]
    StepRule(&'static str),
    /// The learner or the losses do not work on a graph with cycles, for the reason given.
    #[error("{0}")]
    Cycles(&'static str),
    /// The learner does not work on this polytope or with these options, for the reason given.
    #[error("{0}")]
    Unsupported(&'static str),
    /// The members of an ensemble are on different polytopes, or have no marginals.
    #[error("an ensemble needs members with marginals, all on one polytope")]
    MismatchedMembers,
    /// Two forecasters of one learner have this name.
    #[error("there is already a member named {0:?}")]
    RepeatedName(String),
    /// A forecaster's guesses have the wrong length, or one is not finite.
    #[error("the guesses of {forecaster:?} are unusable: {fault}")]
    Forecast {
        /// The forecaster's name.
        forecaster: String,
        /// What is wrong with its guesses.
        fault: bregman::Error,
    },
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
    /// The learner cannot close components, or be remapped.
    #[error(
        "this learner cannot close, add or remove components: use auto, component-hedge, gradient-descent, \
         exp3, tsallis, comb-ucb or leader"
    )]
    FixedComponents,
    /// The list of old components that was given to a remap has the wrong length.
    #[error(
        "the length of the list of old components is {found}, but the new structure has {expected}"
    )]
    OldComponents {
        /// The number of new components.
        expected: usize,
        /// The length.
        found: usize,
    },
    /// The list of old components that was given to a remap names this one twice.
    #[error("the old component {0} is listed twice")]
    RepeatedComponent(usize),
    /// The decision was drawn by another kind of learner or on another structure, or was altered.
    #[error("the decision is from another learner or structure")]
    ForeignDecision,
    /// The decision was drawn after the rounds that the learner knows of: its checkpoint is stale.
    #[error("the decision is newer than the learner: was its latest state restored?")]
    NewerDecision,
    /// An estimate needs the decision's probabilities, and it has none.
    #[error("the decision has no probabilities to divide by")]
    NoProbabilities,
    /// Every forecast of a round is missing.
    #[error("every forecast is missing")]
    NoForecast,
    /// An outcome came for a prediction that was not made, or that has had one.
    #[error("no such prediction is waiting for its outcome")]
    NoOpenPrediction,
    /// The random generator is broken.
    #[error("the generator gives nothing but its largest value")]
    StuckGenerator,
    /// The learner, or one of its forecasters, has an empty `impl Save`.
    #[error("this learner, or one of its forecasters, cannot be saved")]
    NotSaveable,
    /// Saved state cannot be loaded.
    #[error(transparent)]
    Load(#[from] crate::LoadError),
}

impl Error {
    /// Wraps an error of your own, such as one from a forecaster.
    pub fn custom(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        polytopes::Error::custom(error).into()
    }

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
            Self::Polytope(polytopes::Error::NegativeOnCycles { .. }) => Self::Cycles(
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

/// Refuses a sum that has overflowed.
#[inline]
pub(crate) fn check_finite(value: f64) -> Result<(), Error> {
    value.is_finite().ok_or(Error::Overflow)
}
