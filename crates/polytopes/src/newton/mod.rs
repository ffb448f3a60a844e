//! The projection on {w ≥ 0, Aw = b, or ≤ b in some rows}, for any separable regularizer.
//!
//! The answer has the dual point θ + A′y, for multipliers y that minimize a convex function whose
//! gradient is the excess Aw − b and whose Hessian is A diag(slopes) A′. A damped Newton method
//! finds them. This file chooses where it starts; [`solver`] takes the steps.

mod point;
mod secants;
mod solver;
#[cfg(feature = "constraints")]
mod sparse;

use std::sync::atomic::{AtomicU64, Ordering};

use bregman::vector::Summary;
use bregman::{Family, Separable};

use self::solver::{Newton, State};
#[cfg(feature = "constraints")]
pub(crate) use self::sparse::SparseRows;
use crate::project::{Theta, check_arguments};
use crate::{Convergence, Error, Polytope, Workspace};

pub(crate) const DEFAULT_TOLERANCE: f64 = 1e-9;
/// Dual values up to this size need no special start.
const MILD: f64 = 32.0;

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
    fn worth(&self) -> usize;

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
    fn factor(&self, slopes: &[f64], damping: &[f64], factor: &mut Self::Factor) -> bool;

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

    /// The components that are in no concept.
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
    mut theta: Theta,
    w: &mut [f64],
    workspace: &mut Workspace,
) -> Result<Convergence, Error> {
    bregman::Error::check_length(&theta, problem.dimension())?;
    bregman::Error::check_length(w, problem.dimension())?;
    let trend = workspace.take_trend();
    let state = workspace.state::<State<<P::Rows as Rows>::Factor>>();
    let warm = state.adopt(problem.rows().identity(), theta.len(), problem.rows().count());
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
    let mut newton = Newton::new(problem.rows(), regularizer, state, ceiling);
    let load = |dual: &mut [f64]| {
        dual.copy_from_slice(&theta);
        problem.unusable().iter().for_each(|&i| dual[i] = f64::NEG_INFINITY);
    };

    let tolerance = problem.tolerance();
    let mut converged = false;
    if warm || P::REDUCES || summary.magnitude() <= MILD {
        newton.start_warm(load, trend);
        // A start that is off by nearly a whole unit of weight is worse than a cold one.
        converged = (newton.residual() <= 0.7 || !P::REDUCES) && newton.run(tolerance, 40);
    }
    if !converged {
        check_feasible(problem, &theta)?;
        let reduced = |dual: &mut [f64], y: &mut [f64]| {
            load(dual);
            problem.reduce(regularizer.dual(1.0), dual, y);
        };
        newton.start_cold(reduced);
        converged = newton.run(tolerance, 100);
        if !converged {
            newton.start_cold(reduced);
            converged = anneal(&mut newton, tolerance);
        }
    }
    newton.finish(converged, theta, w)
}

/// Solves the problem scaled down to a mild size, then scales it back up in stages.
fn anneal<A: Rows, R: Separable>(newton: &mut Newton<'_, A, R>, tolerance: f64) -> bool {
    let stages = (newton.magnitude() / MILD).log(4.0).ceil().clamp(0.0, 510.0) as i32;
    newton.scale(0.25f64.powi(stages));
    for _ in 0..stages {
        newton.run(1e-3, 100);
        newton.scale(4.0);
    }
    newton.run(tolerance, 500)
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
