//! The damped Newton method on the multipliers, as an argmin solver.

use argmin::core::{
    Error, Executor, Hessian, IterState, KV, Problem, Solver, State as _, TerminationReason,
};
use bregman::Separable;
use bregman::vector::dot;

use super::Rows;
use super::dual::Dual;
use super::state::State;
use crate::Termination;

/// The first trust radius: how far damping lets a multiplier move in one step.
const FIRST_RADIUS: f64 = 100.0;
/// Damping that holds a multiplier still.
const PINNED: f64 = 1e30;
/// A step is fast if it leaves at most this share of the residual.
const FAST: f64 = 0.2;
/// How often the line search may halve a step.
const HALVINGS: i32 = 50;

/// How a run of the solver ended.
#[derive(Clone, Copy)]
pub(super) struct Outcome {
    /// Why it gave up, unless it reached the tolerance.
    pub(super) failure: Option<Termination>,
    pub(super) iterations: usize,
}

/// Takes at most `limit` steps from the point in `state`, until the residual is within `tolerance`.
pub(super) fn minimize<A: Rows, R: Separable>(
    dual: &Dual<A, R>,
    state: &mut State<A::Factor>,
    tolerance: f64,
    limit: u64,
) -> Result<Outcome, Error> {
    let solver = Newton { state, radius: FIRST_RADIUS, tolerance };
    // If any crate in the build turns on argmin's `ctrlc`, it would take over the process's handler.
    let executor = Executor::new(dual, solver).ctrlc(false);
    let progress = executor.configure(|progress| progress.max_iters(limit)).run()?.state;
    let failure = match progress.get_termination_reason() {
        Some(TerminationReason::SolverConverged) => None,
        Some(TerminationReason::MaxItersReached) => Some(Termination::IterationLimit),
        _ => Some(Termination::Stalled),
    };
    Ok(Outcome { failure, iterations: progress.get_iter() as usize })
}

struct Newton<'a, F> {
    state: &'a mut State<F>,
    radius: f64,
    tolerance: f64,
}

/// argmin's record of a run. Its cost is the residual.
type Progress = IterState<(), (), (), (), (), f64>;

impl<'d, A: Rows, R: Separable> Solver<&'d Dual<'d, A, R>, Progress> for Newton<'_, A::Factor> {
    fn name(&self) -> &str {
        "damped dual Newton"
    }

    fn init(
        &mut self,
        problem: &mut Problem<&'d Dual<'d, A, R>>,
        progress: Progress,
    ) -> Result<(Progress, Option<KV>), Error> {
        Ok((self.report(dual_of(problem)?, progress), None))
    }

    fn next_iter(
        &mut self,
        problem: &mut Problem<&'d Dual<'d, A, R>>,
        progress: Progress,
    ) -> Result<(Progress, Option<KV>), Error> {
        let dual = dual_of(problem)?;
        if self.step_with_old_factor(dual)? || self.step_with_new_factor(dual)? {
            return Ok((self.report(dual, progress), None));
        }
        // There was no way down. The last thing to try is the strongest damping.
        self.state.factored = false;
        if self.radius > 1.0 {
            self.radius = 1.0;
            return Ok((self.report(dual, progress), None));
        }
        Ok((progress.terminate_with(TerminationReason::SolverExit("stalled".into())), None))
    }
}

/// The problem itself. Calls through argmin's wrapper would each be counted in a hash map, which
/// shows in the time of a small projection.
fn dual_of<'d, D>(problem: &Problem<&'d D>) -> Result<&'d D, Error> {
    problem.problem.ok_or_else(|| Error::msg("the executor holds no problem"))
}

impl<F: Default> Newton<'_, F> {
    /// Tells argmin the residual, and ends the run if that is within the tolerance.
    #[inline]
    fn report(&self, dual: &Dual<impl Rows, impl Separable>, progress: Progress) -> Progress {
        let progress = progress.cost(self.state.point.residual);
        if dual.is_solved(&self.state.point, self.tolerance) {
            return progress.terminate_with(TerminationReason::SolverConverged);
        }
        progress
    }

    /// Takes full steps with the last factor, and tells whether together they were fast.
    fn step_with_old_factor(
        &mut self,
        dual: &Dual<impl Rows<Factor = F>, impl Separable>,
    ) -> Result<bool, Error> {
        if !self.state.factored {
            return Ok(false);
        }
        let goal = FAST * self.state.point.residual;
        for _ in 0..steps_per_factor(dual.rows) {
            self.set_up_equations(dual);
            self.solve_for_direction(dual.rows);
            if !self.state.direction_is_safe() {
                return Ok(false);
            }
            self.state.try_step(dual, 1.0)?;
            // The objective falls, but the worst row may get worse for a while.
            let tolerable = self.state.trial.residual < 3.0 * self.state.point.residual;
            if !(tolerable && self.trial_descends(dual)) {
                return Ok(false);
            }
            self.accept_step(dual.rows);
            if self.has_reached(dual, goal) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Factors the Hessian and searches along Newton's direction. Tells whether that led down.
    fn step_with_new_factor(
        &mut self,
        dual: &Dual<impl Rows<Factor = F>, impl Separable>,
    ) -> Result<bool, Error> {
        self.set_up_equations(dual);
        let State { point, step: damping, curvature, factor, secants, .. } = &mut *self.state;
        let goal = FAST * point.residual;
        secants.clear();
        dual.recycle(&mut curvature.slopes);
        *curvature = dual.hessian(point)?;
        if !dual.rows.factor(&mut curvature.slopes, damping, factor) {
            return Ok(false);
        }
        self.solve_for_direction(dual.rows);
        for halvings in 0..HALVINGS {
            let length = 0.5f64.powi(halvings);
            self.state.try_step(dual, length)?;
            if self.trial_descends(dual) {
                self.accept_step(dual.rows);
                let full = halvings == 0;
                let correctable = full && steps_per_factor(dual.rows) > 1;
                self.state.factored = correctable || self.has_reached(dual, goal);
                let growth = if full { 2.0 } else { length };
                self.radius = (growth * self.radius).clamp(1.0, 1e15);
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Writes the right-hand side of Newton's equations to `direction`, and their damping to `step`.
    fn set_up_equations(&mut self, dual: &Dual<impl Rows, impl Separable>) {
        let State { point, direction, step: damping, .. } = &mut *self.state;
        // Weights whose slope is below this are left where they are.
        let least_damping = dual.regularizer.slope(1e-4 * self.tolerance.min(1e-9)).min(1e-13);
        let equalities = dual.rows.equalities();
        for (row, &excess) in point.excess.iter().enumerate() {
            // A slack row whose multiplier is near its bound goes straight there. Left free, it would
            // cut every step short and never arrive.
            let free = row < equalities || point.y[row] < excess;
            direction[row] = if free { -excess } else { 0.0 };
            // Damping each row by its own excess keeps the far rows from slowing the near ones.
            damping[row] = if free { excess.abs() / self.radius + least_damping } else { PINNED };
        }
    }

    fn solve_for_direction(&mut self, rows: &impl Rows<Factor = F>) {
        let State { point, direction, factor, secants, .. } = &mut *self.state;
        secants.solve(direction, |x| rows.solve(factor, x));
        for (row, change) in direction.iter_mut().enumerate().skip(rows.equalities()) {
            if point.y[row] >= point.excess[row] {
                *change = -point.y[row];
            }
        }
    }

    /// Whether the trial point lowers the objective.
    ///
    /// The derivative along the step decides, since differences of the objective drown in rounding.
    /// Weights are convex in the dual values, so it may end a little above 0.
    fn trial_descends(&self, dual: &Dual<impl Rows, impl Separable>) -> bool {
        let State { point, trial, step, .. } = &*self.state;
        let slope_before = dot(&point.excess, step);
        let slope_after = dot(&trial.excess, step);
        let downhill = slope_before < 0.0 && slope_after <= -0.4 * slope_before;
        dual.is_solved(trial, self.tolerance) || (trial.residual.is_finite() && downhill)
    }

    fn has_reached(&self, dual: &Dual<impl Rows, impl Separable>, residual: f64) -> bool {
        dual.is_solved(&self.state.point, self.tolerance.max(residual))
    }

    /// Moves to the trial point, and corrects the factor by what the step has shown.
    fn accept_step(&mut self, rows: &impl Rows) {
        if steps_per_factor(rows) > 1 {
            let State { point, trial, step, secants, .. } = &mut *self.state;
            secants.record(step, &point.excess, &trial.excess);
        }
        self.state.accept_trial();
    }
}

/// How many steps an old factor gets to be fast. Secants do not fit the bounds of inequalities.
fn steps_per_factor(rows: &impl Rows) -> usize {
    let cost = rows.factoring_cost();
    if rows.equalities() == rows.count() { cost } else { cost.min(1) }
}
