//! Reads a file of forecasts, and sorts its rows into series.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};

use super::state::State;
use crate::arguments::{Arguments, Combine};
use crate::input::{Losses, Names, Notation, SetAside, label, quoted};
use crate::seen::Seen;

pub struct Table {
    /// Those of the saved state come first.
    pub forecasters: Vec<String>,
    /// All that the file or the saved state has, by name. Without `--by` there is one, with no name.
    pub series: BTreeMap<String, SeriesRows>,
    pub set_aside: Vec<SetAside>,
    pub notation: Notation,
}

#[derive(Default)]
pub struct SeriesRows {
    pub rows: Vec<Row>,
    pub seen: Seen,
}

pub struct Row {
    pub line: u64,
    /// Its dates and times, if it has any.
    pub date: String,
    /// NaN stands for what is missing.
    pub forecasts: Vec<f64>,
    pub outcome: f64,
}

impl Table {
    pub fn read(arguments: &Arguments, task: &Combine, earlier: Option<&State>) -> Result<Self> {
        let path = label(&task.forecasts);
        let saved_names = earlier.map_or(&[][..], |state| &state.forecasters);
        let known: Names = saved_names.iter().chain([&task.outcome]).collect();
        let options = arguments.reading.for_forecasts(&task.outcome, task.by.as_deref());
        let mut file =
            Losses::open(&task.forecasts, &options, &known, earlier.map(|state| state.notation))?;
        let by = task.by.as_deref().map(|name| file.column(name)).transpose()?;
        let outcome = file
            .entry_of(file.column(&task.outcome)?)
            .context("the outcome's column is set aside")?;

        let mut forecasters = saved_names.to_vec();
        let saved: Names = saved_names.iter().collect();
        for entry in file.names().sorted().into_iter().filter(|&entry| entry != outcome) {
            let name = &file.names().spellings()[entry];
            if saved.find(name).is_none() {
                ensure!(
                    earlier.is_none() || arguments.outputs.remap,
                    "{path}: the saved state has no forecaster {}{}; if it is new, pass --remap",
                    quoted(name),
                    saved.nearest(name)
                );
                forecasters.push(name.clone());
            }
        }
        ensure!(!forecasters.is_empty(), "{path} has no column of forecasts");
        let entries: Vec<Option<usize>> =
            forecasters.iter().map(|name| file.names().find(name)).collect();

        let mut series: BTreeMap<String, SeriesRows> = BTreeMap::new();
        for (name, saved) in earlier.iter().flat_map(|state| &state.series) {
            series.insert(
                name.clone(),
                SeriesRows { rows: Vec::new(), seen: saved.seen.continued() },
            );
        }
        let mut cells = Vec::new();
        let mut has_outcome = false;
        while file.read_row(&mut cells)? {
            let name = by.map_or_default(|column| file.text(column).into_owned());
            if by.is_some() && name.is_empty() {
                bail!("{}: the row names no series", file.line());
            }
            let guarded = earlier
                .filter(|_| !arguments.outputs.again)
                .and_then(|state| state.series.get(&name));
            let SeriesRows { rows, seen } = series.entry(name).or_default();
            has_outcome = !cells[outcome].is_nan();
            // A row without an outcome will come again.
            if has_outcome && arguments.outputs.state.is_some() {
                seen.record(&cells, &file, guarded.map(|saved| &saved.seen))
                    .with_context(|| file.line())?;
            }
            rows.push(Row {
                line: file.line_number(),
                date: file.stamp().text().into(),
                forecasts: entries
                    .iter()
                    .map(|entry| entry.map_or(f64::NAN, |entry| cells[entry]))
                    .collect(),
                outcome: cells[outcome],
            });
        }
        if has_outcome {
            file.check_complete()?;
        }
        let is_by = |each: &&SetAside| {
            by.is_some_and(|column| file.column(&each.column).ok() == Some(column))
        };
        let set_aside = file.set_aside().iter().filter(|each| !is_by(each)).cloned().collect();
        Ok(Self { forecasters, series, set_aside, notation: file.notation() })
    }
}
