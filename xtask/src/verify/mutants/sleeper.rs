//! `auto` with a guard that never wakes.

use std::borrow::Cow;

use anyhow::Result;
use arena::Player;
use learners::bounds::adaptive;
use learners::prelude::*;
use learners::{Error, Snapshot, Staged};
use rand::Rng;

use crate::verify::arenas::Arena;
use crate::verify::row::Row;

const D: usize = 16;
const M: usize = 4;

/// Plays `auto`'s own pilot, and leaves out the guard unless that `wakes`.
struct Mutant {
    auto: Auto<MSet>,
    wakes: bool,
}

impl Mutant {
    fn weights(&self) -> Result<Vec<f64>, Error> {
        let played = match self.auto.snapshot()? {
            Snapshot::Mixture(mut parts) if !self.wakes => parts.swap_remove(0).snapshot,
            whole => whole,
        };
        let only = |i: usize| Vec::from_fn(D, |k| f64::from(k == i));
        (0..D).map(|i| played.expected_loss(&only(i))).collect()
    }
}

impl Learner for Mutant {
    fn decide(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error> {
        let weights = self.weights()?;
        Decision::new(MSet::exactly(D, M)?.sample(&weights, rng)?, &weights)
    }

    fn marginals(&self) -> Option<Cow<'_, [f64]>> {
        self.weights().ok().map(Cow::Owned)
    }

    fn guarantee(&self) -> Guarantee {
        Guarantee::Unproved("it is held to auto's formula")
    }
}

impl FullInformation for Mutant {
    fn update(&mut self, losses: &[f64]) -> Result<(), Error> {
        self.auto.update(losses)
    }
}

impl Save for Mutant {}

/// The control, which must pass, and then the mutant.
pub fn control_and_mutants() -> Result<Vec<Row>> {
    let arena = Arena::subsets(D, M)?;
    let row = |(name, wakes)| {
        let build =
            move |_: &_| Ok(Player::full(Mutant { auto: Auto::new(MSet::exactly(D, M)?)?, wakes }));
        Row::new(name, &arena, build).within(|facts| Ok(adaptive::auto(D, M, facts.rounds)))
    };
    Ok([("auto, no flaw", true), ("auto, the guard never wakes", false)].map(row).into())
}
