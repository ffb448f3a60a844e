//! The start of mirror descent, and how far the concepts are from it.

use bounds::Tradeoff;
use bregman::{Family, Regularizer, Separable};
use polytopes::{Polytope, Project, Size, checked_argmin};

use super::Iterate;
use crate::error::require;
use crate::{Comparator, Error, Form, LossDomain};

/// What the step rules and the guarantee need to know of the set.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Geometry {
    pub(crate) family: Family,
    pub(crate) domain: LossDomain,
    /// The greatest divergence from the start to a comparator, if that is finite.
    pub(crate) radius: Option<f64>,
    /// The part of the divergence to a concept that does not depend on the concept.
    at_start: f64,
    pub(crate) comparator: Comparator,
}

/// The iterate that starts at the user's `prior` or the default one, and its geometry.
pub(crate) fn start<R: Separable, P: Polytope + Project<R>>(
    regularizer: R,
    polytope: P,
    domain: LossDomain,
    form: Form,
    prior: Option<&[f64]>,
) -> Result<(Iterate<R, P>, Geometry), Error> {
    if R::FAMILY == Family::Tsallis && domain.has_cycles {
        return Err(Error::Cycles(
            "Tsallis is unbounded on a graph with cycles: use entropy, or exp3",
        ));
    }
    let mut dual = vec![regularizer.dual(default_weight(domain)); domain.d];
    if let Some(prior) = prior {
        bregman::Error::check_length(prior, domain.d)?;
        regularizer.mirror_map(prior, &mut dual)?;
    }
    let iterate = Iterate::new(regularizer, polytope, domain.size, form, dual)?;
    let Iterate { regularizer, set, prior, now, .. } = &iterate;
    let geometry = Geometry::of(regularizer, set, prior, &now.w, domain)?;
    Ok((iterate, geometry))
}

/// Each component's weight in the default prior.
pub(super) fn default_weight(domain: LossDomain) -> f64 {
    let share = domain.most().max(1.0) / domain.d as f64;
    match domain.size {
        // On cycles, more weight would only circulate.
        _ if domain.has_cycles => 1.0 / domain.d as f64,
        Size::Exactly(_) => share,
        // Above 1/e, the smallest concepts are farther away than the largest.
        Size::AtMost(_) => share.min(1.0 / std::f64::consts::E),
    }
}

impl Geometry {
    /// For a set without concepts, on which the comparators lie within this `radius`.
    pub(super) fn within(family: Family, domain: LossDomain, radius: f64) -> Self {
        let comparator = Comparator::WithinRadius;
        Self { family, domain, radius: Some(radius), at_start: 0.0, comparator }
    }

    /// Measures the polytope from the `start`, where the dual point `prior` projects. The radius is the most by which
    /// R(u) − ⟨prior, u⟩ rises from the start to a concept. On 0/1 vectors that is a linear function,
    /// so the oracle finds it.
    pub(super) fn of<R: Separable>(
        regularizer: &R,
        polytope: &impl Polytope,
        prior: &[f64],
        start: &[f64],
        domain: LossDomain,
    ) -> Result<Self, Error> {
        let comparator = match prior.contains(&f64::NEG_INFINITY) {
            true => Comparator::WithinPrior,
            false => Comparator::BestConcept,
        };
        let mut geometry =
            Self { family: R::FAMILY, domain, radius: None, at_start: 0.0, comparator };
        let at_zero = regularizer.term(0.0);
        if !at_zero.is_finite() {
            return Ok(geometry);
        }
        let mut largest_dual = 0.0_f64;
        for (&dual, &weight) in prior.iter().zip(start) {
            if dual.is_finite() {
                largest_dual = largest_dual.max(dual.abs());
                geometry.at_start += regularizer.term(weight) - at_zero - dual * weight;
            }
        }
        // The radius is a difference of sums over the prior's dual, and must not drown in their rounding.
        require(
            largest_dual <= 1e8,
            "the prior's largest dual value",
            largest_dual,
            "at most 1e8: bring the prior nearer to the polytope",
        )?;
        let radius = farthest(regularizer, polytope, prior, domain)? - geometry.at_start;
        geometry.radius = radius.is_finite().then_some(radius.max(0.0));
        Ok(geometry)
    }

    /// The divergence from the start to one `concept`. It is infinite if the prior rules that out.
    pub(super) fn radius_to<R: Separable, P>(
        &self,
        iterate: &Iterate<R, P>,
        concept: &[usize],
    ) -> f64 {
        let rise = iterate.regularizer.term(1.0) - iterate.regularizer.term(0.0);
        let sum: f64 = concept.iter().map(|&i| rise - iterate.prior[i]).sum();
        (sum - self.at_start).max(0.0)
    }

    pub(super) fn has_concepts(&self) -> bool {
        self.comparator != Comparator::WithinRadius
    }

    /// Whether it is entropy on concepts of one component, where all has a closed form.
    pub(crate) fn is_hedge(&self) -> bool {
        self.family == Family::Entropy
            && self.domain.size == Size::Exactly(1)
            && !self.domain.has_cycles
    }

    /// A limit on the Euclidean distance between two concepts.
    pub(super) fn diameter(&self) -> Option<f64> {
        let d = self.domain.d;
        let differences = match self.domain.size {
            Size::Exactly(m) => 2 * m.min(d.saturating_sub(m)),
            Size::AtMost(m) => d.min(2 * m),
        };
        self.has_concepts().then_some((differences as f64).sqrt())
    }

    /// The theorem for losses of scale 1 that are at least `low`, if there is one.
    pub(super) fn tradeoff(&self, radius: f64, low: f64) -> Option<Tradeoff> {
        let LossDomain { d, size, has_cycles, .. } = self.domain;
        let is_bounded = self.has_concepts() && !has_cycles;
        match self.family {
            Family::Euclidean => Tradeoff::euclidean(radius, d, size).ok(),
            Family::Entropy if is_bounded => Tradeoff::entropy(radius, size).ok(),
            Family::Tsallis if is_bounded && (low >= 0.0 || self.domain.has_one_size()) => {
                Tradeoff::tsallis(radius, size).ok()
            }
            _ => None,
        }
    }
}

/// The greatest R(u) − R(0) − ⟨prior, u⟩ over the concepts that the prior allows.
fn farthest(
    regularizer: &impl Separable,
    polytope: &impl Polytope,
    prior: &[f64],
    domain: LossDomain,
) -> Result<f64, Error> {
    let rise = regularizer.term(1.0) - regularizer.term(0.0);
    let mut cost: Vec<f64> = prior.iter().map(|dual| dual - rise).collect();
    let finite_sum: f64 = cost.iter().filter(|cost| cost.is_finite()).map(|cost| cost.abs()).sum();
    for cost in &mut cost {
        if cost.is_infinite() {
            *cost = 1.0 + 2.0 * finite_sum;
        }
    }
    if domain.has_cycles {
        // The longest path is out of reach, so take the m farthest edges, path or not.
        cost.sort_unstable_by(f64::total_cmp);
        return Ok(cost.iter().take(domain.size.most()).map(|cost| -cost.min(0.0)).sum());
    }
    Ok(checked_argmin(polytope, &cost)?.iter().map(|&i| -cost[i]).sum())
}
