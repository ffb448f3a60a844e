//! Comparisons across rows: the rivals as m grows, regret as T grows, and the kinds of feedback.

use anyhow::Result;
use arena::plot::{Chart, Curve};
use arena::{Adversary, Name};
use learners::bounds::Tradeoff;
use learners::prelude::*;

use super::arenas::Arena;
use super::report::{header, markdown};
use super::row::{Played, Row};
use super::{full, partial, rivals};

const ITEMS: usize = 32;
const SIZES: [usize; 5] = [1, 2, 4, 8, 16];
const RIVALS: usize = 3;
const HORIZONS: [u64; 3] = [1000, 4000, 16_000];
const FEEDBACKS: usize = 3;

pub struct Findings {
    pub text: String,
    pub figure: String,
    pub hold: bool,
}

/// In the order in which [`conclude`] reads them.
pub fn rows() -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for m in SIZES {
        let (arena, adversaries) =
            (Arena::subsets(ITEMS, m)?, [Adversary::Const, Adversary::Seesaw]);
        rows.extend(
            [component_hedge(&arena)?, rivals::expanded_hedge(&arena)?]
                .map(|row| row.against(&adversaries, 1, 2000)),
        );
        rows.push(rivals::perturbed_leader(&arena)?.against(&adversaries, 50, 2000));
    }
    let arena = Arena::subsets(6, 2)?;
    for rounds in HORIZONS {
        // Against `const` the regret is the price of learning; the gap shows the price of not seeing.
        let adversaries = [Adversary::Const, Adversary::NarrowGap];
        let adversaries = &adversaries[..if rounds == HORIZONS[2] { 2 } else { 1 }];
        rows.push(component_hedge(&arena)?.against(adversaries, 1, rounds));
        for name in [Name::Exp3, Name::Exp2] {
            rows.push(partial::with_horizon(name, &arena)?.against(adversaries, 50, rounds));
        }
    }
    Ok(rows)
}

fn component_hedge(arena: &Arena) -> Result<Row> {
    let tradeoff = Tradeoff::entropy(arena.radius, arena.structure.size())?;
    let row =
        full::stepped(Name::ComponentHedge, "horizon", arena, |facts| Step::Horizon(facts.rounds));
    Ok(row.within(move |facts| Ok(tradeoff.horizon(facts.rounds).regret)))
}

pub fn conclude(played: &[Played]) -> Result<Findings> {
    let (by_size, by_horizon) = played.split_at(SIZES.len() * RIVALS);
    let (rivals, figure) = rivals(by_size)?;
    let (growth, hold) = growth(by_horizon);
    let faults = played.iter().filter_map(|row| {
        Some(format!(
            "\n\nFAIL: {} on {}: {}",
            row.label.learner,
            row.label.structure,
            row.fault()?.1
        ))
    });
    let text = format!(
        "\n\n## The rivals as m grows\n\nm of {ITEMS} items, 2,000 rounds: the worst regret measured, and after it the bound proved.\n\n\
         {rivals}\n\n## Growth with T, and the price of seeing less\n\n2 of 6 items. The exponent is that of T in the regret against \
         `const`, and must be near 0.5.\nAgainst `narrow-gap`, each learner must have more regret than the one above.\n\n{growth}{}",
        faults.collect::<String>()
    );
    Ok(Findings { text, figure, hold })
}

fn rivals(played: &[Played]) -> Result<(String, String)> {
    let names: Vec<&str> = played[..RIVALS]
        .iter()
        .map(|row| row.label.learner.trim_end_matches(", horizon"))
        .collect();
    let result = |row: &Played| {
        row.worst().map_or([f64::NAN; 2], |score| {
            [score.outcome.regret, score.outcome.bound.unwrap_or(f64::NAN)]
        })
    };
    let mut lines = header(&[&["m"], &names[..]].concat());
    for (m, rows) in SIZES.iter().zip(played.chunks(RIVALS)) {
        let cells =
            rows.iter().map(result).map(|[regret, bound]| format!("{regret:.0} of {bound:.0}"));
        lines.push([m.to_string()].into_iter().chain(cells).collect());
    }
    let curve = |(rival, kind): (usize, usize)| Curve {
        label: format!("{}, {}", names[rival], ["measured", "proved"][kind]),
        points: SIZES
            .iter()
            .zip(played.chunks(RIVALS))
            .map(|(&m, rows)| (m as f64, result(&rows[rival])[kind]))
            .collect(),
        color: rival,
        dashed: kind == 1,
    };
    let curves = (0..RIVALS).flat_map(|rival| [(rival, 0), (rival, 1)]).map(curve).collect();
    let chart = Chart { title: format!("m of {ITEMS} items, 2,000 rounds"), x_label: "m", curves };
    Ok((markdown(&lines), chart.to_svg()?))
}

fn growth(played: &[Played]) -> (String, bool) {
    let mut lines = header(&[
        "learner",
        "feedback",
        "T = 1,000",
        "T = 4,000",
        "T = 16,000",
        "exponent",
        "narrow-gap",
        "verdict",
    ]);
    let (mut hold, mut above) = (true, 0.0);
    for learner in 0..FEEDBACKS {
        let rows: Vec<&Played> = played.iter().skip(learner).step_by(FEEDBACKS).collect();
        let regrets: Vec<f64> = rows.iter().map(|row| row.scores[0].outcome.regret).collect();
        let exponent = (regrets[2] / regrets[0]).log((HORIZONS[2] / HORIZONS[0]) as f64);
        let gap = rows[2].scores[1].outcome.regret;
        let fine = (0.4..=0.6).contains(&exponent) && gap > above;
        (hold, above) = (hold && fine, gap);
        let mut line = vec![rows[0].label.learner.clone(), rows[0].label.feedback.as_str().into()];
        line.extend(regrets.iter().map(|regret| format!("{regret:.1}")));
        line.extend([
            format!("{exponent:.2}"),
            format!("{gap:.1}"),
            if fine { "ok" } else { "FAIL" }.into(),
        ]);
        lines.push(line);
    }
    (markdown(&lines), hold)
}
