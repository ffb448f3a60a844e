//! The `hedgerow` command: it reads users' files, lets the libraries play, and prints the result.

mod arguments;
mod input;
mod problem;
mod report;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};
use arena::{Hindsight, Run, Settings};
use clap::Parser;

use crate::arguments::Arguments;
use crate::problem::Problem;
use crate::report::Report;

fn main() -> ExitCode {
    match run(&Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: &Arguments) -> Result<()> {
    let (problem, mut losses) = Problem::open(&arguments.choice, &arguments.reading)?;
    let mut hindsight = Hindsight::new(problem.structure.clone());
    let mut runs = Vec::new();
    for name in arguments.learners() {
        let player = name.build(&problem.structure, &Settings::default()).context(name)?;
        runs.push((name, Run::new(player, arguments.seed)));
    }

    let (mut row, mut round) = (Vec::new(), Vec::new());
    while losses.read_row(&mut row)? {
        problem.spread(&row, &mut round);
        for (_, run) in &mut runs {
            run.play(&round).map_err(|error| losses.blame(error, &problem.columns))?;
        }
        hindsight.record(&round)?;
    }

    let report = Report::new(&problem, &losses, &hindsight, &mut runs)?;
    let text =
        if arguments.json { serde_json::to_string_pretty(&report)? } else { report.to_string() };
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}
