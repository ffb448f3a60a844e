//! `cargo xtask compare`: times Hedgerow and its peers in one run.

mod python;
mod rounds;
mod shapes;
mod steps;
mod timing;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Parser;
use clap::builder::PossibleValuesParser;
use learners::prelude::*;

use crate::python::Python;
use crate::steps::{Bench, SUITES};

/// Time each step beside its fastest peers, or whole rounds through each interface
#[derive(Parser)]
#[command(bin_name = "cargo xtask compare")]
struct Arguments {
    /// The steps to time; all by default
    #[arg(value_parser = PossibleValuesParser::new(SUITES.map(|suite| suite.0)))]
    steps: Vec<String>,
    /// Time whole rounds instead, on the structures whose name has this text
    #[arg(long, value_name = "TEXT", num_args = 0..=1, default_missing_value = "")]
    rounds: Option<String>,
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
    /// Play one job of the rounds, in a process of its own
    #[arg(long, hide = true)]
    job: Option<String>,
}

fn main() -> Result<()> {
    let Arguments { steps, rounds, python, seed, between, write_docs, job } = Arguments::parse();
    if let Some(job) = job {
        return serde_json::from_str::<rounds::Job>(&job)?.play();
    }
    let rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let (name, lines) = if let Some(filter) = rounds {
        anyhow::ensure!(filter.is_empty() || !write_docs, "the docs need every structure");
        ("rounds", rounds::table(&filter, &python, rng)?)
    } else {
        println!("{}", steps::HEADER);
        let (python, lines) = (Python::start(&python)?, vec![steps::HEADER.into()]);
        let mut bench = Bench { python, rng, between, lines };
        let asked = |name: &str| steps.is_empty() || steps.iter().any(|step| step == name);
        SUITES.iter().filter(|suite| asked(suite.0)).try_for_each(|suite| suite.1(&mut bench))?;
        ("steps", bench.lines)
    };
    if write_docs { write_table(name, &lines) } else { Ok(()) }
}

/// Replaces what stands between the table's two markers.
fn write_table(name: &str, lines: &[String]) -> Result<()> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/performance.md");
    let (page, marker) = (std::fs::read_to_string(&path)?, format!("<!-- {name} -->"));
    let (before, rest) = page.split_once(&marker).context("no marker")?;
    let (_, after) = rest.split_once(&marker).context("no closing marker")?;
    let table = lines.join("\n");
    Ok(std::fs::write(&path, format!("{before}{marker}\n\n{table}\n\n{marker}{after}"))?)
}
