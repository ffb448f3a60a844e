use std::sync::Arc;

use super::cholesky::{Analysis, Cholesky, check_size};
use super::{Rows, new_identity};
use crate::Error;

/// With fewer rows, choosing among them costs more than it saves.
const MANY_ROWS: usize = 400;
/// The rings of neighbors that a working set takes in, so that it lasts while the weight moves.
const MARGIN: usize = 2;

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

    /// One entry of the product with `x`.
    #[inline]
    fn entry(&self, line: usize, x: &[f64]) -> f64 {
        product(&self.entries[self.starts[line]..self.starts[line + 1]], x)
    }

    fn iter(&self) -> impl Iterator<Item = &[(usize, f64)]> {
        self.starts.windows(2).map(|ends| &self.entries[ends[0]..ends[1]])
    }

    /// The product with `x`.
    fn times(&self, x: &[f64]) -> impl Iterator<Item = f64> {
        self.iter().map(|line| product(line, x))
    }
}

#[inline]
fn product(line: &[(usize, f64)], x: &[f64]) -> f64 {
    line.iter().fold(0.0, |sum, &(i, value)| sum + value * x[i])
}

/// Any sparse constraints, solved by a Cholesky factor whose pattern is analyzed once.
///
/// Once the weight has gathered on a small part of them, only that *working set* is factored. In the
/// other rows the damping dwarfs the Hessian, so they are solved by their diagonal.
#[derive(Debug)]
pub(crate) struct SparseRows {
    identity: u64,
    rows: Lines,
    columns: Lines,
    bounds: Vec<f64>,
    equalities: usize,
    /// The (column, row) places of the Hessian's upper triangle, in order; its entries there, as
    /// linear functions of the slopes; and which of them are on the diagonal.
    places: Vec<(usize, usize)>,
    hessian: Lines,
    diagonal: Vec<usize>,
    analysis: Arc<Analysis>,
}

impl SparseRows {
    /// From A's (row, column, value) `entries`, no two in one place, and b, the `bounds`.
    pub(crate) fn new(
        entries: Vec<(usize, usize, f64)>,
        d: usize,
        bounds: Vec<f64>,
        equalities: usize,
    ) -> Result<Self, Error> {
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
        let products = products.into_iter().map(|(place, i, value)| (slot(place), i, value));
        let hessian = Lines::new(places.len(), products.collect());
        Ok(Self {
            identity: new_identity(),
            rows: Lines::new(n, entries),
            columns,
            bounds,
            equalities,
            hessian,
            diagonal: (0..n).map(|row| slot((row, row))).collect(),
            analysis: Arc::new(Analysis::new(&places, &vec![true; n])?),
            places,
        })
    }

    /// The analysis to use in place of the `last`, when these rows are `heavy`.
    fn working_set(&self, mut heavy: Vec<bool>, last: Option<Arc<Analysis>>) -> Arc<Analysis> {
        let count = heavy.iter().filter(|&&heavy| heavy).count();
        if count == 0 || 2 * count > heavy.len() {
            return self.analysis.clone();
        }
        let serves = |last: &Arc<Analysis>| {
            let held = last.rows.iter().filter(|&&row| heavy[row]).count();
            held == count && (2 * count >= last.heavy || last.rows.len() < MANY_ROWS)
        };
        last.filter(serves).unwrap_or_else(|| {
            for _ in 0..MARGIN {
                let inner = heavy.clone();
                for &(a, b) in self.places.iter().filter(|&&(a, b)| inner[a] != inner[b]) {
                    (heavy[a], heavy[b]) = (true, true);
                }
            }
            let analysis = Analysis::new(&self.places, &heavy);
            analysis.map_or_else(|_| self.analysis.clone(), |part| Arc::new(part.made_for(count)))
        })
    }
}

impl Rows for SparseRows {
    type Factor = Cholesky;

    fn worth(&self, factor: &Cholesky) -> usize {
        (factor.entries() / (3 * self.count()).max(1)).clamp(1, 12)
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

    fn factor(&self, slopes: &[f64], damping: &[f64], factor: &mut Cholesky) -> bool {
        factor.pivots.clear();
        factor.pivots.extend(self.diagonal.iter().map(|&slot| self.hessian.entry(slot, slopes)));
        let analysis = if self.count() < MANY_ROWS {
            self.analysis.clone()
        } else {
            let rows = factor.pivots.iter().zip(damping);
            let heavy = rows.map(|(pivot, damping)| *pivot > 0.01 * damping).collect();
            self.working_set(heavy, factor.analysis.take())
        };
        for (pivot, damping) in factor.pivots.iter_mut().zip(damping) {
            // Rows may be redundant, so each pivot needs a margin above its own rounding.
            *pivot = *pivot * (1.0 + 1e-13) + damping;
        }
        factor.factor(analysis, |slot| self.hessian.entry(slot, slopes))
    }

    fn solve(&self, factor: &mut Cholesky, x: &mut [f64]) {
        factor.solve(x);
    }
}
