//! A round on Bernoulli arms: the middle one pays 0.8, and the others 0.4.

use anyhow::{Result, ensure};
use learners::prelude::*;
use rand::RngExt;
use rand_distr::weighted::WeightedTreeIndex;

use super::{Bench, Peer};
use crate::shapes::Generator;
use crate::timing::try_time;

const SIZES: [usize; 3] = [10, 1000, 100_000];

fn loss(arm: usize, d: usize, rng: &mut Generator) -> f64 {
    f64::from(rng.random::<f64>() > if arm == d / 2 { 0.8 } else { 0.4 })
}

/// The time of a round. `start` makes a player of d arms, which on 10 must find the best.
fn time<P: FnMut(&mut Generator) -> Result<usize>>(
    d: usize,
    rng: &mut Generator,
    start: impl Fn(usize) -> Result<P>,
) -> Result<f64> {
    let mut play = start(10)?;
    let arms = (0..10_000).map(|_| play(rng)).collect::<Result<Vec<_>>>()?;
    let best = arms[5000..].iter().filter(|&&arm| arm == 5).count();
    ensure!(best > 2500, "a bandit did not find the best arm");
    let mut play = start(d)?;
    try_time(&[(); 20], |()| play(rng))
}

fn player(mut learner: impl SemiBandit, d: usize) -> impl FnMut(&mut Generator) -> Result<usize> {
    move |rng| {
        let decision = learner.decide(rng)?;
        let arm = decision.components()[0];
        learner.observe(decision, &[loss(arm, d, rng)])?;
        Ok(arm)
    }
}

fn options() -> Options {
    Options::default().range(0.0..=1.0)
}

pub fn exp3_round(bench: &mut Bench) -> Result<()> {
    for d in bench.sizes(&SIZES) {
        let rng = &mut bench.rng;
        let ours = time(d, rng, |d| Ok(player(exp3(Simplex::new(d)?, options())?, d)))?;
        let muxer = time(d, rng, |d| {
            let names: Vec<String> = (0..d).map(|arm| arm.to_string()).collect();
            let config = muxer::Exp3IxConfig { horizon: 10_000, ..Default::default() };
            let mut policy = muxer::Exp3Ix::new(config);
            Ok(move |rng: &mut Generator| {
                let name = policy.select(&names).unwrap_or(&names[0]);
                let arm = name.parse()?;
                policy.update_reward(name, 1.0 - loss(arm, d, rng));
                Ok(arm)
            })
        })?;
        let tree = time(d, rng, |d| {
            let mut tree = WeightedTreeIndex::new(vec![1.0; d])?;
            // A draw and a change alone: no importance weights, no exponential and no checks.
            Ok(move |rng: &mut Generator| {
                let arm = tree.try_sample(rng)?;
                tree.update(arm, 1.0 + f64::from(arm == d / 2) * 30.0 - 0.5 * loss(arm, d, rng))?;
                Ok(arm)
            })
        })?;
        let mut peers = bench.python.time("exp3", d, &[], &[])?;
        peers.extend([Peer::new("muxer", true, muxer), Peer::new("bare sum tree", false, tree)]);
        // 2 at 10 arms, 40 at 1,000 and 1,000 at 100,000, and geometric in between.
        let steps = (d as f64 / 10.0).log(100.0);
        let target = 2.0 * 20f64.powf(steps.min(1.0)) * 25f64.powf((steps - 1.0).max(0.0));
        let targets = [Some(target), (d >= 1000).then_some(0.5)];
        bench.report(("Exp3 round", "Bernoulli", d), ours, &peers, targets)?;
    }
    Ok(())
}

pub fn tsallis_round(bench: &mut Bench) -> Result<()> {
    for d in bench.sizes(&SIZES) {
        let start = |d| Ok(player(tsallis(Simplex::new(d)?, options())?, d));
        let ours = time(d, &mut bench.rng, start)?;
        let peers = bench.python.time("tsallis", d, &[], &[])?;
        bench.report(("Tsallis-INF round", "Bernoulli", d), ours, &peers, [None, Some(3.0)])?;
    }
    Ok(())
}
