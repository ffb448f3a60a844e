//! The file of `--decisions`: a row for each round and learner.

use std::path::Path;

use anyhow::Result;
use csv::IntoInnerError;

use crate::input::printable;
use crate::output::Draft;
use crate::problem::Problem;
use crate::report::reward;
use crate::setup::Setup;

/// What a learner chose in a round.
pub struct Drawn {
    pub learner: &'static str,
    pub concept: Vec<usize>,
    pub loss: f64,
    /// The mean loss of its draws, if it knows their probabilities.
    pub expected: Option<f64>,
}

pub struct Decisions {
    writer: csv::Writer<Draft>,
    rewards: bool,
}

impl Decisions {
    pub fn create(path: &Path, setup: &Setup) -> Result<Self> {
        let mut writer = csv::Writer::from_writer(Draft::create(path)?);
        let unit = if setup.rewards { "reward" } else { "loss" };
        writer.write_record(["round", "learner", "choice", unit, &format!("expected_{unit}")])?;
        Ok(Self { writer, rewards: setup.rewards })
    }

    pub fn write(&mut self, round: u64, drawn: &Drawn, problem: &Problem) -> Result<()> {
        let names: Vec<_> = problem.choice(&drawn.concept).names.iter().map(|n| inert(n)).collect();
        let shown = |loss: f64| if self.rewards { reward(loss) } else { loss };
        let (loss, expected) = (shown(drawn.loss), drawn.expected.map(shown));
        Ok(self.writer.serialize((round, drawn.learner, names.join(" | "), loss, expected))?)
    }

    pub fn finish(self) -> Result<Draft> {
        Ok(self.writer.into_inner().map_err(IntoInnerError::into_error)?)
    }
}

/// Puts an apostrophe wherever a spreadsheet could start a formula. Some split cells at semicolons.
pub fn inert(name: &str) -> String {
    let guard = |piece| {
        let is_formula =
            str::trim_start_matches(piece, [' ', '"']).starts_with(['=', '+', '-', '@']);
        [if is_formula { "'" } else { "" }, piece]
    };
    printable(name).split_inclusive(';').flat_map(guard).collect()
}
