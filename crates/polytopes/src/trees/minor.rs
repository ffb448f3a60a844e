use super::{Loads, NOISE, Partition};

/// An edge of a [`Minor`].
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    /// Its ends in the minor, the lower first.
    pub ends: [usize; 2],
    /// Its index in the caller's graph.
    pub id: usize,
}

/// A connected multigraph without loops, made from the caller's by deleting and contracting edges.
///
/// Weights and costs are always indexed like the caller's edges.
#[derive(Clone, Debug)]
pub struct Minor {
    /// The number of nodes.
    pub nodes: usize,
    /// The edges.
    pub edges: Vec<Edge>,
}

impl Minor {
    /// A spanning forest of least cost among the edges with a cost below +∞, by Kruskal's method.
    /// Ties go to the lowest index.
    pub fn best_tree(&self, cost: impl Fn(usize) -> f64) -> Vec<Edge> {
        let priced = self.edges.iter().enumerate().map(|(k, edge)| (cost(edge.id) + 0.0, k));
        let mut ranked: Vec<(f64, usize)> = priced.filter(|edge| edge.0 < f64::INFINITY).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut joined = Partition::new(self.nodes);
        let edges = ranked.into_iter().map(|(_, k)| self.edges[k]);
        edges.filter(|edge| joined.merge(edge.ends[1], edge.ends[0])).take(self.nodes - 1).collect()
    }

    /// The edges with some weight.
    pub fn used(&self, w: impl Fn(usize) -> f64) -> Vec<&Edge> {
        self.edges.iter().filter(|edge| w(edge.id) > NOISE).collect()
    }

    /// The partition whose classes S are overfull, w(E\[S\]) > `cap` (|S| − 1), by the most in total.
    /// A set that is just full may come out as a class too.
    pub fn overfull(&self, w: impl Fn(usize) -> f64, cap: f64) -> Partition {
        let mut edges = self.used(&w);
        edges.sort_unstable_by_key(|edge| edge.ends[1]);
        let mut loads = Loads::new(self.nodes, edges.len());
        for &Edge { ends: [earlier, newest], id } in edges {
            // The newest node holds nothing, so load that gets stuck proves a set with it overfull.
            let class = loads.classes.find(earlier);
            if class != newest && !loads.place([class, newest], w(id), cap, newest) {
                loads.contract_reached(newest);
            }
        }
        loads.classes
    }

    /// For each node that names a class, the total `w` of those `edges` that lie within the class.
    pub fn within(
        &self,
        classes: &mut Partition,
        edges: &[Edge],
        w: impl Fn(usize) -> f64,
    ) -> Vec<f64> {
        let mut totals = vec![0.0; self.nodes];
        for edge in edges {
            let [a, b] = edge.ends.map(|node| classes.find(node));
            totals[a] += if a == b { w(edge.id) } else { 0.0 };
        }
        totals
    }

    /// The graph with each class contracted to a node, and the graph within each class of two or
    /// more. Together, their spanning trees make a spanning tree of this one.
    pub fn split(&self, classes: &mut Partition) -> Vec<Self> {
        let sizes = classes.sizes();
        let mut minors = vec![Self { nodes: 0, edges: Vec::new() }];
        let add_node = |minor: &mut Self| {
            minor.nodes += 1;
            minor.nodes - 1
        };
        // For each class, its node in the contracted graph and the minor within it.
        let mut places = vec![(0, 0); self.nodes];
        for class in (0..self.nodes).filter(|&class| sizes[class] > 0) {
            places[class] =
                (add_node(&mut minors[0]), if sizes[class] > 1 { minors.len() } else { 0 });
            minors.extend((sizes[class] > 1).then(|| Self { nodes: 0, edges: Vec::new() }));
        }
        let mut locate = |node| {
            let (outer, minor) = places[classes.find(node)];
            (outer, minor, if minor > 0 { add_node(&mut minors[minor]) } else { 0 })
        };
        let located: Vec<(usize, usize, usize)> = (0..self.nodes).map(&mut locate).collect();
        for &Edge { ends, id } in &self.edges {
            let [a, b] = ends.map(|node| located[node]);
            let (minor, a, b) = if a.0 == b.0 { (a.1, a.2, b.2) } else { (0, a.0, b.0) };
            minors[minor].edges.push(Edge { ends: [a.min(b), a.max(b)], id });
        }
        minors
    }
}
