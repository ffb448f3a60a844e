use polytopes::{Polytope, Size};

use super::estimator::check_seen;
use crate::options::{Extra, LossRange};
use crate::save::Identity;
use crate::tuner::NEEDS_RANGE;
use crate::{Archive, Bound, Decision, Error, Guarantee, Options};

/// The front desk of a learner with partial feedback. It marks decisions, checks the feedback on
/// them, and counts what bears on the guarantee.
#[derive(Clone, Debug)]
pub(crate) struct Intake {
    identity: Identity,
    mark: u64,
    pub(crate) d: usize,
    pub(crate) size: Size,
    range: LossRange,
    clamp: bool,
    /// −1 if the feedback is rewards, and otherwise 1.
    sign: f64,
    /// What is taken off each loss, and the most that is then left.
    shift: f64,
    pub(crate) scale: f64,
    /// The shifted losses of the last decision read, and how many of them were clamped.
    pub(crate) losses: Vec<f64>,
    clamped_now: u64,
    pub(crate) rounds: u64,
    late: u64,
    clamped: u64,
}

impl Intake {
    pub(crate) fn new(
        name: &'static str,
        polytope: &impl Polytope,
        options: &Options,
        extras: &[Extra],
    ) -> Result<Self, Error> {
        let range = options.checked(&[extras, &[Extra::Clamp]].concat())?.ok_or(NEEDS_RANGE)?;
        let (identity, size) =
            (Identity::new(name, polytope.fingerprint()?, options), polytope.size());
        let (shift, scale) = range.above_floor(size)?;
        let (mark, d, clamp, losses) =
            (identity.mark(), polytope.dimension(), options.clamp, Vec::new());
        Ok(Self {
            identity,
            mark,
            d,
            size,
            range,
            clamp,
            sign: if options.rewards { -1.0 } else { 1.0 },
            shift,
            scale,
            losses,
            clamped_now: 0,
            rounds: 0,
            late: 0,
            clamped: 0,
        })
    }

    #[inline]
    pub(crate) fn stamp(&self, mut decision: Decision) -> Decision {
        (decision.mark, decision.round) = (self.mark, self.rounds);
        decision
    }

    /// The losses of a failed decision.
    pub(crate) fn worst(&self, decision: &Decision) -> Vec<f64> {
        vec![self.sign * self.range.high; decision.components().len()]
    }

    /// Checks a decision that should have this many notes, and reads what was `seen` into `losses`.
    #[inline]
    pub(crate) fn read(
        &mut self,
        decision: &Decision,
        notes: usize,
        seen: &[f64],
    ) -> Result<(), Error> {
        self.check(decision, notes)?;
        check_seen(decision, seen)?;
        let (LossRange { low, high }, sign) = (self.range, self.sign);
        let seen = seen.iter().map(|value| sign * value);
        self.clamped_now = seen.clone().filter(|loss| !(low..=high).contains(loss)).count() as u64;
        if self.clamped_now > 0 && !self.clamp {
            self.range
                .check(decision.components().iter().copied().zip(seen.clone()))
                .map_err(|error| self.reword(error))?;
        }
        self.losses.clear();
        self.losses.extend(seen.map(|loss| loss.clamp(low, high) - self.shift));
        Ok(())
    }

    /// The same for a total, which it returns shifted.
    #[cfg(feature = "matrices")]
    pub(crate) fn read_total(
        &mut self,
        decision: &Decision,
        notes: usize,
        value: f64,
    ) -> Result<f64, Error> {
        self.check(decision, notes)?;
        let (count, value) = (decision.components().len() as f64, self.sign * value);
        let (low, high) = (count * self.range.low, count * self.range.high);
        // A sum of losses at the ends of the range may round past them.
        let rounding = f64::EPSILON * count * low.abs().max(high.abs());
        let inside = (low - rounding..=high + rounding).contains(&value);
        if !(inside || self.clamp && value.is_finite()) {
            return Err(self.reword(Error::TotalOutOfRange { value, low, high }));
        }
        self.clamped_now = u64::from(!inside);
        Ok(value.clamp(low, high) - count * self.shift)
    }

    #[inline]
    fn check(&self, decision: &Decision, notes: usize) -> Result<(), Error> {
        if decision.round > self.rounds {
            return Err(Error::Unsupported(
                "the decision is newer than the learner: was its latest state restored?",
            ));
        }
        decision.check(self.mark, self.d, notes)
    }

    fn reword(&self, error: Error) -> Error {
        if self.sign < 0.0 { error.in_rewards() } else { error }
    }

    /// Counts the decision last read as learned from.
    #[inline]
    pub(crate) fn record(&mut self, decision: &Decision) {
        self.late += u64::from(decision.round != self.rounds);
        self.clamped += self.clamped_now;
        self.rounds += 1;
    }

    /// What is left of a theorem's bound, given how the feedback came.
    pub(crate) fn qualify(&self, guarantee: Guarantee) -> Guarantee {
        if self.late > 0 {
            return Guarantee::Unproved(
                "the theorem assumes no delay, but some decisions were drawn while others were still open",
            );
        }
        let worst = self.rounds as f64 * self.size.most() as f64 * self.scale;
        guarantee.map(|bound| Bound {
            regret: bound.regret.min(worst),
            clamped: self.clamped,
            ..bound
        })
    }

    pub(crate) fn exchange(&mut self, archive: &mut Archive) -> Result<(), Error> {
        self.identity.exchange(archive)?;
        archive.count("observed", &mut self.rounds)?;
        archive.count("late", &mut self.late)?;
        archive.count("clamped", &mut self.clamped)?;
        archive.ensure("late", self.late <= self.rounds)
    }
}
