//! Runs a job through each interface, and measures the process.

use std::fs::File;
use std::io::{BufWriter, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

use super::job::{Job, Kind};
use crate::timing::spell;

/// The seconds after which a process is stopped.
const PATIENCE: &str = "60";
/// The most cells that the command is given to read, beyond its first rows.
const CELLS: usize = 8_000_000;

#[derive(Clone)]
pub enum Outcome {
    Timed {
        seconds: f64,
        bytes: u64,
    },
    /// The problem is past a stated limit.
    Refused,
    Stopped,
    /// The interface does not have it.
    Absent,
}

impl Outcome {
    pub fn megabytes(&self) -> String {
        if let Self::Timed { bytes, .. } = self {
            (bytes / 1_000_000).to_string()
        } else {
            "–".into()
        }
    }
}

impl std::fmt::Display for Outcome {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Timed { seconds, .. } => f.write_str(&spell(*seconds)),
            Self::Refused => f.write_str("refused"),
            Self::Stopped => f.write_str("stopped"),
            Self::Absent => f.write_str("–"),
        }
    }
}

/// The process's whole CPU time, and what it printed.
fn run(command: &Command) -> Result<(Outcome, String)> {
    let mut limited = Command::new("timeout");
    limited.arg(PATIENCE).arg(command.get_program()).args(command.get_args());
    limited.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let mut child = limited.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let (mut output, mut message) = Default::default();
    child.stdout.take().context("no pipe")?.read_to_string(&mut output)?;
    child.stderr.take().context("no pipe")?.read_to_string(&mut message)?;
    let wait4::ResUse { status, rusage } = child.wait4()?;
    let seconds = (rusage.utime + rusage.stime).as_secs_f64();
    let outcome = match status.code() {
        Some(0) => Outcome::Timed { seconds, bytes: rusage.maxrss },
        Some(124) => Outcome::Stopped,
        _ => {
            let limit =
                ["must be at most", "the limit"].iter().any(|words| message.contains(words));
            ensure!(limit, "{command:?} failed: {message}");
            eprintln!("refused: {}", message.lines().next().unwrap_or_default());
            Outcome::Refused
        }
    };
    Ok((outcome, output))
}

/// The same for a process that times itself. It tells how many rounds it played.
fn self_timed(command: &Command) -> Result<(Outcome, usize)> {
    match run(command)? {
        (Outcome::Timed { bytes, .. }, output) => {
            let (rounds, seconds) = output.trim().split_once(' ').context("no time was printed")?;
            Ok((Outcome::Timed { seconds: seconds.parse()?, bytes }, rounds.parse()?))
        }
        (outcome, _) => Ok((outcome, 0)),
    }
}

pub fn rust(job: &Job) -> Result<(Outcome, usize)> {
    self_timed(Command::new(std::env::current_exe()?).arg("--job").arg(serde_json::to_string(job)?))
}

/// Through Rust, the command and Python, for as many rounds as Rust played.
pub fn all(job: &Job, pairs: &[(usize, usize)], python: &Path) -> Result<[Outcome; 3]> {
    let (in_rust, rounds) = rust(job)?;
    if rounds == 0 {
        return Ok([in_rust, Outcome::Absent, Outcome::Absent]);
    }
    let mut script = crate::python::script(python, "rounds.py");
    let in_python = self_timed(script.arg(serde_json::to_string(job)?).arg(rounds.to_string()))?.0;
    let rows = rounds.min(CELLS / job.d).max(3);
    // The difference leaves out the start, and the first row with it.
    let in_command = match (command(job, pairs, 1)?, command(job, pairs, 1 + rows)?) {
        (Outcome::Timed { seconds: start, .. }, Outcome::Timed { seconds, bytes }) => {
            Outcome::Timed { seconds: (seconds - start).max(0.0) / rows as f64, bytes }
        }
        (_, outcome) => outcome,
    };
    Ok([in_rust, in_command, in_python])
}

fn command(job: &Job, pairs: &[(usize, usize)], rows: usize) -> Result<Outcome> {
    let (d, n, path) = (job.d, job.d.isqrt(), |name: &str| job.folder.join(name));
    let target = pairs.iter().map(|&(a, b)| a.max(b)).max().unwrap_or(0);
    let task = match job.kind {
        Kind::Experts => "experts".into(),
        Kind::Sets => format!("subset -m {}", d / 10),
        Kind::Routes => format!("route --from n0 --to n{target} --edges"),
        Kind::Assignment => "assign --pairs".into(),
        Kind::Tree => "tree --edges".into(),
        Kind::List => return Ok(Outcome::Absent),
        Kind::Pca => "pca -k 2".into(),
    };
    let mut command = Command::new(std::env::current_exe()?.with_file_name("hedgerow"));
    command.args(task.split(' '));
    if matches!(job.kind, Kind::Routes | Kind::Assignment | Kind::Tree) {
        let mut edges = BufWriter::new(File::create(path("edges.csv"))?);
        writeln!(edges, "name,from,to")?;
        for i in 0..d {
            let (from, to) = pairs.get(i).copied().unwrap_or((n + i % n, i / n));
            writeln!(edges, "c{i},n{from},n{to}")?;
        }
        edges.flush()?;
        command.arg(path("edges.csv"));
    }
    let losses = path(&format!("losses-{rows}.csv"));
    if !losses.exists() {
        write_losses(&path("losses"), &losses, d, rows)?;
    }
    command.arg(losses);
    if job.kind != Kind::Pca {
        command.args(["--learner", &job.learner, "--feedback", &job.feedback, "--range", "0..1"]);
        command.args((job.learner == "exp3-ix").then_some("--horizon=10000"));
        // Otherwise it would not draw decisions.
        command.arg("--decisions").arg(path("decisions.csv"));
    }
    Ok(run(&command)?.0)
}

/// Cycles through the binary `source`, and writes each loss with four decimals.
fn write_losses(source: &Path, path: &Path, d: usize, rows: usize) -> Result<()> {
    let open = || File::open(source).map(std::io::BufReader::new);
    let (mut source, mut file, mut bytes) = (open()?, BufWriter::new(File::create(path)?), [0; 8]);
    let end = |i: usize| if (i + 1).is_multiple_of(d) { '\n' } else { ',' };
    (0..d).try_for_each(|i| write!(file, "c{i}{}", end(i)))?;
    for i in 0..rows * d {
        if source.read_exact(&mut bytes).is_err() {
            source = open()?;
            source.read_exact(&mut bytes)?;
        }
        write!(file, "{:.4}{}", f64::from_ne_bytes(bytes), end(i))?;
    }
    Ok(file.flush()?)
}
