//! Marks decisions, checks the partial feedback on them, and counts what bears on the guarantee.

use polytopes::Polytope;
use serde::{Deserialize, Serialize};

use super::estimator::check_seen;
use crate::domain::LossRange;
use crate::save::{Identity, ensure, ensure_counts};
use crate::{Bound, Decision, Error, Guarantee, LossDomain, Options};

#[derive(Clone, Debug)]
pub(crate) struct FeedbackLog {
    pub(super) identity: Identity,
    mark: u64,
    pub(crate) domain: LossDomain,
    pub(super) range: LossRange,
    /// What is taken off each loss, and the most that is then left.
    pub(super) shift: f64,
    pub(crate) scale: f64,
    pub(super) counts: Counts,
}

/// What has become of the decisions.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Counts {
    /// Those that have had their feedback, and those that have not.
    pub(super) settled: u64,
    pub(super) open: u64,
    /// The open ones that were drawn since the last feedback.
    fresh: u64,
    /// The settled ones whose feedback came after another's.
    late: u64,
    /// The settled ones whose loss cannot be put down to single components.
    blurred: u64,
    /// The losses that were clamped.
    pub(super) clamped: u64,
}

/// What reading the feedback on a decision has found.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Reading {
    clamped: u64,
    /// Whether a failure or a clamped total stands in for the losses of several components.
    pub(super) is_blurred: bool,
}

impl Reading {
    pub(super) fn of_failure(decision: &Decision) -> Self {
        Self { clamped: 0, is_blurred: decision.components().len() > 1 }
    }
}

impl FeedbackLog {
    pub(crate) fn new(
        name: &'static str,
        polytope: &impl Polytope,
        options: &Options,
    ) -> Result<Self, Error> {
        let domain = LossDomain::of(polytope).with(options)?;
        let range = domain.declared_above_zero()?;
        let identity = Identity::new(name, polytope.fingerprint()?, options);
        Ok(Self {
            mark: identity.mark(),
            identity,
            domain,
            range,
            shift: domain.shift(range),
            scale: domain.scale(range),
            counts: Counts::default(),
        })
    }

    /// Marks a new decision as this learner's, and counts it as open.
    #[inline]
    pub(super) fn issue(&mut self, mut decision: Decision) -> Decision {
        decision.mark = self.mark;
        decision.round = self.counts.settled;
        self.counts.open += 1;
        self.counts.fresh += 1;
        decision
    }

    pub(super) fn withdraw(&mut self, decision: &Decision) {
        if self.check(decision).is_err() {
            return;
        }
        let is_late = self.is_late(decision);
        let counts = &mut self.counts;
        counts.open = counts.open.saturating_sub(1);
        counts.fresh = counts.fresh.saturating_sub(u64::from(!is_late)).min(counts.open);
    }

    #[inline]
    pub(super) fn check(&self, decision: &Decision) -> Result<(), Error> {
        decision.check(self.mark, self.domain.d)?;
        (decision.round <= self.counts.settled).ok_or(Error::NewerDecision)
    }

    /// Whether other feedback has come since the decision was drawn.
    #[inline]
    pub(super) fn is_late(&self, decision: &Decision) -> bool {
        decision.round != self.counts.settled
    }

    /// Checks the `values` of a decision's components, and writes them to `losses`, shifted.
    #[inline]
    pub(super) fn read(
        &self,
        decision: &Decision,
        values: &[f64],
        losses: &mut Vec<f64>,
    ) -> Result<Reading, Error> {
        self.check(decision)?;
        check_seen(decision, values)?;
        let objective = self.domain.objective;
        let mut reading = Reading::default();
        losses.clear();
        for (&component, &value) in decision.components().iter().zip(values) {
            let mut loss = objective.loss(value);
            if !self.range.contains(loss) {
                if !self.domain.clamps {
                    return Err(objective.reword(self.range.refuse(component, loss)));
                }
                loss = loss.clamp(self.range.low, self.range.high);
                reading.clamped += 1;
            }
            losses.push(loss - self.shift);
        }
        Ok(reading)
    }

    /// The same for their total, which it returns shifted.
    #[cfg(feature = "matrices")]
    pub(super) fn read_total(
        &self,
        decision: &Decision,
        value: f64,
    ) -> Result<(f64, Reading), Error> {
        self.check(decision)?;
        let count = decision.components().len() as f64;
        let value = self.domain.objective.loss(value);
        let low = count * self.range.low;
        let high = count * self.range.high;
        // A sum of losses at the ends of the range may round past them.
        let rounding = f64::EPSILON * count * low.abs().max(high.abs());
        let is_inside = (low - rounding..=high + rounding).contains(&value);
        if !(is_inside || self.domain.clamps && value.is_finite()) {
            return Err(self.domain.objective.reword(Error::TotalOutOfRange { value, low, high }));
        }
        // A clamped total is no longer a sum of losses that each component has on its own.
        let is_blurred = !is_inside && self.domain.size.most() > 1;
        let reading = Reading { clamped: u64::from(!is_inside), is_blurred };
        Ok((value.clamp(low, high) - count * self.shift, reading))
    }

    /// Counts a decision as learned from.
    #[inline]
    pub(super) fn record(&mut self, decision: &Decision, reading: Reading) {
        self.counts.late += u64::from(self.is_late(decision));
        self.counts.blurred += u64::from(reading.is_blurred);
        self.counts.clamped += reading.clamped;
        self.counts.settled += 1;
        self.counts.open = self.counts.open.saturating_sub(1);
        self.counts.fresh = 0;
    }

    /// The most that one decision can lose, after the shift.
    pub(super) fn worst_loss(&self) -> f64 {
        self.domain.most() * self.scale
    }

    /// What is left of a theorem's bound on the settled decisions, given how the feedback came. A
    /// theorem that survives late feedback has a `delay_cost`.
    pub(super) fn qualify(&self, guarantee: Guarantee, delay_cost: Option<f64>) -> Guarantee {
        let Counts { settled, open, fresh, late, blurred, clamped } = self.counts;
        let Guarantee::Proved(bound) = guarantee else { return guarantee };
        if blurred > 0 {
            return Guarantee::Unproved(
                "the theorem needs each component's own loss, but a failure or a clamped total \
                 stood in for several",
            );
        }
        if delay_cost.is_none() && (late > 0 || open > fresh) {
            return Guarantee::Unproved(
                "the theorem assumes no delay, but feedback came while other decisions were open",
            );
        }
        // An open decision may lose the most, and costs as much again by teaching nothing.
        let open_loss = open as f64 * self.worst_loss();
        let worst = settled as f64 * self.worst_loss();
        let regret = match bound.regret < worst {
            true => bound.regret + delay_cost.unwrap_or(0.0) + 2.0 * open_loss,
            false => worst + open_loss,
        };
        Guarantee::Proved(Bound { regret, clamped, at_worst: open, ..bound })
    }

    pub(super) fn load(&mut self, counts: Counts) -> Result<(), Error> {
        let Counts { settled, open, fresh, late, blurred, clamped } = counts;
        ensure_counts("the decisions' counts", &[settled, open, clamped])?;
        ensure("the decisions' counts", fresh <= open && late <= settled && blurred <= settled)?;
        self.counts = counts;
        Ok(())
    }
}
