//! A round on the arms of `benches::arms`.

use anyhow::{Result, ensure};
use benches::arms::{SIZES, exp3_player, loss, tsallis_player};
use benches::random::Generator;
use rand_distr::weighted::WeightedTreeIndex;

use crate::bench::Bench;
use crate::peer::Peer;
use crate::table::Row;
use crate::timing::try_time;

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

pub fn exp3_round(bench: &mut Bench) -> Result<()> {
    for d in bench.sizes(&SIZES) {
        let rng = &mut bench.rng;
        let ours = time(d, rng, exp3_player)?;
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
        peers.extend([Peer::library("muxer", muxer), Peer::recipe("bare sum tree", tree)]);
        bench.table.add(Row { step: "Exp3 round", input: "Bernoulli", size: d }, ours, &peers)?;
    }
    Ok(())
}

pub fn tsallis_round(bench: &mut Bench) -> Result<()> {
    for d in bench.sizes(&SIZES) {
        let ours = time(d, &mut bench.rng, tsallis_player)?;
        let peers = bench.python.time("tsallis", d, &[], &[])?;
        bench.table.add(
            Row { step: "Tsallis-INF round", input: "Bernoulli", size: d },
            ours,
            &peers,
        )?;
    }
    Ok(())
}
