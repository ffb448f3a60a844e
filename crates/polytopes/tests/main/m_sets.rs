use argmin::core::{CostFunction, Executor, State, TerminationReason};
use argmin::solver::brent::BrentRoot;
use polytopes::bregman::{Entropy, Euclidean};
use polytopes::{CappedSimplex, Error, MSet, ScaledSimplex, Simplex};
use strategies::Subsets;

use crate::*;

/// The projection on {0 ≤ w ≤ cap, Σ w = mass} as an argmin problem in one unknown, the shift.
struct ShiftProblem<'a, R> {
    r: &'a R,
    theta: &'a [f64],
    mass: f64,
    cap: f64,
}

impl<R: Separable> ShiftProblem<'_, R> {
    fn weights(&self, shift: f64) -> Vec<f64> {
        let clip = |dual: f64| dual.clamp(self.r.dual(0.0), self.r.dual(self.cap));
        self.theta.iter().map(|theta| self.r.weight(clip(theta + shift))).collect()
    }
}

impl<R: Separable> CostFunction for &ShiftProblem<'_, R> {
    type Param = f64;
    type Output = f64;

    /// The derivative of the dual, whose root is sought. The margin gives it one even if every
    /// weight must be at the cap.
    fn cost(&self, shift: &f64) -> Result<f64, argmin::core::Error> {
        Ok(self.weights(*shift).iter().sum::<f64>() - self.mass * (1.0 - 1e-13))
    }
}

/// The slow twin of the vector code: Brent's method on the shift.
pub fn by_brent(r: &impl Separable, theta: &[f64], mass: f64, cap: f64) -> Vec<f64> {
    let problem = ShiftProblem { r, theta, mass, cap };
    let executor = Executor::new(&problem, BrentRoot::new(-1e7, 1e5, 1e-14)).ctrlc(false);
    let state = executor.configure(|state| state.max_iters(5000)).run().unwrap().state;
    assert_eq!(state.get_termination_reason(), Some(&TerminationReason::SolverConverged));
    problem.weights(*state.get_param().unwrap())
}

/// A regularizer that the library knows nothing about.
struct Burg;

impl Separable for Burg {
    fn term(&self, w: f64) -> f64 {
        -w.ln()
    }
    fn dual(&self, w: f64) -> f64 {
        -1.0 / w
    }
    fn weight(&self, theta: f64) -> f64 {
        -1.0 / theta
    }
    fn slope(&self, w: f64) -> f64 {
        w * w
    }
}

fn check_against_brent(r: &impl Separable, case: &Case<Subsets>) {
    let Subsets { d, m } = case.structure;
    let theta = &case.vectors[0];
    let exact = MSet::exactly(d, m).unwrap();
    assert_close(&project(&exact, r, theta).1, &by_brent(r, theta, m as f64, 1.0), 1e-10);
    let scaled = ScaledSimplex::new(d, 2.5).unwrap();
    assert_close(&project(&scaled, r, theta).1, &by_brent(r, theta, 2.5, 2.5), 1e-10);
    // A whole number of caps but for rounding, and then a total that leaves part of one.
    for caps in [m as f64, m as f64 - 0.9] {
        let cap = 0.7 / caps;
        let capped = CappedSimplex::new(d, 0.7, cap).unwrap();
        let (_, w) = project(&capped, r, theta);
        assert_close(&w, &by_brent(r, theta, 0.7, cap), 1e-10);
        assert!(capped.contains(&w, 1e-11));
    }
    assert_optimal(&exact, r, theta);
    assert_optimal(&MSet::at_most(d, m).unwrap(), r, theta);
    assert_optimal(&Simplex::new(d).unwrap(), r, theta);
}

fn small_or_large() -> impl Strategy<Value = Case<Subsets>> {
    let up_to = |d| strategies::subsets(1..=d, duals(1, &[1.0, 0.01, 8.0, 3000.0]));
    prop_oneof![9 => up_to(30), 1 => up_to(700)]
}

proptest! {
    #![proptest_config(config(600))]

    #[test]
    fn projections_match_brents_method_and_are_optimal(case in small_or_large()) {
        for_each_regularizer!(r => check_against_brent(r, &case));
        check_against_brent(&Burg, &case);
    }

    #[test]
    fn projections_are_pythagorean(case in strategies::subsets(1..=30, losses(2..=2))) {
        let Subsets { d, m } = case.structure;
        for set in [MSet::exactly(d, m)?, MSet::at_most(d, m)?] {
            for_each_regularizer!(r => assert_pythagorean(&set, r, &case.vectors));
            assert_pythagorean(&set, &Burg, &case.vectors);
        }
    }

    #[test]
    fn oracles_match_enumeration(case in strategies::subsets(1..=7, duals(1, &[1.0]))) {
        let Subsets { d, m } = case.structure;
        let cost = &case.vectors[0];
        assert_oracle(&MSet::exactly(d, m)?, |subset| subset.len() == m, cost);
        assert_oracle(&MSet::at_most(d, m)?, |subset| subset.len() <= m, cost);
    }
}

/// A faulty regularizer. Its weights come in quarters, so most totals cannot be reached.
struct Quarters;

impl Separable for Quarters {
    fn term(&self, w: f64) -> f64 {
        w * w / 2.0
    }
    fn dual(&self, w: f64) -> f64 {
        w
    }
    fn weight(&self, theta: f64) -> f64 {
        (4.0 * theta).floor() / 4.0
    }
    fn slope(&self, _: f64) -> f64 {
        1.0
    }
}

#[test]
fn a_total_that_no_shift_reaches_is_reported() {
    let simplex = Simplex::new(3).unwrap();
    let mut w = [0.0; 3];
    let workspace = &mut Workspace::default();
    let convergence = simplex.project(&Quarters, &mut [0.0; 3], &mut w, workspace).unwrap();
    assert!(convergence.residual >= 0.25);
    assert_eq!(convergence.residual, simplex.violation(&w).unwrap());
}

#[test]
fn caps_that_cannot_hold_the_total_are_refused() {
    for cap in [0.33, 0.0, -1.0, f64::NAN] {
        std::assert_matches!(CappedSimplex::new(3, 1.0, cap), Err(Error::Parameter(_)));
    }
    assert!(!CappedSimplex::new(2, 1.0, 0.6).unwrap().contains(&[0.7, 0.3], 0.05));
}

#[test]
fn huge_values_cost_the_small_ones_no_digits() {
    for huge in [1e10, 1e17, 1e300, f64::MAX] {
        for_each_regularizer!(r => {
            let theta = [huge, r.dual(0.7), -huge, r.dual(0.3)];
            let (_, w) = project(&MSet::exactly(4, 2).unwrap(), r, &theta);
            assert_close(&w, &[1.0, 0.7, 0.0, 0.3], 1e-12);
            let (_, w) = project(&Simplex::new(3).unwrap(), r, &[huge, -huge, huge]);
            assert_close(&w, &[0.5, 0.0, 0.5], 1e-12);
        });
    }
}

#[test]
fn m_times_the_simplex_is_not_the_hull_of_m_sets() {
    let theta = [100f64.ln(), 0.0, 0.0];
    let pairs = MSet::exactly(3, 2).unwrap();
    assert_close(&project(&pairs, &Entropy, &theta).1, &[1.0, 0.5, 0.5], 1e-15);
    let (_, uncapped) = project(&ScaledSimplex::new(3, 2.0).unwrap(), &Entropy, &theta);
    assert!(!pairs.contains(&uncapped, 0.9));
}

#[test]
fn an_underflowed_weight_keeps_its_dual() {
    let (dual, w) = project(&MSet::exactly(3, 2).unwrap(), &Entropy, &[900.0, 7.0, -4993.0]);
    assert_close(&dual, &[0.0, 0.0, -5000.0], 1e-11);
    assert_close(&w, &[1.0, 1.0, 0.0], 1e-15);
}

#[test]
fn bad_input_is_refused_and_nothing_is_written() {
    let (pairs, zero) = (MSet::exactly(3, 2).unwrap(), f64::NEG_INFINITY);
    let refusal = |mut theta: Vec<f64>| {
        let (before, mut w) = (format!("{theta:?}"), [7.0; 3]);
        let error = pairs.project(&Euclidean, &mut theta, &mut w, &mut Workspace::default());
        assert_eq!((format!("{theta:?}"), w), (before, [7.0; 3]));
        error.unwrap_err().to_string()
    };
    assert!(refusal(vec![0.0, f64::NAN, 0.0]).starts_with("component 1 is NaN"));
    assert!(refusal(vec![0.0, zero, f64::INFINITY]).starts_with("component 2 is inf"));
    assert!(refusal(vec![0.0, zero, zero]).starts_with("infeasible"));
    assert_eq!(refusal(vec![0.0]), "expected 3 components, got 1");
    for (d, m) in [(0, 0), (3, 0), (3, 4), (usize::MAX, 1)] {
        assert!(matches!(MSet::exactly(d, m), Err(Error::Parameter(_))));
    }
}
