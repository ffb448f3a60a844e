//! Online principal component analysis.

use arena::learners::{self, prelude::*};
use numpy::prelude::*;
use numpy::{PyArray1, PyArray2};
use pyo3::prelude::*;

use crate::Reduced;
use crate::convert::{Vector, Whole};
use crate::error::raise;
use crate::learner::{read, write};

type Basis<'py> = PyResult<Bound<'py, PyArray2<f64>>>;

/// Keeps k of n dimensions, and loses the squared length that each vector has outside them.
///
/// The vectors are not centered. There is nothing to tune, and a round takes O(n^3) time.
#[pyclass(module = "hedgerow")]
pub struct OnlinePca {
    pca: learners::OnlinePca,
    n: usize,
    k: usize,
}

#[pymethods]
impl OnlinePca {
    #[new]
    fn new(n: Whole, k: Whole) -> PyResult<Self> {
        Ok(Self { pca: learners::OnlinePca::new(n.0, k.0).map_err(raise)?, n: n.0, k: k.0 })
    }

    /// The number of vectors seen.
    #[getter]
    fn rounds(&self) -> u64 {
        self.pca.rounds()
    }

    /// Draws the subspace to keep in this round, as k orthonormal rows. Use a new seed each time.
    fn sample<'py>(&self, py: Python<'py>, seed: Whole<u64>) -> Basis<'py> {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed.0);
        self.basis(py, &self.pca.sample(&mut rng).map_err(raise)?)
    }

    /// Ends a round with its vector, and returns the round's expected loss.
    fn update(&mut self, py: Python<'_>, x: Vector<'_>) -> PyResult<f64> {
        let x = x.values()?;
        py.detach(|| self.pca.update(x)).map_err(raise)
    }

    /// The mean loss on `x` of a subspace drawn now.
    fn expected_loss(&self, x: Vector<'_>) -> PyResult<f64> {
        self.pca.expected_loss(x.values()?).map_err(raise)
    }

    /// The k leading components so far as rows, the strongest first: the best fixed subspace.
    fn components<'py>(&self, py: Python<'py>) -> Basis<'py> {
        self.basis(py, &self.pca.components())
    }

    /// The total loss of the best fixed subspace.
    fn best_loss(&self) -> f64 {
        self.pca.best_loss()
    }

    /// Whether the guard takes part in the decisions, and not only the leading components.
    #[getter]
    fn guard_awake(&self) -> bool {
        self.pca.is_guard_awake()
    }

    /// The proved limit on the regret so far, against the best fixed subspace.
    fn bound(&self) -> Option<f64> {
        self.pca.guarantee().bound()
    }

    /// The bound in words, with the sense in which it holds.
    fn guarantee(&self) -> String {
        self.pca.guarantee().to_string()
    }

    fn __repr__(&self) -> String {
        format!("<OnlinePca(n={}, k={}), after {} rounds>", self.n, self.k, self.rounds())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Reduced<'py> {
        (py.get_type::<Self>(), (self.n, self.k), write(&self.pca)?).into_pyobject(py)
    }

    fn __setstate__(&mut self, state: &str) -> PyResult<()> {
        self.pca = read(self.pca.clone(), state)?;
        Ok(())
    }
}

impl OnlinePca {
    fn basis<'py>(&self, py: Python<'py>, rows: &[&[f64]]) -> Basis<'py> {
        PyArray1::from_vec(py, rows.concat()).reshape([rows.len(), self.n])
    }
}
