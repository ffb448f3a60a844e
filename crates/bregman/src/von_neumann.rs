use nalgebra::DMatrix;

use crate::{Entropy, Error, Regularizer, Separable, Spectrum};

/// R(W) = tr(W ln W − W), on positive semidefinite matrices.
///
/// It is [`Entropy`] of the eigenvalues, and an error names an eigenvalue by its rank from the
/// least. Its methods are those of a [`Regularizer`], with matrices in place of vectors. Each costs
/// O(n³).
///
/// ```
/// use bregman::{VonNeumann, nalgebra::DMatrix};
///
/// let pure = DMatrix::from_element(2, 2, 0.5);
/// let mixed = DMatrix::identity(2, 2) / 2.0;
/// let nats = VonNeumann.divergence(&pure, &mixed)?;
/// assert!((nats - 2f64.ln()).abs() < 1e-12);
/// # Ok::<(), bregman::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct VonNeumann;

impl VonNeumann {
    /// R(W).
    pub fn value(&self, w: &DMatrix<f64>) -> Result<f64, Error> {
        Entropy.value(Spectrum::of_semidefinite(w)?.values())
    }

    /// The gradient of R: the matrix logarithm of `w`, which must be positive definite.
    pub fn mirror_map(&self, w: &DMatrix<f64>) -> Result<DMatrix<f64>, Error> {
        let spectrum = Spectrum::of(w)?;
        Error::check_each(spectrum.values(), "a positive eigenvalue", |value| value > 0.0)?;
        let logarithms: Vec<f64> = spectrum.values().iter().map(|value| value.ln()).collect();
        spectrum.compose(&logarithms)
    }

    /// The convex conjugate, tr exp(`theta`).
    pub fn conjugate(&self, theta: &DMatrix<f64>) -> Result<f64, Error> {
        Entropy.conjugate(Spectrum::of(theta)?.values())
    }

    /// The inverse of the mirror map: the matrix exponential of `theta`.
    pub fn conjugate_map(&self, theta: &DMatrix<f64>) -> Result<DMatrix<f64>, Error> {
        let spectrum = Spectrum::of(theta)?;
        let mut weights = vec![0.0; theta.nrows()];
        Entropy.conjugate_map(spectrum.values(), &mut weights)?;
        spectrum.compose(&weights)
    }

    /// The Bregman divergence tr(U ln U − U ln W − U + W), which may be infinite.
    pub fn divergence(&self, u: &DMatrix<f64>, w: &DMatrix<f64>) -> Result<f64, Error> {
        Error::check_shape(w.shape(), u.shape())?;
        let u = Spectrum::of_semidefinite(u)?;
        let w = Spectrum::of_semidefinite(w)?;
        // These refuse a negative eigenvalue.
        Entropy.value(u.values())?;
        Entropy.value(w.values())?;

        // Each pair of eigenvalues counts by how far their vectors overlap.
        let cosines = u.vectors().transpose() * w.vectors();
        let mut divergence = 0.0;
        for (column, &w_value) in cosines.column_iter().zip(w.values()) {
            for (cosine, &u_value) in column.iter().zip(u.values()) {
                let overlap = cosine * cosine;
                // An overlap that is only rounding must not bring in an infinite term.
                if overlap > 1e-28 {
                    divergence += overlap * Entropy.divergence_term(u_value, w_value);
                }
            }
        }
        Ok(divergence)
    }

    /// The U that minimizes `step` tr(`loss` U) + D(U | `w`), with no constraint.
    pub fn proximal_step(
        &self,
        w: &DMatrix<f64>,
        loss: &DMatrix<f64>,
        step: f64,
    ) -> Result<DMatrix<f64>, Error> {
        Error::check_shape(loss.shape(), w.shape())?;
        let finite = |loss: f64| (step * loss).is_finite();
        Error::check_each(loss.as_slice(), "finite, also times the step", finite)?;
        self.conjugate_map(&(self.mirror_map(w)? - step * loss))
    }
}
