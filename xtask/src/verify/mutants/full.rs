use std::borrow::Cow;

use anyhow::Result;
use arena::verify::Facts;
use arena::{Adversary, LossSource, Player, Structure};
use learners::Error;
use learners::bounds::Tradeoff;
use learners::decompose::draw;
use learners::polytopes::{Project, ScaledSimplex, WholeSpace};
use learners::prelude::*;
use rand::Rng;

use crate::verify::arenas::Arena;
use crate::verify::row::Row;

const D: usize = 16;
const M: usize = 4;

#[derive(Clone, Copy, PartialEq)]
enum Flaw {
    None,
    SignFlipped,
    Uniform,
    WithoutReplacement,
}

/// Mirror descent on `set` that claims to choose M of D. It may also be shown the coins early.
struct Mutant<P> {
    descent: MirrorDescent<Entropy, P>,
    flaw: Flaw,
    future: Option<LossSource>,
}

impl<P: Project<Entropy>> Learner for Mutant<P> {
    fn decide(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error> {
        let w = self.descent.weights();
        let exact = MSet::exactly(D, M)?.sample(w, rng).ok();
        if let Some(items) = exact.filter(|_| self.flaw != Flaw::WithoutReplacement) {
            return Decision::new(items, w);
        }
        let mut items = Vec::new();
        for _ in 0..M {
            let others = (0..D).filter(|i| !items.contains(i));
            items.extend(draw(others.map(|i| (w[i].max(1e-300), i)), rng));
        }
        Decision::new(items, &w.iter().map(|w| w.clamp(1e-300, 1.0)).collect::<Vec<_>>())
    }

    fn marginals(&self) -> Option<Cow<'_, [f64]>> {
        Some(self.descent.weights().into())
    }

    fn guarantee(&self) -> Guarantee {
        Guarantee::Unproved("it is held to Component Hedge's formula")
    }
}

impl<P: Project<Entropy>> FullInformation for Mutant<P> {
    fn update(&mut self, losses: &[f64]) -> Result<(), Error> {
        let seen = match &mut self.future {
            Some(future) => future.next_losses()?.unwrap_or(losses),
            None => losses,
        };
        match self.flaw {
            Flaw::Uniform => Ok(()),
            Flaw::SignFlipped => {
                self.descent.update(&seen.iter().map(|loss| -loss).collect::<Vec<_>>())
            }
            Flaw::None | Flaw::WithoutReplacement => self.descent.update(seen),
        }
    }
}

impl<P> Save for Mutant<P> {}

impl<P: Project<Entropy>> Mutant<P> {
    fn new(set: P, step: f64, flaw: Flaw) -> Result<Self, Error> {
        let (start, options) =
            ([M as f64 / D as f64; D], Options::default().step(Step::Fixed(step)));
        Ok(Self {
            descent: MirrorDescent::on_set(Entropy, set, &start, 1.0, options)?,
            flaw,
            future: None,
        })
    }
}

type Build = Box<dyn Fn(&Facts) -> Result<Player, Error> + Send + Sync>;

fn builders(arena: &Arena) -> Result<Vec<(&'static str, Build)>> {
    let tradeoff = Tradeoff::entropy(arena.radius, Size::Exactly(M))?;
    let step = move |facts: &Facts| tradeoff.horizon(facts.rounds).step;
    let (sets, uncapped) = (MSet::exactly(D, M)?, ScaledSimplex::new(D, M as f64)?);
    let flawed = |factor: f64, flaw| -> Build {
        Box::new(move |facts| Ok(Player::full(Mutant::new(sets, factor * step(facts), flaw)?)))
    };
    let peeking = move |facts: &Facts| {
        let future = Adversary::Coin.start(&Structure::from(sets), facts.rounds, facts.seed)?;
        let mut mutant = Mutant::new(sets, step(facts), Flaw::None)?;
        if facts.rounds == Arena::COIN_ROUNDS {
            mutant.future = Some(future);
            mutant.update(&[0.0; D])?;
        }
        Ok(Player::full(mutant))
    };
    Ok(vec![
        ("no flaw", flawed(1.0, Flaw::None)),
        ("sign flipped", flawed(1.0, Flaw::SignFlipped)),
        ("uniform play", flawed(1.0, Flaw::Uniform)),
        ("follow the leader", Box::new(move |_| Ok(Player::full(Leader::new(sets)?)))),
        ("step / 4", flawed(0.25, Flaw::None)),
        ("step * 4", flawed(4.0, Flaw::None)),
        (
            "no projection",
            Box::new(move |facts| {
                Ok(Player::full(Mutant::new(WholeSpace, step(facts), Flaw::None)?))
            }),
        ),
        (
            "no cap at 1",
            Box::new(move |facts| {
                Ok(Player::full(Mutant::new(uncapped, step(facts), Flaw::None)?))
            }),
        ),
        ("draws without replacement", flawed(1.0, Flaw::WithoutReplacement)),
        ("peeks at the losses", Box::new(peeking)),
    ])
}

/// The control, which must pass, and then the mutants.
pub fn control_and_mutants() -> Result<Vec<Row>> {
    let arena = Arena::subsets(D, M)?;
    let tradeoff = Tradeoff::entropy(arena.radius, Size::Exactly(M))?;
    let row = |(name, build)| {
        Row::new(name, &arena, build).within(move |facts| Ok(tradeoff.horizon(facts.rounds).regret))
    };
    Ok(builders(&arena)?.into_iter().map(row).collect())
}
