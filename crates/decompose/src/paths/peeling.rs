//! Greedy path peeling, on any graph that has petgraph's traits.

use polytopes::petgraph::Directed;
use polytopes::petgraph::visit::{
    EdgeIndexable, EdgeRef, GraphProp, IntoEdges, IntoNodeIdentifiers, NodeIndexable,
};

use super::cycles::cancel_cycles;
use crate::{Error, SLACK};

/// The imbalance that rounding may leave at a node, relative to the heaviest edge.
const ROUNDING: f64 = 1e-12;

/// A flow as a sum of paths and of what only circulates. `E` is the graph's type of edge id.
#[derive(Clone, Debug, PartialEq)]
pub struct PeeledFlow<E> {
    /// The amount that each simple path carries, and its edges in travel order. The amounts are
    /// positive, and sum to the flow's value.
    pub paths: Vec<(f64, Vec<E>)>,
    /// The edges on which some of the flow only circulates, each with that amount.
    pub circulation: Vec<(E, f64)>,
}

/// Splits a flow on your own directed graph into paths from `source` to `target`.
///
/// The graph may be a `Graph`, a `StableGraph`, a `GraphMap`, or a filtered or reversed view of one.
/// `flow` gives the amount on each edge. The flow's value, which is what leaves the source on
/// balance, may be any amount from 0 up. It is an error if an amount is negative, or a node other
/// than the two ends is out of balance, by more than [`SLACK`] times that value.
///
/// Cycles are canceled first. Then each path follows the heaviest edge out of every node, and takes
/// all that it can carry. So there is at most one path for each edge, and the time is O(E²) at worst.
///
/// ```
/// use decompose::{peel_paths, polytopes::petgraph::graph::DiGraph};
///
/// let mut pipes = DiGraph::new();
/// let [well, pump, town] = ["well", "pump", "town"].map(|name| pipes.add_node(name));
/// let up = pipes.add_edge(well, pump, 5.0);
/// let down = pipes.add_edge(pump, town, 5.0);
/// let direct = pipes.add_edge(well, town, 2.0);
///
/// let peeled = peel_paths(&pipes, well, town, |edge| *edge.weight())?;
/// assert_eq!(peeled.paths, [(5.0, vec![up, down]), (2.0, vec![direct])]);
/// # Ok::<(), decompose::Error>(())
/// ```
pub fn peel_paths<G>(
    graph: G,
    source: G::NodeId,
    target: G::NodeId,
    mut flow: impl FnMut(G::EdgeRef) -> f64,
) -> Result<PeeledFlow<G::EdgeId>, Error>
where
    G: IntoEdges + IntoNodeIdentifiers + NodeIndexable + EdgeIndexable,
    G: GraphProp<EdgeType = Directed>,
{
    if source == target {
        return Err(Error::Empty("the source is the target"));
    }
    let exists = |end| graph.node_identifiers().any(|node| node == end);
    if !(exists(source) && exists(target)) {
        return Err(Error::Empty("the source or the target is not in the graph"));
    }
    let mut given = vec![0.0; graph.edge_bound()];
    for edge in graph.edge_references() {
        given[EdgeIndexable::to_index(&graph, edge.id())] = flow(edge);
    }
    check_flow(graph, source, target, &given)?;

    let mut acyclic = given.clone();
    cancel_cycles(graph, source, &mut acyclic);
    let mut circulation = Vec::new();
    for (index, amount) in circulating(&given, &acyclic) {
        circulation.push((EdgeIndexable::from_index(&graph, index), amount));
    }
    Ok(PeeledFlow { paths: peel_acyclic(graph, source, target, acyclic), circulation })
}

fn check_flow<G>(graph: G, source: G::NodeId, target: G::NodeId, flow: &[f64]) -> Result<(), Error>
where
    G: IntoEdges + NodeIndexable + EdgeIndexable,
{
    let limit = f64::MAX / (2 * flow.len()) as f64;
    let summable = |amount: f64| amount.abs() <= limit;
    bregman::Error::check_each(flow, "finite, and small enough to add up", summable)?;

    let index = |node| NodeIndexable::to_index(&graph, node);
    let mut outflow = vec![0.0; graph.node_bound()];
    for edge in graph.edge_references() {
        let amount = flow[EdgeIndexable::to_index(&graph, edge.id())];
        outflow[index(edge.source())] += amount;
        outflow[index(edge.target())] -= amount;
    }
    let value = std::mem::take(&mut outflow[index(source)]);
    outflow[index(target)] += value;

    let amounts = bregman::vector::Summary::of(flow);
    let imbalance = bregman::vector::Summary::of(&outflow).magnitude();
    let violation = imbalance.max(-amounts.low).max(-value);
    if violation > (SLACK * value).max(ROUNDING * amounts.magnitude()) {
        return Err(Error::Outside { violation });
    }
    Ok(())
}

/// The index of each edge on which the `acyclic` flow is below the `given` one, and by how much.
pub(super) fn circulating(given: &[f64], acyclic: &[f64]) -> Vec<(usize, f64)> {
    let dropped = given.iter().zip(acyclic).map(|(given, acyclic)| given - acyclic);
    dropped.enumerate().filter(|&(_, amount)| amount > 0.0).collect()
}

/// Peels a `flow` that has no cycle, and an entry for each edge index. Every walk empties an edge.
pub(super) fn peel_acyclic<G>(
    graph: G,
    source: G::NodeId,
    target: G::NodeId,
    mut flow: Vec<f64>,
) -> Vec<(f64, Vec<G::EdgeId>)>
where
    G: IntoEdges + EdgeIndexable,
{
    let index = |edge| graph.to_index(edge);
    let mut paths = Vec::new();
    loop {
        let mut path = Vec::new();
        let mut node = source;
        while node != target {
            let used = graph.edges(node).filter(|edge| flow[index(edge.id())] > 0.0);
            let heaviest = used.max_by(|a, b| flow[index(a.id())].total_cmp(&flow[index(b.id())]));
            let Some(edge) = heaviest else { break };
            path.push(edge.id());
            node = edge.target();
        }
        let Some(&last) = path.last() else { return paths };
        if node == target {
            let amount = path.iter().map(|&edge| flow[index(edge)]).fold(f64::INFINITY, f64::min);
            for &edge in &path {
                flow[index(edge)] -= amount;
            }
            paths.push((amount, path));
        } else {
            // Only an imbalance within the slack leads to a dead end.
            flow[index(last)] = 0.0;
        }
    }
}
