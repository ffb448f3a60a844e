//! Whole rounds through Rust, the command and Python, each in a process of its own.

mod interfaces;
mod job;

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;
use arena::{Feedback, Name};
use rand::RngExt;
use rand::seq::index::sample;
use tempfile::TempDir;

use self::interfaces::Outcome;
pub use self::job::Job;
use self::job::Kind;
use crate::shapes::{Generator, connected, grid, roads};
use crate::timing::digits;

type Pairs = Vec<(usize, usize)>;
/// The number of components and the pairs of a problem, from its size.
type Shape = fn(usize, &mut Generator) -> (usize, Pairs);

fn counted(pairs: Pairs) -> (usize, Pairs) {
    (pairs.len(), pairs)
}

/// Concepts of 5 components out of 50.
fn list(concepts: usize, rng: &mut Generator) -> (usize, Pairs) {
    let concept = |k| sample(rng, 50, 5).into_iter().map(move |i| (k, i));
    (50, (0..concepts).flat_map(concept).collect())
}

/// The sizes are small, a tenth of large, and large.
const FAMILIES: [(&str, Kind, [usize; 3], Shape); 8] = [
    ("One expert of 100, and of 1e7", Kind::Experts, [100, 1_000_000, 10_000_000], |d, _| {
        (d, vec![])
    }),
    ("m-sets: a tenth of 100, and of 1e6", Kind::Sets, [100, 100_000, 1_000_000], |d, _| {
        (d, vec![])
    }),
    ("A grid: 10 × 10, and 300 × 300", Kind::Routes, [10, 95, 300], |side, _| {
        counted(grid(side))
    }),
    ("Two-way roads: 300 edges, and 40,000", Kind::Routes, [10, 36, 113], |n, rng| {
        counted(roads(n, rng))
    }),
    ("An assignment: 20 × 20, and 500 × 500", Kind::Assignment, [20, 158, 500], |n, _| {
        (n * n, vec![])
    }),
    ("A tree: 20 nodes, and 1,000", Kind::Tree, [20, 100, 1000], |n, rng| {
        counted(connected(n, rng))
    }),
    ("A list: 100 concepts, and 10,000", Kind::List, [100, 1000, 10_000], list),
    ("PCA: 20 dimensions, and 500", Kind::Pca, [20, 50, 500], |n, _| (n, vec![])),
];

const HEADER: &str = "\
| Learner | Small: Rust | Command | Python | Large: Rust | Growth | Command | Python | Peak MB |
|---|--:|--:|--:|--:|--:|--:|--:|--:|";

/// A problem's files. Nothing large stays in memory, since a child's peak starts at its parent's.
struct Problem {
    job: Job,
    pairs: Pairs,
    _folder: TempDir,
}

impl Problem {
    fn new(kind: Kind, (d, pairs): (usize, Pairs), rng: &mut Generator) -> Result<Self> {
        let folder = TempDir::new()?;
        std::fs::write(folder.path().join("pairs.json"), serde_json::to_vec(&pairs)?)?;
        let mut losses = BufWriter::new(File::create(folder.path().join("losses"))?);
        for _ in 0..d * (200_000 / d).clamp(3, 1000) {
            losses.write_all(&rng.random::<f64>().to_ne_bytes())?;
        }
        losses.flush()?;
        let (learner, feedback) = ("online-pca".into(), "full".into());
        let job = Job { kind, d, folder: folder.path().into(), learner, feedback };
        Ok(Self { job, pairs, _folder: folder })
    }

    /// Every learner that suits it, with its feedback.
    fn learners(&self) -> Result<Vec<(&'static str, Feedback)>> {
        let Some(structure) = self.job.structure(&self.pairs)? else {
            return Ok(vec![("online-pca", Feedback::Full)]);
        };
        let all =
            Feedback::ALL.into_iter().flat_map(|feedback| Name::ALL.map(|name| (name, feedback)));
        let suited = all.filter(|&(name, feedback)| {
            name.suits(&structure, feedback) && (feedback != Feedback::Bandit || name == Name::Exp2)
        });
        Ok(suited.map(|(name, feedback)| (name.as_str(), feedback)).collect())
    }
}

pub fn table(filter: &str, python: &Path, mut rng: Generator) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    let mut emit = |line: String| {
        println!("{line}");
        lines.push(line);
    };
    emit(HEADER.into());
    for (title, kind, sizes, shape) in FAMILIES.into_iter().filter(|f| f.0.contains(filter)) {
        emit(format!("| **{title}** |"));
        let [small, tenth, large] =
            sizes.map(|size| Problem::new(kind, shape(size, &mut rng), &mut rng));
        let problems = [small?, tenth?, large?];
        for (learner, feedback) in problems[0].learners()? {
            let (learner, feedback) = (learner.to_string(), feedback.as_str().to_string());
            let label = if feedback == "full" { String::new() } else { format!(", {feedback}") };
            let [small, tenth, large] = problems.each_ref().map(|problem| {
                let (learner, feedback) = (learner.clone(), feedback.clone());
                (Job { learner, feedback, ..problem.job.clone() }, &problem.pairs)
            });
            let [a, b, c] = interfaces::all(&small.0, small.1, python)?;
            let [d, e, f] = interfaces::all(&large.0, large.1, python)?;
            let growth = match (&d, interfaces::rust(&tenth.0)?.0) {
                (Outcome::Timed { seconds, .. }, Outcome::Timed { seconds: before, .. }) => {
                    digits(seconds / before)
                }
                _ => String::new(),
            };
            let peak = [&d, &e, &f].map(Outcome::megabytes).join(" / ");
            emit(format!(
                "| `{learner}`{label} | {a} | {b} | {c} | {d} | {growth} | {e} | {f} | {peak} |"
            ));
        }
    }
    Ok(lines)
}
