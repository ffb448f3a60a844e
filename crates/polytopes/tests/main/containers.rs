//! nalgebra's matrices and petgraph's graphs, as users hold them.

use polytopes::bregman::{self, Entropy};
use polytopes::nalgebra::{DMatrix, DVector, Matrix2x3};
use polytopes::petgraph::algo::dijkstra;
use polytopes::petgraph::graph::{DiGraph, UnGraph};
use polytopes::petgraph::stable_graph::{StableDiGraph, StableUnGraph};
use polytopes::petgraph::visit::EdgeRef;
use polytopes::{Assignments, Error, Paths, Simplex, SpanningTrees, fingerprint};

use crate::*;

#[test]
fn a_matrix_of_costs_has_a_row_for_each_slot() {
    let set = Assignments::new(2, 3).unwrap();
    let rows = [1.0, 2.0, 3.0, 3.0, 1.0, 2.0];
    let costs = DMatrix::from_row_slice(2, 3, &rows);
    assert_eq!(set.flatten(&costs).unwrap(), rows);
    assert_eq!(set.flatten(&Matrix2x3::from_row_slice(&rows)).unwrap(), rows);
    assert_eq!(set.to_matrix(&rows).unwrap(), costs);
    std::assert_matches!(
        set.flatten(&costs.transpose()),
        Err(Error::Input(bregman::Error::Shape { expected: (2, 3), found: (3, 2) }))
    );

    let costs = DMatrix::from_row_slice(2, 3, &[9.0, 9.0, 1.0, 1.0, 9.0, 9.0]);
    let best = set.argmin(&set.flatten(&costs).unwrap()).unwrap();
    assert_eq!(Vec::from_iter(best.iter().map(|&i| set.pairs()[i])), [(0, 2), (1, 0)]);
}

#[test]
fn a_matrix_is_read_only_at_the_allowed_pairs() {
    let set = Assignments::from_pairs(2, 3, &[(1, 2), (0, 1), (1, 2)]).unwrap();
    let costs = DMatrix::from_row_slice(2, 3, &[f64::NAN, 2.0, 3.0, 4.0, 5.0, 6.0]);
    assert_eq!(set.flatten(&costs).unwrap(), [6.0, 2.0, 6.0]);
    let chances = DMatrix::from_row_slice(2, 3, &[0.0, 1.0, 0.0, 0.0, 0.0, 1.0]);
    assert_eq!(set.to_matrix(&[0.25, 1.0, 0.75]).unwrap(), chances);
    assert!(set.to_matrix(&[1.0; 6]).is_err());
}

#[test]
fn a_vector_is_projected_in_place() {
    let mut theta = DVector::from_vec(vec![3f64.ln(), 0.0]);
    let mut w = DVector::zeros(2);
    let workspace = &mut Workspace::default();
    let experts = Simplex::new(2).unwrap();
    experts.project(&Entropy, theta.as_mut_slice(), w.as_mut_slice(), workspace).unwrap();
    assert_close(w.as_slice(), &[0.75, 0.25], 1e-15);
}

/// Saved states hold these numbers.
#[test]
fn a_graph_has_the_fingerprint_of_its_edges() {
    let edges = [(1, 0), (1, 2), (0, 2)];
    let routes = fingerprint("paths", [1, 0, 1, 2, 0, 2, 1, 2]);
    let plain = Paths::new(&DiGraph::<(), ()>::from_edges(edges), 1.into(), 2.into());
    let stable = Paths::new(&StableDiGraph::<(), ()>::from_edges(edges), 1.into(), 2.into());
    assert_eq!([plain, stable].map(|set| set.unwrap().fingerprint().unwrap()), [routes; 2]);

    let trees = fingerprint("spanning trees", [1, 0, 1, 2, 0, 2, 3]);
    let plain = SpanningTrees::new(&UnGraph::<(), ()>::from_edges(edges));
    let stable = SpanningTrees::new(&StableUnGraph::<(), ()>::from_edges(edges));
    assert_eq!([plain, stable].map(|set| set.unwrap().fingerprint().unwrap()), [trees; 2]);
}

/// Without node 0, edges 0 and 3 are gone, and a triangle is left.
const KITE: [(u32, u32); 5] = [(1, 0), (1, 2), (2, 3), (0, 3), (1, 3)];

#[test]
fn routes_keep_the_indices_of_a_stable_graph_with_holes() {
    let mut graph = StableDiGraph::<(), ()>::from_edges(KITE);
    graph.remove_node(0.into());
    let routes = Paths::new(&graph, 1.into(), 3.into()).unwrap();
    assert_eq!(routes.argmin(&[-9.0, 1.0, 1.0, -9.0, 5.0]).unwrap(), [1, 2]);
    let half = 0.5f64.ln();
    let (_, w) = project(&routes, &Entropy, &[9.0, half, half, 9.0, half]);
    assert_close(&w, &[0.0, 0.5, 0.5, 0.0, 0.5], 1e-9);
    std::assert_matches!(Paths::new(&graph, 0.into(), 3.into()), Err(Error::Empty(_)));
}

#[test]
fn trees_keep_the_indices_of_a_stable_graph_with_holes() {
    let mut graph = StableUnGraph::<(), ()>::from_edges(KITE);
    graph.remove_node(0.into());
    let trees = SpanningTrees::new(&graph).unwrap();
    assert_eq!(trees.argmin(&[-9.0, 1.0, 5.0, -9.0, 1.0]).unwrap(), [1, 4]);
    let (_, w) = project(&trees, &Entropy, &[0.0; 5]);
    assert_close(&w, &[0.0, 2.0 / 3.0, 2.0 / 3.0, 0.0, 2.0 / 3.0], 1e-15);
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn undirected_routes_are_as_short_as_petgraph_finds(
        case in strategies::connected(12, 20, losses(1..=1)),
    ) {
        let lengths = &case.vectors[0];
        let edges = &case.structure.edges;
        let last = case.structure.nodes - 1;
        prop_assume!(last > 0);
        let graph = UnGraph::<(), (), usize>::from_edges(edges);
        let routes = Paths::undirected(&graph, 0.into(), last.into())?;
        let cost: Vec<f64> = lengths.iter().flat_map(|&length| [length; 2]).collect();
        let route = routes.argmin(&cost)?;

        let mut node = 0;
        for &component in &route {
            let (first, second) = edges[component / 2];
            let (from, to) = if component % 2 == 0 { (first, second) } else { (second, first) };
            prop_assert_eq!(from, node);
            node = to;
        }
        prop_assert_eq!(node, last);
        let distances = dijkstra(&graph, 0.into(), None, |edge| lengths[edge.id().index()]);
        let shortest = distances[&graph.node_indices().next_back().unwrap()];
        prop_assert!((cost_of(&route, &cost) - shortest).abs() <= 1e-12);
    }
}
