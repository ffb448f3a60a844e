//! The result of `combine`. Its fields are the keys of `--json`.

use std::fmt;
use std::path::Path;

use anyhow::Result;
use arena::Scores;
use csv::IntoInnerError;
use serde::Serialize;

use super::Played;
use super::rows::Table;
use super::state::Settings;
use crate::decisions::inert;
use crate::input::{SetAside, printable};
use crate::output::Draft;
use crate::text::{counted, six_digits, write_set_aside};

/// A smaller weight is not listed in the text.
const LEAST_SHOWN_WEIGHT: f64 = 0.005;
const MOST_SHOWN_WEIGHTS: usize = 8;

#[derive(Serialize)]
pub struct Report {
    pub learner: String,
    loss: String,
    delay: usize,
    forecasters: Vec<String>,
    set_aside: Vec<SetAside>,
    wild_forecasts: u64,
    #[serde(flatten)]
    pub all: Standing,
    series: Vec<SeriesReport>,
}

/// Over the rounds that have an outcome. The losses are means, and the regret and its bound are totals.
#[derive(Serialize)]
pub struct Standing {
    rounds: usize,
    combination: f64,
    average: f64,
    best_forecaster: f64,
    best_mixture: f64,
    regret: f64,
    pub bound: Option<f64>,
}

#[derive(Serialize)]
struct SeriesReport {
    name: String,
    #[serde(flatten)]
    standing: Standing,
    best_forecaster_name: Option<String>,
    best_weights: Option<Vec<f64>>,
    /// Those of the next round, if no forecaster is missing.
    weights: Vec<f64>,
    forecasts: Vec<Forecast>,
}

/// The prediction for one of the last rows, which have no outcome yet.
#[derive(Serialize)]
struct Forecast {
    line: u64,
    date: String,
    forecast: f64,
}

impl Standing {
    fn of<'a>(scores: impl Iterator<Item = &'a Scores> + Clone) -> Self {
        let rounds: usize = scores.clone().map(|each| each.combination.len()).sum();
        let total = |losses: fn(&Scores) -> &Vec<f64>| {
            scores.clone().flat_map(losses).fold(0.0, |sum, loss| sum + loss)
        };
        let mean = |losses: fn(&Scores) -> &Vec<f64>| total(losses) / rounds as f64;
        Self {
            rounds,
            combination: mean(|each| &each.combination),
            average: mean(|each| &each.average),
            best_forecaster: mean(|each| &each.forecaster),
            best_mixture: mean(|each| &each.mixture),
            regret: total(|each| &each.combination) - total(|each| &each.mixture),
            bound: scores.clone().try_fold(0.0, |sum, each| Some(sum + each.guarantee.bound()?)),
        }
    }
}

impl SeriesReport {
    fn of(played: &Played, forecasters: &[String]) -> Self {
        let finished =
            played.rows.iter().rposition(|row| !row.outcome.is_nan()).map_or(0, |last| last + 1);
        let mut forecasts = Vec::new();
        for (row, prediction) in played.rows.iter().zip(&played.predictions).skip(finished) {
            forecasts.extend(prediction.map(|forecast| Forecast {
                line: row.line,
                date: row.date.clone(),
                forecast,
            }));
        }
        let scores = played.scores.as_ref();
        Self {
            name: played.name.clone(),
            standing: Standing::of(scores.into_iter()),
            best_forecaster_name: scores.map(|scores| forecasters[scores.best_forecaster].clone()),
            best_weights: scores.map(|scores| scores.best_weights.clone()),
            weights: played.series.combiner().next_weights(),
            forecasts,
        }
    }
}

impl Report {
    pub(super) fn new(settings: &Settings, table: &Table, played: &[Played]) -> Self {
        Self {
            learner: settings.learner.clone(),
            loss: played.first().map_or_default(|first| first.series.combiner().loss().name()),
            delay: settings.delay,
            forecasters: table.forecasters.clone(),
            set_aside: table.set_aside.clone(),
            wild_forecasts: played.iter().map(|each| each.series.combiner().wild_forecasts()).sum(),
            all: Standing::of(played.iter().filter_map(|each| each.scores.as_ref())),
            series: played.iter().map(|each| SeriesReport::of(each, &table.forecasters)).collect(),
        }
    }

    fn write_table(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all = &self.all;
        let mean = |value: f64| six_digits(value, all.average.abs().max(all.combination.abs()));
        let total = |value: f64| six_digits(value, all.regret.abs().max(all.bound.unwrap_or(0.0)));
        let bound = all.bound.map_or("none".into(), total);
        let [best_name, of_each] = match &self.series[..] {
            [only] => [
                format!("  {}", printable(only.best_forecaster_name.as_deref().unwrap_or(""))),
                String::new(),
            ],
            _ => ["  of each series"; 2].map(String::from),
        };
        writeln!(f, "\n{:18} {:>15} {:>15} {:>15}", "", "mean loss", "total regret", "bound")?;
        writeln!(
            f,
            "{:18} {:>15} {:>15} {bound:>15}",
            self.learner,
            mean(all.combination),
            total(all.regret)
        )?;
        writeln!(f, "{:18} {:>15}", "average", mean(all.average))?;
        writeln!(f, "{:18} {:>15}{best_name}", "best forecaster", mean(all.best_forecaster))?;
        writeln!(f, "{:18} {:>15}{of_each}", "best fixed mixture", mean(all.best_mixture))
    }

    fn heaviest(&self, weights: &[f64]) -> String {
        let mut order: Vec<usize> = (0..weights.len()).collect();
        order.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
        let count = weights.iter().filter(|&&weight| weight >= LEAST_SHOWN_WEIGHT).count().max(1);
        let share =
            |&i: &usize| format!("{} {:.0}%", printable(&self.forecasters[i]), 100.0 * weights[i]);
        let mut shares: Vec<String> =
            order[..count.min(MOST_SHOWN_WEIGHTS)].iter().map(share).collect();
        shares.extend((count > MOST_SHOWN_WEIGHTS).then(|| "...".into()));
        shares.join(", ")
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rounds = counted(self.all.rounds as u64, "round");
        let series = if self.series.len() > 1 {
            format!(" in {} series", self.series.len())
        } else {
            String::new()
        };
        writeln!(
            f,
            "{rounds}{series}, {}, loss: {}",
            counted(self.forecasters.len() as u64, "forecaster"),
            self.loss
        )?;
        write_set_aside(f, &self.set_aside)?;
        if self.delay > 0 {
            writeln!(f, "each outcome is learned {} late", counted(self.delay as u64, "round"))?;
        }
        if self.wild_forecasts > 0 {
            writeln!(f, "taken as missing: {}", counted(self.wild_forecasts, "wild forecast"))?;
        }
        if self.all.rounds > 0 {
            self.write_table(f)?;
        }
        if let [only] = &self.series[..] {
            write!(f, "\nweights:  {}", self.heaviest(&only.weights))?;
        }
        for series in &self.series {
            for Forecast { line, date, forecast } in &series.forecasts {
                let when = if date.is_empty() { format!("line {line}") } else { printable(date) };
                let row = format!("{} {when}", printable(&series.name));
                write!(f, "\nforecast: {}: {}", row.trim(), six_digits(*forecast, forecast.abs()))?;
            }
        }
        Ok(())
    }
}

/// The file of `--decisions`: each row's combined forecast, in the order of the file.
pub(super) fn write_rows(path: &Path, played: &[Played]) -> Result<Draft> {
    let mut records = Vec::new();
    for each in played {
        for (row, prediction) in each.rows.iter().zip(&each.predictions) {
            let outcome = (!row.outcome.is_nan()).then_some(row.outcome);
            records.push((row.line, inert(&row.date), inert(&each.name), prediction, outcome));
        }
    }
    records.sort_by_key(|record| record.0);
    let mut writer = csv::Writer::from_writer(Draft::create(path)?);
    writer.write_record(["line", "date", "series", "forecast", "outcome"])?;
    for record in records {
        writer.serialize(record)?;
    }
    Ok(writer.into_inner().map_err(IntoInnerError::into_error)?)
}
