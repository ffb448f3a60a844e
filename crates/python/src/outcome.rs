//! Feedback in which single components have failed, or have no known loss.

use arena::learners::{Objective, Outcome};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString, PyTuple};

use crate::error::invalid;

pub const FAILED: &str = "failed";
pub const UNKNOWN: &str = "unknown";

/// The outcomes in a list or tuple that has one of the two words. None for anything else.
pub fn outcomes(seen: &Bound<'_, PyAny>, objective: Objective) -> PyResult<Option<Vec<Outcome>>> {
    let is_word = |item: Bound<'_, PyAny>| item.is_instance_of::<PyString>();
    let has_word = seen.cast::<PyList>().is_ok_and(|list| list.iter().any(is_word))
        || seen.cast::<PyTuple>().is_ok_and(|tuple| tuple.iter().any(is_word));
    if !has_word {
        return Ok(None);
    }
    let mut outcomes = Vec::new();
    for item in seen.try_iter()? {
        let item = item?;
        outcomes.push(match (item.extract::<String>().as_deref(), item.extract()) {
            (Ok(FAILED), _) => Outcome::Failed,
            (Ok(UNKNOWN), _) => Outcome::Unknown,
            (_, Ok(value)) => Outcome::Loss(objective.loss(value)),
            _ => return Err(invalid(format!("{item:?} is not a loss, FAILED or UNKNOWN"))),
        });
    }
    Ok(Some(outcomes))
}
