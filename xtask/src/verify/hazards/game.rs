//! A game in which feedback comes late, fails or gets lost, scored apart from the learner.

use std::collections::VecDeque;
use std::sync::Arc;

use arena::verify::{Checkpoint, Fault, Outcome};
use arena::{Hindsight, Player, Structure};
use learners::bregman::vector::dot;
use learners::prelude::*;
use learners::{Bound, Error, Kind, Objective};

/// A bound in expectation fails only if the mean of this many games is three standard errors above it.
const GAMES: u64 = 100;
/// What rounding and the projections' tolerance may add to the regret in a round.
const ROUNDING: f64 = 1e-8;

/// When the feedback on a decision comes.
#[derive(Clone, Copy)]
pub enum Delay {
    /// After this many more decisions.
    Steady(usize),
    /// For this many decisions at once.
    Batches(usize),
}

#[derive(Clone)]
pub struct Game {
    pub structure: Structure,
    /// Each round's losses. They are within 0 and 1, unless the learner clamps them to that.
    pub losses: Arc<[Vec<f64>]>,
    /// What the learner is shown on top of every loss.
    pub offset: f64,
    pub objective: Objective,
    pub delay: Delay,
    /// A decision with this component fails, and has the worst loss on all of its components.
    pub dead: Option<usize>,
    /// Whether the feedback on the concept of a round never comes.
    pub is_lost: fn(usize, &[usize]) -> bool,
    /// Whether it is a fault to claim nothing.
    pub needs_bound: bool,
}

/// What one game came to.
struct Finished {
    expected_regret: Option<f64>,
    realized_regret: f64,
    claim: Option<Bound>,
    seen_claim: Option<Bound>,
}

fn claim(guarantee: Guarantee) -> Option<Bound> {
    match guarantee {
        Guarantee::Proved(bound) => Some(bound),
        Guarantee::Unproved(_) => None,
    }
}

impl Game {
    /// A game in which nothing goes wrong.
    pub fn new(structure: impl Into<Structure>, losses: Vec<Vec<f64>>) -> Self {
        Self {
            structure: structure.into(),
            losses: losses.into(),
            offset: 0.0,
            objective: Objective::Losses,
            delay: Delay::Steady(0),
            dead: None,
            is_lost: |_, _| false,
            needs_bound: false,
        }
    }

    /// Plays as many games as the learner's claim calls for, and returns their number too.
    pub fn run(&self, build: &dyn Fn() -> Result<Player, Error>, seed: u64) -> (Outcome, u64) {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut results: Vec<Finished> = Vec::new();
        loop {
            match build().and_then(|player| self.play(player, rng)) {
                Ok(result) => results.push(result),
                Err(error) => return (Fault::from(error).into(), 1),
            }
            let is_random = results[0].claim.is_some_and(|bound| bound.kind != Kind::EverySequence);
            if !is_random || results.len() as u64 == GAMES {
                return (self.judge(&results), results.len() as u64);
            }
        }
    }

    fn play(&self, mut player: Player, rng: &mut Xoshiro256PlusPlus) -> Result<Finished, Error> {
        let is_total = matches!(player, Player::Bandit(_));
        let shared_offset = self.structure.size().most() as f64 * self.offset;
        let mut expected = Some(0.0);
        let mut realized = 0.0;
        let mut open = VecDeque::new();
        for (round, losses) in self.losses.iter().enumerate() {
            let decision = player.decide(rng)?;
            let concept = decision.components();
            realized += match self.fails(concept) {
                true => concept.len() as f64,
                false => counted_loss(concept, losses, is_total),
            };
            if let Player::Full(learner) = &player {
                let shown: Vec<f64> = losses.iter().map(|loss| loss + self.offset).collect();
                let loss = learner.marginals().map(|w| dot(&w, &shown) - shared_offset);
                expected = expected.zip(loss).map(|(sum, loss)| sum + loss);
            }
            if !(self.is_lost)(round, concept) {
                open.push_back((decision, losses));
            }
            let due = match self.delay {
                _ if round + 1 == self.losses.len() => open.len(),
                Delay::Steady(rounds) => open.len().saturating_sub(rounds),
                Delay::Batches(size) if open.len() == size => size,
                Delay::Batches(_) => 0,
            };
            for (decision, losses) in open.drain(..due) {
                self.deliver(&mut player, decision, losses)?;
            }
        }
        let best = self.best_loss(is_total)?;
        Ok(Finished {
            expected_regret: expected.map(|loss| loss - best),
            realized_regret: realized - best,
            claim: claim(player.guarantee()),
            seen_claim: claim(player.seen_guarantee()),
        })
    }

    fn fails(&self, concept: &[usize]) -> bool {
        self.dead.is_some_and(|dead| concept.contains(&dead))
    }

    fn deliver(
        &self,
        player: &mut Player,
        decision: Decision,
        losses: &[f64],
    ) -> Result<(), Error> {
        let shown = |loss: &f64| self.objective.loss(loss + self.offset);
        let seen: Vec<f64> = decision.components().iter().map(|&i| shown(&losses[i])).collect();
        match (player, self.fails(decision.components())) {
            (Player::Full(learner), _) => {
                learner.update(&losses.iter().map(shown).collect::<Vec<_>>())?;
            }
            (Player::Semi(learner), true) => learner.fail(decision)?,
            (Player::Semi(learner), false) => learner.observe(decision, &seen)?,
            (Player::Bandit(learner), true) => learner.fail(decision)?,
            (Player::Bandit(learner), false) => learner.observe(decision, seen.iter().sum())?,
        }
        Ok(())
    }

    /// A clamped total is not linear, so under bandit feedback every concept is tried.
    fn best_loss(&self, is_total: bool) -> Result<f64, Error> {
        let is_clamped = self.losses.iter().flatten().any(|&loss| loss > 1.0);
        if !(is_total && is_clamped) {
            let mut hindsight = Hindsight::new(self.structure.clone());
            for losses in self.losses.iter() {
                hindsight.record(&losses.iter().map(|loss| loss.min(1.0)).collect::<Vec<_>>())?;
            }
            return Ok(hindsight.best()?.loss);
        }
        let d = self.structure.dimension();
        let mut best = f64::INFINITY;
        for bits in 0..1_u32 << d {
            let vertex: Vec<f64> = (0..d).map(|i| f64::from(bits >> i & 1)).collect();
            if self.structure.contains(&vertex, 1e-9) {
                let concept: Vec<usize> = (0..d).filter(|&i| vertex[i] > 0.0).collect();
                let each_round = self.losses.iter().map(|row| counted_loss(&concept, row, true));
                best = best.min(each_round.sum());
            }
        }
        Ok(best)
    }

    fn judge(&self, results: &[Finished]) -> Outcome {
        let rounds = self.losses.len() as u64;
        let slack = rounds as f64 * (ROUNDING + 1e-14 * self.offset);
        let above = |regret: f64, bound: Bound| {
            let is_within = regret <= bound.regret + slack;
            (!is_within).then_some(Fault::AboveBound { regret, bound: bound.regret })
        };
        let first = &results[0];
        let regret_of = |result: &Finished| match result.claim.map(|claim| claim.kind) {
            Some(Kind::EverySequence) => result.expected_regret.unwrap_or(f64::NAN),
            _ => result.realized_regret,
        };
        let regret = mean(results.iter().map(regret_of));

        // A bound from what was seen that may fail is asked for at a confidence of 1 − 1e-9.
        let seen_fault = |result: &Finished| above(result.realized_regret, result.seen_claim?);
        let mut fault = results.iter().find_map(seen_fault);
        let shown_claim = first.claim.or(first.seen_claim);
        let mut bound = shown_claim.map(|claim| claim.regret);
        if let Some(claim) = first.claim {
            let bound_of = |result: &Finished| result.claim.map_or(f64::NAN, |own| own.regret);
            let mean_bound = mean(results.iter().map(bound_of));
            let excess = |result: &Finished| regret_of(result) - bound_of(result);
            let squares = results.iter().map(|each| (excess(each) - regret + mean_bound).powi(2));
            let standard_error = (mean(squares) / results.len() as f64).sqrt();
            let mut mean_claim = claim;
            mean_claim.regret = mean_bound;
            fault = fault.or(above(regret - 3.0 * standard_error, mean_claim));
            bound = Some(mean_bound);
        }
        let worst = (rounds * self.structure.size().most() as u64) as f64;
        let says_something = first.claim.is_some() && bound < Some(worst / 2.0);
        fault = fault.or((self.needs_bound && !says_something).then_some(Fault::NoBound));
        let course = vec![Checkpoint { round: rounds, regret, guarantee: bound }];
        Outcome { regret, bound, theorem: shown_claim.map(|claim| claim.theorem), course, fault }
    }
}

/// A concept's loss as the learner counts it: clamped as a total, or component by component.
fn counted_loss(concept: &[usize], losses: &[f64], is_total: bool) -> f64 {
    match is_total {
        true => concept.iter().map(|&i| losses[i]).sum::<f64>().min(concept.len() as f64),
        false => concept.iter().map(|&i| losses[i].min(1.0)).sum(),
    }
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}
