//! The other side of regret: the best fixed concept.

use learners::bregman::vector::{Summary, add_scaled};
use learners::polytopes::{Face, checked_argmin};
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

/// Each component's total loss, from which the best fixed concept follows. When the components change, a
/// new stretch starts, and it adds up the best concepts of the stretches.
#[derive(Clone)]
pub struct Hindsight {
    structure: Structure,
    rounds: u64,
    /// What every concept has lost through the rounds' offsets, which `totals` leaves out.
    offset: f64,
    totals: Vec<f64>,
    changes: Changes,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Changes {
    closed: Vec<usize>,
    /// The earlier stretches that had a round, their rounds, and the sum of their best totals.
    stretches: u64,
    rounds: u64,
    best: Total,
}

/// The best fixed concept in hindsight.
#[derive(Clone, Debug, PartialEq)]
pub struct Best {
    /// Its components, in the last stretch.
    pub concept: Vec<usize>,
    /// Its total loss, with that of the best concept of each earlier stretch.
    pub loss: f64,
    pub(crate) total: Total,
}

impl Hindsight {
    /// No rounds yet.
    pub fn new(structure: Structure) -> Self {
        Self {
            totals: vec![0.0; structure.dimension()],
            structure,
            rounds: 0,
            offset: 0.0,
            changes: Changes::default(),
        }
    }

    /// Closes just these components, which starts a stretch unless they are closed already.
    pub fn set_closed(&mut self, components: &[usize]) -> Result<(), Error> {
        let mut closed = components.to_vec();
        closed.sort_unstable();
        closed.dedup();
        if closed != self.changes.closed {
            *self = self.next_stretch(self.structure.clone(), closed)?;
        }
        Ok(())
    }

    /// The components that are closed.
    pub fn closed(&self) -> &[usize] {
        &self.changes.closed
    }

    fn next_stretch(&self, structure: Structure, closed: Vec<usize>) -> Result<Self, Error> {
        let changes = Changes {
            closed,
            stretches: self.stretches(),
            rounds: self.rounds,
            best: self.best()?.total,
        };
        let next = Self { rounds: self.rounds, changes, ..Self::new(structure) };
        // It fails if no concept is left.
        next.best()?;
        Ok(next)
    }

    /// How many stretches have had a round.
    pub fn stretches(&self) -> u64 {
        self.changes.stretches + u64::from(self.rounds > self.changes.rounds)
    }

    /// Adds a round. The loss of a closed component is ignored.
    pub fn record(&mut self, losses: &[f64]) -> Result<(), Error> {
        let losses = &*LossDomain::of(&self.structure).filled(losses, self.closed())?;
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
        let concept = checked_argmin(
            &Face { polytope: &self.structure, barred: self.closed() },
            &self.totals,
        )?;
        let rest = concept.iter().fold(0.0, |sum, &i| sum + self.totals[i]);
        let mut total = self.changes.best;
        total.add(Total { offset: self.offset, rest });
        Ok(Best { concept, loss: total.value(), total })
    }
}

impl Remap<Structure> for Hindsight {
    fn remap(&self, structure: Structure, old: &[Option<usize>]) -> Result<Self, Error> {
        let was_closed =
            |i: &usize| old[*i].is_some_and(|was| self.closed().binary_search(&was).is_ok());
        self.next_stretch(structure, (0..old.len()).filter(was_closed).collect())
    }
}

#[derive(Serialize, Deserialize)]
struct Recorded {
    #[serde(default)]
    changes: Changes,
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
            changes: self.changes.clone(),
        })
    }

    fn load(&mut self, state: &State) -> Result<(), Error> {
        let Recorded { structure, rounds, offset, totals, changes } = state.read()?;
        LoadError::unless_same("structure", &structure, &self.structure.fingerprint()?)?;
        if totals.len() != self.totals.len() || rounds.max(changes.stretches) >= 1 << 60 {
            return Err(LoadError::Damaged("the totals cannot be right".into()).into());
        }
        *self = Self { structure: self.structure.clone(), rounds, offset, totals, changes };
        Ok(())
    }
}
