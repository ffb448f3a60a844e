//! Semi-bandit `auto` without its guard.

use std::borrow::Cow;
use std::f64::consts::LN_2;

use anyhow::Result;
use arena::{Adversary, Feedback, Player};
use learners::bounds::bandit;
use learners::prelude::*;
use learners::{Error, KalmanBank, Kind, Refused};
use rand::Rng;

use crate::verify::arenas::Arena;
use crate::verify::row::Row;

/// The formula has large constants, so it takes this long for a fooled pilot to pass it.
const ROUNDS: u64 = 2_500_000;

/// Plays `auto`'s own pilot on two arms, and claims `auto`'s formula.
struct Mutant {
    arms: Simplex,
    pilot: KalmanBank,
    rounds: u64,
}

impl Learner for Mutant {
    fn decide(&mut self, _: &mut dyn Rng) -> Result<Decision, Error> {
        Ok(Decision::without_probabilities(self.arms.argmin(&self.pilot.forecast()?)?))
    }

    fn marginals(&self) -> Option<Cow<'_, [f64]>> {
        None
    }

    /// It draws nothing at random, so one game is its expectation.
    fn guarantee(&self) -> Guarantee {
        let formula = bandit::auto(LN_2, 2, 1, 1.0, self.rounds).unwrap_or(f64::NAN);
        Guarantee::proved(formula, Kind::EverySequence, "semi-bandit auto")
    }
}

impl SemiBandit for Mutant {
    fn observe(&mut self, decision: Decision, losses: &[f64]) -> Result<(), Refused> {
        self.pilot.observe(Seen::some(decision.components(), losses));
        self.rounds += 1;
        Ok(())
    }

    fn fail(&mut self, decision: Decision) -> Result<(), Refused> {
        self.observe(decision, &[1.0])
    }
}

impl Save for Mutant {}

/// The control, which is a game that does not fool the pilot, and then the one that does.
pub fn control_and_mutants() -> Result<Vec<Row>> {
    let arena = Arena::subsets(2, 1)?;
    let arms = Simplex::new(2)?;
    let row = |(adversary, rounds)| {
        let build = move |_: &_| {
            let pilot = KalmanBank::new(&arms, &Options::default())?;
            Ok(Player::semi(Mutant { arms, pilot, rounds: 0 }))
        };
        let mut row = Row::new("semi-bandit auto, no guard", &arena, build);
        row.label.feedback = Feedback::Semi;
        row.against(&[adversary], 1, rounds)
    };
    Ok([(Adversary::Const, 100_000), (Adversary::Flicker, ROUNDS)].map(row).into())
}
