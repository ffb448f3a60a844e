//! What a decision records of the world that it was drawn in.

use bregman::vector::Summary;
use serde::{Deserialize, Serialize};

use crate::error::check_finite;
use crate::{Error, LossDomain};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Terms {
    /// The number of its stretch.
    pub(crate) stretch: u64,
    /// Under full information, what was closed then.
    pub(crate) closed: Vec<usize>,
    pub(crate) known: KnownCosts,
    /// What it paid for the components that entered, and the number of its draw for undoing that.
    pub(crate) paid: f64,
    pub(crate) draw: u64,
    /// What each member of a pilot would have paid.
    pub(crate) paid_by_members: Vec<f64>,
}

impl Terms {
    pub(crate) const NONE: &Self = &Self {
        stretch: 0,
        closed: Vec::new(),
        known: KnownCosts(Vec::new()),
        paid: 0.0,
        draw: 0,
        paid_by_members: Vec::new(),
    };

    /// The known and the switching costs of the `concept` that was drawn. A comparator's are at least 0.
    pub(crate) fn cost_of(&self, concept: &[usize]) -> f64 {
        self.paid + self.known.of_concept(concept)
    }

    /// A decision that was read back from a log may hold anything.
    pub(crate) fn check(&self, d: usize) -> Result<(), Error> {
        let is_cost = |cost: f64| (0.0..=1e270).contains(&cost);
        let known = &self.known.0;
        let is_sound = known.is_sorted_by(|a, b| a.0 < b.0)
            && known.iter().all(|&(i, cost)| i < d && is_cost(cost))
            && is_cost(self.paid)
            && self.paid_by_members.iter().all(|&paid| is_cost(paid));
        is_sound.ok_or(Error::ForeignDecision)
    }
}

/// The known costs that are not 0, by component in increasing order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct KnownCosts(Vec<(usize, f64)>);

impl KnownCosts {
    /// Checks a cost for each component. That of a `closed` one is ignored.
    pub(crate) fn new(costs: &[f64], domain: LossDomain, closed: &[usize]) -> Result<Self, Error> {
        let expected = "a known cost that is finite and at least 0";
        bregman::Error::check_length(costs, domain.d)?;
        let mut costs = costs.to_vec();
        for &i in closed {
            costs[i] = 0.0;
        }
        bregman::Error::check_each(&costs, expected, |cost| cost >= 0.0 && cost.is_finite())?;
        // Leaves room for the totals of a long run.
        check_finite(1e58 * Summary::of(&costs).high)?;
        Ok(Self(costs.into_iter().enumerate().filter(|&(_, cost)| cost > 0.0).collect()))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn add_to(&self, sums: &mut [f64], factor: f64) {
        for &(i, cost) in &self.0 {
            sums[i] += factor * cost;
        }
    }

    /// Their mean under these `weights`. One that has no weight counts for nothing.
    pub(crate) fn dot(&self, weights: &[f64]) -> f64 {
        self.0.iter().fold(0.0, |sum, &(i, cost)| sum + weights.get(i).unwrap_or(&0.0) * cost)
    }

    fn of_concept(&self, concept: &[usize]) -> f64 {
        let mut sum = 0.0;
        for component in concept {
            if let Ok(place) = self.0.binary_search_by_key(component, |&(i, _)| i) {
                sum += self.0[place].1;
            }
        }
        sum
    }
}
