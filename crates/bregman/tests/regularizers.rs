//! The identities that tie a regularizer's functions together, on random points.

use bregman::{Entropy, Error, Euclidean, Regularizer, Separable, Tsallis, vector::dot};
use proptest::prelude::*;
use strategies::config;

const D: usize = 11;

fn dual(r: &impl Regularizer, w: &[f64]) -> [f64; D] {
    let mut theta = [0.0; D];
    r.mirror_map(w, &mut theta).unwrap();
    theta
}

fn assert_close(got: f64, want: f64, tolerance: f64) {
    assert!((got - want).abs() <= tolerance * (1.0 + want.abs()), "{got} is not {want}");
}

fn check_identities(r: impl Separable, [u, v, w, loss]: [[f64; D]; 4], share: f64) {
    let divergence = |u: &[f64], w: &[f64]| r.divergence(u, w).unwrap();
    let theta = dual(&r, &w);

    let mut back = [0.0; D];
    r.conjugate_map(&theta, &mut back).unwrap();
    for (back, w) in back.into_iter().zip(w) {
        assert_close(back, w, 1e-14);
    }
    let fenchel = r.value(&w).unwrap() + r.conjugate(&theta).unwrap();
    assert_close(fenchel, dot(&theta, &w), 1e-13);

    let nudged = |by: f64| r.weight(theta[0] + by);
    assert_close((nudged(1e-6) - nudged(-1e-6)) / 2e-6, r.slope(w[0]), 1e-8);

    let linear = r.value(&w).unwrap() + dot(&theta, &u) - dot(&theta, &w);
    assert_close(divergence(&u, &w), r.value(&u).unwrap() - linear, 1e-12);
    assert!(divergence(&u, &w) > 0.0 || (0..D).all(|i| (u[i] - w[i]).abs() < 1e-6));
    assert_eq!(divergence(&w, &w), 0.0);

    let between: Vec<f64> = (0..D).map(|i| share * u[i] + (1.0 - share) * v[i]).collect();
    let chord = share * divergence(&u, &w) + (1.0 - share) * divergence(&v, &w);
    assert!(divergence(&between, &w) <= chord + 1e-12);

    // The proximal step zeroes the gradient of what it minimizes.
    let mut next = [0.0; D];
    r.proximal_step(&w, &loss, 0.3, &mut next).unwrap();
    let moved = dual(&r, &next);
    for i in 0..D {
        assert_close(moved[i], theta[i] - 0.3 * loss[i], 1e-13);
    }
}

fn positive_vector() -> impl Strategy<Value = [f64; D]> {
    prop::array::uniform((-6.0..1.0).prop_map(f64::exp))
}

proptest! {
    #![proptest_config(config(500))]

    #[test]
    fn identities_hold(vectors in prop::array::uniform4(positive_vector()), share in 0.0..1.0) {
        check_identities(Euclidean, vectors, share);
        check_identities(Entropy, vectors, share);
        check_identities(Tsallis, vectors, share);
    }
}

#[test]
fn zero_weights_are_in_the_domain() {
    assert_eq!(Entropy.divergence(&[0.0, 0.0], &[0.0, 0.5]), Ok(0.5));
    assert_eq!(Entropy.divergence(&[1.0], &[0.0]), Ok(f64::INFINITY));
    assert_eq!(Tsallis.divergence(&[1.0], &[-0.0]), Ok(f64::INFINITY));
    assert_eq!(Entropy.conjugate(&[f64::NEG_INFINITY, 0.0]), Ok(1.0));
    let mut next = [9.0];
    Tsallis.proximal_step(&[0.0], &[1.0], 1.0, &mut next).unwrap();
    assert_eq!(next, [0.0]);
}

#[test]
fn points_outside_the_domain_are_refused_and_nothing_is_written() {
    let mut out = [7.0; 2];
    let refusals = [
        Entropy.mirror_map(&[1.0, -1.0], &mut out),
        Euclidean.mirror_map(&[1.0, f64::NAN], &mut out),
        Euclidean.conjugate_map(&[1.0, f64::NEG_INFINITY], &mut out),
        Entropy.conjugate_map(&[1.0, 800.0], &mut out),
        Tsallis.conjugate_map(&[-1.0, 0.0], &mut out),
        Tsallis.proximal_step(&[1.0, 1.0], &[0.0, -2.0], 1.0, &mut out),
    ];
    for refusal in refusals {
        assert!(matches!(refusal, Err(Error::Value { component: 1, .. })), "{refusal:?}");
    }
    assert_eq!(Entropy.mirror_map(&[1.0], &mut out), Err(Error::Length { expected: 1, found: 2 }));
    assert_eq!(out, [7.0; 2]);
}
