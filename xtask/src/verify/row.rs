use std::sync::Arc;

use arena::verify::{Case, Facts, Fault, Outcome};
use arena::{Adversary, Feedback, Player};
use learners::Error;

use super::arenas::Arena;

/// A learner on a structure, with a case for each adversary.
pub struct Row {
    pub learner: String,
    pub structure: String,
    pub feedback: Feedback,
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
        Self {
            learner: learner.into(),
            structure: arena.name.clone(),
            feedback: Feedback::Full,
            cases,
        }
    }

    /// Holds the learner to a published bound as well as to its own.
    pub fn within(
        mut self,
        formula: impl Fn(&Facts) -> Result<f64, Error> + Send + Sync + 'static,
    ) -> Self {
        let formula = Arc::new(formula);
        self.cases.iter_mut().for_each(|case| case.formula = Some(formula.clone()));
        self
    }

    /// Lets the learner's own bound exceed the published one.
    pub fn with_separate_claims(mut self) -> Self {
        self.cases.iter_mut().for_each(|case| case.guarantee_within_formula = false);
        self
    }

    /// Adds negative losses, for which only the learner's own bound is claimed.
    pub fn with_gains(mut self) -> Self {
        let gains = Case { adversary: Adversary::Gains, formula: None, ..self.cases[0].clone() };
        self.cases.extend(learners::prelude::Polytope::is_hull(&gains.structure).then_some(gains));
        self
    }

    /// Drops the cases that do not match, and tells whether any is left.
    pub fn keep_matching(&mut self, text: &str) -> bool {
        let label = format!("{} {} {}", self.learner, self.structure, self.feedback.as_str());
        let text = text.to_lowercase();
        self.cases.retain(|case| {
            format!("{label} {}", case.adversary.as_str()).to_lowercase().contains(&text)
        });
        !self.cases.is_empty()
    }
}

/// A row with the outcome of each case.
pub struct Played {
    pub row: Row,
    pub outcomes: Vec<Outcome>,
}

impl Played {
    pub fn results(&self) -> impl Iterator<Item = (&Case, &Outcome)> {
        self.row.cases.iter().zip(&self.outcomes)
    }

    /// A fault, with its adversary. One in the learner's play comes before one in its claims.
    pub fn fault(&self) -> Option<(Adversary, &Fault)> {
        let faults = self
            .results()
            .filter_map(|(case, outcome)| Some((case.adversary, outcome.fault.as_ref()?)));
        faults.min_by_key(|(_, fault)| {
            matches!(fault, Fault::AboveFormula { .. } | Fault::Refused(_))
        })
    }

    /// A case that failed, or else the one that came closest to its bound.
    pub fn worst(&self) -> Option<(&Case, &Outcome)> {
        let badness = |o: &Outcome| {
            (o.fault.is_some(), o.bound.map_or(o.regret, |bound| o.regret / bound.max(1e-9)))
        };
        self.results().max_by(|a, b| {
            let (a, b) = (badness(a.1), badness(b.1));
            a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))
        })
    }
}
