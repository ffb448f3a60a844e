//! The traits that a learner implements.

use std::borrow::Cow;

use rand::Rng;

use crate::{Decision, Error, Guarantee, LossDomain, Outcome, Refused, Snapshot};

/// Something that picks a concept each round.
pub trait Learner {
    /// Draws a concept. It may be called any number of times before feedback comes. Only semi-bandit `auto`
    /// changes its weights then, so as not to try the same thing twice.
    fn decide(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error>;

    /// The probability of each component being in the next decision, if it has a closed form.
    fn marginals(&self) -> Option<Cow<'_, [f64]>>;

    /// What is proved about the regret of the rounds so far.
    fn guarantee(&self) -> Guarantee;

    /// The expected loss of the next decision, if the marginals are known and `losses` has their length.
    fn expected_loss(&self, losses: &[f64]) -> Option<f64> {
        let marginals = self.marginals().filter(|marginals| marginals.len() == losses.len())?;
        Some(bregman::vector::dot(&marginals, losses))
    }

    /// Takes back a decision that will get no feedback of its own, such as one that was drawn only to
    /// be looked at. Until then, the guarantee has to allow for it.
    ///
    /// Under partial feedback that must not depend on what was drawn. Report a refusal as a failure.
    fn withdraw(&mut self, _decision: Decision) {}

    /// The losses that it takes, if it says.
    fn domain(&self) -> Option<LossDomain> {
        None
    }

    /// What `auto` is doing. Other learners have nothing to tell.
    fn status(&self) -> Option<Status> {
        None
    }
}

/// What `auto` is doing.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Status {
    /// Each member's name and its chance of making the next decision, the guard's first.
    pub shares: Vec<(String, f64)>,
    /// Whether the pilot has done so badly that the guard has stepped in.
    pub guard_awake: bool,
    /// The expected regret so far. It is not known under partial feedback, after updates that may have
    /// been late, or in a state that began in format 1.
    pub regret: Option<f64>,
}

/// A learner that is told every component's loss, chosen or not.
pub trait FullInformation: Learner {
    /// Ends a round. There is one finite loss for each component, in your own unit.
    ///
    /// It is not told which decision the losses are for. While decisions from before the last update
    /// are still waiting, the losses may be theirs, and the guarantee makes an allowance for that. If
    /// losses do come late, [`Delayed`](crate::Delayed) learns better and has a tighter bound.
    fn update(&mut self, losses: &[f64]) -> Result<(), Error>;
}

/// A learner that is told the losses of the components that it chose.
pub trait SemiBandit: Learner {
    /// Learns from one loss for each of the decision's components, in their order.
    fn observe(&mut self, decision: Decision, losses: &[f64]) -> Result<(), Refused>;

    /// The same, where some components may have failed, or have no known loss. Neither blames the others.
    fn report(&mut self, decision: Decision, _outcomes: &[Outcome]) -> Result<(), Refused> {
        decision.settle(|_| {
            Err(Error::Unsupported("this learner takes only a loss for each component"))
        })
    }

    /// Learns that each of the decision's components [failed](Outcome::Failed), as far as is known. If it
    /// has several, that blames healthy ones too, and only [`seen_guarantee`](Self::seen_guarantee)
    /// still holds.
    fn fail(&mut self, decision: Decision) -> Result<(), Refused>;

    /// A bound on the regret of the concepts drawn that follows from the losses seen alone. It holds
    /// under any delay, after failures, and for losses that react to the draws. It costs one call of
    /// the oracle.
    fn seen_guarantee(&self) -> Guarantee {
        Guarantee::Unproved("this learner keeps no totals of what it saw")
    }
}

/// A learner that is told only the total loss of what it chose.
pub trait Bandit: Learner {
    /// Learns from the sum of the losses of the decision's components.
    fn observe(&mut self, decision: Decision, total: f64) -> Result<(), Refused>;

    /// Learns that the decision failed: each of its components gets the worst loss of the range. If it
    /// has several, that blames healthy ones too, and ends the guarantee.
    fn fail(&mut self, decision: Decision) -> Result<(), Refused>;
}

/// A full-information learner that updates in two phases, so that several can move all or nothing.
/// [`Ensemble`](crate::Ensemble) and [`Delayed`](crate::Delayed) are built on it.
pub trait Staged: Learner {
    /// Does all of an update that can fail, and changes nothing that can be seen. It takes losses, never
    /// rewards. If the round's decision was drawn before later updates, `drawn` is the
    /// [`snapshot`](Self::snapshot) of then.
    fn stage(&mut self, losses: &[f64], drawn: Option<&Snapshot>) -> Result<(), Error>;

    /// Makes the update take effect. Call it once, and only right after `stage` has succeeded.
    fn commit(&mut self);

    /// What a late update needs from the time of the draw.
    fn snapshot(&self) -> Result<Snapshot, Error> {
        Ok(Snapshot::Marginals(self.marginals().ok_or(Error::NoProbabilities)?.into_owned()))
    }

    /// The fingerprint of its polytope.
    fn fingerprint(&self) -> u64;
}

impl<L: Learner + ?Sized> Learner for Box<L> {
    fn decide(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error> {
        (**self).decide(rng)
    }

    fn marginals(&self) -> Option<Cow<'_, [f64]>> {
        (**self).marginals()
    }

    fn guarantee(&self) -> Guarantee {
        (**self).guarantee()
    }

    fn expected_loss(&self, losses: &[f64]) -> Option<f64> {
        (**self).expected_loss(losses)
    }

    fn withdraw(&mut self, decision: Decision) {
        (**self).withdraw(decision);
    }

    fn domain(&self) -> Option<LossDomain> {
        (**self).domain()
    }

    fn status(&self) -> Option<Status> {
        (**self).status()
    }
}

impl<L: Staged + ?Sized> Staged for Box<L> {
    fn stage(&mut self, losses: &[f64], drawn: Option<&Snapshot>) -> Result<(), Error> {
        (**self).stage(losses, drawn)
    }

    fn commit(&mut self) {
        (**self).commit();
    }

    fn snapshot(&self) -> Result<Snapshot, Error> {
        (**self).snapshot()
    }

    fn fingerprint(&self) -> u64 {
        (**self).fingerprint()
    }
}
