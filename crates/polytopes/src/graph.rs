//! Reads a petgraph graph into the plain list of edges that defines a polytope.

use petgraph::visit::{EdgeIndexable, EdgeRef, IntoEdgeReferences};

/// The ends of the edge at each index, as `number` names the nodes.
///
/// An index that a `StableGraph` has freed gets a loop. No route or tree uses one, and the other
/// edges keep their indices.
pub(crate) fn edge_list<G>(graph: G, number: impl Fn(G::NodeId) -> usize) -> Vec<(usize, usize)>
where
    G: IntoEdgeReferences + EdgeIndexable,
{
    let mut edges = vec![(0, 0); graph.edge_bound()];
    for edge in graph.edge_references() {
        edges[graph.to_index(edge.id())] = (number(edge.source()), number(edge.target()));
    }
    edges
}
