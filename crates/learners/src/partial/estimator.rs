#[cfg(feature = "matrices")]
use bregman::nalgebra::{DMatrix, DVector};

use crate::{Decision, Error};

/// Turns what was seen of a decision's loss into an estimate of every component's loss.
///
/// [`Estimated`](crate::Estimated) feeds the estimates to any full-information learner.
pub trait Estimator {
    /// The chosen components' losses, or their total.
    type Seen: ?Sized;

    /// Appends (component, loss) pairs to `estimate`. The loss of any other component is 0.
    fn estimate(
        &mut self,
        decision: &Decision,
        seen: &Self::Seen,
        estimate: &mut Vec<(usize, f64)>,
    ) -> Result<(), Error>;
}

/// Divides each chosen component's loss by its probability at the draw, which is unbiased.
///
/// On a graph with cycles, our decisions carry the flow instead, as the theorem needs. The flow is
/// at least the probability, so the estimate is then too low on average.
///
/// It takes O(m) time.
///
/// ```
/// use learners::{Decision, estimators::{Estimator, ImportanceWeights}};
///
/// let mut estimate = Vec::new();
/// ImportanceWeights::default().estimate(&Decision::new(vec![1], &[0.75, 0.25])?, &[3.0], &mut estimate)?;
/// assert_eq!(estimate, [(1, 12.0)]);
/// # Ok::<(), learners::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ImportanceWeights {
    implicit: f64,
}

impl ImportanceWeights {
    /// With *implicit exploration*: divides by p + `gamma`. That shrinks the mean by p/(p + γ), and
    /// tames the tail.
    pub fn implicit(gamma: f64) -> Result<Self, Error> {
        crate::error::require(
            (0.0..f64::INFINITY).contains(&gamma),
            "gamma",
            gamma,
            "finite and at least 0",
        )?;
        Ok(Self { implicit: gamma })
    }
}

impl Estimator for ImportanceWeights {
    type Seen = [f64];

    #[inline]
    fn estimate(
        &mut self,
        decision: &Decision,
        seen: &[f64],
        estimate: &mut Vec<(usize, f64)>,
    ) -> Result<(), Error> {
        check_seen(decision, seen)?;
        let quotients =
            seen.iter().zip(decision.divisors()?).map(|(loss, p)| loss / (p + self.implicit));
        estimate.extend(decision.components().iter().copied().zip(quotients));
        Ok(())
    }
}

/// Multiplies each chosen component's loss by the number of fresh draws that it takes to choose that
/// component again. It needs no probabilities, only a way to draw.
///
/// Stopping after M draws shrinks the mean by 1 − (1 − p)^M.
///
/// Source: Neu and Bartók, *Importance Weighting Without Importance Weights* (2016).
///
/// ```
/// use learners::{Decision, estimators::{Estimator, GeometricResampling}};
///
/// let mut draws = [0, 0, 1].into_iter();
/// let mut estimator = GeometricResampling { cap: 9, redraw: || Ok(Vec::from_iter(draws.next())) };
/// let mut estimate = Vec::new();
/// estimator.estimate(&Decision::without_probabilities(vec![1]), &[2.0], &mut estimate)?;
/// assert_eq!(estimate, [(1, 6.0)]);
/// # Ok::<(), learners::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct GeometricResampling<F> {
    /// M, the most draws that are counted. 0 counts as 1.
    pub cap: u64,
    /// Draws a concept from the same distribution as the decision.
    pub redraw: F,
}

impl<F: FnMut() -> Result<Vec<usize>, Error>> Estimator for GeometricResampling<F> {
    type Seen = [f64];

    fn estimate(
        &mut self,
        decision: &Decision,
        seen: &[f64],
        estimate: &mut Vec<(usize, f64)>,
    ) -> Result<(), Error> {
        check_seen(decision, seen)?;
        let chosen = decision.components();
        let mut counts = vec![1.0; seen.len()];
        let mut missing: Vec<usize> = (0..chosen.len()).collect();
        for _ in 1..self.cap {
            if missing.is_empty() {
                break;
            }
            let mut concept = (self.redraw)()?;
            concept.sort_unstable();
            missing.retain(|&k| concept.binary_search(&chosen[k]).is_err());
            for &k in &missing {
                counts[k] += 1.0;
            }
        }
        estimate.extend((0..chosen.len()).map(|k| (chosen[k], counts[k] * seen[k])));
        Ok(())
    }
}

/// From the total y alone: P⁺C y, for C the chosen concept and P = E CC′. It is unbiased for every
/// concept's loss.
///
/// An estimate takes O(d²) time. Source: Bubeck, Cesa-Bianchi and Kakade, *Towards Minimax Policies
/// for Online Linear Optimization with Bandit Feedback* (2012).
///
/// ```
/// use learners::{Decision, estimators::{Estimator, LeastSquares}, nalgebra::DMatrix};
///
/// // Two arms, drawn with probabilities ¾ and ¼.
/// let mut estimate = Vec::new();
/// let pairs = DMatrix::from_row_slice(2, 2, &[0.75, 0.0, 0.0, 0.25]);
/// let mut estimator = LeastSquares::new(&pairs)?;
/// estimator.estimate(&Decision::without_probabilities(vec![1]), &3.0, &mut estimate)?;
/// assert!(estimate[0] == (0, 0.0) && (estimate[1].1 - 12.0).abs() < 1e-12);
/// # Ok::<(), learners::Error>(())
/// ```
#[cfg(feature = "matrices")]
#[derive(Clone, Debug)]
pub struct LeastSquares {
    spectrum: bregman::Spectrum,
    rank: usize,
}

#[cfg(feature = "matrices")]
impl LeastSquares {
    /// From P, the d × d matrix of the probability of each pair of components. It takes O(d³) time,
    /// and counts eigenvalues below 1e-12 of the largest as 0.
    pub fn new(second_moments: &DMatrix<f64>) -> Result<Self, Error> {
        let spectrum = bregman::Spectrum::of(second_moments)?;
        let noise = 1e-12 * spectrum.values().last().unwrap_or(&0.0).max(0.0);
        Ok(Self {
            rank: spectrum.values().iter().filter(|&&value| value > noise).count(),
            spectrum,
        })
    }

    /// The rank of P.
    pub fn rank(&self) -> usize {
        self.rank
    }

    /// P⁺C.
    pub(crate) fn solve(&self, concept: &[usize]) -> Vec<f64> {
        let values = self.spectrum.values();
        let mut solution = DVector::zeros(values.len());
        for (k, value) in values.iter().enumerate().rev().take(self.rank) {
            let vector = self.spectrum.vectors().column(k);
            let along: f64 = concept.iter().map(|&i| vector[i]).sum();
            solution.axpy(along / value, &vector, 1.0);
        }
        solution.data.into()
    }

    /// C′P⁺C.
    pub(crate) fn leverage(&self, concept: &[usize]) -> f64 {
        let solution = self.solve(concept);
        concept.iter().map(|&i| solution[i]).sum()
    }
}

#[cfg(feature = "matrices")]
impl Estimator for LeastSquares {
    type Seen = f64;

    fn estimate(
        &mut self,
        decision: &Decision,
        total: &f64,
        estimate: &mut Vec<(usize, f64)>,
    ) -> Result<(), Error> {
        crate::error::require(total.is_finite(), "the total", *total, "finite")?;
        if decision.components().iter().any(|&i| i >= self.spectrum.values().len()) {
            return Err(Error::ForeignDecision);
        }
        estimate
            .extend(self.solve(decision.components()).into_iter().map(|x| x * total).enumerate());
        Ok(())
    }
}

/// Checks that there is one finite loss for each chosen component, and names the component if not.
#[inline]
pub(super) fn check_seen(decision: &Decision, seen: &[f64]) -> Result<(), Error> {
    bregman::Error::check_length(seen, decision.components().len())?;
    match decision.components().iter().zip(seen).find(|(_, loss)| !loss.is_finite()) {
        Some((&component, &value)) => {
            Err(bregman::Error::Value { component, value, expected: "finite" }.into())
        }
        None => Ok(()),
    }
}
