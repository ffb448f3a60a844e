/// A vector or matrix that a function cannot take.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A slice has the wrong length.
    #[error("expected {expected} components, got {found}")]
    Length {
        /// The length needed.
        expected: usize,
        /// The length given.
        found: usize,
    },
    /// A matrix has the wrong number of rows or columns.
    #[error("expected a {} × {} matrix, got {} × {}", expected.0, expected.1, found.0, found.1)]
    Shape {
        /// The rows and columns needed.
        expected: (usize, usize),
        /// The rows and columns given.
        found: (usize, usize),
    },
    /// An entry is NaN, infinite, or outside the function's domain.
    #[error("component {component} is {value:?}, but must be {expected}")]
    Value {
        /// The first such entry.
        component: usize,
        /// Its value.
        value: f64,
        /// What it should have been.
        expected: &'static str,
    },
    /// A matrix is so large, or so badly scaled, that its eigenvalues were not found.
    #[error("the eigenvalues did not converge to finite numbers")]
    Eigenvalues,
}

impl Error {
    /// Refuses `values` unless it has the length `expected`.
    #[inline]
    pub fn check_length(values: &[f64], expected: usize) -> Result<(), Self> {
        match values.len() {
            found if found == expected => Ok(()),
            found => Err(Self::Length { expected, found }),
        }
    }

    /// Refuses a matrix whose rows and columns, `found`, are not those `expected`.
    pub fn check_shape(found: (usize, usize), expected: (usize, usize)) -> Result<(), Self> {
        (found == expected).ok_or(Self::Shape { expected, found })
    }

    /// Refuses the first of `values` that is not `valid`, saying that it must be `expected`.
    pub fn check_each(
        values: &[f64],
        expected: &'static str,
        valid: impl Fn(f64) -> bool,
    ) -> Result<(), Self> {
        match values.iter().position(|&value| !valid(value)) {
            Some(component) => Err(Self::Value { component, value: values[component], expected }),
            None => Ok(()),
        }
    }
}
