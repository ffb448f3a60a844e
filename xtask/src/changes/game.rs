//! Plays a scenario, and keeps its own books.

use anyhow::{Context, Result, ensure};
use arena::{Feedback, Player, Structure};
use learners::prelude::*;
use rand::RngExt;
use rand::seq::SliceRandom;

use super::Scenario;
use super::score::{Books, Entry, Fate, Stretch, Verdict, has_concept_without};
use crate::soak::shape::{Generator, Shape};
use crate::soak::weather::Weather;

/// The bounds are checked this many times in a game, and at its end.
const CHECKS: u64 = 8;

pub struct Game<'a> {
    scenario: &'a Scenario,
    player: Player,
    shape: Shape,
    structure: Structure,
    closed: Vec<usize>,
    held: Option<Vec<usize>>,
    weather: Weather,
    world: Generator,
    draws: Generator,
    waiting: Vec<Waiting>,
    books: Books,
}

struct Waiting {
    due: u64,
    entry: usize,
    decision: Decision,
    values: Vec<f64>,
}

impl<'a> Game<'a> {
    pub fn new(scenario: &'a Scenario, player: Player, seed: u64) -> Result<Self> {
        let mut game = Self {
            scenario,
            player,
            shape: scenario.shape.clone(),
            structure: scenario.shape.build()?,
            closed: Vec::new(),
            held: None,
            weather: scenario.weather.clone(),
            world: Generator::seed_from_u64(scenario.world_seed),
            draws: Generator::seed_from_u64(seed),
            waiting: Vec::new(),
            books: Books::new(scenario.feedback == Feedback::Semi && scenario.has_range),
        };
        game.start_stretch();
        Ok(game)
    }

    pub fn play(mut self, tick: &dyn Fn()) -> Result<Verdict> {
        let rounds = self.scenario.rounds;
        for round in 0..rounds {
            self.play_round(round).with_context(|| format!("round {round}"))?;
            tick();
        }
        self.deliver(u64::MAX)?;
        self.books.judge(&self.player)
    }

    fn play_round(&mut self, round: u64) -> Result<()> {
        // A change comes between a decision and its feedback, or after that.
        let changes_early = self.world.random_ratio(1, 4);
        self.decide(round)?;
        if changes_early {
            self.change()?;
        }
        self.deliver(round)?;
        if !changes_early {
            self.change()?;
        }
        if self.world.random_range(0..self.scenario.rounds) < CHECKS {
            self.books.judge(&self.player)?;
            self.save_and_restore()?;
            let peek = self.player.decide(&mut self.draws)?;
            self.player.withdraw(peek);
        }
        Ok(())
    }

    fn decide(&mut self, round: u64) -> Result<()> {
        let Scenario { known_cost, switching_cost, longest_delay, is_plain, feedback, .. } =
            *self.scenario;
        let mut losses = self.weather.next();
        let toll =
            |_| if self.world.random() { known_cost * self.world.random::<f64>() } else { 0.0 };
        let tolls: Vec<f64> = (0..losses.len()).map(toll).collect();
        let known = (known_cost > 0.0 && self.world.random_ratio(3, 4)).then_some(&tolls[..]);
        let mut costs = losses.clone();
        for (cost, toll) in costs.iter_mut().zip(known.unwrap_or_default()) {
            *cost += toll;
        }

        let marginals = self.player.marginals().context("there are no marginals")?.into_owned();
        ensure!(self.closed.iter().all(|&i| marginals[i] == 0.0), "a closed component has weight");
        let decision = match (is_plain, known) {
            (true, None) => self.player.decide(&mut self.draws),
            (true, Some(known)) => self.player.decide_knowing(known, &mut self.draws),
            (false, _) => self.player.decide_late(known, &mut self.draws),
        }?;
        let concept = decision.components().to_vec();
        ensure!(self.shape.has(&concept), "{concept:?} is no concept");
        ensure!(concept.iter().all(|i| !self.closed.contains(i)), "a closed component was drawn");

        let held = self.held.as_ref().unwrap_or(&concept);
        let paid = switching_cost * concept.iter().filter(|i| !held.contains(i)).count() as f64;
        let drawn = paid + concept.iter().map(|&i| costs[i]).sum::<f64>();
        let expected = match known {
            Some(_) => decision.expected_loss(&costs).map_or(drawn, |loss| loss + paid),
            None => {
                paid + marginals.iter().zip(&costs).map(|(chance, cost)| chance * cost).sum::<f64>()
            }
        };
        let least_loss = losses.iter().copied().fold(f64::INFINITY, f64::min);
        let entry = self.books.add(Entry { costs, drawn, expected, least_loss, fate: Fate::Open });

        for &i in self.closed.iter().filter(|_| !is_plain || longest_delay == 0) {
            losses[i] = f64::NAN;
        }
        let values = if feedback == Feedback::Full {
            losses
        } else {
            concept.iter().map(|&i| losses[i]).collect()
        };
        let due = round + self.world.random_range(0..=longest_delay);
        self.waiting.push(Waiting { due, entry, decision, values });
        self.held = Some(concept);
        Ok(())
    }

    /// Gives the feedback that is due by this `round`.
    fn deliver(&mut self, round: u64) -> Result<()> {
        for Waiting { entry, decision, values, .. } in
            self.waiting.extract_if(.., |each| each.due <= round)
        {
            match &mut self.player {
                Player::Full(learner) if self.scenario.is_plain => learner.update(&values)?,
                player => player.settle(decision, &values)?,
            }
            self.books.settle(entry);
        }
        Ok(())
    }

    fn start_stretch(&mut self) {
        self.books
            .start(Stretch { structure: self.structure.clone(), closed: self.closed.clone() });
    }

    fn change(&mut self) -> Result<()> {
        if self.world.random_bool(self.scenario.closing_rate) {
            self.close_or_open()?;
        }
        if self.world.random_bool(self.scenario.remap_rate) {
            self.remap()?;
        }
        ensure!(self.player.closed() == self.closed, "other components are closed than should be");
        Ok(())
    }

    fn close_or_open(&mut self) -> Result<()> {
        let d = self.structure.dimension();
        let chosen = [(); 2].map(|()| self.world.random_range(0..d));
        let mut closed = self.closed.clone();
        let outcome = if self.world.random() {
            closed.extend(chosen);
            closed.sort_unstable();
            closed.dedup();
            self.player.close(&chosen)
        } else {
            let opened = [chosen[0], *closed.get(chosen[1] % closed.len().max(1)).unwrap_or(&0)];
            closed.retain(|i| !opened.contains(i));
            self.player.open(&opened)
        };
        if !has_concept_without(&self.structure, &closed)? {
            ensure!(outcome.is_err(), "it closed the last concept");
        } else if outcome.map(|()| closed != self.closed)? {
            self.closed = closed;
            self.start_stretch();
        }
        Ok(())
    }

    /// Moves to another structure of the same kind, to which most components carry over at random.
    fn remap(&mut self) -> Result<()> {
        if self.scenario.is_plain {
            // A plain update cannot say which structure its losses are for.
            self.deliver(u64::MAX)?;
        }
        let (shape, structure) = loop {
            let Some(shape) = Shape::draw(&mut self.world) else { continue };
            if shape.kind() == self.shape.kind()
                && shape.cost() <= 4 * self.scenario.shape.cost() + 50
            {
                let structure = shape.build()?;
                if self.scenario.name.suits(&structure, self.scenario.feedback) {
                    break (shape, structure);
                }
            }
        };
        let mut old: Vec<_> = (0..self.structure.dimension()).map(Some).collect();
        old.resize(old.len().max(structure.dimension()) + 1, None);
        old.shuffle(&mut self.world);
        old.truncate(structure.dimension());
        let renumbered = |components: &[usize]| -> Vec<usize> {
            (0..old.len())
                .filter(|&i| old[i].is_some_and(|was| components.contains(&was)))
                .collect()
        };

        let closed = renumbered(&self.closed);
        let remapped = self.player.remap(structure.clone(), &old);
        if !has_concept_without(&structure, &closed)? {
            ensure!(remapped.is_err(), "it moved to a structure on which no concept is open");
            return Ok(());
        }
        self.player = remapped?;
        self.held = self.held.as_deref().map(renumbered);
        self.weather.remap(&old);
        self.shape = shape;
        self.structure = structure;
        self.closed = closed;
        self.start_stretch();
        Ok(())
    }

    /// Goes on with a learner and decisions that were written and read back.
    fn save_and_restore(&mut self) -> Result<()> {
        let restored = self.scenario.build(&self.structure)?.restore(&self.player.save()?)?;
        let [before, after] =
            [&self.player, &restored].map(|player| player.marginals().unwrap_or_default());
        let is_same = before.iter().zip(after.iter()).all(|(a, b)| (a - b).abs() < 1e-5);
        ensure!(is_same, "restoring moved the marginals from {before:?} to {after:?}");
        let [before, after] =
            [&self.player, &restored].map(|player| player.guarantee().bound().unwrap_or(-1.0));
        ensure!(
            (before - after).abs() <= 1e-3 * before.abs(),
            "restoring changed the bound from {before} to {after}"
        );
        self.player = restored;
        for waiting in &mut self.waiting {
            waiting.decision = serde_json::from_str(&serde_json::to_string(&waiting.decision)?)?;
        }
        Ok(())
    }
}
