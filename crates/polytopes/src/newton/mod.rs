//! The projection on {w ≥ 0, Aw = b, or ≤ b in some rows}, for any separable regularizer.
//!
//! The answer has the dual point θ + A′y, for multipliers y that minimize a convex function whose
//! gradient is the excess Aw − b and whose Hessian is A diag(slopes) A′. A damped Newton method
//! finds them. [`dual`] states that problem for argmin, [`solver`] takes the steps, and this file
//! chooses where they start.
//!
//! Near a vertex, neither argmin's L-BFGS nor Sinkhorn's method reaches 1e-9. These measures make
//! Newton's method dependable there:
//!
//! | Measure | Reason |
//! |---|---|
//! | Each row is damped by its own imbalance | Nodes far from balance do not slow the others |
//! | Last round's factor predicts the potentials before any `exp` | It undoes exactly the part of a step that is a potential |
//! | A factor is kept, and corrected as in L-BFGS, while that cuts the residual fivefold for less than a new one costs | Solving is much cheaper than factoring |
//! | A clipped weight keeps a slope that fades with the residual | Otherwise the Euclidean projection needs a step for each edge of the longest route |
//! | The line search uses the derivative | Differences of the objective drown in rounding |
//! | Weights grow linearly above a ceiling | No overflow, and no step leaves the regularizer's domain |
//! | A cold start subtracts the prices of a best concept, and on routes spreads each detour's deficit along it | Spreads of 1e300 nats converge like small ones |
//! | As a last resort, the input is scaled down and back up | It needs no knowledge of the structure |

mod dual;
mod point;
mod secants;
mod solver;
#[cfg(feature = "constraints")]
mod sparse;
mod state;

use std::borrow::Cow;
use std::sync::atomic::{AtomicU64, Ordering};

use bregman::vector::Summary;
use bregman::{Family, Separable};

use self::dual::Dual;
use self::solver::{Outcome, minimize};
#[cfg(feature = "constraints")]
pub(crate) use self::sparse::SparseRows;
use self::state::State;
use crate::offset::without_offset;
use crate::project::{Theta, check_arguments};
use crate::{Convergence, Error, Polytope, Workspace};

pub(crate) const DEFAULT_TOLERANCE: f64 = 1e-9;
/// Dual values up to this size need no special start.
const MILD: f64 = 32.0;
/// A warm start that is off by nearly a whole unit of weight is worse than a cold one.
const WORST_WARM_RESIDUAL: f64 = 0.7;

pub(crate) fn check_tolerance(tolerance: f64) -> Result<f64, Error> {
    let fits = (1e-14..=DEFAULT_TOLERANCE).contains(&tolerance);
    Error::require(fits, "the tolerance", tolerance, "between 1e-14 and 1e-9")?;
    Ok(tolerance)
}

/// A new value for [`Rows::identity`]. A factor fits only the constraints that it was made for.
pub(crate) fn new_identity() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// The constraints A and b, with a way to solve Newton's equations.
pub(crate) trait Rows {
    /// What [`factor`](Self::factor) leaves for [`solve`](Self::solve).
    type Factor: Clone + Default + Send + Sync + 'static;

    /// How many steps with an old factor cost as much as a new one; 0 if none is worth keeping.
    fn factoring_cost(&self) -> usize;

    /// A number that no other constraints in this process have.
    fn identity(&self) -> u64;

    /// The number of rows.
    fn count(&self) -> usize;

    /// How many rows are equalities. They come first.
    fn equalities(&self) -> usize;

    /// Writes `dual` + A′`y` to `moved`.
    fn spread(&self, y: &[f64], dual: &[f64], moved: &mut [f64]);

    /// Writes A`w` − b to `excess`.
    fn excess(&self, w: &[f64], excess: &mut [f64]);

    /// Prepares to solve with A diag(`slopes`) A′ + diag(`damping`); false if rounding spoils that.
    /// It may keep the slopes, and leave another buffer in their place.
    fn factor(&self, slopes: &mut Vec<f64>, damping: &[f64], factor: &mut Self::Factor) -> bool;

    /// Replaces the right-hand side `x` by the solution.
    fn solve(&self, factor: &mut Self::Factor, x: &mut [f64]);

    /// The most by which `w` breaks a row.
    fn violation(&self, w: &[f64]) -> f64 {
        let mut excess = vec![0.0; self.count()];
        self.excess(w, &mut excess);
        let (equal, unequal) = excess.split_at(self.equalities());
        Summary::of(equal).magnitude().max(Summary::of(unequal).high)
    }
}

/// A polytope that is described by linear constraints.
pub(crate) trait Problem: Polytope {
    type Rows: Rows;

    /// Whether [`reduce`](Self::reduce) does anything.
    const REDUCES: bool = true;

    fn rows(&self) -> &Self::Rows;

    /// The components that are in no concept, in increasing order.
    fn unusable(&self) -> &[usize];

    fn tolerance(&self) -> f64;

    /// Moves `dual` by A′y, and writes y, so that a best concept has values near `top` and no value
    /// is far above.
    fn reduce(&self, _top: f64, _dual: &mut [f64], _y: &mut [f64]) {}

    /// A faster way under entropy, from the multipliers `y`, which it replaces. It takes unchecked
    /// values, and may decline with nothing changed.
    fn shortcut(
        &self,
        _theta: &mut Theta,
        _w: &mut [f64],
        _y: &mut [f64],
        _scratch: &mut <Self::Rows as Rows>::Factor,
    ) -> Option<Convergence> {
        None
    }
}

pub(crate) fn project<P: Problem, R: Separable>(
    problem: &P,
    regularizer: &R,
    theta: Theta,
    w: &mut [f64],
    workspace: &mut Workspace,
) -> Result<Convergence, Error> {
    bregman::Error::check_length(&theta, problem.dimension())?;
    bregman::Error::check_length(w, problem.dimension())?;
    let Cow::Owned(mut centered) = without_offset(problem.size(), &theta, problem.unusable())
    else {
        return project_centered(problem, regularizer, theta, w, workspace);
    };
    let convergence =
        project_centered(problem, regularizer, Theta::Replaced(&mut centered), w, workspace)?;
    if let Theta::Replaced(theta) = theta {
        theta.copy_from_slice(&centered);
    }
    Ok(convergence)
}

fn project_centered<P: Problem, R: Separable>(
    problem: &P,
    regularizer: &R,
    mut theta: Theta,
    w: &mut [f64],
    workspace: &mut Workspace,
) -> Result<Convergence, Error> {
    let trend = workspace.take_trend();
    let state = workspace.state::<State<<P::Rows as Rows>::Factor>>();
    let warm = state.prepare(problem.rows(), theta.len());
    let trend = if warm { trend } else { 0.0 };
    if R::FAMILY == Family::Entropy
        && let Some(convergence) =
            state.try_shortcut(trend, |y, scratch| problem.shortcut(&mut theta, w, y, scratch))
    {
        return Ok(convergence);
    }
    let summary = check_arguments(&theta, w, problem.dimension())?;
    // In a hull no weight exceeds 1. Around a cycle, one may.
    let ceiling = if problem.is_hull() { 2.0 } else { 1e6 };
    let dual = Dual::new(problem.rows(), regularizer, ceiling);
    let mut attempts = Attempts { problem, theta: &theta, dual, state, iterations: 0 };

    let promising = warm || P::REDUCES || summary.magnitude() <= MILD;
    let mut failure = None;
    if !(promising && attempts.solve_warm(trend).map_err(Error::custom)?) {
        check_feasible(problem, &theta)?;
        failure = attempts.solve_cold().map_err(Error::custom)?.failure;
    }
    let iterations = attempts.iterations;
    let point = &state.point;
    if let Some(reason) = failure {
        return Err(Error::NotConverged { reason, residual: point.residual, iterations });
    }
    if point.heaviest > ceiling {
        let component = point.w.iter().take_while(|&&w| w <= ceiling).count();
        return Err(Error::Unbounded { component });
    }
    if let Theta::Replaced(theta) = theta {
        let floor = regularizer.dual(0.0);
        for (theta, dual) in theta.iter_mut().zip(&point.dual) {
            *theta = dual.max(floor);
        }
    }
    w.copy_from_slice(&point.w);
    state.solved = true;
    Ok(Convergence { residual: point.residual, iterations })
}

/// The runs of the solver for one projection, from the cheapest start to the most dependable.
struct Attempts<'a, P: Problem, R> {
    problem: &'a P,
    theta: &'a [f64],
    dual: Dual<'a, P::Rows, R>,
    state: &'a mut State<<P::Rows as Rows>::Factor>,
    /// The total of all runs so far.
    iterations: usize,
}

impl<P: Problem, R: Separable> Attempts<'_, P, R> {
    /// Starts from the last multipliers times `trend`, and tells whether that led to the solution.
    fn solve_warm(&mut self, trend: f64) -> Result<bool, argmin::core::Error> {
        self.state.start_warm(&self.dual, |dual| load(self.problem, self.theta, dual), trend)?;
        if P::REDUCES && self.state.point.residual > WORST_WARM_RESIDUAL {
            return Ok(false);
        }
        Ok(self.run(self.problem.tolerance(), 40)?.failure.is_none())
    }

    /// Starts from the prices of a best concept. If that fails, it solves the problem scaled down to
    /// a mild size, and then scales it back up in stages.
    fn solve_cold(&mut self) -> Result<Outcome, argmin::core::Error> {
        self.start_cold()?;
        let outcome = self.run(self.problem.tolerance(), 100)?;
        if outcome.failure.is_none() {
            return Ok(outcome);
        }
        self.start_cold()?;
        let finite = self.state.point.dual.iter().filter(|dual| dual.is_finite());
        let magnitude = finite.fold(0.0, |most, dual| dual.abs().max(most));
        let stages = (magnitude / MILD).log(4.0).ceil().clamp(0.0, 510.0) as i32;
        self.state.scale(&self.dual, 0.25f64.powi(stages))?;
        for _ in 0..stages {
            self.run(1e-3, 100)?;
            self.state.scale(&self.dual, 4.0)?;
        }
        self.run(self.problem.tolerance(), 500)
    }

    fn start_cold(&mut self) -> Result<(), argmin::core::Error> {
        self.state.start_cold(&self.dual, |dual, y| {
            load(self.problem, self.theta, dual);
            self.problem.reduce(self.dual.regularizer.dual(1.0), dual, y);
        })
    }

    fn run(&mut self, tolerance: f64, limit: u64) -> Result<Outcome, argmin::core::Error> {
        let outcome = minimize(&self.dual, self.state, tolerance, limit)?;
        self.iterations += outcome.iterations;
        Ok(outcome)
    }
}

/// Copies `theta` to `dual`, and holds at 0 the weights of the components that are in no concept.
fn load(problem: &impl Problem, theta: &[f64], dual: &mut [f64]) {
    dual.copy_from_slice(theta);
    for &i in problem.unusable() {
        dual[i] = f64::NEG_INFINITY;
    }
}

/// Checks that some concept avoids every component whose weight is held at 0.
fn check_feasible(polytope: &impl Polytope, theta: &[f64]) -> Result<(), Error> {
    if theta.contains(&f64::NEG_INFINITY) {
        let barred: Vec<f64> = theta.iter().map(|theta| theta.is_infinite().into()).collect();
        if polytope.argmin(&barred)?.iter().any(|&i| barred[i] > 0.0) {
            return Err(Error::Infeasible);
        }
    }
    Ok(())
}
