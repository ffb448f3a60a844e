//! Builds the structure that the arguments describe, over the loss file's columns.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, bail};
use arena::Structure;
use arena::learners::prelude::*;

use crate::arguments::Choice;
use crate::input::{Edge, read_edges};

pub fn structure(choice: &Choice, columns: &[String]) -> Result<Structure> {
    Ok(match choice {
        Choice::Experts { .. } => Simplex::new(columns.len())?.into(),
        Choice::Subset { m, .. } => MSet::exactly(columns.len(), *m)?.into(),
        Choice::Route { edges: path, from, to, .. } => {
            let mut nodes = Numbering::default();
            let edges = edges_by_column(path, columns)?;
            let ends: Vec<_> =
                edges.iter().map(|e| (nodes.number(&e.from), nodes.number(&e.to))).collect();
            let node = |name: &str| {
                nodes
                    .0
                    .get(name)
                    .with_context(|| format!("{} has no node {name:?}", path.display()))
            };
            Paths::from_edges(&ends, *node(from)?, *node(to)?)?.into()
        }
    })
}

/// Numbers names in the order in which they first appear.
#[derive(Default)]
struct Numbering(HashMap<String, usize>);

impl Numbering {
    fn number(&mut self, name: &str) -> usize {
        let next = self.0.len();
        *self.0.entry(name.into()).or_insert(next)
    }
}

/// The edge of each loss column.
fn edges_by_column(path: &Path, columns: &[String]) -> Result<Vec<Edge>> {
    let mut edges = HashMap::new();
    for edge in read_edges(path)? {
        if let Some(twin) = edges.insert(edge.name.clone(), edge) {
            bail!("{} has two edges named {:?}", path.display(), twin.name);
        }
    }
    let edge = |name| {
        edges
            .remove(name)
            .with_context(|| format!("{} has no edge for the column {name:?}", path.display()))
    };
    let ordered = columns.iter().map(edge).collect::<Result<_>>()?;
    if let Some(name) = edges.keys().min() {
        bail!("the losses have no column for the edge {name:?}");
    }
    Ok(ordered)
}
