//! The pilot under semi-bandit feedback: one forecaster, played through the oracle.

use std::borrow::Cow;
use std::sync::OnceLock;

use polytopes::{Polytope, checked_argmin};
use serde::{Deserialize, Serialize};

use crate::forecast::Surcharges;
use crate::partial::Move;
use crate::save::{ensure, ensure_summable};
use crate::{Error, Forecaster, LoadError, Seen, State};

/// The first decision draws one of at most this many orders in which to break ties, and keeps it. So a
/// fleet of new learners does not all try the same component.
const ORDERS: usize = 64;
/// The first decision's probabilities take an oracle call for each order, on this many costs in all.
const OPENING_COSTS: usize = 1 << 22;
/// Breaking a tie raises a cost by at most this part, which is a few hundred of its last digit.
const NUDGE: f64 = 6e-14;

#[derive(Clone, Debug)]
pub(super) struct Pilot {
    forecaster: Box<dyn Forecaster>,
    /// The component that wins every tie. Those after it follow in a circle.
    favorite: Option<usize>,
    /// The decisions that were drawn and not withdrawn.
    decisions: u64,
    plans: OnceLock<Vec<Plan>>,
}

/// A concept that the pilot may play next. All are equally likely.
#[derive(Clone, Debug)]
pub(super) struct Plan {
    pub(super) favorite: usize,
    pub(super) concept: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct PilotState {
    name: String,
    /// None in a state of format 1, whose means come as rounds to `replay`.
    forecaster: Option<State>,
    #[serde(default, skip_serializing)]
    replay: Vec<Round>,
    favorite: Option<usize>,
    decisions: u64,
}

#[derive(Deserialize)]
struct Round {
    components: Vec<usize>,
    /// They are less the shift.
    losses: Vec<f64>,
}

impl Pilot {
    pub(super) fn new(forecaster: Box<dyn Forecaster>) -> Self {
        Self { forecaster, favorite: None, decisions: 0, plans: OnceLock::new() }
    }

    pub(super) fn name(&self) -> String {
        self.forecaster.name()
    }

    /// Its plans under these `surcharges`. Without known costs, only the first call after a change asks the
    /// forecaster and the oracle.
    pub(super) fn plans(
        &self,
        polytope: &impl Polytope,
        surcharges: Surcharges<'_>,
    ) -> Result<Cow<'_, [Plan]>, Error> {
        let is_plain = surcharges.known.is_empty();
        if let Some(plans) = self.plans.get().filter(|_| is_plain) {
            return Ok(plans.into());
        }
        let entry = surcharges.entry * self.forecaster.span();
        let guesses = Surcharges { entry, ..surcharges }.on(&*self.forecaster, polytope)?;
        let mut plans = Vec::new();
        if let Some(favorite) = self.favorite {
            plans.push(plan(polytope, guesses, favorite)?);
        } else {
            let d = guesses.len();
            let orders = (OPENING_COSTS / d).clamp(1, ORDERS.min(d));
            for order in 0..orders {
                plans.push(plan(polytope, guesses.clone(), order * d / orders)?);
            }
        }
        Ok(if is_plain { self.plans.get_or_init(|| plans).into() } else { plans.into() })
    }

    /// The next plans must be found again, since other components are open.
    pub(super) fn forget_plans(&mut self) {
        self.plans.take();
    }

    pub(super) fn remap(&self, polytope: &dyn Polytope, to: &Move<'_>) -> Result<Self, Error> {
        let mut forecaster = self.forecaster.clone();
        forecaster.remap(polytope, to.old)?;
        let favorite = self.favorite.map(|favorite| to.renumbering.get(favorite).unwrap_or(0));
        Ok(Self { favorite, decisions: self.decisions, ..Self::new(forecaster) })
    }

    /// Notes a decision, its own or the guard's. One of its own has a `favorite`.
    pub(super) fn issue(&mut self, concept: &[usize], favorite: Option<usize>) {
        self.favorite = self.favorite.or(favorite);
        self.decisions = self.decisions.saturating_add(1);
        self.forecaster.expect(concept, true);
        self.plans.take();
    }

    pub(super) fn withdraw(&mut self, concept: &[usize]) {
        self.decisions = self.decisions.saturating_sub(1);
        if self.decisions == 0 {
            self.favorite = None;
        }
        self.forecaster.expect(concept, false);
        self.plans.take();
    }

    pub(super) fn observe(&mut self, seen: Seen<'_>) {
        self.forecaster.observe(seen);
        self.plans.take();
    }

    pub(super) fn state(&self) -> Result<PilotState, Error> {
        Ok(PilotState {
            name: self.name(),
            forecaster: Some(self.forecaster.state()?),
            replay: Vec::new(),
            favorite: self.favorite,
            decisions: self.decisions,
        })
    }

    /// For `d` components, whose losses have this `shift`.
    pub(super) fn load(&mut self, state: PilotState, d: usize, shift: f64) -> Result<(), Error> {
        LoadError::unless_same("forecaster", &state.name, &self.name())?;
        ensure("the pilot", state.favorite.is_none_or(|favorite| favorite < d))?;
        if let Some(saved) = &state.forecaster {
            self.forecaster.load(saved)?;
        }
        for Round { components, losses } in state.replay {
            ensure("the means", components.iter().all(|&component| component < d))?;
            ensure_summable("the means", &losses, components.len())?;
            let losses: Vec<f64> = losses.iter().map(|loss| loss + shift).collect();
            self.forecaster.observe(Seen::some(&components, &losses));
        }
        self.favorite = state.favorite;
        self.decisions = state.decisions;
        self.plans.take();
        Ok(())
    }
}

fn plan(polytope: &impl Polytope, mut costs: Vec<f64>, favorite: usize) -> Result<Plan, Error> {
    let per_place = NUDGE / costs.len() as f64;
    let (before, from_favorite) = costs.split_at_mut(favorite);
    let first_before = from_favorite.len();
    for (costs, first_place) in [(from_favorite, 0), (before, first_before)] {
        // A dimension has at most 30 bits, and converting an `i32` takes one vector instruction.
        for (cost, place) in costs.iter_mut().zip(first_place as i32..i32::MAX) {
            *cost += (cost.abs() + 1e-250) * per_place * f64::from(place);
        }
    }
    Ok(Plan { favorite, concept: checked_argmin(polytope, &costs)? })
}
