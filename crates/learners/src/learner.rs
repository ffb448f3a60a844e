//! The traits that a learner implements.

use std::borrow::Cow;

use rand::Rng;

use crate::change::{NO_KNOWN_COSTS, sorted_components};
use crate::{Decision, Error, Guarantee, LossDomain, Outcome, Refused, Snapshot};

/// Something that picks a concept each round.
pub trait Learner {
    /// Draws a concept. It may be called any number of times before feedback comes. Only `auto` changes its
    /// weights then: under semi-bandit feedback, so as not to try the same thing twice, and with a
    /// switching cost, so as to stay with what it drew.
    fn decide(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error>;

    /// Draws a concept for which each component also has a `known` cost of at least 0, such as a toll or
    /// the length of its queue. Only `auto` takes them.
    ///
    /// They hold for this decision alone, and count in the regret for the learner and the comparator
    /// alike. Leave them out of the losses that you report. They are costs also for a learner of rewards.
    fn decide_knowing(&mut self, _known: &[f64], _rng: &mut dyn Rng) -> Result<Decision, Error> {
        Err(NO_KNOWN_COSTS)
    }

    /// The components that are closed, in increasing order.
    fn closed(&self) -> &[usize] {
        &[]
    }

    /// Closes just these components, and opens all others. [`close`](Self::close) and
    /// [`open`](Self::open) are built on it.
    fn set_closed(&mut self, components: &[usize]) -> Result<(), Error> {
        components.is_empty().ok_or(Error::FixedComponents)
    }

    /// Closes these `components` too. A closed component is never drawn, keeps its history, and needs no
    /// loss: its entry may be NaN. If no concept would be left, that is an error and nothing changes.
    ///
    /// Each change starts a new *stretch*, and the guarantee is then against the best concept of each
    /// stretch. `auto`, mirror descent, Exp3, Tsallis and the leaders can close components.
    ///
    /// ```
    /// use learners::prelude::*;
    ///
    /// let mut learner = Auto::new(Simplex::new(3)?)?;
    /// learner.update(&[1.0, 2.0, 3.0])?;
    /// learner.close(&[0])?;
    /// learner.update(&[f64::NAN, 2.0, 3.0])?;
    /// assert_eq!(*learner.marginals().unwrap(), [0.0, 1.0, 0.0]);
    /// learner.open(&[0])?;
    /// assert_eq!(*learner.marginals().unwrap(), [1.0, 0.0, 0.0]);
    /// # Ok::<(), learners::Error>(())
    /// ```
    fn close(&mut self, components: &[usize]) -> Result<(), Error> {
        let closed = [self.closed(), components].concat();
        self.set_closed(&closed)
    }

    /// Opens these `components` again. One that is not closed stays as it is.
    fn open(&mut self, components: &[usize]) -> Result<(), Error> {
        let opened =
            sorted_components(components, self.domain().map_or(usize::MAX, |domain| domain.d))?;
        let mut closed = self.closed().to_vec();
        closed.retain(|component| opened.binary_search(component).is_err());
        self.set_closed(&closed)
    }

    /// The probability of each component being in the next decision, if it has a closed form.
    fn marginals(&self) -> Option<Cow<'_, [f64]>>;

    /// What is proved about the regret of the rounds so far.
    fn guarantee(&self) -> Guarantee;

    /// The expected loss of the next decision, if the marginals are known and `losses` has their length.
    fn expected_loss(&self, losses: &[f64]) -> Option<f64> {
        let marginals = self.marginals().filter(|marginals| marginals.len() == losses.len())?;
        let mut losses = Cow::Borrowed(losses);
        for &i in self.closed() {
            *losses.to_mut().get_mut(i)? = 0.0;
        }
        Some(bregman::vector::dot(&marginals, &losses))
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
    /// been late, or in a state that began in format 1. See [`Auto::regret`](crate::Auto::regret).
    pub regret: Option<f64>,
    /// What it pays for each component that enters its concept. Its guarantee includes that.
    pub switching_cost: f64,
}

/// A learner that is told every component's loss, chosen or not.
pub trait FullInformation: Learner {
    /// Ends a round. There is one finite loss for each component, in your own unit.
    ///
    /// It is not told which decision the losses are for. While decisions from before the last update
    /// are still waiting, the losses may be theirs, and the guarantee makes an allowance for that. If
    /// losses do come late, [`Delayed`](crate::Delayed) learns better and has a tighter bound.
    fn update(&mut self, losses: &[f64]) -> Result<(), Error>;

    /// The learner itself, if [`Staged::update_late`] may be mixed with [`update`](Self::update). It is
    /// for code that chooses its learner at run time.
    fn as_staged(&mut self) -> Option<&mut dyn Staged> {
        None
    }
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

    /// Draws a decision that holds all that [`update_late`](Self::update_late) needs, with the `known`
    /// costs if there are any.
    fn decide_late(&mut self, known: Option<&[f64]>, rng: &mut dyn Rng) -> Result<Decision, Error> {
        known.is_none().ok_or(NO_KNOWN_COSTS)?;
        let snapshot = self.snapshot()?;
        Ok(self.decide(rng)?.with_snapshot(snapshot, self.fingerprint()))
    }

    /// Learns the losses, never rewards, of the round of such a `decision`.
    fn update_late(&mut self, decision: &Decision, losses: &[f64]) -> Result<(), Error> {
        self.stage(losses, Some(&*decision.snapshot(self.fingerprint(), losses.len())?))?;
        self.commit();
        self.withdraw(decision.copy());
        Ok(())
    }
}

impl<L: Learner + ?Sized> Learner for Box<L> {
    fn decide(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error> {
        (**self).decide(rng)
    }

    fn decide_knowing(&mut self, known: &[f64], rng: &mut dyn Rng) -> Result<Decision, Error> {
        (**self).decide_knowing(known, rng)
    }

    fn closed(&self) -> &[usize] {
        (**self).closed()
    }

    fn set_closed(&mut self, components: &[usize]) -> Result<(), Error> {
        (**self).set_closed(components)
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

    fn decide_late(&mut self, known: Option<&[f64]>, rng: &mut dyn Rng) -> Result<Decision, Error> {
        (**self).decide_late(known, rng)
    }

    fn update_late(&mut self, decision: &Decision, losses: &[f64]) -> Result<(), Error> {
        (**self).update_late(decision, losses)
    }
}
