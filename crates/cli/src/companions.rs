//! Files with the loss file's columns: typical losses to start from, and costs that are known in advance.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use arena::learners::Objective;
use arena::{Feedback, Name};

use crate::arguments::Choosing;
use crate::input::{Day, LossOptions, Losses, Names, Stamp, is_standard_input, label, quoted};
use crate::problem::Problem;
use crate::setup::Setup;

/// One for each component, from `--initial` or `--initial-column`.
pub fn initial_losses(
    arguments: &Choosing<'_>,
    problem: &Problem,
    setup: &Setup,
) -> Result<Option<Vec<f64>>> {
    let by_column = match (&arguments.learning.initial, &problem.listed_initial) {
        (None, None) => return Ok(None),
        (Some(path), None) => read_initial(path, arguments.reading, problem)?,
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
fn read_initial(path: &Path, reading: &LossOptions, problem: &Problem) -> Result<Vec<f64>> {
    let mut file = Companion::open("--initial", path, reading, problem)?;
    let row = file.next_row()?.unwrap_or_default();
    ensure!(file.next_row()?.is_none(), "{} must have just one row of initial losses", file.label);
    ensure!(
        row.iter().all(|loss| loss.is_finite()),
        "{} must have a loss in every column",
        file.label
    );
    Ok(row)
}

/// The file of `--known`, which has a row for each row of losses.
pub struct KnownCosts {
    file: Companion,
    costs: Vec<f64>,
}

impl KnownCosts {
    pub fn open(arguments: &Choosing<'_>, problem: &Problem) -> Result<Option<Self>> {
        let Some(path) = &arguments.learning.known else { return Ok(None) };
        Ok(Some(Self {
            file: Companion::open("--known", path, arguments.reading, problem)?,
            costs: Vec::new(),
        }))
    }

    /// Each component's cost in the round that has these `losses` and this `date`.
    pub fn next_row(&mut self, problem: &Problem, losses: &[f64], date: &Stamp) -> Result<&[f64]> {
        let row = self
            .file
            .next_row()?
            .with_context(|| format!("{} has fewer rows than the losses", self.file.label))?;
        let own_date = self.file.rows.stamp();
        let days = [own_date.day(), date.day()];
        ensure!(
            days.contains(&Day::default())
                || days[0].iter().any(|day| day.is_some() && days[1].contains(day)),
            "{}: its date is {}, but that of the losses' row is {}",
            self.file.rows.line(),
            quoted(own_date.text()),
            quoted(date.text())
        );
        problem.spread(&row, Objective::Losses, &mut self.costs);
        for (component, (cost, loss)) in self.costs.iter().zip(losses).enumerate() {
            ensure!(
                *cost >= 0.0 || loss.is_nan(),
                "{}: the known cost of {} must be a number of at least 0",
                self.file.rows.line(),
                quoted(problem.name(component))
            );
        }
        Ok(&self.costs)
    }

    pub fn finish(mut self) -> Result<()> {
        ensure!(
            self.file.next_row()?.is_none(),
            "{} has more rows than the losses",
            self.file.label
        );
        Ok(())
    }
}

struct Companion {
    label: String,
    rows: Losses,
    /// Where it has each of the loss file's columns.
    places: Vec<usize>,
}

impl Companion {
    fn open(option: &str, path: &Path, reading: &LossOptions, problem: &Problem) -> Result<Self> {
        ensure!(!is_standard_input(path), "{option} needs a file, not standard input");
        let names: Names = problem.names.iter().collect();
        let rows = Losses::open(path, &reading.for_another_file(), &names, None)?;
        let label = label(path);
        if !rows.has_header() {
            let found = rows.names().spellings().len();
            let count = problem.names.len();
            ensure!(found == count, "{label} has {found} values for {count} columns");
            return Ok(Self { label, rows, places: (0..count).collect() });
        }
        let mut places = Vec::new();
        for name in &problem.names {
            places.push(rows.names().find(name).with_context(|| {
                format!("{label} has no column {}{}", quoted(name), rows.names().nearest(name))
            })?);
        }
        Ok(Self { label, rows, places })
    }

    /// The next row, in the order of the loss file's columns.
    fn next_row(&mut self) -> Result<Option<Vec<f64>>> {
        let mut row = Vec::new();
        Ok(self
            .rows
            .read_row(&mut row)?
            .then(|| self.places.iter().map(|&place| row[place]).collect()))
    }
}
