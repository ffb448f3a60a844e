use faer::{Mat, MatRef, Side};

use crate::vector::{Summary, dot};
use crate::{Entropy, Error, Regularizer, Separable};

/// The eigenvalues and eigenvectors of a symmetric matrix, which is given as a slice of n² numbers.
///
/// It takes O(n³) time.
///
/// ```
/// let spectrum = bregman::Spectrum::of(&[2.0, 1.0, 1.0, 2.0])?;
/// assert!((spectrum.values()[1] - 3.0).abs() < 1e-14);
/// # Ok::<(), bregman::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Spectrum {
    values: Vec<f64>,
    vectors: Vec<f64>,
}

impl Spectrum {
    /// Decomposes `matrix`, which must be finite, and symmetric to 1e-9 of its largest entry.
    pub fn of(matrix: &[f64]) -> Result<Self, Error> {
        let n = matrix.len().isqrt().max(1);
        let largest = Summary::of_finite(matrix, n * n)?.magnitude();
        let mut pairs = (0..n).flat_map(|i| (i + 1..n).map(move |j| (i * n + j, j * n + i)));
        let skewed =
            pairs.find(|&(upper, lower)| (matrix[upper] - matrix[lower]).abs() > 1e-9 * largest);
        if let Some((component, _)) = skewed {
            return Err(Error::Value {
                component,
                value: matrix[component],
                expected: "equal to its mirror image",
            });
        }
        // At a scale of 1, no square inside the method can overflow or vanish.
        let scale = if largest > 0.0 { largest } else { 1.0 };
        let unit = Mat::from_fn(n, n, |i, j| matrix[j * n + i] / scale);
        let eigen = unit.self_adjoint_eigen(Side::Lower).or(Err(Error::Eigenvalues))?;
        let values: Vec<f64> =
            eigen.S().column_vector().iter().map(|value| value * largest).collect();
        let mut vectors = Vec::with_capacity(n * n);
        eigen.U().col_iter().for_each(|column| vectors.extend(column.iter()));
        let finite = Summary::of_finite(&values, n).and(Summary::of_finite(&vectors, n * n));
        finite.map(|_| Self { values, vectors }).or(Err(Error::Eigenvalues))
    }

    /// The eigenvalues, in increasing order.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The unit eigenvectors, in the same order.
    pub fn vectors(&self) -> std::slice::ChunksExact<'_, f64> {
        self.vectors.chunks_exact(self.values.len())
    }

    /// Writes the `matrix` that has these eigenvectors, but the eigenvalues `values`.
    pub fn compose(&self, values: &[f64], matrix: &mut [f64]) -> Result<(), Error> {
        Summary::of_finite(values, self.values.len())?;
        Error::check_length(matrix, self.vectors.len())?;
        let n = values.len();
        let vectors = MatRef::from_column_major_slice(&self.vectors, n, n);
        let product = Mat::from_fn(n, n, |i, k| vectors[(i, k)] * values[k]) * vectors.transpose();
        for (k, entry) in matrix.iter_mut().enumerate() {
            // From one triangle, so that it is exactly symmetric.
            *entry = product[((k / n).max(k % n), (k / n).min(k % n))];
        }
        Ok(())
    }

    /// The same, with eigenvalues that only rounding has made negative set to 0.
    fn of_semidefinite(matrix: &[f64]) -> Result<Self, Error> {
        let mut spectrum = Self::of(matrix)?;
        let noise = 1e-12 * Summary::of(&spectrum.values).magnitude();
        spectrum
            .values
            .iter_mut()
            .filter(|value| (-noise..0.0).contains(*value))
            .for_each(|value| *value = 0.0);
        Ok(spectrum)
    }
}

/// R(W) = tr(W ln W − W), on positive semidefinite matrices given as slices of n² numbers.
///
/// It is [`Entropy`] of the eigenvalues, and an error names an eigenvalue by its rank from the
/// least. The divergence is tr(U ln U − U ln W − U + W). Each function costs O(n³).
///
/// ```
/// use bregman::{Regularizer, VonNeumann};
///
/// let nats = VonNeumann.divergence(&[0.5; 4], &[0.5, 0.0, 0.0, 0.5])?;
/// assert!((nats - 2f64.ln()).abs() < 1e-12);
/// # Ok::<(), bregman::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct VonNeumann;

impl Regularizer for VonNeumann {
    fn value(&self, w: &[f64]) -> Result<f64, Error> {
        Entropy.value(Spectrum::of_semidefinite(w)?.values())
    }

    fn mirror_map(&self, w: &[f64], theta: &mut [f64]) -> Result<(), Error> {
        let spectrum = Spectrum::of(w)?;
        Error::check_each(spectrum.values(), "a positive eigenvalue", |value| value > 0.0)?;
        spectrum
            .compose(&spectrum.values().iter().map(|value| value.ln()).collect::<Vec<_>>(), theta)
    }

    fn conjugate(&self, theta: &[f64]) -> Result<f64, Error> {
        Entropy.conjugate(Spectrum::of(theta)?.values())
    }

    fn conjugate_map(&self, theta: &[f64], w: &mut [f64]) -> Result<(), Error> {
        let spectrum = Spectrum::of(theta)?;
        let mut weights = spectrum.values().to_vec();
        Entropy.conjugate_map(spectrum.values(), &mut weights)?;
        spectrum.compose(&weights, w)
    }

    fn divergence(&self, u: &[f64], w: &[f64]) -> Result<f64, Error> {
        Error::check_length(w, u.len())?;
        let [u, w] = [Spectrum::of_semidefinite(u)?, Spectrum::of_semidefinite(w)?];
        Entropy.value(u.values()).and(Entropy.value(w.values()))?;
        // Each pair of eigenvalues counts by how far their vectors overlap.
        let mut divergence = 0.0;
        for (&a, left) in u.values().iter().zip(u.vectors()) {
            let overlaps =
                w.values().iter().zip(w.vectors()).map(|(&b, right)| (b, dot(left, right).powi(2)));
            let terms = overlaps
                .filter(|pair| pair.1 > 1e-28)
                .map(|(b, overlap)| overlap * Entropy.divergence_term(a, b));
            divergence += terms.sum::<f64>();
        }
        Ok(divergence)
    }
}
