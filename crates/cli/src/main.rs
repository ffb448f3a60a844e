//! The `hedgerow` command: it reads users' files, lets the libraries play, and prints the result.

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;
use command::{Arguments, printable, run};

fn main() -> ExitCode {
    match run(&Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let message = printable(&format!("{error:#}"));
            // Unlike eprintln, this does not panic on a closed pipe.
            _ = writeln!(std::io::stderr(), "error: {message}");
            ExitCode::FAILURE
        }
    }
}
