use decompose::polytopes::{
    Assignments, ByOracle, Explicit, MSet, Paths, Polytope, Simplex, SpanningTrees,
};
use decompose::{ToTrellis, Trellis};

use crate::*;

#[test]
fn assignments_have_the_marginals() {
    let mut rng = Generator::seed_from_u64(3);
    for case in 0..120 {
        let items = rng.random_range(1..10);
        let slots = items.min(rng.random_range(1..12));
        let mut pairs: Vec<_> = (0..slots).map(|slot| (slot, items - 1 - slot)).collect();
        pairs.extend(
            (0..3 * items).map(|_| (rng.random_range(0..slots), rng.random_range(0..items))),
        );
        let set = if case % 2 == 0 {
            Assignments::new(slots, items)
        } else {
            Assignments::from_pairs(slots, items, &pairs)
        };
        let set = set.unwrap();
        assert_plays(&set, &random_point(&set, &mut rng), set.dimension() + items, &mut rng);
    }
}

#[test]
fn rounding_leaves_whole_permutations() {
    let mut rng = Generator::seed_from_u64(4);
    let mut thirds = [1.0 / 3.0; 9];
    thirds[4] += 1e-12;
    assert_plays(&Assignments::new(3, 3).unwrap(), &thirds, 9, &mut rng);
    let large = Assignments::new(50, 50).unwrap();
    assert_plays(&large, &random_point(&large, &mut rng), 2500, &mut rng);
}

#[test]
fn trees_have_the_marginals() {
    let mut rng = Generator::seed_from_u64(5);
    for _ in 0..200 {
        let nodes = rng.random_range(1..20);
        let mut edges: Vec<_> = (1..nodes).map(|node| (node, rng.random_range(0..node))).collect();
        edges.extend(
            (0..rng.random_range(1..40))
                .map(|_| (rng.random_range(0..nodes), rng.random_range(0..nodes))),
        );
        let trees = SpanningTrees::from_edges(nodes, &edges).unwrap();
        assert_plays(&trees, &random_point(&trees, &mut rng), edges.len(), &mut rng);
    }
}

#[test]
fn an_oracle_alone_gives_at_most_d_plus_one_concepts() {
    let mut rng = Generator::seed_from_u64(6);
    for d in 1..12 {
        let sets = MSet::at_most(d, d.div_ceil(2)).unwrap();
        assert_plays(
            &ByOracle::new(sets).unwrap(),
            &random_point(&sets, &mut rng),
            d + 1,
            &mut rng,
        );
    }
    let outside = ByOracle::new(Simplex::new(2).unwrap()).unwrap().decompose(&[0.7, 0.7]);
    assert!(matches!(outside, Err(Error::Outside { .. })));
}

fn spelled(trellis: &Trellis, node: usize) -> Vec<Vec<usize>> {
    if node == trellis.last() {
        return vec![vec![]];
    }
    let onward = |branch: &decompose::Branch| {
        let first = Vec::from_iter(branch.component);
        spelled(trellis, branch.head).into_iter().map(move |rest| [first.clone(), rest].concat())
    };
    trellis.branches()[trellis.leaving(node)].iter().flat_map(onward).collect()
}

#[test]
fn a_trellis_spells_each_concept_once() {
    fn check(polytope: impl ToTrellis + Membership) {
        let d = polytope.dimension();
        let mut masks: Vec<usize> = spelled(&polytope.trellis().unwrap(), 0)
            .iter()
            .map(|c| c.iter().map(|i| 1 << i).sum())
            .collect();
        masks.sort_unstable();
        let is_concept = |mask: &usize| {
            polytope.contains(&(0..d).map(|i| (mask >> i & 1) as f64).collect::<Vec<_>>(), 1e-9)
        };
        assert_eq!(masks, (0..1 << d).filter(is_concept).collect::<Vec<_>>());
    }
    for (d, m) in (1..7).flat_map(|d| (1..=d).map(move |m| (d, m))) {
        check(MSet::exactly(d, m).unwrap());
        check(MSet::at_most(d, m).unwrap());
    }
    check(Simplex::new(4).unwrap());
    check(
        ByOracle::new(Explicit::new(4, vec![vec![3, 0, 1], vec![], vec![2], vec![1, 2]]).unwrap())
            .unwrap(),
    );
    check(Paths::from_edges(&[(0, 1), (1, 2), (0, 2), (2, 3), (1, 3), (1, 9)], 0, 3).unwrap());
    assert!(MSet::exactly(1 << 20, 1 << 10).unwrap().trellis().is_err());
}
