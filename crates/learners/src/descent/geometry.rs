use bounds::Tradeoff;
use bregman::{Family, Regularizer, Separable};
use polytopes::{Polytope, Project, Size, checked_argmin};

use super::Iterate;
use crate::error::require;
use crate::{Comparator, Error};

/// What the step rules and the guarantee need to know of the set.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Geometry {
    pub(crate) d: usize,
    /// None for a set without concepts.
    pub(crate) size: Option<Size>,
    /// False for a graph with cycles.
    pub(crate) hull: bool,
    /// The greatest divergence from the start to a comparator, if that is finite.
    pub(crate) radius: Option<f64>,
    pub(crate) comparator: Comparator,
}

/// The dual of the user's prior, or of the default one.
pub(crate) fn dual_prior(
    regularizer: &impl Separable,
    polytope: &impl Polytope,
    prior: Option<&[f64]>,
) -> Result<Vec<f64>, Error> {
    let d = polytope.dimension();
    let weight = match polytope.size() {
        // On cycles, more weight would only circulate.
        _ if !polytope.is_hull() => 1.0 / d as f64,
        Size::Exactly(m) => m.max(1) as f64 / d as f64,
        // Above 1/e, the smallest concepts are farther away than the largest.
        Size::AtMost(m) => (m.max(1) as f64 / d as f64).min(1.0 / std::f64::consts::E),
    };
    let mut dual = vec![regularizer.dual(weight); d];
    if let Some(prior) = prior {
        bregman::Error::check_length(prior, d)?;
        regularizer.mirror_map(prior, &mut dual)?;
    }
    Ok(dual)
}

impl Geometry {
    /// Measures the polytope from an iterate that has not moved yet.
    pub(crate) fn of<R: Separable, P: Polytope + Project<R>>(
        start: &Iterate<R, P>,
    ) -> Result<Self, Error> {
        let barred = start.prior.contains(&f64::NEG_INFINITY);
        Ok(Self {
            d: start.prior.len(),
            size: Some(start.set.size()),
            hull: start.set.is_hull(),
            radius: radius(start)?,
            comparator: if barred { Comparator::WithinPrior } else { Comparator::BestConcept },
        })
    }

    /// Whether a constant may be taken off a round's losses without changing which concept is best.
    pub(crate) fn can_shift(&self) -> bool {
        matches!(self.size, Some(Size::Exactly(_)))
    }

    /// The width of the losses between `low` and `high`, after shifting them if that is allowed.
    pub(crate) fn scale(&self, low: f64, high: f64) -> f64 {
        if self.can_shift() { high - low } else { high.max(-low) }.max(0.0)
    }

    /// A limit on the Euclidean distance between two concepts.
    pub(crate) fn diameter(&self) -> Option<f64> {
        let differences = match self.size? {
            Size::Exactly(m) => 2 * m.min(self.d.saturating_sub(m)),
            Size::AtMost(m) => self.d.min(2 * m),
        };
        Some((differences as f64).sqrt())
    }

    /// The theorem for losses of scale 1 that are at least `low`, if there is one.
    pub(crate) fn tradeoff(&self, family: Family, radius: f64, low: f64) -> Option<Tradeoff> {
        match (family, self.size) {
            (Family::Euclidean, size) => {
                Tradeoff::euclidean(radius, self.d, size.unwrap_or(Size::AtMost(self.d))).ok()
            }
            (Family::Entropy, Some(size)) if self.hull => Tradeoff::entropy(radius, size).ok(),
            (Family::Tsallis, Some(size)) if self.hull && (low >= 0.0 || self.can_shift()) => {
                Tradeoff::tsallis(radius, size).ok()
            }
            _ => None,
        }
    }
}

/// The most by which R(u) − ⟨prior, u⟩ rises from the start to a concept. On 0/1 vectors that is a
/// linear function, so the oracle finds it.
fn radius<R: Separable, P: Polytope>(start: &Iterate<R, P>) -> Result<Option<f64>, Error> {
    let (r, prior) = (&start.regularizer, &start.prior);
    let (at_zero, at_one) = (r.term(0.0), r.term(1.0));
    if !at_zero.is_finite() {
        return Ok(None);
    }
    // The radius is a difference of sums over the prior's dual, and must not drown in their rounding.
    let largest =
        prior.iter().filter(|dual| dual.is_finite()).fold(0.0, |most, dual| dual.abs().max(most));
    require(
        largest <= 1e8,
        "the prior's largest dual value",
        largest,
        "at most 1e8: bring the prior nearer to the polytope",
    )?;
    let allowed = prior.iter().zip(&start.now.w).filter(|(prior, _)| prior.is_finite());
    let at_start: f64 = allowed.map(|(prior, &w)| r.term(w) - at_zero - prior * w).sum();
    let mut cost: Vec<f64> = prior.iter().map(|prior| prior + at_zero - at_one).collect();
    let prohibitive =
        1.0 + 2.0 * cost.iter().filter(|c| c.is_finite()).map(|c| c.abs()).sum::<f64>();
    cost.iter_mut().filter(|cost| cost.is_infinite()).for_each(|cost| *cost = prohibitive);
    let least: f64 = if start.set.is_hull() {
        checked_argmin(&start.set, &cost)?.iter().map(|&i| cost[i]).sum()
    } else {
        // The longest path is out of reach, so take the m costliest edges, path or not.
        cost.sort_unstable_by(f64::total_cmp);
        cost.iter().take(start.set.size().most()).map(|cost| cost.min(0.0)).sum()
    };
    Ok(Some(-least - at_start).filter(|radius| radius.is_finite()).map(|radius| radius.max(0.0)))
}
