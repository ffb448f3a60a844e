//! A distribution over concepts, in whichever form is smallest.

use bregman::lanes::{masked, prelude::*, splat, sweep};
use bregman::vector::add_scaled;
use bregman::vectorized;
use decompose::Decompose;
use rand::Rng;
use serde::{Deserialize, Serialize};

use crate::Error;

/// How a learner was drawing its decisions at one time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Snapshot {
    /// The probability of each component.
    Marginals(Vec<f64>),
    /// This probability for every component.
    Uniform(f64),
    /// This concept, for certain.
    Concept(Vec<usize>),
    /// One of several members.
    Mixture(Vec<Part>),
}

/// A member of a [`Snapshot::Mixture`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    /// Its chance of making the decision.
    pub share: f64,
    /// How it drew.
    pub snapshot: Snapshot,
}

impl Snapshot {
    /// The expected loss of a decision that was drawn this way. It is an error if the snapshot does
    /// not fit the number of losses, or holds something that is no probability.
    pub fn expected_loss(&self, losses: &[f64]) -> Result<f64, Error> {
        self.check(losses.len())?;
        Ok(self.loss(losses, 0.0))
    }

    /// A decision that was read back from a log may hold anything.
    pub(crate) fn check(&self, d: usize) -> Result<(), Error> {
        self.fits(d).ok_or(Error::ForeignDecision)
    }

    fn fits(&self, d: usize) -> bool {
        // A projection's tolerance may leave a weight a hair outside.
        let is_probability = |p: &f64| (-1e-3..=1.001).contains(p);
        match self {
            Self::Marginals(marginals) => {
                marginals.len() == d && marginals.iter().all(is_probability)
            }
            Self::Uniform(weight) => is_probability(weight),
            Self::Concept(concept) => concept.iter().all(|&i| i < d),
            Self::Mixture(parts) => {
                parts.iter().all(|part| is_probability(&part.share) && part.snapshot.fits(d))
            }
        }
    }

    /// The expected loss under `losses` less `shift`. The snapshot must fit them.
    pub(crate) fn loss(&self, losses: &[f64], shift: f64) -> f64 {
        match self {
            Self::Marginals(marginals) => shifted_dot(marginals, losses, shift),
            Self::Uniform(weight) => weight * losses.iter().map(|loss| loss - shift).sum::<f64>(),
            Self::Concept(concept) => concept_loss(concept, losses, shift),
            Self::Mixture(parts) => {
                parts.iter().map(|part| part.share * part.snapshot.loss(losses, shift)).sum()
            }
        }
    }

    /// Adds `share` times the marginals to `sum`.
    pub(crate) fn add_marginals(&self, share: f64, sum: &mut [f64]) {
        match self {
            Self::Marginals(marginals) => add_scaled(sum, share, marginals),
            Self::Uniform(weight) => {
                for entry in sum {
                    *entry += share * weight;
                }
            }
            Self::Concept(concept) => {
                for &i in concept {
                    sum[i] += share;
                }
            }
            Self::Mixture(parts) => {
                for part in parts {
                    part.snapshot.add_marginals(share * part.share, sum);
                }
            }
        }
    }

    /// A concept of the `polytope` at its marginals.
    pub(crate) fn sample(
        &self,
        polytope: &impl Decompose,
        rng: &mut dyn Rng,
    ) -> Result<Vec<usize>, Error> {
        if let Self::Concept(concept) = self {
            return Ok(concept.clone());
        }
        let mut marginals = vec![0.0; polytope.dimension()];
        self.add_marginals(1.0, &mut marginals);
        Ok(polytope.sample(&marginals, rng)?)
    }

    /// The parts, if it is a mixture of exactly this many.
    pub(crate) fn parts(&self, count: usize) -> Option<&[Part]> {
        match self {
            Self::Mixture(parts) if parts.len() == count => Some(parts),
            _ => None,
        }
    }
}

/// How much more a decision that was `drawn` earlier loses than one at the weights `now`.
pub(crate) fn drift(
    drawn: Option<&Snapshot>,
    now: &[f64],
    losses: &[f64],
    shift: f64,
) -> Result<f64, Error> {
    let Some(drawn) = drawn else { return Ok(0.0) };
    drawn.check(now.len())?;
    Ok(drawn.loss(losses, shift) - shifted_dot(now, losses, shift))
}

#[inline]
pub(crate) fn concept_loss(concept: &[usize], losses: &[f64], shift: f64) -> f64 {
    concept.iter().fold(0.0, |sum, &i| sum + (losses[i] - shift))
}

/// ⟨weights, losses − shift⟩.
pub(crate) fn shifted_dot(weights: &[f64], losses: &[f64], shift: f64) -> f64 {
    vectorized!(simd => {
        let mut sum = splat(simd, 0.0);
        sweep(simd, [weights, losses], [], #[inline(always)] |[weight, loss], [], real| {
            sum += masked(real, weight * (loss - shift));
        });
        sum.reduce_sum()
    })
}
