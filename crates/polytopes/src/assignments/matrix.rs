//! nalgebra stores a matrix column by column, but the components run row by row, or follow a list
//! of pairs. So `matrix.as_slice()` is in the wrong order, and these methods convert.

use bregman::nalgebra::{DMatrix, Dim, Matrix, RawStorage};

use super::Assignments;
use crate::polytope::check_dimension;
use crate::{Error, Polytope};

impl Assignments {
    /// Reads a nalgebra matrix that has a row for each slot and a column for each item, and returns
    /// a number for each component. The entries of forbidden pairs are ignored.
    ///
    /// Use this for costs, losses and dual points. Do not pass `matrix.as_slice()`, which runs
    /// column by column.
    ///
    /// ```
    /// use polytopes::{Assignments, Polytope, nalgebra::DMatrix};
    ///
    /// let top_two = Assignments::new(2, 3)?;
    /// let costs = DMatrix::from_row_slice(2, 3, &[9.0, 9.0, 1.0, 1.0, 9.0, 9.0]);
    /// let best = top_two.argmin(&top_two.flatten(&costs)?)?;
    /// assert_eq!([top_two.pairs()[best[0]], top_two.pairs()[best[1]]], [(0, 2), (1, 0)]);
    /// # Ok::<(), polytopes::Error>(())
    /// ```
    pub fn flatten<R: Dim, C: Dim, S: RawStorage<f64, R, C>>(
        &self,
        matrix: &Matrix<f64, R, C, S>,
    ) -> Result<Vec<f64>, Error> {
        bregman::Error::check_shape(matrix.shape(), (self.slots(), self.items()))?;
        Ok(self.pairs().iter().map(|&pair| matrix[pair]).collect())
    }

    /// The weights `w` of the components, as a matrix with a row for each slot and a column for each
    /// item. A forbidden pair gets 0, and a pair that is listed twice gets the sum.
    pub fn to_matrix(&self, w: &[f64]) -> Result<DMatrix<f64>, Error> {
        bregman::Error::check_length(w, self.dimension())?;
        check_dimension(self.slots().saturating_mul(self.items()))?;
        let mut matrix = DMatrix::zeros(self.slots(), self.items());
        for (&pair, weight) in self.pairs().iter().zip(w) {
            matrix[pair] += weight;
        }
        Ok(matrix)
    }
}
