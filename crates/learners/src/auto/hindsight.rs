//! The best concept of the last round, and of all rounds of this stretch. The watch measures by them, and the
//! pilot plays them, so they cost the oracle only once.

use bregman::lanes::sweep;
use bregman::vector::Summary;
use bregman::vectorized;
use polytopes::{Polytope, checked_argmin};
use serde::{Deserialize, Serialize};

use crate::error::check_finite;
use crate::save::{ensure, ensure_counts, ensure_summable};
use crate::snapshot::concept_loss;
use crate::{Error, MovingAverage};

#[derive(Clone, Debug)]
pub(super) struct Hindsight {
    /// Each component's total loss, less the rounds' offsets.
    totals: Vec<f64>,
    staged_totals: Vec<f64>,
    rounds: u64,
    pub(super) leaders: Leaders,
}

/// What the oracle found in a round. Before the first, the concepts are empty.
#[derive(Clone, Debug, Default)]
pub(super) struct Leaders {
    pub(super) of_last_round: Vec<usize>,
    pub(super) of_all_rounds: Vec<usize>,
    /// The sum of each round's largest loss in size. No total is larger.
    size: f64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct HindsightState {
    totals: Vec<f64>,
    size: f64,
    rounds: u64,
    /// None before the first round.
    last_round: Option<LastRound>,
}

#[derive(Serialize, Deserialize)]
enum LastRound {
    Concept(Vec<usize>),
    /// Format 1 saved the losses.
    Losses(Vec<f64>),
}

impl Hindsight {
    pub(super) fn new(d: usize) -> Self {
        Self {
            totals: vec![0.0; d],
            staged_totals: vec![0.0; d],
            rounds: 0,
            leaders: Leaders::default(),
        }
    }

    pub(super) fn rounds(&self) -> u64 {
        self.rounds
    }

    /// The mean of all rounds, as a forecaster that can go on alone.
    pub(super) fn mean(&self) -> MovingAverage {
        MovingAverage::resuming(1.0, self.totals.clone(), self.rounds as f64)
    }

    /// Finds the leaders after a round with these checked `losses`.
    pub(super) fn stage(
        &mut self,
        polytope: &impl Polytope,
        losses: &[f64],
        summary: Summary,
        offset: f64,
    ) -> Result<Leaders, Error> {
        let size = self.leaders.size + summary.magnitude();
        check_finite(size * (4 * losses.len()) as f64)?;
        let reads = [&self.totals[..], losses];
        vectorized!(simd => sweep(simd, reads, [&mut self.staged_totals], #[inline(always)]
            |[total, loss], [next], _| *next = total + (loss - offset)
        ));
        Ok(Leaders {
            of_last_round: checked_argmin(polytope, losses)?,
            of_all_rounds: checked_argmin(polytope, &self.staged_totals)?,
            size,
        })
    }

    /// How much the best total rises when `next` leads after `losses`. Without a change of leader, no
    /// large total enters the sum.
    pub(super) fn rise_of_best(&self, next: &Leaders, losses: &[f64], offset: f64) -> f64 {
        let old_total = |concept: &[usize]| concept_loss(concept, &self.totals, 0.0);
        let deficit = old_total(&next.of_all_rounds) - old_total(&self.leaders.of_all_rounds);
        concept_loss(&next.of_all_rounds, losses, offset) + deficit
    }

    pub(super) fn commit(&mut self, leaders: Leaders) {
        std::mem::swap(&mut self.totals, &mut self.staged_totals);
        self.leaders = leaders;
        self.rounds += 1;
    }

    pub(super) fn state(&self) -> HindsightState {
        let last_round =
            (self.rounds > 0).then(|| LastRound::Concept(self.leaders.of_last_round.clone()));
        HindsightState {
            totals: self.totals.clone(),
            size: self.leaders.size,
            rounds: self.rounds,
            last_round,
        }
    }

    pub(super) fn load(
        &mut self,
        polytope: &impl Polytope,
        state: HindsightState,
    ) -> Result<(), Error> {
        let HindsightState { totals, size, rounds, last_round } = state;
        ensure_counts("the rounds", &[rounds])?;
        ensure("the rounds", (rounds > 0) == last_round.is_some())?;
        self.rounds = rounds;
        let d = self.totals.len();
        ensure_summable("the totals", &totals, d)?;
        ensure("the losses' size", size >= 0.0)?;
        self.totals = totals;
        let of_last_round = match last_round {
            Some(LastRound::Concept(concept)) => checked_concept(polytope, concept)?,
            Some(LastRound::Losses(losses)) => {
                ensure_summable("the last losses", &losses, d)?;
                checked_argmin(polytope, &losses)?
            }
            None => {
                ensure("the totals", self.totals.iter().all(|&total| total == 0.0))?;
                self.leaders = Leaders::default();
                return Ok(());
            }
        };
        let of_all_rounds = checked_argmin(polytope, &self.totals)?;
        self.leaders = Leaders { of_last_round, of_all_rounds, size };
        Ok(())
    }
}

/// Refuses a list of components that is no concept. A concept is the only cheapest one when just its
/// own components are cheap.
fn checked_concept(polytope: &impl Polytope, concept: Vec<usize>) -> Result<Vec<usize>, Error> {
    let mut cost = vec![1.0; polytope.dimension()];
    ensure("the last round's best concept", concept.iter().all(|&i| i < cost.len()))?;
    for &i in &concept {
        cost[i] = if polytope.is_hull() { -1.0 } else { 0.0 };
    }
    let mut cheapest = checked_argmin(polytope, &cost)?;
    let mut sorted = concept.clone();
    cheapest.sort_unstable();
    sorted.sort_unstable();
    ensure("the last round's best concept", cheapest == sorted)?;
    Ok(concept)
}
