//! The rows of `auto` under semi-bandit feedback, which is given no range.

use std::borrow::Cow;

use anyhow::Result;
use arena::{Adversary, Feedback, Name, Player, Settings};
use learners::Error;
use learners::bounds::bandit;
use learners::prelude::*;

use super::arenas::Arena;
use super::row::Row;

/// Long enough for several blocks of the guard, and for its certificate to beat uniform play.
const ROUNDS: u64 = 4000;
const CONST_ROUNDS: u64 = 16_000;
/// The formula has large constants, and is vacuous on shorter games.
const FORMULA_ROUNDS: u64 = 100_000;

/// Always guesses that the first component is the best.
#[derive(Clone)]
struct Stubborn;

impl Forecaster for Stubborn {
    fn name(&self) -> String {
        "stubborn".into()
    }

    fn observe(&mut self, _: Seen<'_>) {}

    fn forecast(&self) -> Result<Cow<'_, [f64]>, Error> {
        Ok(Cow::Borrowed(&[0.0, 1.0]))
    }
}

impl Save for Stubborn {}

fn plain(rule: &str, arena: &Arena) -> Row {
    let settings = |_: &_| Settings { feedback: Feedback::Semi, ..Settings::default() };
    let mut row = Row::named(Name::Auto, rule, arena, settings);
    row.label.feedback = Feedback::Semi;
    row
}

/// It is held to its own bound, against every adversary.
pub fn row(arena: &Arena) -> Row {
    let row = plain("", arena).with_gains();
    let without_exact_value = row.cases.iter().filter(|case| case.exact.is_none());
    let adversaries: Vec<Adversary> = without_exact_value.map(|case| case.adversary).collect();
    let mut row = row.on_average(&adversaries, ROUNDS);
    for case in &mut row.cases {
        if case.adversary == Adversary::Const {
            case.rounds = CONST_ROUNDS;
        }
    }
    row
}

/// Long games on two arms in which the pilot is wrong, held to the formula.
pub fn fooled_rows() -> Result<Vec<Row>> {
    let arena = Arena::subsets(2, 1)?;
    let arms = Simplex::new(2)?;
    let build = move |_: &_| {
        SemiBanditAuto::following(arms, Stubborn, Options::default()).map(Player::semi)
    };
    let mut stubborn = Row::new("auto, bad forecaster", &arena, build);
    stubborn.label.feedback = Feedback::Semi;
    let radius = arena.radius;
    let held = |(row, adversary): (Row, Adversary)| {
        row.against(&[adversary], 50, FORMULA_ROUNDS)
            .within(move |facts| Ok(bandit::auto(radius, 2, 1, 1.0, facts.rounds)?))
            // Its own bound depends on the draws, and has an allowance that the formula has not.
            .with_separate_claims()
    };
    Ok([(stubborn, Adversary::Const), (plain("fooled", &arena), Adversary::Flicker)]
        .map(held)
        .into())
}
