//! The play loop.

mod claims;
mod round;
mod saving;

use std::collections::VecDeque;

use learners::Error;
use learners::polytopes::fingerprint;
use learners::prelude::*;
use serde::{Deserialize, Serialize};

use crate::hindsight::Total;
use crate::{Best, Feedback, Player, Structure};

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
    /// For how many later decisions a round's feedback waits.
    delay: usize,
    switching_cost: f64,
    /// Whether the learner counts that cost itself.
    knows_switching_cost: bool,
    tally: Tally,
    /// The decisions that wait for their feedback, the oldest first.
    waiting: VecDeque<Waiting>,
    pseudo: Option<PseudoLoss>,
}

/// What a round brings.
#[derive(Clone, Copy, Debug)]
pub struct Round<'a> {
    /// The loss of each component. That of a closed one is ignored.
    pub losses: &'a [f64],
    /// The costs that the learner [knows](Learner::decide_knowing) when it decides, which add to those.
    pub known: Option<&'a [f64]>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Tally {
    rounds: u64,
    /// Expected, or realized where the learner's chances are not known.
    loss: Total,
    /// The realized loss, if a decision was drawn in every round.
    drawn_loss: Option<Total>,
    has_realized: bool,
    /// The losses that were outside the range of a learner that clamps, seen by it or not.
    clamped: u64,
    /// The least loss so far, seen by the learner or not, but at most 0, and the most losses that a
    /// comparator can have had.
    least_loss: f64,
    comparator_losses: f64,
    /// The most by which two concepts differed in a round.
    worst_regret: f64,
    /// With a switching cost, the last concept and how many components have entered.
    held: Option<Vec<usize>>,
    switches: u64,
}

#[derive(Serialize, Deserialize)]
struct Waiting {
    decision: Decision,
    /// What the learner will be shown. None stands for a closed component.
    values: Vec<Option<f64>>,
}

/// What the learner would have lost if every loss had been its mean.
struct PseudoLoss {
    means: Vec<f64>,
    total: f64,
}

impl Run {
    /// A run that has played no round.
    pub fn new(player: Player, seed: u64) -> Self {
        let drawn_loss = (player.feedback() != Feedback::Full).then_some(Total::default());
        let switching_cost = player.status().map_or(0.0, |status| status.switching_cost);
        Self {
            player,
            seed,
            delay: 0,
            switching_cost,
            knows_switching_cost: switching_cost > 0.0,
            tally: Tally { drawn_loss, ..Tally::default() },
            waiting: VecDeque::new(),
            pseudo: None,
        }
    }

    /// For losses that are drawn at random with these `means`: it then keeps the
    /// [`pseudo_loss`](Self::pseudo_loss) too, which is not saved.
    pub fn with_means(self, means: Vec<f64>) -> Self {
        Self { pseudo: Some(PseudoLoss { means, total: 0.0 }), ..self }
    }

    /// Holds each round's feedback back until this many more `rounds` have been decided.
    pub fn with_delay(self, rounds: usize) -> Self {
        Self { delay: rounds, ..self }
    }

    /// Adds this `cost` to the loss for each component that enters the concept drawn. A learner that was
    /// built with a [switching cost](Options::switching_cost) pays that one instead.
    pub fn with_switching_cost(self, cost: f64) -> Self {
        Self {
            switching_cost: if self.knows_switching_cost { self.switching_cost } else { cost },
            ..self
        }
    }

    /// [Closes](Learner::set_closed) just these components.
    pub fn set_closed(&mut self, components: &[usize]) -> Result<(), Error> {
        self.player.set_closed(components)
    }

    /// Moves to a new `structure`, as by [`Remap::remap`]. Its pseudo-loss ends here.
    pub fn remap(&mut self, structure: Structure, old: &[Option<usize>]) -> Result<(), Error> {
        self.player = self.player.remap(structure, old)?;
        self.pseudo = None;
        if let Some(held) = &mut self.tally.held {
            let is_held = |i: &usize| old[*i].is_some_and(|was| held.binary_search(&was).is_ok());
            *held = (0..old.len()).filter(is_held).collect();
        }
        Ok(())
    }

    /// Plays a round, shows the learner only what its feedback allows, and returns its loss. It draws a
    /// decision only if the round needs one.
    ///
    /// Regret is measured on all of the `losses`, so all must be in the learner's range, seen or not.
    pub fn play(&mut self, losses: &[f64]) -> Result<f64, Error> {
        self.play_round(Round { losses, known: None }, None)
    }

    /// The same, but it always draws a decision, and shows it to `watch` before the learner learns.
    pub fn play_watched(
        &mut self,
        losses: &[f64],
        mut watch: impl FnMut(&Player, &Decision),
    ) -> Result<f64, Error> {
        self.play_round(Round { losses, known: None }, Some(&mut watch))
    }

    /// The concept of the next round. Each round has a generator of its own, made from the seed and the
    /// round's number, so asking does not disturb the run.
    pub fn next_concept(&mut self) -> Result<Vec<usize>, Error> {
        let decision = self.player.decide(&mut self.generator())?;
        let concept = decision.components().to_vec();
        self.player.withdraw(decision);
        Ok(concept)
    }

    /// The total loss: expected, or realized where the learner's chances are not known. It includes any
    /// known and switching costs.
    pub fn loss(&self) -> f64 {
        self.tally.loss.value()
    }

    /// The same loss on the means that were given. Less the least such loss of a fixed concept, it is the
    /// pseudo-regret.
    pub fn pseudo_loss(&self) -> Option<f64> {
        self.pseudo.as_ref().map(|pseudo| pseudo.total)
    }

    /// The [`loss`](Self::loss) less the `best` concept's. It is more exact than their difference if the losses share a
    /// large offset.
    pub fn regret(&self, best: &Best) -> f64 {
        self.tally.loss.less(best.total)
    }

    /// Under partial feedback, the regret of the concepts drawn: what the bound from what was seen limits.
    pub fn drawn_regret(&self, best: &Best) -> Option<f64> {
        self.tally.drawn_loss.map(|loss| loss.less(best.total))
    }

    /// Whether [`loss`](Self::loss) is the realized one.
    pub fn is_realized(&self) -> bool {
        self.tally.has_realized || self.player.marginals().is_none()
    }

    /// With a switching cost, how many components have entered the concept drawn, and what that cost.
    pub fn switches(&self) -> Option<(u64, f64)> {
        let count = self.tally.switches;
        (self.switching_cost > 0.0).then_some((count, count as f64 * self.switching_cost))
    }

    /// The learner.
    pub fn player(&self) -> &Player {
        &self.player
    }

    fn generator(&self) -> Xoshiro256PlusPlus {
        round_generator(self.seed, self.tally.rounds, 0)
    }
}
