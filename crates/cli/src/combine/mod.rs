//! `hedgerow combine`: mixes competing forecasts of one or several series.

mod plot;
mod report;
mod rows;
mod state;

use std::collections::BTreeSet;

use anyhow::{Context, Result, anyhow};
use arena::learners::combine::{Combiner, loss_by_name};
use arena::learners::{Error, Save, bregman};
use arena::{Scores, Series};
use rayon::prelude::*;

use self::report::Report;
use self::rows::{Row, Table};
use self::state::{SavedSeries, Settings, State};
use crate::arguments::{Arguments, Combine};
use crate::input::{label, quoted};
use crate::output::{self, Draft};
use crate::seen::Seen;
use crate::state::Store;

/// A series after its rows of this run.
struct Played {
    name: String,
    series: Series,
    seen: Seen,
    open_dates: BTreeSet<String>,
    rows: Vec<Row>,
    /// The prediction of each of them, and for the plot its weights.
    predictions: Vec<Option<f64>>,
    weights: Vec<Vec<f64>>,
    scores: Option<Scores>,
}

pub fn run(arguments: &Arguments, task: &Combine) -> Result<()> {
    let outputs = &arguments.outputs;
    let store = outputs.state.as_deref().map(Store::<State>::open).transpose()?;
    let earlier = store.as_ref().and_then(Store::earlier);
    let settings = Settings::new(arguments, task, earlier)?;
    let mut table = Table::read(arguments, task, &settings, earlier)?;

    let play = |(name, rows): (String, rows::SeriesRows)| {
        let saved =
            earlier.and_then(|state| Some((state.series.get(&name)?, state.forecasters.len())));
        let series = resume(&settings, saved, table.forecasters.len())?;
        Played::new(name, series, rows, &table.forecasters, outputs.plot.is_some())
            .with_context(|| label(&task.forecasts))
    };
    let results: Vec<Result<Played>> =
        std::mem::take(&mut table.series).into_par_iter().map(play).collect();
    let played = results.into_iter().collect::<Result<Vec<_>>>()?;

    let report = Report::new(&settings, &table, &played);
    let files = [
        outputs
            .plot
            .as_deref()
            .map(|path| plot::draw(path, &report, &table.forecasters, &played))
            .transpose()?,
        outputs.decisions.as_deref().map(|path| report::write_rows(path, &played)).transpose()?,
    ];
    let state = store
        .as_ref()
        .map(|store| store.draft(&State::new(settings, &table, &played)?))
        .transpose()?;
    files.into_iter().flatten().try_for_each(Draft::commit)?;
    output::print(&if outputs.json {
        serde_json::to_string_pretty(&report)?
    } else {
        report.to_string()
    })?;
    // The state moves last, so that a run that fails anywhere can be repeated.
    state.map_or(Ok(()), Draft::commit)
}

/// A series of this many `forecasters`. If it was `saved`, it had the number that comes with it.
fn resume(
    settings: &Settings,
    saved: Option<(&SavedSeries, usize)>,
    forecasters: usize,
) -> Result<Series> {
    let loss = loss_by_name(&settings.loss, settings.quantile, settings.floor)?;
    let count = saved.map_or(forecasters, |(_, count)| count);
    let mut series =
        Series::new(Combiner::with_method(count, loss, settings.learner.parse()?)?, settings.delay);
    if let Some((saved, _)) = saved {
        series = series.restore(&saved.learned)?;
    }
    for _ in count..forecasters {
        series.add_forecaster()?;
    }
    Ok(series)
}

impl Played {
    fn new(
        name: String,
        mut series: Series,
        rows: rows::SeriesRows,
        names: &[String],
        keeps_weights: bool,
    ) -> Result<Self> {
        let mut predictions = Vec::new();
        let mut weights = Vec::new();
        for row in &rows.rows {
            let prediction = series
                .play(row.is_dated.then_some(&row.date), &row.forecasts, row.outcome)
                .map_err(|error| blame(error, row, names))?;
            predictions.push(prediction);
            if keeps_weights {
                weights.push(series.combiner().weights().to_vec());
            }
        }
        let scores = series.scores()?;
        Ok(Self {
            name,
            series,
            seen: rows.seen,
            open_dates: rows.open_dates,
            rows: rows.rows,
            predictions,
            weights,
            scores,
        })
    }
}

fn blame(error: Error, row: &Row, names: &[String]) -> anyhow::Error {
    match error {
        Error::Input(bregman::Error::Value { component, value, expected }) => {
            anyhow!(
                "line {}, column {}: {value} must be {expected}",
                row.line,
                quoted(&names[component])
            )
        }
        error => anyhow!("line {}: {error}", row.line),
    }
}
