use std::mem::MaybeUninit;

use faer::dyn_stack::MemStack;
use faer::sparse::linalg::cholesky::{
    LltRef, SymbolicCholesky, SymmetricOrdering, factorize_symbolic_cholesky,
};
use faer::sparse::{SparseColMatRef, SymbolicSparseColMat};
use faer::{Conj, MatMut, Par, Side};

use super::{Rows, new_identity};
use crate::Error;

/// The most entries that a Cholesky factor, or the work of filling its matrix, may have.
const MAX_ENTRIES: usize = 1 << 29;

/// A sparse matrix, one line after the other.
#[derive(Debug)]
struct Lines {
    starts: Vec<usize>,
    entries: Vec<(usize, f64)>,
}

impl Lines {
    /// From (line, position, value) triples.
    fn new(count: usize, mut triples: Vec<(usize, usize, f64)>) -> Self {
        triples.sort_unstable_by_key(|&(line, position, _)| (line, position));
        let starts = (0..=count).map(|line| triples.partition_point(|t| t.0 < line)).collect();
        Self { starts, entries: triples.into_iter().map(|t| (t.1, t.2)).collect() }
    }

    fn iter(&self) -> impl Iterator<Item = &[(usize, f64)]> {
        self.starts.windows(2).map(|ends| &self.entries[ends[0]..ends[1]])
    }

    /// The product with `x`.
    fn times(&self, x: &[f64]) -> impl Iterator<Item = f64> {
        self.iter().map(|line| line.iter().fold(0.0, |sum, &(i, value)| sum + value * x[i]))
    }
}

/// Any sparse constraints, solved by a Cholesky factor whose pattern is analyzed once.
#[derive(Debug)]
pub(crate) struct SparseRows {
    identity: u64,
    rows: Lines,
    columns: Lines,
    bounds: Vec<f64>,
    equalities: usize,
    /// The upper triangle of the Hessian, and its entries as linear functions of the slopes.
    pattern: SymbolicSparseColMat<usize>,
    hessian: Lines,
    analysis: SymbolicCholesky<usize>,
}

impl SparseRows {
    /// From A's (row, column, value) `entries`, no two in one place, and b, the `bounds`.
    pub(crate) fn new(
        entries: Vec<(usize, usize, f64)>,
        d: usize,
        bounds: Vec<f64>,
        equalities: usize,
    ) -> Result<Self, Error> {
        let check_size = |size: usize| {
            Error::require(size <= MAX_ENTRIES, "the factor's size", size as f64, "at most 2^29")
        };
        let n = bounds.len();
        let columns = Lines::new(d, entries.iter().map(|&(row, i, a)| (i, row, a)).collect());
        check_size(columns.iter().map(|column| column.len().pow(2) / 2).sum())?;

        let mut products = Vec::new();
        for (i, column) in columns.iter().enumerate() {
            for (k, &(right, b)) in column.iter().enumerate() {
                products.extend(column[..=k].iter().map(|&(left, a)| ((right, left), i, a * b)));
            }
        }
        let diagonal = (0..n).map(|row| (row, row));
        let mut places: Vec<_> = products.iter().map(|product| product.0).chain(diagonal).collect();
        places.sort_unstable();
        places.dedup();
        let slot = |place| places.partition_point(|&other| other < place);
        let starts = (0..=n).map(|column| slot((column, 0))).collect();
        let indices = places.iter().map(|place| place.1).collect();
        let pattern = SymbolicSparseColMat::new_checked(n, n, starts, None, indices);
        let products = products.into_iter().map(|(place, i, value)| (slot(place), i, value));
        let hessian = Lines::new(places.len(), products.collect());

        let ordering = SymmetricOrdering::Amd;
        let analysis = factorize_symbolic_cholesky(
            pattern.as_ref(),
            Side::Upper,
            ordering,
            Default::default(),
        )
        .map_err(Error::custom)?;
        check_size(analysis.len_val())?;
        let rows = Lines::new(n, entries);
        Ok(Self {
            identity: new_identity(),
            rows,
            columns,
            bounds,
            equalities,
            pattern,
            hessian,
            analysis,
        })
    }
}

#[derive(Clone, Default)]
pub(crate) struct Cholesky {
    hessian: Vec<f64>,
    lower: Vec<f64>,
    scratch: Vec<MaybeUninit<u8>>,
}

impl Rows for SparseRows {
    type Factor = Cholesky;

    fn factoring_cost(&self) -> usize {
        (self.analysis.len_val() / (3 * self.count()).max(1)).clamp(1, 12)
    }

    fn identity(&self) -> u64 {
        self.identity
    }

    fn count(&self) -> usize {
        self.bounds.len()
    }

    fn equalities(&self) -> usize {
        self.equalities
    }

    fn spread(&self, y: &[f64], dual: &[f64], moved: &mut [f64]) {
        for ((moved, dual), change) in moved.iter_mut().zip(dual).zip(self.columns.times(y)) {
            *moved = dual + change;
        }
    }

    fn excess(&self, w: &[f64], excess: &mut [f64]) {
        for ((excess, bound), value) in excess.iter_mut().zip(&self.bounds).zip(self.rows.times(w))
        {
            *excess = value - bound;
        }
    }

    fn factor(&self, slopes: &mut Vec<f64>, damping: &[f64], factor: &mut Cholesky) -> bool {
        let Cholesky { hessian, lower, scratch } = factor;
        hessian.clear();
        hessian.extend(self.hessian.times(slopes));
        for (&end, damping) in self.pattern.col_ptr()[1..].iter().zip(damping) {
            // Rows may be redundant, so each pivot needs a margin above its own rounding.
            hessian[end - 1] = hessian[end - 1] * (1.0 + 1e-13) + damping;
        }
        if lower.is_empty() {
            let factoring =
                self.analysis.factorize_numeric_llt_scratch::<f64>(Par::Seq, Default::default());
            let needed = factoring.or(self.analysis.solve_in_place_scratch::<f64>(1, Par::Seq));
            scratch.resize(needed.unaligned_bytes_required(), MaybeUninit::uninit());
            lower.resize(self.analysis.len_val(), 0.0);
        }
        let matrix = SparseColMatRef::new(self.pattern.as_ref(), hessian);
        let (stack, unregularized) = (MemStack::new(scratch), Default::default());
        self.analysis
            .factorize_numeric_llt(
                lower,
                matrix,
                Side::Upper,
                unregularized,
                Par::Seq,
                stack,
                Default::default(),
            )
            .is_ok()
    }

    fn solve(&self, factor: &mut Cholesky, x: &mut [f64]) {
        let x = MatMut::from_column_major_slice_mut(x, self.count(), 1);
        let stack = MemStack::new(&mut factor.scratch);
        LltRef::new(&self.analysis, &factor.lower).solve_in_place_with_conj(
            Conj::No,
            x,
            Par::Seq,
            stack,
        );
    }
}
