use polytopes::bregman::Entropy;
use polytopes::{Assignments, Error};

use crate::*;

/// All pairs in order, or some of them, with repeats, in any order.
fn random_assignments(rng: &mut Generator, most_items: usize) -> Assignments {
    loop {
        let items = rng.random_range(1..=most_items);
        let slots = items.min(rng.random_range(1..=most_items));
        let count = rng.random_range(slots..=slots * items);
        let pairs: Vec<_> =
            (0..count).map(|_| (rng.random_range(0..slots), rng.random_range(0..items))).collect();
        match Assignments::from_pairs(slots, items, &pairs) {
            Ok(sparse) if rng.random() => return sparse,
            Ok(_) => return Assignments::new(slots, items).unwrap(),
            Err(error) => assert!(matches!(error, Error::Empty(_))),
        }
    }
}

#[test]
fn the_oracle_and_the_unusable_pairs_match_enumeration() {
    let mut rng = generator(7);
    for _ in 0..400 {
        let set = random_assignments(&mut rng, 4);
        let (d, pairs) = (set.dimension(), set.pairs());
        if d > 12 {
            continue;
        }
        let is_concept = |chosen: &[usize]| {
            let apart = |a: usize, b: usize| {
                a == b || (pairs[a].0 != pairs[b].0 && pairs[a].1 != pairs[b].1)
            };
            chosen.len() == set.slots()
                && chosen.iter().all(|&a| chosen.iter().all(|&b| apart(a, b)))
        };
        assert_oracle(&set, is_concept, &random_theta(&mut rng, d, 1.0));
        let used: Vec<usize> = subsets(d).filter(|subset| is_concept(subset)).flatten().collect();
        let (_, w) = project(&set, &Entropy, &vec![0.0; d]);
        assert!((0..d).all(|i| (w[i] > 0.0) == used.contains(&i)));
    }
}

#[test]
fn projections_are_optimal_at_every_scale() {
    let mut rng = generator(8);
    for case in 0..1500 {
        let set = random_assignments(&mut rng, 14);
        let mut theta =
            random_theta(&mut rng, set.dimension(), [1.0, 30.0, 2e3, 1e5, 1e9][case % 5]);
        if case % 3 == 0 {
            // The losses of a ranking: the item's, times the slot's prominence.
            theta = set
                .pairs()
                .iter()
                .map(|&(slot, item)| theta[item % theta.len()] / (1 + slot) as f64)
                .collect();
        }
        for_each_regularizer!(r => {
            assert_optimal(&set, r, &theta);
            assert_pythagorean(&set, r, &mut rng);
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
