//! The fast ways that only large or dense problems take, against the plain ones.

use polytopes::bregman::{Entropy, Euclidean};
use polytopes::{Assignments, Error, MSet, Paths, ScaledSimplex, Simplex};

use crate::m_sets::bisect;
use crate::*;

#[test]
fn a_long_simplex_matches_bisection_however_many_survive() {
    let mut rng = generator(1);
    for case in 0..120 {
        let (d, scale) = (rng.random_range(380..3000), [1e-4, 1e-2, 0.3, 1.0, 50.0][case % 5]);
        let mut theta = random_theta(&mut rng, d, scale);
        // The last entries lie beyond the whole groups.
        theta[d - 1] += [0.0, 0.5, scale, f64::NEG_INFINITY][case % 4];
        let (set, want) =
            (ScaledSimplex::new(d, 2.5).unwrap(), bisect(&Euclidean, &theta, 2.5, 2.5));
        let (dual, mut w) = project(&set, &Euclidean, &theta);
        assert_close(&w, &want, 1e-10);
        assert_eq!(dual, w);
        w.fill(7.0);
        set.project_weights(&Euclidean, &theta, &mut w, &mut Workspace::default()).unwrap();
        assert_eq!(dual, w);
    }
}

#[test]
fn a_bad_entry_anywhere_is_named_and_changes_nothing() {
    fn check<R>(set: &(impl Polytope + Project<R>), r: &R) {
        let d = set.dimension();
        for (place, bad) in
            [0, d / 2, d - 1].into_iter().flat_map(|i| [(i, f64::NAN), (i, f64::INFINITY)])
        {
            let (mut theta, mut w) = (random_theta(&mut generator(2), d, 3.0), vec![7.0; d]);
            theta[place] = bad;
            let error = set.project_weights(r, &theta, &mut w, &mut Workspace::default());
            let Err(Error::Input(polytopes::bregman::Error::Value { component, .. })) = error
            else {
                panic!("{bad} at {place} gave {error:?}");
            };
            assert!(component == place && w == vec![7.0; d]);
        }
    }
    check(&Simplex::new(2001).unwrap(), &Euclidean);
    check(&Assignments::new(21, 21).unwrap(), &Entropy);
}

#[test]
fn the_cheapest_items_are_those_of_a_stable_sort() {
    let mut rng = generator(3);
    for case in 0..2000 {
        let d = rng.random_range(1..if case % 10 == 0 { 3000 } else { 150 });
        let warp = [|x| x, |x: f64| (300.0 * x).exp(), |x| x * 8e307, |x| x * 1e-322, |x| x * 0.0];
        let cost: Vec<f64> =
            random_theta(&mut rng, d, 1.0).into_iter().map(warp[case % 7 % 5]).collect();
        let (m, mut want) = (rng.random_range(1..=d), Vec::from_iter(0..d));
        want.sort_by(|&a, &b| cost[a].partial_cmp(&cost[b]).unwrap());
        want.truncate(m);
        want.sort_unstable();
        assert_eq!(MSet::exactly(d, m).unwrap().argmin(&cost).unwrap(), want, "{m} of {cost:?}");
    }
}

/// Listed backwards, all pairs are no longer a dense matrix, so they take the general methods.
#[test]
fn dense_assignments_match_a_list_of_all_pairs() {
    let mut rng = generator(4);
    for case in 0..60 {
        let n = rng.random_range(1..24);
        let dense = Assignments::new(if case % 4 == 0 { n / 2 + 1 } else { n }, n).unwrap();
        let backwards = |x: &[f64]| Vec::from_iter(x.iter().rev().copied());
        let pairs = Vec::from_iter(dense.pairs().iter().rev().copied());
        let (listed, d) = (Assignments::from_pairs(dense.slots(), n, &pairs).unwrap(), pairs.len());
        let (mut totals, mut workspace) = (vec![0.0; d], Workspace::default());
        for _ in 0..6 {
            let step = random_theta(&mut rng, d, [0.1, 2.0, 30.0][case % 3]);
            totals.iter_mut().zip(step).for_each(|(total, step)| *total += step);
            let (mut dual, mut w) = (totals.clone(), vec![0.0; d]);
            workspace.set_trend(1.0);
            dense.project(&Entropy, &mut dual, &mut w, &mut workspace).unwrap();
            assert_close(&backwards(&w), &project(&listed, &Entropy, &backwards(&totals)).1, 1e-7);
            assert_close(&Vec::from_iter(dual.iter().map(|dual| dual.exp())), &w, 1e-12);
            let best = cost_of(&listed.argmin(&backwards(&totals)).unwrap(), &backwards(&totals));
            assert_close(&[cost_of(&dense.argmin(&totals).unwrap(), &totals)], &[best], 1e-9);
        }
    }
}

/// Only a factor with this much fill is kept and corrected by secants.
#[test]
fn flows_on_a_wide_grid_are_optimal() {
    let (side, mut rng) = (25, generator(5));
    let right = (0..side * side).filter(|v| v % side < side - 1).map(|v| (v, v + 1));
    let edges: Vec<_> = right.chain((side..side * side).map(|v| (v - side, v))).collect();
    let paths = Paths::from_edges(&edges, 0, side * side - 1).unwrap();
    for scale in [0.1, 1.0, 10.0, 1000.0] {
        for_each_regularizer!(r => assert_optimal(&paths, r, &random_theta(&mut rng, edges.len(), scale)));
    }
}
