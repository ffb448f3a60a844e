//! Random vectors.

use learners::prelude::*;
use rand::RngExt;
use rand_distr::StandardNormal;

/// A generator that gives the same inputs on every machine.
pub type Generator = Xoshiro256PlusPlus;

/// The inputs that a benchmark cycles through.
pub type Pool = Vec<Vec<f64>>;

/// A standard normal number.
pub fn normal(rng: &mut Generator) -> f64 {
    rng.sample(StandardNormal)
}

/// A number that is uniform between 0 and 1.
pub fn uniform(rng: &mut Generator) -> f64 {
    rng.random()
}

/// `count` vectors of `d` draws.
pub fn vectors(count: usize, d: usize, mut draw: impl FnMut() -> f64) -> Pool {
    (0..count).map(|_| (0..d).map(|_| draw()).collect()).collect()
}

/// So many vectors of `d` draws that the processor cannot learn their branches.
pub fn pool(d: usize, draw: impl FnMut() -> f64) -> Pool {
    vectors((160_000 / d).clamp(2, 1024), d, draw)
}

/// Applies `f` to every entry.
pub fn map_all(inputs: &[Vec<f64>], mut f: impl FnMut(f64) -> f64) -> Pool {
    inputs.iter().map(|input| input.iter().map(|&x| f(x)).collect()).collect()
}
