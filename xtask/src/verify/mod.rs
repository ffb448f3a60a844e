//! `cargo xtask verify-bounds`.

mod arenas;
mod full;
mod mutants;
mod partial;
mod pca;
mod report;
mod rivals;
mod row;
mod studies;
mod tracking;

use anyhow::{Result, ensure};
use indicatif::ProgressBar;
use rayon::prelude::*;

use self::row::{Played, Row};

#[derive(clap::Args)]
pub struct Arguments {
    /// The seed of the coins and of the learners' draws
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,
    /// Run only the cases whose learner, structure, feedback or adversary contains this
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Print every case, as a JSON array
    #[arg(long)]
    json: bool,
    /// Run broken learners instead, and succeed only if each is caught
    #[arg(long)]
    mutants: bool,
    /// Rewrite docs/verified.md and its figure from this run
    #[arg(long, conflicts_with_all = ["filter", "mutants", "seed"])]
    write_docs: bool,
}

/// Runs the checks, and tells whether all went as they should.
pub fn run(arguments: &Arguments) -> Result<bool> {
    let mut rows = match arguments.mutants {
        true => mutants::rows()?,
        false => [full::rows()?, rivals::rows()?, tracking::rows()?, partial::rows()?]
            .into_iter()
            .flatten()
            .collect(),
    };
    let whole = !arguments.mutants && arguments.filter.is_none();
    let in_table = rows.len();
    rows.extend(if whole { studies::rows()? } else { Vec::new() });
    let random = rows.iter().flat_map(|row| &row.cases).filter(|case| case.games > 1).count();
    ensure!(random <= 1000, "{random} random cases are too many for the false alarm rate");
    let text = arguments.filter.as_deref().unwrap_or_default();
    for Row { label, cases } in &mut rows {
        cases.retain(|case| label.matches(case.adversary.as_str(), text));
    }

    let progress = ProgressBar::new(rows.iter().map(|row| row.cases.len() as u64).sum());
    let mut played: Vec<Played> = rows
        .into_par_iter()
        .with_max_len(1)
        .map(|row| row.play(arguments.seed, &progress))
        .collect();
    progress.finish_and_clear();
    let studied = played.split_off(in_table);
    played.extend((!arguments.mutants).then(|| pca::play(arguments.seed, text)));
    played.retain(|row| !row.scores.is_empty());
    ensure!(!played.is_empty(), "no case matches {text:?}");
    if arguments.mutants {
        report::print(&if arguments.json {
            report::json(&played)?
        } else {
            report::mutants(&played)
        })?;
        return Ok(played.iter().all(|row| row.fault().is_some()));
    }

    let folder = crate::root().join("target/verify-bounds");
    report::draw(&played, &folder)?;
    let mut tables = report::table(&played);
    let mut studies_hold = true;
    if whole {
        let findings = studies::conclude(&studied)?;
        tables += &findings.text;
        studies_hold = findings.hold;
        std::fs::write(folder.join("rivals.svg"), &findings.figure)?;
        if arguments.write_docs {
            std::fs::write(
                crate::root().join("docs/verified.md"),
                format!("{DOCS_HEADING}{tables}\n"),
            )?;
            std::fs::write(crate::root().join("docs/rivals.svg"), &findings.figure)?;
        }
    }
    played.extend(studied);
    let scores = || played.iter().flat_map(|row| &row.scores);
    let failed = scores().filter(|score| score.outcome.fault.is_some()).count();
    let summary = format!("{tables}\n\n{} passed, {failed} failed", scores().count() - failed);
    report::print(&if arguments.json { report::json(&played)? } else { summary })?;
    eprintln!("The charts are in {}", folder.display());
    Ok(failed == 0 && studies_hold)
}

const DOCS_HEADING: &str = "# Verified bounds

Written by `cargo xtask verify-bounds --write-docs`. Each row shows the adversary that came closest to
the bound, on simulated losses. [bounds.md](bounds.md) says what is checked.

";
