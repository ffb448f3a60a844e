use bregman::lanes::{self, masked, prelude::*, splat, sweep};
use bregman::{Separable, vectorized};

/// Multipliers, and all that follows from them.
#[derive(Clone, Default)]
pub(super) struct Point {
    pub(super) y: Vec<f64>,
    /// θ + A′y. It is moved by each step, never recomputed, so a huge θ costs it no digits.
    pub(super) dual: Vec<f64>,
    pub(super) w: Vec<f64>,
    /// The derivative of each weight in its dual value.
    pub(super) slopes: Vec<f64>,
    /// Aw − b.
    pub(super) excess: Vec<f64>,
    /// The most by which an optimality condition is broken.
    pub(super) residual: f64,
    /// The greatest weight.
    pub(super) heaviest: f64,
}

impl Point {
    pub(super) fn new(d: usize, rows: usize) -> Self {
        Self {
            y: vec![0.0; rows],
            dual: vec![0.0; d],
            w: vec![0.0; d],
            slopes: vec![0.0; d],
            excess: Vec::new(),
            residual: f64::INFINITY,
            heaviest: 0.0,
        }
    }

    /// Computes the weights and their slopes from the dual values.
    ///
    /// Above the weight `ceiling`, the map from dual values to weights goes on as a straight line.
    /// That moves no solution below the ceiling, and a wild step can then neither overflow nor
    /// leave the regularizer's domain.
    pub(super) fn weigh(&mut self, r: &impl Separable, ceiling: f64) {
        let floor = r.dual(0.0);
        let knee = r.dual(ceiling);
        let steepest = r.slope(ceiling);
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
    }
}
