//! `cargo xtask compare`: times Hedgerow and its peers in one run.

mod bench;
mod peer;
mod python;
mod steps;
mod table;
mod timing;

use std::path::PathBuf;

use anyhow::Result;
use benches::random::Generator;
use clap::Parser;
use clap::builder::PossibleValuesParser;
use learners::prelude::*;

use crate::bench::Bench;
use crate::python::Python;
use crate::steps::SUITES;
use crate::table::Table;

/// Time each step beside its fastest peers
#[derive(Parser)]
#[command(bin_name = "cargo xtask compare")]
struct Arguments {
    /// The steps to time; all by default
    #[arg(value_parser = PossibleValuesParser::new(SUITES.map(|(name, _)| name)))]
    steps: Vec<String>,
    /// A Python that has the packages of benches/python/requirements.txt
    #[arg(long, default_value = "python3")]
    python: PathBuf,
    /// The seed of the inputs
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Take the sizes between the usual ones
    #[arg(long)]
    between: bool,
    /// Write the table into docs/performance.md
    #[arg(long, conflicts_with_all = ["steps", "between"])]
    write_docs: bool,
}

fn main() -> Result<()> {
    let Arguments { steps, python, seed, between, write_docs } = Arguments::parse();
    let mut bench = Bench {
        python: Python::start(&python)?,
        rng: Generator::seed_from_u64(seed),
        between,
        table: Table::start(),
    };
    for (name, suite) in SUITES {
        if steps.is_empty() || steps.iter().any(|step| step == name) {
            suite(&mut bench)?;
        }
    }
    if write_docs {
        bench.table.write_docs()?;
    }
    Ok(())
}
