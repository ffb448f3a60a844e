/// An argument outside the assumptions of a formula.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("{name} is {}, but must be {expected}", format!("{value:?}").trim_end_matches(".0"))]
pub struct Error {
    /// The argument.
    pub name: &'static str,
    /// Its value.
    pub value: f64,
    /// What it should have been.
    pub expected: &'static str,
}

impl Error {
    /// Refuses the argument `name` unless its condition `holds`.
    #[inline]
    pub fn require(
        holds: bool,
        name: &'static str,
        value: f64,
        expected: &'static str,
    ) -> Result<(), Self> {
        if holds { Ok(()) } else { Err(Self { name, value, expected }) }
    }
}

/// The same, but it passes the value on.
pub(crate) fn require(
    holds: bool,
    name: &'static str,
    value: f64,
    expected: &'static str,
) -> Result<f64, Error> {
    Error::require(holds, name, value, expected).map(|()| value)
}

pub(crate) fn non_negative(name: &'static str, value: f64) -> Result<f64, Error> {
    require((0.0..f64::INFINITY).contains(&value), name, value, "finite and at least 0")
}

pub(crate) fn positive(name: &'static str, value: f64) -> Result<f64, Error> {
    require(value > 0.0 && value.is_finite(), name, value, "finite and above 0")
}

/// d and m as floats, if 1 ≤ m ≤ d.
pub(crate) fn subset(d: usize, m: usize) -> Result<(f64, f64), Error> {
    Ok((d as f64, require(1 <= m && m <= d, "m", m as f64, "between 1 and d")?))
}
