//! Project chores, run as `cargo xtask`.

mod soak;
mod verify;

use std::path::Path;
use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "Hedgerow's project chores")]
enum Task {
    /// Play every learner on every structure against adversaries, and check its regret bound
    VerifyBounds(verify::Arguments),
    /// Drive every learner on random awkward instances, and check all that it promises
    Soak(soak::Arguments),
}

fn main() -> anyhow::Result<ExitCode> {
    let passed = match Task::parse() {
        Task::VerifyBounds(arguments) => verify::run(&arguments)?,
        Task::Soak(arguments) => soak::run(&arguments),
    };
    Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The workspace's folder.
fn root() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().unwrap_or(xtask)
}
