//! The same checks for online PCA.

use anyhow::{Context, Result, ensure};
use learners::Error;
use learners::bregman::vector::dot;
use learners::prelude::*;
use rand::RngExt;

use super::shape::Generator;
use super::weather::Weather;
use super::{HUGE, Progress, ROUNDING};

pub fn play(rounds: u64, rng: &mut Generator, progress: &Progress) -> Result<()> {
    let n = rng.random_range(2..8);
    let k = rng.random_range(1..n);
    let (mut pca, mut weather) = (OnlinePca::new(n, k)?, Weather::new(n, true, rounds, rng));
    weather.wild = rng.random();
    let (mut loss, mut size) = (0.0, 0.0);
    for _ in 0..rounds {
        let basis = pca.sample(rng)?;
        let orthonormal =
            |i: usize, j: usize| (dot(basis[i], basis[j]) - f64::from(i == j)).abs() < 1e-9;
        ensure!(
            basis.len() == k && (0..k * k).all(|i| orthonormal(i / k, i % k)),
            "no subspace: {basis:?}"
        );
        // The loss is a square.
        let mut x: Vec<_> = weather.next().iter().map(|x| x.abs().sqrt().copysign(*x)).collect();
        match pca.update(&x) {
            Err(Error::Overflow) if size + dot(&x, &x) > HUGE => progress.count(false),
            round => {
                (loss, size) =
                    (loss + round.context("a good vector was refused")?, size + dot(&x, &x));
                progress.count(true);
            }
        }
        let (regret, limit) =
            (loss - pca.best_loss(), pca.guarantee().bound().context("no guarantee")?);
        ensure!(
            regret <= limit + ROUNDING * size,
            "broken guarantee: the regret is {regret:e}, above {limit:e}"
        );
        if rng.random_range(0..rounds) < 4 {
            let saved = pca.save()?;
            x[n - 1] = [f64::NAN, f64::INFINITY, 1e200][rng.random_range(0..3)];
            ensure!(
                pca.update(&x).is_err() && pca.save()? == saved,
                "a bad vector changed the state: {x:?}"
            );
            let restored = OnlinePca::new(n, k)?.restore(&saved).context("after saving")?;
            ensure!(restored.components() == pca.components(), "after saving: the subspace moved");
            pca = restored;
        }
    }
    Ok(())
}
