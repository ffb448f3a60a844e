//! When the components change, mirror descent starts again with its weights as the prior.

use bregman::{Family, Regularizer, Separable};
use polytopes::{Polytope, Project};

use super::geometry::default_weight;
use super::{Geometry, Iterate};
use crate::change::carried;
use crate::save::ensure;
use crate::{Error, LossDomain};

/// The share of the default prior that is mixed in, so that no concept is far from the new start. A
/// stretch mixes in only its own part of this, or many short ones would wipe out all that was learned.
const MIXED_IN: f64 = 0.05;
/// A weight up to this is 0, as far as an iterative projection can tell.
const NEGLIGIBLE: f64 = 1e-8;
/// No prior weight is smaller, so that its dual is moderate under every regularizer.
const LEAST: f64 = 1e-15;

/// The prior of a stretch, which has a weight for the closed components too.
#[derive(Clone, Debug)]
pub(crate) struct CarriedPrior {
    weights: Vec<f64>,
    /// Whether each had no weight at the start: it is closed, or cut off by one that is.
    is_dormant: Vec<bool>,
}

/// A learner at the end of a stretch.
pub(crate) struct Handover<'a> {
    pub(crate) prior: Option<&'a CarriedPrior>,
    pub(crate) weights: &'a [f64],
    /// The stretch's part of all rounds.
    pub(crate) part: f64,
    pub(crate) family: Family,
    pub(crate) domain: LossDomain,
}

impl CarriedPrior {
    /// Starts the `iterate` again at the projection of the prior `weights` on what is not `closed`. After
    /// an error, nothing has changed.
    pub(crate) fn start<R: Separable, P: Polytope + Project<R>>(
        weights: Vec<f64>,
        closed: &[usize],
        iterate: &mut Iterate<R, P>,
        domain: LossDomain,
    ) -> Result<(Self, Geometry), Error> {
        let is_prior = weights.iter().all(|weight| (LEAST..1e9).contains(weight));
        ensure("the prior", is_prior && weights.len() == domain.d)?;
        let mut prior = vec![0.0; domain.d];
        iterate.regularizer.mirror_map(&weights, &mut prior)?;
        for &i in closed {
            prior[i] = f64::NEG_INFINITY;
        }
        iterate.stage_start(&prior)?;
        let geometry =
            Geometry::of(&iterate.regularizer, &iterate.set, &prior, &iterate.next.w, domain)?;
        iterate.commit_start(prior, closed);
        let is_dormant = iterate.now.w.iter().map(|&weight| weight <= NEGLIGIBLE).collect();
        Ok((Self { weights, is_dormant }, geometry))
    }

    pub(crate) fn weights(&self) -> &[f64] {
        &self.weights
    }
}

impl Handover<'_> {
    /// The next stretch's prior. A component that had no part in this one keeps the weight that it had.
    pub(crate) fn next_prior(&self) -> Vec<f64> {
        if let Some(prior) = self.prior.filter(|_| self.part == 0.0) {
            return prior.weights.clone();
        }
        let share = MIXED_IN * self.part;
        let floor = share * default_weight(self.domain);
        let mut next: Vec<f64> = self.weights.iter().map(|w| (1.0 - share) * w + floor).collect();
        if let Some(prior) = self.prior {
            self.restore_dormant(prior, &mut next);
        }
        for weight in &mut next {
            *weight = weight.clamp(LEAST, 1e8);
        }
        next
    }

    fn restore_dormant(&self, prior: &CarriedPrior, next: &mut [f64]) {
        let has_slept = |i: usize| prior.is_dormant[i] && self.weights[i] <= NEGLIGIBLE;
        let mut total_then = 0.0;
        let mut total_now = 0.0;
        for i in (0..next.len()).filter(|&i| !has_slept(i)) {
            total_then += prior.weights[i];
            total_now += next[i];
        }
        // The others took over the sleepers' weight. Under entropy they can give it back, and keep their ratios.
        let can_scale = self.family == Family::Entropy && self.domain.has_one_size();
        let factor = if can_scale { (total_then / total_now).min(1.0) } else { 1.0 };
        for (i, weight) in next.iter_mut().enumerate() {
            *weight = if has_slept(i) { prior.weights[i] } else { factor * *weight };
        }
    }

    /// The same on a new structure with this `domain`, where a new component has the default weight.
    pub(crate) fn remapped_prior(&self, old: &[Option<usize>], domain: LossDomain) -> Vec<f64> {
        carried(&self.next_prior(), old, default_weight(domain))
    }
}
