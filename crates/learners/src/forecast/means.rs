//! The textbook guesses for semi-bandit feedback: the mean of what was seen, less a bonus or not.

use std::borrow::Cow;

use polytopes::Polytope;
use serde::{Deserialize, Serialize};

use super::{Forecaster, Seen};
use crate::change::carried;
use crate::save::{ensure_non_negative, ensure_summable};
use crate::{Error, Save, State};

/// Guesses the mean of each component's losses, which start from 0. One that was never seen is guessed
/// to have no loss, so it gets tried.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SeenMeans {
    pub(crate) guesses: Vec<f64>,
    /// How often each component was seen.
    pub(crate) counts: Vec<f64>,
}

impl SeenMeans {
    pub(crate) fn new(d: usize) -> Self {
        Self { guesses: vec![0.0; d], counts: vec![0.0; d] }
    }
}

impl Forecaster for SeenMeans {
    fn name(&self) -> String {
        "mean".into()
    }

    fn observe(&mut self, seen: Seen<'_>) {
        for (i, loss) in seen.iter() {
            self.counts[i] += 1.0;
            let rate = 1.0 / self.counts[i];
            self.guesses[i] = (1.0 - rate) * self.guesses[i] + rate * loss;
        }
    }

    fn remap(&mut self, _: &dyn Polytope, old: &[Option<usize>]) -> Result<(), Error> {
        self.guesses = carried(&self.guesses, old, 0.0);
        self.counts = carried(&self.counts, old, 0.0);
        Ok(())
    }

    fn forecast(&self) -> Result<Cow<'_, [f64]>, Error> {
        Ok(Cow::Borrowed(&self.guesses))
    }
}

impl Save for SeenMeans {
    fn state(&self) -> Result<State, Error> {
        State::of(self)
    }

    fn load(&mut self, state: &State) -> Result<(), Error> {
        let saved: Self = state.read()?;
        let d = self.guesses.len();
        ensure_summable("the guesses", &saved.guesses, d)?;
        ensure_non_negative("the guesses", &saved.guesses, d)?;
        ensure_non_negative("the counts", &saved.counts, d)?;
        *self = saved;
        Ok(())
    }
}

/// CombUCB1's guesses: after t rounds, the mean of n losses less `width` · √(1.5 ln t / n).
#[derive(Clone, Debug)]
pub(crate) struct LowerConfidence {
    means: SeenMeans,
    rounds: u64,
    /// The width of the losses' range.
    width: f64,
}

impl LowerConfidence {
    pub(crate) fn new(d: usize, width: f64) -> Self {
        Self { means: SeenMeans::new(d), rounds: 0, width }
    }
}

impl Forecaster for LowerConfidence {
    fn name(&self) -> String {
        "lower confidence limit".into()
    }

    fn observe(&mut self, seen: Seen<'_>) {
        self.rounds = self.rounds.saturating_add(1);
        self.means.observe(seen);
    }

    fn remap(&mut self, structure: &dyn Polytope, old: &[Option<usize>]) -> Result<(), Error> {
        self.means.remap(structure, old)
    }

    /// They are in widths of the range.
    fn forecast(&self) -> Result<Cow<'_, [f64]>, Error> {
        let squared_radius = 1.5 * (self.rounds.max(1) as f64).ln();
        let unseen = -1.0 - squared_radius.sqrt();
        let limit = |(mean, &count): (&f64, &f64)| match count >= 1.0 {
            true => mean / self.width - (squared_radius / count).sqrt(),
            false => unseen,
        };
        Ok(self.means.guesses.iter().zip(&self.means.counts).map(limit).collect())
    }
}

#[derive(Serialize, Deserialize)]
struct Learned {
    means: State,
    rounds: u64,
}

impl Save for LowerConfidence {
    fn state(&self) -> Result<State, Error> {
        State::of(&Learned { means: self.means.state()?, rounds: self.rounds })
    }

    fn load(&mut self, state: &State) -> Result<(), Error> {
        let Learned { means, rounds } = state.read()?;
        self.rounds = rounds;
        self.means.load(&means)
    }
}
