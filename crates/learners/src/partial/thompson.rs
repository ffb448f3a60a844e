use std::borrow::Cow;

use polytopes::{Polytope, checked_argmin};
use rand::{Rng, RngExt};
use rand_distr::Beta;

use super::{FeedbackLog, Observer, Report, Strategy};
use crate::forecast::SeenMeans;
use crate::options::Extra;
use crate::{Decision, Error, Forecaster, Guarantee, Options, Save, State};

/// Combinatorial Thompson sampling: play the cheapest concept under a draw from each component's Beta
/// posterior.
///
/// It is a baseline for losses that are drawn independently from distributions that never change, and has
/// no guarantee on others. It needs the losses' range, and counts a loss inside that as part of a failure
/// and part of a success. A round costs d draws and one call of the oracle.
///
/// Source: Wang and Chen, *Thompson Sampling for Combinatorial Semi-Bandits* (2018).
///
/// ```
/// use learners::{Thompson, prelude::*};
///
/// let mut learner = Thompson::new(Simplex::new(2)?, Options::default().range(0.0..=1.0))?;
/// let (mut rng, mut total) = (Xoshiro256PlusPlus::seed_from_u64(1), 0.0);
/// for _ in 0..1000 {
///     let decision = learner.decide(&mut rng)?;
///     let loss = decision.components()[0] as f64;
///     total += loss;
///     learner.observe(decision, &[loss])?;
/// }
/// assert!(total < 10.0);
/// # Ok::<(), learners::Error>(())
/// ```
pub type Thompson<P> = Observer<Posteriors<P>>;

#[derive(Clone, Debug)]
pub struct Posteriors<P> {
    polytope: P,
    means: SeenMeans,
    /// The greatest loss, after the shift.
    scale: f64,
}

impl<P: Polytope> Thompson<P> {
    /// With a uniform prior on each component's mean loss.
    pub fn new(polytope: P, options: Options) -> Result<Self, Error> {
        options.allow_only(&[Extra::Clamp, Extra::Confidence])?;
        let log = FeedbackLog::new("thompson", &polytope, &options)?;
        let means = SeenMeans::new(log.domain.d);
        Self::with(Posteriors { polytope, means, scale: log.scale }, log, &options)
    }
}

impl<P: Polytope> Strategy for Posteriors<P> {
    fn polytope(&self) -> &dyn Polytope {
        &self.polytope
    }

    fn draw(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error> {
        let mut costs = Vec::with_capacity(self.means.counts.len());
        for (mean, count) in self.means.guesses.iter().zip(&self.means.counts) {
            let failures = count * (mean / self.scale).min(1.0);
            let posterior = Beta::new(1.0 + failures, 1.0 + (count - failures));
            costs.push(rng.sample(posterior.map_err(|_| Error::Overflow)?));
        }
        Ok(Decision::without_probabilities(checked_argmin(&self.polytope, &costs)?))
    }

    fn marginals(&self) -> Option<Cow<'_, [f64]>> {
        None
    }

    fn learn(&mut self, report: &Report<'_>) -> Result<(), Error> {
        self.means.observe(report.known(0.0).seen());
        Ok(())
    }

    fn guarantee(&self, _: u64) -> Guarantee {
        Guarantee::Unproved(
            "Thompson sampling has a bound only for losses of one fixed distribution",
        )
    }
}

impl<P> Save for Posteriors<P> {
    fn state(&self) -> Result<State, Error> {
        self.means.state()
    }

    fn load(&mut self, state: &State) -> Result<(), Error> {
        self.means.load(state)
    }
}
