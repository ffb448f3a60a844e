//! A sparse Cholesky factor of some of a symmetric matrix's rows. The others keep only their diagonal.

use std::mem::MaybeUninit;
use std::sync::Arc;

use faer::dyn_stack::MemStack;
use faer::sparse::linalg::cholesky::{
    LltRef, SymbolicCholesky, SymmetricOrdering, factorize_symbolic_cholesky,
};
use faer::sparse::{SparseColMatRef, SymbolicSparseColMat};
use faer::{Conj, MatMut, Par, Side};

use crate::Error;

/// Limits the entries of a factor, or the work of filling its matrix.
pub(super) fn check_size(size: usize) -> Result<(), Error> {
    Error::require(size <= 1 << 29, "the factor's size", size as f64, "at most 2^29")
}

/// What depends only on the pattern.
#[derive(Debug)]
pub(super) struct Analysis {
    pub(super) rows: Vec<usize>,
    /// How many of them had weight when they were chosen.
    pub(super) heavy: usize,
    /// Their upper triangle, and where each of its entries is among all places.
    pattern: SymbolicSparseColMat<usize>,
    slots: Vec<usize>,
    symbolic: SymbolicCholesky<usize>,
}

impl Analysis {
    /// Of the `chosen` rows, from the sorted (column, row) `places` of the whole upper triangle.
    pub(super) fn new(places: &[(usize, usize)], chosen: &[bool]) -> Result<Self, Error> {
        let rows: Vec<usize> = (0..chosen.len()).filter(|&row| chosen[row]).collect();
        let mut rank = vec![0; chosen.len()];
        rows.iter().enumerate().for_each(|(k, &row)| rank[row] = k);
        let within = |&slot: &usize| chosen[places[slot].0] && chosen[places[slot].1];
        let slots: Vec<usize> = (0..places.len()).filter(within).collect();
        // Each column ends on its diagonal.
        let ends = (1..=slots.len()).filter(|&k| places[slots[k - 1]].0 == places[slots[k - 1]].1);
        let (n, starts) = (rows.len(), [0].into_iter().chain(ends).collect());
        let indices = slots.iter().map(|&slot| rank[places[slot].1]).collect();
        let pattern = SymbolicSparseColMat::new_checked(n, n, starts, None, indices);
        let options = Default::default();
        let symbolic = factorize_symbolic_cholesky(
            pattern.as_ref(),
            Side::Upper,
            SymmetricOrdering::Amd,
            options,
        )
        .map_err(Error::custom)?;
        check_size(symbolic.len_val())?;
        Ok(Self { heavy: n, rows, pattern, slots, symbolic })
    }

    pub(super) fn made_for(self, heavy: usize) -> Self {
        Self { heavy, ..self }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Cholesky {
    /// The diagonal of every row.
    pub(super) pivots: Vec<f64>,
    pub(super) analysis: Option<Arc<Analysis>>,
    values: Vec<f64>,
    lower: Vec<f64>,
    scratch: Vec<MaybeUninit<u8>>,
}

impl Cholesky {
    pub(super) fn entries(&self) -> usize {
        self.lower.len()
    }

    /// Factors the matrix with the `pivots` and this `entry` at each other place. False if rounding
    /// spoils that.
    pub(super) fn factor(&mut self, analysis: Arc<Analysis>, entry: impl Fn(usize) -> f64) -> bool {
        let Analysis { rows, pattern, slots, symbolic, .. } = &**self.analysis.insert(analysis);
        self.values.clear();
        for (ends, &row) in pattern.col_ptr().windows(2).zip(rows) {
            self.values.extend(slots[ends[0]..ends[1] - 1].iter().map(|&slot| entry(slot)));
            self.values.push(self.pivots[row]);
        }
        let needed = symbolic.factorize_numeric_llt_scratch::<f64>(Par::Seq, Default::default());
        let needed = needed.or(symbolic.solve_in_place_scratch::<f64>(1, Par::Seq));
        self.scratch.resize(needed.unaligned_bytes_required(), MaybeUninit::uninit());
        self.lower.resize(symbolic.len_val(), 0.0);
        let matrix = SparseColMatRef::new(pattern.as_ref(), &self.values);
        let (lower, stack) = (&mut self.lower, MemStack::new(&mut self.scratch));
        let (unregularized, tuning) = Default::default();
        symbolic
            .factorize_numeric_llt(
                lower,
                matrix,
                Side::Upper,
                unregularized,
                Par::Seq,
                stack,
                tuning,
            )
            .is_ok()
    }

    /// Replaces the right-hand side `x` by the solution.
    pub(super) fn solve(&mut self, x: &mut [f64]) {
        let Some(Analysis { rows, symbolic, .. }) = self.analysis.as_deref() else { return };
        self.values.clear();
        self.values.extend(rows.iter().map(|&row| x[row]));
        let part = MatMut::from_column_major_slice_mut(&mut self.values, rows.len(), 1);
        let (factor, stack) =
            (LltRef::new(symbolic, &self.lower), MemStack::new(&mut self.scratch));
        factor.solve_in_place_with_conj(Conj::No, part, Par::Seq, stack);
        if rows.len() < x.len() {
            x.iter_mut().zip(&self.pivots).for_each(|(x, pivot)| *x /= pivot);
        }
        rows.iter().zip(&self.values).for_each(|(&row, &value)| x[row] = value);
    }
}
