//! The proptest strategies that the tests of Hedgerow's crates share.
//!
//! A [`Case`] is a structure with some vectors that have a number for each of its components. Each
//! component is drawn together with its numbers. So shrinking can drop a component and leave the rest
//! as it was, and a failure ends as a case of a few components.
//!
//! The structures are plain data. This crate uses no other crate of Hedgerow, so it turns on none of
//! their features.
//!
//! ```
//! use proptest::prelude::*;
//! use strategies::{config, losses, subsets};
//!
//! proptest!(config(50), |(case in subsets(1..=8, losses(1..=20)))| {
//!     for round in &case.vectors {
//!         prop_assert_eq!(round.len(), case.structure.d);
//!     }
//! });
//! ```

mod numbers;
mod structures;

pub use numbers::{Numbers, duals, losses};
use proptest::test_runner::{Config, RngSeed};
pub use structures::{
    Cycles, Graph, Pairs, Routes, Subsets, assignments, connected, routes, subsets,
};

/// A structure, and vectors over its components.
#[derive(Clone, Debug)]
pub struct Case<S> {
    /// What the components are.
    pub structure: S,
    /// Dual points, or the losses of successive rounds. Each has a number for every component.
    pub vectors: Vec<Vec<f64>>,
}

/// Runs `cases` cases from a fixed seed, and writes no regression files.
///
/// With the `proptest!` macro, the variables `PROPTEST_RNG_SEED` and `PROPTEST_CASES` override both
/// numbers for a longer search.
pub fn config(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 20_000,
        ..Config::default()
    }
}
