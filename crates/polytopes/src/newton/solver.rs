use argmin::core::{Executor, IterState, KV, Problem, Solver, State as _, TerminationReason};
use bregman::Separable;
use bregman::vector::dot;

use super::Rows;
use super::point::Point;
use super::secants::Secants;
use crate::project::Theta;
use crate::{Convergence, Error};

/// The first trust radius: how far damping lets a multiplier move in one step.
const RADIUS: f64 = 100.0;
/// Damping that holds a multiplier still.
const PINNED: f64 = 1e30;

/// What is kept in the workspace between projections.
#[derive(Clone, Default)]
pub(super) struct State<F> {
    /// The identity of the constraints whose solution `point` is.
    solved: Option<u64>,
    owner: u64,
    point: Point,
    trial: Point,
    direction: Vec<f64>,
    step: Vec<f64>,
    factor: F,
    factored: bool,
    secants: Secants,
}

impl<F: Default> State<F> {
    /// Readies the buffers for some constraints, and tells whether they hold their last solution.
    pub(super) fn adopt(&mut self, identity: u64, d: usize, rows: usize) -> bool {
        let warm = self.solved.take() == Some(identity);
        if !warm {
            let [point, trial] = [(); 2].map(|()| Point::new(d, rows));
            let [direction, step] = [(); 2].map(|()| vec![0.0; rows]);
            *self = Self { owner: identity, point, trial, direction, step, ..Self::default() };
        }
        warm
    }

    /// Lets another method start from the last multipliers times `trend`, and keeps those it finds.
    pub(super) fn try_shortcut(
        &mut self,
        trend: f64,
        shortcut: impl FnOnce(&mut [f64], &mut F) -> Option<Convergence>,
    ) -> Option<Convergence> {
        self.step.iter_mut().zip(&self.point.y).for_each(|(y, last)| *y = trend * last);
        let convergence = shortcut(&mut self.step, &mut self.factor)?;
        std::mem::swap(&mut self.point.y, &mut self.step);
        (self.solved, self.factored) = (Some(self.owner), false);
        Some(convergence)
    }
}

/// The damped Newton method on the multipliers.
pub(super) struct Newton<'a, A: Rows, R> {
    rows: &'a A,
    regularizer: &'a R,
    state: &'a mut State<A::Factor>,
    ceiling: f64,
    radius: f64,
    tolerance: f64,
    iterations: usize,
}

impl<'a, A: Rows, R: Separable> Newton<'a, A, R> {
    pub(super) fn new(
        rows: &'a A,
        regularizer: &'a R,
        state: &'a mut State<A::Factor>,
        ceiling: f64,
    ) -> Self {
        Self { rows, regularizer, state, ceiling, radius: RADIUS, tolerance: 0.0, iterations: 0 }
    }

    pub(super) fn residual(&self) -> f64 {
        self.state.point.residual
    }

    /// The largest finite dual value, in absolute terms.
    pub(super) fn magnitude(&self) -> f64 {
        let finite = self.state.point.dual.iter().filter(|dual| dual.is_finite());
        finite.fold(0.0, |most, dual| dual.abs().max(most))
    }

    /// Starts from the θ that `load` writes, with the last multipliers times `trend`.
    pub(super) fn start_warm(&mut self, load: impl Fn(&mut [f64]), trend: f64) {
        let State { point: last, trial: point, direction, factor, factored, secants, .. } =
            &mut *self.state;
        load(&mut point.w);
        point.y.iter_mut().zip(&last.y).for_each(|(y, last)| *y = trend * last);
        self.rows.spread(&point.y, &point.w, &mut point.dual);
        point.evaluate(self.rows, self.regularizer, self.ceiling);
        let predict = *factored;
        secants.clear();
        if predict {
            // Linearized at the last solution, the excess shows the part of the change in θ that
            // multipliers undo exactly. Exponentiating first would hide it.
            let change = point.dual.iter().zip(&last.dual).zip(&last.slopes);
            for (w, ((new, old), slope)) in last.w.iter_mut().zip(change) {
                *w += if *slope > 0.0 && new.is_finite() { slope * (new - old) } else { 0.0 };
            }
            self.rows.excess(&last.w, direction);
            direction.iter_mut().for_each(|excess| *excess = -*excess);
            self.rows.solve(factor, direction);
        }
        self.accept();
        if predict {
            self.try_step(1.0);
            if self.state.trial.residual < self.residual() {
                self.accept();
            }
        }
    }

    /// Starts from the dual point and the multipliers that `load` writes; the latter begin at 0.
    pub(super) fn start_cold(&mut self, load: impl Fn(&mut [f64], &mut [f64])) {
        let point = &mut self.state.point;
        point.y.fill(0.0);
        load(&mut point.dual, &mut point.y);
        self.scale(1.0);
    }

    /// Multiplies θ, and the multipliers with it.
    pub(super) fn scale(&mut self, factor: f64) {
        let point = &mut self.state.point;
        point.dual.iter_mut().chain(&mut point.y).for_each(|value| *value *= factor);
        point.evaluate(self.rows, self.regularizer, self.ceiling);
        (self.state.factored, self.radius) = (false, RADIUS);
    }

    /// Takes at most `limit` steps, and tells whether they reached the tolerance.
    pub(super) fn run(&mut self, tolerance: f64, limit: u64) -> bool {
        self.tolerance = tolerance;
        let executor = Executor::new((), &mut *self).configure(|state| state.max_iters(limit));
        executor.run().is_ok() && self.converged(&self.state.point)
    }

    /// Hands out the solution, and keeps it as the next start.
    pub(super) fn finish(
        self,
        converged: bool,
        theta: Theta,
        w: &mut [f64],
    ) -> Result<Convergence, Error> {
        let (point, iterations) = (&self.state.point, self.iterations);
        if converged && point.heaviest > self.ceiling {
            let component = point.w.iter().take_while(|&&w| w <= self.ceiling).count();
            return Err(Error::Unbounded { component });
        }
        if !converged {
            return Err(Error::NotConverged { residual: point.residual, iterations });
        }
        if let Theta::Replaced(theta) = theta {
            let floor = self.regularizer.dual(0.0);
            theta.iter_mut().zip(&point.dual).for_each(|(theta, dual)| *theta = dual.max(floor));
        }
        w.copy_from_slice(&point.w);
        self.state.solved = Some(self.state.owner);
        Ok(Convergence { residual: point.residual, iterations })
    }

    fn converged(&self, point: &Point) -> bool {
        // Heavy circulation cannot be balanced beyond its own rounding.
        point.residual <= self.tolerance.max(1e-14 * point.heaviest.min(self.ceiling))
    }

    fn accept(&mut self) {
        std::mem::swap(&mut self.state.point, &mut self.state.trial);
    }

    /// Evaluates, as the trial point, `length` times the direction, cut off at the multipliers' bounds.
    fn try_step(&mut self, length: f64) {
        let State { point, trial, direction, step, .. } = &mut *self.state;
        let equalities = self.rows.equalities();
        for (row, (step, y)) in step.iter_mut().zip(&mut trial.y).enumerate() {
            let room = if row < equalities { f64::INFINITY } else { -point.y[row] };
            *step = (length * direction[row]).min(room);
            *y = point.y[row] + *step;
        }
        self.rows.spread(step, &point.dual, &mut trial.dual);
        trial.evaluate(self.rows, self.regularizer, self.ceiling);
    }

    /// Sets the direction to Newton's, from a new factor or from the last one.
    fn aim(&mut self, refactor: bool) -> bool {
        let State { point, direction, step: damping, factor, factored, secants, .. } =
            &mut *self.state;
        let r = self.regularizer;
        // Weights below this are left where they are.
        let least = r.slope(1e-4 * self.tolerance.min(1e-9)).min(1e-13);
        let equalities = self.rows.equalities();
        for (row, &excess) in point.excess.iter().enumerate() {
            // A slack row whose multiplier is near its bound goes straight there. Left free, it would
            // cut every step short and never arrive.
            let free = row < equalities || point.y[row] < excess;
            direction[row] = if free { -excess } else { 0.0 };
            // Damping each row by its own excess keeps the far rows from slowing the near ones.
            damping[row] = if free { excess.abs() / self.radius + least } else { PINNED };
        }
        if refactor {
            point.soften(r);
            *factored = self.rows.factor(&point.slopes, damping, factor);
            secants.clear();
        }
        if *factored {
            secants.solve(direction, |x| self.rows.solve(factor, x));
        }
        for row in (equalities..direction.len()).filter(|&row| point.y[row] >= point.excess[row]) {
            direction[row] = -point.y[row];
        }
        *factored
    }

    /// Whether the trial point lowers the objective.
    ///
    /// The derivative along the step decides, since differences of the objective drown in rounding.
    /// Weights are convex in the dual values, so it may end a little above 0.
    fn descends(&self) -> bool {
        let State { point, trial, step, .. } = &*self.state;
        let (before, after) = (dot(&point.excess, step), dot(&trial.excess, step));
        let finite = trial.residual.is_finite();
        self.converged(trial) || (finite && before < 0.0 && after <= -0.4 * before)
    }

    /// How many steps an old factor gets to cut the residual fivefold. Secants do not fit bounds.
    fn patience(&self) -> usize {
        let worth = self.rows.worth();
        if self.rows.equalities() == self.rows.count() { worth } else { worth.min(1) }
    }

    /// Accepts the trial point, and learns from the step.
    fn advance(&mut self) {
        if self.patience() > 1 {
            let State { point, trial, step, secants, .. } = &mut *self.state;
            secants.record(step, &point.excess, &trial.excess);
        }
        self.accept();
    }

    /// Goes on with the old factor; true if that has cut the residual fivefold.
    fn coast(&mut self) -> bool {
        let goal = 0.2 * self.residual();
        for _ in 0..self.patience() {
            self.aim(false);
            self.try_step(1.0);
            // The objective falls, but the worst row may get worse for a while.
            if !(self.descends() && self.state.trial.residual < 3.0 * self.residual()) {
                return false;
            }
            self.advance();
            if self.residual() <= goal || self.converged(&self.state.point) {
                return true;
            }
        }
        false
    }

    /// One Newton step; false if there is no way down.
    fn step(&mut self) -> bool {
        self.iterations += 1;
        if self.state.factored && self.coast() {
            return true;
        }
        if self.aim(true) {
            let residual = self.residual();
            for length in (0..50).map(|halvings| 0.5f64.powi(halvings)) {
                self.try_step(length);
                if self.descends() {
                    self.advance();
                    let fast =
                        self.converged(&self.state.point) || self.residual() <= 0.2 * residual;
                    self.state.factored = fast || (length == 1.0 && self.patience() > 1);
                    self.radius =
                        if length == 1.0 { 2.0 * self.radius } else { length * self.radius };
                    self.radius = self.radius.clamp(1.0, 1e15);
                    return true;
                }
            }
        }
        let can_retry = self.radius > 1.0;
        (self.state.factored, self.radius) = (false, 1.0);
        can_retry
    }
}

/// The buffers stay in the solver, since argmin would clone them on every improvement.
type Progress = IterState<(), (), (), (), (), f64>;

impl<A: Rows, R: Separable> Solver<(), Progress> for &mut Newton<'_, A, R> {
    fn name(&self) -> &str {
        "damped dual Newton"
    }

    fn next_iter(
        &mut self,
        _: &mut Problem<()>,
        progress: Progress,
    ) -> Result<(Progress, Option<KV>), argmin::core::Error> {
        if !self.step() {
            let stalled = TerminationReason::SolverExit("stalled".into());
            return Ok((progress.terminate_with(stalled), None));
        }
        Ok((progress.cost(self.residual()), None))
    }

    fn terminate(&mut self, _: &Progress) -> argmin::core::TerminationStatus {
        use argmin::core::TerminationStatus::{NotTerminated, Terminated};
        let converged = self.converged(&self.state.point);
        if converged { Terminated(TerminationReason::SolverConverged) } else { NotTerminated }
    }
}
