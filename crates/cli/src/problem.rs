//! Builds the structure that the arguments describe, over the loss file's columns.

use std::iter::repeat_n;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use arena::Structure;
use arena::learners::Objective;
use arena::learners::prelude::*;

use crate::arguments::{Choosing, Task};
use crate::graphs::{self, Layout};
use crate::input::{
    Edge, LossOptions, Losses, Names, is_standard_input, label, names_outcomes, quoted, read_edges,
};
use crate::report::Choice;
use crate::state::State;

pub struct Problem {
    pub class: Class,
    /// The name of each column of losses.
    pub names: Vec<String>,
    /// The column that each component takes its loss from. An undirected edge is two components.
    pub columns: Vec<usize>,
    /// The names that were known to be columns of losses before the file was read.
    pub known: Names,
    /// Each column's initial loss, if the edge list gives them.
    pub listed_initial: Option<Vec<f64>>,
    /// The list of edges or pairs, if the task has one.
    pub edges: Vec<Edge>,
    layout: Layout,
}

/// What is chosen each round.
pub enum Class {
    Concepts(Structure),
    /// Subspaces of this dimension.
    Subspaces(usize),
}

impl Problem {
    /// Opens the task's files.
    pub fn open(arguments: &Choosing<'_>, earlier: Option<&State>) -> Result<(Self, Losses)> {
        let Choosing { task, reading, .. } = arguments;
        let (path, list) = (task.losses(), task.list());
        ensure!(
            !(is_standard_input(path) && list.is_some_and(|(list, _)| is_standard_input(list))),
            "only one of the losses and the edges can come from standard input"
        );
        let edges = list.map(|(list, headers)| read_edges(list, headers, reading)).transpose()?;
        let known = match &edges {
            Some(edges) => edges.iter().map(|edge| &edge.name).collect(),
            None => earlier.map(State::headings).unwrap_or_default(),
        };
        let losses = Losses::open(path, reading, &known, earlier.map(|state| state.notation))?;
        if let Task::Experts(_) = task {
            check_not_forecasts(&losses, reading, &known).context(label(path))?;
        }
        // Components follow the edge list or their names, so the columns' order breaks no tie.
        let columns = match list {
            Some((list, _)) => match_columns(&losses, path, &known, list)?,
            None => losses.names().sorted(),
        };
        let listed_initial = edges.as_deref().and_then(|edges| initial_by_column(edges, &columns));
        let copies = if matches!(task, Task::Route { undirected: true, .. }) { 2 } else { 1 };
        let columns = columns.into_iter().flat_map(|i| repeat_n(i, copies)).collect();
        let names = if list.is_some() && !losses.has_header() { &known } else { losses.names() };
        let names = names.spellings().to_vec();
        let edges = edges.unwrap_or_default();
        let (class, layout) = Class::of(task, names.len(), &edges)
            .with_context(|| label(list.map_or(path, |(list, _)| list)))?;
        let problem = Self { class, names, columns, known, listed_initial, edges, layout };
        if let Some(earlier) = earlier {
            earlier.check_header(losses.has_header()).context(label(path))?;
        }
        Ok((problem, losses))
    }

    /// Turns a row of the file into a loss for each component.
    pub fn spread(&self, row: &[f64], objective: Objective, losses: &mut Vec<f64>) {
        losses.clear();
        losses.extend(self.columns.iter().map(|&column| objective.loss(row[column])));
    }

    /// The name of a component's column.
    pub fn name(&self, component: usize) -> &String {
        &self.names[self.columns[component]]
    }

    /// A concept in the user's words.
    pub fn choice(&self, concept: &[usize]) -> Choice {
        let mut concept = concept.to_vec();
        let detail = self.layout.describe(&mut concept);
        Choice { names: concept.iter().map(|&i| self.name(i).clone()).collect(), detail }
    }
}

impl Class {
    pub fn of(task: &Task, d: usize, edges: &[Edge]) -> Result<(Self, Layout)> {
        let (structure, layout) = match task {
            Task::Pca { k, .. } => return Ok((Self::Subspaces(*k), Layout::Plain)),
            Task::Experts(_) => (Simplex::new(d)?.into(), Layout::Plain),
            Task::Subset { m, at_most: true, .. } => (MSet::at_most(d, *m)?.into(), Layout::Plain),
            Task::Subset { m, .. } => (MSet::exactly(d, *m)?.into(), Layout::Plain),
            Task::Route { from, to, undirected, .. } => {
                graphs::routes(edges, from, to, *undirected)?
            }
            Task::Tree { .. } => graphs::trees(edges)?,
            Task::Assign { .. } => graphs::assignments(edges)?,
        };
        Ok((Self::Concepts(structure), layout))
    }
}

/// Among forecasts, the lowest would pass for the best expert.
fn check_not_forecasts(losses: &Losses, reading: &LossOptions, known: &Names) -> Result<()> {
    let is_outcome =
        |name: &&String| names_outcomes(name) && !reading.keeps(name) && known.find(name).is_none();
    let Some(name) = losses.names().spellings().iter().find(is_outcome) else { return Ok(()) };
    let name = quoted(name);
    bail!(
        "the column {name} suggests that these are forecasts, not losses; use hedgerow combine --outcome {name}, \
         or pass --keep {name} if it holds losses"
    )
}

fn initial_by_column(edges: &[Edge], columns: &[usize]) -> Option<Vec<f64>> {
    let mut by_column = vec![0.0; columns.len()];
    for (edge, &column) in edges.iter().zip(columns) {
        by_column[column] = edge.initial_loss?;
    }
    Some(by_column)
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
