use bregman::vector::{add_scaled, dot};

/// More than this many would cost more than they correct.
const MEMORY: usize = 8;

/// Corrects an old factor by how the excess has answered to the steps since, as in L-BFGS.
#[derive(Clone, Default)]
pub(super) struct Secants {
    /// A step, the change in the excess, and their inner product.
    pairs: Vec<(Vec<f64>, Vec<f64>, f64)>,
}

impl Secants {
    pub(super) fn clear(&mut self) {
        self.pairs.clear();
    }

    pub(super) fn record(&mut self, step: &[f64], before: &[f64], after: &[f64]) {
        let change: Vec<f64> =
            after.iter().zip(before).map(|(after, before)| after - before).collect();
        let curvature = dot(step, &change);
        if curvature > 0.0 {
            self.pairs.drain(..(self.pairs.len() + 1).saturating_sub(MEMORY));
            self.pairs.push((step.to_vec(), change, curvature));
        }
    }

    /// Replaces the right-hand side `x` by the solution, given a way to `solve` with the old factor.
    pub(super) fn solve(&self, x: &mut [f64], solve: impl FnOnce(&mut [f64])) {
        let mut shares = [0.0; MEMORY];
        for ((step, change, curvature), share) in self.pairs.iter().zip(&mut shares).rev() {
            *share = dot(step, x) / curvature;
            add_scaled(x, -*share, change);
        }
        solve(x);
        for ((step, change, curvature), share) in self.pairs.iter().zip(shares) {
            add_scaled(x, share - dot(change, x) / curvature, step);
        }
    }
}
