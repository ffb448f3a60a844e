//! The files that the command writes.

#[cfg(unix)]
mod access;
mod changes;
mod combine;
mod results;
mod state;

use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

const ROUTE: &str = "route losses.csv --edges roads.csv --from Home --to Office";
const MINUTES: &str = include_str!("../../example/minutes.csv");

/// A folder that starts with the example's roads.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("roads.csv", include_str!("../../example/roads.csv"));
        folder
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_hedgerow"));
        command.current_dir(&self.0).args(arguments.split(' '));
        command
    }

    /// The standard output, or the error, with `losses` in losses.csv.
    fn run(&self, arguments: &str, losses: &str) -> Result<String, String> {
        self.write("losses.csv", losses);
        let output = self.command(arguments).output().unwrap();
        let [printed, error] =
            [output.stdout, output.stderr].map(|b| String::from_utf8(b).unwrap());
        assert_eq!(output.status.code(), Some(i32::from(!error.is_empty())), "{error}");
        if error.is_empty() { Ok(printed) } else { Err(error) }
    }

    fn report(&self, arguments: &str, losses: &str) -> Value {
        self.run(&format!("{arguments} --json"), losses).unwrap().parse().unwrap()
    }
}
