use faer::diag::DiagMut;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch};
use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::linalg::svd::{ComputeSvdVectors, svd, svd_scratch};
use faer::{Accum, MatMut, MatRef, Par};
use nalgebra::{DMatrix, SymmetricEigen};

use crate::Error;
use crate::vector::Summary;

/// From this order on, faer finds the eigenvectors faster than nalgebra.
const FAER_FROM_ORDER: usize = 32;

/// The QR method needs about two steps for each eigenvalue. After this many, it has stalled.
const STEPS_PER_EIGENVALUE: usize = 5;

/// The eigenvalues and eigenvectors of a symmetric matrix.
///
/// It takes O(n³) time, on the calling thread alone.
///
/// ```
/// use bregman::{Spectrum, nalgebra::DMatrix};
///
/// let matrix = DMatrix::from_row_slice(2, 2, &[2.0, 1.0, 1.0, 2.0]);
/// let spectrum = Spectrum::of(&matrix)?;
/// assert!((spectrum.values()[1] - 3.0).abs() < 1e-14);
/// let leading = spectrum.vectors().column(1);
/// assert!((&matrix * leading - 3.0 * leading).norm() < 1e-14);
/// # Ok::<(), bregman::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Spectrum {
    values: Vec<f64>,
    vectors: DMatrix<f64>,
}

impl Spectrum {
    /// Decomposes `matrix`, which must be square, not empty, finite, and symmetric to 1e-9 of its
    /// largest entry. An error counts the entries column by column, as `matrix[component]` does.
    pub fn of(matrix: &DMatrix<f64>) -> Result<Self, Error> {
        let n = matrix.nrows().max(1);
        Error::check_shape(matrix.shape(), (n, n))?;
        let largest = Summary::of_finite(matrix.as_slice(), n * n)?.magnitude();
        check_symmetric(matrix, 1e-9 * largest)?;

        // At a scale of 1, no square inside the method can overflow or vanish.
        let scale = if largest > 0.0 { largest } else { 1.0 };
        let unit = matrix / scale;
        let small = if n < FAER_FROM_ORDER { Self::by_nalgebra(&unit) } else { None };
        let mut spectrum = small.map_or_else(|| Self::by_faer(&unit), Ok)?;
        for value in &mut spectrum.values {
            *value *= largest;
        }
        Summary::of_finite(&spectrum.values, n).or(Err(Error::Eigenvalues))?;
        Summary::of_finite(spectrum.vectors.as_slice(), n * n).or(Err(Error::Eigenvalues))?;
        Ok(spectrum)
    }

    /// The spectrum of F′F, for a square `factor` F. It comes from the singular values of F, so an
    /// eigenvalue that is 1e-18 of the largest still has seven digits, where F′F itself would have none.
    pub fn of_factor(factor: &DMatrix<f64>) -> Result<Self, Error> {
        let n = factor.nrows().max(1);
        Error::check_shape(factor.shape(), (n, n))?;
        let largest = Summary::of_finite(factor.as_slice(), n * n)?.magnitude();
        let unit = factor / if largest > 0.0 { largest } else { 1.0 };

        let mut singular_values = vec![0.0; n];
        let mut vectors = DMatrix::zeros(n, n);
        let wanted = ComputeSvdVectors::Thin;
        let scratch =
            svd_scratch::<f64>(n, n, ComputeSvdVectors::No, wanted, Par::Seq, Default::default());
        svd(
            view(&unit),
            DiagMut::from_slice_mut(&mut singular_values),
            None,
            Some(view_mut(&mut vectors).reverse_cols_mut()),
            Par::Seq,
            MemStack::new(&mut MemBuffer::new(scratch)),
            Default::default(),
        )
        .or(Err(Error::Eigenvalues))?;

        let square = |singular_value: &f64| (singular_value * largest).powi(2);
        let values: Vec<f64> = singular_values.iter().rev().map(square).collect();
        Summary::of_finite(&values, n).or(Err(Error::Eigenvalues))?;
        Summary::of_finite(vectors.as_slice(), n * n).or(Err(Error::Eigenvalues))?;
        Ok(Self { values, vectors })
    }

    /// The eigenvalues, in increasing order.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The unit eigenvectors as columns, in the same order.
    pub fn vectors(&self) -> &DMatrix<f64> {
        &self.vectors
    }

    /// The matrix that has these eigenvectors, but the eigenvalues `values`. It is exactly symmetric.
    pub fn compose(&self, values: &[f64]) -> Result<DMatrix<f64>, Error> {
        let n = self.values.len();
        Summary::of_finite(values, n)?;
        let mut scaled = self.vectors.clone();
        for (mut column, &value) in scaled.column_iter_mut().zip(values) {
            column *= value;
        }
        // faer can compute just one triangle of a product.
        let mut product = DMatrix::zeros(n, n);
        matmul(
            view_mut(&mut product),
            BlockStructure::TriangularLower,
            Accum::Replace,
            view(&scaled),
            BlockStructure::Rectangular,
            view(&self.vectors).transpose(),
            BlockStructure::Rectangular,
            1.0,
            Par::Seq,
        );
        product.fill_upper_triangle_with_lower_triangle();
        Ok(product)
    }

    /// The spectrum, with eigenvalues that only rounding has made negative set to 0.
    pub(crate) fn of_semidefinite(matrix: &DMatrix<f64>) -> Result<Self, Error> {
        let mut spectrum = Self::of(matrix)?;
        let noise = 1e-12 * Summary::of(&spectrum.values).magnitude();
        for value in &mut spectrum.values {
            if (-noise..0.0).contains(value) {
                *value = 0.0;
            }
        }
        Ok(spectrum)
    }

    /// nalgebra's method refines the rounding noise in a large null space until it underflows. Then it
    /// stalls, or its rotations lose their unit length, and there is no answer here.
    fn by_nalgebra(matrix: &DMatrix<f64>) -> Option<Self> {
        let n = matrix.nrows();
        let eigen =
            SymmetricEigen::try_new(matrix.clone(), f64::EPSILON, STEPS_PER_EIGENVALUE * n)?;
        let mut columns = eigen.eigenvectors.column_iter();
        if !columns.all(|column| (column.norm_squared() - 1.0).abs() <= 3e-14) {
            return None;
        }
        // nalgebra leaves the eigenvalues in no order.
        let mut order: Vec<usize> = (0..n).collect();
        order.sort_by(|&i, &j| eigen.eigenvalues[i].total_cmp(&eigen.eigenvalues[j]));
        Some(Self {
            values: order.iter().map(|&i| eigen.eigenvalues[i]).collect(),
            vectors: eigen.eigenvectors.select_columns(&order),
        })
    }

    /// faer's convenient methods obey a process-wide setting for threads, and panic if the user has
    /// disabled it. Its low-level functions take the setting as an argument.
    fn by_faer(matrix: &DMatrix<f64>) -> Result<Self, Error> {
        let n = matrix.nrows();
        let mut values = vec![0.0; n];
        let mut vectors = DMatrix::zeros(n, n);
        let scratch = self_adjoint_evd_scratch::<f64>(
            n,
            ComputeEigenvectors::Yes,
            Par::Seq,
            Default::default(),
        );
        self_adjoint_evd(
            view(matrix),
            DiagMut::from_slice_mut(&mut values),
            Some(view_mut(&mut vectors)),
            Par::Seq,
            MemStack::new(&mut MemBuffer::new(scratch)),
            Default::default(),
        )
        .or(Err(Error::Eigenvalues))?;
        Ok(Self { values, vectors })
    }
}

fn check_symmetric(matrix: &DMatrix<f64>, tolerance: f64) -> Result<(), Error> {
    let n = matrix.nrows();
    for column in 0..n {
        for row in column + 1..n {
            let value = matrix[(row, column)];
            if (value - matrix[(column, row)]).abs() > tolerance {
                let component = column * n + row;
                return Err(Error::Value {
                    component,
                    value,
                    expected: "equal to its mirror image",
                });
            }
        }
    }
    Ok(())
}

fn view(matrix: &DMatrix<f64>) -> MatRef<'_, f64> {
    MatRef::from_column_major_slice(matrix.as_slice(), matrix.nrows(), matrix.ncols())
}

fn view_mut(matrix: &mut DMatrix<f64>) -> MatMut<'_, f64> {
    let (rows, columns) = matrix.shape();
    MatMut::from_column_major_slice_mut(matrix.as_mut_slice(), rows, columns)
}
