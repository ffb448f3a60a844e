//! The play loop, and the two sides of regret.

use learners::Error;
use learners::bregman::vector::{Summary, add_scaled, dot};
use learners::polytopes::checked_argmin;
use learners::prelude::*;

use crate::{Player, Structure};

/// A learner with its own generator, and its loss so far.
pub struct Run {
    player: Player,
    rng: Xoshiro256PlusPlus,
    loss: f64,
}

impl Run {
    /// A run that has played no round.
    pub fn new(player: Player, seed: u64) -> Self {
        Self { player, rng: Xoshiro256PlusPlus::seed_from_u64(seed), loss: 0.0 }
    }

    /// Plays a round, shows the learner its feedback, and returns its loss. It draws a decision
    /// only if the round cannot be scored without one.
    pub fn play(&mut self, losses: &[f64]) -> Result<f64, Error> {
        self.round(losses, None)
    }

    /// The same, but it always draws a decision, and shows it to `watch` before the learner learns.
    pub fn play_watched(
        &mut self,
        losses: &[f64],
        mut watch: impl FnMut(&Player, &Decision),
    ) -> Result<f64, Error> {
        self.round(losses, Some(&mut watch))
    }

    fn round(&mut self, losses: &[f64], watch: Option<Watch<'_>>) -> Result<f64, Error> {
        let expected = self.player.marginals().map(|marginals| dot(&marginals, losses));
        // Each round draws from a generator of its own, so watching does not change later rounds.
        let mut rng = self.rng.clone();
        let mut draws = Xoshiro256PlusPlus::from_rng(&mut rng);
        let mut realized = 0.0;
        if expected.is_none() || watch.is_some() {
            let decision = self.player.decide(&mut draws)?;
            realized = decision.components().iter().filter_map(|&i| losses.get(i)).sum();
            watch.into_iter().for_each(|watch| watch(&self.player, &decision));
        }
        match &mut self.player {
            Player::Full(learner) => learner.update(losses)?,
        }
        let loss = expected.unwrap_or(realized);
        (self.rng, self.loss) = (rng, self.loss + loss);
        Ok(loss)
    }

    /// What the next round will choose. Asking does not disturb the run.
    pub fn next_choice(&mut self) -> Result<Vec<usize>, Error> {
        let mut draws = Xoshiro256PlusPlus::from_rng(&mut self.rng.clone());
        Ok(self.player.decide(&mut draws)?.components().to_vec())
    }

    /// The total loss: expected, or realized if the learner has no marginals.
    pub fn loss(&self) -> f64 {
        self.loss
    }

    /// The learner.
    pub fn player(&self) -> &Player {
        &self.player
    }
}

type Watch<'a> = &'a mut dyn FnMut(&Player, &Decision);

/// Each component's total loss, from which the best fixed concept follows.
#[derive(Clone)]
pub struct Hindsight {
    structure: Structure,
    totals: Vec<f64>,
    rounds: u64,
}

/// The best fixed concept in hindsight.
#[derive(Clone, Debug, PartialEq)]
pub struct Best {
    /// Its components.
    pub concept: Vec<usize>,
    /// Its total loss.
    pub loss: f64,
}

impl Hindsight {
    /// No rounds yet.
    pub fn new(structure: Structure) -> Self {
        Self { totals: vec![0.0; structure.dimension()], structure, rounds: 0 }
    }

    /// Adds a round.
    pub fn record(&mut self, losses: &[f64]) -> Result<(), Error> {
        Summary::of_finite(losses, self.totals.len())?;
        add_scaled(&mut self.totals, 1.0, losses);
        self.rounds += 1;
        Ok(())
    }

    /// The number of rounds.
    pub fn rounds(&self) -> u64 {
        self.rounds
    }

    /// The concept with the least total loss.
    pub fn best(&self) -> Result<Best, Error> {
        let concept = checked_argmin(&self.structure, &self.totals)?;
        Ok(Best { loss: concept.iter().fold(0.0, |sum, &i| sum + self.totals[i]), concept })
    }
}
