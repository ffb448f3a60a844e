//! The vector functions against the standard library's scalar ones.

use bregman::vector::{self, Summary};
use proptest::collection::vec;
use proptest::prelude::*;
use strategies::config;

fn assert_within_an_ulp(inputs: Vec<f64>, fast: fn(&mut [f64]), exact: fn(f64) -> f64) {
    let mut outputs = inputs.clone();
    fast(&mut outputs);
    for (x, got) in inputs.into_iter().zip(outputs) {
        let want = exact(x);
        let close = got.to_bits().abs_diff(want.to_bits()) <= 1;
        assert!(close || (got.is_nan() && want.is_nan()), "at {x:e}: {got:e}, not {want:e}");
    }
}

proptest! {
    #![proptest_config(config(4000))]

    #[test]
    fn exp_is_within_an_ulp_over_its_whole_range(
        inputs in vec(prop_oneof![-1e-9..1e-9, -1.0..1.0, -30.0..30.0, -760.0..760.0], 0..200),
    ) {
        assert_within_an_ulp(inputs, vector::exp, f64::exp);
    }

    #[test]
    fn ln_is_within_an_ulp_on_any_bit_pattern_and_near_one(
        patterns in vec(any::<u64>().prop_map(f64::from_bits), 0..100),
        near_one in vec(prop_oneof![1.0 - 1e-9..1.0 + 1e-9, 0.1..1.9], 0..100),
    ) {
        assert_within_an_ulp(patterns, vector::ln, f64::ln);
        assert_within_an_ulp(near_one, vector::ln, f64::ln);
    }
}

#[test]
fn extremes_are_exact() {
    let infinity = f64::INFINITY;
    let mut x = [-infinity, -f64::MAX, -746.0, -745.0, 0.0, 710.0, infinity, f64::NAN];
    vector::exp(&mut x);
    assert_eq!(x[..7], [0.0, 0.0, 0.0, 5e-324, 1.0, infinity, infinity]);
    assert!(x[7].is_nan());

    let mut x = [0.0, -0.0, 1.0, infinity, 5e-324, -1.0, -infinity, f64::NAN];
    vector::ln(&mut x);
    assert_eq!(x[..5], [-infinity, -infinity, 0.0, infinity, 5e-324f64.ln()]);
    assert!(x[5..].iter().all(|x| x.is_nan()));
}

#[test]
fn reductions_see_each_entry_once_at_every_length() {
    for length in 1..40 {
        let x: Vec<f64> = (1..=length).map(|i| i as f64).collect();
        let n = length as f64;
        assert_eq!(Summary::of(&x), Summary { low: 1.0, high: n, sum: n * (n + 1.0) / 2.0 });
        assert_eq!(vector::dot(&x, &x), n * (n + 1.0) * (2.0 * n + 1.0) / 6.0);
        let mut y = x.clone();
        vector::add_scaled(&mut y, 2.0, &x);
        assert!(x.iter().zip(&y).all(|(x, y)| 3.0 * x == *y));

        for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
            y[length / 2] = bad;
            let error = Summary::of_finite(&y, length).unwrap_err().to_string();
            assert!(error.starts_with(&format!("component {} ", length / 2)), "{error}");
        }
    }
}
