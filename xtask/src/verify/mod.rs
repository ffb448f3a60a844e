//! `cargo xtask verify-bounds`.

mod arenas;
mod auto;
mod changing;
mod combining;
mod full;
mod hazards;
mod mutants;
mod partial;
mod pca;
mod report;
mod rivals;
mod row;
mod semi_auto;
mod studies;
mod tracking;

use anyhow::{Context, Result, ensure};
use arena::Structure;
use arena::verify::Case;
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
    /// Run every case and the studies of growth, which takes a few minutes
    #[arg(long)]
    thorough: bool,
    /// Run broken learners instead, and succeed only if each is caught
    #[arg(long)]
    mutants: bool,
    /// Rewrite the table and the figure of docs/bounds.md, if a thorough run passes
    #[arg(long, conflicts_with_all = ["filter", "mutants", "seed"])]
    write_docs: bool,
}

/// Runs the checks, and tells whether all went as they should.
pub fn run(arguments: &Arguments) -> Result<bool> {
    let mut rows = match arguments.mutants {
        true => mutants::rows()?,
        false => {
            [auto::rows()?, full::rows()?, rivals::rows()?, tracking::rows()?, partial::rows()?]
                .into_iter()
                .flatten()
                .collect()
        }
    };
    let thorough = arguments.thorough || arguments.write_docs;
    let whole = thorough && !arguments.mutants && arguments.filter.is_none();
    let in_table = rows.len();
    rows.extend(if whole { studies::rows()? } else { Vec::new() });
    let random = rows.iter().flat_map(|row| &row.cases).filter(|case| case.games > 1).count();
    ensure!(random <= 1000, "{random} random cases are too many for the false alarm rate");
    let text = arguments.filter.as_deref().unwrap_or_default();
    for Row { label, cases } in &mut rows {
        cases.retain(|case| label.matches(case.adversary.as_str(), text));
        if !(thorough || arguments.mutants || arguments.filter.is_some()) {
            cases.retain(is_quick);
        }
    }

    let progress = ProgressBar::new(rows.iter().map(|row| row.cases.len() as u64).sum());
    let mut played: Vec<Played> = rows
        .into_par_iter()
        .with_max_len(1)
        .map(|row| row.play(arguments.seed, &progress))
        .collect();
    progress.finish_and_clear();
    let studied = played.split_off(in_table);
    if arguments.mutants {
        played.push(combining::mutant(arguments.seed, text)?);
    } else {
        played.extend(combining::play(arguments.seed, text));
        played.push(pca::play(arguments.seed, text));
        played.extend(changing::play(arguments.seed, text, thorough));
        played.extend(hazards::play(arguments.seed, text, thorough)?);
    }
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
    let (mut tables, theorems) = (report::table(&played), report::theorems(&played));
    let findings = whole.then(|| studies::conclude(&studied)).transpose()?;
    played.extend(studied);
    let scores = || played.iter().flat_map(|row| &row.scores);
    let failed = scores().filter(|score| score.outcome.fault.is_some()).count();
    let passed = failed == 0 && findings.as_ref().is_none_or(|findings| findings.hold);
    if let Some(findings) = findings {
        tables += &findings.text;
        std::fs::write(folder.join("rivals.svg"), &findings.figure)?;
        if arguments.write_docs && passed {
            write_docs(&theorems, &findings.figure)?;
        }
    }
    let summary = format!("{tables}\n\n{} passed, {failed} failed", scores().count() - failed);
    report::print(&if arguments.json { report::json(&played)? } else { summary })?;
    eprintln!("The charts are in {}", folder.display());
    Ok(passed)
}

/// A quick run leaves out the cases of many games on a structure whose projection is iterative, and the
/// very long ones on any.
fn is_quick(case: &Case) -> bool {
    let is_cheap = matches!(case.structure, Structure::Simplex(_) | Structure::MSet(_));
    let most_rounds = if is_cheap { 200_000 } else { 20_000 };
    case.games * case.rounds <= most_rounds
}

/// Replaces what lies between the two marks in docs/bounds.md, and its figure.
fn write_docs(table: &str, figure: &str) -> Result<()> {
    const START: &str = "<!-- Written by `cargo xtask verify-bounds --write-docs`. -->";
    const END: &str = "<!-- End of the written table. -->";
    let docs = crate::root().join("docs");
    let page = std::fs::read_to_string(docs.join("bounds.md"))?;
    let (before, after) = page
        .split_once(START)
        .and_then(|(before, rest)| Some((before, rest.split_once(END)?.1)))
        .with_context(|| format!("docs/bounds.md needs the line {START} and then {END}"))?;
    std::fs::write(docs.join("bounds.md"), format!("{before}{START}\n\n{table}\n\n{END}{after}"))?;
    Ok(std::fs::write(docs.join("rivals.svg"), figure)?)
}
