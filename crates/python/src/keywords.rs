//! The keywords that set up a learner, as Python's users write them.

use arena::learners::{Objective, Options, Step};
use arena::{Feedback, Settings};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::convert::Vector;
use crate::error::invalid;
use crate::forecaster::PythonForecaster;

#[derive(Clone, Default)]
pub struct Keywords {
    pub feedback: Feedback,
    pub step: Step,
    pub loss_range: Option<(f64, f64)>,
    pub clamp: bool,
    /// The learner itself is always given losses.
    pub objective: Objective,
    pub tracking: Option<u64>,
    pub switching_cost: f64,
    pub prior: Option<Vec<f64>>,
    pub confidence: Option<f64>,
    pub initial_losses: Option<Vec<f64>>,
    pub forecasters: Vec<PythonForecaster>,
    /// The length of a comparison, for a learner that has to know it.
    pub rounds: Option<u64>,
}

impl Keywords {
    /// Those that `Learner` and `compare` share.
    pub fn shared(
        feedback: &str,
        loss_range: Option<Vector<'_>>,
        clamp: bool,
        rewards: bool,
    ) -> PyResult<Self> {
        let loss_range = match loss_range.as_ref().map(Vector::values).transpose()? {
            None => None,
            Some(&[low, high]) => Some((low, high)),
            Some(_) => return Err(invalid("loss_range must be a pair, (low, high)")),
        };
        let objective = if rewards { Objective::Rewards } else { Objective::Losses };
        Ok(Self {
            feedback: feedback.parse().map_err(invalid)?,
            loss_range,
            clamp,
            objective,
            ..Self::default()
        })
    }

    /// The same, with a copy of each forecaster.
    pub fn with_own_forecasters(&self) -> PyResult<Self> {
        let copy = |forecaster: &PythonForecaster| Python::attach(|py| forecaster.deep_copy(py));
        let forecasters = self.forecasters.iter().map(copy).collect::<PyResult<_>>()?;
        Ok(Self { forecasters, ..self.clone() })
    }

    /// Raises what a forecaster's `observe` has raised.
    pub fn check_forecasters(&self) -> PyResult<()> {
        let results: Vec<_> = self.forecasters.iter().map(PythonForecaster::check).collect();
        results.into_iter().collect()
    }

    pub fn settings(&self) -> Settings {
        let mut options = Options::default().step(self.step).switching_cost(self.switching_cost);
        if let Some((low, high)) = self.loss_range {
            options = match self.objective {
                Objective::Losses => options.range(low..=high),
                Objective::Rewards => options.range(0.0 - high..=0.0 - low),
            };
        }
        if let Some(entries) = self.tracking {
            options = options.tracking(entries);
        }
        if self.clamp {
            options = options.clamp();
        }
        if let Some(prior) = &self.prior {
            options = options.prior(prior.clone());
        }
        if let Some(probability) = self.confidence {
            options = options.confidence(probability);
        }
        if let Some(losses) = &self.initial_losses {
            options = options.initial_losses(self.objective.losses(losses));
        }
        let forecasters = self.forecasters.iter().cloned().map(Into::into).collect();
        Settings { feedback: self.feedback, options, horizon: self.rounds, forecasters }
    }

    /// The keywords that build a learner with this `seed` again, without those at their defaults.
    pub fn to_dict<'py>(&self, py: Python<'py>, seed: u64) -> PyResult<Bound<'py, PyDict>> {
        let keywords = PyDict::new(py);
        keywords.set_item("feedback", self.feedback.as_str())?;
        keywords.set_item("seed", seed)?;
        match self.step {
            Step::Fixed(eta) => keywords.set_item("eta", eta)?,
            Step::Horizon(rounds) => keywords.set_item("horizon", rounds)?,
            _ => {}
        }
        if let Some(range) = self.loss_range {
            keywords.set_item("loss_range", range)?;
        }
        if self.clamp {
            keywords.set_item("clamp", true)?;
        }
        if self.objective == Objective::Rewards {
            keywords.set_item("rewards", true)?;
        }
        if let Some(entries) = self.tracking {
            keywords.set_item("tracking", entries)?;
        }
        if self.switching_cost != 0.0 {
            keywords.set_item("switching_cost", self.switching_cost)?;
        }
        if let Some(prior) = &self.prior {
            keywords.set_item("prior", prior)?;
        }
        if let Some(probability) = self.confidence {
            keywords.set_item("confidence", probability)?;
        }
        if let Some(losses) = &self.initial_losses {
            keywords.set_item("initial_losses", losses)?;
        }
        if !self.forecasters.is_empty() {
            let objects = self.forecasters.iter().map(|each| each.object.clone_ref(py));
            keywords.set_item("forecasters", objects.collect::<Vec<_>>())?;
        }
        Ok(keywords)
    }
}
