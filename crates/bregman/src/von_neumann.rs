use nalgebra::{DMatrix, SymmetricEigen};

use crate::vector::{Summary, dot};
use crate::{Entropy, Error, Regularizer, Separable};

/// The eigenvalues and eigenvectors of a symmetric matrix, which is given as a slice of n² numbers.
///
/// ```
/// let spectrum = bregman::Spectrum::of(&[2.0, 1.0, 1.0, 2.0])?;
/// assert!((spectrum.values()[1] - 3.0).abs() < 1e-14);
/// # Ok::<(), bregman::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Spectrum {
    values: Vec<f64>,
    vectors: DMatrix<f64>,
}

impl Spectrum {
    /// Decomposes `matrix`, which must be finite, and symmetric to 1e-9 of its largest entry.
    pub fn of(matrix: &[f64]) -> Result<Self, Error> {
        let n = matrix.len().isqrt().max(1);
        let largest = Summary::of_finite(matrix, n * n)?.magnitude();
        let skewed = |&i: &usize| (matrix[i] - matrix[i % n * n + i / n]).abs() > 1e-9 * largest;
        if let Some(component) = (0..n * n).find(skewed) {
            return Err(Error::Value {
                component,
                value: matrix[component],
                expected: "equal to its mirror image",
            });
        }
        // nalgebra judges convergence against the neighboring diagonal entries, which can fail inside a
        // null space. Shifted to be positive definite, the matrix has none.
        let scale = if largest > 0.0 { largest } else { 1.0 };
        let unit = DMatrix::from_column_slice(n, n, matrix) / scale;
        let shift = 1.0 + unit.norm();
        let eigen =
            SymmetricEigen::try_new(unit + DMatrix::identity(n, n) * shift, f64::EPSILON, 100 * n);
        let SymmetricEigen { eigenvalues, eigenvectors } = eigen.ok_or(Error::Eigenvalues)?;
        let eigenvalues = eigenvalues.map(|value| (value - shift) * largest);
        Summary::of_finite(eigenvalues.as_slice(), n).or(Err(Error::Eigenvalues))?;
        let mut order: Vec<usize> = (0..n).collect();
        order.sort_by(|&a, &b| eigenvalues[a].total_cmp(&eigenvalues[b]));
        Ok(Self {
            values: order.iter().map(|&k| eigenvalues[k]).collect(),
            vectors: eigenvectors.select_columns(&order),
        })
    }

    /// The eigenvalues, in increasing order.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The unit eigenvectors, in the same order.
    pub fn vectors(&self) -> std::slice::ChunksExact<'_, f64> {
        self.vectors.as_slice().chunks_exact(self.values.len())
    }

    /// Writes the `matrix` that has these eigenvectors, but the eigenvalues `values`.
    pub fn compose(&self, values: &[f64], matrix: &mut [f64]) -> Result<(), Error> {
        Summary::of_finite(values, self.values.len())?;
        Error::check_length(matrix, self.vectors.len())?;
        let mut scaled = self.vectors.clone();
        scaled.column_iter_mut().zip(values).for_each(|(mut column, &value)| column *= value);
        let mut product = scaled * self.vectors.transpose();
        product.fill_upper_triangle_with_lower_triangle();
        matrix.copy_from_slice(product.as_slice());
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
