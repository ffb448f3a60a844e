//! What a learner is. Saved state and decisions fit only a learner with the same identity.

use std::borrow::Cow;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{LoadError, State};
use crate::domain::LossRange;
use crate::{Error, Form, Objective, Options, Step};

/// The kind of a learner, with fingerprints of its structure and its prior, and its other options.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Identity {
    pub(super) learner: Cow<'static, str>,
    pub(crate) structure: u64,
    pub(super) step: Step,
    pub(super) form: Option<Form>,
    pub(super) range: Option<LossRange>,
    pub(super) prior: Option<u64>,
    pub(super) objective: Objective,
    pub(super) clamp: bool,
    pub(super) tracking: Option<u64>,
    pub(super) confidence: Option<f64>,
    pub(crate) switching_cost: f64,
}

/// What a learner has learned, under its identity.
#[derive(Serialize, Deserialize)]
struct Labeled<I, T> {
    identity: I,
    learned: T,
}

impl Identity {
    pub(crate) fn new(learner: &'static str, structure: u64, options: &Options) -> Self {
        let fingerprint = |weights: &Vec<f64>| {
            polytopes::fingerprint("prior", weights.iter().map(|weight| weight.to_bits()))
        };
        Self {
            learner: learner.into(),
            structure,
            step: options.step,
            form: options.form,
            range: options.range,
            prior: options.prior.as_ref().map(fingerprint),
            objective: options.objective,
            clamp: options.clamp,
            tracking: options.tracking,
            confidence: options.confidence,
            switching_cost: options.switching_cost,
        }
    }

    /// For a learner whose members have identities of their own.
    pub(crate) fn of_wrapper(learner: &'static str) -> Self {
        Self { learner: learner.into(), ..Self::default() }
    }

    /// The options of a learner that is remapped from this one. A prior has been taken in by then.
    pub(crate) fn options(&self) -> Options {
        let Self {
            step, form, range, objective, clamp, tracking, confidence, switching_cost, ..
        } = *self;
        let per_component = Options::default();
        Options {
            step,
            form,
            range,
            objective,
            clamp,
            tracking,
            confidence,
            switching_cost,
            ..per_component
        }
    }

    /// The same learner after a remap to this `structure`.
    pub(crate) fn on(&self, structure: u64) -> Self {
        Self { structure, prior: None, ..self.clone() }
    }

    /// What marks a decision as this learner's.
    pub(crate) fn mark(&self) -> u64 {
        Self::mark_of(&self.learner, self.structure)
    }

    /// The same when it was on another `structure`.
    pub(crate) fn mark_on(&self, structure: u64) -> u64 {
        Self::mark_of(&self.learner, structure)
    }

    /// A mark has 52 bits, which any JSON reader keeps.
    pub(crate) fn mark_of(learner: &str, structure: u64) -> u64 {
        polytopes::fingerprint(learner, [structure]) >> 12
    }

    /// The state of a learner with this identity that has `learned` this.
    pub(crate) fn label(&self, learned: &impl Serialize) -> Result<State, Error> {
        State::of(&Labeled { identity: self, learned })
    }

    /// What was learned, if the `state` has this identity.
    pub(crate) fn open<T: DeserializeOwned>(&self, state: &State) -> Result<T, Error> {
        let Labeled::<Self, State> { identity: saved, learned } = state.read()?;
        LoadError::unless_same("learner", &saved.learner, &self.learner)?;
        LoadError::unless_same("structure", &saved.structure, &self.structure)?;
        LoadError::unless_same("step", &saved.step, &self.step)?;
        LoadError::unless_same("form", &saved.form, &self.form)?;
        LoadError::unless_same("objective", &saved.objective, &self.objective)?;
        LoadError::unless_same("range", &saved.range, &self.range)?;
        LoadError::unless_same("prior", &saved.prior, &self.prior)?;
        LoadError::unless_same("clamping", &saved.clamp, &self.clamp)?;
        LoadError::unless_same("tracking", &saved.tracking, &self.tracking)?;
        LoadError::unless_same("confidence", &saved.confidence, &self.confidence)?;
        LoadError::unless_same("switching cost", &saved.switching_cost, &self.switching_cost)?;
        learned.read()
    }
}
