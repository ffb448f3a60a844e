//! What every semi-bandit learner does with its feedback, before its strategy learns from it.

use std::borrow::Cow;

use polytopes::Polytope;
use rand::Rng;
use serde::{Deserialize, Serialize};

use super::log::{Counts, FeedbackLog, Reading};
use super::seen::{SeenSums, SeenTotals};
use crate::{Decision, Error, Guarantee, Learner, LossDomain, Options, Refused, Save, SemiBandit};
use crate::{State, Status};

/// Checked feedback on a decision.
pub struct Report<'a> {
    pub(crate) decision: &'a Decision,
    /// A loss for each of its components, from 0 to the scale of the log.
    pub(crate) losses: &'a [f64],
    /// Whether other feedback has come since the draw.
    pub(crate) is_late: bool,
}

/// How a semi-bandit learner draws and learns. It is public only so that [`Observer`] can name it.
pub trait Strategy: Save {
    fn polytope(&self) -> &dyn Polytope;

    fn draw(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error>;

    fn marginals(&self) -> Option<Cow<'_, [f64]>>;

    /// Learns from a report. After an error, nothing has changed.
    fn learn(&mut self, report: &Report<'_>) -> Result<(), Error>;

    /// What its theorem gives for this many rounds without delay.
    fn guarantee(&self, rounds: u64) -> Guarantee;

    /// What late feedback has added to that, if the theorem survives it.
    fn delay_cost(&self) -> Option<f64> {
        None
    }

    fn status(&self) -> Option<Status> {
        None
    }
}

/// A semi-bandit learner with the strategy `S`. Every one of this crate is such a type, under a name of
/// its own: [`SemiBanditAuto`](crate::SemiBanditAuto), [`SemiBanditDescent`](crate::SemiBanditDescent),
/// [`ResampledLeader`](crate::ResampledLeader), [`SemiBanditLeader`](crate::SemiBanditLeader) and
/// [`Estimated`](crate::Estimated).
///
/// It checks decisions and losses, counts those that fail or stay open, and keeps the [bound from what
/// was seen](SemiBandit::seen_guarantee). Feedback may come in any order. The range of the losses must
/// start at 0 or above, unless all concepts have one size.
#[derive(Clone, Debug)]
pub struct Observer<S> {
    pub(crate) strategy: S,
    log: FeedbackLog,
    seen: SeenTotals,
    /// The shifted losses of the decision that is being settled.
    losses: Vec<f64>,
}

impl<S: Strategy> Observer<S> {
    pub(crate) fn with(strategy: S, log: FeedbackLog, options: &Options) -> Result<Self, Error> {
        let seen = SeenTotals::new(log.domain.d, options.confidence)?;
        Ok(Self { strategy, log, seen, losses: Vec::new() })
    }

    /// Learns from the `losses` that this `reading` of the feedback has left.
    #[inline]
    fn learn(&mut self, decision: &Decision, reading: Reading) -> Result<(), Error> {
        let is_late = self.log.is_late(decision);
        self.strategy.learn(&Report { decision, losses: &self.losses, is_late })?;
        match reading.is_blurred {
            true => self.seen.record_unseen(),
            false => self.seen.record(&self.log, decision, &self.losses),
        }
        self.log.record(decision, reading);
        Ok(())
    }
}

impl<S: Strategy> Learner for Observer<S> {
    #[inline]
    fn decide(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error> {
        let decision = self.strategy.draw(rng)?;
        Ok(self.log.issue(decision))
    }

    fn marginals(&self) -> Option<Cow<'_, [f64]>> {
        self.strategy.marginals()
    }

    fn guarantee(&self) -> Guarantee {
        let on_time = self.strategy.guarantee(self.log.counts.settled);
        self.log.qualify(on_time, self.strategy.delay_cost())
    }

    fn withdraw(&mut self, decision: Decision) {
        self.log.withdraw(&decision);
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
            let reading = self.log.read(decision, losses, &mut self.losses)?;
            self.learn(decision, reading)
        })
    }

    fn fail(&mut self, decision: Decision) -> Result<(), Refused> {
        decision.settle(|decision| {
            self.log.check(decision)?;
            self.losses.clear();
            self.losses.resize(decision.components().len(), self.log.scale);
            self.learn(decision, Reading::of_failure(decision))
        })
    }

    fn seen_guarantee(&self) -> Guarantee {
        self.seen.guarantee(&self.log, self.strategy.polytope())
    }
}

#[derive(Serialize, Deserialize)]
struct Learned {
    counts: Counts,
    seen: Option<SeenSums>,
    strategy: State,
}

impl<S: Strategy> Save for Observer<S> {
    fn state(&self) -> Result<State, Error> {
        self.log.identity.label(&Learned {
            counts: self.log.counts,
            seen: Some(self.seen.sums.clone()),
            strategy: self.strategy.state()?,
        })
    }

    fn load(&mut self, state: &State) -> Result<(), Error> {
        let Learned { counts, seen, strategy } = self.log.identity.open(state)?;
        self.log.load(counts)?;
        self.seen.load(seen, counts.settled)?;
        self.strategy.load(&strategy)
    }
}
