//! Every learner behind one interface, and a random way to build one again and again.

use std::ops::RangeInclusive;

use arena::{Feedback, Name, Player, Settings, Structure};
use learners::prelude::*;
use learners::{Error, Noise, Refused, Staged};
use rand::RngExt;

use super::shape::Generator;

pub trait Subject: Learner + Save {
    /// Shows the learner as much of a round as its feedback allows.
    fn learn(&mut self, decision: Decision, all: &[f64]) -> Result<(), Refused>;

    /// The same for a round in which every component has the worst loss.
    fn fail(&mut self, decision: Decision, worst: &[f64]) -> Result<(), Refused> {
        self.learn(decision, worst)
    }

    fn seen_guarantee(&self) -> Guarantee {
        Guarantee::Unproved("it sees every loss")
    }
}

impl Subject for Player {
    fn learn(&mut self, decision: Decision, all: &[f64]) -> Result<(), Refused> {
        let seen = || decision.components().iter().map(|&i| all[i]);
        match self {
            Self::Full(learner) => {
                learner.update(all).map_err(|error| Refused { error, decision: decision.into() })
            }
            Self::Semi(learner) => {
                let seen: Vec<_> = seen().collect();
                // Both ways to give losses must work, and the losses' last bit picks one.
                if seen.first().is_some_and(|loss| loss.to_bits() % 2 == 1) {
                    let outcomes: Vec<_> = seen.into_iter().map(Outcome::Loss).collect();
                    return learner.report(decision, &outcomes);
                }
                learner.observe(decision, &seen)
            }
            Self::Bandit(learner) => {
                let total = seen().sum();
                learner.observe(decision, total)
            }
        }
    }

    fn fail(&mut self, decision: Decision, worst: &[f64]) -> Result<(), Refused> {
        match self {
            Self::Full(_) => self.learn(decision, worst),
            Self::Semi(learner) => learner.fail(decision),
            Self::Bandit(learner) => learner.fail(decision),
        }
    }

    fn seen_guarantee(&self) -> Guarantee {
        Player::seen_guarantee(self)
    }
}

impl<L: Staged + Save> Subject for Delayed<L> {
    fn learn(&mut self, decision: Decision, all: &[f64]) -> Result<(), Refused> {
        self.update(decision, all)
    }
}

impl<L: Staged + Save> Subject for Rewards<Delayed<L>> {
    fn learn(&mut self, decision: Decision, all: &[f64]) -> Result<(), Refused> {
        self.update(decision, all)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Named(Name),
    FixedShare(u64),
    LazyEuclidean,
    LazyTsallis,
    Perturbed(Noise),
    DelayedAuto,
    DelayedHedge,
    DelayedDescent,
    DelayedExpanded,
    Rewards,
    DelayedRewards,
    RewardRange,
    SemiRewards,
}

/// The options that were drawn, which the checks need to read.
#[derive(Clone, Debug, Default)]
pub struct Choices {
    pub feedback: Feedback,
    pub step: Step,
    pub range: Option<RangeInclusive<f64>>,
    pub clamp: bool,
    pub prior: Option<Vec<f64>>,
    pub horizon: Option<u64>,
}

pub struct Recipe {
    pub structure: Structure,
    pub kind: Kind,
    pub settings: Choices,
}

impl Recipe {
    /// Draws until the library takes the combination. `range` holds all but the wildest losses.
    pub fn draw(
        structure: &Structure,
        range: RangeInclusive<f64>,
        rounds: u64,
        rng: &mut Generator,
    ) -> Result<Self, Error> {
        use Kind::*;
        let (d, top) = (structure.dimension(), range.end().max(-range.start()));
        for _ in 0..1000 {
            let (name, feedback) = (
                Name::ALL[rng.random_range(0..Name::ALL.len())],
                Feedback::ALL[rng.random_range(0..3)],
            );
            let others = [
                FixedShare(rng.random_range(1..=2 * d as u64)),
                LazyEuclidean,
                LazyTsallis,
                Perturbed([Noise::Uniform, Noise::Gumbel][rng.random_range(0..2)]),
                DelayedAuto,
                DelayedHedge,
                DelayedDescent,
                DelayedExpanded,
                Rewards,
                DelayedRewards,
                RewardRange,
                SemiRewards,
            ];
            let (kind, feedback) = match others.get(rng.random_range(0..6 * others.len())) {
                Some(SemiRewards) => (SemiRewards, Feedback::Semi),
                Some(&kind) => (kind, Feedback::Full),
                None if name.suits(structure, feedback) => (Named(name), feedback),
                None => continue,
            };
            if matches!(kind, RewardRange) && !structure.is_hull() {
                continue;
            }
            // The perturbed leader documents this limit, but learns of it only from the losses.
            if matches!(kind, Perturbed(_) | Named(Name::PerturbedLeader))
                && matches!(structure.size(), Size::AtMost(_))
                && *range.start() < 0.0
            {
                continue;
            }
            let step = match rng.random_range(0..8) {
                _ if matches!(kind, FixedShare(_)) => Step::Horizon(rounds),
                0 => Step::Fixed(10f64.powf(rng.random_range(-4.0..3.0)) / top),
                1 => Step::Horizon(rng.random_range(1..=2 * rounds)),
                2 => Step::Anytime,
                3 => Step::SmallLoss(top * rng.random_range(0.0..100.0)),
                _ => Step::SelfTuning,
            };
            let needs_none = matches!(kind, Named(Name::Auto)) && rng.random();
            let ranged = (feedback != Feedback::Full && !needs_none)
                || matches!(kind, RewardRange)
                || rng.random_ratio(1, 4)
                || !matches!(step, Step::SelfTuning | Step::Fixed(_));
            let weights = [0.0, 1e-30, 1e-3, 0.1, 0.5, 1.0, 1.0, 30.0];
            let prior = rng
                .random_ratio(1, 6)
                .then(|| (0..d).map(|_| weights[rng.random_range(0..8)]).collect());
            let clamp = feedback != Feedback::Full && rng.random_ratio(1, 4);
            let range = ranged.then(|| range.clone());
            let settings = Choices { feedback, step, range, clamp, prior, horizon: Some(rounds) };
            let recipe = Self { structure: structure.clone(), kind, settings };
            use learners::polytopes::Error::{Infeasible, Unbounded, Unsupported};
            match recipe.build() {
                Err(
                    Error::Unsupported(_)
                    | Error::NeedsRange
                    | Error::UnusedOption(_)
                    | Error::StepRule(_)
                    | Error::Cycles(_)
                    | Error::Parameter(_)
                    | Error::Polytope(Unsupported(_)),
                ) => {}
                Err(Error::Polytope(Infeasible | Unbounded { .. }))
                    if recipe.settings.prior.is_some() => {}
                Ok(_) => return Ok(recipe),
                Err(error) => {
                    let Self { kind, settings, .. } = recipe;
                    return Err(Error::custom(format!("{error}, for {kind:?} with {settings:?}")));
                }
            }
        }
        Err(Error::Unsupported("no learner takes this structure"))
    }

    pub fn build(&self) -> Result<Box<dyn Subject>, Error> {
        let Choices { feedback, step, range, clamp, prior, horizon } = self.settings.clone();
        let p = self.structure.clone();
        let mut options = prior.into_iter().fold(Options::default().step(step), Options::prior);
        if let Some(range) = range {
            let rewards = -range.end()..=-range.start();
            options = if self.sign() < 0.0 {
                options.reward_range(rewards)
            } else {
                options.range(range)
            };
        }
        let options = if clamp { options.clamp() } else { options };
        Ok(match self.kind {
            Kind::Named(name) => {
                let settings = Settings { feedback, options, horizon, ..Settings::default() };
                Box::new(name.build(&p, &settings)?)
            }
            Kind::FixedShare(entries) => {
                Box::new(Player::full(component_hedge(p, options.tracking(entries))?))
            }
            Kind::LazyEuclidean => {
                Box::new(Player::full(regularized_leader(Euclidean, p, options)?))
            }
            Kind::LazyTsallis => Box::new(Player::full(regularized_leader(Tsallis, p, options)?)),
            Kind::Perturbed(noise) => {
                Box::new(Player::full(PerturbedLeader::with_noise(p, noise, options)?))
            }
            Kind::DelayedAuto => Box::new(Delayed::new(Auto::with_options(p, options)?)),
            Kind::DelayedHedge => Box::new(Delayed::new(component_hedge(p, options)?)),
            Kind::DelayedDescent => Box::new(Delayed::new(gradient_descent(p, options)?)),
            Kind::DelayedExpanded => Box::new(Delayed::new(ExpandedHedge::new(&p, options)?)),
            Kind::Rewards => Box::new(Player::full(Rewards::new(component_hedge(p, options)?))),
            Kind::DelayedRewards => {
                Box::new(Rewards::new(Delayed::new(Auto::with_options(p, options)?)))
            }
            Kind::RewardRange => Box::new(Player::full(Auto::with_options(p, options)?)),
            Kind::SemiRewards => Box::new(Player::semi(SemiBanditAuto::new(p, options)?)),
        })
    }

    /// What turns a loss into what the learner takes.
    pub fn sign(&self) -> f64 {
        if matches!(
            self.kind,
            Kind::Rewards | Kind::DelayedRewards | Kind::RewardRange | Kind::SemiRewards
        ) {
            -1.0
        } else {
            1.0
        }
    }

    pub fn is_partial(&self) -> bool {
        self.settings.feedback != Feedback::Full
    }

    pub fn label(&self) -> String {
        match self.kind {
            Kind::Named(name) => format!("{name}, {}", self.settings.feedback.as_str()),
            Kind::FixedShare(_) => "FixedShare".into(),
            kind => format!("{kind:?}"),
        }
    }
}
