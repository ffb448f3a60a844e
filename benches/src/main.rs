//! `cargo xtask compare`: times Hedgerow and its peers in one run.

mod python;
mod shapes;
mod steps;
mod timing;

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;
use learners::prelude::*;

use crate::python::Python;
use crate::steps::{Bench, SUITES};

#[derive(Parser)]
#[command(bin_name = "cargo xtask compare")]
struct Arguments {
    suites: Vec<String>,
    #[arg(long, default_value = "python3")]
    python: PathBuf,
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[arg(long)]
    between: bool,
}

fn main() -> Result<()> {
    let Arguments { suites, python, seed, between } = Arguments::parse();
    let rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut bench = Bench { python: Python::start(&python)?, rng, between, lines: Vec::new() };
    println!("{}", steps::HEADER);
    for (name, suite) in SUITES {
        if suites.is_empty() || suites.iter().any(|suite| suite == name) {
            suite(&mut bench)?;
        }
    }
    Ok(())
}
