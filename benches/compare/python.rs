//! Talks to python/peers.py: a line of JSON each way, and the numbers in files.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result};
use serde_json::json;
use tempfile::TempDir;

use crate::peer::Peer;

pub struct Python {
    child: Child,
    replies: BufReader<ChildStdout>,
    folder: TempDir,
}

/// The command that runs the peers on one thread.
fn script(interpreter: &Path) -> Command {
    let mut command = Command::new(interpreter);
    command.arg("-B").arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("python/peers.py"));
    command.envs(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"].map(|name| (name, "1")));
    // These would force an older, slower kernel on the peers.
    command.env_remove("OPENBLAS_CORETYPE").env_remove("OPENBLAS_L2_SIZE");
    command
}

fn write_floats(path: &Path, rows: &[Vec<f64>]) -> Result<()> {
    let bytes: Vec<u8> = rows.iter().flatten().flat_map(|x| x.to_ne_bytes()).collect();
    Ok(std::fs::write(path, bytes)?)
}

impl Python {
    pub fn start(interpreter: &Path) -> Result<Self> {
        let mut command = script(interpreter);
        let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = child.with_context(|| format!("cannot run {}", interpreter.display()))?;
        let replies = BufReader::new(child.stdout.take().context("no pipe")?);
        Ok(Self { child, replies, folder: TempDir::new()? })
    }

    /// Times the peers of a step on our `inputs`, and compares their answers with ours.
    pub fn time(
        &mut self,
        step: &str,
        size: usize,
        inputs: &[Vec<f64>],
        answers: &[Vec<f64>],
    ) -> Result<Vec<Peer>> {
        let folder = self.folder.path();
        write_floats(&folder.join("inputs"), inputs)?;
        write_floats(&folder.join("answers"), answers)?;
        let request = json!({"step": step, "size": size, "count": inputs.len(), "folder": folder});
        writeln!(self.child.stdin.as_ref().context("no pipe")?, "{request}")?;
        let mut reply = String::new();
        self.replies.read_line(&mut reply)?;
        serde_json::from_str(&reply)
            .context("the Python peers stopped: install benches/python/requirements.txt")
    }
}
