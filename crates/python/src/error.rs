//! Rust errors as Python exceptions.

use std::cell::Cell;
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
    UNDELIVERED.set(Some(Python::attach(|py| exception.clone_ref(py))));
    polytopes::Error::custom(exception)
}

thread_local! {
    /// The last exception that was packed and has not been raised.
    static UNDELIVERED: Cell<Option<PyErr>> = const { Cell::new(None) };
}

/// An exception that got lost in a call that cannot fail, such as one for the marginals. It may be Ctrl-C.
pub fn take_undelivered() -> Option<PyErr> {
    UNDELIVERED.take()
}

/// The exception that `error` carries, or else a `ValueError`.
pub fn raise(error: impl Into<Error>) -> PyErr {
    raise_at("", error)
}

/// The same, with `place` before the message of a `ValueError`.
pub fn raise_at(place: impl Display, error: impl Into<Error>) -> PyErr {
    let error = error.into();
    take_undelivered();
    if let Error::Polytope(polytopes::Error::Custom(inner)) = &error
        && let Some(exception) = inner.downcast_ref::<PyErr>()
    {
        return Python::attach(|py| exception.clone_ref(py));
    }
    let message = error.to_string();
    for (in_rust, in_python) in ARGUMENTS {
        if message.contains(in_rust) {
            return invalid(format_args!("{place}{}", message.replacen(in_rust, in_python, 1)));
        }
    }
    invalid(format_args!("{place}{message}"))
}

/// What the libraries' messages call an argument, and what it is called here.
const ARGUMENTS: [(&str, &str); 16] = [
    ("a declared loss range: see Options::range", "loss_range=(low, high)"),
    ("the range's width", "the width of loss_range"),
    ("the least loss", "the low end of loss_range"),
    ("the declared range", "loss_range"),
    ("the step is", "eta is"),
    ("the horizon is", "horizon is"),
    ("the confidence is", "confidence is"),
    ("the switching cost is", "switching_cost is"),
    ("the length of the list of old components", "len(old)"),
    ("option: a step", "option: eta or horizon"),
    ("option: a prior", "option: prior"),
    ("option: initial losses", "option: initial_losses"),
    ("option: a switching cost", "option: switching_cost"),
    ("exp3-ix needs a horizon", "exp3-ix needs horizon="),
    (
        "tracking needs entropy, the active form, a horizon,",
        "tracking needs \"component-hedge\" or \"auto\", horizon=,",
    ),
    ("use the self-tuning step", "leave out eta and horizon"),
];
