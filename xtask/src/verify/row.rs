use std::sync::Arc;

use arena::verify::{Case, Facts, Fault, Outcome};
use arena::{Adversary, Feedback, Name, Player, Settings};
use indicatif::ProgressBar;
use learners::Error;
use learners::prelude::*;
use rayon::prelude::*;

use super::arenas::Arena;

/// What a row is about.
#[derive(Clone)]
pub struct Label {
    pub learner: String,
    pub structure: String,
    pub feedback: Feedback,
    /// The theorem that it tests, if that is not the one that the learner names.
    pub theorem: Option<&'static str>,
}

impl Label {
    pub fn matches(&self, adversary: &str, text: &str) -> bool {
        let words =
            format!("{} {} {} {adversary}", self.learner, self.structure, self.feedback.as_str());
        words.to_lowercase().contains(&text.to_lowercase())
    }
}

/// A learner on a structure, with a case for each adversary.
pub struct Row {
    pub label: Label,
    pub cases: Vec<Case>,
}

impl Row {
    /// A full-information learner against every adversary with losses in [0, 1].
    pub fn new(
        learner: &str,
        arena: &Arena,
        build: impl Fn(&Facts) -> Result<Player, Error> + Send + Sync + 'static,
    ) -> Self {
        let template = Case::new(arena.structure.clone(), Adversary::Const, build);
        let fixed = Adversary::ALL.into_iter().filter(|a| !a.is_random() && *a != Adversary::Gains);
        let mut cases: Vec<Case> =
            fixed.map(|adversary| Case { adversary, ..template.clone() }).collect();
        cases.push(match arena.coin {
            Some((adversary, exact)) => Case {
                adversary,
                exact: Some(exact),
                rounds: Arena::COIN_ROUNDS,
                games: 200,
                ..template
            },
            None => Case { adversary: Adversary::Coin, ..template },
        });
        let label = Label {
            learner: learner.into(),
            structure: arena.name.clone(),
            feedback: Feedback::Full,
            theorem: None,
        };
        Self { label, cases }
    }

    /// A learner by name, with settings that may depend on the game. The `rule` tells it from others.
    pub fn named(
        name: Name,
        rule: &str,
        arena: &Arena,
        settings: impl Fn(&Facts) -> Settings + Send + Sync + 'static,
    ) -> Self {
        let (structure, learner) = (arena.structure.clone(), [name.as_str(), rule].join(", "));
        Self::new(learner.trim_end_matches(", "), arena, move |facts| {
            name.build(&structure, &settings(facts))
        })
    }

    /// The same on losses in [0, 1], with a step that may depend on the game.
    pub fn stepped(
        name: Name,
        rule: &str,
        arena: &Arena,
        feedback: Feedback,
        step: fn(&Facts) -> Step,
    ) -> Self {
        let settings = move |facts: &Facts| Settings {
            feedback,
            options: Options::default().step(step(facts)).range(0.0..=1.0),
            ..Settings::default()
        };
        let mut row = Self::named(name, rule, arena, settings);
        row.label.feedback = feedback;
        row
    }

    /// Replaces the cases by so many games of so many rounds against each of these adversaries.
    pub fn against(mut self, adversaries: &[Adversary], games: u64, rounds: u64) -> Self {
        let template = Case { games, rounds, exact: None, ..self.cases[0].clone() };
        self.cases =
            adversaries.iter().map(|&adversary| Case { adversary, ..template.clone() }).collect();
        self
    }

    /// For a learner whose bound holds on average: 50 games against these adversaries, and still the
    /// exact test against coins.
    pub fn on_average(self, adversaries: &[Adversary], rounds: u64) -> Self {
        let coins = self.cases.iter().find(|case| case.exact.is_some()).cloned();
        let mut row = self.against(adversaries, 50, rounds);
        row.cases.extend(coins);
        row
    }

    /// Holds the learner to a published bound as well as to its own.
    pub fn within(
        mut self,
        formula: impl Fn(&Facts) -> Result<f64, Error> + Send + Sync + 'static,
    ) -> Self {
        let formula = Arc::new(formula);
        for case in &mut self.cases {
            case.formula = Some(formula.clone());
        }
        self
    }

    /// Counts it for this theorem.
    pub fn testing(mut self, theorem: &'static str) -> Self {
        self.label.theorem = Some(theorem);
        self
    }

    /// Lets the learner's own bound exceed the published one.
    pub fn with_separate_claims(mut self) -> Self {
        for case in &mut self.cases {
            case.guarantee_within_formula = false;
        }
        self
    }

    /// Adds negative losses, for which only the learner's own bound is claimed.
    pub fn with_gains(mut self) -> Self {
        let gains = Case { adversary: Adversary::Gains, formula: None, ..self.cases[0].clone() };
        self.cases.extend(gains.structure.is_hull().then_some(gains));
        self
    }

    pub fn play(self, seed: u64, progress: &ProgressBar) -> Played {
        let score = |case: &Case| {
            let Case { adversary, rounds, games, exact, .. } = *case;
            Score { adversary: adversary.as_str(), rounds, games, exact, outcome: case.run(seed) }
        };
        let scores = self.cases.par_iter().with_max_len(1).map(score).inspect(|_| progress.inc(1));
        Played { label: self.label, scores: scores.collect() }
    }
}

/// One case's result.
pub struct Score {
    pub adversary: &'static str,
    pub rounds: u64,
    pub games: u64,
    pub exact: Option<f64>,
    pub outcome: Outcome,
}

impl Score {
    /// The regret over the bound, or the regret itself if there is none.
    pub fn closeness(&self) -> f64 {
        self.outcome.regret / self.outcome.bound.unwrap_or(1.0).max(1e-9)
    }
}

/// A row that has been played.
pub struct Played {
    pub label: Label,
    pub scores: Vec<Score>,
}

impl Played {
    /// A fault, with its adversary. One in the learner's play comes before one in its claims.
    pub fn fault(&self) -> Option<(&'static str, &Fault)> {
        let faults = self
            .scores
            .iter()
            .filter_map(|score| Some((score.adversary, score.outcome.fault.as_ref()?)));
        faults.min_by_key(|(_, fault)| {
            matches!(fault, Fault::AboveFormula { .. } | Fault::Refused(_))
        })
    }

    /// A case that failed, or else the one that came closest to its bound.
    pub fn worst(&self) -> Option<&Score> {
        let failed = |score: &Score| score.outcome.fault.is_some();
        self.scores
            .iter()
            .max_by(|a, b| failed(a).cmp(&failed(b)).then(a.closeness().total_cmp(&b.closeness())))
    }
}
