//! Prints the result and the progress.

use std::io::{self, ErrorKind, Write};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};

/// Prints the result. A reader that has left is no failure.
pub fn print(text: &str) -> Result<()> {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot print the result"),
    }
}

/// A count of rounds on standard error, if that is a terminal. Dropping it clears it.
pub fn progress(verb: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{human_pos} rounds {msg} in {elapsed}");
    let style = style.unwrap_or_else(|_| ProgressStyle::default_spinner());
    ProgressBar::no_length().with_style(style).with_message(verb)
}
