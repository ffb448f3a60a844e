//! Plays a forecaster through the oracle.

use std::borrow::Cow;
use std::sync::OnceLock;

use bregman::vector::Summary;
use polytopes::{Polytope, checked_argmin};

use super::{Forecaster, Seen};
use crate::change::KnownCosts;
use crate::{Error, Save, State};

/// A forecaster, and the cheapest concept under its guesses once that has been asked for.
#[derive(Clone, Debug)]
pub(crate) struct Follower {
    forecaster: Box<dyn Forecaster>,
    concept: OnceLock<Vec<usize>>,
}

impl Follower {
    pub(crate) fn new(forecaster: impl Into<Box<dyn Forecaster>>) -> Self {
        Self { forecaster: forecaster.into(), concept: OnceLock::new() }
    }

    pub(crate) fn forecaster(&self) -> &dyn Forecaster {
        &*self.forecaster
    }

    /// This round's concept. Only the first call in a round asks the forecaster and the oracle.
    pub(crate) fn concept(&self, polytope: &impl Polytope) -> Result<&[usize], Error> {
        if let Some(concept) = self.concept.get() {
            return Ok(concept);
        }
        let concept = checked_argmin(polytope, &checked_guesses(self.forecaster(), polytope)?)?;
        Ok(self.concept.get_or_init(|| concept))
    }

    /// The next concept must be found again, since other components are open.
    pub(crate) fn forget_concept(&mut self) {
        self.concept = OnceLock::new();
    }

    pub(crate) fn remap(
        &self,
        structure: &dyn Polytope,
        old: &[Option<usize>],
    ) -> Result<Self, Error> {
        let mut forecaster = self.forecaster.clone();
        forecaster.remap(structure, old)?;
        Ok(Self::new(forecaster))
    }

    pub(crate) fn observe(&mut self, seen: Seen<'_>) {
        self.forecaster.observe(seen);
        self.concept = OnceLock::new();
    }
}

/// A forecaster's guesses, as costs that the `polytope` takes.
fn checked_guesses<'a>(
    forecaster: &'a dyn Forecaster,
    polytope: &impl Polytope,
) -> Result<Cow<'a, [f64]>, Error> {
    let mut guesses = forecaster.forecast()?;
    let summary = Summary::of_finite(&guesses, polytope.dimension())
        .map_err(|fault| Error::Forecast { forecaster: forecaster.name(), fault })?;
    if summary.low < 0.0 && !polytope.is_hull() {
        for guess in guesses.to_mut() {
            *guess = guess.max(0.0);
        }
    }
    Ok(guesses)
}

/// What a plan must allow for besides the losses.
#[derive(Clone, Copy)]
pub(crate) struct Surcharges<'a> {
    pub(crate) known: &'a KnownCosts,
    /// What each component costs that is not `held`.
    pub(crate) entry: f64,
    pub(crate) held: Option<&'a [usize]>,
}

impl Surcharges<'_> {
    /// The guesses of the `forecaster` with these added, as costs that the `polytope` takes.
    pub(crate) fn on(
        self,
        forecaster: &dyn Forecaster,
        polytope: &impl Polytope,
    ) -> Result<Vec<f64>, Error> {
        let mut costs = checked_guesses(forecaster, polytope)?.into_owned();
        self.known.add_to(&mut costs, forecaster.span());
        if let Some(held) = self.held.filter(|_| self.entry > 0.0) {
            let kept: Vec<f64> = held.iter().map(|&i| costs[i]).collect();
            for cost in &mut costs {
                *cost += self.entry;
            }
            for (&i, cost) in held.iter().zip(kept) {
                costs[i] = cost;
            }
        }
        Ok(costs)
    }
}

impl Save for Follower {
    fn state(&self) -> Result<State, Error> {
        self.forecaster.state()
    }

    fn load(&mut self, state: &State) -> Result<(), Error> {
        self.concept = OnceLock::new();
        self.forecaster.load(state)
    }
}
