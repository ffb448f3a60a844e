//! What every step of the comparison works with.

use benches::random::Generator;

use crate::python::Python;
use crate::table::Table;

pub struct Bench {
    pub python: Python,
    pub rng: Generator,
    /// Whether to take the sizes between the usual ones.
    pub between: bool,
    pub table: Table,
}

impl Bench {
    pub fn sizes(&self, usual: &[usize]) -> Vec<usize> {
        // Odd, so that no vector loop comes out even.
        let middle = |pair: &[usize]| (pair[0] * pair[1]).isqrt() | 1;
        if self.between { usual.windows(2).map(middle).collect() } else { usual.to_vec() }
    }
}
