use std::collections::BTreeMap;
use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::Result;
use arena::plot::{Chart, Curve};
use serde_json::json;

use super::row::{Played, Score};

/// Prints, and takes a closed pipe as the reader's choice.
pub fn print(text: &str) -> Result<()> {
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// A Markdown table with aligned columns. The first line is the header, and numbers go right.
pub fn markdown(lines: &[Vec<String>]) -> String {
    let column = |k: usize| lines.iter().map(move |line| line[k].as_str());
    let layout = |k| {
        let numeric = column(k).skip(1).all(|cell| cell == "-" || cell.parse::<f64>().is_ok());
        (column(k).map(|cell| cell.chars().count()).max().unwrap_or(0), numeric)
    };
    let layouts: Vec<(usize, bool)> = (0..lines[0].len()).map(layout).collect();
    let rule = layouts
        .iter()
        .map(|&(width, numeric)| "-".repeat(width - 1) + if numeric { ":" } else { "-" });
    let rule: Vec<String> = rule.collect();
    let format_line = |line: &Vec<String>| {
        let cells = line.iter().zip(&layouts).map(|(cell, &(width, numeric))| match numeric {
            true => format!("{cell:>width$}"),
            false => format!("{cell:width$}"),
        });
        format!("| {} |", cells.collect::<Vec<_>>().join(" | "))
    };
    [&lines[0], &rule]
        .into_iter()
        .chain(&lines[1..])
        .map(format_line)
        .collect::<Vec<_>>()
        .join("\n")
}

pub fn header(names: &[&str]) -> Vec<Vec<String>> {
    vec![names.iter().map(|name| name.to_string()).collect()]
}

/// Each row's worst adversary.
pub fn table(played: &[Played]) -> String {
    let mut lines = header(&[
        "structure",
        "learner",
        "feedback",
        "adversary",
        "regret",
        "bound",
        "ratio",
        "verdict",
    ]);
    for (row, case @ Score { outcome, .. }) in
        played.iter().filter_map(|p| Some((&p.label, p.worst()?)))
    {
        let or_dash = |text: Option<String>| text.unwrap_or("-".into());
        lines.push(vec![
            row.structure.clone(),
            row.learner.clone(),
            row.feedback.as_str().into(),
            case.adversary.into(),
            format!("{:.1}", outcome.regret),
            or_dash(outcome.bound.map(|bound| format!("{bound:.1}"))),
            or_dash(outcome.bound.map(|bound| format!("{:.2}", outcome.regret / bound))),
            match (&outcome.fault, outcome.bound) {
                (Some(fault), _) => format!("FAIL: {fault}"),
                (None, Some(_)) => "ok".into(),
                (None, None) => "no bound".into(),
            },
        ]);
    }
    markdown(&lines)
}

/// For each theorem, how often it was tried, and the case that came closest to its bound.
pub fn theorems(played: &[Played]) -> String {
    let mut groups: BTreeMap<String, (&str, Vec<_>)> = BTreeMap::new();
    for (row, worst) in played.iter().filter_map(|row| Some((row, row.worst()?))) {
        if let Some(theorem) = row.label.theorem.or(worst.outcome.theorem) {
            groups.entry(theorem.to_lowercase()).or_insert((theorem, vec![])).1.push((row, worst));
        }
    }
    let mut lines = header(&["Theorem", "Rows", "Cases", "Worst regret / bound", "Reached by"]);
    lines.extend(groups.values().filter_map(|(theorem, rows)| {
        let (row, worst) =
            rows.iter().max_by(|a, b| a.1.closeness().total_cmp(&b.1.closeness()))?;
        Some(vec![
            theorem.to_string(),
            rows.len().to_string(),
            rows.iter().map(|(row, _)| row.scores.len()).sum::<usize>().to_string(),
            format!("{:.2}", worst.closeness()),
            format!("{}; {}; `{}`", row.label.learner, row.label.structure, worst.adversary),
        ])
    }));
    markdown(&lines)
}

/// What caught each mutant.
pub fn mutants(played: &[Played]) -> String {
    let mut lines = header(&["mutant", "adversary", "verdict"]);
    for mutant in played {
        let (adversary, verdict) = match mutant.fault() {
            Some((adversary, fault)) => (adversary, format!("caught: {fault}")),
            None => ("-", "MISSED".into()),
        };
        lines.push(vec![mutant.label.learner.clone(), adversary.into(), verdict]);
    }
    markdown(&lines)
}

pub fn json(played: &[Played]) -> Result<String> {
    let cases = played.iter().flat_map(|played| {
        played.scores.iter().map(|case @ Score { outcome, .. }| {
            json!({
                "learner": played.label.learner,
                "structure": played.label.structure,
                "feedback": played.label.feedback.as_str(),
                "adversary": case.adversary,
                "rounds": case.rounds,
                "games": case.games,
                "regret": outcome.regret,
                "bound": outcome.bound,
                "exact": case.exact,
                "pass": outcome.fault.is_none(),
                "fault": outcome.fault.as_ref().map(ToString::to_string),
            })
        })
    });
    Ok(serde_json::to_string_pretty(&cases.collect::<Vec<_>>())?)
}

/// Draws each row's worst case.
pub fn draw(played: &[Played], folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder)?;
    for (row, case @ Score { outcome, .. }) in
        played.iter().filter_map(|p| Some((&p.label, p.worst()?)))
    {
        let course = || outcome.course.iter().map(|at| (at.round as f64, at));
        let regret =
            [(0.0, 0.0)].into_iter().chain(course().map(|(x, at)| (x, at.regret))).collect();
        let own = course().filter_map(|(x, at)| Some((x, at.guarantee?))).collect();
        let last =
            outcome.bound.into_iter().flat_map(|bound| [(0.0, bound), (case.rounds as f64, bound)]);
        let curves =
            [("regret", regret), ("guarantee so far", own), ("final bound", last.collect())];
        let curve = |(color, (label, points)): (usize, (&str, _))| Curve {
            label: label.into(),
            points,
            color,
            dashed: color > 0,
        };
        let chart = Chart {
            title: format!("{} on {}, against {}", row.learner, row.structure, case.adversary),
            x_label: "round",
            curves: curves
                .into_iter()
                .enumerate()
                .map(curve)
                .filter(|c| !c.points.is_empty())
                .collect(),
        };
        let name = format!("{}_{}_{}", row.structure, row.learner, row.feedback.as_str())
            .replace(',', "")
            .replace(' ', "-");
        std::fs::write(folder.join(name + ".svg"), chart.to_svg()?)?;
    }
    Ok(())
}
