//! Builds routes, trees and assignments from a list of edges, and reads choices back in its terms.

use anyhow::{Context, Result};
use arena::Structure;
use arena::learners::prelude::*;

use crate::input::{Edge, Names, quoted};
use crate::report::{Detail, Slot};

/// What the components mean, beyond their names.
pub enum Layout {
    Plain,
    /// The node where routes start, and the one that each component leads to.
    Route {
        start: String,
        heads: Vec<String>,
    },
    /// Each component's slot and item, with the slot's place in a ranking.
    Slots(Vec<(usize, Slot)>),
}

impl Layout {
    /// Puts a concept in the order in which people read it, and spells it out.
    pub fn describe(&self, concept: &mut [usize]) -> Option<Detail> {
        match self {
            Self::Plain => {
                concept.sort_unstable();
                None
            }
            Self::Route { start, heads } => {
                let nodes = [start].into_iter().chain(concept.iter().map(|&i| &heads[i]));
                Some(Detail::Nodes(nodes.cloned().collect()))
            }
            Self::Slots(pairs) => {
                concept.sort_by_key(|&i| pairs[i].0);
                Some(Detail::Slots(concept.iter().map(|&i| pairs[i].1.clone()).collect()))
            }
        }
    }
}

fn numbered(edges: &[Edge]) -> (Names, Vec<(usize, usize)>) {
    let mut nodes = Names::default();
    let ends = edges.iter().map(|edge| (nodes.number(&edge.from), nodes.number(&edge.to)));
    let ends = ends.collect();
    (nodes, ends)
}

/// An undirected edge becomes two components, one after the other.
pub fn routes(
    edges: &[Edge],
    from: &str,
    to: &str,
    undirected: bool,
) -> Result<(Structure, Layout)> {
    let (nodes, mut ends) = numbered(edges);
    if undirected {
        ends = ends.into_iter().flat_map(|(tail, head)| [(tail, head), (head, tail)]).collect();
    }
    let node = |name: &str| {
        let unknown = || format!("there is no node {}{}", quoted(name), nodes.nearest(name));
        nodes.find(name).with_context(unknown)
    };
    let source = node(from)?;
    let paths = Paths::from_edges(&ends, source, node(to)?).with_context(|| {
        let hint = if undirected { "" } else { " (without --undirected, edges are one-way)" };
        format!("from {} to {}{hint}", quoted(from), quoted(to))
    })?;
    let name = |node: usize| nodes.spellings()[node].clone();
    let heads = ends.iter().map(|&(_, head)| name(head)).collect();
    Ok((paths.into(), Layout::Route { start: name(source), heads }))
}

pub fn trees(edges: &[Edge]) -> Result<(Structure, Layout)> {
    let (nodes, ends) = numbered(edges);
    Ok((SpanningTrees::from_edges(nodes.spellings().len(), &ends)?.into(), Layout::Plain))
}

/// The slots are the smaller side, or `to` if the sides are equal.
pub fn assignments(edges: &[Edge]) -> Result<(Structure, Layout)> {
    let (mut slots, mut items) = (Names::default(), Names::default());
    let mut pairs: Vec<_> =
        edges.iter().map(|edge| (slots.number(&edge.to), items.number(&edge.from))).collect();
    if items.spellings().len() < slots.spellings().len() {
        (slots, items) = (items, slots);
        pairs.iter_mut().for_each(|pair| *pair = (pair.1, pair.0));
    }
    let places = places(&slots);
    let (slots, items) = (slots.spellings(), items.spellings());
    let spelled = |&(slot, item): &(usize, usize)| {
        (places[slot], Slot { slot: slots[slot].clone(), item: items[item].clone() })
    };
    let layout = Layout::Slots(pairs.iter().map(spelled).collect());
    Ok((Assignments::from_pairs(slots.len(), items.len(), &pairs)?.into(), layout))
}

/// Numbered slots, such as p1 to p10, go by number. Others, such as weekdays, stay as listed.
fn places(slots: &Names) -> Vec<usize> {
    let number = |name: &String| name.trim_matches(|c: char| !c.is_ascii_digit()).parse().ok();
    let numbers: Option<_> = slots.spellings().iter().map(number).collect();
    numbers.unwrap_or_else(|| (0..slots.spellings().len()).collect())
}
