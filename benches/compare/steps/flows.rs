//! The entropy projection on the unit flows of a grid.

use std::cell::RefCell;

use anyhow::Result;
use benches::cases::FLOW;
use benches::graphs::grid_routes;
use benches::random::{map_all, uniform, vectors};
use cpu_time::ThreadTime;
use learners::polytopes::{Convergence, Error, Project, Workspace};
use learners::prelude::*;

use super::projections::compare;
use crate::bench::Bench;
use crate::table::Row;

/// How long the default learner plays, and how many of its rounds, evenly spread, the peers get.
const ROUNDS: usize = 200;
const SHOWN: usize = 20;

pub fn flow(bench: &mut Bench) -> Result<()> {
    compare(bench, &FLOW)?;
    for side in bench.sizes(&FLOW.sizes) {
        let paths = grid_routes(side)?;
        let losses = vectors(ROUNDS, paths.dimension(), || uniform(&mut bench.rng));
        let runs = (0..3).map(|_| record(&paths, &losses)).collect::<Result<Vec<_>>>()?;
        let shown = || (ROUNDS / SHOWN / 2..ROUNDS).step_by(ROUNDS / SHOWN);
        let least = |round: usize| runs.iter().map(|run| run[round].seconds).fold(1e9, f64::min);
        let ours = shown().map(least).sum::<f64>() / SHOWN as f64;
        let (starts, answers): (Vec<_>, Vec<_>) =
            shown().map(|round| (runs[0][round].start.clone(), runs[0][round].w.clone())).unzip();
        let peers = bench.python.time("flow", side, &map_all(&starts, f64::exp), &answers)?;
        let row = Row { step: FLOW.title, input: "a learner's rounds", size: side };
        bench.table.add(row, ours, &peers)?;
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
    for losses in losses {
        learner.update(losses)?;
    }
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
        let given = theta.to_vec();
        let trend = workspace.take_trend();
        workspace.set_trend(trend);
        let clock = ThreadTime::now();
        let convergence = self.paths.project(&Entropy, theta, w, workspace)?;
        let seconds = clock.elapsed().as_secs_f64();
        let mut calls = self.calls.borrow_mut();
        let mut start = given.clone();
        if let Some(last) = calls.last() {
            learners::bregman::vector::add_scaled(&mut start, trend, &last.potentials);
        }
        let potentials = theta.iter().zip(given).map(|(moved, given)| moved - given).collect();
        calls.push(Call { start, potentials, w: w.to_vec(), seconds });
        Ok(convergence)
    }
}
