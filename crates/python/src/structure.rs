//! What every structure can do, and the constructors behind the Python classes.

use std::sync::Arc;

use arena::learners::polytopes::{Project, Workspace};
use arena::learners::prelude::*;
use arena::{Feedback, Name, Structure};
use numpy::PyArray1;
use pyo3::prelude::*;

use crate::convert::{Floats, Indices, Matrix, Vector, Whole, indices};
use crate::error::{invalid, raise};
use crate::oracle::PythonOracle;

/// The compiled base of `Structure`.
#[pyclass(module = "hedgerow._hedgerow", frozen, subclass)]
pub struct Core(pub Structure);

#[pymethods]
impl Core {
    #[new]
    fn new(core: &Self) -> Self {
        Self(core.0.clone())
    }

    /// The number of components, d.
    #[getter]
    fn dimension(&self) -> usize {
        self.0.dimension()
    }

    /// The components of a concept of least cost. A cost of `inf` bars its component. A route's edges are in
    /// travel order.
    fn argmin<'py>(&self, py: Python<'py>, cost: Vector<'_>) -> PyResult<Indices<'py>> {
        let cost = cost.values()?;
        // Every oracle refuses an infinite cost at once, so the usual call pays for no search.
        let concept = self.0.argmin(cost).or_else(|error| {
            let barred: Vec<usize> =
                (0..cost.len()).filter(|&i| cost[i] == f64::INFINITY).collect();
            if barred.is_empty() { Err(error) } else { self.0.argmin_without(cost, &barred) }
        });
        Ok(indices(py, &concept.map_err(raise)?))
    }

    /// The Bregman projection on the polytope, under "entropy", "euclidean" or "tsallis".
    ///
    /// `theta` is the dual of the point to project: under entropy, its log weights.
    #[pyo3(signature = (theta, regularizer = "entropy"))]
    fn project<'py>(
        &self,
        py: Python<'py>,
        theta: Vector<'_>,
        regularizer: &str,
    ) -> PyResult<Floats<'py>> {
        let theta = theta.values()?;
        let (mut w, workspace) = (vec![0.0; self.0.dimension()], &mut Workspace::default());
        let outcome = match regularizer {
            "entropy" => self.0.project_weights(&Entropy, theta, &mut w, workspace),
            "euclidean" => self.0.project_weights(&Euclidean, theta, &mut w, workspace),
            "tsallis" => self.0.project_weights(&Tsallis, theta, &mut w, workspace),
            word => {
                return Err(invalid(format!(
                    "{word:?} is not one of: entropy, euclidean, tsallis"
                )));
            }
        };
        outcome.map_err(raise)?;
        Ok(PyArray1::from_vec(py, w))
    }

    /// The components of a random concept that has each at the rate `w`.
    ///
    /// The same seed gives the same concept, so use a new one for each draw.
    fn sample<'py>(
        &self,
        py: Python<'py>,
        w: Vector<'_>,
        seed: Whole<u64>,
    ) -> PyResult<Indices<'py>> {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed.0);
        Ok(indices(py, &self.0.sample(w.values()?, &mut rng).map_err(raise)?))
    }

    /// A list of (probability, components) whose mean is `w`, less any flow that only circulates.
    fn decompose<'py>(&self, py: Python<'py>, w: Vector<'_>) -> PyResult<Vec<(f64, Indices<'py>)>> {
        let mixture = self.0.decompose(w.values()?).map_err(raise)?;
        Ok(mixture.terms.iter().map(|(p, concept)| (*p, indices(py, concept))).collect())
    }

    /// The most by which `w` breaks a constraint of the polytope; 0 inside.
    fn violation(&self, w: Vector<'_>) -> PyResult<f64> {
        self.0.violation(w.values()?).map_err(raise)
    }

    /// The names of the learners that work on this structure with this feedback.
    #[pyo3(signature = (feedback = "full"))]
    fn learners(&self, feedback: &str) -> PyResult<Vec<&'static str>> {
        let feedback: Feedback = feedback.parse().map_err(invalid)?;
        let suited = Name::ALL.into_iter().filter(|name| name.suits(&self.0, feedback));
        Ok(suited.map(Name::as_str).collect())
    }
}

pub fn size(m: usize, at_most: bool) -> Size {
    if at_most { Size::AtMost(m) } else { Size::Exactly(m) }
}

#[pyfunction]
pub fn simplex(d: Whole) -> PyResult<Core> {
    Ok(Core(Simplex::new(d.0).map_err(raise)?.into()))
}

#[pyfunction]
pub fn m_set(d: Whole, m: Whole, at_most: bool) -> PyResult<Core> {
    let build = if at_most { MSet::at_most } else { MSet::exactly };
    Ok(Core(build(d.0, m.0).map_err(raise)?.into()))
}

#[pyfunction]
pub fn paths(edges: Vec<(usize, usize)>, source: usize, target: usize) -> PyResult<Core> {
    Ok(Core(Paths::from_edges(&edges, source, target).map_err(raise)?.into()))
}

#[pyfunction]
pub fn assignments(k: Whole, n: Whole, pairs: Option<Vec<(Whole, Whole)>>) -> PyResult<Core> {
    let Some(pairs) = pairs else {
        return Ok(Core(Assignments::new(k.0, n.0).map_err(raise)?.into()));
    };
    let pairs: Vec<_> = pairs.iter().map(|(slot, item)| (slot.0, item.0)).collect();
    Ok(Core(Assignments::from_pairs(k.0, n.0, &pairs).map_err(raise)?.into()))
}

#[pyfunction]
pub fn spanning_trees(nodes: usize, edges: Vec<(usize, usize)>) -> PyResult<Core> {
    if edges.is_empty() {
        return Err(invalid("the graph has no edges"));
    }
    Ok(Core(SpanningTrees::from_edges(nodes, &edges).map_err(raise)?.into()))
}

#[pyfunction]
pub fn explicit(rows: Matrix<'_>) -> PyResult<Core> {
    let (values, d) = (rows.values()?, rows.columns());
    if let Some(at) = values.iter().position(|&value| value != 0.0 && value != 1.0) {
        let (row, column, value) = (at / d, at % d, values[at]);
        return Err(invalid(format!("row {row}, column {column} is {value}, but must be 0 or 1")));
    }
    let ones = |row: &[f64]| (0..d).filter(|&i| row[i] == 1.0).collect();
    let list = Explicit::new(d, values.chunks(d.max(1)).map(ones).collect());
    Ok(Core(list.and_then(ByOracle::new).map_err(raise)?.into()))
}

#[pyfunction]
pub fn oracle(d: Whole, argmin: Py<PyAny>, m: Whole, at_most: bool) -> PyResult<Core> {
    // Its concepts are some of the sets of m out of d, so d and m have the same limits.
    m_set(d, m, at_most)?;
    let polytope = ByOracle::new(PythonOracle { d: d.0, size: size(m.0, at_most), argmin });
    Ok(Core(Structure::Oracle(Arc::new(polytope.map_err(raise)?))))
}
