//! Eigenvalues and the von Neumann entropy, on both sides of the order at which faer takes over.
#![cfg(feature = "matrices")]

use bregman::nalgebra::{DMatrix, DVector};
use bregman::{Error, Spectrum, VonNeumann};
use proptest::prelude::*;

/// Small whole numbers give repeated eigenvalues, and tiny entries give nearly separate blocks.
fn symmetric(n: usize) -> impl Strategy<Value = DMatrix<f64>> {
    let whole = (-1..=1).prop_map(f64::from);
    let tiny = (-20..0).prop_map(|power| 10f64.powi(power));
    let entries = prop_oneof![
        prop::collection::vec(whole.clone(), n * n),
        prop::collection::vec(-1.0..1.0, n * n),
        prop::collection::vec(prop_oneof![Just(0.0), whole, tiny], n * n),
    ];
    entries.prop_map(move |entries| {
        let mut matrix = DMatrix::from_vec(n, n, entries);
        matrix.fill_upper_triangle_with_lower_triangle();
        matrix
    })
}

/// The sum of a few products xx′ of sparse vectors, which has a large null space.
fn low_rank(n: usize) -> impl Strategy<Value = DMatrix<f64>> {
    let entry = prop_oneof![Just(0.0), Just(1.0)];
    let term = (0.0..0.25, prop::collection::vec(entry, n));
    prop::collection::vec(term, 1..=4).prop_map(move |terms| {
        let mut matrix = DMatrix::zeros(n, n);
        for (weight, x) in terms {
            let x = DVector::from_vec(x);
            matrix.ger(weight, &x, &x, 1.0);
        }
        matrix
    })
}

proptest! {
    #![proptest_config(strategies::config(4000))]

    #[test]
    fn a_spectrum_rebuilds_its_matrix(
        unit in prop_oneof![
            4 => (1..6usize).prop_flat_map(symmetric),
            1 => (6..48usize).prop_flat_map(symmetric),
            5 => (6..48usize).prop_flat_map(low_rank),
        ],
        scale in prop::sample::select(vec![1.0, 1e-300, 1e300]),
    ) {
        let n = unit.nrows();
        let spectrum = Spectrum::of(&(&unit * scale))?;
        prop_assert!(spectrum.values().is_sorted());
        let products = spectrum.vectors().tr_mul(spectrum.vectors());
        prop_assert!(products.is_identity(1e-13));
        let rebuilt = spectrum.compose(spectrum.values())?;
        prop_assert_eq!(&rebuilt, &rebuilt.transpose());
        let error = (rebuilt / scale - unit).amax();
        prop_assert!(error <= 1e-14 * n as f64, "off by {error:e}");
    }

    #[test]
    fn the_von_neumann_functions_fit_together(
        (theta, other) in (1..5usize).prop_flat_map(|n| (symmetric(n), symmetric(n))),
    ) {
        let w = VonNeumann.conjugate_map(&theta)?;
        let u = VonNeumann.conjugate_map(&other)?;
        prop_assert!((VonNeumann.mirror_map(&w)? - &theta).amax() <= 1e-10);
        let fenchel_gap = VonNeumann.value(&u)? + VonNeumann.conjugate(&theta)? - theta.dot(&u);
        prop_assert!((VonNeumann.divergence(&u, &w)? - fenchel_gap).abs() <= 1e-10);
        let stepped = VonNeumann.proximal_step(&w, &(&theta - &other), 1.0)?;
        prop_assert!((stepped - u).amax() <= 1e-9);
    }
}

#[test]
fn matrices_outside_the_domain_are_refused() {
    let indefinite = DMatrix::from_row_slice(2, 2, &[1.0, 2.0, 2.0, 1.0]);
    assert!(VonNeumann.value(&indefinite).is_err());
    let skewed = DMatrix::from_row_slice(2, 2, &[1.0, 2.0, 3.0, 1.0]);
    std::assert_matches!(Spectrum::of(&skewed), Err(Error::Value { component: 1, value: 3.0, .. }));
    let oblong = Spectrum::of(&DMatrix::zeros(1, 4)).unwrap_err();
    assert_eq!(oblong.to_string(), "expected a 1 × 1 matrix, got 1 × 4");
    std::assert_matches!(Spectrum::of(&DMatrix::zeros(0, 0)), Err(Error::Shape { .. }));
}

/// Any use of faer's global setting panics once it is disabled.
#[test]
fn faers_global_parallelism_is_not_used() {
    faer::disable_global_parallelism();
    for n in [3, 40, 300] {
        let matrix = DMatrix::from_fn(n, n, |i, j| ((i * j) as f64).cos() / n as f64);
        let back = VonNeumann.mirror_map(&VonNeumann.conjugate_map(&matrix).unwrap()).unwrap();
        assert!((back - matrix).amax() < 1e-12);
    }
}
