//! `cargo xtask verify-bounds`.

mod arenas;
mod full;
mod mutants;
mod report;
mod row;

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
}

/// Runs the checks, and tells whether all went as they should.
pub fn run(arguments: &Arguments) -> Result<bool> {
    let mut rows = if arguments.mutants { mutants::rows()? } else { full::rows()? };
    let random = rows.iter().flat_map(|row| &row.cases).filter(|case| case.games > 1).count();
    ensure!(random <= 1000, "{random} random cases are too many for the false alarm rate");
    if let Some(text) = &arguments.filter {
        rows.retain_mut(|row| row.keep_matching(text));
        ensure!(!rows.is_empty(), "no case matches {text:?}");
    }

    let played = play(rows, arguments.seed);
    let text = match (arguments.json, arguments.mutants) {
        (true, _) => report::json(&played)?,
        (false, true) => report::mutants(&played),
        (false, false) => report::table(&played),
    };
    report::print(&text)?;
    if arguments.mutants {
        return Ok(played.iter().all(|row| row.fault().is_some()));
    }
    let folder = crate::root().join("target/verify-bounds");
    report::draw(&played, &folder)?;
    eprintln!("The charts are in {}", folder.display());
    Ok(played.iter().all(|row| row.fault().is_none()))
}

fn play(rows: Vec<Row>, seed: u64) -> Vec<Played> {
    let progress = ProgressBar::new(rows.iter().map(|row| row.cases.len() as u64).sum());
    let play_row = |row: Row| {
        let outcomes = row.cases.par_iter().map(|case| case.run(seed)).inspect(|_| progress.inc(1));
        Played { outcomes: outcomes.collect(), row }
    };
    let played = rows.into_par_iter().with_max_len(1).map(play_row).collect();
    progress.finish_and_clear();
    played
}
