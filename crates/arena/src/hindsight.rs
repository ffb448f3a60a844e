//! The other side of regret: the best fixed concept.

use learners::bregman::vector::{Summary, add_scaled};
use learners::polytopes::checked_argmin;
use learners::prelude::*;
use learners::{Error, LoadError, LossDomain, State};
use serde::{Deserialize, Serialize};

use crate::Structure;

/// A sum of losses, with the offsets that all concepts share kept apart. The difference of two such
/// sums keeps its digits however large the offsets are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Total {
    pub(crate) offset: f64,
    pub(crate) rest: f64,
}

impl Total {
    pub(crate) fn value(self) -> f64 {
        self.offset + self.rest
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.offset += other.offset;
        self.rest += other.rest;
    }

    pub(crate) fn less(self, other: Self) -> f64 {
        (self.offset - other.offset) + (self.rest - other.rest)
    }
}

/// Each component's total loss, from which the best fixed concept follows.
#[derive(Clone)]
pub struct Hindsight {
    structure: Structure,
    rounds: u64,
    /// What every concept has lost through the rounds' offsets, which `totals` leaves out.
    offset: f64,
    totals: Vec<f64>,
}

/// The best fixed concept in hindsight.
#[derive(Clone, Debug, PartialEq)]
pub struct Best {
    /// Its components.
    pub concept: Vec<usize>,
    /// Its total loss.
    pub loss: f64,
    pub(crate) total: Total,
}

impl Hindsight {
    /// No rounds yet.
    pub fn new(structure: Structure) -> Self {
        Self { totals: vec![0.0; structure.dimension()], structure, rounds: 0, offset: 0.0 }
    }

    /// Adds a round.
    pub fn record(&mut self, losses: &[f64]) -> Result<(), Error> {
        let summary = Summary::of_finite(losses, self.totals.len())?;
        let offset = LossDomain::of(&self.structure).offset(summary);
        add_scaled(&mut self.totals, 1.0, &LossDomain::centered(losses, offset));
        self.offset += self.structure.size().most() as f64 * offset;
        self.rounds += 1;
        Ok(())
    }

    /// The number of rounds.
    pub fn rounds(&self) -> u64 {
        self.rounds
    }

    /// The concept with the least total loss.
    pub fn best(&self) -> Result<Best, Error> {
        let concept = checked_argmin(&self.structure, &self.totals)?;
        let rest = concept.iter().fold(0.0, |sum, &i| sum + self.totals[i]);
        let total = Total { offset: self.offset, rest };
        Ok(Best { concept, loss: total.value(), total })
    }
}

#[derive(Serialize, Deserialize)]
struct Recorded {
    structure: u64,
    rounds: u64,
    offset: f64,
    totals: Vec<f64>,
}

impl Save for Hindsight {
    fn state(&self) -> Result<State, Error> {
        State::of(&Recorded {
            structure: self.structure.fingerprint()?,
            rounds: self.rounds,
            offset: self.offset,
            totals: self.totals.clone(),
        })
    }

    fn load(&mut self, state: &State) -> Result<(), Error> {
        let Recorded { structure, rounds, offset, totals } = state.read()?;
        LoadError::unless_same("structure", &structure, &self.structure.fingerprint()?)?;
        if totals.len() != self.totals.len() || rounds >= 1 << 60 {
            return Err(LoadError::Damaged("the totals cannot be right".into()).into());
        }
        *self = Self { structure: self.structure.clone(), rounds, offset, totals };
        Ok(())
    }
}
