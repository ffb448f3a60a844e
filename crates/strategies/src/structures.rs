//! The structures of a case. Each is valid by construction, so none is rejected while shrinking.

use std::ops::RangeInclusive;

use proptest::collection::vec;
use proptest::prelude::*;

use crate::numbers::Entries;
use crate::{Case, Numbers};

/// A choice among however many things there turn out to be. It shrinks toward the first.
#[derive(Clone, Copy, Debug)]
struct Pick(u16);

impl Pick {
    fn below(self, count: usize) -> usize {
        usize::from(self.0) * count / (1 << 16)
    }
}

fn pick() -> impl Strategy<Value = Pick> {
    (0..=u16::MAX).prop_map(Pick)
}

/// A list that gets a second chance to lose elements. proptest's own drops them only before it has
/// simplified the others, which is when most of them still matter.
fn list<S: Strategy>(
    element: S,
    lengths: RangeInclusive<usize>,
) -> impl Strategy<Value = Vec<S::Value>> {
    let fewest = *lengths.start();
    let kept = vec(prop::bool::weighted(1.0), lengths.end() - fewest);
    (vec(element, lengths), kept).prop_map(move |(mut elements, kept)| {
        let mut kept = std::iter::repeat_n(true, fewest).chain(kept);
        elements.retain(|_| kept.next() == Some(true));
        elements
    })
}

/// The sets of m out of d items, for 1 ≤ m ≤ d.
#[derive(Clone, Copy, Debug)]
pub struct Subsets {
    /// The number of items.
    pub d: usize,
    /// How many are chosen.
    pub m: usize,
}

/// Subsets of so many `items`, which must be at least 1.
pub fn subsets(
    items: RangeInclusive<usize>,
    numbers: Numbers,
) -> impl Strategy<Value = Case<Subsets>> {
    let drawn = (pick(), list(numbers.entries(), items));
    numbers.cases(drawn.prop_map(|(m, components)| {
        let d = components.len();
        (Subsets { d, m: 1 + m.below(d) }, components)
    }))
}

/// Whether a directed graph may have cycles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cycles {
    /// No edge leads to a lower node. There may be loops, which no route uses.
    Never,
    /// An edge may lead anywhere.
    Allowed,
}

/// A directed graph with a route from node 0 to the target.
#[derive(Clone, Debug)]
pub struct Routes {
    /// The number of nodes.
    pub nodes: usize,
    /// The (tail, head) pair of each component.
    pub edges: Vec<(usize, usize)>,
    /// The highest node that node 0 reaches.
    pub target: usize,
}

/// Directed graphs of 2 to `most_nodes` nodes, with parallel edges, loops and dead ends.
pub fn routes(
    most_nodes: usize,
    cycles: Cycles,
    numbers: Numbers,
) -> impl Strategy<Value = Case<Routes>> {
    let edges = list((pick(), pick(), numbers.entries()), 1..=4 * most_nodes);
    numbers.cases((2..=most_nodes, edges).prop_map(move |(nodes, drawn)| {
        // Among too many nodes, the edges would hardly ever join up into long routes.
        let nodes = nodes.min(2 + drawn.len() / 2);
        let mut edges = Vec::new();
        let mut components = Vec::new();
        for (tail, head, entries) in drawn {
            let (a, b) = (tail.below(nodes), head.below(nodes));
            edges.push(if cycles == Cycles::Never { (a.min(b), a.max(b)) } else { (a, b) });
            components.push(entries);
        }
        // The first edge leaves the source, so there is always a route.
        edges[0] = (0, edges[0].0.max(1));
        let target = highest_reached(nodes, &edges);
        (Routes { nodes, edges, target }, components)
    }))
}

fn highest_reached(nodes: usize, edges: &[(usize, usize)]) -> usize {
    let mut reached = vec![false; nodes];
    reached[0] = true;
    for _ in 0..nodes {
        for &(tail, head) in edges {
            reached[head] |= reached[tail];
        }
    }
    reached.iter().rposition(|&reached| reached).unwrap_or(0)
}

/// A connected undirected graph.
#[derive(Clone, Debug)]
pub struct Graph {
    /// The number of nodes.
    pub nodes: usize,
    /// The two ends of each component.
    pub edges: Vec<(usize, usize)>,
}

/// Trees of 1 to `most_nodes` nodes, with 1 to `most_extra` more edges, which may be loops or
/// parallel edges.
pub fn connected(
    most_nodes: usize,
    most_extra: usize,
    numbers: Numbers,
) -> impl Strategy<Value = Case<Graph>> {
    let extra = list((pick(), pick(), numbers.entries()), 1..=most_extra);
    let tree = list((pick(), numbers.entries()), 0..=most_nodes - 1);
    // Nodes shrink away first, while there are still extra edges to keep a failure alive.
    numbers.cases((tree, extra).prop_map(|(tree, extra)| {
        let nodes = tree.len() + 1;
        let mut edges = Vec::new();
        let mut components = Vec::new();
        for (a, b, entries) in extra {
            edges.push((a.below(nodes), b.below(nodes)));
            components.push(entries);
        }
        for (node, (parent, entries)) in (1..).zip(tree) {
            edges.push((node, parent.below(node)));
            components.push(entries);
        }
        (Graph { nodes, edges }, components)
    }))
}

/// Allowed pairs that can fill every slot with an item of its own.
#[derive(Clone, Debug)]
pub struct Pairs {
    /// The number of slots.
    pub slots: usize,
    /// The number of items.
    pub items: usize,
    /// The (slot, item) pair of each component.
    pub pairs: Vec<(usize, usize)>,
}

/// Assignments of up to `most_items` items, of which about half are square. They have all pairs in
/// row-major order, or else some pairs in any order and with repeats.
pub fn assignments(most_items: usize, numbers: Numbers) -> impl Strategy<Value = Case<Pairs>> {
    let either = prop_oneof![all_pairs(most_items, &numbers), some_pairs(most_items, &numbers)];
    numbers.cases(either)
}

fn spare_items(most_items: usize) -> impl Strategy<Value = usize> {
    prop_oneof![Just(0), 0..most_items]
}

fn all_pairs(
    most_items: usize,
    numbers: &Numbers,
) -> impl Strategy<Value = (Pairs, Vec<Entries>)> + use<> {
    let rows = list(vec(numbers.entries(), most_items), 1..=most_items);
    (spare_items(most_items), rows).prop_map(move |(spare, rows)| {
        let slots = rows.len();
        let items = most_items.min(slots + spare);
        let pairs = Vec::from_fn(slots * items, |i| (i / items, i % items));
        let components = rows.into_iter().flat_map(|row| row.into_iter().take(items)).collect();
        (Pairs { slots, items, pairs }, components)
    })
}

fn some_pairs(
    most_items: usize,
    numbers: &Numbers,
) -> impl Strategy<Value = (Pairs, Vec<Entries>)> + use<> {
    let extra = list((pick(), pick(), numbers.entries()), 0..=most_items.pow(2) / 2);
    let matching = list(numbers.entries(), 1..=most_items);
    (spare_items(most_items), matching, extra).prop_map(move |(spare, matching, extra)| {
        let slots = matching.len();
        let items = most_items.min(slots + spare);
        let mut pairs = Vec::new();
        let mut components = Vec::new();
        for (slot, item, entries) in extra {
            pairs.push((slot.below(slots), item.below(items)));
            components.push(entries);
        }
        pairs.extend((0..slots).map(|slot| (slot, items - 1 - slot)));
        components.extend(matching);
        (Pairs { slots, items, pairs }, components)
    })
}
