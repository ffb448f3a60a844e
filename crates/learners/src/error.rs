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
}

impl From<polytopes::Error> for Error {
    fn from(error: polytopes::Error) -> Self {
        match error {
            polytopes::Error::Input(error) => Self::Input(error),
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
    if holds { Ok(()) } else { Err(bounds::Error { name, value, expected }.into()) }
}
