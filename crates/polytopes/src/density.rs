use bregman::{Entropy, Spectrum, VonNeumann};

use crate::{Convergence, Error, MSet, Membership, Polytope, Project, Workspace};

/// The symmetric n × n matrices with eigenvalues in \[0, 1\] and trace m: the hull of the projectors
/// on m-dimensional subspaces. A matrix is a slice of n² numbers.
///
/// The projection keeps the eigenvectors, and projects the eigenvalues on the m-sets. It costs one
/// eigendecomposition, O(n³).
///
/// Source: Warmuth and Kuzmin, *Randomized Online PCA Algorithms with Regret Bounds that are
/// Logarithmic in the Dimension* (2008).
///
/// ```
/// use polytopes::{CappedDensities, Project, Workspace, bregman::VonNeumann};
///
/// let (mut theta, mut w) = ([0.0, 50.0, 50.0, 0.0], [0.0; 4]);
/// CappedDensities::new(2, 1)?.project(&VonNeumann, &mut theta, &mut w, &mut Workspace::default())?;
/// assert!(w.iter().all(|w| (w - 0.5).abs() < 1e-12));
/// # Ok::<(), polytopes::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CappedDensities {
    eigenvalues: MSet,
}

impl CappedDensities {
    /// The matrices of order `n` and trace `m`, for 1 ≤ m ≤ n.
    pub fn new(n: usize, m: usize) -> Result<Self, Error> {
        crate::polytope::check_dimension(n.saturating_mul(n))?;
        Ok(Self { eigenvalues: MSet::exactly(n, m)? })
    }

    fn spectrum(&self, matrix: &[f64]) -> Result<Spectrum, Error> {
        bregman::Error::check_length(matrix, self.eigenvalues.dimension().pow(2))?;
        Ok(Spectrum::of(matrix)?)
    }
}

impl Membership for CappedDensities {
    fn violation(&self, w: &[f64]) -> Result<f64, Error> {
        self.eigenvalues.violation(self.spectrum(w)?.values())
    }
}

impl Project<VonNeumann> for CappedDensities {
    fn project(
        &self,
        _: &VonNeumann,
        theta: &mut [f64],
        w: &mut [f64],
        workspace: &mut Workspace,
    ) -> Result<Convergence, Error> {
        bregman::Error::check_length(w, theta.len())?;
        let spectrum = self.spectrum(theta)?;
        let [mut dual, mut weights] = [(); 2].map(|()| spectrum.values().to_vec());
        let convergence = self.eigenvalues.project(&Entropy, &mut dual, &mut weights, workspace)?;
        spectrum.compose(&dual, theta)?;
        spectrum.compose(&weights, w)?;
        Ok(convergence)
    }
}
