use std::collections::HashMap;

use petgraph::algo::toposort;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, EdgeRef, Reversed};

use crate::Error;

/// An edge, as seen from one of its ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    /// The caller's index of the edge.
    pub edge: usize,
    /// The node at the other end.
    pub node: usize,
}

/// The part of a graph that lies on walks from the source to the target.
///
/// Its nodes are numbered anew. The source is 0, the target is the last, and without cycles every
/// edge leads to a higher number. It has petgraph's `IntoEdges` and both of its traits for indices.
/// An edge's id there is its component.
#[derive(Clone, Debug)]
pub struct Network {
    leaving: Adjacency,
    entering: Adjacency,
    acyclic: bool,
    /// The number of the caller's edges, usable or not.
    pub(super) components: usize,
}

#[derive(Clone, Debug)]
struct Adjacency {
    starts: Vec<usize>,
    links: Vec<Link>,
}

impl Adjacency {
    fn new(nodes: usize, mut links: Vec<(usize, Link)>) -> Self {
        links.sort_unstable_by_key(|&(node, link)| (node, link.edge));
        let starts = (0..=nodes).map(|node| links.partition_point(|link| link.0 < node)).collect();
        Self { starts, links: links.into_iter().map(|(_, link)| link).collect() }
    }

    #[inline]
    fn at(&self, node: usize) -> &[Link] {
        match self.starts.get(node..) {
            Some(&[start, end, ..]) => &self.links[start..end],
            _ => &[],
        }
    }
}

impl Network {
    pub(super) fn new(
        edges: &[(usize, usize)],
        source: usize,
        target: usize,
    ) -> Result<Self, Error> {
        if source == target {
            return Err(Error::Empty("the source is the target"));
        }
        let graph = prune(edges, source, target)?;
        let (order, acyclic) = match toposort(&graph, None) {
            Ok(order) => (order, true),
            Err(_) => {
                let mut order: Vec<NodeIndex> = graph.node_indices().collect();
                order.sort_by_key(|&node| (graph[node] != source, graph[node] == target));
                (order, false)
            }
        };
        let mut number = vec![0; order.len()];
        for (rank, node) in order.iter().enumerate() {
            number[node.index()] = rank;
        }
        let (leaving, entering) = graph
            .edge_references()
            .map(|e| (*e.weight(), number[e.source().index()], number[e.target().index()]))
            .map(|(edge, tail, head)| {
                ((tail, Link { edge, node: head }), (head, Link { edge, node: tail }))
            })
            .unzip();
        let [leaving, entering] =
            [leaving, entering].map(|links| Adjacency::new(order.len(), links));
        Ok(Self { leaving, entering, acyclic, components: edges.len() })
    }

    /// The number of nodes.
    pub fn nodes(&self) -> usize {
        self.leaving.starts.len() - 1
    }

    /// The number of the target.
    pub fn target(&self) -> usize {
        self.nodes() - 1
    }

    /// The edges out of `node`.
    #[inline]
    pub fn leaving(&self, node: usize) -> &[Link] {
        self.leaving.at(node)
    }

    /// The edges into `node`.
    #[inline]
    pub fn entering(&self, node: usize) -> &[Link] {
        self.entering.at(node)
    }

    /// Every edge, with its tail, in the order of the tails.
    pub fn links(&self) -> impl DoubleEndedIterator<Item = (usize, Link)> {
        (0..self.nodes()).flat_map(|tail| self.leaving(tail).iter().map(move |&link| (tail, link)))
    }

    /// Whether there is no cycle.
    pub fn is_acyclic(&self) -> bool {
        self.acyclic
    }
}

/// The graph without what no route can use, weighted by the caller's node and edge indices.
fn prune(
    edges: &[(usize, usize)],
    source: usize,
    target: usize,
) -> Result<DiGraph<usize, usize>, Error> {
    let mut graph = DiGraph::new();
    let (from, to) = (graph.add_node(source), graph.add_node(target));
    let mut nodes = HashMap::from([(source, from), (target, to)]);
    for (edge, &(tail, head)) in edges.iter().enumerate() {
        if tail != head && tail != target && head != source {
            let [tail, head] =
                [tail, head].map(|node| *nodes.entry(node).or_insert_with(|| graph.add_node(node)));
            graph.add_edge(tail, head, edge);
        }
    }
    let (mut forward, mut backward) = (Dfs::new(&graph, from), Dfs::new(&graph, to));
    while forward.next(&graph).is_some() {}
    while backward.next(Reversed(&graph)).is_some() {}
    if !forward.discovered[to.index()] {
        return Err(Error::Empty("no route leads from the source to the target"));
    }
    let useful =
        |node: NodeIndex| forward.discovered[node.index()] && backward.discovered[node.index()];
    Ok(graph.filter_map(|node, &name| useful(node).then_some(name), |_, &edge| Some(edge)))
}
