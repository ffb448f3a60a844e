//! The bound from what was seen. It needs no assumption about the learner, the losses or the delays.
//!
//! A loss that was not seen is at least the low end of the range. So the totals that were seen give a
//! floor under every concept's loss, and the learner knows its own. docs/bounds.md has the proof.

use polytopes::{Polytope, checked_argmin};
use serde::{Deserialize, Serialize};

use super::FeedbackLog;
use crate::error::require;
use crate::save::{ensure, ensure_counts, ensure_non_negative, ensure_summable};
use crate::snapshot::concept_loss;
use crate::{Bound, Decision, Error, Guarantee, Kind};

/// The rates γ at which evidence is gathered. The best is about 1/√(dT), and one of these is within a
/// factor of 2 of it up to dT = 1e9.
const RATES: [f64; 8] =
    [1.0, 0.25, 0.0625, 1.0 / 64.0, 1.0 / 256.0, 1.0 / 1024.0, 1.0 / 4096.0, 1.0 / 16384.0];

#[derive(Clone, Debug)]
pub(super) struct SeenTotals {
    /// The probability with which the bound must hold, if the user does not need it to be certain.
    confidence: Option<f64>,
    pub(super) sums: SeenSums,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct SeenSums {
    /// The learner's own shifted loss, on the decisions whose losses it saw.
    own_loss: f64,
    /// The settled decisions whose losses it did not see.
    unseen: u64,
    /// For each component, the sum of its losses that were seen, each counted from the range's low end
    /// of its time.
    totals: Vec<f64>,
    /// For each component and rate, the sum of ln(1 + γy/q) over the scaled losses y that were seen at
    /// the probability q. It is empty without a confidence.
    evidence: Vec<[f64; RATES.len()]>,
}

impl SeenTotals {
    pub(super) fn new(d: usize, confidence: Option<f64>) -> Result<Self, Error> {
        if let Some(level) = confidence {
            require(level > 0.0 && level < 1.0, "the confidence", level, "between 0 and 1")?;
        }
        let evidence = vec![[0.0; RATES.len()]; confidence.map_or(0, |_| d)];
        let sums = SeenSums { own_loss: 0.0, unseen: 0, totals: vec![0.0; d], evidence };
        Ok(Self { confidence, sums })
    }

    /// Adds the shifted `losses` of a decision.
    #[inline]
    pub(super) fn record(&mut self, log: &FeedbackLog, decision: &Decision, losses: &[f64]) {
        let floor = log.least_loss();
        for (&i, &loss) in decision.components().iter().zip(losses) {
            self.sums.own_loss += loss;
            self.sums.totals[i] += loss - floor;
        }
        if let (Some(_), Some(probabilities)) = (self.confidence, decision.probabilities()) {
            for (k, &i) in decision.components().iter().enumerate() {
                let scaled = (losses[k] - floor) / log.range.width();
                let estimate = (scaled / probabilities[k]).min(f64::MAX);
                for (evidence, rate) in self.sums.evidence[i].iter_mut().zip(RATES) {
                    *evidence += (rate * estimate).ln_1p();
                }
            }
        }
    }

    /// Adds the known and switching costs of a decision. The known ones are seen on every component.
    #[inline]
    pub(super) fn record_costs(&mut self, decision: &Decision) {
        if let Some(terms) = &decision.terms {
            self.sums.own_loss += terms.cost_of(decision.components());
            terms.known.add_to(&mut self.sums.totals, 1.0);
        }
    }

    /// No sums yet, for `d` components.
    pub(super) fn emptied(&self, d: usize) -> Result<Self, Error> {
        Self::new(d, self.confidence)
    }

    /// Counts a decision that was settled without its components' losses.
    pub(super) fn record_unseen(&mut self) {
        self.sums.unseen += 1;
    }

    pub(super) fn guarantee(&self, log: &FeedbackLog, polytope: &dyn Polytope) -> Guarantee {
        self.guarantee_at(self.confidence, log, polytope)
    }

    /// The bound that is certain. The chances of many stretches' bounds to fail would add up.
    pub(super) fn sure_guarantee(&self, log: &FeedbackLog, polytope: &dyn Polytope) -> Guarantee {
        self.guarantee_at(None, log, polytope)
    }

    fn guarantee_at(
        &self,
        confidence: Option<f64>,
        log: &FeedbackLog,
        polytope: &dyn Polytope,
    ) -> Guarantee {
        let floors = self.floors(confidence, log);
        let Ok(best) = checked_argmin(polytope, &floors) else {
            return Guarantee::Unproved("the oracle failed");
        };
        // What a decision loses is at most this, after the shift.
        let worst_loss = log.domain.most() * (log.range.high - log.shift).max(0.0);
        let own_loss = self.sums.own_loss + self.sums.unseen as f64 * worst_loss;
        let regret = (own_loss - concept_loss(&best, &floors, 0.0)).max(0.0);
        let kind = confidence.map_or(Kind::Realized, Kind::WithProbability);
        let bound =
            Bound { at_worst: self.sums.unseen, ..Bound::new(regret, kind, "what was seen") };
        log.complete(bound, log.worst_regret())
    }

    /// For each component, a number that its total shifted loss is not below.
    fn floors(&self, confidence: Option<f64>, log: &FeedbackLog) -> Vec<f64> {
        let mut floors = self.sums.totals.clone();
        if let Some(level) = confidence {
            let surprise = ((floors.len() * RATES.len()) as f64 / (1.0 - level)).ln();
            for (floor, evidence) in floors.iter_mut().zip(&self.sums.evidence) {
                for (evidence, rate) in evidence.iter().zip(RATES) {
                    *floor = floor.max(log.range.width() * (evidence - surprise) / rate);
                }
            }
        }
        for floor in &mut floors {
            *floor += log.counts.settled as f64 * log.least_loss();
        }
        floors
    }

    /// Takes on saved sums. Format 1 kept none, so all of its `settled` decisions count as unseen.
    pub(super) fn load(&mut self, saved: Option<SeenSums>, settled: u64) -> Result<(), Error> {
        let d = self.sums.totals.len();
        let Some(saved) = saved else {
            *self = Self::new(d, self.confidence)?;
            self.sums.unseen = settled;
            return Ok(());
        };
        ensure_counts("the unseen decisions", &[saved.unseen])?;
        ensure_summable("the totals seen", &saved.totals, d)?;
        ensure_non_negative("the totals seen", &saved.totals, d)?;
        let evidence_count = self.sums.evidence.len() * RATES.len();
        ensure_non_negative("the evidence", saved.evidence.as_flattened(), evidence_count)?;
        ensure("the loss seen", (4.0 * saved.own_loss).is_finite())?;
        self.sums = saved;
        Ok(())
    }
}
