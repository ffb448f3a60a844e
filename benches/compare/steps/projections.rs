//! The projections on the inputs of `benches::cases`.

use std::hint::black_box;

use anyhow::{Result, ensure};
use benches::cases::{ASSIGNMENT, ENTROPY_M_SET, EUCLIDEAN_M_SET, HALF_SURVIVE, SIMPLEX, Step};
use benches::projection::Geometry;
use benches::random::{Pool, map_all};
use learners::prelude::*;
use optimization_engine::constraints::{self, Constraint};

use crate::bench::Bench;
use crate::peer::Peer;
use crate::table::Row;
use crate::timing::{best_time, try_time};

pub fn simplex(bench: &mut Bench) -> Result<()> {
    compare(bench, &SIMPLEX)
}

pub fn m_set(bench: &mut Bench) -> Result<()> {
    compare(bench, &EUCLIDEAN_M_SET)?;
    compare(bench, &ENTROPY_M_SET)
}

pub fn assignment(bench: &mut Bench) -> Result<()> {
    compare(bench, &ASSIGNMENT)
}

pub fn compare(bench: &mut Bench, step: &Step) -> Result<()> {
    for case in step.cases {
        for size in bench.sizes(&step.sizes) {
            let thetas = (case.draw)(size, &mut bench.rng)?;
            let (ours, answers) = time_ours(step, size, &thetas)?;
            // Under entropy the peers take weights, and not their logarithms.
            let inputs = if step.geometry == Geometry::Entropy {
                map_all(&thetas, f64::exp)
            } else {
                thetas
            };
            let mut peers = bench.python.time(step.name, size, &inputs, &answers)?;
            let would_take_too_long = case.name == HALF_SURVIVE && size > 10_000;
            if step.name == SIMPLEX.name && !would_take_too_long {
                peers.push(optimization_engine(&inputs, &answers)?);
            }
            bench.table.add(Row { step: step.title, input: case.name, size }, ours, &peers)?;
        }
    }
    Ok(())
}

/// Our time for a projection, and our answers.
fn time_ours(step: &Step, size: usize, thetas: &[Vec<f64>]) -> Result<(f64, Pool)> {
    let mut projector = step.projector(size)?;
    let seconds = try_time(thetas, |theta| {
        if step.starts_cold {
            projector.forget();
        }
        black_box(projector.project(theta)?);
        anyhow::Ok(())
    })?;
    let answers = projector.project_all(thetas)?;
    for w in &answers {
        let violation = projector.structure.violation(w)?;
        ensure!(violation <= 1e-9, "our projection is off by {violation:e}");
    }
    Ok((seconds, answers))
}

fn optimization_engine(inputs: &[Vec<f64>], answers: &[Vec<f64>]) -> Result<Peer> {
    let set = constraints::Simplex::new(1.0);
    let mut x = vec![0.0; inputs[0].len()];
    for (y, ours) in inputs.iter().zip(answers) {
        x.copy_from_slice(y);
        let agrees =
            set.project(&mut x).is_ok() && ours.iter().zip(&x).all(|(a, b)| (a - b).abs() < 1e-12);
        ensure!(agrees, "optimization_engine disagrees");
    }
    let seconds = best_time(inputs, |y| {
        x.copy_from_slice(y);
        set.project(&mut x)
    });
    Ok(Peer::library("optimization_engine", seconds))
}
