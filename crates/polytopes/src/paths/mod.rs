//! Routes through a graph, and the [`Network`] of its usable edges.

mod network;
mod shortest;
mod visit;

use std::sync::Arc;

use bregman::vector::Summary;
use petgraph::visit::{
    EdgeIndexable, GraphProp, IntoEdgeReferences, IntoNodeIdentifiers, NodeIndexable,
};
use petgraph::{Directed, Undirected};

pub use network::{Link, Network};
use shortest::ShortestPaths;
pub use visit::{Leaving, NetworkEdge};

use crate::face::{open_costs, set_all};
use crate::fingerprint::of_indices;
use crate::graph::edge_list;
use crate::newton::{self, Problem, Rows, SparseRows};
use crate::offset::common_offset;
use crate::polytope::{check_dimension, check_summable};
use crate::project::project_separable;
use crate::{Error, Membership, Polytope, Size};

/// The simple paths from a source to a target. The components are the graph's edges.
///
/// The graph may have cycles, parallel edges and dead ends. An edge on no walk from the source to
/// the target keeps its index, and its weight is always 0.
///
/// Projections land in the unit flows: w ≥ 0, with out − in = 1 at the source, −1 at the target and
/// 0 elsewhere. Without cycles, that is the hull of the paths. With cycles, a flow may also
/// circulate, and costs must not be negative.
///
/// The oracle takes O(E) time, or O(E log E) with cycles. The projection is a damped Newton method
/// on the nodes' potentials, and a step costs at most one sparse Cholesky factorization of the
/// graph's Laplacian. Cloning is cheap.
///
/// ```
/// use polytopes::{Paths, Polytope};
///
/// let routes = Paths::from_edges(&[(1, 2), (0, 2), (0, 1)], 0, 2)?;
/// assert_eq!(routes.argmin(&[1.0, 5.0, 1.0])?, [2, 0]); // in travel order
/// # Ok::<(), polytopes::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Paths {
    network: Arc<Network>,
    conservation: Arc<SparseRows>,
    unusable: Arc<[usize]>,
    d: usize,
    size: Size,
    fingerprint: u64,
    tolerance: f64,
}

impl Paths {
    /// The routes of a directed petgraph graph, such as a `&DiGraph` or a `&StableDiGraph`.
    ///
    /// Component i is the edge whose index is i. The index of an edge that was removed from a
    /// `StableGraph` is a component that no route uses, so the dimension is the graph's `edge_bound`.
    pub fn new<G>(graph: G, source: G::NodeId, target: G::NodeId) -> Result<Self, Error>
    where
        G: IntoEdgeReferences + IntoNodeIdentifiers + NodeIndexable + EdgeIndexable,
        G: GraphProp<EdgeType = Directed>,
    {
        let edges = edge_list(graph, |node| NodeIndexable::to_index(&graph, node));
        Self::from_edges(&edges, end_index(graph, source)?, end_index(graph, target)?)
    }

    /// The routes of an undirected petgraph graph, such as a `&UnGraph` or a `&StableUnGraph`.
    ///
    /// Each edge gives **two** components, one for each direction. Component 2i crosses the edge
    /// whose index is i from its first end to its second, and component 2i + 1 crosses it the other
    /// way. The two directions usually make cycles, and then costs must not be negative.
    ///
    /// ```
    /// use polytopes::{Paths, Polytope, petgraph::graph::UnGraph};
    ///
    /// let roads = UnGraph::<(), f64>::from_edges([(0, 1, 1.0), (2, 1, 1.0), (0, 2, 5.0)]);
    /// let routes = Paths::undirected(&roads, 0.into(), 2.into())?;
    /// let cost: Vec<f64> = roads.edge_weights().flat_map(|&length| [length; 2]).collect();
    /// assert_eq!(routes.argmin(&cost)?, [0, 3]); // edge 0, and then edge 1 backward
    /// # Ok::<(), polytopes::Error>(())
    /// ```
    pub fn undirected<G>(graph: G, source: G::NodeId, target: G::NodeId) -> Result<Self, Error>
    where
        G: IntoEdgeReferences + IntoNodeIdentifiers + NodeIndexable + EdgeIndexable,
        G: GraphProp<EdgeType = Undirected>,
    {
        let edges = edge_list(graph, |node| NodeIndexable::to_index(&graph, node));
        let both_ways: Vec<_> = edges.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]).collect();
        Self::from_edges(&both_ways, end_index(graph, source)?, end_index(graph, target)?)
    }

    /// The routes over `edges`, which are (tail, head) pairs. Any numbers may name the nodes.
    pub fn from_edges(
        edges: &[(usize, usize)],
        source: usize,
        target: usize,
    ) -> Result<Self, Error> {
        check_dimension(edges.len())?;
        let network = Network::new(edges, source, target)?;
        let mut supply = vec![0.0; network.nodes()];
        supply[0] = 1.0;
        supply[network.target()] = -1.0;
        let mut usable = vec![false; edges.len()];
        let mut entries = Vec::new();
        for (tail, Link { edge, node: head }) in network.links() {
            usable[edge] = true;
            entries.extend([(tail, edge, 1.0), (head, edge, -1.0)]);
        }
        let ends = edges.iter().flat_map(|&(tail, head)| [tail, head]);
        Ok(Self {
            conservation: Arc::new(SparseRows::new(entries, edges.len(), supply, network.nodes())?),
            unusable: (0..edges.len()).filter(|&edge| !usable[edge]).collect(),
            d: edges.len(),
            size: size(&network),
            network: Arc::new(network),
            fingerprint: of_indices("paths", ends.chain([source, target])),
            tolerance: newton::DEFAULT_TOLERANCE,
        })
    }

    /// Sets the imbalance that a projection may leave at a node: from 1e-14 to the default, 1e-9.
    pub fn with_tolerance(self, tolerance: f64) -> Result<Self, Error> {
        Ok(Self { tolerance: newton::check_tolerance(tolerance)?, ..self })
    }

    /// The usable part of the graph, for algorithms of your own.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// Checks the oracle's costs, and finds what can be taken off them all.
    fn checked_offset(&self, cost: &[f64]) -> Result<f64, Error> {
        if check_summable(cost, self.d)?.low < 0.0 && !self.is_hull() {
            let component = cost.iter().take_while(|&&cost| cost >= 0.0).count();
            return Err(Error::NegativeOnCycles { component, value: cost[component] });
        }
        Ok(common_offset(self.size, cost, &self.unusable))
    }
}

/// The index of the source or the target. Some graphs panic if asked for that of a foreign node.
fn end_index<G>(graph: G, end: G::NodeId) -> Result<usize, Error>
where
    G: IntoNodeIdentifiers + NodeIndexable,
{
    if !graph.node_identifiers().any(|node| node == end) {
        return Err(Error::Empty("the source or the target is not in the graph"));
    }
    Ok(graph.to_index(end))
}

fn size(network: &Network) -> Size {
    if !network.is_acyclic() {
        return Size::AtMost(network.nodes() - 1);
    }
    let [fewest, most] =
        [1.0, -1.0].map(|cost| ShortestPaths::to_target(network, |_| cost).route().len());
    if fewest == most { Size::Exactly(most) } else { Size::AtMost(most) }
}

impl Polytope for Paths {
    fn dimension(&self) -> usize {
        self.d
    }

    fn size(&self) -> Size {
        self.size
    }

    /// The edges come in travel order.
    fn argmin(&self, cost: &[f64]) -> Result<Vec<usize>, Error> {
        let offset = self.checked_offset(cost)?;
        Ok(ShortestPaths::to_target(&self.network, |edge| cost[edge] - offset).route())
    }

    fn argmin_without(&self, cost: &[f64], barred: &[usize]) -> Result<Vec<usize>, Error> {
        let mut cost = open_costs(cost, barred, self.d)?;
        let offset = self.checked_offset(&cost)?;
        set_all(&mut cost, barred, f64::INFINITY);
        let paths = ShortestPaths::to_target(&self.network, |edge| cost[edge] - offset);
        paths.distance[0].is_finite().then(|| paths.route()).ok_or(Error::Barred)
    }

    fn is_hull(&self) -> bool {
        self.network.is_acyclic()
    }

    fn fingerprint(&self) -> Result<u64, Error> {
        Ok(self.fingerprint)
    }
}

impl Membership for Paths {
    fn violation(&self, w: &[f64]) -> Result<f64, Error> {
        let negative = -Summary::of_finite(w, self.d)?.low;
        let stray = self.unusable.iter().map(|&edge| w[edge]);
        Ok(stray.fold(self.conservation.violation(w).max(negative), f64::max))
    }
}

impl Problem for Paths {
    type Rows = SparseRows;

    fn rows(&self) -> &SparseRows {
        &self.conservation
    }

    fn unusable(&self) -> &[usize] {
        &self.unusable
    }

    fn tolerance(&self) -> f64 {
        self.tolerance
    }

    fn reduce(&self, top: f64, dual: &mut [f64], potentials: &mut [f64]) {
        shortest::reduce(&self.network, top, dual, potentials);
    }
}

project_separable!(Paths, |self, regularizer, theta, w, workspace| {
    newton::project(self, regularizer, theta, w, workspace)
});
