//! A decision that can still be read after its feedback has been given.

use arena::learners::{self, Objective, Refused};
use numpy::PyArray1;
use pyo3::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Reduced;
use crate::convert::{Floats, Indices, indices};
use crate::error::{invalid, raise};

/// A chosen concept, from `Learner.decide`.
///
/// It holds all that feedback on it needs, so that may come late, in any order, or after pickling.
/// It takes feedback once.
#[pyclass(module = "hedgerow")]
#[derive(Serialize, Deserialize)]
pub struct Decision {
    components: Vec<usize>,
    probabilities: Option<Vec<f64>>,
    open: Option<learners::Decision>,
}

impl Decision {
    pub fn new(decision: learners::Decision) -> Self {
        Self {
            components: decision.components().to_vec(),
            probabilities: decision.probabilities().map(<[f64]>::to_vec),
            open: Some(decision),
        }
    }

    /// Hands it to `learn`. It stays open if that refuses, and the error is in the `objective`'s terms.
    pub fn settle(
        &mut self,
        objective: Objective,
        learn: impl FnOnce(learners::Decision) -> Result<(), Refused>,
    ) -> PyResult<()> {
        let open = self.open.take().ok_or_else(|| invalid("this decision has had its feedback"))?;
        learn(open).map_err(|refused| {
            self.open = Some(*refused.decision);
            raise(objective.reword(refused.error))
        })
    }
}

#[pymethods]
impl Decision {
    /// The chosen components. A route's edges are in travel order.
    #[getter]
    fn components<'py>(&self, py: Python<'py>) -> Indices<'py> {
        indices(py, &self.components)
    }

    /// The probability that each of them had of being chosen; None if the learner has no marginals.
    #[getter]
    fn probabilities<'py>(&self, py: Python<'py>) -> Option<Floats<'py>> {
        self.probabilities.as_ref().map(|values| PyArray1::from_slice(py, values))
    }

    fn __repr__(&self) -> String {
        let known = self.probabilities.as_ref().map(|values| format!("{values:.3?}"));
        let probabilities = known.as_deref().unwrap_or("None");
        format!("Decision(components={:?}, probabilities={probabilities})", self.components)
    }

    #[classmethod]
    fn _load(_class: &Bound<'_, pyo3::types::PyType>, state: &str) -> PyResult<Self> {
        serde_json::from_str(state).map_err(invalid)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Reduced<'py> {
        let state = serde_json::to_string(self).map_err(invalid)?;
        (py.get_type::<Self>().getattr("_load")?, (state,)).into_pyobject(py)
    }
}
