use polytopes::bregman::Entropy;
use polytopes::{Error, SpanningTrees};
use strategies::{Graph, connected};

use crate::*;

pub fn build(graph: &Graph) -> SpanningTrees {
    SpanningTrees::from_edges(graph.nodes, &graph.edges).unwrap()
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn the_oracle_and_membership_match_enumeration(case in connected(6, 5, duals(2, &[1.0]))) {
        let trees = build(&case.structure);
        let Graph { nodes, edges } = case.structure;
        let is_tree = |chosen: &[usize]| {
            let spread = |seen: u32, &e: &usize| {
                let ends = 1 << edges[e].0 | 1 << edges[e].1;
                if seen & ends > 0 { seen | ends } else { seen }
            };
            chosen.len() == nodes - 1
                && chosen.repeat(nodes).iter().fold(1, spread) == (1 << nodes) - 1
        };
        assert_oracle(&trees, is_tree, &case.vectors[0]);

        // A point between two projections, pushed on beyond one of them, may break any constraint.
        let (_, a) = project(&trees, &Entropy, &case.vectors[0]);
        let (_, b) = project(&trees, &Entropy, &case.vectors[1]);
        let w: Vec<f64> = a.iter().zip(b).map(|(a, b)| 1.2 * a - 0.2 * b).collect();
        let fits = |set: Vec<usize>| {
            let within =
                edges.iter().zip(&w).filter(|(e, _)| set.contains(&e.0) && set.contains(&e.1));
            within.map(|(_, w)| w).sum::<f64>() <= set.len() as f64 - 1.0 + 1e-9
        };
        let inside = w.iter().all(|&w| w >= -1e-9) && subsets(nodes).skip(1).all(fits);
        prop_assert_eq!(trees.contains(&w, 1e-9), inside);
    }

    #[test]
    fn projections_are_pythagorean(case in connected(30, 60, losses(2..=2))) {
        let trees = build(&case.structure);
        for_each_regularizer!(r => assert_pythagorean(&trees, r, &case.vectors));
    }
}

proptest! {
    #![proptest_config(config(1000))]

    #[test]
    fn projections_are_optimal_at_every_scale(
        case in connected(30, 60, duals(1, &[1.0, 30.0, 2e3, 1e9, 1e200])),
    ) {
        let trees = build(&case.structure);
        for_each_regularizer!(r => assert_optimal(&trees, r, &case.vectors[0]));
    }
}

#[test]
fn an_underflowed_edge_keeps_its_log_weight() {
    let trees = SpanningTrees::from_edges(3, &[(0, 1), (0, 1), (1, 2), (1, 2)]).unwrap();
    let (dual, _) = project(&trees, &Entropy, &[3000.0, 1000.0, 0.0, -900.0]);
    assert_close(&dual, &[0.0, -2000.0, 0.0, -900.0], 1e-9);
}

#[test]
fn tiny_and_broken_graphs() {
    assert_eq!(SpanningTrees::from_edges(1, &[]).unwrap().argmin(&[]).unwrap(), [0; 0]);
    assert!(matches!(SpanningTrees::from_edges(3, &[(0, 1), (1, 0)]), Err(Error::Empty(_))));
    assert!(matches!(SpanningTrees::from_edges(usize::MAX, &[(0, 1)]), Err(Error::Empty(_))));
    assert!(
        SpanningTrees::from_edges(2, &[(0, 2)]).is_err()
            && SpanningTrees::from_edges(0, &[]).is_err()
    );
    let bridge =
        SpanningTrees::new(&polytopes::petgraph::graph::UnGraph::<(), ()>::from_edges([(0, 1)]))
            .unwrap();
    let refusal =
        bridge.project(&Entropy, &mut [f64::NEG_INFINITY], &mut [0.0], &mut Workspace::default());
    assert!(matches!(refusal, Err(Error::Infeasible)));
}

#[test]
fn a_point_outside_is_told_by_how_much() {
    let violation = |nodes, edges: &[(usize, usize)], w: &[f64]| {
        SpanningTrees::from_edges(nodes, edges).unwrap().violation(w).unwrap()
    };
    assert_eq!(violation(3, &[(0, 1), (1, 2), (2, 0)], &[0.5, 1e17, 0.5]), 1e17);
    assert_eq!(violation(4, &[(0, 1), (1, 2), (1, 3)], &[0.0, 0.0, 3.0]), 2.0);
    assert_eq!(violation(4, &[(0, 1), (0, 2), (1, 3)], &[0.5, 1.25, 1.25]), 0.25);
}
