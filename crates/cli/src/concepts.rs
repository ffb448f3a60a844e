//! Learners that choose columns: experts, subsets, routes, trees and assignments.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use arena::learners::prelude::*;
use arena::learners::{Error, LoadError, State};
use arena::{Hindsight, Name, Run, Structure};

use crate::decisions::Drawn;
use crate::problem::Problem;
use crate::replay::Contest;
use crate::report::{AutoStatus, Choice, Scores, SeenBound, Standing};
use crate::setup::Setup;

pub struct Concepts {
    hindsight: Hindsight,
    /// Never empty.
    runs: Vec<(Name, Run)>,
    dimension: usize,
}

impl Concepts {
    pub fn new(
        structure: &Structure,
        setup: &Setup,
        mut initial_losses: Option<Vec<f64>>,
    ) -> Result<Self> {
        let mut runs = Vec::new();
        for name in setup.learners()? {
            let mut settings = setup.settings(name)?;
            if let Some(losses) = initial_losses.take_if(|_| name == Name::Auto) {
                settings.options = settings.options.initial_losses(losses);
            }
            let player = name.build(structure, &settings).with_context(|| {
                let negated = if setup.rewards { " on rewards (negated losses)" } else { "" };
                format!("cannot run {name} with {} feedback{negated}", setup.feedback)
            })?;
            runs.push((name, Run::new(player, setup.seed)));
        }
        ensure!(!runs.is_empty(), "the saved state has no learner");
        let hindsight = Hindsight::new(structure.clone());
        Ok(Self { hindsight, runs, dimension: structure.dimension() })
    }
}

impl Contest for Concepts {
    fn play(&mut self, losses: &[f64], mut drawn: Option<&mut Vec<Drawn>>) -> Result<(), Error> {
        for (name, run) in &mut self.runs {
            let Some(drawn) = &mut drawn else {
                run.play(losses)?;
                continue;
            };
            let mut concept = Vec::new();
            let counted =
                run.play_watched(losses, |_, decision| concept = decision.components().to_vec())?;
            let loss = concept.iter().fold(0.0, |sum, &i| sum + losses[i]);
            let expected = (!run.is_realized()).then_some(counted);
            drawn.push(Drawn { learner: name.as_str(), concept, loss, expected });
        }
        self.hindsight.record(losses)
    }

    fn rounds(&self) -> u64 {
        self.hindsight.rounds()
    }

    fn scores(&self) -> Result<Scores> {
        let best = self.hindsight.best()?;
        let standing = |(name, run): &(Name, Run)| Standing {
            realized: run.is_realized(),
            seen: SeenBound::new(run.drawn_regret(&best), run.seen_guarantee()),
            auto: run.player().status().map(AutoStatus::from),
            ..Standing::new(name.as_str(), run.loss(), run.regret(&best), run.guarantee())
        };
        Ok(Scores { best: best.loss, learners: self.runs.iter().map(standing).collect() })
    }

    /// A learner without marginals has all its weight on what it draws.
    fn weights(&mut self) -> Result<Vec<f64>> {
        let run = &mut self.runs[0].1;
        if let Some(marginals) = run.player().marginals() {
            return Ok(marginals.into_owned());
        }
        let mut weights = vec![0.0; self.dimension];
        for i in run.next_concept()? {
            weights[i] = 1.0;
        }
        Ok(weights)
    }

    fn best(&self, problem: &Problem) -> Result<Choice> {
        Ok(problem.choice(&self.hindsight.best()?.concept))
    }

    fn next(&mut self, problem: &Problem) -> Result<Choice> {
        Ok(problem.choice(&self.runs[0].1.next_concept()?))
    }
}

/// The state has this part, and one for each learner under its name.
const HINDSIGHT: &str = "hindsight";

impl Save for Concepts {
    fn state(&self) -> Result<State, Error> {
        let mut parts = BTreeMap::from([(HINDSIGHT, self.hindsight.state()?)]);
        for (name, run) in &self.runs {
            parts.insert(name.as_str(), run.state()?);
        }
        State::of(&parts)
    }

    fn load(&mut self, state: &State) -> Result<(), Error> {
        let parts: BTreeMap<String, State> = state.read()?;
        let part = |name: &str| {
            parts.get(name).ok_or_else(|| LoadError::Damaged(format!("{name} is missing")))
        };
        self.hindsight.load(part(HINDSIGHT)?)?;
        for (name, run) in &mut self.runs {
            run.load(part(name.as_str())?)?;
        }
        Ok(())
    }
}
