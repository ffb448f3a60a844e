//! Peeling a flow on the user's own graph.

use decompose::peel_paths;
use decompose::polytopes::petgraph::algo::dinics;
use decompose::polytopes::petgraph::graph::{DiGraph, EdgeIndex};
use decompose::polytopes::petgraph::stable_graph::StableDiGraph;
use decompose::polytopes::petgraph::visit::{EdgeRef, Reversed};
use strategies::{Cycles, losses, routes};

use crate::*;

proptest! {
    #![proptest_config(config(300))]

    /// Each edge also gets a reverse, and both carry some more, so there are cycles through any node.
    #[test]
    fn a_maximum_flow_with_circulation_is_the_sum_of_its_parts(
        case in routes(10, Cycles::Allowed, losses(2..=2)),
    ) {
        let mut graph = DiGraph::<(), u32, usize>::default();
        for (&(tail, head), capacity) in case.structure.edges.iter().zip(&case.vectors[0]) {
            graph.extend_with_edges([(tail, head, (20.0 * capacity) as u32)]);
        }
        let source = 0.into();
        let target = case.structure.target.into();
        let (value, amounts) = dinics(&graph, source, target);
        let mut flow: Vec<f64> = amounts.into_iter().map(f64::from).collect();
        for (edge, &(tail, head)) in case.structure.edges.iter().enumerate() {
            let extra = (3.0 * case.vectors[1][edge]).floor();
            graph.extend_with_edges([(head, tail, 0)]);
            flow[edge] += extra;
            flow.push(extra);
        }

        let peeled = peel_paths(&graph, source, target, |edge| flow[edge.id().index()])?;
        prop_assert_eq!(peeled.paths.iter().map(|path| path.0).sum::<f64>(), f64::from(value));
        prop_assert!(peeled.paths.len() <= flow.len());
        let mut rebuilt = vec![0.0; flow.len()];
        for (amount, path) in peeled.paths {
            let mut nodes = vec![source];
            for edge in path {
                let (tail, head) = graph.edge_endpoints(edge).unwrap();
                prop_assert!(nodes.last() == Some(&tail) && !nodes.contains(&head));
                nodes.push(head);
                rebuilt[edge.index()] += amount;
            }
            prop_assert_eq!(nodes.last(), Some(&target));
        }
        for (edge, amount) in peeled.circulation {
            rebuilt[edge.index()] += amount;
        }
        prop_assert_eq!(rebuilt, flow);
    }
}

#[test]
fn a_stable_graph_with_holes_and_its_reverse_are_peeled_in_their_own_ids() {
    let edges = [(1, 0, 9.0), (1, 2, 3.0), (2, 3, 3.0), (0, 3, 9.0), (1, 3, 1.0)];
    let mut graph = StableDiGraph::<(), f64>::from_edges(edges);
    graph.remove_node(0.into());
    let [first, second, direct] = [1, 2, 4].map(EdgeIndex::new);
    let forward = peel_paths(&graph, 1.into(), 3.into(), |edge| *edge.weight()).unwrap();
    assert_eq!(forward.paths, [(3.0, vec![first, second]), (1.0, vec![direct])]);
    let backward = peel_paths(Reversed(&graph), 3.into(), 1.into(), |edge| *edge.weight()).unwrap();
    assert_eq!(backward.paths, [(3.0, vec![second, first]), (1.0, vec![direct])]);
}

#[test]
fn what_is_no_flow_is_refused() {
    let chain = DiGraph::<(), ()>::from_edges([(0, 1), (1, 2)]);
    let peel = |source: u32, target: u32, flow: [f64; 2]| {
        peel_paths(&chain, source.into(), target.into(), |edge| flow[edge.id().index()])
    };
    std::assert_matches!(peel(0, 2, [3.0, 1.0]), Err(Error::Outside { violation: 2.0 }));
    std::assert_matches!(peel(0, 2, [3e-9, 1e-9]), Err(Error::Outside { .. }));
    std::assert_matches!(peel(0, 2, [-1.0, -1.0]), Err(Error::Outside { .. }));
    std::assert_matches!(peel(2, 0, [1.0, 1.0]), Err(Error::Outside { .. }));
    std::assert_matches!(peel(0, 2, [1.0, f64::NAN]), Err(Error::Input(_)));
    std::assert_matches!(peel(0, 0, [0.0, 0.0]), Err(Error::Empty(_)));
    std::assert_matches!(peel(0, 7, [0.0, 0.0]), Err(Error::Empty(_)));
    assert_eq!(peel(0, 2, [0.0, 0.0]).unwrap().paths, []);
}
