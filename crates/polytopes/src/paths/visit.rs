//! petgraph's graph traits for a [`Network`], so that one algorithm can serve it and a user's graph.

use std::iter::Map;
use std::slice::Iter;

use petgraph::visit::{
    Data, EdgeIndexable, EdgeRef, GraphBase, IntoEdgeReferences, IntoEdges, IntoNeighbors,
    NodeIndexable,
};

use super::{Link, Network};

/// An edge of a [`Network`], as petgraph's traits hand it out. Its id is its component.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NetworkEdge {
    tail: usize,
    link: Link,
}

impl EdgeRef for NetworkEdge {
    type NodeId = usize;
    type EdgeId = usize;
    type Weight = ();

    #[inline]
    fn source(&self) -> usize {
        self.tail
    }

    #[inline]
    fn target(&self) -> usize {
        self.link.node
    }

    fn weight(&self) -> &() {
        &()
    }

    #[inline]
    fn id(&self) -> usize {
        self.link.edge
    }
}

/// The edges out of one node of a [`Network`].
#[derive(Clone, Debug)]
pub struct Leaving<'a> {
    tail: usize,
    links: Iter<'a, Link>,
}

impl Iterator for Leaving<'_> {
    type Item = NetworkEdge;

    #[inline]
    fn next(&mut self) -> Option<NetworkEdge> {
        self.links.next().map(|&link| NetworkEdge { tail: self.tail, link })
    }
}

impl GraphBase for Network {
    type NodeId = usize;
    type EdgeId = usize;
}

impl Data for Network {
    type NodeWeight = ();
    type EdgeWeight = ();
}

impl NodeIndexable for Network {
    fn node_bound(&self) -> usize {
        self.nodes()
    }

    #[inline]
    fn to_index(&self, node: usize) -> usize {
        node
    }

    fn from_index(&self, index: usize) -> usize {
        index
    }
}

impl EdgeIndexable for Network {
    fn edge_bound(&self) -> usize {
        self.components
    }

    #[inline]
    fn to_index(&self, edge: usize) -> usize {
        edge
    }

    fn from_index(&self, index: usize) -> usize {
        index
    }
}

impl<'a> IntoNeighbors for &'a Network {
    type Neighbors = Map<Iter<'a, Link>, fn(&Link) -> usize>;

    fn neighbors(self, node: usize) -> Self::Neighbors {
        self.leaving(node).iter().map(|link| link.node)
    }
}

impl<'a> IntoEdgeReferences for &'a Network {
    type EdgeRef = NetworkEdge;
    type EdgeReferences = Box<dyn Iterator<Item = NetworkEdge> + 'a>;

    fn edge_references(self) -> Self::EdgeReferences {
        Box::new(self.links().map(|(tail, link)| NetworkEdge { tail, link }))
    }
}

impl<'a> IntoEdges for &'a Network {
    type Edges = Leaving<'a>;

    #[inline]
    fn edges(self, tail: usize) -> Leaving<'a> {
        Leaving { tail, links: self.leaving(tail).iter() }
    }
}
