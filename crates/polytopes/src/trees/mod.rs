//! Spanning trees of an undirected graph.
//!
//! Besides [`SpanningTrees`], this has the graph tools that `hedgerow-decompose` shares with it.
//! They take indices on trust and may change in any release, so they are hidden from the
//! documentation, and that crate requires this one's exact version.

mod loads;
mod minor;
mod partition;

use std::sync::Arc;

use bregman::Separable;
use bregman::vector::Summary;
use petgraph::Undirected;
use petgraph::visit::{
    EdgeIndexable, GraphProp, IntoEdgeReferences, IntoNodeIdentifiers, NodeIndexable,
};

#[doc(hidden)]
pub use self::{loads::Loads, loads::NOISE, minor::Edge, minor::Minor, partition::Partition};
use crate::fingerprint::of_indices;
use crate::graph::edge_list;
use crate::polytope::check_dimension;
use crate::project::{Theta, check_arguments};
use crate::shift::Capped;
use crate::{Convergence, Error, Membership, Polytope, Project, Size, Workspace};

/// The spanning trees of a connected undirected graph. The components are its edges.
///
/// The polytope is w ≥ 0 with Σ w = n − 1, where the edges within any set S of nodes weigh at most
/// |S| − 1. Parallel edges are fine, and a loop always has weight 0.
///
/// The oracle is Kruskal's method. The projection is exact for every separable regularizer, by
/// Fujishige's decomposition: spread the weight with no regard to the sets, find those that are
/// overfull, and solve again within each and with each contracted. On sparse graphs that takes
/// about O(nE) time. Cloning is cheap.
///
/// Source: Fujishige, *Lexicographically Optimal Base of a Polymatroid with Respect to a Weight
/// Vector* (1980).
///
/// ```
/// use polytopes::{Polytope, SpanningTrees};
///
/// let triangle = SpanningTrees::from_edges(3, &[(0, 1), (1, 2), (2, 0)])?;
/// assert_eq!(triangle.argmin(&[1.0, 5.0, 2.0])?, [0, 2]);
/// # Ok::<(), polytopes::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SpanningTrees {
    graph: Arc<Minor>,
    loops: Arc<[usize]>,
    fingerprint: u64,
}

impl SpanningTrees {
    /// The trees of an undirected petgraph graph, such as a `&UnGraph` or a `&StableUnGraph`.
    ///
    /// Component i is the edge whose index is i. The index of an edge that was removed from a
    /// `StableGraph` is a component that no tree uses, so the dimension is the graph's `edge_bound`.
    pub fn new<G>(graph: G) -> Result<Self, Error>
    where
        G: IntoEdgeReferences + IntoNodeIdentifiers + NodeIndexable + EdgeIndexable,
        G: GraphProp<EdgeType = Undirected>,
    {
        // A removed node is not there to be spanned, so the others are numbered without gaps.
        let index = |node| NodeIndexable::to_index(&graph, node);
        let mut numbers = vec![0; graph.node_bound()];
        let mut nodes = 0;
        for node in graph.node_identifiers() {
            numbers[index(node)] = nodes;
            nodes += 1;
        }
        Self::from_edges(nodes, &edge_list(graph, |node| numbers[index(node)]))
    }

    /// The trees over `edges`, which join nodes numbered below `nodes`.
    pub fn from_edges(nodes: usize, edges: &[(usize, usize)]) -> Result<Self, Error> {
        // A single node has one tree, with no edges.
        check_dimension(edges.len().max(1))?;
        Error::require(nodes > 0, "the number of nodes", 0.0, "at least 1")?;
        let ends = || edges.iter().flat_map(|&(a, b)| [a, b]);
        let last = ends().max().unwrap_or(0);
        Error::require(last < nodes, "a node", last as f64, "below the number of nodes")?;
        let numbered =
            edges.iter().enumerate().map(|(id, &(a, b))| Edge { ends: [a.min(b), a.max(b)], id });
        let (loops, links): (Vec<Edge>, _) =
            numbered.partition(|edge| edge.ends[0] == edge.ends[1]);
        let graph = Minor { nodes, edges: links };
        if nodes > edges.len() + 1 || graph.best_tree(|_| 0.0).len() + 1 < nodes {
            return Err(Error::Empty("the graph is not connected"));
        }
        Ok(Self {
            graph: Arc::new(graph),
            loops: loops.iter().map(|edge| edge.id).collect(),
            fingerprint: of_indices("spanning trees", ends().chain([nodes])),
        })
    }

    /// The graph without its loops.
    #[doc(hidden)]
    pub fn graph(&self) -> &Minor {
        &self.graph
    }
}

impl Polytope for SpanningTrees {
    fn dimension(&self) -> usize {
        self.graph.edges.len() + self.loops.len()
    }

    fn size(&self) -> Size {
        Size::Exactly(self.graph.nodes - 1)
    }

    /// The edges come in increasing order.
    fn argmin(&self, cost: &[f64]) -> Result<Vec<usize>, Error> {
        Summary::of_finite(cost, self.dimension())?;
        let mut tree: Vec<usize> =
            self.graph.best_tree(|id| cost[id]).iter().map(|edge| edge.id).collect();
        tree.sort_unstable();
        Ok(tree)
    }

    fn fingerprint(&self) -> Result<u64, Error> {
        Ok(self.fingerprint)
    }
}

impl Membership for SpanningTrees {
    fn violation(&self, w: &[f64]) -> Result<f64, Error> {
        let Summary { low, sum, .. } = Summary::of_finite(w, self.dimension())?;
        let graph = &self.graph;
        let mut overload = Loads::oriented(graph.nodes, &graph.used(|id| w[id]), w, 0).overload(0);
        if overload > 1e-10 {
            // That tells inside from outside fast, but only the sets themselves say by how much.
            let mut classes = graph.overfull(|id| w[id], 1.0);
            let within = graph.within(&mut classes, &graph.edges, |id| w[id]);
            let sets = within.into_iter().zip(classes.sizes());
            overload =
                sets.map(|(total, size)| total - size.saturating_sub(1) as f64).fold(0.0, f64::max);
        }
        let stray = self.loops.iter().map(|&id| w[id]);
        Ok(stray.fold((sum - (graph.nodes - 1) as f64).abs().max(-low).max(overload), f64::max))
    }
}

impl<R: Separable> Project<R> for SpanningTrees {
    fn project(
        &self,
        regularizer: &R,
        theta: &mut [f64],
        w: &mut [f64],
        _: &mut Workspace,
    ) -> Result<Convergence, Error> {
        let summary = check_arguments(theta, w, self.dimension())?;
        if summary.low == f64::NEG_INFINITY
            && self.graph.best_tree(|id| -theta[id]).len() + 1 < self.graph.nodes
        {
            return Err(Error::Infeasible);
        }
        for &id in &*self.loops {
            (theta[id], w[id]) = (regularizer.dual(0.0), 0.0);
        }
        let mut convergence = Convergence::default();
        let mut dual = Vec::new();
        let mut weights = Vec::new();
        let mut pending = Vec::from_iter((self.graph.nodes > 1).then(|| Minor::clone(&self.graph)));
        while let Some(minor) = pending.pop() {
            dual.clear();
            dual.extend(minor.edges.iter().map(|edge| theta[edge.id]));
            weights.resize(dual.len(), 0.0);
            let summary = Summary::of(&dual);
            let simplex = Capped::simplex(regularizer, (minor.nodes - 1) as f64);
            let spread =
                simplex.project_checked(Theta::Replaced(&mut dual), &mut weights, summary)?;
            convergence.residual += spread.residual;
            convergence.iterations += spread.iterations;
            for (edge, &weight) in minor.edges.iter().zip(&weights) {
                w[edge.id] = weight;
            }

            let classes = (minor.nodes > 2).then(|| minor.overfull(|id| w[id], 1.0));
            match classes.filter(|classes| !classes.is_trivial()) {
                Some(mut classes) => pending.extend(minor.split(&mut classes)),
                None => {
                    for (edge, &dual) in minor.edges.iter().zip(&dual) {
                        theta[edge.id] = dual;
                    }
                }
            }
        }
        Ok(convergence)
    }
}
