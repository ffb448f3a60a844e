//! The play loop.

use learners::bregman::vector::Summary;
use learners::polytopes::fingerprint;
use learners::prelude::*;
use learners::{Bound, Comparator, Error, LoadError, LossDomain, Objective, State, bregman};
use serde::{Deserialize, Serialize};

use crate::hindsight::Total;
use crate::{Best, Feedback, Player};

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
    /// Expected, or realized if the learner has no marginals.
    loss: Total,
    /// The realized loss, if a decision was drawn in every round.
    drawn_loss: Option<Total>,
    /// The losses that were outside the range of a learner that clamps, seen by it or not.
    clamped: u64,
    /// The least loss so far, seen by the learner or not, but at most 0.
    least_loss: f64,
    pseudo: Option<PseudoLoss>,
}

/// What the learner would have lost if every loss had been its mean.
struct PseudoLoss {
    means: Vec<f64>,
    total: f64,
}

type Watcher<'a> = &'a mut dyn FnMut(&Player, &Decision);

impl Run {
    /// A run that has played no round.
    pub fn new(player: Player, seed: u64) -> Self {
        let loss = Total::default();
        let drawn_loss = (player.feedback() != Feedback::Full).then_some(loss);
        Self {
            player,
            seed,
            rounds: 0,
            loss,
            drawn_loss,
            clamped: 0,
            least_loss: 0.0,
            pseudo: None,
        }
    }

    /// For losses that are drawn at random with these `means`: it then keeps the
    /// [`pseudo_loss`](Self::pseudo_loss) too, which is not saved.
    pub fn with_means(self, means: Vec<f64>) -> Self {
        Self { pseudo: Some(PseudoLoss { means, total: 0.0 }), ..self }
    }

    /// Plays a round, shows the learner only what its feedback allows, and returns its loss. It draws a
    /// decision only if the round needs one.
    ///
    /// Regret is measured on all of the `losses`, so all must be in the learner's range, seen or not.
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

    fn round(&mut self, losses: &[f64], watcher: Option<Watcher<'_>>) -> Result<f64, Error> {
        let domain = self.player.domain();
        let summary = match domain {
            Some(domain) => domain.check(losses)?,
            None => {
                let d = self.player.marginals().map_or(losses.len(), |marginals| marginals.len());
                Summary::of_finite(losses, d)?
            }
        };
        let offset = domain.map_or(0.0, |domain| domain.offset(summary));
        let mut mean_loss = None;
        if let Some(PseudoLoss { means, .. }) = &self.pseudo {
            bregman::Error::check_length(means, losses.len())?;
            mean_loss = self.player.expected_loss(means);
        }
        let centered = LossDomain::centered(losses, offset);
        let objective = domain.map_or_default(|domain| domain.objective());
        let shared = domain.map_or(0.0, |domain| domain.size().most() as f64 * offset);

        let rest = match (self.player.expected_loss(&centered), &mut self.player, &watcher) {
            (Some(expected), Player::Full(learner), None) => {
                learner.update(&objective.losses(losses))?;
                expected
            }
            (expected, ..) => {
                let concept = self.draw_and_learn(losses, objective, watcher)?;
                let realized = concept.iter().fold(0.0, |sum, &i| sum + centered[i]);
                if let (None, Some(pseudo)) = (mean_loss, &self.pseudo) {
                    mean_loss = Some(concept.iter().map(|&i| pseudo.means[i]).sum());
                }
                if let Some(total) = &mut self.drawn_loss {
                    total.add(Total { offset: shared, rest: realized });
                }
                expected.unwrap_or(realized)
            }
        };
        let loss = Total { offset: shared, rest };
        self.loss.add(loss);
        self.rounds += 1;
        self.least_loss = self.least_loss.min(summary.low);
        if let (Some(pseudo), Some(mean_loss)) = (&mut self.pseudo, mean_loss) {
            pseudo.total += mean_loss;
        }
        self.clamped += domain.map_or(0, |domain| domain.count_clamped(losses));
        Ok(loss.value())
    }

    /// Returns the concept that was drawn.
    fn draw_and_learn(
        &mut self,
        losses: &[f64],
        objective: Objective,
        watcher: Option<Watcher<'_>>,
    ) -> Result<Vec<usize>, Error> {
        let decision = self.draw()?;
        let concept = decision.components().to_vec();
        let mut seen = Vec::with_capacity(concept.len());
        for &i in &concept {
            let too_few = bregman::Error::Length { expected: i + 1, found: losses.len() };
            seen.push(objective.loss(*losses.get(i).ok_or(too_few)?));
        }
        if let Some(watch) = watcher {
            watch(&self.player, &decision);
        }
        let refusal = match &mut self.player {
            Player::Full(learner) => match learner.update(&objective.losses(losses)) {
                Ok(()) => None,
                Err(error) => Some((error, decision)),
            },
            Player::Semi(learner) => learner.observe(decision, &seen).err().map(parts),
            Player::Bandit(learner) => {
                let total = seen.iter().fold(0.0, |sum, value| sum + value);
                learner.observe(decision, total).err().map(parts)
            }
        };
        let Some((error, decision)) = refusal else { return Ok(concept) };
        self.player.withdraw(decision);
        Err(error)
    }

    fn draw(&mut self) -> Result<Decision, Error> {
        self.player.decide(&mut round_generator(self.seed, self.rounds, 0))
    }

    /// The concept of the next round. Each round has a generator of its own, made from the seed and the
    /// round's number, so asking does not disturb the run.
    pub fn next_concept(&mut self) -> Result<Vec<usize>, Error> {
        let decision = self.draw()?;
        let concept = decision.components().to_vec();
        self.player.withdraw(decision);
        Ok(concept)
    }

    /// The total loss: expected, or realized if the learner has no marginals.
    pub fn loss(&self) -> f64 {
        self.loss.value()
    }

    /// The same loss on the means that were given. Less the least such loss of a fixed concept, it is the
    /// pseudo-regret.
    pub fn pseudo_loss(&self) -> Option<f64> {
        self.pseudo.as_ref().map(|pseudo| pseudo.total)
    }

    /// The [`loss`](Self::loss) less the `best` concept's. It is more exact than their difference if the losses share a
    /// large offset.
    pub fn regret(&self, best: &Best) -> f64 {
        self.loss.less(best.total)
    }

    /// Under partial feedback, the regret of the concepts drawn: what the bound from what was seen limits.
    pub fn drawn_regret(&self, best: &Best) -> Option<f64> {
        self.drawn_loss.map(|loss| loss.less(best.total))
    }

    /// Whether [`loss`](Self::loss) is the realized one.
    pub fn is_realized(&self) -> bool {
        self.player.marginals().is_none()
    }

    /// The learner's guarantee, corrected for the losses that it did not see.
    pub fn guarantee(&self) -> Guarantee {
        let has_sums = self.player.domain().is_some_and(|domain| domain.size().most() > 1);
        if self.clamped > 0 && self.player.feedback() == Feedback::Bandit && has_sums {
            return Guarantee::Unproved(
                "a total does not show which losses were outside the range",
            );
        }
        self.for_every_loss(self.player.guarantee())
    }

    /// The same for the [bound from what was seen](SemiBandit::seen_guarantee).
    pub fn seen_guarantee(&self) -> Guarantee {
        self.for_every_loss(self.player.seen_guarantee())
    }

    fn for_every_loss(&self, mut guarantee: Guarantee) -> Guarantee {
        if let Guarantee::Proved(bound) = &mut guarantee {
            bound.clamped = bound.clamped.max(self.clamped);
            if let (Some(floor), Some(domain)) = (bound.assumed_floor.take(), self.player.domain())
            {
                let losses = self.rounds as f64 * domain.size().most() as f64;
                bound.regret += losses * (floor - self.least_loss).max(0.0);
            }
        }
        guarantee
    }

    /// The bound, if it is one on [`regret`](Self::regret) itself: on the losses as they were, and
    /// against every concept.
    pub fn bound(&self) -> Option<f64> {
        match self.guarantee() {
            Guarantee::Proved(Bound {
                regret,
                clamped: 0,
                comparator: Comparator::BestConcept | Comparator::Switching(_),
                ..
            }) => Some(regret),
            _ => None,
        }
    }

    /// The learner.
    pub fn player(&self) -> &Player {
        &self.player
    }
}

fn parts(refused: learners::Refused) -> (Error, Decision) {
    (refused.error, *refused.decision)
}

/// The seed is part of the state: a restored run keeps the one that it started with.
#[derive(Serialize, Deserialize)]
struct Played {
    learner: State,
    seed: u64,
    rounds: u64,
    loss: Total,
    drawn_loss: Option<Total>,
    clamped: u64,
    /// Format 1 needed none, since every range was declared.
    #[serde(default)]
    least_loss: f64,
}

impl Save for Run {
    fn state(&self) -> Result<State, Error> {
        let Self { seed, rounds, loss, drawn_loss, clamped, least_loss, .. } = *self;
        State::of(&Played {
            learner: self.player.state()?,
            seed,
            rounds,
            loss,
            drawn_loss,
            clamped,
            least_loss,
        })
    }

    fn load(&mut self, state: &State) -> Result<(), Error> {
        let Played { learner, seed, rounds, loss, drawn_loss, clamped, least_loss } =
            state.read()?;
        if rounds.max(clamped) >= 1 << 60 {
            return Err(LoadError::Damaged("the run's counts cannot be right".into()).into());
        }
        self.seed = seed;
        self.rounds = rounds;
        self.loss = loss;
        self.drawn_loss = drawn_loss;
        self.clamped = clamped;
        self.least_loss = least_loss;
        self.player.load(&learner)
    }
}
