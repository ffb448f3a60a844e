//! The entropy projection on the unit flows of a grid.

use std::cell::RefCell;

use cpu_time::ThreadTime;

use anyhow::Result;
use learners::polytopes::{Convergence, Error, Project, Workspace};
use learners::prelude::*;
use rand::RngExt;
use rand_distr::StandardNormal;

use super::{Bench, map_all, projected, time_projection};
use crate::shapes::{grid, vectors};

/// How long the default learner plays, and how many of its rounds, evenly spread, the peers get.
const ROUNDS: usize = 200;
const SHOWN: usize = 20;

pub fn flow(bench: &mut Bench) -> Result<()> {
    for side in bench.sizes(&[10, 30, 100]) {
        let paths = Paths::from_edges(&grid(side), 0, side * side - 1)?;
        let (d, count, rng) = (paths.dimension(), (100 / side).max(2), &mut bench.rng);
        let mut cases = Vec::new();
        for (case, spread) in [("early step", 0.0), ("late step", 10.0)] {
            let mut thetas = vectors(count, d, || -spread * rng.random::<f64>());
            for theta in &mut thetas {
                let w = projected(&paths, &Entropy, theta)?;
                *theta = w.iter().map(|w| w.ln() - 0.5 * rng.random::<f64>()).collect();
            }
            cases.push((case, thetas));
        }
        cases.push(("cold lognormal", vectors(count, d, || rng.sample(StandardNormal))));
        for (case, thetas) in cases {
            let (ours, answers) = time_projection(&paths, Entropy, &thetas, true)?;
            let peers = bench.python.time("flow", side, &map_all(&thetas, f64::exp), &answers)?;
            bench.report(("Flow projection", case, side), ours, &peers, [Some(30.0), Some(1.0)])?;
        }

        let losses = vectors(ROUNDS, d, || bench.rng.random());
        let runs = (0..3).map(|_| record(&paths, &losses)).collect::<Result<Vec<_>>>()?;
        let shown = || (ROUNDS / SHOWN / 2..ROUNDS).step_by(ROUNDS / SHOWN);
        let least = |round: usize| runs.iter().map(|run| run[round].seconds).fold(1e9, f64::min);
        let ours = shown().map(least).sum::<f64>() / SHOWN as f64;
        let (starts, answers): (Vec<_>, Vec<_>) =
            shown().map(|round| (runs[0][round].start.clone(), runs[0][round].w.clone())).unzip();
        let peers = bench.python.time("flow", side, &map_all(&starts, f64::exp), &answers)?;
        let row = ("Flow projection", "a default learner's rounds", side);
        bench.report(row, ours, &peers, [Some(100.0), Some(2.0)])?;
    }
    Ok(())
}

/// One projection of a learner.
struct Call {
    /// The dual point, moved by the last round's potentials, so that the peers start warm too.
    start: Vec<f64>,
    potentials: Vec<f64>,
    w: Vec<f64>,
    seconds: f64,
}

fn record(paths: &Paths, losses: &[Vec<f64>]) -> Result<Vec<Call>> {
    let calls = RefCell::default();
    let mut learner = component_hedge(Recorder { paths, calls: &calls }, Options::default())?;
    losses.iter().try_for_each(|losses| learner.update(losses))?;
    Ok(calls.take())
}

struct Recorder<'a> {
    paths: &'a Paths,
    calls: &'a RefCell<Vec<Call>>,
}

impl Polytope for Recorder<'_> {
    fn dimension(&self) -> usize {
        self.paths.dimension()
    }

    fn size(&self) -> Size {
        self.paths.size()
    }

    fn argmin(&self, cost: &[f64]) -> Result<Vec<usize>, Error> {
        self.paths.argmin(cost)
    }
}

impl Project<Entropy> for Recorder<'_> {
    fn project(
        &self,
        _: &Entropy,
        theta: &mut [f64],
        w: &mut [f64],
        workspace: &mut Workspace,
    ) -> Result<Convergence, Error> {
        let (given, trend) = (theta.to_vec(), workspace.take_trend());
        workspace.set_trend(trend);
        let clock = ThreadTime::now();
        let convergence = self.paths.project(&Entropy, theta, w, workspace)?;
        let seconds = clock.elapsed().as_secs_f64();
        let (mut calls, mut start) = (self.calls.borrow_mut(), given.clone());
        if let Some(last) = calls.last() {
            learners::bregman::vector::add_scaled(&mut start, trend, &last.potentials);
        }
        let potentials = theta.iter().zip(given).map(|(moved, given)| moved - given).collect();
        calls.push(Call { start, potentials, w: w.to_vec(), seconds });
        Ok(convergence)
    }
}
