//! Project chores, run as `cargo xtask`.

mod changes;
mod soak;
mod verify;

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, ExitCode};

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "Hedgerow's project chores")]
enum Task {
    /// Play every learner on every structure against adversaries, and check its regret bound
    VerifyBounds(verify::Arguments),
    /// Drive every learner on random awkward instances, and check all that it promises
    Soak(soak::Arguments),
    /// Time each step beside its fastest peers
    #[command(disable_help_flag = true)]
    Compare {
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
}

fn main() -> anyhow::Result<ExitCode> {
    let passed = match Task::parse() {
        Task::VerifyBounds(arguments) => verify::run(&arguments)?,
        Task::Soak(arguments) => soak::run(&arguments),
        Task::Compare { arguments } => compare(&arguments)?,
    };
    Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Runs the `benches` package, so that the other chores need not build the peers.
fn compare(arguments: &[OsString]) -> anyhow::Result<bool> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args([
        "run",
        "--quiet",
        "--release",
        "--package",
        "benches",
        "--features",
        "peers",
        "--",
    ]);
    Ok(cargo.args(arguments).status()?.success())
}

/// The workspace's folder.
fn root() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().unwrap_or(xtask)
}
