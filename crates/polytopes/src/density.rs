use bregman::nalgebra::DMatrix;
use bregman::{Entropy, Spectrum};

use crate::offset::common_offset;
use crate::{Error, MSet, Membership, Polytope, Project, Workspace};

/// The symmetric n × n matrices with eigenvalues in \[0, 1\] and trace m: the hull of the projectors
/// on m-dimensional subspaces.
///
/// The projection is that of [`VonNeumann`](bregman::VonNeumann). It keeps the eigenvectors, and
/// projects the eigenvalues on the m-sets. It costs one eigendecomposition, O(n³).
///
/// Source: Warmuth and Kuzmin, *Randomized Online PCA Algorithms with Regret Bounds that are
/// Logarithmic in the Dimension* (2008).
///
/// ```
/// use polytopes::{CappedDensities, nalgebra::DMatrix};
///
/// let mut theta = DMatrix::from_row_slice(2, 2, &[0.0, 50.0, 50.0, 0.0]);
/// let w = CappedDensities::new(2, 1)?.project(&mut theta)?;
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

    /// The set in which the eigenvalues lie. A concept of it picks the eigenvectors of a subspace.
    pub fn eigenvalues(&self) -> MSet {
        self.eigenvalues
    }

    /// Returns the matrix W of the set that minimizes tr(W ln W − `theta` W), and replaces `theta`
    /// by ln W. After an error, `theta` is as it was.
    pub fn project(&self, theta: &mut DMatrix<f64>) -> Result<DMatrix<f64>, Error> {
        // The trace is fixed, so a multiple of the identity would only cost the eigenvectors digits.
        let mut centered = theta.clone();
        if centered.is_square() {
            let diagonal = theta.diagonal();
            let offset = common_offset(self.eigenvalues.size(), diagonal.as_slice(), &[]);
            centered.set_diagonal(&diagonal.add_scalar(-offset));
        }
        let spectrum = self.spectrum(&centered)?;
        let mut dual = spectrum.values().to_vec();
        let weights = self.project_eigenvalues(&mut dual)?;
        let w = spectrum.compose(&weights)?;
        *theta = spectrum.compose(&dual)?;
        Ok(w)
    }

    /// The same projection in O(n) time, for a caller who keeps the eigenvectors. It takes the
    /// eigenvalues of `theta` in any order, returns those of W, and leaves those of ln W.
    pub fn project_eigenvalues(&self, theta: &mut [f64]) -> Result<Vec<f64>, Error> {
        let mut weights = vec![0.0; self.eigenvalues.dimension()];
        self.eigenvalues.project(&Entropy, theta, &mut weights, &mut Workspace::default())?;
        Ok(weights)
    }

    /// The most by which the eigenvalues of `w` break a constraint of the set.
    pub fn violation(&self, w: &DMatrix<f64>) -> Result<f64, Error> {
        self.eigenvalues.violation(self.spectrum(w)?.values())
    }

    /// Whether `w` is in the set, to within `tolerance`.
    pub fn contains(&self, w: &DMatrix<f64>, tolerance: f64) -> bool {
        self.violation(w).is_ok_and(|violation| violation <= tolerance)
    }

    fn spectrum(&self, matrix: &DMatrix<f64>) -> Result<Spectrum, Error> {
        let n = self.eigenvalues.dimension();
        bregman::Error::check_shape(matrix.shape(), (n, n))?;
        Ok(Spectrum::of(matrix)?)
    }
}
