//! Each step of a round, beside the fastest peers.

mod assignments;
mod bandits;
mod baselines;
mod flows;
mod projections;
mod vectors;

use anyhow::Result;

use crate::bench::Bench;

type Suite = fn(&mut Bench) -> Result<()>;

pub const SUITES: [(&str, Suite); 11] = [
    ("simplex", projections::simplex),
    ("m-set", projections::m_set),
    ("hedge", vectors::hedge_update),
    ("exp3", bandits::exp3_round),
    ("tsallis", bandits::tsallis_round),
    ("flow", flows::flow),
    ("assignment", projections::assignment),
    ("birkhoff", assignments::birkhoff),
    ("sample", vectors::sample),
    ("tree", baselines::tree),
    ("pca", baselines::pca),
];
