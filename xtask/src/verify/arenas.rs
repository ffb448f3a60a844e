//! The structures on which the learners are tried.

use anyhow::Result;
use arena::{Adversary, Structure};
use learners::bounds::{coin, radius};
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

    /// Every forward edge, so that routes have any number of edges.
    pub fn shortcuts(nodes: usize) -> Result<Self> {
        let edges: Vec<_> =
            (0..nodes).flat_map(|tail| (tail + 1..nodes).map(move |head| (tail, head))).collect();
        Self::routes(format!("{nodes}-node shortcuts"), &edges, nodes - 1)
    }
}
