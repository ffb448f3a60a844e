//! The steps that take a few passes over a vector.

use anyhow::{Result, ensure};
use envisim_samplr::systematic::{SamplingOptions, SystematicSampling};
use learners::bregman::vector;
use learners::prelude::*;
use optimization_engine::constraints::{self, Constraint};
use rand::RngExt;
use rand_distr::StandardNormal;

use super::{Bench, Peer, map_all, projected, time_projection};
use crate::shapes::{Generator, vectors};
use crate::timing::{best_time, try_time};

const SIZES: [usize; 3] = [100, 10_000, 1_000_000];

type Draw = fn(&mut Generator, f64) -> f64;

fn normal(rng: &mut Generator, _: f64) -> f64 {
    rng.sample(StandardNormal)
}

fn uniform(rng: &mut Generator, _: f64) -> f64 {
    rng.random()
}

/// So many inputs that no branch can be learned.
fn pool(bench: &mut Bench, d: usize, draw: Draw) -> Vec<Vec<f64>> {
    vectors((160_000 / d).clamp(2, 1024), d, || draw(&mut bench.rng, d as f64))
}

pub fn simplex(bench: &mut Bench) -> Result<()> {
    let cases: [(&str, Draw, f64); 4] = [
        ("normal: few survive", normal, 1.5),
        ("uniform: few survive", uniform, 1.5),
        ("half survive", |rng, d| (1.0 + 2.0 * normal(rng, d)) / d, 3.0),
        ("all survive", |rng, d| (1.0 - 0.1 * uniform(rng, d)) / d, 3.0),
    ];
    for (case, draw, target) in cases {
        for d in bench.sizes(&SIZES) {
            let inputs = pool(bench, d, draw);
            let (ours, answers) = time_projection(&Simplex::new(d)?, Euclidean, &inputs, false)?;
            let mut peers = bench.python.time("simplex", d, &inputs, &answers)?;
            // It takes quadratic time when half survive.
            if d <= 10_000 || !case.starts_with("half") {
                let (set, mut x) = (constraints::Simplex::new(1.0), vec![0.0; d]);
                for (y, ours) in inputs.iter().zip(&answers) {
                    x.copy_from_slice(y);
                    let agrees = set.project(&mut x).is_ok()
                        && ours.iter().zip(&x).all(|(a, b)| (a - b).abs() < 1e-12);
                    ensure!(agrees, "optimization_engine disagrees");
                }
                let seconds = best_time(&inputs, |y| {
                    x.copy_from_slice(y);
                    set.project(&mut x)
                });
                peers.push(Peer::new("optimization_engine", true, seconds));
            }
            bench.report(
                ("Euclidean simplex", case, d),
                ours,
                &peers,
                [Some(target), Some(2.0)],
            )?;
        }
    }
    Ok(())
}

pub fn m_set(bench: &mut Bench) -> Result<()> {
    let cases: [(&str, &str, Draw); 4] = [
        ("Euclidean m-set", "normal", normal),
        ("Euclidean m-set", "small step", |rng, d| 0.1 - 0.05 * uniform(rng, d)),
        ("Entropy m-set", "lognormal, σ = 1", normal),
        ("Entropy m-set", "lognormal, σ = 3", |rng, d| 3.0 * normal(rng, d)),
    ];
    for (step, case, draw) in cases {
        for d in bench.sizes(&SIZES) {
            let (set, thetas) = (MSet::exactly(d, d / 10)?, pool(bench, d, draw));
            let (ours, peers) = if step.starts_with("Euclidean") {
                let (ours, answers) = time_projection(&set, Euclidean, &thetas, false)?;
                (ours, bench.python.time("m_set_euclidean", d, &thetas, &answers)?)
            } else {
                let (ours, answers) = time_projection(&set, Entropy, &thetas, false)?;
                let weights = map_all(&thetas, f64::exp);
                (ours, bench.python.time("m_set_entropy", d, &weights, &answers)?)
            };
            bench.report((step, case, d), ours, &peers, [Some(3.0), Some(2.0)])?;
        }
    }
    Ok(())
}

pub fn hedge_update(bench: &mut Bench) -> Result<()> {
    for d in bench.sizes(&SIZES) {
        let losses = pool(bench, d, uniform);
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
        let mut peers = bench.python.time("hedge", d, &losses, &answers)?;
        let mut x = vec![0.0; d];
        let copy = best_time(&losses, |losses| x.copy_from_slice(losses));
        let copy_and_exp = best_time(&losses, |losses| {
            x.copy_from_slice(losses);
            vector::exp(&mut x);
        });
        bench.report(("Hedge update", "uniform losses", d), ours, &peers, [Some(2.5), None])?;
        peers = vec![Peer::new("our bare `exp`", false, copy_and_exp - copy)];
        bench.report(("Hedge update", "the floor", d), ours, &peers, [None, Some(1.0 / 3.0)])?;
    }
    Ok(())
}

pub fn sample(bench: &mut Bench) -> Result<()> {
    for d in bench.sizes(&SIZES[1..]) {
        let (set, thetas) = (MSet::exactly(d, d / 10)?, pool(bench, d, normal));
        let inputs: Result<Vec<_>> = thetas.iter().map(|x| projected(&set, &Entropy, x)).collect();
        let (inputs, rng) = (inputs?, &mut bench.rng);
        let ours = try_time(&inputs, |w| set.sample(w, rng))?;
        let designs: Result<Vec<_>, _> = inputs.iter().cloned().map(SamplingOptions::new).collect();
        let (designs, mut their_rng) = (designs?, rand::rngs::SmallRng::from_rng(rng));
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
        peers.push(Peer::new("envisim_samplr", true, theirs));
        bench.report(("Sample m of d", "lognormal", d), ours, &peers, [Some(4.0), None])?;
    }
    Ok(())
}
