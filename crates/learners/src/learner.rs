use std::borrow::Cow;

use rand::Rng;

use crate::{Decision, Error, Guarantee, Refused};

/// Something that picks a concept each round.
pub trait Learner {
    /// Draws a concept. The weights do not change, so it may be called any number of times.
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

    /// Adds `share` times the marginals to `sum`. Override it, and the one above, if yours are sparse.
    fn add_marginals(&self, share: f64, sum: &mut [f64]) {
        bregman::vector::add_scaled(sum, share, &self.marginals().unwrap_or_default());
    }
}

/// A learner that is told every component's loss, chosen or not.
pub trait FullInformation: Learner {
    /// Ends a round. There is one finite loss for each component, in your own unit.
    ///
    /// The guarantee takes the round's decision to be drawn since the last update. If losses arrive
    /// later than that, wrap the learner in [`Delayed`](crate::Delayed).
    fn update(&mut self, losses: &[f64]) -> Result<(), Error>;
}

/// A learner that is told the losses of the components that it chose.
pub trait SemiBandit: Learner {
    /// Learns from one loss for each of the decision's components, in their order.
    fn observe(&mut self, decision: Decision, losses: &[f64]) -> Result<(), Refused>;

    /// Learns that the decision failed: each of its components gets the worst loss of the range.
    fn fail(&mut self, decision: Decision) -> Result<(), Refused>;
}

/// A learner that is told only the total loss of what it chose.
pub trait Bandit: Learner {
    /// Learns from the sum of the losses of the decision's components.
    fn observe(&mut self, decision: Decision, total: f64) -> Result<(), Refused>;

    /// Learns that the decision failed: each of its components gets the worst loss of the range.
    fn fail(&mut self, decision: Decision) -> Result<(), Refused>;
}

/// A full-information learner that updates in two phases, so that several can move all or nothing.
/// [`Ensemble`](crate::Ensemble) and [`Delayed`](crate::Delayed) are built on it.
pub trait Staged: Learner {
    /// Does all of an update that can fail, and changes nothing that can be seen. If the round's
    /// decision was drawn before later updates, `drawn` is the [`snapshot`](Self::snapshot) of then.
    fn stage(&mut self, losses: &[f64], drawn: Option<&[f64]>) -> Result<(), Error>;

    /// Makes the update take effect. Call it once, and only right after `stage` has succeeded.
    fn commit(&mut self);

    /// What a late update needs from the time of the draw: probabilities, the marginals first.
    fn snapshot(&self) -> Vec<f64> {
        self.marginals().unwrap_or_default().into_owned()
    }

    /// The fingerprint of its polytope.
    fn fingerprint(&self) -> u64;
}

/// Makes `update` of `stage` and `commit`.
pub(crate) fn stage_and_commit(learner: &mut impl Staged, losses: &[f64]) -> Result<(), Error> {
    learner.stage(losses, None)?;
    learner.commit();
    Ok(())
}

/// How much more a decision drawn at the marginals `drawn` loses than one at the weights `now`.
pub(crate) fn drift(
    drawn: Option<&[f64]>,
    now: &[f64],
    losses: &[f64],
    shift: f64,
) -> Result<f64, Error> {
    let Some(drawn) = drawn else { return Ok(0.0) };
    bregman::Error::check_length(drawn, now.len())?;
    Ok(drawn
        .iter()
        .zip(now)
        .zip(losses)
        .map(|((drawn, now), loss)| (drawn - now) * (loss - shift))
        .sum())
}

/// Writes the methods of [`Learner`] as calls on another learner, given as a place to borrow mutably
/// and one to borrow shared.
macro_rules! forward_learner {
    ($this:ident => $mutable:expr, $shared:expr) => {
        fn decide(&mut $this, rng: &mut dyn rand::Rng) -> Result<crate::Decision, crate::Error> {
            $mutable.decide(rng)
        }

        fn marginals(&$this) -> Option<std::borrow::Cow<'_, [f64]>> {
            $shared.marginals()
        }

        fn guarantee(&$this) -> crate::Guarantee {
            $shared.guarantee()
        }

        fn expected_loss(&$this, losses: &[f64]) -> Option<f64> {
            $shared.expected_loss(losses)
        }

        fn add_marginals(&$this, share: f64, sum: &mut [f64]) {
            $shared.add_marginals(share, sum);
        }
    };
}
pub(crate) use forward_learner;

/// The same for [`Staged`].
macro_rules! forward_staged {
    ($this:ident => $inner:expr) => {
        fn stage(&mut $this, losses: &[f64], drawn: Option<&[f64]>) -> Result<(), crate::Error> {
            $inner.stage(losses, drawn)
        }

        fn commit(&mut $this) {
            $inner.commit();
        }

        fn snapshot(&$this) -> Vec<f64> {
            $inner.snapshot()
        }

        fn fingerprint(&$this) -> u64 {
            $inner.fingerprint()
        }
    };
}
pub(crate) use forward_staged;

impl<L: Learner + ?Sized> Learner for Box<L> {
    forward_learner!(self => (**self), (**self));
}

impl<L: Staged + ?Sized> Staged for Box<L> {
    forward_staged!(self => (**self));
}
