use bregman::lanes::{self, masked, prelude::*, splat, sweep};
use bregman::{Separable, vectorized};

use super::Rows;

/// Multipliers, and all that follows from them.
#[derive(Clone, Default)]
pub(super) struct Point {
    pub(super) y: Vec<f64>,
    /// θ + A′y. It is moved by each step, never recomputed, so a huge θ costs it no digits.
    pub(super) dual: Vec<f64>,
    pub(super) w: Vec<f64>,
    pub(super) slopes: Vec<f64>,
    pub(super) excess: Vec<f64>,
    /// The most by which an optimality condition is broken.
    pub(super) residual: f64,
    pub(super) heaviest: f64,
}

impl Point {
    pub(super) fn new(d: usize, rows: usize) -> Self {
        let [dual, w, slopes] = [d; 3].map(|length| vec![0.0; length]);
        let [y, excess] = [rows; 2].map(|length| vec![0.0; length]);
        Self { y, dual, w, slopes, excess, residual: f64::INFINITY, heaviest: 0.0 }
    }

    /// Gives a clipped weight some slope if it is about to return. With none, news of an imbalance
    /// would travel one edge in each step. The help fades with the residual.
    pub(super) fn soften(&mut self, r: &impl Separable) {
        let (floor, width) = (r.dual(0.0), 0.2 * self.residual.min(1.0));
        if floor.is_finite() {
            for (slope, dual) in self.slopes.iter_mut().zip(&self.dual) {
                let soft = r.slope(0.0) * (width / (width + (floor - dual))).powi(2);
                *slope = if *dual < floor { soft } else { *slope };
            }
        }
    }

    /// Computes the rest from `dual` and `y`.
    ///
    /// Above the weight `ceiling`, the map from dual values to weights goes on as a straight line.
    /// That moves no solution below the ceiling, and a wild step can then neither overflow nor
    /// leave the regularizer's domain.
    pub(super) fn evaluate(&mut self, rows: &impl Rows, r: &impl Separable, ceiling: f64) {
        let (floor, knee, steepest) = (r.dual(0.0), r.dual(ceiling), r.slope(ceiling));
        let Self { dual, w, slopes, .. } = self;
        self.heaviest = vectorized!(simd => {
            let mut heaviest = splat(simd, 0.0);
            sweep(simd, [dual], [w, slopes], #[inline(always)] |[dual], [w, slope], _| {
                let curved = r.weight_lanes(dual.max(floor).min(knee));
                *slope = masked(dual.simd_ge(floor), lanes::map(curved, |w| r.slope(w)));
                // Written so that a NaN reaches the weight.
                *w = curved + masked(!dual.simd_le(knee), (dual - knee) * steepest);
                heaviest = heaviest.max(*w);
            });
            heaviest.reduce_max()
        });
        rows.excess(&self.w, &mut self.excess);
        let (equal, unequal) = self.excess.split_at(rows.equalities());
        let equal = bregman::vector::Summary::of(equal);
        // An inequality's multiplier is at most 0, and is 0 unless the row is tight.
        let unequal = unequal.iter().zip(&self.y[rows.equalities()..]);
        let worst = unequal.fold(equal.magnitude(), |worst, (g, &y)| worst.max(g.max(y).abs()));
        self.residual = if (equal.sum + self.heaviest).is_finite() { worst } else { f64::INFINITY };
    }
}
