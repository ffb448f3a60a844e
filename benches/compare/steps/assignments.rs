//! The decomposition of a doubly stochastic matrix into permutations.

use anyhow::{Result, ensure};
use benches::matrices::{dense, sparse};
use learners::prelude::*;

use crate::bench::Bench;
use crate::table::Row;
use crate::timing::try_time;

pub fn birkhoff(bench: &mut Bench) -> Result<()> {
    for n in bench.sizes(&[20, 100]) {
        let set = Assignments::new(n, n)?;
        let rng = &mut bench.rng;
        for (input, matrices) in [("dense", dense(n, rng)?), ("10 permutations", sparse(n, rng))] {
            for w in &matrices {
                let mean = set.decompose(w)?.marginals(n * n);
                ensure!(mean.iter().zip(w).all(|(a, b)| (a - b).abs() <= 1e-9), "a wrong mixture");
            }
            let ours = try_time(&matrices, |w| set.decompose(w))?;
            let peers = bench.python.time("birkhoff", n, &matrices, &matrices)?;
            bench.table.add(
                Row { step: "Birkhoff decomposition", input, size: n },
                ours,
                &peers,
            )?;
        }
    }
    Ok(())
}
