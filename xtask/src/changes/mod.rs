//! A game in a world that changes, for the soak and for `verify-bounds`: components close and open, the
//! structure is replaced, feedback is late, and there are known and switching costs. The world does not
//! depend on the draws.

mod game;
mod score;
#[cfg(test)]
mod tests;

use anyhow::{Context, Result, ensure};
use arena::{Feedback, Name, Player, Settings, Structure};
use learners::prelude::*;
use rand::RngExt;
use rand::seq::IndexedRandom;

use self::game::Game;
pub use self::score::Verdict;
use crate::soak::shape::{Generator, Shape};
use crate::soak::weather::Weather;

/// The learners whose components can change.
pub const LEARNERS: [(Name, Feedback); 8] = [
    (Name::Auto, Feedback::Full),
    (Name::Auto, Feedback::Semi),
    (Name::ComponentHedge, Feedback::Full),
    (Name::GradientDescent, Feedback::Full),
    (Name::Exp3, Feedback::Semi),
    (Name::Tsallis, Feedback::Semi),
    (Name::Leader, Feedback::Full),
    (Name::Leader, Feedback::Semi),
];

#[derive(Clone, Debug)]
pub struct Scenario {
    pub name: Name,
    pub feedback: Feedback,
    shape: Shape,
    weather: Weather,
    world_seed: u64,
    rounds: u64,
    /// The chance in each round that components close or open, and that the structure is replaced.
    closing_rate: f64,
    remap_rate: f64,
    longest_delay: u64,
    /// Whether full losses come by a plain `update`, without their decision.
    is_plain: bool,
    has_range: bool,
    /// The greatest known cost. It is 0 if there are none.
    known_cost: f64,
    switching_cost: f64,
}

impl Scenario {
    /// Any learner that suits the `shape`, and most often `auto`.
    pub fn draw(shape: Shape, rounds: u64, rng: &mut Generator) -> Result<Self> {
        let structure = shape.build()?;
        let mut suited = [&LEARNERS[..], &LEARNERS[..2], &LEARNERS[..2]].concat();
        suited.retain(|&(name, feedback)| name.suits(&structure, feedback));
        let &(name, feedback) = suited.choose(rng).context("no learner")?;
        Self::of(name, feedback, shape, rounds, rng)
    }

    pub fn of(
        name: Name,
        feedback: Feedback,
        shape: Shape,
        rounds: u64,
        rng: &mut Generator,
    ) -> Result<Self> {
        let structure = shape.build()?;
        let is_auto = name == Name::Auto;
        let is_signed =
            shape.kind() != "routes with cycles" && (is_auto || feedback == Feedback::Full);
        let weather = loop {
            let weather = Weather::new(structure.dimension(), is_signed, rounds, rng);
            if (1e-9..1e9).contains(&(weather.range().end() - weather.range().start())) {
                break weather;
            }
        };
        let width = weather.range().end() - weather.range().start();
        let mut any = |values: &[f64]| values[rng.random_range(..values.len())];
        let closing_rate = any(&[0.0, 0.003, 0.02, 0.5]);
        let remap_rate = any(&[0.0, 0.003, 0.02]);
        let known_cost = if is_auto { width * any(&[0.0, 0.0, 0.3, 30.0]) } else { 0.0 };
        let switching_cost = if is_auto { width * any(&[0.0, 0.0, 0.1, 10.0]) } else { 0.0 };
        Ok(Self {
            name,
            feedback,
            shape,
            weather,
            world_seed: rng.random(),
            rounds,
            closing_rate,
            remap_rate,
            longest_delay: [0, 0, 3, 30][rng.random_range(0..4)],
            is_plain: feedback == Feedback::Full && rng.random_ratio(1, 3),
            has_range: (feedback == Feedback::Semi && !is_auto) || rng.random(),
            known_cost,
            switching_cost,
        })
    }

    fn build(&self, structure: &Structure) -> Result<Player> {
        let mut options = Options::default().switching_cost(self.switching_cost);
        if self.has_range {
            options = options.range(self.weather.range());
        }
        Ok(self.name.build(
            structure,
            &Settings { feedback: self.feedback, options, ..Settings::default() },
        )?)
    }

    /// Plays one game with the draws of this `seed`, and calls `tick` after each round. It is an error if
    /// anything is wrong that one game can show.
    pub fn play(&self, seed: u64, tick: &dyn Fn()) -> Result<Verdict> {
        let verdict = Game::new(self, self.build(&self.shape.build()?)?, seed)?.play(tick)?;
        ensure!(verdict.claims_bound || !self.needs_bound(), "it has lost its bound");
        Ok(verdict)
    }

    /// Whether a theorem covers the learner here.
    pub fn needs_bound(&self) -> bool {
        let has_costs = self.known_cost + self.switching_cost > 0.0;
        let is_muddled = has_costs && self.is_plain && self.longest_delay > 0;
        let may_circulate =
            self.name == Name::GradientDescent && self.shape.kind() == "routes with cycles";
        !(self.name == Name::Leader || is_muddled || may_circulate)
    }
}
