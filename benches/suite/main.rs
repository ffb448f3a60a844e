//! `cargo bench`: times every projection, oracle, sampler and whole round.
//! docs/performance.md lists the groups.

mod group;
mod matrices;
mod projections;
mod rounds;
mod sampling;

use std::time::Duration;

use anyhow::Result;
use criterion::Criterion;

fn main() -> Result<()> {
    // There are hundreds of benchmarks, so each gets about a second. The command line can ask for more.
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_millis(700))
        .nresamples(10_000)
        .configure_from_args();
    projections::every_structure(&mut criterion)?;
    projections::peers_cases(&mut criterion);
    sampling::oracles(&mut criterion);
    sampling::samplers(&mut criterion);
    sampling::decompositions(&mut criterion);
    matrices::spectral(&mut criterion);
    rounds::every_learner(&mut criterion)?;
    rounds::arms(&mut criterion);
    rounds::starts(&mut criterion);
    criterion.final_summary();
    Ok(())
}
