//! Streams the rows through the learners, then writes and prints the results.

use anyhow::{Context, Result};
use arena::Round;
use arena::learners::{Error, Save};

use crate::arguments::Choosing;
use crate::companions::KnownCosts;
use crate::decisions::{Decisions, Drawn};
use crate::input::Losses;
use crate::output::{self, Draft};
use crate::picture::Picture;
use crate::problem::Problem;
use crate::report::{Choice, Remapped, Report, Scores};
use crate::seen::Seen;
use crate::setup::Setup;
use crate::state::{State, Store};

/// Learners that play the same rounds, and the best fixed choice that they are measured by.
pub trait Contest: Save {
    /// Plays a round, in which a loss of NaN closes its component, and adds each learner's decision to `drawn` if that is given.
    fn play(&mut self, round: Round<'_>, drawn: Option<&mut Vec<Drawn>>) -> Result<(), Error>;

    fn rounds(&self) -> u64;

    fn scores(&self) -> Result<Scores>;

    /// The first learner's weight on each component, from 0 to 1.
    fn weights(&mut self) -> Result<Vec<f64>>;

    fn best(&self, problem: &Problem) -> Result<Choice>;

    /// The first learner's next choice. Asking changes nothing.
    fn next(&mut self, problem: &Problem) -> Result<Choice>;
}

pub struct Job<'a> {
    pub arguments: &'a Choosing<'a>,
    pub problem: &'a Problem,
    pub setup: &'a Setup,
    pub store: Option<&'a Store<State>>,
    pub remapped: Option<&'a Remapped>,
}

impl Job<'_> {
    /// Brings a `fresh` contest to where the last run ended, if there was one.
    pub fn resume<C: Contest>(&self, fresh: C) -> Result<C> {
        match self.store {
            Some(store) => store.resume(fresh),
            None => Ok(fresh),
        }
    }

    /// Plays the `file`. The next run will load the state into a `fresh` contest.
    pub fn run<C: Contest>(
        &self,
        mut contest: C,
        mut file: Losses,
        fresh: impl Fn() -> Result<C>,
    ) -> Result<()> {
        let Self { arguments: Choosing { outputs, .. }, problem, setup, store, .. } = *self;
        let earlier_rounds = contest.rounds();
        let mut decisions =
            outputs.decisions.as_deref().map(|path| Decisions::create(path, setup)).transpose()?;
        let mut picture =
            outputs.plot.as_deref().map(|path| Picture::create(path, &mut contest)).transpose()?;

        let seen = self.stream(&mut contest, &mut file, decisions.as_mut(), picture.as_mut())?;

        let report = Report::new(self, &mut contest, &file, earlier_rounds)?;
        let files = [
            picture.map(|picture| picture.finish(&mut contest, problem)).transpose()?,
            decisions.map(Decisions::finish).transpose()?,
        ];
        let state = store.map(|store| {
            let learned = contest.save()?;
            // A state that would not load must not replace one that does.
            drop(contest);
            fresh()?.restore(&learned)?;
            store.draft(&State::new(setup, problem, &file, seen, learned))
        });
        let state = state.transpose()?;
        files.into_iter().flatten().try_for_each(Draft::commit)?;
        let text =
            if outputs.json { serde_json::to_string_pretty(&report)? } else { report.to_string() };
        output::print(&text)?;
        // The state moves last, so that a run that fails anywhere can be repeated.
        state.map_or(Ok(()), Draft::commit)
    }

    fn stream(
        &self,
        contest: &mut impl Contest,
        file: &mut Losses,
        mut decisions: Option<&mut Decisions>,
        mut picture: Option<&mut Picture>,
    ) -> Result<Seen> {
        let Self { arguments, problem, setup, store, .. } = *self;
        let earlier = store.and_then(Store::earlier).map(|state| &state.seen);
        let guarded = earlier.filter(|_| !arguments.outputs.again);
        let (mut row, mut losses, mut drawn) = (Vec::new(), Vec::new(), Vec::new());
        let mut seen = earlier.map(Seen::continued).unwrap_or_default();
        let mut known_costs = KnownCosts::open(arguments, problem)?;
        let progress = output::progress("played");
        while file.read_row(&mut row)? {
            problem.spread(&row, setup.objective(), &mut losses);
            if store.is_some() {
                seen.record(&losses, file, guarded).with_context(|| file.line())?;
            }
            let known = known_costs
                .as_mut()
                .map(|known_file| known_file.next_row(problem, &losses, file.stamp()))
                .transpose()?;
            // Under `--missing closed`, a row without any number is no round, as on a holiday.
            if losses.iter().all(|loss| loss.is_nan()) {
                continue;
            }
            contest
                .play(Round { losses: &losses, known }, decisions.is_some().then_some(&mut drawn))
                .map_err(|error| file.blame(setup.objective().reword(error), &problem.columns))?;
            if let Some(decisions) = &mut decisions {
                drawn
                    .drain(..)
                    .try_for_each(|each| decisions.write(contest.rounds(), &each, problem))?;
            }
            if let Some(picture) = &mut picture {
                picture.watch(contest)?;
            }
            progress.inc(1);
        }
        file.check_complete()?;
        known_costs.map_or(Ok(()), KnownCosts::finish)?;
        Ok(seen)
    }
}
