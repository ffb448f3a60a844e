//! Combining forecasts: live, and over a whole table.

use std::sync::Arc;

use arena::Series;
use arena::learners::combine::{self, ConvexLoss, Method, loss_by_name};
use arena::learners::{Error, Guarantee};
use numpy::prelude::*;
use numpy::{PyArray1, PyArray2};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};

use crate::Reduced;
use crate::convert::{Floats, Matrix, Vector, Whole};
use crate::error::{carry, invalid, raise, raise_at, take_undelivered};
use crate::learner::{read, write};

/// A loss written in Python: its value, and its slope if that was given too.
#[derive(Clone)]
struct PythonLoss {
    value: Arc<Py<PyAny>>,
    slope: Option<Arc<Py<PyAny>>>,
}

/// NaN if the function raises. The combiner refuses that, and the exception is raised in its place.
fn call(function: &Py<PyAny>, prediction: f64, outcome: f64) -> f64 {
    let answer = Python::attach(|py| function.bind(py).call1((prediction, outcome))?.extract());
    answer.map_err(carry).unwrap_or(f64::NAN)
}

impl ConvexLoss for PythonLoss {
    fn name(&self) -> String {
        "your own".into()
    }

    fn value(&self, prediction: f64, outcome: f64) -> f64 {
        call(&self.value, prediction, outcome)
    }

    fn slope(&self, prediction: f64, outcome: f64) -> f64 {
        if let Some(slope) = &self.slope {
            return call(slope, prediction, outcome);
        }
        let step = (1e-6 * (prediction - outcome).abs()).max(1e-10 * prediction.abs()).max(1e-200);
        // A loss such as a logarithm may end at 0.
        let step = if prediction == 0.0 {
            step
        } else {
            step.min(0.5 * prediction.abs()).max(1e-4 * step)
        };
        let [below, above] = [prediction - step, prediction + step];
        (self.value(above, outcome) - self.value(below, outcome)) / (above - below)
    }

    fn has_exact_slope(&self) -> bool {
        self.slope.is_some()
    }
}

fn read_loss(
    loss: &Bound<'_, PyAny>,
    quantile: Option<f64>,
    floor: Option<f64>,
) -> PyResult<Box<dyn ConvexLoss>> {
    if let Ok(name) = loss.cast::<PyString>() {
        return loss_by_name(name.to_str()?, quantile, floor).map_err(raise);
    }
    let (value, slope) = match loss.extract::<(Bound<'_, PyAny>, Bound<'_, PyAny>)>() {
        Ok((value, slope)) => (value, Some(slope)),
        Err(_) => (loss.clone(), None),
    };
    if !(value.is_callable() && slope.as_ref().is_none_or(|slope| slope.is_callable())) {
        return Err(invalid(
            "loss must be a name, a function of (prediction, outcome), or a pair of that and its slope",
        ));
    }
    if quantile.is_some() || floor.is_some() {
        return Err(invalid("a loss of your own takes no quantile and no floor"));
    }
    Ok(PythonLoss {
        value: Arc::new(value.unbind()),
        slope: slope.map(|slope| Arc::new(slope.unbind())),
    }
    .into())
}

/// Runs `work`, and raises what a loss of the user's has raised in it, or else its own error.
fn guarded<T>(place: &dyn Fn() -> String, work: impl FnOnce() -> Result<T, Error>) -> PyResult<T> {
    take_undelivered();
    let result = work();
    take_undelivered().map_or_else(|| result.map_err(|error| raise_at(place(), error)), Err)
}

/// Predicts with a mixture of this many forecasters, and learns their weights from the outcomes.
///
/// `loss` is "squared", "absolute", "pinball" with a `quantile`, or "log" with probabilities kept `floor`
/// from 0 and 1. It may also be a convex function of (prediction, outcome), or a pair of such a function and
/// its slope. `learner` is "auto", "mlpol", "boa", "average" or "ons".
///
/// A call that raises leaves it unchanged.
#[pyclass(module = "hedgerow")]
pub struct Combiner {
    combiner: combine::Combiner,
    /// The labels of the last forecasts that had any.
    labels: Vec<String>,
    /// The arguments that build it again, after the number of forecasters.
    arguments: (Py<PyAny>, Option<f64>, &'static str, Option<f64>),
}

#[pymethods]
impl Combiner {
    #[new]
    #[pyo3(
        signature = (forecasters, loss = None, quantile = None, learner = "auto", floor = None),
        text_signature = "(forecasters, loss='squared', quantile=None, learner='auto', floor=None)"
    )]
    fn new(
        py: Python<'_>,
        forecasters: Whole,
        loss: Option<Bound<'_, PyAny>>,
        quantile: Option<f64>,
        learner: &str,
        floor: Option<f64>,
    ) -> PyResult<Self> {
        let loss = loss.unwrap_or_else(|| PyString::new(py, "squared").into_any());
        let method: Method = learner.parse().map_err(raise)?;
        let combiner = combine::Combiner::with_method(
            forecasters.0,
            read_loss(&loss, quantile, floor)?,
            method,
        );
        Ok(Self {
            combiner: combiner.map_err(raise)?,
            labels: Vec::new(),
            arguments: (loss.unbind(), quantile, method.as_str(), floor),
        })
    }

    /// Combines the forecasts, in which NaN stands for a missing one. The prediction then waits for its outcome.
    fn predict(&mut self, forecasts: &Bound<'_, PyAny>) -> PyResult<f64> {
        let labels = self.checked_labels(forecasts)?;
        let prediction =
            self.combiner.predict(forecasts.extract::<Vector<'_>>()?.values()?).map_err(raise)?;
        if let Some(labels) = labels {
            self.labels = labels;
        }
        Ok(prediction)
    }

    /// What `predict` would give. It changes nothing, and needs no outcome.
    fn preview(&self, forecasts: &Bound<'_, PyAny>) -> PyResult<f64> {
        self.checked_labels(forecasts)?;
        self.combiner.preview(forecasts.extract::<Vector<'_>>()?.values()?).map_err(raise)
    }

    /// Learns the outcome of the oldest prediction that is waiting, or that of this `round`, counted from 0.
    /// NaN says that it will never be known.
    #[pyo3(signature = (outcome, round = None))]
    fn update(&mut self, outcome: f64, round: Option<Whole<u64>>) -> PyResult<()> {
        guarded(&String::new, || match round {
            Some(round) => self.combiner.update_round(round.0, outcome),
            None => self.combiner.update(outcome),
        })
    }

    /// Adds a forecaster after the others, who counts as missing so far.
    fn add_forecaster(&mut self) -> PyResult<()> {
        self.combiner.add_forecaster().map_err(raise)
    }

    /// Each forecaster's weight in the next prediction, if none is missing.
    fn weights<'py>(&self, py: Python<'py>) -> Floats<'py> {
        PyArray1::from_vec(py, self.combiner.next_weights())
    }

    /// How many predictions it has made.
    #[getter]
    fn rounds(&self) -> u64 {
        self.combiner.rounds()
    }

    /// How many of them wait for their outcomes.
    #[getter]
    fn waiting(&self) -> usize {
        self.combiner.waiting()
    }

    /// The proved limit on its total loss less that of the best fixed mixture; None if there is none.
    fn bound(&self) -> Option<f64> {
        self.combiner.guarantee().bound()
    }

    /// The bound in words, or the reason that there is none.
    fn guarantee(&self) -> String {
        self.combiner.guarantee().to_string()
    }

    fn __repr__(&self) -> String {
        let Self { combiner, arguments: (_, _, learner, _), .. } = self;
        let loss = combiner.loss().name();
        format!(
            "<Combiner '{learner}' of {} forecasters, {loss} loss, after {} rounds>",
            combiner.forecasters(),
            combiner.rounds()
        )
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Reduced<'py> {
        let (loss, quantile, learner, floor) = &self.arguments;
        let arguments = (self.combiner.forecasters(), loss, quantile, learner, floor);
        (py.get_type::<Self>(), arguments, (write(&self.combiner)?, &self.labels)).into_pyobject(py)
    }

    fn __setstate__(&mut self, state: (String, Vec<String>)) -> PyResult<()> {
        self.combiner = read(self.combiner.clone(), &state.0)?;
        self.labels = state.1;
        Ok(())
    }
}

impl Combiner {
    /// Those of a pandas Series. Forecasts go by position, so they must not have moved.
    fn checked_labels(&self, forecasts: &Bound<'_, PyAny>) -> PyResult<Option<Vec<String>>> {
        if !forecasts.hasattr("iloc")? {
            return Ok(None);
        }
        let labels = forecasts.getattr("index")?.try_iter()?.map(|label| Ok(label?.to_string()));
        let labels = labels.collect::<PyResult<Vec<_>>>()?;
        let refusal = || {
            invalid(format!("the forecasts must keep the labels {:?}, in that order", self.labels))
        };
        labels.starts_with(&self.labels).then_some(Some(labels)).ok_or_else(refusal)
    }
}

/// A table that was played through a new `combiner`, for `hedgerow.combine`.
#[pyclass(module = "hedgerow._hedgerow", frozen)]
pub struct Replay {
    series: Series,
    #[pyo3(get)]
    predictions: Py<PyArray1<f64>>,
    #[pyo3(get)]
    weights: Py<PyArray2<f64>>,
}

#[pymethods]
impl Replay {
    #[new]
    fn new(
        py: Python<'_>,
        combiner: &Combiner,
        forecasts: Matrix<'_>,
        outcomes: Vector<'_>,
        delay: Whole,
    ) -> PyResult<Self> {
        let mut series = Series::new(combiner.combiner.clone(), delay.0);
        let outcomes = outcomes.values()?;
        let forecasters = series.combiner().forecasters();
        let mut predictions = Vec::with_capacity(outcomes.len());
        let mut weights = Vec::with_capacity(forecasts.values()?.len());
        for (t, (row, &outcome)) in
            forecasts.values()?.chunks(forecasters).zip(outcomes).enumerate()
        {
            py.check_signals()?;
            let prediction = guarded(&|| format!("row {t}: "), || series.play(None, row, outcome))?;
            predictions.push(prediction.unwrap_or(f64::NAN));
            match prediction {
                Some(_) => weights.extend_from_slice(series.combiner().weights()),
                None => weights.resize(weights.len() + forecasters, f64::NAN),
            }
        }
        let weights =
            PyArray1::from_vec(py, weights).reshape([predictions.len(), forecasters])?.unbind();
        Ok(Self { series, predictions: PyArray1::from_vec(py, predictions).unbind(), weights })
    }

    fn scores<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let scores = guarded(&String::new, || self.series.scores())?;
        let scores = scores.ok_or_else(|| invalid("no row has both a forecast and an outcome"))?;
        let found = PyDict::new(py);
        for (key, values) in [
            ("combination", scores.combination),
            ("average", scores.average),
            ("forecaster", scores.forecaster),
            ("mixture", scores.mixture),
            ("best_weights", scores.best_weights),
        ] {
            found.set_item(key, PyArray1::from_vec(py, values))?;
        }
        found.set_item("best_forecaster", scores.best_forecaster)?;
        found.set_item("wild_forecasts", self.series.combiner().wild_forecasts())?;
        found.set_item("bound", Guarantee::bound(&scores.guarantee))?;
        found.set_item("guarantee", scores.guarantee.to_string())?;
        Ok(found)
    }
}
