//! What every semi-bandit learner does with its feedback, before its strategy learns from it.

use std::borrow::Cow;

use polytopes::Polytope;
use rand::Rng;
use serde::{Deserialize, Serialize};

use super::change::Past;
use super::counts::Counts;
use super::log::{DelayCost, FeedbackLog, Reading};
use super::report::{Outcome, Report};
use super::seen::{SeenSums, SeenTotals};
use super::undeclared::FailureStreaks;
use crate::change::{KnownCosts, NO_KNOWN_COSTS};
use crate::domain::LossRange;
use crate::{Decision, Error, Guarantee, Learner, LossDomain, Options, Refused, Save, SemiBandit};
use crate::{State, Status};

/// How a semi-bandit learner draws and learns. It is public only so that [`Observer`] can name it.
pub trait Strategy: Save {
    fn polytope(&self) -> &dyn Polytope;

    fn draw(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error>;

    fn draw_knowing(&mut self, _known: KnownCosts, _rng: &mut dyn Rng) -> Result<Decision, Error> {
        Err(NO_KNOWN_COSTS)
    }

    /// Takes back a decision of its own. It returns the switching cost that later decisions have saved on
    /// account of it.
    fn withdraw(&mut self, _decision: &Decision) -> f64 {
        0.0
    }

    /// Starts a stretch in which these components are `closed`. After an error, nothing has changed.
    fn restart(&mut self, _closed: &[usize]) -> Result<(), Error> {
        Err(Error::FixedComponents)
    }

    /// Learns from a report on a decision of an earlier stretch.
    fn learn_crossed(&mut self, _report: &Report<'_>) -> Result<(), Error> {
        Err(Error::FixedComponents)
    }

    fn marginals(&self) -> Option<Cow<'_, [f64]>>;

    /// Learns from a report. After an error, nothing has changed.
    fn learn(&mut self, report: &Report<'_>) -> Result<(), Error>;

    /// What its theorem gives for this many rounds of this stretch, without delay.
    fn guarantee(&self, rounds: u64) -> Guarantee;

    fn delay_cost(&self) -> DelayCost {
        DelayCost::Unknown
    }

    fn status(&self) -> Option<Status> {
        None
    }
}

/// A semi-bandit learner with the strategy `S`. Every one of this crate is such a type, under a name of
/// its own: [`SemiBanditAuto`](crate::SemiBanditAuto), [`SemiBanditDescent`](crate::SemiBanditDescent),
/// [`ResampledLeader`](crate::ResampledLeader), [`SemiBanditLeader`](crate::SemiBanditLeader),
/// [`Thompson`](crate::Thompson) and [`Estimated`](crate::Estimated).
///
/// It checks decisions and losses, counts those that fail or stay open, and keeps the [bound from what
/// was seen](SemiBandit::seen_guarantee). Feedback may come in any order. All but `auto` need the range of
/// the losses, which must start at 0 or above unless all concepts have one size.
#[derive(Clone, Debug)]
pub struct Observer<S> {
    pub(crate) strategy: S,
    pub(super) log: FeedbackLog,
    pub(super) seen: SeenTotals,
    pub(super) past: Past,
    /// The shifted losses of the decision that is being settled.
    pub(super) losses: Vec<f64>,
}

impl<S: Strategy> Observer<S> {
    pub(crate) fn with(strategy: S, log: FeedbackLog, options: &Options) -> Result<Self, Error> {
        let seen = SeenTotals::new(log.domain.d, options.confidence)?;
        Ok(Self { strategy, log, seen, past: Past::default(), losses: Vec::new() })
    }

    /// Learns from the `losses` that this `reading` of the feedback has left.
    #[inline]
    fn learn(
        &mut self,
        decision: &Decision,
        reading: Reading,
        outcomes: &[Outcome],
    ) -> Result<(), Error> {
        self.strategy.learn(&Report {
            decision,
            losses: &self.losses,
            outcomes,
            least_loss: reading.range.low - self.log.shift,
            is_late: self.log.is_late(decision),
        })?;
        self.log.record(decision, reading);
        if self.log.domain.range.is_none() {
            self.log.streaks.record(decision.components(), outcomes);
        }
        self.seen.record_costs(decision);
        match reading.is_blurred {
            true => self.seen.record_unseen(),
            false => self.seen.record(&self.log, decision, &self.losses),
        }
        Ok(())
    }

    #[inline]
    fn issue(&mut self, mut decision: Decision) -> Decision {
        self.past.stretches.stamp(&mut decision);
        self.log.issue(decision)
    }

    pub(super) fn stretch_guarantee(&self) -> Guarantee {
        let on_time = self.strategy.guarantee(self.log.counts.settled);
        self.log.qualify(on_time, self.strategy.delay_cost())
    }
}

impl<S: Strategy> Learner for Observer<S> {
    #[inline]
    fn decide(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error> {
        let decision = self.strategy.draw(rng)?;
        Ok(self.issue(decision))
    }

    fn decide_knowing(&mut self, known: &[f64], rng: &mut dyn Rng) -> Result<Decision, Error> {
        let known = KnownCosts::new(known, self.log.domain, self.closed())?;
        let decision = self.strategy.draw_knowing(known, rng)?;
        Ok(self.issue(decision))
    }

    fn closed(&self) -> &[usize] {
        self.past.stretches.closed()
    }

    fn set_closed(&mut self, components: &[usize]) -> Result<(), Error> {
        self.change_closed(components)
    }

    fn marginals(&self) -> Option<Cow<'_, [f64]>> {
        self.strategy.marginals()
    }

    fn guarantee(&self) -> Guarantee {
        self.past.bounds.add_to(self.stretch_guarantee())
    }

    fn withdraw(&mut self, decision: Decision) {
        if !self.past.stretches.is_current(&decision) {
            self.withdraw_crossed(&decision);
        } else if self.log.check(&decision).is_ok() {
            self.log.withdraw(&decision);
            self.past.charge(self.strategy.withdraw(&decision));
        }
    }

    fn domain(&self) -> Option<LossDomain> {
        Some(self.log.domain)
    }

    fn status(&self) -> Option<Status> {
        self.strategy.status()
    }
}

impl<S: Strategy> SemiBandit for Observer<S> {
    #[inline]
    fn observe(&mut self, decision: Decision, losses: &[f64]) -> Result<(), Refused> {
        decision.settle(|decision| {
            if !self.past.stretches.is_current(decision) {
                return self.observe_crossed(decision, losses);
            }
            let reading = self.log.read(decision, losses, &mut self.losses)?;
            self.learn(decision, reading, &[])
        })
    }

    fn report(&mut self, decision: Decision, outcomes: &[Outcome]) -> Result<(), Refused> {
        decision.settle(|decision| {
            if !self.past.stretches.is_current(decision) {
                return self.learn_crossed(decision, outcomes);
            }
            let reading = self.log.read_outcomes(decision, outcomes, &mut self.losses)?;
            self.learn(decision, reading, outcomes)
        })
    }

    fn fail(&mut self, decision: Decision) -> Result<(), Refused> {
        decision.settle(|decision| {
            let outcomes = vec![Outcome::Failed; decision.components().len()];
            if !self.past.stretches.is_current(decision) {
                return self.learn_crossed(decision, &outcomes);
            }
            let reading = self.log.read_outcomes(decision, &outcomes, &mut self.losses)?;
            self.learn(decision, reading.blaming_all(decision), &outcomes)
        })
    }

    fn seen_guarantee(&self) -> Guarantee {
        let open = self.past.stretches.face(self.strategy.polytope());
        self.past.seen_bounds.add_to(self.seen.guarantee(&self.log, &open))
    }
}

#[derive(Serialize, Deserialize)]
struct Learned {
    counts: Counts,
    /// The range so far, where none is declared.
    range: Option<LossRange>,
    #[serde(default)]
    streaks: FailureStreaks,
    seen: Option<SeenSums>,
    #[serde(default)]
    past: Past,
    strategy: State,
}

impl<S: Strategy> Save for Observer<S> {
    fn state(&self) -> Result<State, Error> {
        self.log.identity.label(&Learned {
            counts: self.log.counts,
            range: self.log.assumed_range(),
            streaks: self.log.streaks.clone(),
            seen: Some(self.seen.sums.clone()),
            past: self.past.clone(),
            strategy: self.strategy.state()?,
        })
    }

    fn load(&mut self, state: &State) -> Result<(), Error> {
        let Learned { counts, range, streaks, seen, past, strategy } =
            self.log.identity.open(state)?;
        self.load_past(past)?;
        self.log.load(counts)?;
        self.log.load_range(range)?;
        self.log.streaks = streaks;
        self.seen.load(seen, counts.settled)?;
        self.strategy.load(&strategy)
    }
}
