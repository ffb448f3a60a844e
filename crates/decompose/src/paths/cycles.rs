//! Takes the circulation out of a flow.

use polytopes::petgraph::visit::{EdgeIndexable, EdgeRef, IntoEdges, NodeIndexable};

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Pending,
    /// On the search path, at this depth.
    Open(usize),
    /// No cycle can be reached from here.
    Closed,
}

/// How far the search has come among a node's edges.
struct Cursor<Edges> {
    /// The edge being tried, unless none is left. The search path leaves the node by it.
    exit: Option<Exit>,
    untried: Edges,
}

/// The indices of an edge and of its head.
#[derive(Clone, Copy)]
struct Exit {
    edge: usize,
    head: usize,
}

/// Lowers `flow`, which has an entry for each edge index, until it has no cycle.
///
/// A depth-first search from the source cancels each cycle as it closes. Every cancellation empties
/// an edge.
pub(super) fn cancel_cycles<G>(graph: G, source: G::NodeId, flow: &mut [f64])
where
    G: IntoEdges + NodeIndexable + EdgeIndexable,
{
    let edges_at = |node| graph.edges(NodeIndexable::from_index(&graph, node));
    let to_exit = |edge: G::EdgeRef| Exit {
        edge: EdgeIndexable::to_index(&graph, edge.id()),
        head: NodeIndexable::to_index(&graph, edge.target()),
    };
    // A node keeps its cursor when it leaves the path, so that no edge is passed over twice.
    let mut cursors = Vec::from_fn(graph.node_bound(), |node| {
        let mut untried = edges_at(node);
        Cursor { exit: untried.next().map(to_exit), untried }
    });
    let mut visit = vec![Visit::Pending; graph.node_bound()];
    let source = NodeIndexable::to_index(&graph, source);
    visit[source] = Visit::Open(0);
    let mut path = vec![source];
    // The edges between the nodes of `path`.
    let mut taken = Vec::new();
    while let Some(&node) = path.last() {
        let cursor = &mut cursors[node];
        let Some(Exit { edge, head }) = cursor.exit else {
            visit[node] = Visit::Closed;
            path.pop();
            taken.pop();
            continue;
        };
        match visit[head] {
            Visit::Pending if flow[edge] > 0.0 => {
                visit[head] = Visit::Open(path.len());
                path.push(head);
                taken.push(edge);
            }
            Visit::Open(depth) if flow[edge] > 0.0 => {
                taken.push(edge);
                // The search goes on from the tail of the first edge that ran empty.
                let emptied = depth + cancel(&taken[depth..], flow);
                taken.truncate(emptied);
                for node in path.drain(emptied + 1..) {
                    visit[node] = Visit::Pending;
                }
            }
            _ => cursor.exit = cursor.untried.next().map(to_exit),
        }
    }
    // What the source no longer reaches is pure circulation.
    for node in (0..visit.len()).filter(|&node| visit[node] != Visit::Closed) {
        for edge in edges_at(node) {
            flow[to_exit(edge).edge] = 0.0;
        }
    }
}

/// Takes the cycle's least flow off all its edges, and returns the place of the first that runs empty.
fn cancel(cycle: &[usize], flow: &mut [f64]) -> usize {
    let mut emptied = 0;
    let mut amount = f64::INFINITY;
    for (place, &edge) in cycle.iter().enumerate() {
        if flow[edge] < amount {
            emptied = place;
            amount = flow[edge];
        }
    }
    for &edge in cycle {
        flow[edge] -= amount;
    }
    emptied
}
