//! The play loop, and the two sides of regret.

use learners::bregman::vector::{Summary, add_scaled};
use learners::polytopes::{checked_argmin, fingerprint};
use learners::prelude::*;
use learners::{Archive, Error, bregman};

use crate::{Player, Structure};

/// The generator for a round's draw, counted from 0. The command, Python and [`Run`] all use it, so
/// the same seed gives them the same decisions.
pub fn round_generator(seed: u64, round: u64, draw: u64) -> Xoshiro256PlusPlus {
    let again = (draw > 0).then_some(draw);
    Xoshiro256PlusPlus::seed_from_u64(fingerprint("", [seed, round].into_iter().chain(again)))
}

/// A learner with its own stream of random draws, and its loss so far.
pub struct Run {
    player: Player,
    seed: u64,
    rounds: u64,
    loss: f64,
}

type Watch<'a> = &'a mut dyn FnMut(&Player, &Decision);

impl Run {
    /// A run that has played no round.
    pub fn new(player: Player, seed: u64) -> Self {
        Self { player, seed, rounds: 0, loss: 0.0 }
    }

    /// Plays a round, shows the learner only what its feedback allows, and returns its loss. It draws a
    /// decision only if the round needs one.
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
        let expected = self.player.expected_loss(losses);
        if let (Player::Full(learner), Some(loss), None) = (&mut self.player, expected, &watch) {
            learner.update(losses)?;
            return Ok(self.record(loss));
        }
        let marginals = expected.is_none().then(|| self.player.marginals()).flatten();
        Summary::of_finite(losses, marginals.map_or(losses.len(), |marginals| marginals.len()))?;
        let decision = self.decide()?;
        let seen = |&i: &usize| {
            losses
                .get(i)
                .copied()
                .ok_or(bregman::Error::Length { expected: i + 1, found: losses.len() })
        };
        let seen = decision.components().iter().map(seen).collect::<Result<Vec<f64>, _>>()?;
        let realized = seen.iter().fold(0.0, |sum, loss| sum + loss);
        watch.into_iter().for_each(|watch| watch(&self.player, &decision));
        match &mut self.player {
            Player::Full(learner) => learner.update(losses)?,
            Player::Semi(learner) => learner.observe(decision, &seen)?,
            Player::Bandit(learner) => learner.observe(decision, realized)?,
        }
        Ok(self.record(expected.unwrap_or(realized)))
    }

    fn record(&mut self, loss: f64) -> f64 {
        (self.rounds, self.loss) = (self.rounds + 1, self.loss + loss);
        loss
    }

    /// The decision of the next round. Each round has a generator of its own, made from the seed and
    /// the round's number, so asking does not disturb the run.
    pub fn decide(&mut self) -> Result<Decision, Error> {
        self.player.decide(&mut round_generator(self.seed, self.rounds, 0))
    }

    /// The total loss: expected, or realized if the learner has no marginals.
    pub fn loss(&self) -> f64 {
        self.loss
    }

    /// Whether that loss is the realized one.
    pub fn is_realized(&self) -> bool {
        self.player.marginals().is_none()
    }

    /// The learner.
    pub fn player(&self) -> &Player {
        &self.player
    }
}

/// The seed is part of the state: a restored run keeps the one that it started with.
impl Save for Run {
    fn exchange(&mut self, archive: &mut Archive) -> Result<(), Error> {
        archive.part("learner", &mut self.player)?;
        let mut seed = vec![self.seed];
        archive.list("seed", &mut seed)?;
        archive.ensure("seed", seed.len() == 1)?;
        self.seed = seed[0];
        archive.count("rounds", &mut self.rounds)?;
        archive.float("loss", &mut self.loss)
    }
}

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

impl Save for Hindsight {
    fn exchange(&mut self, archive: &mut Archive) -> Result<(), Error> {
        archive.expect("structure", format_args!("{:016x}", self.structure.fingerprint()?))?;
        archive.count("rounds", &mut self.rounds)?;
        archive.floats("totals", &mut self.totals)
    }
}
