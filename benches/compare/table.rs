//! The table of results, in Markdown.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::peer::Peer;

const HEADER: &str = "\
| Step | Input | Size | Ours | Fastest library | Ratio | Fastest recipe | Ratio |
|---|---|--:|--:|---|--:|---|--:|";
/// It stands before and after the table in docs/performance.md.
const MARKER: &str = "<!-- steps -->";

/// What a row is about.
pub struct Row<'a> {
    pub step: &'a str,
    pub input: &'a str,
    pub size: usize,
}

/// It prints each line as it comes.
pub struct Table {
    lines: Vec<String>,
}

impl Table {
    pub fn start() -> Self {
        println!("{HEADER}");
        Self { lines: vec![HEADER.into()] }
    }

    pub fn add(&mut self, row: Row<'_>, ours: f64, peers: &[Peer]) -> Result<()> {
        let Row { step, input, size } = row;
        let agreed = peers.iter().any(|peer| peer.seconds.is_some());
        ensure!(agreed, "{step}, {input}, {size}: no peer agrees with our answer");
        for Peer { name, .. } in peers.iter().filter(|peer| peer.seconds.is_none()) {
            eprintln!("{step}, {input}, {size}: a method of {name} misses the accuracy");
        }
        let (libraries, recipes): (Vec<_>, Vec<_>) = peers.iter().partition(|peer| peer.library);
        let library = fastest(&libraries, ours);
        let recipe = fastest(&recipes, ours);
        let line =
            format!("| {step} | {input} | {size} | {} | {library} | {recipe} |", spell(ours));
        println!("{line}");
        self.lines.push(line);
        Ok(())
    }

    pub fn write_docs(&self) -> Result<()> {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/performance.md");
        let page = std::fs::read_to_string(&path)?;
        let (before, rest) = page.split_once(MARKER).context("no marker")?;
        let (_, after) = rest.split_once(MARKER).context("no closing marker")?;
        let table = self.lines.join("\n");
        Ok(std::fs::write(&path, format!("{before}{MARKER}\n\n{table}\n\n{MARKER}{after}"))?)
    }
}

/// Two cells: the fastest of the peers, and its time over ours, in bold if it is the faster.
fn fastest(peers: &[&Peer], ours: f64) -> String {
    let timed = peers.iter().filter_map(|peer| Some((peer.seconds?, &peer.name)));
    let Some((seconds, name)) = timed.min_by(|a, b| a.0.total_cmp(&b.0)) else {
        return if peers.is_empty() { "|" } else { "none is accurate |" }.into();
    };
    let emphasis = if seconds < ours { "**" } else { "" };
    format!("{name} {} | {emphasis}{}{emphasis}", spell(seconds), digits(seconds / ours))
}

/// A number to about three digits.
fn digits(value: f64) -> String {
    let decimals = [99.95, 9.995].iter().filter(|&&limit| value < limit).count();
    format!("{value:.decimals$}")
}

/// A time in the unit that suits it.
fn spell(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let (unit, name) = units.into_iter().find(|unit| seconds >= unit.0).unwrap_or((1e-9, "ns"));
    format!("{} {name}", digits(seconds / unit))
}
