//! Builds the structure that the arguments describe, over the loss file's columns.

use std::iter::repeat_n;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use arena::Structure;
use arena::learners::prelude::*;

use crate::arguments::Choice;
use crate::input::{
    Edge, LossOptions, Losses, Names, is_standard_input, label, quoted, read_edges,
};

pub struct Problem {
    pub structure: Structure,
    /// The name of each column of losses.
    pub names: Vec<String>,
    /// The column that each component takes its loss from. An undirected edge is two components.
    pub columns: Vec<usize>,
}

impl Problem {
    /// Opens the files that `choice` names.
    pub fn open(choice: &Choice, options: &LossOptions) -> Result<(Self, Losses)> {
        let plain = |structure: &dyn Fn(usize) -> Result<Structure>| {
            let losses = Losses::open(choice.losses(), options, &Names::default())?;
            let names = losses.names().spellings().to_vec();
            // Components go by name, so that ties do not depend on the order of the columns.
            let columns = losses.names().sorted();
            Ok((Self { structure: structure(names.len())?, names, columns }, losses))
        };
        match choice {
            Choice::Experts { .. } => plain(&|d| Ok(Simplex::new(d)?.into())),
            Choice::Subset { m, .. } => plain(&|d| Ok(MSet::exactly(d, *m)?.into())),
            Choice::Route { losses: path, edges: list, from, to, undirected, columns: headers } => {
                ensure!(
                    !(is_standard_input(path) && is_standard_input(list)),
                    "only one of the losses and the edges can come from standard input"
                );
                let edges = read_edges(list, headers)?;
                let known = edges.iter().map(|edge| &edge.name).collect();
                let losses = Losses::open(path, options, &known)?;
                // Components follow the edge list, so the order of the columns changes nothing.
                let columns = match_columns(&losses, path, &known, list)?;
                let copies = 1 + usize::from(*undirected);
                let columns = columns.into_iter().flat_map(|i| repeat_n(i, copies)).collect();
                let names = if losses.has_header() {
                    losses.names().spellings().to_vec()
                } else {
                    known.spellings().to_vec()
                };
                let structure = routes(&edges, from, to, *undirected).context(label(list))?;
                Ok((Self { structure, names, columns }, losses))
            }
        }
    }

    /// Turns a row of the file into a loss for each component.
    pub fn spread(&self, row: &[f64], losses: &mut Vec<f64>) {
        losses.clear();
        losses.extend(self.columns.iter().map(|&column| row[column]));
    }

    /// The names of a concept's columns, in its order.
    pub fn named(&self, concept: &[usize]) -> Vec<String> {
        concept.iter().map(|&component| self.names[self.columns[component]].clone()).collect()
    }
}

fn routes(edges: &[Edge], from: &str, to: &str, undirected: bool) -> Result<Structure> {
    let mut nodes = Names::default();
    let mut ends = Vec::new();
    for edge in edges {
        let (tail, head) = (nodes.number(&edge.from), nodes.number(&edge.to));
        ends.push((tail, head));
        ends.extend(undirected.then_some((head, tail)));
    }
    let node = |name: &str| {
        let unknown = || format!("there is no node {}{}", quoted(name), nodes.nearest(name));
        nodes.find(name).with_context(unknown)
    };
    let paths = Paths::from_edges(&ends, node(from)?, node(to)?).with_context(|| {
        let hint = if undirected { "" } else { " (without --undirected, edges are one-way)" };
        format!("from {} to {}{hint}", quoted(from), quoted(to))
    });
    Ok(paths?.into())
}

/// The column of each `listed` edge. No column may be left over.
fn match_columns(losses: &Losses, path: &Path, listed: &Names, list: &Path) -> Result<Vec<usize>> {
    let (path, list) = (label(path), label(list));
    let (columns, edges) = (losses.names().spellings(), listed.spellings());
    if !losses.has_header() {
        ensure!(
            columns.len() == edges.len(),
            "{path} has no header and {} columns of losses, but {list} has {} edges; add a header \
             of the edges' names",
            columns.len(),
            edges.len()
        );
        return Ok((0..edges.len()).collect());
    }
    let missing: Names = edges.iter().filter(|edge| losses.names().find(edge).is_none()).collect();
    if let Some(column) = columns.iter().find(|column| listed.find(column).is_none()) {
        let candidates = if missing.spellings().is_empty() { listed } else { &missing };
        let (name, nearest) = (quoted(column), candidates.nearest(column));
        bail!("{path}: the column {name} is no edge of {list}{nearest}; rename it or --skip it");
    }
    let column_of = |edge: &String| {
        losses.names().find(edge).with_context(|| {
            let (name, nearest) = (quoted(edge), losses.names().nearest(edge));
            format!("{path} has no column for the edge {name} of {list}{nearest}; add one")
        })
    };
    edges.iter().map(column_of).collect()
}
