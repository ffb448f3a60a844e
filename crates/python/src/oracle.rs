//! A polytope whose oracle is a Python function.

use arena::learners::polytopes::{Error, Polytope, Size};
use numpy::PyArray1;
use pyo3::prelude::*;

use crate::convert::concept;
use crate::error::carry;

pub struct PythonOracle {
    pub d: usize,
    pub size: Size,
    pub argmin: Py<PyAny>,
}

impl Polytope for PythonOracle {
    fn dimension(&self) -> usize {
        self.d
    }

    fn size(&self) -> Size {
        self.size
    }

    fn argmin(&self, cost: &[f64]) -> Result<Vec<usize>, Error> {
        Python::attach(|py| {
            // A copy, because the function may keep it or write to it.
            let answer = self.argmin.bind(py).call1((PyArray1::from_slice(py, cost),))?;
            concept(&answer, self.d, "the oracle")
        })
        .map_err(carry)
    }
}
