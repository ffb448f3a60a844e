//! Forecasters guess the next losses. They need no theorem: the watch and the guard have that.

mod average;
mod follower;
mod kalman;
mod means;

use std::borrow::Cow;
use std::fmt;

use dyn_clone::DynClone;
use polytopes::Polytope;

pub use self::average::MovingAverage;
pub(crate) use self::follower::{Follower, Surcharges};
pub use self::kalman::KalmanBank;
pub(crate) use self::means::{LowerConfidence, SeenMeans};
use crate::{Error, Save};

/// Takes in the losses that were seen, and guesses each component's next loss.
///
/// [`Auto::with_forecaster`](crate::Auto::with_forecaster) plays the cheapest concept under the
/// guesses as often as that pays, and keeps its guarantee however wrong they are.
/// [`SemiBanditAuto::following`](crate::SemiBanditAuto::following) makes it the only pilot, and
/// [`Leader::following`](crate::Leader::following) plays it with no guard. A forecaster must be `Clone`, and
/// needs at least an empty `impl Save`. It sees rewards as negated losses, and guesses in the same way.
///
/// ```
/// use std::borrow::Cow;
/// use learners::{Error, prelude::*};
///
/// /// Guesses that the losses repeat every other round.
/// #[derive(Clone)]
/// struct Alternating {
///     rows: [Vec<f64>; 2],
/// }
///
/// impl Forecaster for Alternating {
///     fn name(&self) -> String {
///         "alternating".into()
///     }
///
///     fn observe(&mut self, seen: Seen<'_>) {
///         for (component, loss) in seen.iter() {
///             self.rows[0][component] = loss;
///         }
///         self.rows.swap(0, 1);
///     }
///
///     fn forecast(&self) -> Result<Cow<'_, [f64]>, Error> {
///         Ok(Cow::Borrowed(&self.rows[0]))
///     }
/// }
///
/// impl Save for Alternating {}
///
/// let model = Alternating { rows: [vec![0.0; 2], vec![0.0; 2]] };
/// let mut learner = Auto::new(Simplex::new(2)?)?.with_forecaster(model)?;
/// for round in 0..100 {
///     learner.update(if round % 2 == 0 { &[0.0, 1.0] } else { &[1.0, 0.0] })?;
/// }
/// assert!(learner.regret().unwrap() < -40.0);
/// # Ok::<(), Error>(())
/// ```
pub trait Forecaster: Save + DynClone + Send + Sync {
    /// What reports and saved state call it.
    fn name(&self) -> String;

    /// Takes in a round's losses, after the learner has checked and accepted them.
    fn observe(&mut self, seen: Seen<'_>);

    /// Under semi-bandit feedback, hears that these `components` were chosen, so their losses `are_coming`,
    /// or that the decision was withdrawn. It can then keep a burst of decisions from all trying one thing.
    fn expect(&mut self, _components: &[usize], _are_coming: bool) {}

    /// Moves on to a new `structure`, whose component i was the component `old[i]`, or is new if that is
    /// `None`. Without this method, its learner cannot be [remapped](crate::Remap).
    fn remap(&mut self, _structure: &dyn Polytope, _old: &[Option<usize>]) -> Result<(), Error> {
        Err(Error::custom(format!("the forecaster {:?} cannot be remapped", self.name())))
    }

    /// How many rounds' losses a guess stands for, if the guesses are sums. Known costs are multiplied by
    /// it, and a switch must pay for itself within that many rounds.
    fn span(&self) -> f64 {
        1.0
    }

    /// A finite guess for each component. Without known or switching costs, any positive multiple will do.
    /// On a graph with cycles, a guess below 0 counts as 0.
    ///
    /// It is asked once a round, as late as possible: when the round's decision, marginals or losses
    /// are first needed. Under semi-bandit feedback it is asked for each decision. After an error, which reaches the caller, it is asked again.
    fn forecast(&self) -> Result<Cow<'_, [f64]>, Error>;
}

dyn_clone::clone_trait_object!(Forecaster);

impl fmt::Debug for dyn Forecaster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Forecaster").field(&self.name()).finish()
    }
}

impl<F: Forecaster + 'static> From<F> for Box<dyn Forecaster> {
    fn from(forecaster: F) -> Self {
        Box::new(forecaster)
    }
}

/// The losses that were seen in one round: those of all components, or of some.
#[derive(Clone, Copy, Debug)]
pub struct Seen<'a> {
    components: Option<&'a [usize]>,
    losses: &'a [f64],
    /// Those whose entry of `losses` is only a stand-in, in increasing order.
    missing: &'a [usize],
    /// What may be taken off every loss to keep the digits in which they differ.
    offset: f64,
}

impl<'a> Seen<'a> {
    /// A loss for every component.
    pub fn all(losses: &'a [f64]) -> Self {
        Self { components: None, losses, missing: &[], offset: 0.0 }
    }

    /// A loss for each of these `components`.
    pub fn some(components: &'a [usize], losses: &'a [f64]) -> Self {
        Self { components: Some(components), losses, missing: &[], offset: 0.0 }
    }

    pub(crate) fn with_offset(self, offset: f64) -> Self {
        Self { offset, ..self }
    }

    pub(crate) fn except(self, missing: &'a [usize]) -> Self {
        Self { missing, ..self }
    }

    /// Each component that was seen, with its loss.
    pub fn iter(&self) -> impl Iterator<Item = (usize, f64)> + use<'a> {
        let Self { components, missing, .. } = *self;
        let labeled = move |(k, &loss): (usize, &f64)| match components {
            Some(components) => Some((*components.get(k)?, loss)),
            None => missing.binary_search(&k).is_err().then_some((k, loss)),
        };
        self.losses.iter().enumerate().filter_map(labeled)
    }

    /// Under full feedback, the losses of all components in order, with NaN for each that was not seen.
    pub fn with_gaps(&self) -> Option<Vec<f64>> {
        let mut losses = self.components.is_none().then(|| self.losses.to_vec())?;
        for &component in self.missing {
            losses[component] = f64::NAN;
        }
        Some(losses)
    }

    /// The losses of all components in order, if all were seen. A closed one is not.
    pub fn every_loss(&self) -> Option<&'a [f64]> {
        (self.components.is_none() && self.missing.is_empty()).then_some(self.losses)
    }
}
