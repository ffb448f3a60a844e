//! The rows of the combiner, whose rounds are forecasts and an outcome, all between 0 and 1.

use std::collections::VecDeque;

use arena::Feedback;
use arena::verify::{Checkpoint, Fault, Outcome};
use learners::Error;
use learners::bounds::adaptive;
use learners::bregman::vector::dot;
use learners::combine::{ConvexLoss, Method, best_mixture, loss_by_name};
use learners::prelude::*;
use rand::RngExt;
use rayon::prelude::*;

use super::row::{Label, Played, Score};

const FORECASTERS: usize = 4;
const ROUNDS: u64 = 4000;
const CHECKPOINTS: u64 = 8;
const QUANTILE: f64 = 0.8;
const FLOOR: f64 = 0.05;
/// Each loss, with the greatest size of its slope.
const LOSSES: [(&str, f64); 4] =
    [("squared", 2.0), ("absolute", 1.0), ("pinball", QUANTILE), ("log", 1.0 / FLOOR)];

#[derive(Clone, Copy)]
struct Adversary {
    name: &'static str,
    /// The outcome, given the round, the prediction and a fair coin.
    outcome: fn(u64, f64, bool) -> f64,
    delay: usize,
    /// The chance that a forecaster other than the first is missing.
    missing: f64,
}

const PLAIN: Adversary =
    Adversary { name: "between", outcome: |_, _, _| 0.45, delay: 0, missing: 0.0 };
const CHASE: Adversary =
    Adversary { name: "chase", outcome: |_, prediction, _| f64::from(prediction < 0.5), ..PLAIN };
const ADVERSARIES: [Adversary; 8] = [
    PLAIN,
    CHASE,
    Adversary { name: "coin", outcome: |_, _, coin| f64::from(coin), ..PLAIN },
    Adversary { name: "seesaw", outcome: |round, _, _| f64::from(round % 2 == 0), ..PLAIN },
    Adversary { name: "swap", outcome: |round, _, _| f64::from(round < ROUNDS / 3), ..PLAIN },
    Adversary { name: "chase, gaps", missing: 0.4, ..CHASE },
    Adversary { name: "chase, 10 late", delay: 10, ..CHASE },
    Adversary {
        name: "waves, 10 late",
        outcome: |round, _, _| f64::from(round % 22 < 11),
        delay: 10,
        missing: 0.1,
    },
];

/// A combiner, or a broken one.
trait Combines {
    fn predict(&mut self, forecasts: &[f64]) -> Result<f64, Error>;
    fn update(&mut self, outcome: f64) -> Result<(), Error>;
    fn bound(&self) -> Option<f64>;
}

impl Combines for Combiner {
    fn predict(&mut self, forecasts: &[f64]) -> Result<f64, Error> {
        self.predict(forecasts)
    }

    fn update(&mut self, outcome: f64) -> Result<(), Error> {
        self.update(outcome)
    }

    fn bound(&self) -> Option<f64> {
        self.guarantee().bound()
    }
}

/// Hedge on each forecaster's own loss. It finds the best forecaster, but not the best mixture.
struct OnOwnLosses {
    hedge: MirrorDescent<Entropy, Simplex>,
    forecasts: Vec<f64>,
}

impl Combines for OnOwnLosses {
    fn predict(&mut self, forecasts: &[f64]) -> Result<f64, Error> {
        self.forecasts = forecasts.to_vec();
        Ok(dot(self.hedge.weights(), forecasts))
    }

    fn update(&mut self, outcome: f64) -> Result<(), Error> {
        self.hedge.update(
            &self.forecasts.iter().map(|forecast| (forecast - outcome).powi(2)).collect::<Vec<_>>(),
        )
    }

    fn bound(&self) -> Option<f64> {
        self.hedge.guarantee().bound()
    }
}

fn loss(name: &str) -> Result<Box<dyn ConvexLoss>, Error> {
    loss_by_name(name, (name == "pinball").then_some(QUANTILE), (name == "log").then_some(FLOOR))
}

fn label(learner: &str, loss: &str) -> Label {
    let structure = format!("{FORECASTERS} forecasts, {loss}");
    Label { learner: learner.into(), structure, feedback: Feedback::Full, theorem: None }
}

fn score(adversary: Adversary, outcome: Result<Outcome, Error>) -> Score {
    let outcome = outcome.unwrap_or_else(|error| Fault::from(error).into());
    Score { adversary: adversary.name, rounds: ROUNDS, games: 1, exact: None, outcome }
}

pub fn play(seed: u64, filter: &str) -> Vec<Played> {
    let rows: Vec<_> =
        Method::ALL.into_iter().flat_map(|method| LOSSES.map(|loss| (method, loss))).collect();
    let play_row = |(method, (name, steepest)): (Method, (&str, f64))| {
        let theorem =
            if method == Method::Auto { "watch and guard on tangents" } else { "tangents" };
        let label = Label {
            theorem: Some(theorem),
            ..label(&format!("combine {}", method.as_str()), name)
        };
        let play_case = |adversary: Adversary| {
            let has_formula = method == Method::Auto && adversary.delay == 0;
            let formula = has_formula.then(|| steepest * adaptive::combiner(FORECASTERS, ROUNDS));
            let loss = loss(name)?;
            game(
                Combiner::with_method(FORECASTERS, loss.clone(), method)?,
                &*loss,
                adversary,
                formula,
                seed,
            )
        };
        let chosen =
            ADVERSARIES.into_iter().filter(|adversary| label.matches(adversary.name, filter));
        let scores = chosen.map(|adversary| score(adversary, play_case(adversary))).collect();
        Played { label, scores }
    };
    rows.into_par_iter().map(play_row).collect()
}

pub fn mutant(seed: u64, filter: &str) -> Result<Played, Error> {
    let label = label("combine on own losses", "squared");
    let broken =
        OnOwnLosses { hedge: hedge(FORECASTERS, Options::default())?, forecasts: Vec::new() };
    let outcome = game(broken, &*loss("squared")?, PLAIN, None, seed);
    let scores = Vec::from_iter(label.matches(PLAIN.name, filter).then(|| score(PLAIN, outcome)));
    Ok(Played { label, scores })
}

/// The regret of the rounds whose outcomes have come must be within the bound, and that within the `formula`.
fn game(
    mut combiner: impl Combines,
    loss: &dyn ConvexLoss,
    adversary: Adversary,
    formula: Option<f64>,
    seed: u64,
) -> Result<Outcome, Error> {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut waiting = VecDeque::new();
    let mut filled = Vec::new();
    let mut outcomes = Vec::new();
    let mut total = 0.0;
    let mut course = Vec::new();
    for round in 1..=ROUNDS {
        let mut forecasts = [0.05, 0.2, 0.8, 0.9].map(|level| level + 0.05 * rng.random::<f64>());
        for forecast in forecasts[1..].iter_mut().filter(|_| rng.random_bool(adversary.missing)) {
            *forecast = f64::NAN;
        }
        let prediction = combiner.predict(&forecasts)?;
        waiting.push_back((
            forecasts,
            prediction,
            (adversary.outcome)(round, prediction, rng.random()),
        ));
        if waiting.len() > adversary.delay
            && let Some((forecasts, prediction, outcome)) = waiting.pop_front()
        {
            combiner.update(outcome)?;
            let present: Vec<f64> =
                forecasts.into_iter().filter(|forecast| !forecast.is_nan()).collect();
            let average = present.iter().sum::<f64>() / present.len() as f64;
            filled.extend(
                forecasts.map(|forecast| if forecast.is_nan() { average } else { forecast }),
            );
            outcomes.push(outcome);
            total += loss.value(prediction, outcome);
        }
        if round.is_multiple_of(ROUNDS / CHECKPOINTS) {
            let regret = total - best_mixture(&filled, &outcomes, loss)?.loss;
            course.push(Checkpoint { round, regret, guarantee: combiner.bound() });
        }
    }

    let mut fault = None;
    for &Checkpoint { regret, guarantee, .. } in &course {
        let bound = guarantee.unwrap_or(f64::NEG_INFINITY);
        if regret.is_nan() || regret > bound + 1e-6 {
            fault = Some(Fault::AboveBound { regret, bound });
        } else if let Some(formula) = formula.filter(|&formula| bound > formula) {
            fault = fault.or(Some(Fault::AboveFormula { guarantee: bound, formula }));
        }
    }
    let regret = course.last().map_or(0.0, |last| last.regret);
    Ok(Outcome { regret, bound: combiner.bound(), theorem: None, course, fault })
}
