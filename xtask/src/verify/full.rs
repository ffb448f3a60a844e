//! The rows of mirror descent and the leader under full information.

use anyhow::Result;
use arena::verify::Facts;
use arena::{Ability, Feedback, Name, Player, Settings, Structure};
use learners::bounds::{Tradeoff, adaptive, small_loss};
use learners::prelude::*;

use super::arenas::Arena;
use super::row::Row;

pub fn arenas() -> Result<Vec<Arena>> {
    Ok(vec![
        Arena::subsets(16, 1)?,
        Arena::subsets(16, 4)?,
        Arena::at_most(16, 4)?,
        Arena::disjoint_paths(4, 3)?,
        Arena::grid(4, false)?,
        Arena::shortcuts(6)?,
        Arena::grid(3, true)?,
        Arena::assignments(4, 4)?,
        Arena::assignments(2, 6)?,
        Arena::trees(5)?,
        Arena::list(8)?,
        Arena::constrained(8, 2)?,
    ])
}

pub fn rows() -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for arena in &arenas()? {
        if arena.structure.has(Ability::EveryProjection) {
            rows.extend(component_hedge_rows(arena)?);
        }
        rows.extend(other_rows(arena)?);
    }
    Ok(rows)
}

pub fn stepped(name: Name, rule: &str, arena: &Arena, step: fn(&Facts) -> Step) -> Row {
    Row::stepped(name, rule, arena, Feedback::Full, step)
}

pub fn untuned(name: Name, arena: &Arena) -> Row {
    Row::named(name, "", arena, |_| Settings::default())
}

fn component_hedge_rows(arena: &Arena) -> Result<Vec<Row>> {
    let (name, radius, size) = (Name::ComponentHedge, arena.radius, arena.structure.size());
    // On cycles a round's loss under the flow may exceed m, though hardly d.
    let worst_round =
        if arena.structure.is_hull() { size.most() } else { arena.structure.dimension() };
    let self_tuning = move |facts: &Facts| {
        Ok(match size {
            Size::Exactly(m) => adaptive::by_range(radius, m, facts.squared_ranges, 1.0)?,
            Size::AtMost(_) => {
                adaptive::by_best_loss(radius, facts.best.loss, 1.0, worst_round as f64)?
            }
        })
    };
    let mut rows = vec![
        untuned(name, arena).within(self_tuning).with_gains(),
        // On m-sets this is √(2 L* m ln(d/m)) + m ln(d/m).
        stepped(name, "small loss", arena, |facts| Step::SmallLoss(facts.best.loss))
            .within(move |facts| Ok(small_loss::tuned(radius, facts.best.loss)?.regret)),
    ];
    if arena.structure.is_hull() {
        let tradeoff = Tradeoff::entropy(radius, size)?;
        rows.extend([
            stepped(name, "horizon", arena, |facts| Step::Horizon(facts.rounds))
                .within(move |facts| Ok(tradeoff.horizon(facts.rounds).regret)),
            stepped(name, "anytime", arena, |_| Step::Anytime)
                .within(move |facts| Ok(tradeoff.anytime(facts.rounds).regret)),
        ]);
    }
    rows.extend(arena.nodes.map(|nodes| path_bound(arena, nodes)));
    Ok(rows)
}

/// 2√(L* k ln V) + 2k ln V, for a learner that is told the best path's loss and its k edges.
fn path_bound(arena: &Arena, nodes: usize) -> Row {
    let tuning =
        move |facts: &Facts| small_loss::paths(nodes, facts.best.concept.len(), facts.best.loss);
    let (structure, d) = (arena.structure.clone(), arena.structure.dimension());
    let row = Row::new("component-hedge, step set for the best path", arena, move |facts| {
        let options = Options::default()
            .step(Step::Fixed(tuning(facts)?.step))
            .prior(vec![1.0 / d as f64; d]);
        Ok(Player::full(component_hedge(structure.clone(), options)?))
    });
    // The learner's own bound covers longer paths too, so it may be the larger.
    row.within(move |facts| Ok(tuning(facts)?.regret)).with_separate_claims().testing("small loss")
}

fn other_rows(arena: &Arena) -> Result<Vec<Row>> {
    let (name, structure) = (Name::GradientDescent, arena.structure.clone());
    let mut rows = vec![untuned(name, arena).with_gains(), untuned(Name::Leader, arena)];
    if !structure.is_hull() {
        return Ok(rows);
    }
    let mut horizon = stepped(name, "horizon", arena, |facts| Step::Horizon(facts.rounds));
    if let (Structure::Simplex(_) | Structure::MSet(_), Size::Exactly(m)) =
        (&structure, structure.size())
    {
        let tradeoff = Tradeoff::euclidean_m_sets(structure.dimension(), m)?;
        horizon = horizon.within(move |facts| Ok(tradeoff.horizon(facts.rounds).regret));
    }
    let tsallis = move |_: &Facts| {
        Ok(Player::full(regularized_leader(Tsallis, structure.clone(), Options::default())?))
    };
    rows.extend([horizon, stepped(name, "anytime", arena, |_| Step::Anytime)]);
    if arena.structure.has(Ability::EveryProjection) {
        rows.push(Row::new("regularized leader, Tsallis", arena, tsallis).with_gains());
    }
    Ok(rows)
}
