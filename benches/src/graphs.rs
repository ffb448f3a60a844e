//! Simulated graphs.

use anyhow::Result;
use learners::prelude::*;
use rand::RngExt;

use crate::random::Generator;

/// All edges to the right, and then all edges down.
pub fn grid(side: usize) -> Vec<(usize, usize)> {
    let right = (0..side * side).filter(|v| v % side < side - 1).map(|v| (v, v + 1));
    right.chain((side..side * side).map(|v| (v - side, v))).collect()
}

/// Two-way streets on a grid, with a fifth of them missing. The first row and the last column stay.
pub fn roads(side: usize, rng: &mut Generator) -> Vec<(usize, usize)> {
    let mut streets = grid(side);
    streets.retain(|&(from, to)| to < side || from % side == side - 1 || rng.random_bool(0.8));
    streets.into_iter().flat_map(|(from, to)| [(from, to), (to, from)]).collect()
}

/// A random tree, and random edges up to three for each node.
pub fn connected(nodes: usize, rng: &mut Generator) -> Vec<(usize, usize)> {
    let earlier = |k: usize| {
        let node = if k + 1 < nodes { k + 1 } else { rng.random_range(1..nodes) };
        (node, rng.random_range(0..node))
    };
    (0..3 * nodes).map(earlier).collect()
}

/// The routes between opposite corners of a [`grid`].
pub fn grid_routes(side: usize) -> Result<Paths> {
    Ok(Paths::from_edges(&grid(side), 0, side * side - 1)?)
}
