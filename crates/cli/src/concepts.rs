//! Learners that choose columns: experts, subsets, routes, trees and assignments.

use std::borrow::Cow;
use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use arena::learners::bregman::vector::add_scaled;
use arena::learners::prelude::*;
use arena::learners::{Error, LoadError, State};
use arena::{Hindsight, Name, Round, Run, Structure};

use crate::decisions::Drawn;
use crate::problem::Problem;
use crate::replay::Contest;
use crate::report::{AutoStatus, Choice, Scores, SeenBound, Standing, Switches};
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
            let run = Run::new(player, setup.seed).with_delay(setup.delay.unwrap_or(0));
            runs.push((name, run.with_switching_cost(setup.switching_cost.unwrap_or(0.0))));
        }
        ensure!(!runs.is_empty(), "the saved state has no learner");
        let hindsight = Hindsight::new(structure.clone());
        Ok(Self { hindsight, runs, dimension: structure.dimension() })
    }

    /// The same learners on a new `structure`, whose component i was `old[i]`.
    pub fn remap(mut self, structure: &Structure, old: &[Option<usize>]) -> Result<Self> {
        // The next row says what is closed. What was closed last may be all that is left now.
        self.close_missing(&[])?;
        for (name, run) in &mut self.runs {
            run.remap(structure.clone(), old).with_context(|| format!("cannot remap {name}"))?;
        }
        let hindsight = self.hindsight.remap(structure.clone(), old)?;
        Ok(Self { hindsight, runs: self.runs, dimension: structure.dimension() })
    }

    fn close_missing(&mut self, losses: &[f64]) -> Result<(), Error> {
        let has_missing = losses.iter().fold(false, |found, loss| found | loss.is_nan());
        if !has_missing && self.hindsight.closed().is_empty() {
            return Ok(());
        }
        let closed: Vec<usize> = (0..losses.len()).filter(|&i| losses[i].is_nan()).collect();
        self.hindsight.set_closed(&closed)?;
        for (name, run) in &mut self.runs {
            run.set_closed(&closed).map_err(|error| Error::custom(format!("{name}: {error}")))?;
        }
        Ok(())
    }
}

impl Contest for Concepts {
    fn play(&mut self, round: Round<'_>, mut drawn: Option<&mut Vec<Drawn>>) -> Result<(), Error> {
        self.close_missing(round.losses)?;
        let mut costs = Cow::Borrowed(round.losses);
        if let Some(known) = round.known {
            add_scaled(costs.to_mut(), 1.0, known);
        }
        for (name, run) in &mut self.runs {
            let Some(drawn) = &mut drawn else {
                run.play_round(round, None)?;
                continue;
            };
            let paid = |run: &Run| run.switches().map_or(0.0, |(_, cost)| cost);
            let paid_before = paid(run);
            let mut concept = Vec::new();
            let counted = run.play_round(
                round,
                Some(&mut |_, decision| concept = decision.components().to_vec()),
            )?;
            let loss = concept.iter().fold(paid(run) - paid_before, |sum, &i| sum + costs[i]);
            let expected = (!run.is_realized()).then_some(counted);
            drawn.push(Drawn { learner: name.as_str(), concept, loss, expected });
        }
        self.hindsight.record(&costs)
    }

    fn rounds(&self) -> u64 {
        self.hindsight.rounds()
    }

    fn scores(&self) -> Result<Scores> {
        let best = self.hindsight.best()?;
        let standing = |(name, run): &(Name, Run)| Standing {
            realized: run.is_realized(),
            seen: SeenBound::new(run.drawn_regret(&best), run.seen_guarantee()),
            switches: run.switches().map(|(count, cost)| Switches { count, cost }),
            auto: run.player().status().map(AutoStatus::from),
            ..Standing::new(name.as_str(), run.loss(), run.regret(&best), run.guarantee())
        };
        Ok(Scores {
            best: best.loss,
            stretches: self.hindsight.stretches(),
            learners: self.runs.iter().map(standing).collect(),
        })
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
