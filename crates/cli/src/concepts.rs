//! Learners that choose columns: experts, subsets, routes, trees and assignments.

use anyhow::{Context, Result, ensure};
use arena::learners::prelude::*;
use arena::learners::{Archive, Error};
use arena::{Hindsight, Name, Run, Structure};

use crate::decisions::Drawn;
use crate::problem::Problem;
use crate::replay::Contest;
use crate::report::{Choice, Scores, Standing};
use crate::setup::Setup;

pub struct Concepts {
    hindsight: Hindsight,
    /// Never empty.
    runs: Vec<(Name, Run)>,
    dimension: usize,
}

impl Concepts {
    pub fn new(structure: &Structure, setup: &Setup) -> Result<Self> {
        let (settings, mut runs) = (setup.settings()?, Vec::new());
        for name in setup.learners()? {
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
        let best = self.hindsight.best()?.loss;
        let standing = |(name, run): &(Name, Run)| Standing {
            realized: run.is_realized(),
            ..Standing::new(name.as_str(), run.loss(), best, run.player().guarantee())
        };
        Ok(Scores { best, learners: self.runs.iter().map(standing).collect() })
    }

    /// A learner without marginals has all its weight on what it draws.
    fn weights(&mut self) -> Result<Vec<f64>> {
        let run = &mut self.runs[0].1;
        if let Some(marginals) = run.player().marginals() {
            return Ok(marginals.into_owned());
        }
        let mut weights = vec![0.0; self.dimension];
        run.decide()?.components().iter().for_each(|&i| weights[i] = 1.0);
        Ok(weights)
    }

    fn best(&self, problem: &Problem) -> Result<Choice> {
        Ok(problem.choice(&self.hindsight.best()?.concept))
    }

    fn next(&mut self, problem: &Problem) -> Result<Choice> {
        Ok(problem.choice(self.runs[0].1.decide()?.components()))
    }
}

impl Save for Concepts {
    fn exchange(&mut self, archive: &mut Archive) -> Result<(), Error> {
        archive.part("hindsight", &mut self.hindsight)?;
        self.runs.iter_mut().try_for_each(|(name, run)| archive.part(name.as_str(), run))
    }
}
