//! Rust errors as Python exceptions.

use std::fmt::Display;

use arena::learners::{Error, polytopes};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// A `ValueError` with this message.
pub fn invalid(message: impl Display) -> PyErr {
    PyValueError::new_err(message.to_string())
}

/// Packs an exception from a user's code, to travel through the libraries.
pub fn carry(exception: PyErr) -> polytopes::Error {
    polytopes::Error::custom(exception)
}

/// The exception that `error` carries, or else a `ValueError`.
pub fn raise(error: impl Into<Error>) -> PyErr {
    raise_at("", error)
}

/// The same, with `place` before the message of a `ValueError`.
pub fn raise_at(place: impl Display, error: impl Into<Error>) -> PyErr {
    let error = error.into();
    if let Error::Polytope(polytopes::Error::Custom(inner)) = &error
        && let Some(exception) = inner.downcast_ref::<PyErr>()
    {
        return Python::attach(|py| exception.clone_ref(py));
    }
    invalid(format_args!("{place}{error}"))
}
