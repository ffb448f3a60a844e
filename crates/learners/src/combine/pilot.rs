//! The pilot: rules that each learn from their own prediction, and MLpol to weigh those predictions.

use bregman::vector::{Summary, add_scaled};
use serde::{Deserialize, Serialize};

use super::judge::regret;
use super::panel::Panel;
use super::rules::{
    Average, Boa, FixedShare, Forgetful, LeastSquares, Lesson, Newton, Polynomial, Rule,
};
use super::{Judge, Method};
use crate::Error;
use crate::error::require;
use crate::save::ensure;

/// Under `auto`, a lesson is scaled down to at most this many times the largest before it.
const OUTLIER: f64 = 10.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Pilot {
    members: Vec<Member>,
    /// None for a rule that was asked for by name.
    top: Option<Member>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Member {
    rule: Rule,
    largest_lesson: f64,
}

/// What the pilot predicted.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Plan {
    pub(super) prediction: f64,
    /// That of each member, if there are several.
    members: Option<Panel>,
}

/// A lesson for each member, and then one for the top.
pub(super) struct Lessons(Vec<Vec<f64>>);

impl Member {
    fn new(rule: Rule) -> Self {
        Self { rule, largest_lesson: 0.0 }
    }

    fn weights(&self, panel: &Panel) -> Vec<f64> {
        let mut weights = self.rule.get().weights(panel);
        panel.normalize(&mut weights);
        weights
    }

    /// What it learns from having made this `prediction`. The forecasters' `losses` are found when needed.
    fn lesson(
        &self,
        panel: &Panel,
        prediction: f64,
        judge: &Judge<'_>,
        losses: &mut Vec<f64>,
    ) -> Result<Vec<f64>, Error> {
        let mut lesson;
        let mut of_missing = 0.0;
        match self.rule.get().lesson() {
            Lesson::Tangents => lesson = judge.tangent_regrets(panel, prediction)?,
            Lesson::Losses => {
                if losses.is_empty() {
                    *losses = panel
                        .filled()
                        .iter()
                        .map(|&forecast| judge.loss(forecast))
                        .collect::<Result<_, _>>()?;
                }
                let own = judge.loss(prediction)?;
                lesson = losses.iter().map(|&loss| regret(own, loss)).collect();
            }
            Lesson::Errors => {
                // Only products of two errors are used, so their sign does not matter.
                lesson = judge.excesses(panel, judge.outcome);
                of_missing = judge.outcome - judge.snapped(prediction);
            }
        }
        panel.set_missing(&mut lesson, of_missing);
        Ok(lesson)
    }

    fn learn_clipped(&mut self, mut lesson: Vec<f64>, panel: &Panel) {
        let size = Summary::of(&lesson).magnitude();
        let limit = if self.largest_lesson > 0.0 { OUTLIER * self.largest_lesson } else { size };
        if size > limit {
            for entry in &mut lesson {
                *entry *= limit / size;
            }
        }
        self.largest_lesson = self.largest_lesson.max(size.min(limit));
        self.rule.get_mut().learn(&lesson, panel);
    }
}

impl Pilot {
    pub(super) fn new(method: Method, forecasters: usize) -> Result<Self, Error> {
        let k = forecasters;
        check_size(method, k)?;
        let mut rules = vec![match method {
            Method::Auto | Method::MlPol => Rule::Polynomial(Polynomial::new(k)),
            Method::Boa => Rule::Boa(Boa::new(k)),
            Method::Average => Rule::Average(Average),
            Method::Ons => Rule::Newton(Newton::new(k)),
        }];
        if method == Method::Auto {
            rules
                .extend([None, Some(0.1)].map(|share| Rule::FixedShare(FixedShare::new(k, share))));
            rules.push(Rule::Forgetful(Forgetful::new(k)));
            if k <= LeastSquares::MOST_FORECASTERS {
                rules.extend([1.0, 0.7].map(|kept| Rule::LeastSquares(LeastSquares::new(k, kept))));
            }
        }
        let top =
            (rules.len() > 1).then(|| Member::new(Rule::Polynomial(Polynomial::new(rules.len()))));
        Ok(Self { members: rules.into_iter().map(Member::new).collect(), top })
    }

    /// Its plan, and each forecaster's weight in that.
    pub(super) fn plan(&self, panel: &Panel) -> (Plan, Vec<f64>) {
        let mut each: Vec<Vec<f64>> =
            self.members.iter().map(|member| member.weights(panel)).collect();
        let Some(top) = &self.top else {
            let weights = each.swap_remove(0);
            return (Plan { prediction: panel.mix(&weights), members: None }, weights);
        };
        let members = Panel::new(each.iter().map(|weights| panel.mix(weights)).collect());
        let shares = members.as_ref().map_or_default(|members| top.weights(members));
        let mut weights = vec![0.0; panel.len()];
        for (&share, own) in shares.iter().zip(&each) {
            add_scaled(&mut weights, share, own);
        }
        (Plan { prediction: panel.mix(&weights), members }, weights)
    }

    pub(super) fn lessons(
        &self,
        panel: &Panel,
        plan: &Plan,
        judge: &Judge<'_>,
    ) -> Result<Lessons, Error> {
        let losses = &mut Vec::new();
        let (Some(top), Some(members)) = (&self.top, &plan.members) else {
            return Ok(Lessons(vec![self.members[0].lesson(
                panel,
                plan.prediction,
                judge,
                losses,
            )?]));
        };
        let mut lessons = Vec::with_capacity(self.members.len() + 1);
        for (member, &prediction) in self.members.iter().zip(members.filled()) {
            lessons.push(member.lesson(panel, prediction, judge, losses)?);
        }
        lessons.push(top.lesson(
            members,
            plan.prediction,
            &judge.for_rules(plan.prediction),
            &mut Vec::new(),
        )?);
        Ok(Lessons(lessons))
    }

    pub(super) fn learn(&mut self, Lessons(mut lessons): Lessons, panel: &Panel, plan: &Plan) {
        let (Some(top), Some(members)) = (&mut self.top, &plan.members) else {
            return self.members[0].rule.get_mut().learn(&lessons[0], panel);
        };
        top.learn_clipped(lessons.pop().unwrap_or_default(), members);
        for (member, lesson) in self.members.iter_mut().zip(lessons) {
            member.learn_clipped(lesson, panel);
        }
    }

    /// Adds a forecaster, which makes this many.
    pub(super) fn grow(&mut self, method: Method, forecasters: usize) -> Result<(), Error> {
        check_size(method, forecasters)?;
        for member in &mut self.members {
            if matches!(member.rule, Rule::LeastSquares(_))
                && forecasters > LeastSquares::MOST_FORECASTERS
            {
                member.rule = Rule::Average(Average);
            }
            member.rule.get_mut().grow();
        }
        Ok(())
    }

    /// Checks a loaded pilot of this many `forecasters`, with the `plans` that are open.
    pub(super) fn check<'a>(
        &self,
        forecasters: usize,
        plans: impl Iterator<Item = &'a Plan>,
    ) -> Result<(), Error> {
        let count = self.members.len();
        let has_top =
            self.top.as_ref().map_or(count == 1, |top| count > 1 && top.rule.get().fits(count));
        ensure(
            "the rules",
            has_top && self.members.iter().all(|member| member.rule.get().fits(forecasters)),
        )?;
        for plan in plans {
            ensure("an open prediction", plan.members.is_some() == self.top.is_some())?;
            plan.members.as_ref().map_or(Ok(()), |members| members.check(count))?;
        }
        Ok(())
    }
}

fn check_size(method: Method, forecasters: usize) -> Result<(), Error> {
    let name = "the number of forecasters";
    require(
        (1..=10_000_000).contains(&forecasters),
        name,
        forecasters as f64,
        "between 1 and 10,000,000",
    )?;
    let fits = method != Method::Ons || forecasters <= Newton::MOST_FORECASTERS;
    require(fits, name, forecasters as f64, "at most 2,000 for ons")
}
