//! Settles how the learners are set up: from the arguments, the saved state and the file itself.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use anyhow::{Result, ensure};
use arena::learners::bregman::vector::Summary;
use arena::learners::{Objective, Options};
use arena::{Feedback, Name, Settings};
use serde::{Deserialize, Serialize};

use crate::arguments::{Choosing, Learning, Task};
use crate::input::{Losses, is_standard_input, key};
use crate::output::progress;
use crate::problem::{Class, Problem};
use crate::state::State;

/// The least and the most that a cell may hold, as the file has them.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Range {
    low: f64,
    high: f64,
}

impl FromStr for Range {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = |end: &str| end.trim().parse().ok().filter(|end: &f64| end.is_finite());
        // Three dots could belong to either number.
        let ends = text.split_once("..").filter(|_| !text.contains("..."));
        match ends.map(|(low, high)| (number(low), number(high))) {
            Some((Some(low), Some(high))) if low < high => Ok(Self { low, high }),
            _ => Err("write two numbers, the lower first, as in 0..60 or -0.5..0.5"),
        }
    }
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [low, high] = [self.low, self.high].map(|end| format!("{end:?}"));
        write!(f, "{}..{}", low.trim_end_matches(".0"), high.trim_end_matches(".0"))
    }
}

/// It is part of the state file, so its fields belong to that format.
#[derive(Clone, Serialize, Deserialize)]
pub struct Setup {
    task: String,
    options: Vec<String>,
    pub feedback: String,
    pub rewards: bool,
    learners: Vec<String>,
    pub range: Option<Range>,
    clamp: bool,
    confidence: Option<f64>,
    horizon: Option<u64>,
    pub delay: Option<usize>,
    pub switching_cost: Option<f64>,
    #[serde(default)]
    has_known_costs: bool,
    pub seed: u64,
    #[serde(skip)]
    pub range_from_file: bool,
}

impl Setup {
    pub fn new(
        arguments: &Choosing<'_>,
        problem: &Problem,
        earlier: Option<&State>,
    ) -> Result<Self> {
        let learning = arguments.learning;
        let Learning {
            feedback,
            range,
            clamp,
            confidence,
            horizon,
            rewards,
            delay,
            switching_cost,
            ..
        } = *learning;
        let asked: Vec<Name> =
            learning.learner.iter().map(|name| name.parse()).collect::<Result<_, _>>()?;
        let partial = feedback != Feedback::Full;
        let mut setup = Self {
            task: arguments.task.name().into(),
            options: arguments.task.options(),
            feedback: feedback.as_str().into(),
            rewards,
            learners: distinct(&asked),
            range,
            clamp,
            confidence,
            horizon,
            delay,
            switching_cost,
            has_known_costs: learning.known.is_some(),
            seed: learning.seed.unwrap_or(0),
            range_from_file: false,
        };
        ensure!(partial || !clamp, "--clamp needs --feedback semi or --feedback bandit");
        ensure!(partial || confidence.is_none(), "--confidence needs --feedback semi");
        ensure!(
            switching_cost.is_none_or(|cost| (0.0..=1e250).contains(&cost)),
            "--switching-cost must be a number of at least 0"
        );
        if let Class::Subspaces(_) = problem.class {
            let has_costs = switching_cost.is_some() || learning.known.is_some();
            ensure!(
                !has_costs && delay.is_none() && arguments.reading.missing.is_none(),
                "pca takes no --delay, --switching-cost, --known or --missing"
            );
            ensure!(
                !(partial || rewards) && range.is_none() && learning.learner.is_empty(),
                "pca takes no --learner, --feedback, --range or --rewards"
            );
            ensure!(
                arguments.outputs.decisions.is_none(),
                "pca takes no --decisions, since it chooses directions and not columns"
            );
        }
        if let Some(earlier) = earlier {
            earlier.setup.check_same(&setup, learning.seed)?;
            return Ok(earlier.setup.clone());
        }
        if let (Class::Concepts(structure), []) = (&problem.class, learning.learner.as_slice()) {
            let defaults = Name::defaults(structure, feedback);
            // Where nothing suits, exp2's refusal says what would.
            setup.learners = distinct(if defaults.is_empty() { &[Name::Exp2] } else { &defaults });
        }
        if learning.known.is_some() && learning.learner.is_empty() {
            // No other learner takes them.
            setup.learners = distinct(&[Name::Auto]);
        }
        let plans = asked.contains(&Name::Exp3Ix);
        ensure!(plans || horizon.is_none(), "only --learner exp3-ix takes a --horizon");
        let can_survey =
            arguments.outputs.state.is_none() && can_read_twice(arguments.task.losses());
        let has_auto = setup.learners()?.contains(&Name::Auto);
        if partial && range.is_none() && !can_survey && learning.learner.is_empty() && has_auto {
            // The others would need a range.
            setup.learners = distinct(&[Name::Auto]);
        }
        let needs_range = setup.learners()?.into_iter().any(|name| setup.needs_range(name));
        if partial && ((needs_range && range.is_none()) || (plans && horizon.is_none())) {
            let wanted = if range.is_none() { "--range LOW..HIGH" } else { "--horizon ROUNDS" };
            ensure!(
                arguments.outputs.state.is_none(),
                "pass {wanted}: with --state, this file cannot speak for the rows to come"
            );
            ensure!(can_survey, "pass {wanted}: the input cannot be read twice to find it");
            let (found, rounds) = survey(arguments, problem)?;
            setup.range_from_file = range.is_none();
            (setup.range, setup.horizon) = (range.or(Some(found)), horizon.or(Some(rounds)));
        }
        Ok(setup)
    }

    /// It comes before the files are read, since another task would misread them.
    pub fn check_task(&self, task: &Task) -> Result<()> {
        check_equal(&format!("hedgerow {}", self.task), &format!("hedgerow {}", task.name()))?;
        self.options
            .iter()
            .zip(task.options())
            .try_for_each(|(saved, asked)| check_equal(saved, &asked))
    }

    /// What is left out of a continued run is as it was, except what says which problem this is.
    fn check_same(&self, asked: &Self, seed: Option<u64>) -> Result<()> {
        fn option(name: &str, value: Option<impl fmt::Display>) -> String {
            value.map_or(format!("no --{name}"), |value| format!("--{name} {value}").trim().into())
        }
        let spelled = |setup: &Self| {
            [
                option("feedback", Some(&setup.feedback)),
                option("rewards", setup.rewards.then_some("")),
                option("learner", Some(setup.learners.join(" --learner "))),
                option("range", setup.range),
                option("clamp", setup.clamp.then_some("")),
                option("confidence", setup.confidence),
                option("horizon", setup.horizon),
                option("delay", setup.delay.filter(|&delay| delay > 0)),
                option("switching-cost", setup.switching_cost.filter(|&cost| cost > 0.0)),
                option("known", setup.has_known_costs.then_some("")),
                option("seed", Some(setup.seed)),
            ]
        };
        let mut asked = asked.clone();
        if asked.learners.is_empty() {
            asked.learners.clone_from(&self.learners);
        }
        asked.range = asked.range.or(self.range);
        asked.confidence = asked.confidence.or(self.confidence);
        asked.horizon = asked.horizon.or(self.horizon);
        asked.delay = asked.delay.or(self.delay);
        asked.switching_cost = asked.switching_cost.or(self.switching_cost);
        asked.clamp |= self.clamp;
        asked.seed = seed.unwrap_or(self.seed);
        spelled(self)
            .iter()
            .zip(spelled(&asked))
            .try_for_each(|(saved, asked)| check_equal(saved, &asked))
    }

    pub fn learners(&self) -> Result<Vec<Name>> {
        Ok(self.learners.iter().map(|name| name.parse()).collect::<Result<_, _>>()?)
    }

    pub fn objective(&self) -> Objective {
        if self.rewards { Objective::Rewards } else { Objective::Losses }
    }

    /// Whether a learner cannot do without a range, if its feedback is partial.
    fn needs_range(&self, name: Name) -> bool {
        name != Name::Auto || self.clamp || self.confidence.is_some()
    }

    /// The learners are given losses, also where the file has rewards. A range that was taken from the
    /// file looks ahead, so only those that need it get it.
    pub fn settings(&self, name: Name) -> Result<Settings> {
        let mut options = Options::default();
        if let Some(Range { low, high }) = self.range
            && (!self.range_from_file || self.needs_range(name))
        {
            let ends = [low, high].map(|end| self.objective().loss(end));
            options = options.range(ends[0].min(ends[1])..=ends[0].max(ends[1]));
        }
        if self.clamp {
            options = options.clamp();
        }
        if let Some(probability) = self.confidence {
            options = options.confidence(probability);
        }
        if let (Some(cost), Name::Auto) = (self.switching_cost, name) {
            options = options.switching_cost(cost);
        }
        let feedback = self.feedback.parse()?;
        Ok(Settings { feedback, options, horizon: self.horizon, ..Settings::default() })
    }
}

/// Compares by key, since nodes match in any letter case.
fn check_equal(saved: &str, asked: &str) -> Result<()> {
    ensure!(
        key(saved) == key(asked),
        "the saved state is from another problem: it has {saved}, but this run has {asked}"
    );
    Ok(())
}

fn can_read_twice(path: &Path) -> bool {
    !is_standard_input(path) && path.is_file()
}

fn distinct(names: &[Name]) -> Vec<String> {
    let firsts = names.iter().enumerate().filter(|&(i, name)| !names[..i].contains(name));
    firsts.map(|(_, name)| name.to_string()).collect()
}

/// Reads the file once through, for its range and its number of rounds.
fn survey(arguments: &Choosing<'_>, problem: &Problem) -> Result<(Range, u64)> {
    let path = arguments.task.losses();
    let mut losses = Losses::open(path, arguments.reading, &problem.known, None)?;
    let (mut low, mut high, mut rounds) = (f64::INFINITY, f64::NEG_INFINITY, 0);
    let (mut row, progress) = (Vec::new(), progress("scanned"));
    while losses.read_row(&mut row)? {
        if arguments.reading.missing.is_some() {
            row.retain(|loss| !loss.is_nan());
        }
        let summary = Summary::of(&row);
        (low, high, rounds) = (low.min(summary.low), high.max(summary.high), rounds + 1);
        progress.inc(1);
    }
    // A range needs a width. It grows towards the worse, so that no loss changes its sign.
    match (low == high, arguments.learning.rewards) {
        (true, false) => high += high.abs().max(1.0),
        (true, true) => low -= low.abs().max(1.0),
        (false, _) => {}
    }
    Ok((Range { low, high }, rounds))
}
