//! Reads a file of forecasts, and sorts its rows into series.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::{Context, Result, bail, ensure};

use super::state::{Settings, State};
use crate::arguments::{Arguments, Combine};
use crate::input::{Losses, Names, Notation, SetAside, Stamp, label, quoted};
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
    pub open_dates: BTreeSet<String>,
    /// The dates of its rows in this file, and the first and the last of them.
    dates: HashSet<String>,
    ends: Option<[Stamp; 2]>,
}

pub struct Row {
    pub line: u64,
    /// Its dates and times, if it has any.
    pub date: String,
    /// Whether those name a moment that comes only once.
    pub is_dated: bool,
    /// NaN stands for what is missing.
    pub forecasts: Vec<f64>,
    pub outcome: f64,
}

impl SeriesRows {
    /// Adds the `row` last read from the `file`, which has these `cells`, unless it is among the `earlier` runs'.
    fn add(
        &mut self,
        row: Row,
        cells: &[f64],
        file: &Losses,
        earlier: Option<&Seen>,
    ) -> Result<()> {
        ensure!(
            !row.is_dated || self.dates.insert(row.date.clone()),
            "{} comes twice; name the column of the series with --by, and --skip any other that holds no \
             forecasts, or --skip the dates if they may repeat",
            quoted(&row.date)
        );
        self.ends.get_or_insert_with(|| [file.stamp().clone(), Stamp::default()])[1]
            .clone_from(file.stamp());
        let has_forecast = row.forecasts.iter().any(|forecast| !forecast.is_nan());
        if !row.outcome.is_nan() && self.open_dates.remove(&row.date) {
            self.seen.record(cells, file, None)?;
        } else if !row.outcome.is_nan() && has_forecast {
            self.seen.record(cells, file, earlier)?;
        } else if row.is_dated && has_forecast {
            self.open_dates.insert(row.date.clone());
        }
        self.rows.push(row);
        Ok(())
    }
}

impl Table {
    pub fn read(
        arguments: &Arguments,
        task: &Combine,
        settings: &Settings,
        earlier: Option<&State>,
    ) -> Result<Self> {
        let path = label(&task.forecasts);
        let saved_names = earlier.map_or(&[][..], |state| &state.forecasters);
        let known: Names = saved_names.iter().chain([&task.outcome]).collect();
        let options = arguments.reading.for_forecasts(&task.outcome, task.by.as_deref());
        let mut file =
            Losses::open(&task.forecasts, &options, &known, earlier.map(|state| state.notation))?;
        let by = task.by.as_deref().map(|name| file.column(name)).transpose()?;
        file.read_apart(file.column(&task.outcome)?, settings.loss == "log")?;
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
                SeriesRows {
                    seen: saved.seen.continued(),
                    open_dates: saved.open_dates.clone(),
                    ..SeriesRows::default()
                },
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
            let row = Row {
                line: file.line_number(),
                date: file.stamp().text().into(),
                is_dated: file.stamp().is_unique(),
                forecasts: entries
                    .iter()
                    .map(|entry| entry.map_or(f64::NAN, |entry| cells[entry]))
                    .collect(),
                outcome: cells[outcome],
            };
            has_outcome = !row.outcome.is_nan();
            let earlier_rows = guarded.map(|saved| &saved.seen);
            series
                .entry(name)
                .or_default()
                .add(row, &cells, &file, earlier_rows)
                .with_context(|| file.line())?;
        }
        for [first, last] in series.values().filter_map(|each| each.ends.as_ref()) {
            file.check_order(first, last)?;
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
