use std::borrow::Cow;

use rand::Rng;

use crate::{Decision, Error, Guarantee};

/// Something that picks a concept each round.
pub trait Learner {
    /// Draws a concept. The weights do not change, so it may be called any number of times.
    fn decide(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error>;

    /// The probability of each component being in the next decision, if it has a closed form.
    fn marginals(&self) -> Option<Cow<'_, [f64]>>;

    /// What is proved about the regret of the rounds so far.
    fn guarantee(&self) -> Guarantee;
}

/// A learner that is told every component's loss, chosen or not.
pub trait FullInformation: Learner {
    /// Ends a round. There is one finite loss for each component, in your own unit.
    fn update(&mut self, losses: &[f64]) -> Result<(), Error>;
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
}

impl<L: FullInformation + ?Sized> FullInformation for Box<L> {
    fn update(&mut self, losses: &[f64]) -> Result<(), Error> {
        (**self).update(losses)
    }
}
