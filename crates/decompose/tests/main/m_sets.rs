use decompose::polytopes::{MSet, Simplex};
use strategies::{Subsets, subsets};

use crate::*;

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn mixtures_and_samples_have_the_marginals(case in subsets(1..=24, one_dual())) {
        let Subsets { d, m } = case.structure;
        for (sets, most_terms) in [(MSet::exactly(d, m)?, d), (MSet::at_most(d, m)?, d + 1)] {
            for w in points(&sets, &case.vectors[0]) {
                assert_plays(&sets, &w, most_terms);
            }
        }
        let simplex = Simplex::new(d)?;
        for w in points(&simplex, &case.vectors[0]) {
            assert_plays(&simplex, &w, d);
        }
    }
}

#[test]
fn rates_are_not_those_of_drawing_without_replacement() {
    let (pairs, w) = (MSet::exactly(3, 2).unwrap(), [0.9, 0.6, 0.5]);
    let offsets = (0..1000).map(|k| Scripted(vec![u64::MAX / 2000 * (2 * k + 1)]));
    let samples = offsets.map(|mut rng| (1.0, pairs.sample(&w, &mut rng).unwrap()));
    assert_close(&Mixture::from_weights(samples.collect()).marginals(3), &w, 1e-12);
}

#[test]
fn a_total_that_is_a_hair_off_still_gives_m_items() {
    let triples = MSet::exactly(11, 3).unwrap();
    for weight in [0.3, 0.3 - 1e-8, 0.3 + 1e-8] {
        let mut w = [weight; 11];
        w[10] = 0.0;
        let sampled =
            [0, u64::MAX].map(|word| triples.sample(&w, &mut Scripted(vec![word])).unwrap());
        for items in
            triples.decompose(&w).unwrap().terms.into_iter().map(|term| term.1).chain(sampled)
        {
            assert_concept(&triples, &items);
            assert!(!items.contains(&10));
        }
    }
}

#[test]
fn points_outside_are_refused() {
    let (pairs, rng) = (MSet::exactly(3, 2).unwrap(), &mut Scripted(vec![0]));
    assert!(matches!(pairs.sample(&[1.5, 0.25, 0.25], rng), Err(Error::Outside { .. })));
    assert!(matches!(pairs.decompose(&[0.5, 0.5, 0.5]), Err(Error::Outside { .. })));
    assert!(matches!(pairs.sample(&[1.0, f64::NAN, 0.0], rng), Err(Error::Input(_))));
    assert!(matches!(pairs.sample(&[1.0, 1.0], rng), Err(Error::Input(_))));
}
