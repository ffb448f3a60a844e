//! Minimizes a convex quadratic over mixtures, from a warm start.

use bregman::lanes::sweep;
use bregman::nalgebra::DMatrixView;
use bregman::vector::{Summary, add_scaled};
use bregman::vectorized;
use serde::{Deserialize, Serialize};

/// Slopes that differ by less than this part of the largest are tied.
const TIED: f64 = 1e-9;

/// A sum of outer products.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Moments {
    size: usize,
    entries: Vec<f64>,
}

impl Moments {
    pub(super) fn zeros(size: usize) -> Self {
        Self { size, entries: vec![0.0; size * size] }
    }

    /// Multiplies the sum by `kept`, and adds xx′.
    pub(super) fn add(&mut self, kept: f64, x: &[f64]) {
        // nalgebra's rank-one update would not get the processor's widest vectors.
        vectorized!(simd => for (column, &factor) in self.entries.chunks_exact_mut(self.size).zip(x) {
            sweep(simd, [x], [column], #[inline(always)] |[x], [entry], _| *entry = *entry * kept + x * factor);
        });
    }

    fn column(&self, i: usize) -> &[f64] {
        &self.entries[i * self.size..][..self.size]
    }

    /// The product with `weights`, of which many are 0.
    pub(super) fn times(&self, weights: &[f64]) -> Vec<f64> {
        let mut product = vec![0.0; self.size];
        for (i, &weight) in weights.iter().enumerate().filter(|&(_, &weight)| weight != 0.0) {
            add_scaled(&mut product, weight, self.column(i));
        }
        product
    }

    /// With one more entry in each x, which is taken to have been the others' mixture at these `weights`.
    pub(super) fn grow(&mut self, weights: &[f64]) {
        let mut border = self.times(weights);
        border.push(bregman::vector::dot(&border, weights));
        let size = self.size + 1;
        let mut grown =
            DMatrixView::from_slice(&self.entries, self.size, self.size).resize(size, size, 0.0);
        grown.row_mut(self.size).copy_from_slice(&border);
        grown.column_mut(self.size).copy_from_slice(&border);
        *self = Self { size, entries: grown.data.into() };
    }

    pub(super) fn has_size(&self, size: usize) -> bool {
        self.size == size && self.entries.len() == size * size
    }

    /// Lowers a quadratic whose curvature is this matrix plus `ridge` times the identity, and which has
    /// these `slopes` at these `weights`.
    ///
    /// Each of at most `steps` moves weight from the steepest slope to the least, as far as is best. Tied ones
    /// move together, or their order would decide.
    pub(super) fn descend(
        &self,
        ridge: f64,
        weights: &mut [f64],
        mut slopes: Vec<f64>,
        steps: usize,
    ) {
        let mut direction: Vec<(usize, f64)> = Vec::new();
        let mut bend = vec![0.0; self.size];
        // Where the errors cancel exactly, the slopes are nothing but rounding.
        let diagonal = self.entries.iter().step_by(self.size + 1);
        let rounding =
            1e-13 * diagonal.zip(&*weights).map(|(entry, weight)| entry * weight).sum::<f64>();
        for _ in 0..steps {
            let summary = Summary::of(&slopes);
            let tolerance = TIED * summary.magnitude() + rounding;
            let mut steepest = summary.low;
            for (&slope, &weight) in slopes.iter().zip(&*weights) {
                steepest = if weight > 0.0 && slope > steepest { slope } else { steepest };
            }
            if steepest - summary.low <= 4.0 * tolerance || summary.sum.is_nan() {
                return;
            }

            direction.clear();
            let mut takers = 0.0;
            let mut movable = 0.0;
            for (i, (&slope, &weight)) in slopes.iter().zip(&*weights).enumerate() {
                if slope <= summary.low + tolerance {
                    direction.push((i, 1.0));
                    takers += 1.0;
                } else if slope >= steepest - tolerance && weight > 0.0 {
                    direction.push((i, -weight));
                    movable += weight;
                }
            }
            bend.fill(0.0);
            for (i, change) in &mut direction {
                if *change > 0.0 {
                    *change = movable / takers;
                }
                add_scaled(&mut bend, *change, self.column(*i));
                bend[*i] += ridge * *change;
            }

            let along = |values: &[f64]| {
                direction.iter().map(|&(i, change)| change * values[i]).sum::<f64>()
            };
            let curvature = along(&bend);
            let length =
                if curvature > 0.0 { (-along(&slopes) / curvature).clamp(0.0, 1.0) } else { 1.0 };
            for &(i, change) in &direction {
                weights[i] += length * change;
            }
            add_scaled(&mut slopes, length, &bend);
        }
    }
}
