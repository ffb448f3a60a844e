//! The settings of `combine`, and the file that its `--state` continues from.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use arena::Feedback;
use arena::learners::combine::loss_by_name;
use arena::learners::{Save, Saved};
use serde::{Deserialize, Serialize};

use super::Played;
use super::rows::Table;
use crate::arguments::{Arguments, Combine, Learning};
use crate::input::{Notation, key};
use crate::seen::Seen;
use crate::state::{FORMAT, StateFile};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub learner: String,
    pub loss: String,
    pub quantile: Option<f64>,
    pub floor: Option<f64>,
    pub delay: usize,
    outcome: String,
    by: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct State {
    hedgerow_state: u32,
    combine: Settings,
    pub forecasters: Vec<String>,
    pub notation: Notation,
    pub series: BTreeMap<String, SavedSeries>,
}

#[derive(Serialize, Deserialize)]
pub struct SavedSeries {
    pub seen: Seen,
    /// The dates of the rows that have had no outcome, and so may come again.
    pub open_dates: BTreeSet<String>,
    pub learned: Saved,
}

impl StateFile for State {
    const IS_COMBINE: bool = true;
}

impl Settings {
    /// What is left out of a continued run is as it was.
    pub fn new(arguments: &Arguments, task: &Combine, earlier: Option<&State>) -> Result<Self> {
        let Learning {
            learner, feedback, range, confidence, switching_cost, horizon, seed, ..
        } = &arguments.learning;
        let Learning { clamp, rewards, initial, known, delay, .. } = &arguments.learning;
        let is_plain = *feedback == Feedback::Full
            && !(*clamp || *rewards || range.is_some() || initial.is_some() || known.is_some())
            && confidence.or(*switching_cost).is_none()
            && horizon.or(*seed).is_none();
        ensure!(is_plain, "of the options for learning, combine takes only --learner and --delay");
        ensure!(learner.len() <= 1, "combine takes one --learner");

        let saved = earlier.map(|state| &state.combine);
        let usual_loss = if task.quantile.is_some() { "pinball" } else { "squared" };
        let settings = Self {
            learner: learner
                .first()
                .or(saved.map(|saved| &saved.learner))
                .map_or("auto", String::as_str)
                .into(),
            loss: task
                .loss
                .as_ref()
                .or(saved.map(|saved| &saved.loss))
                .map_or(usual_loss, String::as_str)
                .into(),
            quantile: task.quantile.or(saved.and_then(|saved| saved.quantile)),
            floor: task.floor.or(saved.and_then(|saved| saved.floor)),
            delay: delay.or(saved.map(|saved| saved.delay)).unwrap_or(0),
            outcome: key(&task.outcome),
            by: task.by.as_deref().map(key),
        };
        if let Some(saved) = saved {
            let [before, now] = [saved, &settings].map(Self::spelled);
            ensure!(
                before == now,
                "the saved state is from another problem: it has {before}, but this run has {now}"
            );
        }
        loss_by_name(&settings.loss, settings.quantile, settings.floor)?;
        Ok(settings)
    }

    fn spelled(&self) -> String {
        let mut text =
            format!("--outcome {} --loss {} --learner {}", self.outcome, self.loss, self.learner);
        text.extend(self.quantile.map(|quantile| format!(" --quantile {quantile}")));
        text.extend(self.floor.map(|floor| format!(" --floor {floor}")));
        text.extend(self.by.as_ref().map(|by| format!(" --by {by}")));
        text.extend((self.delay > 0).then(|| format!(" --delay {}", self.delay)));
        text
    }
}

impl State {
    pub(super) fn new(combine: Settings, table: &Table, played: &[Played]) -> Result<Self> {
        let mut series = BTreeMap::new();
        for each in played {
            series.insert(
                each.name.clone(),
                SavedSeries {
                    seen: each.seen.clone(),
                    open_dates: each.open_dates.clone(),
                    learned: each.series.save()?,
                },
            );
        }
        let forecasters = table.forecasters.clone();
        Ok(Self { hedgerow_state: FORMAT, combine, forecasters, notation: table.notation, series })
    }
}
