//! The fast ways that only large or dense problems take, against the plain ones.

use polytopes::bregman::vector::add_scaled;
use polytopes::bregman::{Entropy, Euclidean};
use polytopes::{Assignments, Error, MSet, Paths, ScaledSimplex, Simplex};
use strategies::Subsets;

use crate::m_sets::by_brent;
use crate::*;

proptest! {
    #![proptest_config(config(120))]

    #[test]
    fn a_long_simplex_matches_brents_method_however_many_survive(
        case in strategies::subsets(380..=3000, duals(1, &[1.0, 1e-4, 1e-2, 0.3, 50.0])),
        raise in prop::sample::select(vec![0.0, 1e-3, 0.5, 50.0, f64::NEG_INFINITY]),
    ) {
        let d = case.structure.d;
        let mut theta = case.vectors[0].clone();
        // The last entries lie beyond the whole groups.
        theta[d - 1] += raise;
        let set = ScaledSimplex::new(d, 2.5)?;
        let (dual, mut w) = project(&set, &Euclidean, &theta);
        assert_close(&w, &by_brent(&Euclidean, &theta, 2.5, 2.5), 1e-10);
        prop_assert_eq!(&dual, &w);
        w.fill(7.0);
        set.project_weights(&Euclidean, &theta, &mut w, &mut Workspace::default())?;
        prop_assert_eq!(dual, w);
    }

    /// Listed backwards, all pairs are no longer a dense matrix, so they take the general methods.
    #[test]
    fn dense_assignments_match_a_list_of_all_pairs(
        case in strategies::assignments(23, duals(6, &[0.1, 2.0, 30.0])),
    ) {
        let dense = crate::assignments::build(&case.structure);
        let backwards = |x: &[f64]| Vec::from_iter(x.iter().rev().copied());
        let pairs = Vec::from_iter(dense.pairs().iter().rev().copied());
        let listed = Assignments::from_pairs(dense.slots(), dense.items(), &pairs)?;
        let mut totals = vec![0.0; pairs.len()];
        let mut workspace = Workspace::default();
        for step in &case.vectors {
            add_scaled(&mut totals, 1.0, step);
            let mut dual = totals.clone();
            let mut w = vec![0.0; pairs.len()];
            workspace.set_trend(1.0);
            dense.project(&Entropy, &mut dual, &mut w, &mut workspace)?;
            let reversed = backwards(&totals);
            assert_close(&backwards(&w), &project(&listed, &Entropy, &reversed).1, 1e-7);
            assert_close(&Vec::from_iter(dual.iter().map(|dual| dual.exp())), &w, 1e-12);
            let best = cost_of(&listed.argmin(&reversed)?, &reversed);
            assert_close(&[cost_of(&dense.argmin(&totals)?, &totals)], &[best], 1e-9);
        }
    }
}

#[test]
fn a_bad_entry_anywhere_is_named_and_changes_nothing() {
    fn check<R>(set: &(impl Polytope + Project<R>), r: &R) {
        let d = set.dimension();
        for (place, bad) in
            [0, d / 2, d - 1].into_iter().flat_map(|i| [(i, f64::NAN), (i, f64::INFINITY)])
        {
            let mut theta = Vec::from_fn(d, |i| 3.0 * (i as f64).sin());
            let mut w = vec![7.0; d];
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

/// Costs as they are, skewed, huge, subnormal, and zeros of either sign.
const WARPS: [fn(f64) -> f64; 5] =
    [|x| x, |x| (300.0 * x).exp(), |x| x * 8e307, |x| x * 1e-322, |x| x * 0.0];

fn short_or_long() -> impl Strategy<Value = Case<Subsets>> {
    let up_to = |d| strategies::subsets(1..=d, duals(1, &[1.0]));
    prop_oneof![9 => up_to(150), 1 => up_to(3000)]
}

proptest! {
    #![proptest_config(config(2000))]

    #[test]
    fn the_cheapest_items_are_those_of_a_stable_sort(case in short_or_long(), warp in 0..WARPS.len()) {
        let Subsets { d, m } = case.structure;
        let cost: Vec<f64> = case.vectors[0].iter().copied().map(WARPS[warp]).collect();
        let mut want = Vec::from_iter(0..d);
        want.sort_by(|&a, &b| cost[a].partial_cmp(&cost[b]).unwrap());
        want.truncate(m);
        want.sort_unstable();
        prop_assert_eq!(MSet::exactly(d, m)?.argmin(&cost)?, want);
    }
}

const SIDE: usize = 25;
const GRID_EDGES: usize = 2 * SIDE * (SIDE - 1);

proptest! {
    #![proptest_config(config(10))]

    /// Only a factor with this much fill is kept and corrected by secants.
    #[test]
    fn flows_on_a_wide_grid_are_optimal(
        case in strategies::subsets(GRID_EDGES..=GRID_EDGES, duals(1, &[1.0, 0.1, 10.0, 1000.0])),
    ) {
        let right = (0..SIDE * SIDE).filter(|v| v % SIDE < SIDE - 1).map(|v| (v, v + 1));
        let down = (SIDE..SIDE * SIDE).map(|v| (v - SIDE, v));
        let paths = Paths::from_edges(&Vec::from_iter(right.chain(down)), 0, SIDE * SIDE - 1)?;
        for_each_regularizer!(r => assert_optimal(&paths, r, &case.vectors[0]));
    }
}
