//! Finds what has changed since a state was saved, and matches the components by name for `--remap`.

use anyhow::{Result, bail, ensure};
use arena::Structure;

use crate::arguments::{Choosing, Task};
use crate::input::{Edge, Names, key, label, quoted};
use crate::problem::{Class, Problem};
use crate::report::Remapped;
use crate::state::State;

pub struct Remap {
    /// The structure that the state was saved on.
    pub earlier: Structure,
    /// The index that each component had there.
    pub old: Vec<Option<usize>>,
    pub names: Remapped,
}

/// How to carry the `saved` state over to the `problem`. None if nothing has changed.
pub fn remap(arguments: &Choosing<'_>, saved: &State, problem: &Problem) -> Result<Option<Remap>> {
    let Some(change) = first_change(saved, problem) else { return Ok(None) };
    let task = arguments.task;
    let file = label(task.losses());
    ensure!(!matches!(task, Task::Pca { .. }), "{file}: {change}");
    ensure!(
        arguments.outputs.remap,
        "{file}: {change}; if that is meant, pass --remap to carry on by name"
    );
    let is_listed = task.list().is_some();
    ensure!(
        saved.header || is_listed,
        "--remap matches columns by name, but the saved state had no header"
    );
    ensure!(
        !(is_listed && saved.edges.is_empty()),
        "the saved state has format 1, which does not keep its edges; continue it once with the old edges, \
         and then use --remap"
    );
    let Class::Concepts(earlier) = Class::of(task, saved.columns.len(), &saved.edges)?.0 else {
        bail!("{file}: {change}");
    };

    // An undirected edge is two components in a row, under one name.
    let names: Names = saved.columns.iter().collect();
    let copies = problem.columns.len() / problem.names.len();
    let old_index = |i: usize| Some(names.find(problem.name(i))? * copies + i % copies);
    let now: Names = problem.names.iter().collect();
    let only_in = |one: &Names, other: &Names| {
        one.spellings().iter().filter(|name| other.find(name).is_none()).cloned().collect()
    };
    let changed = Remapped { new: only_in(&now, &names), gone: only_in(&names, &now) };
    Ok(Some(Remap {
        earlier,
        old: (0..problem.columns.len()).map(old_index).collect(),
        names: changed,
    }))
}

fn first_change(saved: &State, problem: &Problem) -> Option<String> {
    let before: Names = saved.columns.iter().collect();
    let now: Names = problem.names.iter().collect();
    if let Some(name) = problem.names.iter().find(|name| before.find(name).is_none()) {
        let nearest = before.nearest(name);
        return Some(format!("the saved state has no column {}{nearest}", quoted(name)));
    }
    if let Some(name) = saved.columns.iter().find(|name| now.find(name).is_none()) {
        return Some(format!("the column {} of the saved state is missing", quoted(name)));
    }
    let in_order = (0..problem.columns.len()).map(|i| key(problem.name(i)));
    if !in_order.eq(saved.columns.iter().map(|name| key(name))) {
        return Some("the edges differ in order from those of the saved state".into());
    }
    let ends = |edge: &Edge| [key(&edge.from), key(&edge.to)];
    let (was, edge) =
        saved.edges.iter().zip(&problem.edges).find(|(was, edge)| ends(was) != ends(edge))?;
    let [name, from, to] = [&edge.name, &was.from, &was.to].map(|text| quoted(text));
    Some(format!("the edge {name} led from {from} to {to} in the saved state"))
}
