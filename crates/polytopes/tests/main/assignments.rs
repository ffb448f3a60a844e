use polytopes::bregman::Entropy;
use polytopes::{Assignments, Error};
use strategies::{Pairs, assignments};

use crate::*;

pub fn build(pairs: &Pairs) -> Assignments {
    Assignments::from_pairs(pairs.slots, pairs.items, &pairs.pairs).unwrap()
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn the_oracle_and_the_unusable_pairs_match_enumeration(case in assignments(4, duals(1, &[1.0]))) {
        let set = build(&case.structure);
        let d = set.dimension();
        prop_assume!(d <= 12);
        let pairs = set.pairs();
        let is_concept = |chosen: &[usize]| {
            let apart = |a: usize, b: usize| {
                a == b || (pairs[a].0 != pairs[b].0 && pairs[a].1 != pairs[b].1)
            };
            chosen.len() == set.slots()
                && chosen.iter().all(|&a| chosen.iter().all(|&b| apart(a, b)))
        };
        assert_oracle(&set, is_concept, &case.vectors[0]);
        let used: Vec<usize> = subsets(d).filter(|subset| is_concept(subset)).flatten().collect();
        let (_, w) = project(&set, &Entropy, &vec![0.0; d]);
        prop_assert!((0..d).all(|i| (w[i] > 0.0) == used.contains(&i)));
    }

    #[test]
    fn projections_are_pythagorean(case in assignments(14, losses(2..=2))) {
        let set = build(&case.structure);
        for_each_regularizer!(r => assert_pythagorean(&set, r, &case.vectors));
    }
}

proptest! {
    #![proptest_config(config(1000))]

    #[test]
    fn projections_are_optimal_at_every_scale(case in assignments(14, duals(1, &SCALES))) {
        let set = build(&case.structure);
        let theta = &case.vectors[0];
        // The losses of a ranking: the item's, times the slot's prominence.
        let ranked = |&(slot, item): &(usize, usize)| theta[item % theta.len()] / (1 + slot) as f64;
        let ranking: Vec<f64> = set.pairs().iter().map(ranked).collect();
        for_each_regularizer!(r => {
            assert_optimal(&set, r, theta);
            assert_optimal(&set, r, &ranking);
        });
    }
}

#[test]
fn the_boundary_does_not_stall_it() {
    let (square, zero) = (Assignments::new(2, 2).unwrap(), f64::NEG_INFINITY);
    assert_close(
        &project(&square, &Entropy, &[0.0, 0.0, zero, 0.0]).1,
        &[1.0, 0.0, 0.0, 1.0],
        1e-8,
    );
    let refusal = square.project(
        &Entropy,
        &mut [0.0, 0.0, zero, zero],
        &mut [0.0; 4],
        &mut Workspace::default(),
    );
    assert!(matches!(refusal, Err(Error::Infeasible)));
}

#[test]
fn a_weight_is_an_item_in_a_slot() {
    let (_, w) = project(&Assignments::new(2, 5).unwrap(), &Entropy, &[0.0; 10]);
    assert_close(&w, &[0.2; 10], 1e-9);
    assert!(Assignments::new(5, 2).is_err() && Assignments::new(usize::MAX, 2).is_err());
}

#[test]
fn a_slot_that_is_far_off_as_a_whole_changes_nothing() {
    let (set, r) = (Assignments::new(2, 3).unwrap(), &polytopes::bregman::Entropy);
    for second in [[-5.0, -6.0, -7.0], [-699.2, -699.7, -699.3]] {
        let [near, far] = [0.0, -1e17].map(|x| project(&set, r, &[[x; 3], second].concat()).1);
        assert_close(&far, &near, 1e-8);
    }
}
