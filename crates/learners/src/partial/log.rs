//! Marks decisions, checks the partial feedback on them, and counts what bears on the guarantee.

use bregman::vector::Summary;
use polytopes::Polytope;

use super::Outcome;
use super::counts::Counts;
use super::estimator::check_seen;
use super::undeclared::{self, FailureStreaks};
use crate::change::Renumbering;
use crate::domain::LossRange;
use crate::save::{Identity, ensure};
use crate::{Bound, Decision, Error, Guarantee, Kind, LossDomain, Options};

#[derive(Clone, Debug)]
pub(crate) struct FeedbackLog {
    pub(crate) identity: Identity,
    pub(super) mark: u64,
    pub(crate) domain: LossDomain,
    /// The declared range. Without one it starts as just 0, and widens with the losses.
    pub(super) range: LossRange,
    /// What is taken off each loss, and the most that is then left of the declared range.
    pub(crate) shift: f64,
    pub(crate) scale: f64,
    pub(super) counts: Counts,
    /// It is kept only without a declared range.
    pub(super) streaks: FailureStreaks,
}

/// How a learner's theorem fares when feedback comes late.
#[derive(Clone, Copy, PartialEq)]
pub enum DelayCost {
    /// It assumes no delay.
    Unknown,
    /// This much must be added to its bound.
    Added(f64),
    /// Its bound is added up from the draws, with whatever delay cost.
    Included,
}

/// What reading the feedback on a decision has found.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reading {
    /// The range after it.
    pub(super) range: LossRange,
    pub(super) clamped: u64,
    failed: u64,
    unknown: u64,
    /// Whether a failure or a clamped total stands in for the losses of several components.
    pub(super) is_blurred: bool,
}

impl Reading {
    /// For a failure of the whole `decision`.
    pub(super) fn blaming_all(self, decision: &Decision) -> Self {
        Self { is_blurred: decision.components().len() > 1, ..self }
    }
}

impl FeedbackLog {
    /// For a learner that needs a declared range, and no loss below 0 after the shift.
    pub(crate) fn new(
        name: &'static str,
        polytope: &impl Polytope,
        options: &Options,
    ) -> Result<Self, Error> {
        let log = Self::of_any_range(name, polytope, options)?;
        log.domain.declared_above_zero()?;
        Ok(log)
    }

    pub(crate) fn of_any_range(
        name: &'static str,
        polytope: &impl Polytope,
        options: &Options,
    ) -> Result<Self, Error> {
        let domain = LossDomain::of(polytope).with(options)?;
        if domain.has_cycles && domain.range.is_some() {
            domain.declared_above_zero()?;
        }
        if options.clamp || options.confidence.is_some() {
            domain.declared()?;
        }
        let mut range = domain.range.unwrap_or(LossRange { low: 0.0, high: 0.0 });
        if let (None, Some(values)) = (domain.range, &options.initial_losses) {
            // A failure must cost more than the components that have not been tried.
            let Summary { low, high, .. } = domain.check(values)?;
            for loss in [high.max(0.0), low] {
                undeclared::widen(&mut range, domain, 0, loss)?;
            }
        }
        let identity = Identity::new(name, polytope.fingerprint()?, options);
        Ok(Self {
            mark: identity.mark(),
            identity,
            domain,
            range,
            shift: domain.shift(range),
            scale: domain.scale(range),
            counts: Counts::default(),
            streaks: FailureStreaks::default(),
        })
    }

    /// The log of a new stretch, on another `polytope`.
    pub(super) fn remapped(
        &self,
        polytope: &impl Polytope,
        renumbering: &Renumbering,
    ) -> Result<Self, Error> {
        let domain = self.domain.on(polytope);
        if domain.has_cycles && self.range.low < 0.0 {
            return Err(Error::Cycles(
                "a learner of negative losses cannot move to a graph with cycles",
            ));
        }
        let identity = self.identity.on(polytope.fingerprint()?);
        let given_range = domain.range.unwrap_or(LossRange { low: 0.0, high: 0.0 });
        Ok(Self {
            mark: identity.mark(),
            identity,
            domain,
            range: self.range,
            shift: domain.shift(given_range),
            scale: domain.scale(given_range),
            counts: Counts::default(),
            streaks: self.streaks.remapped(renumbering),
        })
    }

    /// The least loss, after the shift.
    pub(crate) fn least_loss(&self) -> f64 {
        self.range.low - self.shift
    }

    /// The range so far, where none is declared.
    pub(super) fn assumed_range(&self) -> Option<LossRange> {
        self.domain.range.is_none().then_some(self.range)
    }

    /// A reading that has found nothing yet.
    #[inline]
    pub(super) fn reading(&self) -> Reading {
        Reading { range: self.range, clamped: 0, failed: 0, unknown: 0, is_blurred: false }
    }

    /// Marks a new decision as this learner's, and counts it as open.
    #[inline]
    pub(super) fn issue(&mut self, mut decision: Decision) -> Decision {
        decision.mark = self.mark;
        decision.round = self.counts.settled;
        self.counts.open += 1;
        self.counts.fresh += 1;
        if let Some(terms) = &decision.terms {
            self.counts.open_costs += terms.cost_of(decision.components());
        }
        decision
    }

    /// Counts a checked decision as never drawn.
    pub(super) fn withdraw(&mut self, decision: &Decision) {
        let is_late = self.is_late(decision);
        self.release(decision);
        let counts = &mut self.counts;
        counts.withdrawn += 1;
        counts.fresh = counts.fresh.saturating_sub(u64::from(!is_late)).min(counts.open);
    }

    /// Counts a decision as open no more.
    #[inline]
    fn release(&mut self, decision: &Decision) {
        let counts = &mut self.counts;
        counts.open = counts.open.saturating_sub(1);
        if let Some(terms) = &decision.terms {
            let left = counts.open_costs - terms.cost_of(decision.components());
            counts.open_costs = if counts.open > 0 { left.max(0.0) } else { 0.0 };
        }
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
        let mut reading = self.reading();
        losses.clear();
        for (&component, &value) in decision.components().iter().zip(values) {
            let mut loss = objective.loss(value);
            if self.range.contains(loss) {
                // Nearly every loss ends here.
            } else if self.domain.range.is_none() {
                undeclared::widen(&mut reading.range, self.domain, component, loss)
                    .map_err(|error| objective.reword(error))?;
            } else if self.domain.clamps {
                loss = loss.clamp(self.range.low, self.range.high);
                reading.clamped += 1;
            } else {
                return Err(objective.reword(self.range.refuse(component, loss)));
            }
            losses.push(loss - self.shift);
        }
        Ok(reading)
    }

    /// The same as [`read`](Self::read), for an outcome of each component.
    pub(super) fn read_outcomes(
        &self,
        decision: &Decision,
        outcomes: &[Outcome],
        losses: &mut Vec<f64>,
    ) -> Result<Reading, Error> {
        let least = self.domain.objective.loss(self.range.low);
        let value =
            |outcome: &Outcome| if let Outcome::Loss(value) = *outcome { value } else { least };
        let values: Vec<f64> = outcomes.iter().map(value).collect();
        let mut reading = self.read(decision, &values, losses)?;
        for (k, outcome) in outcomes.iter().enumerate() {
            match outcome {
                Outcome::Loss(_) => {}
                Outcome::Failed => {
                    losses[k] = match self.domain.range {
                        Some(declared) => declared.high - self.shift,
                        None => {
                            self.streaks.price(decision.components()[k], reading.range, self.domain)
                        }
                    };
                    reading.failed += 1;
                }
                Outcome::Unknown => reading.unknown += 1,
            }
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
        let reading = Reading { clamped: u64::from(!is_inside), is_blurred, ..self.reading() };
        Ok((value.clamp(low, high) - count * self.shift, reading))
    }

    /// Counts a decision as learned from.
    #[inline]
    pub(super) fn record(&mut self, decision: &Decision, reading: Reading) {
        self.counts.late += u64::from(self.is_late(decision));
        self.counts.blurred += u64::from(reading.is_blurred);
        self.counts.clamped += reading.clamped;
        self.counts.failed += reading.failed;
        self.counts.unknown += reading.unknown;
        self.range = reading.range;
        self.counts.settled += 1;
        self.release(decision);
        self.counts.fresh = 0;
    }

    /// The most regret that one decision can have. It is 0 without a declared range.
    pub(super) fn worst_regret(&self) -> f64 {
        self.domain.most() * self.domain.range.map_or(0.0, |range| self.domain.width(range))
    }

    /// Completes a `bound` on the known losses of the settled decisions, to which each open decision adds
    /// `per_open` at most.
    pub(super) fn complete(&self, bound: Bound, per_open: f64) -> Guarantee {
        let Counts { open, clamped, failed, unknown, withdrawn, open_costs, .. } = self.counts;
        // Only a bound that is certain does without the probabilities of the draws.
        let withdrawn = if bound.kind == Kind::Realized { 0 } else { withdrawn };
        let bound = Bound { withdrawn, switching_cost: self.identity.switching_cost, ..bound };
        if let Some(range) = self.domain.range {
            let of_open = open as f64 * per_open + open_costs;
            let regret = bound.regret + of_open + unknown as f64 * range.width();
            let at_worst = bound.at_worst + open;
            return Guarantee::Proved(Bound { regret, clamped, at_worst, unknown, ..bound });
        }
        if failed + unknown > 0 {
            return Guarantee::Unproved(
                "a loss failed or is unknown, and no declared range limits it",
            );
        }
        let assumed_floor = (!self.domain.has_cycles).then_some(self.range.low);
        Guarantee::Proved(Bound { left_out: open, assumed_floor, ..bound })
    }

    /// What is left of a theorem's bound on the settled decisions, given how the feedback came.
    pub(super) fn qualify(&self, guarantee: Guarantee, delay_cost: DelayCost) -> Guarantee {
        let Counts { settled, open, fresh, late, blurred, .. } = self.counts;
        let Guarantee::Proved(bound) = guarantee else { return guarantee };
        if blurred > 0 {
            return Guarantee::Unproved(
                "the theorem needs each component's own loss, but a failure or a clamped total \
                 stood in for several",
            );
        }
        if delay_cost == DelayCost::Unknown && (late > 0 || open > fresh) {
            return Guarantee::Unproved(
                "the theorem assumes no delay, but feedback came while other decisions were open",
            );
        }
        let worst = self.worst_regret();
        let regret = match delay_cost {
            // Only the mean of such a bound is proved, and a cap could lower that.
            DelayCost::Included => bound.regret,
            _ if bound.regret >= settled as f64 * worst => {
                return self.complete(Bound { regret: settled as f64 * worst, ..bound }, worst);
            }
            DelayCost::Added(drift) => bound.regret + drift,
            DelayCost::Unknown => bound.regret,
        };
        // An open decision may lose the most, and costs as much again by teaching nothing.
        self.complete(Bound { regret, ..bound }, 2.0 * worst)
    }

    pub(super) fn load_range(&mut self, saved: Option<LossRange>) -> Result<(), Error> {
        ensure("the range", saved.is_some() == self.domain.range.is_none())?;
        let Some(range) = saved else { return Ok(()) };
        undeclared::check(range, self.domain)?;
        self.range = range;
        Ok(())
    }

    pub(super) fn load(&mut self, counts: Counts) -> Result<(), Error> {
        self.counts = counts.checked()?;
        Ok(())
    }
}
