use decompose::polytopes::{Assignments, ByOracle, Explicit, MSet, Paths, Simplex, SpanningTrees};
use decompose::{ToTrellis, Trellis};
use strategies::{Graph, Pairs, Subsets, assignments, connected, subsets};

use crate::*;

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn assignments_have_the_marginals(case in assignments(9, one_dual())) {
        let Pairs { slots, items, pairs } = case.structure;
        let set = Assignments::from_pairs(slots, items, &pairs)?;
        for w in points(&set, &case.vectors[0]) {
            assert_plays(&set, &w, pairs.len() + items);
        }
    }

    #[test]
    fn trees_have_the_marginals(case in connected(19, 40, one_dual())) {
        let Graph { nodes, edges } = case.structure;
        let trees = SpanningTrees::from_edges(nodes, &edges)?;
        for w in points(&trees, &case.vectors[0]) {
            assert_plays(&trees, &w, edges.len());
        }
    }
}

proptest! {
    #![proptest_config(config(12))]

    #[test]
    fn an_oracle_alone_gives_at_most_d_plus_one_concepts(case in subsets(1..=11, one_dual())) {
        let Subsets { d, m } = case.structure;
        let sets = MSet::at_most(d, m)?;
        for w in points(&sets, &case.vectors[0]) {
            assert_plays(&ByOracle::new(sets)?, &w, d + 1);
        }
    }
}

#[test]
fn rounding_leaves_whole_permutations() {
    let mut thirds = [1.0 / 3.0; 9];
    thirds[4] += 1e-12;
    assert_plays(&Assignments::new(3, 3).unwrap(), &thirds, 9);
    let large = Assignments::new(50, 50).unwrap();
    let [smooth, _] = points(&large, &Vec::from_fn(2500, |i| 5.0 * ((i * i) as f64).sin()));
    assert_plays(&large, &smooth, 2500);
}

#[test]
fn an_oracle_alone_refuses_a_point_outside() {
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
