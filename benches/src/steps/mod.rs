//! Each step of a round, beside the fastest peers.

mod assignments;
mod bandits;
mod baselines;
mod flows;
mod vectors;

use anyhow::{Result, ensure};
use learners::bregman::Separable;
use learners::polytopes::{Project, Workspace};
use learners::prelude::*;

use crate::python::Python;
use crate::shapes::Generator;
use crate::timing::{digits, spell, try_time};

type Suite = fn(&mut Bench) -> Result<()>;

pub const SUITES: [(&str, Suite); 11] = [
    ("simplex", vectors::simplex),
    ("m-set", vectors::m_set),
    ("hedge", vectors::hedge_update),
    ("exp3", bandits::exp3_round),
    ("tsallis", bandits::tsallis_round),
    ("flow", flows::flow),
    ("assignment", assignments::projection),
    ("birkhoff", assignments::birkhoff),
    ("sample", vectors::sample),
    ("tree", baselines::tree),
    ("pca", baselines::pca),
];

pub const HEADER: &str = "\
| Step | Input | Size | Ours | Fastest library | Ratio | Fastest recipe | Ratio |
|---|---|--:|--:|---|--:|---|--:|";

#[derive(serde::Deserialize)]
pub struct Peer {
    name: String,
    /// One published call, and not a few lines over published kernels.
    library: bool,
    /// None if its answer was not ours, or not accurate enough.
    seconds: Option<f64>,
}

impl Peer {
    /// A Rust peer, whose answers the caller has checked.
    fn new(name: &str, library: bool, seconds: f64) -> Self {
        Self { name: name.into(), library, seconds: Some(seconds) }
    }
}

/// The least ratios that we aim for: against the libraries, and against the recipes.
type Targets = [Option<f64>; 2];

pub struct Bench {
    pub python: Python,
    pub rng: Generator,
    /// Whether to take the sizes between the usual ones.
    pub between: bool,
    pub lines: Vec<String>,
}

impl Bench {
    fn sizes(&self, usual: &[usize]) -> Vec<usize> {
        // Odd, so that no vector loop comes out even.
        let middle = |pair: &[usize]| (pair[0] * pair[1]).isqrt() | 1;
        if self.between { usual.windows(2).map(middle).collect() } else { usual.to_vec() }
    }

    fn report(
        &mut self,
        (step, input, size): (&str, &str, usize),
        ours: f64,
        peers: &[Peer],
        targets: Targets,
    ) -> Result<()> {
        let agreed = peers.iter().any(|peer| peer.seconds.is_some());
        ensure!(agreed, "{step}, {input}, {size}: no peer agrees with our answer");
        for Peer { name, .. } in peers.iter().filter(|peer| peer.seconds.is_none()) {
            eprintln!("{step}, {input}, {size}: a method of {name} misses the accuracy");
        }
        let cells = |library: bool, target: Option<f64>| {
            let kind = || peers.iter().filter(|peer| peer.library == library);
            let timed = kind().filter_map(|peer| Some((peer.seconds?, &peer.name)));
            let Some((seconds, name)) = timed.min_by(|a, b| a.0.total_cmp(&b.0)) else {
                return if kind().count() > 0 { "none is accurate |" } else { "|" }.into();
            };
            let (time, ratio) = (spell(seconds), digits(seconds / ours));
            match target.filter(|&target| seconds / ours < target) {
                Some(target) => format!("{name} {time} | **{ratio}** < {}", digits(target)),
                None => format!("{name} {time} | {ratio}"),
            }
        };
        let (library, recipe) = (cells(true, targets[0]), cells(false, targets[1]));
        let line =
            format!("| {step} | {input} | {size} | {} | {library} | {recipe} |", spell(ours));
        println!("{line}");
        self.lines.push(line);
        Ok(())
    }
}

fn projected<R>(set: &impl Project<R>, regularizer: &R, theta: &[f64]) -> Result<Vec<f64>> {
    let mut w = vec![0.0; theta.len()];
    set.project_weights(regularizer, theta, &mut w, &mut Workspace::default())?;
    Ok(w)
}

fn map_all(inputs: &[Vec<f64>], f: fn(f64) -> f64) -> Vec<Vec<f64>> {
    inputs.iter().map(|x| x.iter().copied().map(f).collect()).collect()
}

/// Our time for a projection, and our answers. With `fresh`, each call gets a new workspace, where an
/// old one would hold a factor that the peers do not have.
fn time_projection<R: Separable>(
    set: &(impl Project<R> + Membership),
    regularizer: R,
    thetas: &[Vec<f64>],
    fresh: bool,
) -> Result<(f64, Vec<Vec<f64>>)> {
    let (mut w, mut workspace) = (vec![0.0; thetas[0].len()], Workspace::default());
    let seconds = try_time(thetas, |theta| {
        if fresh {
            workspace = Workspace::default();
        }
        set.project_weights(&regularizer, theta, &mut w, &mut workspace)
    })?;
    let mut answers = Vec::new();
    for theta in thetas {
        set.project_weights(&regularizer, theta, &mut w, &mut workspace)?;
        ensure!(set.contains(&w, 1e-9), "our projection is off by {:e}", set.violation(&w)?);
        answers.push(w.clone());
    }
    Ok((seconds, answers))
}
