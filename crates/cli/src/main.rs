//! The `hedgerow` command: it reads users' files, lets the libraries play, and prints the result.

mod arguments;
mod input;
mod problem;
mod report;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use arena::{Hindsight, Run, Settings};
use clap::Parser;

use crate::arguments::Arguments;
use crate::input::Losses;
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
    let mut losses = Losses::open(arguments.choice.losses())?;
    let structure = problem::structure(&arguments.choice, losses.names())?;
    let mut hindsight = Hindsight::new(structure.clone());
    let mut runs = Vec::new();
    for name in arguments.learners() {
        let player = name.build(&structure, &Settings::default()).context(name)?;
        runs.push((name, Run::new(player, arguments.seed)));
    }

    let mut row = Vec::new();
    while losses.read_row(&mut row)? {
        for (_, run) in &mut runs {
            run.play(&row).map_err(|error| losses.blame(error))?;
        }
        hindsight.record(&row)?;
    }
    ensure!(
        hindsight.rounds() > 0,
        "{} has no rows of losses",
        arguments.choice.losses().display()
    );

    let report = Report::new(losses.names(), &hindsight, &mut runs)?;
    let text =
        if arguments.json { serde_json::to_string_pretty(&report)? } else { report.to_string() };
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}
