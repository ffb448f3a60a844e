//! The dual of a projection, as an argmin problem.
//!
//! Over the multipliers y, which are at most 0 for inequalities, it minimizes R*(θ + A′y) − ⟨b, y⟩.
//! R* is the conjugate of the regularizer on w ≥ 0. The problem has no `CostFunction`, because
//! differences of that value drown in rounding long before the weights are accurate.

use std::cell::Cell;

use argmin::core::{Error, Gradient, Hessian};
use bregman::Separable;
use bregman::vector::Summary;

use super::Rows;
use super::point::Point;

pub(super) struct Dual<'a, A, R> {
    pub(super) rows: &'a A,
    pub(super) regularizer: &'a R,
    /// The weight above which weights grow only linearly.
    pub(super) ceiling: f64,
    /// argmin's derivatives are returned by value. The next one is written here, not allocated.
    spare: Cell<Vec<f64>>,
}

/// The Hessian A diag(`slopes`) A′. It is never formed here, since each kind of [`Rows`] has its
/// own way to solve with it.
#[derive(Clone, Default)]
pub(super) struct Curvature {
    pub(super) slopes: Vec<f64>,
}

impl<A: Rows, R> Gradient for Dual<'_, A, R> {
    type Param = Point;
    type Gradient = Vec<f64>;

    /// The excess Aw − b.
    fn gradient(&self, point: &Point) -> Result<Vec<f64>, Error> {
        let mut excess = self.spare.take();
        excess.resize(self.rows.count(), 0.0);
        self.rows.excess(&point.w, &mut excess);
        Ok(excess)
    }
}

impl<A, R: Separable> Hessian for Dual<'_, A, R> {
    type Param = Point;
    type Hessian = Curvature;

    /// A clipped weight gets some slope if it is about to return. With none, news of an imbalance
    /// would travel one edge in each step. The help fades with the residual.
    fn hessian(&self, point: &Point) -> Result<Curvature, Error> {
        let floor = self.regularizer.dual(0.0);
        let width = 0.2 * point.residual.min(1.0);
        let mut slopes = self.spare.take();
        slopes.clone_from(&point.slopes);
        if floor.is_finite() {
            for (slope, dual) in slopes.iter_mut().zip(&point.dual) {
                let soft = self.regularizer.slope(0.0) * (width / (width + (floor - dual))).powi(2);
                *slope = if *dual < floor { soft } else { *slope };
            }
        }
        Ok(Curvature { slopes })
    }
}

impl<'a, A: Rows, R: Separable> Dual<'a, A, R> {
    pub(super) fn new(rows: &'a A, regularizer: &'a R, ceiling: f64) -> Self {
        Self { rows, regularizer, ceiling, spare: Cell::default() }
    }

    /// Takes over `buffer`, to hold the next gradient or Hessian.
    pub(super) fn recycle(&self, buffer: &mut Vec<f64>) {
        self.spare.set(std::mem::take(buffer));
    }

    /// Computes the rest of `point` from its multipliers and its dual values.
    pub(super) fn evaluate(&self, point: &mut Point) -> Result<(), Error> {
        point.weigh(self.regularizer, self.ceiling);
        self.recycle(&mut point.excess);
        point.excess = self.gradient(point)?;

        let equalities = self.rows.equalities();
        let equal = Summary::of(&point.excess[..equalities]);
        let mut worst = equal.magnitude();
        // An inequality's multiplier is at most 0, and is 0 unless the row is tight.
        for (excess, &y) in point.excess[equalities..].iter().zip(&point.y[equalities..]) {
            worst = worst.max(excess.max(y).abs());
        }
        let finite = (equal.sum + point.heaviest).is_finite();
        point.residual = if finite { worst } else { f64::INFINITY };
        Ok(())
    }

    /// Whether `point` meets the optimality conditions to within `tolerance`.
    pub(super) fn is_solved(&self, point: &Point, tolerance: f64) -> bool {
        // Heavy circulation cannot be balanced beyond its own rounding.
        point.residual <= tolerance.max(1e-14 * point.heaviest.min(self.ceiling))
    }
}
