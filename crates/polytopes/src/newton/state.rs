//! What the Newton method keeps between projections, and the ways to start from it.

use argmin::core::Error;
use bregman::Separable;
use bregman::vector::Summary;

use super::Rows;
use super::dual::{Curvature, Dual};
use super::point::Point;
use super::secants::Secants;
use crate::Convergence;

/// A factor from when other weights were clipped can be nearly singular. Its step may lower the
/// residual, and yet be so long that the way back rounds away the digits of the dual values. A step up
/// to this length costs them about 1e-12.
const SAFE_STEP: f64 = 1e4;
/// A prediction may be longer still, if it is at most this many times the change in θ.
const PLAUSIBLE_GAIN: f64 = 100.0;

/// The iterate and its buffers. They stay out of argmin's own state, which would clone them on
/// every improvement.
#[derive(Clone, Default)]
pub(super) struct State<F> {
    /// The identity of the constraints that the buffers are for.
    owner: u64,
    /// Whether `point` is their last solution.
    pub(super) solved: bool,
    pub(super) point: Point,
    pub(super) trial: Point,
    pub(super) direction: Vec<f64>,
    /// The change in the multipliers from `point` to `trial`. In between it is scratch space.
    pub(super) step: Vec<f64>,
    pub(super) curvature: Curvature,
    pub(super) factor: F,
    /// Whether `factor` is worth trying again.
    pub(super) factored: bool,
    pub(super) secants: Secants,
}

impl<F: Default> State<F> {
    /// Readies the buffers for `rows` on d components, and tells whether they hold the last solution.
    pub(super) fn prepare(&mut self, rows: &impl Rows, d: usize) -> bool {
        let warm = self.solved && self.owner == rows.identity();
        self.solved = false;
        if !warm {
            *self = Self {
                owner: rows.identity(),
                point: Point::new(d, rows.count()),
                trial: Point::new(d, rows.count()),
                direction: vec![0.0; rows.count()],
                step: vec![0.0; rows.count()],
                ..Self::default()
            };
        }
        warm
    }

    /// Lets another method start from the last multipliers times `trend`, and keeps those it finds.
    pub(super) fn try_shortcut(
        &mut self,
        trend: f64,
        shortcut: impl FnOnce(&mut [f64], &mut F) -> Option<Convergence>,
    ) -> Option<Convergence> {
        for (y, last) in self.step.iter_mut().zip(&self.point.y) {
            *y = trend * last;
        }
        let convergence = shortcut(&mut self.step, &mut self.factor)?;
        std::mem::swap(&mut self.point.y, &mut self.step);
        self.solved = true;
        self.factored = false;
        Some(convergence)
    }

    /// Starts from the θ that `load` writes, with the last multipliers times `trend`.
    pub(super) fn start_warm<A: Rows<Factor = F>>(
        &mut self,
        dual: &Dual<A, impl Separable>,
        load: impl Fn(&mut [f64]),
        trend: f64,
    ) -> Result<(), Error> {
        let start = &mut self.trial;
        // The weights' buffer holds θ until the weights are computed.
        load(&mut start.w);
        for (y, last) in start.y.iter_mut().zip(&self.point.y) {
            *y = trend * last;
        }
        dual.rows.spread(&start.y, &start.w, &mut start.dual);
        dual.evaluate(start)?;
        self.secants.clear();
        if self.factored {
            self.predict_direction(dual.rows);
            self.factored = self.prediction_is_plausible();
        }
        self.accept_trial();
        if self.factored {
            self.try_step(dual, 1.0)?;
            if self.trial.residual < self.point.residual {
                self.accept_trial();
            }
        }
        Ok(())
    }

    /// Linearized at the last solution, the excess of the trial point shows the part of the change in
    /// θ that multipliers undo exactly. Exponentiating first would hide it.
    fn predict_direction(&mut self, rows: &impl Rows<Factor = F>) {
        let last = &mut self.point;
        let changes = self.trial.dual.iter().zip(&last.dual).zip(&last.slopes);
        for (w, ((new, old), slope)) in last.w.iter_mut().zip(changes) {
            *w += if *slope > 0.0 && new.is_finite() { slope * (new - old) } else { 0.0 };
        }
        rows.excess(&last.w, &mut self.direction);
        for excess in &mut self.direction {
            *excess = -*excess;
        }
        rows.solve(&mut self.factor, &mut self.direction);
    }

    fn prediction_is_plausible(&self) -> bool {
        if self.direction_is_safe() {
            return true;
        }
        let least_change = Summary::of(&self.direction).magnitude() / PLAUSIBLE_GAIN;
        let mut changes = self.trial.dual.iter().zip(&self.point.dual).map(|(new, old)| new - old);
        changes.any(|change| change.is_finite() && change.abs() >= least_change)
    }

    /// Whether the direction is short enough to take on the word of an old factor.
    pub(super) fn direction_is_safe(&self) -> bool {
        self.direction.iter().fold(true, |safe, change| safe & (change.abs() <= SAFE_STEP))
    }

    /// Starts from the dual point and the multipliers that `load` writes; the latter begin at 0.
    pub(super) fn start_cold(
        &mut self,
        dual: &Dual<impl Rows, impl Separable>,
        load: impl Fn(&mut [f64], &mut [f64]),
    ) -> Result<(), Error> {
        self.point.y.fill(0.0);
        load(&mut self.point.dual, &mut self.point.y);
        self.scale(dual, 1.0)
    }

    /// Multiplies θ, and the multipliers with it.
    pub(super) fn scale(
        &mut self,
        dual: &Dual<impl Rows, impl Separable>,
        factor: f64,
    ) -> Result<(), Error> {
        for value in self.point.dual.iter_mut().chain(&mut self.point.y) {
            *value *= factor;
        }
        self.factored = false;
        dual.evaluate(&mut self.point)
    }

    /// Evaluates, as the trial point, `length` times the direction, cut off at the multipliers' bounds.
    pub(super) fn try_step(
        &mut self,
        dual: &Dual<impl Rows, impl Separable>,
        length: f64,
    ) -> Result<(), Error> {
        let Self { point, trial, direction, step, .. } = self;
        let equalities = dual.rows.equalities();
        for (row, (step, y)) in step.iter_mut().zip(&mut trial.y).enumerate() {
            let room = if row < equalities { f64::INFINITY } else { -point.y[row] };
            *step = (length * direction[row]).min(room);
            *y = point.y[row] + *step;
        }
        dual.rows.spread(step, &point.dual, &mut trial.dual);
        dual.evaluate(trial)
    }

    pub(super) fn accept_trial(&mut self) {
        std::mem::swap(&mut self.point, &mut self.trial);
    }
}
