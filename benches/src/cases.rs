//! The projections that have peers, each on its easy and its hard inputs.

use anyhow::Result;
use learners::prelude::*;

use crate::graphs::grid_routes;
use crate::matrices::permutations;
use crate::projection::{Geometry, Projector};
use crate::random::{Generator, Pool, map_all, normal, pool, uniform, vectors};

/// One projection, and the inputs to time it on.
pub struct Step {
    /// Its part in the name of a benchmark, and its key in python/peers.py.
    pub name: &'static str,
    /// What the table of peers calls it.
    pub title: &'static str,
    /// Small, medium and large.
    pub sizes: [usize; 3],
    /// The regularizer.
    pub geometry: Geometry,
    /// Whether each call starts cold, where a workspace would hold a factor that the peers lack.
    pub starts_cold: bool,
    /// Builds the set of a size.
    structure: fn(usize) -> Result<arena::Structure>,
    /// The kinds of input.
    pub cases: &'static [Case],
}

/// One kind of input.
pub struct Case {
    /// What the benchmarks and the table of peers call it.
    pub name: &'static str,
    /// Draws dual points for a size.
    pub draw: fn(usize, &mut Generator) -> Result<Pool>,
}

impl Step {
    /// Its projector for a size.
    pub fn projector(&self, size: usize) -> Result<Projector> {
        Ok(Projector::new((self.structure)(size)?, self.geometry))
    }
}

/// Every step.
pub const STEPS: [Step; 5] = [SIMPLEX, EUCLIDEAN_M_SET, ENTROPY_M_SET, FLOW, ASSIGNMENT];

/// The lengths of vectors: small, medium and large.
pub const LENGTHS: [usize; 3] = [100, 10_000, 1_000_000];

/// The Euclidean projection on the simplex. A component survives if its weight is not zero.
pub const SIMPLEX: Step = Step {
    name: "simplex",
    title: "Euclidean simplex",
    sizes: LENGTHS,
    geometry: Geometry::Euclidean,
    starts_cold: false,
    structure: |d| Ok(Simplex::new(d)?.into()),
    cases: &[
        Case { name: "normal", draw: |d, rng| Ok(pool(d, || normal(rng))) },
        Case { name: "uniform", draw: |d, rng| Ok(pool(d, || uniform(rng))) },
        Case {
            name: HALF_SURVIVE,
            draw: |d, rng| Ok(pool(d, || (1.0 + 2.0 * normal(rng)) / d as f64)),
        },
        Case {
            name: "all survive",
            draw: |d, rng| Ok(pool(d, || (1.0 - 0.1 * uniform(rng)) / d as f64)),
        },
    ],
};

/// The name of the input on which some peers of the simplex take quadratic time.
pub const HALF_SURVIVE: &str = "half survive";

/// The Euclidean projection on the sets of a tenth of the components.
pub const EUCLIDEAN_M_SET: Step = Step {
    name: "m_set_euclidean",
    title: "Euclidean m-set",
    sizes: LENGTHS,
    geometry: Geometry::Euclidean,
    starts_cold: false,
    structure: |d| Ok(MSet::exactly(d, d / 10)?.into()),
    cases: &[
        Case { name: "normal", draw: |d, rng| Ok(pool(d, || normal(rng))) },
        Case { name: "small step", draw: |d, rng| Ok(pool(d, || 0.1 - 0.05 * uniform(rng))) },
    ],
};

/// The entropy projection on the same sets.
pub const ENTROPY_M_SET: Step = Step {
    name: "m_set_entropy",
    title: "Entropy m-set",
    geometry: Geometry::Entropy,
    cases: &[
        Case { name: "lognormal", draw: |d, rng| Ok(pool(d, || normal(rng))) },
        Case { name: "wide lognormal", draw: |d, rng| Ok(pool(d, || 3.0 * normal(rng))) },
    ],
    ..EUCLIDEAN_M_SET
};

/// The entropy projection on the unit flows of a grid, by the length of its side.
pub const FLOW: Step = Step {
    name: "flow",
    title: "Flow projection",
    sizes: [10, 30, 100],
    geometry: Geometry::Entropy,
    starts_cold: true,
    structure: |side| Ok(grid_routes(side)?.into()),
    cases: &[
        Case { name: "early step", draw: |side, rng| flow_steps(side, 0.0, rng) },
        Case { name: "late step", draw: |side, rng| flow_steps(side, 10.0, rng) },
        Case { name: "cold lognormal", draw: |side, rng| Ok(flow_pool(side, || normal(rng))) },
    ],
};

/// The entropy projection on the doubly stochastic matrices, by their order.
pub const ASSIGNMENT: Step = Step {
    name: "assignment",
    title: "Assignment projection",
    sizes: [20, 100, 500],
    geometry: Geometry::Entropy,
    starts_cold: false,
    structure: |n| Ok(Assignments::new(n, n)?.into()),
    cases: &[
        Case { name: "mixed", draw: mixed_assignments },
        Case { name: "near a permutation", draw: near_permutations },
        Case { name: "late step", draw: late_assignments },
    ],
};

/// The log weights after one random step of a learner from each of the `points`.
fn step_from(points: &[Vec<f64>], rng: &mut Generator) -> Pool {
    map_all(points, |weight| weight.max(1e-60).ln() - 0.5 * uniform(rng))
}

fn flow_pool(side: usize, draw: impl FnMut() -> f64) -> Pool {
    let edges = 2 * side * (side - 1);
    vectors((100 / side).max(2), edges, draw)
}

/// Steps from flows that have learned from total losses of up to `spread`.
fn flow_steps(side: usize, spread: f64, rng: &mut Generator) -> Result<Pool> {
    let learned = flow_pool(side, || -spread * uniform(rng));
    let flows = Projector::new(grid_routes(side)?, Geometry::Entropy).project_all(&learned)?;
    Ok(step_from(&flows, rng))
}

fn matrix_count(n: usize) -> usize {
    (200 / n).max(2)
}

fn mixed_assignments(n: usize, rng: &mut Generator) -> Result<Pool> {
    Ok(vectors(matrix_count(n), n * n, || -uniform(rng) - (n as f64).ln()))
}

fn near_permutations(n: usize, rng: &mut Generator) -> Result<Pool> {
    let near = |_| permutations(n, 0.001 / n as f64, &[0.999], rng);
    let points: Pool = (0..matrix_count(n)).map(near).collect();
    Ok(step_from(&points, rng))
}

fn late_assignments(n: usize, rng: &mut Generator) -> Result<Pool> {
    let learned = vectors(matrix_count(n), n * n, || -5.0 * n as f64 * uniform(rng));
    let points =
        Projector::new(Assignments::new(n, n)?, Geometry::Entropy).project_all(&learned)?;
    Ok(step_from(&points, rng))
}
