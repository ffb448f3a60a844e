//! The structures on which the learners are tried.

use std::sync::Arc;

use anyhow::Result;
use arena::{Adversary, Structure};
use learners::bounds::{coin, radius};
use learners::decompose::ToTrellis;
use learners::prelude::*;

/// A structure, with what theory says of it.
#[derive(Clone)]
pub struct Arena {
    pub name: String,
    pub structure: Structure,
    /// A bound on Component Hedge's radius from the default prior, worked out apart from the learner.
    pub radius: f64,
    /// The coin adversary whose exact regret is known here, and that regret.
    pub coin: Option<(Adversary, f64)>,
    /// The number of nodes, for routes.
    pub nodes: Option<usize>,
}

impl Arena {
    pub const COIN_ROUNDS: u64 = 100;

    fn new(name: impl Into<String>, structure: impl Into<Structure>, radius: f64) -> Self {
        Self { name: name.into(), structure: structure.into(), radius, coin: None, nodes: None }
    }

    pub fn subsets(d: usize, m: usize) -> Result<Self> {
        let radius = radius::m_sets(d, m)?;
        let arena = match m {
            1 => Self::new(format!("{d} experts"), Simplex::new(d)?, radius),
            _ => Self::new(format!("{m} of {d}"), MSet::exactly(d, m)?, radius),
        };
        Ok(Self { coin: Some((Adversary::Coin, coin::m_sets(d, m, Self::COIN_ROUNDS)?)), ..arena })
    }

    pub fn at_most(d: usize, m: usize) -> Result<Self> {
        Ok(Self::new(format!("at most {m} of {d}"), MSet::at_most(d, m)?, radius::at_most(d, m)?))
    }

    pub fn assignments(slots: usize, items: usize) -> Result<Self> {
        let name = format!("{slots}x{items} assignment");
        Ok(Self::new(name, Assignments::new(slots, items)?, radius::assignments(slots, items)?))
    }

    /// The spanning trees of a complete graph.
    pub fn trees(nodes: usize) -> Result<Self> {
        let (edges, name) = (all_pairs(nodes), format!("{nodes}-node trees"));
        Ok(Self::new(
            name,
            SpanningTrees::from_edges(nodes, &edges)?,
            radius::m_sets(edges.len(), nodes - 1)?,
        ))
    }

    /// Windows of three neighbors on a ring, as an explicit list.
    pub fn list(d: usize) -> Result<Self> {
        let windows = (0..d).map(|first| (first..first + 3).map(|i| i % d).collect()).collect();
        Ok(Self::new(
            format!("list of {d}"),
            ByOracle::new(Explicit::new(d, windows)?)?,
            radius::m_sets(d, 3)?,
        ))
    }

    /// Subsets as a downstream polytope would give them: an oracle and constraints.
    pub fn constrained(d: usize, m: usize) -> Result<Self> {
        let total = Constraint::equal((0..d).map(|i| (i, 1.0)), m as f64);
        let structure =
            Structure::Custom(Arc::new(ByConstraints::new(MSet::exactly(d, m)?, [total])?));
        Ok(Self { name: format!("{m} of {d}, constraints"), structure, ..Self::subsets(d, m)? })
    }

    /// The number of concepts, as its logarithm, counted apart from the learners.
    pub fn ln_concepts(&self) -> Result<f64> {
        let trellis = self.structure.trellis()?;
        let mut counts = vec![1.0; trellis.last() + 1];
        for node in (0..trellis.last()).rev() {
            counts[node] = trellis.branches()[trellis.leaving(node)]
                .iter()
                .map(|branch| counts[branch.head])
                .sum();
        }
        Ok(f64::ln(counts[0]))
    }

    fn routes(name: String, edges: &[(usize, usize)], target: usize) -> Result<Self> {
        let paths = Paths::from_edges(edges, 0, target)?;
        let radius = if paths.is_hull() {
            let start = component_hedge(paths.clone(), Options::default())?;
            radius::from_start(start.weights(), |cost| paths.argmin(cost).unwrap_or_default())?
        } else {
            radius::paths(edges.len(), paths.size().most())?
        };
        Ok(Self { nodes: Some(paths.network().nodes()), ..Self::new(name, paths, radius) })
    }

    pub fn disjoint_paths(paths: usize, k: usize) -> Result<Self> {
        let node = |path: usize, step: usize| {
            if step.is_multiple_of(k) { step / k } else { 1 + path * k + step }
        };
        let edge = |i: usize| (node(i / k, i % k), node(i / k, i % k + 1));
        let edges: Vec<_> = (0..paths * k).map(edge).collect();
        let coin =
            Some((Adversary::SharedCoin, coin::disjoint_paths(paths, k, Self::COIN_ROUNDS)?));
        Ok(Self { coin, ..Self::routes(format!("{paths} disjoint paths"), &edges, 1)? })
    }

    pub fn grid(side: usize, two_way: bool) -> Result<Self> {
        let nodes = side * side;
        let right = (0..nodes).filter(|v| v % side < side - 1).map(|v| (v, v + 1));
        let mut edges: Vec<_> = right.chain((side..nodes).map(|v| (v - side, v))).collect();
        if two_way {
            edges.extend(edges.clone().into_iter().map(|(tail, head)| (head, tail)));
        }
        Self::routes(
            format!("{side}x{side} {}grid", if two_way { "cyclic " } else { "" }),
            &edges,
            nodes - 1,
        )
    }

    /// Two routes with a two-way link between them.
    pub fn diamond() -> Result<Self> {
        Self::routes("cyclic diamond".into(), &[(0, 1), (1, 3), (1, 2), (2, 1), (0, 2), (2, 3)], 3)
    }

    /// Every forward edge, so that routes have any number of edges.
    pub fn shortcuts(nodes: usize) -> Result<Self> {
        Self::routes(format!("{nodes}-node shortcuts"), &all_pairs(nodes), nodes - 1)
    }
}

fn all_pairs(nodes: usize) -> Vec<(usize, usize)> {
    (0..nodes).flat_map(|tail| (tail + 1..nodes).map(move |head| (tail, head))).collect()
}
