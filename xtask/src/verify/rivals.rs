//! The rows of expanded Hedge and the perturbed leader.

use anyhow::Result;
use arena::{Ability, Adversary, Name};
use learners::bounds::rivals;
use learners::prelude::*;

use super::arenas::Arena;
use super::full::{arenas, stepped, untuned};
use super::row::Row;

const ADVERSARIES: [Adversary; 3] = [Adversary::Const, Adversary::Seesaw, Adversary::Chase];

pub fn rows() -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for arena in &arenas()? {
        if arena.structure.has(Ability::Counting) {
            let (name, ln_concepts, m) =
                (Name::ExpandedHedge, arena.ln_concepts()?, arena.structure.size().most());
            let small_loss =
                stepped(name, "small loss", arena, |facts| Step::SmallLoss(facts.best.loss))
                    .within(move |facts| {
                        Ok(rivals::expanded_hedge_small_loss(ln_concepts, m, facts.best.loss)?
                            .regret)
                    });
            rows.extend([untuned(name, arena).with_gains(), expanded_hedge(arena)?, small_loss]);
        }
        // Uniform noise has so weak a bound that it takes longer to say anything.
        let rounds = if arena.structure.is_hull() { 2000 } else { 16_000 };
        let adversaries =
            if arena.structure.is_hull() { &ADVERSARIES[..] } else { &ADVERSARIES[..2] };
        rows.push(untuned(Name::PerturbedLeader, arena).on_average(adversaries, rounds));
        if arena.structure.is_hull() {
            rows.push(perturbed_leader(arena)?.on_average(adversaries, rounds));
        }
    }
    Ok(rows)
}

/// With a horizon.
pub fn expanded_hedge(arena: &Arena) -> Result<Row> {
    let tradeoff = rivals::expanded_hedge(arena.ln_concepts()?, arena.structure.size().most())?;
    let row = stepped(Name::ExpandedHedge, "horizon", arena, |facts| Step::Horizon(facts.rounds));
    Ok(row.within(move |facts| Ok(tradeoff.horizon(facts.rounds).regret)))
}

/// With a horizon.
pub fn perturbed_leader(arena: &Arena) -> Result<Row> {
    let tradeoff =
        rivals::exponential_noise(arena.structure.dimension(), arena.structure.size().most())?;
    let row = stepped(Name::PerturbedLeader, "horizon", arena, |facts| Step::Horizon(facts.rounds));
    Ok(row.within(move |facts| Ok(tradeoff.horizon(facts.rounds).regret)))
}
