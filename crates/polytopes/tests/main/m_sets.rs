use polytopes::bregman::{Entropy, Euclidean};
use polytopes::{Error, MSet, ScaledSimplex, Simplex};

use crate::*;

/// The slow twin: bisection on the shift.
pub fn bisect(r: &impl Separable, theta: &[f64], mass: f64, cap: f64) -> Vec<f64> {
    let at = |shift: f64| -> Vec<f64> {
        theta.iter().map(|t| r.weight((t + shift).clamp(r.dual(0.0), r.dual(cap)))).collect()
    };
    let (mut low, mut high) = (-1e5f64, 1e5);
    for _ in 0..80 {
        let middle = low.midpoint(high);
        *(if at(middle).iter().sum::<f64>() >= mass { &mut high } else { &mut low }) = middle;
    }
    at(high)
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

fn check_against_bisection(r: &impl Separable) {
    let mut rng = generator(1);
    for case in 0..600 {
        let d = rng.random_range(1..if case % 10 == 0 { 700 } else { 30 });
        let m = rng.random_range(1..=d);
        let theta = random_theta(&mut rng, d, [0.01, 1.0, 8.0, 3000.0][case % 4]);
        let (exact, at_most) = (MSet::exactly(d, m).unwrap(), MSet::at_most(d, m).unwrap());
        assert_close(&project(&exact, r, &theta).1, &bisect(r, &theta, m as f64, 1.0), 1e-10);
        let scaled = ScaledSimplex::new(d, 2.5).unwrap();
        assert_close(&project(&scaled, r, &theta).1, &bisect(r, &theta, 2.5, 2.5), 1e-10);
        assert_optimal(&exact, r, &theta);
        assert_optimal(&at_most, r, &theta);
        assert_optimal(&Simplex::new(d).unwrap(), r, &theta);
        assert_pythagorean(&exact, r, &mut rng);
        assert_pythagorean(&at_most, r, &mut rng);
    }
}

#[test]
fn projections_match_bisection_and_are_optimal() {
    for_each_regularizer!(r => check_against_bisection(r));
    check_against_bisection(&Burg);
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
fn oracles_match_enumeration() {
    let mut rng = generator(2);
    for _ in 0..300 {
        let d = rng.random_range(1..8);
        let (m, cost) = (rng.random_range(1..=d), random_theta(&mut rng, d, 1.0));
        for (set, fewest) in [(MSet::exactly(d, m), m), (MSet::at_most(d, m), 0)] {
            assert_oracle(&set.unwrap(), |subset| (fewest..=m).contains(&subset.len()), &cost);
        }
    }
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
