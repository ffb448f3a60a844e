//! The typical losses that semi-bandit `auto` may start from.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use arena::{Feedback, Name};

use crate::arguments::Arguments;
use crate::input::{LossOptions, Losses, Names, is_standard_input, label, quoted};
use crate::problem::Problem;
use crate::setup::Setup;

/// One for each component, from `--initial` or `--initial-column`.
pub fn losses(arguments: &Arguments, problem: &Problem, setup: &Setup) -> Result<Option<Vec<f64>>> {
    let by_column = match (&arguments.learning.initial, &problem.listed_initial) {
        (None, None) => return Ok(None),
        (Some(path), None) => read(path, &arguments.reading, problem)?,
        (None, Some(listed)) => listed.clone(),
        (Some(_), Some(_)) => anyhow::bail!("give --initial or --initial-column, not both"),
    };
    ensure!(
        arguments.learning.feedback != Feedback::Full && setup.learners()?.contains(&Name::Auto),
        "initial losses are for the learner auto, with --feedback semi"
    );
    let mut losses = Vec::new();
    problem.spread(&by_column, setup.objective(), &mut losses);
    Ok(Some(losses))
}

/// The one row of a file, in the order of the loss file's columns.
fn read(path: &Path, reading: &LossOptions, problem: &Problem) -> Result<Vec<f64>> {
    ensure!(!is_standard_input(path), "--initial needs a file, not standard input");
    let names: Names = problem.names.iter().collect();
    let mut file = Losses::open(path, &reading.for_another_file(), &names, None)?;
    let mut row = Vec::new();
    file.read_row(&mut row)?;
    let label = label(path);
    ensure!(!file.read_row(&mut Vec::new())?, "{label} must have just one row of initial losses");
    let count = problem.names.len();
    if !file.has_header() {
        ensure!(row.len() == count, "{label} has {} values for {count} columns", row.len());
        return Ok(row);
    }
    let mut by_column = Vec::new();
    for name in &problem.names {
        let column = file.names().find(name).with_context(|| {
            format!("{label} has no column {}{}", quoted(name), file.names().nearest(name))
        })?;
        by_column.push(row[column]);
    }
    Ok(by_column)
}
