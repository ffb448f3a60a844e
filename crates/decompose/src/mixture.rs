use rand::{Rng, RngExt};

use crate::Error;

/// A probability distribution over concepts.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mixture {
    /// Each concept with its probability. The probabilities are positive and sum to 1.
    pub terms: Vec<(f64, Vec<usize>)>,
    /// The edges on which some of the point's flow only circulates, each with that amount. The
    /// terms leave it out. It is empty except on a graph with cycles.
    pub circulation: Vec<(usize, f64)>,
}

impl Mixture {
    /// Drops the terms without weight, and scales the rest to sum to 1.
    pub fn from_weights(mut terms: Vec<(f64, Vec<usize>)>) -> Self {
        terms.retain(|term| term.0 > 0.0);
        let total: f64 = terms.iter().map(|term| term.0).sum();
        for term in &mut terms {
            term.0 /= total;
        }
        Self { terms, circulation: Vec::new() }
    }

    /// The probability of each of the first `d` components.
    pub fn marginals(&self, d: usize) -> Vec<f64> {
        let mut marginals = vec![0.0; d];
        for (probability, concept) in &self.terms {
            for &i in concept.iter().filter(|&&i| i < d) {
                marginals[i] += probability;
            }
        }
        marginals
    }

    /// Draws a concept.
    pub fn sample(&self, rng: &mut dyn Rng) -> Result<&[usize], Error> {
        let drawn = draw(self.terms.iter().map(|(p, concept)| (*p, concept.as_slice())), rng);
        drawn.ok_or(Error::Empty("the mixture has no terms"))
    }
}

/// Draws an item in proportion to its weight. An item without weight is never drawn, whatever the
/// rounding; if all are such, there is no answer.
pub fn draw<T>(items: impl Iterator<Item = (f64, T)> + Clone, rng: &mut dyn Rng) -> Option<T> {
    let items = items.filter(|item| item.0 > 0.0);
    let mut rest = rng.random::<f64>() * items.clone().map(|item| item.0).sum::<f64>();
    let mut drawn = None;
    for (weight, item) in items {
        drawn = Some(item);
        rest -= weight;
        if rest < 0.0 {
            break;
        }
    }
    drawn
}
