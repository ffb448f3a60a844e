use std::borrow::Cow;

use anyhow::Result;
use arena::verify::Facts;
use arena::{Adversary, Feedback, Player};
use learners::bounds::bandit;
use learners::prelude::*;
use learners::{Error, Refused};
use rand::Rng;

use crate::verify::arenas::Arena;
use crate::verify::row::Row;

const D: usize = 8;
const M: usize = 2;

/// Makes an estimate of a loss that was seen with some probability.
type Estimate = fn(f64, f64) -> f64;

/// A full-information learner that is fed estimates.
struct Mutant<L> {
    learner: L,
    estimate: Estimate,
}

impl<L: FullInformation> Learner for Mutant<L> {
    fn decide(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error> {
        self.learner.decide(rng)
    }

    fn marginals(&self) -> Option<Cow<'_, [f64]>> {
        self.learner.marginals()
    }

    fn guarantee(&self) -> Guarantee {
        Guarantee::Unproved("it is held to Exp3's formula")
    }
}

impl<L: FullInformation> SemiBandit for Mutant<L> {
    fn observe(&mut self, decision: Decision, losses: &[f64]) -> Result<(), Refused> {
        let mut estimates = [0.0; D];
        for ((&i, &p), &loss) in decision
            .components()
            .iter()
            .zip(decision.probabilities().unwrap_or_default())
            .zip(losses)
        {
            estimates[i] = (self.estimate)(loss, p);
        }
        self.learner
            .update(&estimates)
            .map_err(|error| Refused { error, decision: decision.into() })
    }

    fn fail(&mut self, decision: Decision) -> Result<(), Refused> {
        self.observe(decision, &[1.0; M])
    }
}

impl<L> Save for Mutant<L> {}

/// The control, which must pass, and then the mutants.
pub fn control_and_mutants() -> Result<Vec<Row>> {
    let (arena, sets) = (Arena::subsets(D, M)?, MSet::exactly(D, M)?);
    let tradeoff = bandit::exp3(arena.radius, D)?;
    let hedging = |name, estimate: Estimate| {
        Row::new(name, &arena, move |facts: &Facts| {
            let options = Options::default().step(Step::Fixed(tradeoff.horizon(facts.rounds).step));
            Ok(Player::semi(Mutant { learner: component_hedge(sets, options)?, estimate }))
        })
    };
    let greedy = move |_: &Facts| {
        Ok(Player::semi(Mutant { learner: Leader::new(sets)?, estimate: |loss, p| loss / p }))
    };
    let rows = [
        hedging("bandit, no flaw", |loss, p| loss / p),
        hedging("bandit, sign flipped", |loss, p| -loss / p),
        hedging("bandit, uniform play", |_, _| 0.0),
        hedging("bandit, no division by the probability", |loss, _| loss),
        Row::new("bandit, greedy", &arena, greedy),
    ];
    let judged = |mut row: Row| {
        row.label.feedback = Feedback::Semi;
        row.against(&[Adversary::Const, Adversary::WideGap], 50, 4000)
            .within(move |facts| Ok(tradeoff.horizon(facts.rounds).regret))
    };
    Ok(rows.map(judged).into())
}
