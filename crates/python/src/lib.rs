//! The compiled half of the Python package `hedgerow`. Doc comments here are its docstrings.
#![cfg(feature = "python")]

mod combine;
mod compare;
mod convert;
mod decision;
mod error;
mod forecaster;
mod foreign;
mod formulas;
mod game;
mod keywords;
mod learner;
mod oracle;
mod outcome;
mod pca;
mod structure;
mod workers;

use pyo3::prelude::*;

/// The compiled half of `hedgerow`.
#[pymodule]
mod _hedgerow {
    use arena::{Adversary, Name};
    use pyo3::prelude::*;
    use pyo3::types::PyTuple;

    #[pymodule_export]
    use crate::{
        combine::{Combiner, Replay},
        compare::play,
        decision::Decision,
        learner::Learner,
        pca::OnlinePca,
        structure::{Core, assignments, explicit, m_set, oracle, paths, simplex, spanning_trees},
    };

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        let py = module.py();
        module.add("__version__", env!("CARGO_PKG_VERSION"))?;
        module.add("LEARNERS", PyTuple::new(py, Name::ALL.map(Name::as_str))?)?;
        module.add("ADVERSARIES", PyTuple::new(py, Adversary::ALL.map(Adversary::as_str))?)?;
        module.add("FAILED", crate::outcome::FAILED)?;
        module.add("UNKNOWN", crate::outcome::UNKNOWN)?;
        crate::formulas::register(py)
    }
}

/// What `__reduce__` returns for an object that is built anew and then given its saved state.
type Reduced<'py> = PyResult<Bound<'py, pyo3::types::PyTuple>>;
