//! Checks a learner's claims by playing it against an adversary.
//!
//! A bound on regret alone would miss a learner that cheats, since playing outside the polytope
//! only lowers its loss. So a [`Case`] also checks each round's marginals and sample, and holds the
//! regret against coin flips to its exact value from both sides.

mod audit;
mod trial;

use std::sync::Arc;

use learners::prelude::*;
use learners::{Error, Kind};
use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, StudentsT};
use statrs::statistics::Statistics;

use self::trial::Trial;
use crate::{Adversary, Player, Structure};

/// The chance that a correct learner fails one case by bad luck, if the mean of its regrets were
/// normal. Up to 1,000 random cases then have a false alarm once in 100,000 runs, which leaves a
/// factor of 10 for skew within a target of 1 in 10,000.
const FALSE_ALARM: f64 = 1e-8;

/// What is known of a game's losses before it is played: what a tuned learner may be told.
#[derive(Clone, Debug)]
pub struct Facts {
    /// The seed of this game.
    pub seed: u64,
    /// The number of rounds.
    pub rounds: u64,
    /// The best fixed concept.
    pub best: crate::Best,
    /// The sum of the squares of each round's range of losses.
    pub squared_ranges: f64,
}

/// Something that is worked out for each game.
pub type PerGame<T> = Arc<dyn Fn(&Facts) -> Result<T, Error> + Send + Sync>;

/// A learner on a structure against an adversary.
#[derive(Clone)]
pub struct Case {
    /// The structure.
    pub structure: Structure,
    /// Makes the learner.
    pub build: PerGame<Player>,
    /// A published bound, which the regret must meet as well as the learner's own guarantee.
    pub formula: Option<PerGame<f64>>,
    /// Whether that guarantee must itself be within the formula.
    pub guarantee_within_formula: bool,
    /// The adversary.
    pub adversary: Adversary,
    /// The length of a game.
    pub rounds: u64,
    /// The number of games. One is enough if nothing is random. A bound in expectation or with
    /// high probability needs at least 50.
    pub games: u64,
    /// The regret is against the best concept of each of this many equal parts of the game: 1, unless
    /// the learner tracks.
    pub segments: u64,
    /// The exact expected regret of every learner, where it is known. It needs many games.
    pub exact: Option<f64>,
}

/// The regret and the guarantee after some round.
#[derive(Clone, Copy, Debug)]
pub struct Checkpoint {
    /// The rounds played.
    pub round: u64,
    /// The regret.
    pub regret: f64,
    /// The learner's own bound.
    pub guarantee: Option<f64>,
}

/// A claim that turned out false.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Fault {
    /// The learner returned an error.
    #[error("error: {0}")]
    Refused(#[from] Error),
    /// Its marginals are outside the polytope by this much.
    #[error("the marginals are outside the polytope by {0:.1e}")]
    Infeasible(f64),
    /// It chose this, which is no concept, or misreported its probabilities.
    #[error("{0:?} is not a concept with the probabilities claimed")]
    InvalidDecision(Vec<usize>),
    /// It chose this component more or less often than its marginals said.
    #[error("component {0} is not sampled at its marginal rate")]
    Biased(usize),
    /// Its regret is above a bound.
    #[error("regret {regret:.2} is above the bound {bound:.2}")]
    AboveBound {
        /// The regret.
        regret: f64,
        /// The bound.
        bound: f64,
    },
    /// Its realized regret is above its high-probability bound in this many games.
    #[error("{0} games are above a bound that should rarely fail")]
    TooOften(u64),
    /// A bound that holds only on average was given too few games.
    #[error("a random learner needs at least 50 games")]
    TooFewGames,
    /// Its own guarantee is above the published formula.
    #[error("its guarantee {guarantee:.2} is above the formula {formula:.2}")]
    AboveFormula {
        /// Its guarantee.
        guarantee: f64,
        /// The formula.
        formula: f64,
    },
    /// Its regret against coin flips is not the one that all learners have.
    #[error("regret {regret:.2} against coins is not the exact {exact:.2}")]
    NotExact {
        /// The mean regret.
        regret: f64,
        /// The exact value.
        exact: f64,
    },
    /// It claims nothing of use, where a theorem applies.
    #[error("it has no bound that says anything")]
    NoBound,
    /// Playing uniformly, which has this regret, would meet the bound too.
    #[error("vacuous: uniform play has regret {0:.2}")]
    Vacuous(f64),
}

/// The result of a case.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The mean regret.
    pub regret: f64,
    /// The mean of the formula, or else of the learner's own bound.
    pub bound: Option<f64>,
    /// The theorem that the learner claims.
    pub theorem: Option<&'static str>,
    /// The mean course of the games.
    pub course: Vec<Checkpoint>,
    /// The first fault found.
    pub fault: Option<Fault>,
}

/// The outcome of games that could not be finished.
impl From<Fault> for Outcome {
    fn from(fault: Fault) -> Self {
        Self {
            regret: f64::NAN,
            bound: None,
            theorem: None,
            course: Vec::new(),
            fault: Some(fault),
        }
    }
}

impl Case {
    /// One game of 2,000 rounds, held to the learner's own guarantee.
    pub fn new(
        structure: Structure,
        adversary: Adversary,
        build: impl Fn(&Facts) -> Result<Player, Error> + Send + Sync + 'static,
    ) -> Self {
        Self {
            structure,
            build: Arc::new(build),
            formula: None,
            guarantee_within_formula: true,
            adversary,
            rounds: 2000,
            games: 1,
            segments: 1,
            exact: None,
        }
    }

    /// Plays the games.
    pub fn run(&self, seed: u64) -> Outcome {
        self.try_run(seed).unwrap_or_else(Outcome::from)
    }

    fn try_run(&self, seed: u64) -> Result<Outcome, Fault> {
        let mut seeds = Xoshiro256PlusPlus::seed_from_u64(seed);
        let trial = |_| Trial::play(self, rand::Rng::next_u64(&mut seeds));
        let trials: Vec<Trial> = (0..self.games.max(1)).map(trial).collect::<Result<_, _>>()?;
        let mean = |value: &dyn Fn(&Trial) -> Option<f64>| {
            Some(trials.iter().map(value).sum::<Option<f64>>()? / trials.len() as f64)
        };
        let course = (0..trials[0].course.len()).map(|k| Checkpoint {
            round: trials[0].course[k].round,
            regret: trials.iter().map(|trial| trial.course[k].regret).mean(),
            guarantee: mean(&|trial| trial.course[k].guarantee),
        });
        let regrets: Vec<f64> = trials.iter().map(|trial| trial.regret).collect();
        let (regret, bound) = (regrets.iter().mean(), mean(&|trial| trial.bound));
        let standard_error = (regrets.iter().variance() / regrets.len() as f64).sqrt();

        let mut fault = trials.iter().find_map(|trial| trial.fault.clone());
        if let Some(bound) = bound.filter(|_| trials[0].kind != Kind::EverySequence) {
            fault = fault.or(judge_random(&trials, regret - 3.0 * standard_error, bound));
        }
        if let Some(exact) = self.exact {
            let student = StudentsT::new(0.0, 1.0, regrets.len() as f64 - 1.0);
            let quantile = student.map_or(f64::NAN, |t| t.inverse_cdf(1.0 - FALSE_ALARM / 2.0));
            let close = (regret - exact).abs() <= quantile * standard_error;
            fault = fault.or((!close).then_some(Fault::NotExact { regret, exact }));
        }
        if let (Adversary::Const, Some(bound)) = (self.adversary, bound) {
            let uniform = self.uniform_regret()?;
            fault =
                fault.or((bound >= uniform && uniform > 0.0).then_some(Fault::Vacuous(uniform)));
        }
        Ok(Outcome { regret, bound, theorem: trials[0].theorem, course: course.collect(), fault })
    }

    /// The regret against `Const` of staying at the center of the polytope.
    fn uniform_regret(&self) -> Result<f64, Error> {
        let center = gradient_descent(self.structure.clone(), Options::default())?;
        let mut source = Adversary::Const.start(&self.structure, 1, 0)?;
        let (marginals, losses) = (center.marginals().unwrap_or_default(), source.next_losses()?);
        Ok(self.rounds as f64
            * learners::bregman::vector::dot(&marginals, losses.unwrap_or_default()))
    }
}

/// A correct learner exceeds a bound in expectation in many single games, so only a mean that is
/// surely above it counts. A high-probability bound may fail at its stated rate.
fn judge_random(trials: &[Trial], least_mean: f64, bound: f64) -> Option<Fault> {
    if trials.len() < 50 {
        return Some(Fault::TooFewGames);
    }
    if let Kind::WithProbability(chance) = trials[0].kind {
        let above = trials.iter().filter(|trial| trial.realized_regret > bound).count() as u64;
        let failures = Binomial::new(1.0 - chance, trials.len() as u64);
        let plausible =
            above == 0 || failures.is_ok_and(|failures| failures.sf(above - 1) >= FALSE_ALARM);
        return (!plausible).then_some(Fault::TooOften(above));
    }
    (least_mean > bound).then(|| Fault::AboveBound {
        regret: trials.iter().map(|trial| trial.regret).mean(),
        bound,
    })
}
