//! One structure of each kind, in several sizes.

use std::sync::Arc;

use anyhow::Result;
use arena::Structure;
use learners::prelude::*;
use rand::seq::index::sample;

use crate::graphs::{connected, grid_routes, roads};
use crate::random::Generator;

/// A kind of structure.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    /// One of `size` experts.
    Experts,
    /// A tenth of `size` items.
    Subsets,
    /// A route across a one-way grid with `size` nodes on a side.
    Grid,
    /// A route over two-way streets, on a grid with `size` nodes on a side.
    Roads,
    /// An assignment of `size` items to as many slots.
    Assignment,
    /// A spanning tree of `size` nodes, with three edges for each.
    Tree,
    /// One of `size` listed concepts, each of 5 components out of 50. It has only an oracle.
    List,
    /// The subsets again, but described by their constraint.
    Constraints,
}

/// How big a problem is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scale {
    /// A round takes microseconds.
    Small,
    /// A round takes milliseconds.
    Large,
    /// A city's graph.
    Huge,
}

impl Scale {
    /// The scales at which everything is timed.
    pub const USUAL: [Self; 2] = [Self::Small, Self::Large];

    /// The last part of the name of a benchmark.
    pub fn name(self) -> &'static str {
        match self {
            Self::Small => "small",
            Self::Large => "large",
            Self::Huge => "huge",
        }
    }
}

/// A family at one scale.
#[derive(Clone, Copy)]
pub struct Problem {
    /// Its kind.
    pub family: Family,
    /// Its scale.
    pub scale: Scale,
    size: usize,
}

impl Problem {
    /// The 300 × 300 grid, and about 40,000 one-way roads.
    pub const HUGE: [Self; 2] = [
        Self { family: Family::Grid, scale: Scale::Huge, size: 300 },
        Self { family: Family::Roads, scale: Scale::Huge, size: 113 },
    ];

    /// Every family, small and large.
    pub fn usual() -> Vec<Self> {
        let sizes = [
            (Family::Experts, [100, 100_000]),
            (Family::Subsets, [100, 100_000]),
            (Family::Grid, [10, 100]),
            (Family::Roads, [10, 36]),
            (Family::Assignment, [20, 100]),
            (Family::Tree, [20, 300]),
            (Family::List, [100, 10_000]),
            (Family::Constraints, [20, 100]),
        ];
        let mut problems = Vec::new();
        for (family, sizes) in sizes {
            for (scale, size) in Scale::USUAL.into_iter().zip(sizes) {
                problems.push(Self { family, scale, size });
            }
        }
        problems
    }

    /// The part of a benchmark's name that tells the problem, such as `grid/small`.
    pub fn name(self) -> String {
        let family = match self.family {
            Family::Experts => "experts",
            Family::Subsets => "subsets",
            Family::Grid => "grid",
            Family::Roads => "roads",
            Family::Assignment => "assignment",
            Family::Tree => "tree",
            Family::List => "list",
            Family::Constraints => "constraints",
        };
        format!("{family}/{}", self.scale.name())
    }

    /// Its structure, which is the same at every call.
    pub fn structure(self) -> Result<Structure> {
        let size = self.size;
        let rng = &mut Generator::seed_from_u64(0);
        Ok(match self.family {
            Family::Experts => Simplex::new(size)?.into(),
            Family::Subsets => MSet::exactly(size, size / 10)?.into(),
            Family::Grid => grid_routes(size)?.into(),
            Family::Roads => Paths::from_edges(&roads(size, rng), 0, size * size - 1)?.into(),
            Family::Assignment => Assignments::new(size, size)?.into(),
            Family::Tree => SpanningTrees::from_edges(size, &connected(size, rng))?.into(),
            Family::List => {
                let concepts = (0..size).map(|_| sample(rng, 50, 5).into_vec()).collect();
                ByOracle::new(Explicit::new(50, concepts)?)?.into()
            }
            Family::Constraints => {
                let m = size / 10;
                let total = Constraint::equal((0..size).map(|i| (i, 1.0)), m as f64);
                Structure::Custom(Arc::new(ByConstraints::new(MSet::exactly(size, m)?, [total])?))
            }
        })
    }
}
