//! The checks that we run on our own polytopes, for you to run on yours.
//!
//! ```
//! use decompose::polytopes::{MSet, bregman::Entropy};
//!
//! decompose::conformance::check(&MSet::exactly(6, 2)?, &Entropy)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use bregman::Separable;
use bregman::vector::dot;
use polytopes::{Membership, Project, Workspace, checked_argmin};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::{Decompose, Error, Mixture};

const TOLERANCE: f64 = 1e-7;
const DRAWS: usize = 1000;

/// The part of a polytope that failed a check.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// `argmin` or `size`.
    Oracle,
    /// `violation`.
    Membership,
    /// `project`.
    Projection,
    /// `decompose` or `played`.
    Decomposition,
    /// `sample`.
    Sampler,
}

/// The first check that failed.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{part:?}: {reason}")]
pub struct Failure {
    /// The part at fault, given that those before it are right.
    pub part: Part,
    /// What went wrong, and on which input.
    pub reason: String,
}

/// Checks a polytope's oracle, membership, projection under `regularizer`, mixtures and samples
/// against each other, on seeded random inputs. Use an instance of some tens of components.
///
/// An oracle that never returns some of your concepts describes a smaller polytope, and may pass. Nor
/// does a pass prove that no constraint is missing.
pub fn check<R, P>(polytope: &P, regularizer: &R) -> Result<(), Failure>
where
    R: Separable,
    P: Decompose + Membership + Project<R>,
{
    let blame = |part| move |Reason(reason)| Failure { part, reason };
    let mut checker = Checker { polytope, rng: Xoshiro256PlusPlus::seed_from_u64(0) };
    let concepts = checker.oracle().map_err(blame(Part::Oracle))?;
    checker.membership(&concepts).map_err(blame(Part::Membership))?;
    checker.refusal(regularizer).map_err(blame(Part::Projection))?;
    checker.reach(regularizer).map_err(blame(Part::Projection))?;
    let mut workspace = Workspace::default();
    for scale in [0.0, 1.0, 1.0, 3.0, 3.0, 10.0, 50.0, 1000.0] {
        let w = checker
            .projection(regularizer, scale, &mut workspace)
            .map_err(blame(Part::Projection))?;
        let played = checker.decomposition(&w).map_err(blame(Part::Decomposition))?;
        checker.sampler(&w, &played).map_err(blame(Part::Sampler))?;
    }
    Ok(())
}

struct Reason(String);

impl From<Error> for Reason {
    fn from(error: Error) -> Self {
        Self(error.to_string())
    }
}

macro_rules! ensure {
    ($holds:expr, $($reason:tt)*) => {
        let holds: bool = $holds;
        if !holds {
            return Err(Reason(format!($($reason)*)));
        }
    };
}

struct Checker<'a, P> {
    polytope: &'a P,
    rng: Xoshiro256PlusPlus,
}

impl<P: Decompose + Membership> Checker<'_, P> {
    /// Costs up to `scale`, of either sign if the polytope allows that.
    fn costs(&mut self, scale: f64) -> Vec<f64> {
        let lowest = if self.polytope.is_hull() { -self.rng.random::<f64>() } else { 0.0 };
        (0..self.polytope.dimension())
            .map(|_| scale * (lowest + self.rng.random::<f64>()))
            .collect()
    }

    fn vertex(&self, concept: &[usize]) -> Result<Vec<f64>, Reason> {
        let vertex = Mixture::from_weights(vec![(1.0, concept.to_vec())])
            .marginals(self.polytope.dimension());
        ensure!(
            dot(&vertex, &vertex) == concept.len() as f64,
            "{concept:?} repeats a component, or has one out of range"
        );
        Ok(vertex)
    }

    fn concept(&self, concept: &[usize]) -> Result<(), Reason> {
        let vertex = self.vertex(concept)?;
        let simple = self.polytope.played(&vertex)? == vertex;
        ensure!(
            simple && self.polytope.contains(&vertex, TOLERANCE),
            "{concept:?} is not a concept"
        );
        Ok(())
    }

    /// No answer may be beaten by the answer to another cost.
    fn oracle(&mut self) -> Result<Vec<Vec<usize>>, Reason> {
        let costs: Vec<Vec<f64>> =
            (0..200).map(|k| self.costs([1.0, 1e-6, 1e6, 1.0][k % 4])).collect();
        let concepts = costs
            .iter()
            .map(|cost| checked_argmin(self.polytope, cost))
            .collect::<Result<Vec<_>, _>>()?;
        let vertices =
            concepts.iter().map(|concept| self.vertex(concept)).collect::<Result<Vec<_>, _>>()?;
        for ((cost, concept), vertex) in costs.iter().zip(&concepts).zip(&vertices) {
            let least = dot(cost, vertex) - 1e-12 * dot(cost, cost).sqrt();
            for (rival, vertex) in concepts.iter().zip(&vertices) {
                ensure!(
                    dot(cost, vertex) >= least,
                    "it chose {concept:?}, but {rival:?} is cheaper, for {cost:?}"
                );
            }
        }
        Ok(concepts)
    }

    fn membership(&self, concepts: &[Vec<usize>]) -> Result<(), Reason> {
        for concept in concepts {
            self.concept(concept)?;
        }
        let vertex = self.vertex(&concepts[0])?;
        for (i, value) in (0..vertex.len()).flat_map(|i| [(i, -0.1), (i, 1.1)]) {
            let mut outside = vertex.clone();
            outside[i] = value;
            ensure!(!self.polytope.contains(&outside, TOLERANCE), "it accepts {outside:?}");
        }
        Ok(())
    }

    fn refusal<R>(&self, regularizer: &R) -> Result<(), Reason>
    where
        P: Project<R>,
    {
        let d = self.polytope.dimension();
        for mut theta in [vec![-1.0; d + 1], vec![f64::NAN; d.max(1)]] {
            let mut w = vec![7.0; d];
            let refused = self
                .polytope
                .project(regularizer, &mut theta, &mut w, &mut Workspace::default())
                .is_err();
            ensure!(
                refused && w == vec![7.0; d],
                "it must refuse a wrong length or a NaN, and write nothing"
            );
        }
        Ok(())
    }

    /// No point of the hull is cheaper than every concept. Steep costs on a few components push the
    /// projection against one face after the other.
    fn reach<R: Separable>(&mut self, r: &R) -> Result<(), Reason>
    where
        P: Project<R>,
    {
        let d = if self.polytope.is_hull() { self.polytope.dimension() } else { 0 };
        for probe in 0..(8 * d * d).min(20_000) {
            let mut cost = vec![0.0; d];
            for _ in 0..[2, 2, 3, 4, 6, d][probe % 6] {
                cost[self.rng.random_range(0..d)] = if self.rng.random() { 1.0 } else { -1.0 };
            }
            let mut theta: Vec<f64> = cost.iter().map(|cost| r.dual(0.25) - 20.0 * cost).collect();
            let mut w = cost.clone();
            self.polytope.project(r, &mut theta, &mut w, &mut Workspace::default())?;
            let least = dot(&cost, &self.vertex(&checked_argmin(self.polytope, &cost)?)?);
            ensure!(
                dot(&cost, &w) >= least - TOLERANCE,
                "a constraint is missing, or the oracle is not optimal: {w:?} is cheaper than its answer for {cost:?}"
            );
        }
        Ok(())
    }

    /// The answer must be inside, match its dual, and have no concept downhill from it.
    fn projection<R: Separable>(
        &mut self,
        r: &R,
        scale: f64,
        workspace: &mut Workspace,
    ) -> Result<Vec<f64>, Reason>
    where
        P: Project<R>,
    {
        let center = r.dual(0.25);
        let theta: Vec<f64> = self.costs(scale).iter().map(|cost| center - cost).collect();
        let [mut dual, mut w, mut alone] = [(); 3].map(|()| theta.clone());
        self.polytope.project(r, &mut dual, &mut w, workspace)?;
        ensure!(self.polytope.contains(&w, TOLERANCE), "{theta:?} gave {w:?}, which is outside");
        let matching =
            dual.iter().zip(&w).all(|(&dual, w)| (r.weight(dual) - w).abs() <= TOLERANCE);
        ensure!(matching, "it left {dual:?} behind, which is not the dual of {w:?}");
        self.polytope.project_weights(r, &theta, &mut alone, &mut Workspace::default())?;
        let same = alone.iter().zip(&w).all(|(a, b)| (a - b).abs() <= 10.0 * TOLERANCE);
        ensure!(same, "{theta:?} gave {w:?}, but {alone:?} from `project_weights`");
        if self.polytope.is_hull() {
            let slope =
                |(dual, theta): (&f64, &f64)| if dual.is_finite() { dual - theta } else { 0.0 };
            let gradient: Vec<f64> = dual.iter().zip(&theta).map(slope).collect();
            let best = self.vertex(&checked_argmin(self.polytope, &gradient)?)?;
            let gap = dot(&gradient, &w) - dot(&gradient, &best);
            ensure!(
                gap <= TOLERANCE * (1.0 + dot(&gradient, &gradient).sqrt()),
                "{theta:?} gave {w:?}, which is not the nearest point"
            );
        }
        Ok(w)
    }

    /// Returns the marginals that are played.
    fn decomposition(&self, w: &[f64]) -> Result<Vec<f64>, Reason> {
        let outside =
            |error| Reason(format!("{error}, for the projection {w:?}: is a constraint missing?"));
        let (played, mixture) =
            (self.polytope.played(w)?, self.polytope.decompose(w).map_err(outside)?);
        let total: f64 = mixture.terms.iter().map(|term| term.0.abs()).sum();
        ensure!((total - 1.0).abs() <= TOLERANCE, "the probabilities for {w:?} sum to {total}");
        for (_, concept) in &mixture.terms {
            self.concept(concept)?;
        }
        let mean = mixture.marginals(w.len());
        let close = |a: &[f64], b: &[f64]| {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| (a - b).abs() <= TOLERANCE)
        };
        let expected = close(&mean, &played) && (!self.polytope.is_hull() || close(&played, w));
        ensure!(expected, "the mixture for {w:?} has the mean {mean:?}");
        Ok(mean)
    }

    fn sampler(&mut self, w: &[f64], played: &[f64]) -> Result<(), Reason> {
        let mut samples = Vec::new();
        for _ in 0..DRAWS {
            let concept = self.polytope.sample(w, &mut self.rng)?;
            self.concept(&concept)?;
            samples.push((1.0, concept));
        }
        let rates = Mixture::from_weights(samples).marginals(w.len());
        for (i, (rate, p)) in rates.iter().zip(played).enumerate() {
            // Bernstein's inequality, for a false alarm once in 1e7 tests.
            let (surprise, variance) = (17.0 / DRAWS as f64, (p * (1.0 - p)).max(0.0));
            let allowed = (2.0 * variance * surprise).sqrt() + 2.0 * surprise / 3.0;
            ensure!(
                (rate - p).abs() <= allowed,
                "component {i} came at the rate {rate:.3}, not {p:.3}, for {w:?}"
            );
        }
        Ok(())
    }
}
