//! A forecaster written in Python, as a member of `auto`.

use std::borrow::Cow;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use arena::learners::polytopes::Polytope;
use arena::learners::{Error, Forecaster, Save, Seen, State};
use numpy::PyArray1;
use pyo3::prelude::*;

use crate::convert::Vector;
use crate::error::{carry, invalid};

/// Clones share the one Python object.
#[derive(Clone)]
pub struct PythonForecaster {
    pub object: Arc<Py<PyAny>>,
    name: String,
    /// What its `observe` raised. A round cannot be refused by then, so it waits here.
    raised: Arc<Mutex<Option<PyErr>>>,
}

impl PythonForecaster {
    pub fn new(object: &Bound<'_, PyAny>) -> PyResult<Self> {
        if !(object.hasattr("observe")? && object.hasattr("forecast")?) {
            let needs = "it needs the methods observe(losses) and forecast()";
            return Err(invalid(format!("{object:?} is no forecaster: {needs}")));
        }
        let name = match object.getattr_opt("name")? {
            Some(name) => name.extract()?,
            None => object.get_type().name()?.to_string(),
        };
        Ok(Self { object: Arc::new(object.clone().unbind()), name, raised: Arc::default() })
    }

    /// One that learns on its own from now on.
    pub fn deep_copy(&self, py: Python<'_>) -> PyResult<Self> {
        Self::new(&py.import("copy")?.call_method1("deepcopy", (self.object.bind(py),))?)
    }

    /// Remaps a copy, so that a failure leaves every forecaster of the learner as it was.
    pub fn try_remap(&self, py: Python<'_>, old: &[Option<usize>]) -> PyResult<()> {
        if !self.object.bind(py).hasattr("remap")? {
            return Err(invalid(format!(
                "the forecaster {:?} has no method remap(old)",
                self.name
            )));
        }
        self.deep_copy(py)?.object.call_method1(py, "remap", (old.to_vec(),)).map(drop)
    }

    /// Raises what its `observe` raised, once.
    pub fn check(&self) -> PyResult<()> {
        let raised = self.raised().take();
        raised.map_or(Ok(()), Err)
    }

    fn raised(&self) -> MutexGuard<'_, Option<PyErr>> {
        self.raised.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Forecaster for PythonForecaster {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn observe(&mut self, seen: Seen<'_>) {
        let observed = Python::attach(|py| {
            let losses = match seen.every_loss() {
                Some(losses) => PyArray1::from_slice(py, losses),
                None => PyArray1::from_vec(py, seen.with_gaps().unwrap_or_default()),
            };
            self.object.call_method1(py, "observe", (losses,))
        });
        if let Err(exception) = observed {
            *self.raised() = Some(exception);
        }
    }

    fn remap(&mut self, _: &dyn Polytope, old: &[Option<usize>]) -> Result<(), Error> {
        Python::attach(|py| self.object.call_method1(py, "remap", (old.to_vec(),)))
            .map_err(carry)?;
        Ok(())
    }

    fn forecast(&self) -> Result<Cow<'_, [f64]>, Error> {
        let guesses = Python::attach(|py| {
            let answer = self.object.bind(py).call_method0("forecast")?;
            Ok(answer.extract::<Vector<'_>>()?.values()?.to_vec())
        });
        Ok(guesses.map_err(carry)?.into())
    }
}

/// A pickle holds the Python object itself, so there is nothing more to save.
impl Save for PythonForecaster {
    fn state(&self) -> Result<State, Error> {
        State::of(&())
    }

    fn load(&mut self, _: &State) -> Result<(), Error> {
        Ok(())
    }
}
