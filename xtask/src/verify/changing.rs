//! Each learner whose components can change, in random changing worlds on each kind of structure.

use std::ops::Range;

use anyhow::Result;
use arena::verify::{Checkpoint, Fault, Outcome};
use arena::{Feedback, Name};
use learners::polytopes::fingerprint;
use learners::prelude::*;
use learners::{Error, Kind};
use rayon::prelude::*;
use statrs::statistics::Statistics;

use super::row::{Label, Played, Score};
use crate::changes::{LEARNERS, Scenario, Verdict};
use crate::soak::shape::{Generator, Shape};

const KINDS: [&str; 10] = [
    "experts",
    "subsets",
    "subsets of any size",
    "routes",
    "routes with cycles",
    "trees",
    "assignments",
    "lists",
    "oracles",
    "constraints",
];
const ADVERSARY: &str = "a changing world";
const ROUNDS: u64 = 300;
/// A bound in expectation is judged on this many games in one world.
const GAMES: u64 = 30;
/// Where the bound equals the mean regret, so few games can fail by chance. This many new ones then decide.
const RETRIAL_GAMES: u64 = 3000;

pub fn play(seed: u64, filter: &str, thorough: bool) -> Vec<Played> {
    let mut labels = Vec::new();
    for (name, feedback) in LEARNERS.into_iter().filter(|&(name, _)| name != Name::Leader) {
        for kind in KINDS {
            let learner = format!("{name}, changing");
            labels.push((
                name,
                Label { learner, structure: kind.into(), feedback, theorem: Some("stretches") },
            ));
        }
    }
    labels.retain(|(_, label)| label.matches(ADVERSARY, filter));
    let play_row = |(name, label): (Name, Label)| {
        let worlds = match (label.feedback, thorough) {
            (Feedback::Full, true) => 24,
            (Feedback::Full, false) | (_, true) => 6,
            _ => 1,
        };
        let scores = (0..worlds).filter_map(|world| score(name, &label, [seed, world])).collect();
        Played { label, scores }
    };
    labels.into_par_iter().with_max_len(1).map(play_row).collect()
}

/// None if the learner does not suit the structure, or has no theorem in this world.
fn score(name: Name, label: &Label, seeds: [u64; 2]) -> Option<Score> {
    let rng = &mut Generator::seed_from_u64(fingerprint(
        &(label.learner.clone() + &label.structure),
        seeds,
    ));
    let is_fit = |shape: &Shape| {
        let has_choice = shape
            .build()
            .is_ok_and(|structure| structure.dimension() > structure.size().most() + 1);
        shape.kind() == label.structure && shape.cost() <= 100 && has_choice
    };
    let shape = std::iter::repeat_with(|| Shape::draw(rng)).flatten().find(is_fit)?;
    if !name.suits(&shape.build().ok()?, label.feedback) {
        return None;
    }
    let mut games = if label.feedback == Feedback::Full { 1 } else { GAMES };
    let scenario = Scenario::of(name, label.feedback, shape, ROUNDS, rng);
    if scenario.as_ref().is_ok_and(|scenario| !scenario.needs_bound()) {
        return None;
    }
    let judged = scenario.and_then(|scenario| {
        let first = outcome(&play_games(&scenario, 0..games)?);
        if first.fault.is_none() {
            return Ok(first);
        }
        games = RETRIAL_GAMES;
        Ok(outcome(&play_games(&scenario, GAMES..GAMES + RETRIAL_GAMES)?))
    });
    let outcome =
        judged.unwrap_or_else(|error| Fault::from(Error::custom(format!("{error:#}"))).into());
    Some(Score { adversary: ADVERSARY, rounds: ROUNDS, games, exact: None, outcome })
}

fn play_games(scenario: &Scenario, seeds: Range<u64>) -> Result<Vec<Verdict>> {
    seeds.map(|seed| scenario.play(seed, &|| {})).collect()
}

/// Each game has checked the bounds that are certain. One in expectation fails if the mean regret is over
/// three standard errors above the mean bound.
fn outcome(verdicts: &[Verdict]) -> Outcome {
    let regret = verdicts.iter().map(|verdict| verdict.regret).mean();
    let bounds: Option<Vec<f64>> =
        verdicts.iter().map(|verdict| Some(verdict.bound?.regret + verdict.slack)).collect();
    let bound = bounds.as_ref().map(Statistics::mean);
    let mut fault = None;
    if let (Some(bounds), Some(bound)) = (&bounds, bound)
        && verdicts[0].bound.is_some_and(|bound| bound.kind == Kind::InExpectation)
    {
        let excesses = verdicts.iter().zip(bounds).map(|(verdict, bound)| verdict.regret - bound);
        let standard_error = excesses.std_dev() / (verdicts.len() as f64).sqrt();
        fault =
            (regret > bound + 3.0 * standard_error).then_some(Fault::AboveBound { regret, bound });
    }
    Outcome {
        regret,
        bound,
        theorem: None,
        course: vec![Checkpoint { round: ROUNDS, regret, guarantee: bound }],
        fault,
    }
}
