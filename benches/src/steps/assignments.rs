//! The entropy projection on doubly stochastic matrices, and their decomposition.

use anyhow::{Result, ensure};
use learners::prelude::*;
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_distr::{Exp1, StandardNormal};

use super::{Bench, map_all, projected, time_projection};
use crate::shapes::{Generator, vectors};
use crate::timing::try_time;

/// `base` everywhere, plus a random permutation for each of the `weights`.
fn permutations(n: usize, base: f64, weights: &[f64], rng: &mut Generator) -> Vec<f64> {
    let (mut matrix, mut items) = (vec![base; n * n], Vec::from_iter(0..n));
    for weight in weights {
        items.shuffle(rng);
        items.iter().enumerate().for_each(|(slot, item)| matrix[slot * n + item] += weight);
    }
    matrix
}

pub fn projection(bench: &mut Bench) -> Result<()> {
    for n in bench.sizes(&[20, 100, 500]) {
        let (set, size, count) = (Assignments::new(n, n)?, n as f64, (200 / n).max(2));
        let rng = &mut bench.rng;
        let mixed = vectors(count, n * n, || -rng.random::<f64>() - size.ln());
        let near = (0..count).map(|_| permutations(n, 0.001 / size, &[0.999], rng)).collect();
        let sharp = vectors(count, n * n, || -5.0 * size * rng.random::<f64>());
        let late = sharp.iter().map(|x| projected(&set, &Entropy, x)).collect::<Result<_>>()?;
        let [near, late] = [near, late].map(|points: Vec<Vec<f64>>| {
            let mut step = |w: &f64| w.max(1e-60).ln() - 0.5 * rng.random::<f64>();
            points.iter().map(|w| w.iter().map(&mut step).collect()).collect()
        });
        for (case, thetas) in [("mixed", mixed), ("near a permutation", near), ("late step", late)]
        {
            let (ours, answers) = time_projection(&set, Entropy, &thetas, false)?;
            let weights = map_all(&thetas, f64::exp);
            let peers = bench.python.time("assignment", n, &weights, &answers)?;
            bench.report(
                ("Assignment projection", case, n),
                ours,
                &peers,
                [Some(2.0), Some(1.0)],
            )?;
        }
    }
    Ok(())
}

pub fn birkhoff(bench: &mut Bench) -> Result<()> {
    for n in bench.sizes(&[20, 100]) {
        let (set, rng) = (Assignments::new(n, n)?.with_tolerance(1e-14)?, &mut bench.rng);
        let dense = vectors((100 / n).max(1), n * n, || rng.sample(StandardNormal));
        let dense = dense.iter().map(|x| projected(&set, &Entropy, x)).collect::<Result<_>>()?;
        let mix = |weights: Vec<f64>| {
            let total: f64 = weights.iter().sum();
            permutations(n, 0.0, &weights.iter().map(|w| w / total).collect::<Vec<_>>(), rng)
        };
        let mut fork = Generator::seed_from_u64(n as u64);
        let sparse = vectors(5, 10, || fork.sample(Exp1)).into_iter().map(mix).collect::<Vec<_>>();
        for (case, inputs) in [("dense", dense), ("10 permutations", sparse)] {
            for w in &inputs {
                let mean = set.decompose(w)?.marginals(n * n);
                ensure!(mean.iter().zip(w).all(|(a, b)| (a - b).abs() <= 1e-9), "a wrong mixture");
            }
            let ours = try_time(&inputs, |w| set.decompose(w))?;
            let peers = bench.python.time("birkhoff", n, &inputs, &inputs)?;
            bench.report(("Birkhoff decomposition", case, n), ours, &peers, [None, Some(10.0)])?;
        }
    }
    Ok(())
}
