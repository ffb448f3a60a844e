//! The rows of the learners with partial feedback.

use anyhow::Result;
use arena::verify::Facts;
use arena::{Adversary, Feedback, Name, Structure};
use learners::Explore;
use learners::bounds::{Tradeoff, bandit};
use learners::decompose::ToTrellis;
use learners::prelude::*;

use super::arenas::Arena;
use super::row::Row;
use super::semi_auto;

const ROUNDS: u64 = 3000;
const ADVERSARIES: [Adversary; 3] = [Adversary::Const, Adversary::NarrowGap, Adversary::Late];

pub fn rows() -> Result<Vec<Row>> {
    let arenas = [
        Arena::subsets(8, 1)?,
        Arena::subsets(8, 2)?,
        Arena::at_most(6, 2)?,
        Arena::grid(3, false)?,
        Arena::diamond()?,
        Arena::assignments(2, 3)?,
        Arena::trees(4)?,
        Arena::list(6)?,
        Arena::constrained(5, 2)?,
    ];
    let mut rows = Vec::new();
    for arena in &arenas {
        for name in Name::ALL {
            if name.suits(&arena.structure, feedback(name)) {
                rows.extend(rows_of(name, arena)?);
            }
        }
    }
    rows.extend(semi_auto::fooled_rows()?);
    Ok(rows)
}

fn feedback(name: Name) -> Feedback {
    if name == Name::Exp2 { Feedback::Bandit } else { Feedback::Semi }
}

fn rows_of(name: Name, arena: &Arena) -> Result<Vec<Row>> {
    let plain = Row::stepped(name, "", arena, feedback(name), |_| Step::default());
    let on_subsets = matches!(arena.structure, Structure::Simplex(_) | Structure::MSet(_))
        && arena.coin.is_some();
    Ok(match name {
        Name::Leader | Name::Thompson | Name::CombUcb => Vec::new(),
        Name::Auto => vec![semi_auto::row(arena)],
        Name::Exp3Ix => vec![with_horizon(name, arena)?.on_average(&ADVERSARIES, ROUNDS)],
        _ => {
            let tradeoff = tradeoff(name, arena)?;
            // On arms Exp3 changes its step only when t doubles.
            let factor = if name == Name::Exp3 && arena.structure.size() == Size::Exactly(1) {
                1.21
            } else {
                1.0
            };
            let mut rows =
                vec![plain.within(move |facts| Ok(factor * tradeoff.anytime(facts.rounds).regret))];
            rows.extend(if on_subsets { Some(with_horizon(name, arena)?) } else { None });

            rows.into_iter().map(|row| row.on_average(&ADVERSARIES, ROUNDS)).collect()
        }
    })
}

/// A learner that is tuned for the game's length, and held to its formula.
pub fn with_horizon(name: Name, arena: &Arena) -> Result<Row> {
    let (row, d) = (
        Row::stepped(name, "horizon", arena, feedback(name), |facts| Step::Horizon(facts.rounds)),
        arena.structure.dimension(),
    );
    if name == Name::Exp3Ix {
        return Ok(
            row.within(move |facts: &Facts| Ok(bandit::exp3_ix(d, facts.rounds, 0.01)?.regret))
        );
    }
    let tradeoff = tradeoff(name, arena)?;
    Ok(row.within(move |facts| Ok(tradeoff.horizon(facts.rounds).regret)))
}

fn tradeoff(name: Name, arena: &Arena) -> Result<Tradeoff> {
    let (structure, d, m) =
        (&arena.structure, arena.structure.dimension(), arena.structure.size().most());
    Ok(match name {
        Name::Exp3 => bandit::exp3(arena.radius, d)?,
        Name::Tsallis => bandit::tsallis(2.0 * ((m * d) as f64).sqrt(), d, m)?,
        Name::PerturbedLeader => bandit::resampling(d, m)?,
        _ => bandit::exp2(
            arena.ln_concepts()?,
            m,
            d,
            structure.exploration(&structure.trellis()?)?.leverage,
        )?,
    })
}
