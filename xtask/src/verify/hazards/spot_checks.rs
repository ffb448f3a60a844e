//! Claims about more than a learner: those of the play loop, of formulas and of oracles.

use arena::verify::{Checkpoint, Fault, Outcome};
use arena::{Feedback, Hindsight, Name, Run, Settings, Structure};
use learners::bounds::{coin, deviation, radius, small_loss};
use learners::prelude::*;
use learners::{Error, polytopes};

use super::unit_range;
use crate::verify::row::{Label, Played, Score};

/// A number, and the limit that is claimed for it. None if nothing is claimed.
type Claim = Option<(f64, f64)>;
type Check = fn(u64) -> Result<Claim, Error>;

const CHECKS: [(&str, Check); 8] = [
    ("an unseen loss outside the range", unseen_loss),
    ("an unseen loss that would be clamped", unseen_clamped_loss),
    ("a prior with a zero", zero_prior),
    ("offset 1e15", huge_offset),
    ("small loss on a long graph", long_graph),
    ("deviation of the draws", draws),
    ("ten million coins", coins),
    ("an oracle that repeats a component", repeating_oracle),
];

pub fn play(seed: u64, filter: &str) -> Vec<Played> {
    let mut played = Vec::new();
    for (name, check) in CHECKS {
        let label = Label {
            learner: name.into(),
            structure: "spot check".into(),
            feedback: Feedback::Full,
            theorem: None,
        };
        if label.matches(name, filter) {
            let outcome = check(seed).map_or_else(|error| Fault::from(error).into(), outcome);
            let score = Score { adversary: "const", rounds: 1, games: 1, exact: None, outcome };
            played.push(Played { label, scores: vec![score] });
        }
    }
    played
}

fn outcome(claim: Claim) -> Outcome {
    let regret = claim.map_or(0.0, |(value, _)| value);
    let bound = claim.map(|(_, limit)| limit);
    let broken = bound.filter(|&bound| regret.is_nan() || regret > bound + 1e-6);
    Outcome {
        regret,
        bound,
        theorem: None,
        course: vec![Checkpoint { round: 1, regret, guarantee: bound }],
        fault: broken.map(|bound| Fault::AboveBound { regret, bound }),
    }
}

/// The regret and the bound that the command and `compare` would show after 100 rounds of `losses`.
fn replay(
    name: Name,
    structure: Structure,
    settings: &Settings,
    losses: &[f64],
    seed: u64,
) -> Result<Claim, Error> {
    let mut run = Run::new(name.build(&structure, settings)?, seed);
    let mut hindsight = Hindsight::new(structure);
    for _ in 0..100 {
        match run.play(losses) {
            Err(Error::OutOfRange { .. }) => return Ok(None),
            played => played?,
        };
        hindsight.record(losses)?;
    }
    let regret = run.regret(&hindsight.best()?);
    Ok(run.bound().map(|bound| (regret, bound)))
}

/// The second arm's prior is so small that it is never drawn.
fn with_unseen_outlier(options: Options, seed: u64) -> Result<Claim, Error> {
    let options = options.prior([1.0, 1e-12]);
    let settings = Settings { feedback: Feedback::Semi, options, ..Settings::default() };
    replay(Name::Exp3, Simplex::new(2)?.into(), &settings, &[0.0, -100.0], seed)
}

fn unseen_loss(seed: u64) -> Result<Claim, Error> {
    with_unseen_outlier(unit_range(), seed)
}

fn unseen_clamped_loss(seed: u64) -> Result<Claim, Error> {
    with_unseen_outlier(unit_range().clamp(), seed)
}

fn zero_prior(seed: u64) -> Result<Claim, Error> {
    let settings =
        Settings { options: Options::default().prior([1.0, 0.0]), ..Settings::default() };
    replay(Name::ComponentHedge, Simplex::new(2)?.into(), &settings, &[1.0, 0.5], seed)
}

/// The totals themselves have lost their units' digit.
fn huge_offset(seed: u64) -> Result<Claim, Error> {
    let losses = [1.0, 2.0, 3.0, 3.0, 1.0, 2.0].map(|loss| 1e15 + loss);
    let pairs = Assignments::new(2, 3)?.into();
    let claim = replay(Name::ComponentHedge, pairs, &Settings::default(), &losses, seed)?;
    Ok(claim.map(|(regret, bound)| (regret.abs(), bound)))
}

/// `Step::SmallLoss` tunes on the longest route that the graph allows, not on the best one.
fn long_graph(_: u64) -> Result<Claim, Error> {
    const NODES: usize = 200;
    const ROUNDS: usize = 1000;
    // Two routes of two edges, and a chain through the other nodes that is never worth taking.
    let mut edges = vec![(0, 2), (2, 1), (0, 3), (3, 1), (0, 4), (NODES - 1, 1)];
    edges.extend((4..NODES - 1).map(|node| (node, node + 1)));
    edges.push((5, 4));
    let routes = Paths::from_edges(&edges, 0, 1)?;
    let best_loss = ROUNDS as f64;
    let options = unit_range().step(Step::SmallLoss(best_loss));
    let mut learner = component_hedge(routes.clone(), options)?;
    let mut loss = 0.0;
    for round in 0..ROUNDS {
        let mut losses = vec![1.0; edges.len()];
        losses[2 * (round % 2)..][..2].fill(0.0);
        loss += learner.expected_loss(&losses).unwrap_or(f64::NAN);
        learner.update(&losses)?;
    }
    let radius = radius::paths(edges.len(), routes.size().most())?;
    Ok(Some((loss - best_loss, small_loss::tuned(radius, best_loss)?.regret)))
}

/// Routes of one and of two edges differ by far more than the width of the range.
fn draws(seed: u64) -> Result<Claim, Error> {
    let routes = Paths::from_edges(&[(0, 1), (1, 2), (0, 2)], 0, 2)?;
    let limit = deviation::of_draws(routes.size(), 100.0, 101.0, 1, 1e-9)?;
    let mut learner = component_hedge(routes, Options::default())?;
    let decision = learner.decide(&mut Xoshiro256PlusPlus::seed_from_u64(seed))?;
    let expected = learner.expected_loss(&[100.0; 3]).unwrap_or(f64::NAN);
    Ok(Some(((100.0 * decision.components().len() as f64 - expected).abs(), limit)))
}

/// On two experts the exact regret tends to √(T/4π), with a relative error of about 1/8T.
fn coins(_: u64) -> Result<Claim, Error> {
    let rounds = 10_000_000;
    let limit = (rounds as f64 / (4.0 * std::f64::consts::PI)).sqrt();
    Ok(Some(((coin::m_sets(2, 1, rounds)? - limit).abs(), 0.001)))
}

struct Repeating;

impl Polytope for Repeating {
    fn dimension(&self) -> usize {
        3
    }

    fn size(&self) -> Size {
        Size::Exactly(2)
    }

    fn argmin(&self, _: &[f64]) -> Result<Vec<usize>, polytopes::Error> {
        Ok(vec![0, 0])
    }
}

/// It counts the learners that take its answer.
fn repeating_oracle(_: u64) -> Result<Claim, Error> {
    Ok(Some((f64::from(Leader::new(Repeating).is_ok()), 0.0)))
}
