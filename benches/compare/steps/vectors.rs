//! The steps that take a few passes over a vector.

use anyhow::{Result, ensure};
use benches::cases::{ENTROPY_M_SET, LENGTHS};
use benches::random::{map_all, normal, pool, uniform};
use envisim_samplr::systematic::{SamplingOptions, SystematicSampling};
use learners::prelude::*;

use crate::bench::Bench;
use crate::peer::Peer;
use crate::table::Row;
use crate::timing::{best_time, try_time};

pub fn hedge_update(bench: &mut Bench) -> Result<()> {
    for d in bench.sizes(&LENGTHS) {
        let losses = pool(d, || uniform(&mut bench.rng));
        let start = hedge(d, Options::default().step(Step::Fixed(0.1)))?;
        let mut answers = Vec::new();
        for losses in &losses {
            let mut learner = start.clone();
            learner.update(losses)?;
            answers.push(learner.weights().to_vec());
        }
        // A loss and its opposite in turn, so that the weights stay like the peers'.
        let opposites = map_all(&losses[..losses.len() / 2], |loss| 1.0 - loss);
        let turns: Vec<_> = losses.iter().zip(&opposites).flat_map(|(a, b)| [a, b]).collect();
        let mut learner = start;
        let ours = try_time(&turns, |losses| learner.update(losses))?;
        let peers = bench.python.time("hedge", d, &losses, &answers)?;
        bench.table.add(Row { step: "Hedge update", input: "uniform", size: d }, ours, &peers)?;
    }
    Ok(())
}

pub fn sample(bench: &mut Bench) -> Result<()> {
    for d in bench.sizes(&LENGTHS[1..]) {
        let rng = &mut bench.rng;
        let set = MSet::exactly(d, d / 10)?;
        let inputs = ENTROPY_M_SET.projector(d)?.project_all(&pool(d, || normal(rng)))?;
        let ours = try_time(&inputs, |w| set.sample(w, rng))?;
        let designs: Result<Vec<_>, _> = inputs.iter().cloned().map(SamplingOptions::new).collect();
        let designs = designs?;
        let mut their_rng = rand::rngs::SmallRng::from_rng(rng);
        let theirs = best_time(&designs, |design| design.systematic(&mut their_rng));
        for (w, design) in inputs.iter().zip(&designs) {
            for sample in [set.sample(w, rng)?, design.systematic(&mut their_rng)] {
                // In a systematic sample, the count keeps within 1 of the running total.
                let mut total = 0.0;
                let keeps_up = w.iter().enumerate().all(|(i, w)| {
                    total += w;
                    (sample.partition_point(|&item| item <= i) as f64 - total).abs() < 1.0 + 1e-6
                });
                ensure!(keeps_up && sample.len() == d / 10, "a sample is not systematic");
            }
        }
        let mut peers = bench.python.time("sample", d, &inputs, &inputs)?;
        peers.push(Peer::library("envisim_samplr", theirs));
        bench.table.add(
            Row { step: "Sample m of d", input: "lognormal", size: d },
            ours,
            &peers,
        )?;
    }
    Ok(())
}
