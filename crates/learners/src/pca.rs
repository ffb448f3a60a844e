use bregman::nalgebra::{DMatrix, DVectorView};
use bregman::vector::{Summary, dot};
use bregman::{Entropy, Separable, Spectrum};
use decompose::Decompose;
use polytopes::{CappedDensities, Polytope};
use rand::Rng;

use crate::error::require;
use crate::save::Identity;
use crate::tuner::{Rule, Tuner};
use crate::{Archive, Error, Guarantee, Kind, Save};

/// The most dimensions that [`OnlinePca`] takes. A round at this size takes minutes.
const MAX_DIMENSIONS: usize = 1 << 13;

/// Online principal component analysis: keep k of n dimensions, and lose what each vector has
/// outside them, ‖x − Px‖². The vectors are not centered.
///
/// It is self-tuning Component Hedge on the eigenvalues of Σ xx′, choosing the n − k directions to
/// drop. It needs no horizon, and the vectors' scale does not matter.
/// A round costs one eigendecomposition, O(n³).
///
/// For vectors of length at most 1, its regret is at most 2√(kL\*) + 4k + 2.
///
/// Source: Warmuth and Kuzmin, *Randomized Online PCA Algorithms with Regret Bounds that are
/// Logarithmic in the Dimension* (2008).
///
/// ```
/// use learners::prelude::*;
///
/// let mut pca = OnlinePca::new(3, 1)?;
/// for _ in 0..50 {
///     pca.update(&[3.0, 0.0, 4.0])?;
/// }
/// assert!((pca.components()[0][2].abs() - 0.8).abs() < 1e-12);
/// assert!(pca.expected_loss(&[3.0, 0.0, 4.0])? < 1e-6);
/// # Ok::<(), learners::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct OnlinePca {
    /// The mixtures of the subspaces that can be dropped.
    dropped: CappedDensities,
    radius: f64,
    tuner: Tuner,
    /// Σ xx′, its eigenvectors, and the probability of dropping each.
    moments: DMatrix<f64>,
    spectrum: Spectrum,
    w: Vec<f64>,
}

impl OnlinePca {
    /// Keeps `k` of `n` dimensions, for 1 ≤ k < n ≤ 8,192.
    pub fn new(n: usize, k: usize) -> Result<Self, Error> {
        require(n <= MAX_DIMENSIONS, "the number of dimensions", n as f64, "at most 8,192")?;
        require(
            (1..n).contains(&k),
            "k",
            k as f64,
            "at least 1 and below the number of dimensions",
        )?;
        let radius = bounds::radius::m_sets(n, n - k)?;
        let moments = DMatrix::zeros(n, n);
        let dropped = CappedDensities::new(n, n - k)?;
        let tuner = Tuner::new(Rule::Gaps { radius })?;
        let w = weigh(dropped, &vec![0.0; n], 0.0)?;
        Ok(Self { dropped, radius, tuner, spectrum: Spectrum::of(&moments)?, moments, w })
    }

    /// Draws the subspace to keep in this round, as k orthonormal vectors.
    pub fn sample(&self, rng: &mut dyn Rng) -> Result<Vec<&[f64]>, Error> {
        let dropped = self.dropped.eigenvalues().sample(&self.w, rng)?;
        let kept = self
            .eigenvectors()
            .enumerate()
            .rev()
            .filter(|(i, _)| dropped.binary_search(i).is_err());
        Ok(kept.map(|(_, vector)| vector).collect())
    }

    /// The k leading components so far, the strongest first: the best fixed subspace in hindsight.
    pub fn components(&self) -> Vec<&[f64]> {
        self.eigenvectors().skip(self.dropped_count()).rev().collect()
    }

    /// The total loss of that subspace.
    pub fn best_loss(&self) -> f64 {
        self.spectrum.values()[..self.dropped_count()].iter().sum::<f64>().max(0.0)
    }

    /// The mean loss on `x` of a subspace drawn now.
    pub fn expected_loss(&self, x: &[f64]) -> Result<f64, Error> {
        Summary::of_finite(x, self.w.len())?;
        Ok(self.eigenvectors().zip(&self.w).map(|(vector, w)| w * dot(vector, x).powi(2)).sum())
    }

    /// Ends a round with its vector, and returns the round's expected loss.
    pub fn update(&mut self, x: &[f64]) -> Result<f64, Error> {
        let (loss, n) = (self.expected_loss(x)?, x.len());
        // Beyond this the step is infinite, as far as a float can tell.
        let step = self.tuner.open(n, dot(x, x), 0.0)?.min(1e150 / dot(x, x));
        let mut moments = self.moments.clone();
        let column = DVectorView::from_slice(x, n);
        moments.ger(1.0, &column, &column, 1.0);
        let spectrum = Spectrum::of(&moments)?;
        let gap = loss
            - (self.potential(spectrum.values(), step)?
                - self.potential(self.spectrum.values(), step)?);
        self.w = weigh(self.dropped, spectrum.values(), self.tuner.close(gap.min(loss))?)?;
        (self.moments, self.spectrum) = (moments, spectrum);
        self.tuner.commit();
        Ok(loss)
    }

    /// The number of vectors seen.
    pub fn rounds(&self) -> u64 {
        self.tuner.rounds()
    }

    /// What is proved about the regret so far, against the best fixed subspace.
    pub fn guarantee(&self) -> Guarantee {
        Guarantee::proved(self.tuner.regret(self.radius), Kind::EverySequence, "online PCA")
    }

    /// n − k.
    fn dropped_count(&self) -> usize {
        self.dropped.eigenvalues().size().most()
    }

    fn eigenvectors(&self) -> std::slice::ChunksExact<'_, f64> {
        self.spectrum.vectors().as_slice().chunks_exact(self.w.len())
    }

    /// The least regularized loss on these eigenvalues.
    fn potential(&self, eigenvalues: &[f64], step: f64) -> Result<f64, Error> {
        let start = self.dropped_count() as f64 / eigenvalues.len() as f64;
        let w = weigh(self.dropped, eigenvalues, step)?;
        Ok(dot(&w, eigenvalues)
            + w.iter().map(|&w| Entropy.divergence_term(w, start)).sum::<f64>() / step)
    }
}

/// The eigenvalues of the projection of −`step` Σ xx′, which has the eigenvectors of that sum.
fn weigh(dropped: CappedDensities, eigenvalues: &[f64], step: f64) -> Result<Vec<f64>, Error> {
    let mut theta: Vec<f64> = eigenvalues.iter().map(|value| -step * value).collect();
    Ok(dropped.project_eigenvalues(&mut theta)?)
}

impl Save for OnlinePca {
    fn exchange(&mut self, archive: &mut Archive) -> Result<(), Error> {
        Identity::new("online-pca", self.dropped.eigenvalues().fingerprint()?, "")
            .exchange(archive)?;
        self.tuner.exchange(archive)?;
        let mut moments = self.moments.as_slice().to_vec();
        archive.floats("moments", &mut moments)?;
        if archive.is_loading() {
            self.moments.copy_from_slice(&moments);
            self.spectrum = Spectrum::of(&self.moments)?;
            let values = Summary::of(self.spectrum.values());
            archive.ensure("moments", values.low >= -1e-6 * values.high)?;
            self.w = weigh(self.dropped, self.spectrum.values(), self.tuner.next_step())?;
        }
        Ok(())
    }
}
