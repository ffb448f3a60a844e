//! The rows of fixed share, and of losses that arrive late.

use std::borrow::Cow;
use std::collections::VecDeque;

use anyhow::Result;
use arena::verify::Facts;
use arena::{Adversary, Player};
use learners::bounds::Tradeoff;
use learners::bounds::tracking::{FixedShare, delayed};
use learners::prelude::*;
use learners::{Error, Staged};
use rand::Rng;

use super::arenas::Arena;
use super::row::Row;

/// The parts of the game in which the `switch` adversary keeps its concept.
const SEGMENTS: u64 = 5;
const DELAY: u64 = 10;

pub fn rows() -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for arena in [
        Arena::subsets(16, 1)?,
        Arena::subsets(16, 4)?,
        Arena::assignments(4, 4)?,
        Arena::shortcuts(6)?,
    ] {
        rows.push(fixed_share("component-hedge, fixed share", &arena, true)?);
        rows.extend(late(&arena).into_iter().map(|row| row.testing("delay")));
    }
    Ok(rows)
}

/// A mutant: the step of fixed share, but nothing is mixed in.
pub fn without_sharing() -> Result<Row> {
    fixed_share("no sharing", &Arena::subsets(16, 4)?, false)
}

fn fixed_share(name: &str, arena: &Arena, sharing: bool) -> Result<Row> {
    let (structure, radius, size) = (arena.structure.clone(), arena.radius, arena.structure.size());
    let entries = (SEGMENTS - 1) * size.most() as u64;
    let least = component_hedge(structure.clone(), Options::default())?
        .weights()
        .iter()
        .copied()
        .fold(1.0, f64::min);
    let tuning = move |&Facts { rounds, .. }: &Facts| {
        Ok::<_, Error>(
            Tradeoff::entropy(
                FixedShare::new(radius, least, size, entries, rounds)?.radius(rounds),
                size,
            )?
            .horizon(rounds),
        )
    };
    let build = move |facts: &Facts| {
        let options = match sharing {
            true => Options::default()
                .step(Step::Horizon(facts.rounds))
                .range(0.0..=1.0)
                .tracking(entries),
            false => Options::default().step(Step::Fixed(tuning(facts)?.step)).form(Form::Lazy),
        };
        Ok(Player::full(component_hedge(structure.clone(), options)?))
    };
    let adversaries = [Adversary::Switch, Adversary::Const, Adversary::Seesaw, Adversary::Chase];
    let mut row = Row::new(name, arena, build)
        .against(&adversaries, 1, 5000)
        .within(move |facts| Ok(tuning(facts)?.regret));
    row.cases.iter_mut().for_each(|case| case.segments = SEGMENTS);
    Ok(row)
}

fn late(arena: &Arena) -> Vec<Row> {
    let [a, b, c] = [(); 3].map(|()| arena.structure.clone());
    let tuned = move |facts: &Facts| {
        let options =
            Options::default().step(Step::Horizon(facts.rounds * (1 + 2 * DELAY))).range(0.0..=1.0);
        Ok(Late::player(component_hedge(a.clone(), options.form(Form::Lazy))?, facts))
    };
    let mut rows = vec![
        Row::new("auto, delay 10", arena, move |facts| {
            Ok(Late::player(Auto::new(b.clone())?, facts))
        }),
        Row::new("component-hedge, delay 10", arena, move |facts| {
            Ok(Late::player(component_hedge(c.clone(), Options::default())?, facts))
        }),
    ];
    if let (Size::Exactly(m), radius) = (arena.structure.size(), arena.radius) {
        let formula =
            move |facts: &Facts| Ok(delayed(radius, m, facts.rounds, DELAY * facts.rounds)?.regret);
        rows.push(Row::new("component-hedge, horizon, delay 10", arena, tuned).within(formula));
    }
    rows
}

/// Holds each round's losses back for a while, and hands over the last ones at the end of the game.
struct Late<L> {
    learner: Delayed<L>,
    waiting: VecDeque<(Decision, Vec<f64>)>,
    rounds_left: u64,
}

impl<L: Staged + Send + Sync + 'static> Late<L> {
    fn player(learner: L, facts: &Facts) -> Player {
        Player::full(Self {
            learner: Delayed::new(learner),
            waiting: VecDeque::new(),
            rounds_left: facts.rounds,
        })
    }
}

impl<L: Staged> Learner for Late<L> {
    fn decide(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error> {
        // The game's own draw gets no feedback: `update` makes the decision that does.
        let drawn = self.learner.decide(rng)?;
        let marginals = self.learner.marginals().unwrap_or_default();
        let decision = Decision::new(drawn.components().to_vec(), &marginals)?;
        self.learner.withdraw(drawn);
        Ok(decision)
    }

    fn marginals(&self) -> Option<Cow<'_, [f64]>> {
        self.learner.marginals()
    }

    fn guarantee(&self) -> Guarantee {
        if self.waiting.is_empty() {
            self.learner.guarantee()
        } else {
            Guarantee::Unproved("losses are outstanding")
        }
    }
}

impl<L: Staged> FullInformation for Late<L> {
    fn update(&mut self, losses: &[f64]) -> Result<(), Error> {
        // Only the marginals of the draw matter, so any decision of this round will do.
        self.waiting.push_back((
            self.learner.decide(&mut Xoshiro256PlusPlus::seed_from_u64(0))?,
            losses.to_vec(),
        ));
        self.rounds_left -= 1;
        let due = self.waiting.len().saturating_sub(if self.rounds_left > 0 {
            DELAY as usize
        } else {
            0
        });
        self.waiting
            .drain(..due)
            .try_for_each(|(decision, losses)| Ok(self.learner.update(decision, &losses)?))
    }
}

impl<L> Save for Late<L> {}
