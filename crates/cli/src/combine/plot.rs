//! The plot of `combine`. Several series are added up by how far along each is.

use std::path::Path;

use anyhow::Result;
use arena::Scores;
use arena::plot::{Progress, Timeline};

use super::Played;
use super::report::Report;
use crate::input::printable;
use crate::output::Draft;

const MOST_POINTS: usize = 400;
const MOST_FORECASTERS: usize = 16;

/// It covers the rounds of this run that have an outcome.
pub(super) fn draw(
    path: &Path,
    report: &Report,
    forecasters: &[String],
    played: &[Played],
) -> Result<Draft> {
    let scored: Vec<Scored<'_>> = played.iter().filter_map(Scored::of).collect();
    let longest = scored.iter().map(|each| each.weights.len()).max().unwrap_or(0);
    anyhow::ensure!(longest > 0, "there is nothing to plot, since no row has an outcome");
    let points = longest.min(MOST_POINTS);
    // How many of a series' rounds lie before each point.
    let ends = |each: &Scored<'_>| -> Vec<usize> {
        (0..=points).map(|point| each.weights.len() * point / points).collect()
    };

    let mut weights = vec![vec![0.0; points + 1]; forecasters.len()];
    for each in &scored {
        for (point, end) in ends(each).into_iter().enumerate() {
            for (course, weight) in weights.iter_mut().zip(each.weights[end.max(1) - 1]) {
                course[point] += weight / scored.len() as f64;
            }
        }
    }
    let mut weights: Vec<(String, Vec<f64>)> =
        forecasters.iter().map(|name| printable(name)).zip(weights).collect();
    weights.sort_by(|a, b| f64::total_cmp(&b.1.iter().sum(), &a.1.iter().sum()));
    weights.truncate(MOST_FORECASTERS);

    let excess = |label: &str, losses: fn(&Scores) -> &Vec<f64>| {
        let mut regrets = vec![0.0; points + 1];
        for each in &scored {
            let totals = each.running_excess(losses(each.scores));
            for (regret, end) in regrets.iter_mut().zip(ends(each)) {
                *regret += totals[end];
            }
        }
        Progress {
            label: label.into(),
            regrets,
            bounds: vec![None; points + 1],
            bound_label: String::new(),
        }
    };
    let mut own = excess(&report.learner, |scores| &scores.combination);
    own.bounds[points] = report.all.bound;
    own.bound_label = "bound".into();
    let timeline = Timeline {
        rounds: (0..=points).map(|point| (longest * point / points) as f64).collect(),
        learners: vec![
            own,
            excess("average", |scores| &scores.average),
            excess("best forecaster", |scores| &scores.forecaster),
        ],
        weights_title: format!(
            "Weights of {}, each from 0 to 1: {} of {}",
            report.learner,
            weights.len(),
            forecasters.len()
        ),
        weights,
    };
    Draft::create(path)?
        .with_text(&timeline.to_svg_under("Total loss above that of the best fixed mixture")?)
}

struct Scored<'a> {
    scores: &'a Scores,
    weights: Vec<&'a Vec<f64>>,
}

impl<'a> Scored<'a> {
    fn of(played: &'a Played) -> Option<Self> {
        let is_scored =
            |&t: &usize| played.predictions[t].is_some() && !played.rows[t].outcome.is_nan();
        let weights: Vec<_> =
            (0..played.rows.len()).filter(is_scored).map(|t| &played.weights[t]).collect();
        Some(Self { scores: played.scores.as_ref().filter(|_| !weights.is_empty())?, weights })
    }

    /// The total of the `losses` less the best mixture's, before the first round of this run and after each.
    fn running_excess(&self, losses: &[f64]) -> Vec<f64> {
        let mut totals = vec![0.0];
        for (t, (loss, best)) in losses.iter().zip(&self.scores.mixture).enumerate() {
            totals.push(totals[t] + (loss - best));
        }
        totals.split_off(losses.len() - self.weights.len())
    }
}
