use learners::bregman::vector::Summary;
use learners::prelude::*;
use learners::{Error, Kind};

use super::audit::Audit;
use super::{Case, Checkpoint, Facts, Fault};
use crate::{Feedback, Hindsight, Run};

const CHECKPOINTS: u64 = 100;
/// What rounding and the projections' tolerance may add to the regret in a round.
const ROUNDING: f64 = 1e-8;

/// One game of a case.
pub(super) struct Trial {
    /// The sense in which the bound is claimed.
    pub(super) kind: Kind,
    pub(super) regret: f64,
    pub(super) realized_regret: f64,
    pub(super) bound: Option<f64>,
    pub(super) theorem: Option<&'static str>,
    pub(super) course: Vec<Checkpoint>,
    pub(super) fault: Option<Fault>,
}

impl Trial {
    pub(super) fn play(case: &Case, seed: u64) -> Result<Self, Error> {
        let facts = preview(case, seed)?;
        let mut run = Run::new((case.build)(&facts)?, seed);
        let mut source = case.adversary.start(&case.structure, case.rounds, seed)?;
        let mut audit = Audit::new(&case.structure);
        let mut course = Vec::new();
        // The comparator may change between segments. This is its loss in the finished ones.
        let mut settled = 0.0;
        let mut segment = Hindsight::new(case.structure.clone());
        let mut realized = 0.0;
        let mut regret = 0.0;
        let mut round = 0;
        while let Some(losses) = source.next_losses()? {
            if segment.rounds() == case.rounds.div_ceil(case.segments.max(1)) {
                settled += segment.best()?.loss;
                segment = Hindsight::new(case.structure.clone());
            }
            audit.expect(run.player());
            run.play_watched(losses, |_, decision| {
                audit.watch(decision);
                realized += decision.components().iter().map(|&i| losses[i]).sum::<f64>();
            })?;
            segment.record(losses)?;
            round += 1;
            if round % case.rounds.div_ceil(CHECKPOINTS) == 0 || round == case.rounds {
                regret = run.regret(&segment.best()?) - settled;
                let guarantee = run.player().guarantee().bound();
                course.push(Checkpoint { round, regret, guarantee });
            }
        }

        let claim = match run.player().guarantee() {
            Guarantee::Proved(bound) => Some(bound),
            _ => None,
        };
        let is_exact = run.player().feedback() == Feedback::Full && !run.is_realized();
        let usual_kind = if is_exact { Kind::EverySequence } else { Kind::InExpectation };
        let formula = case.formula.as_ref().map(|formula| formula(&facts)).transpose()?;
        let guarantee = claim.map(|claim| claim.regret);
        let mut trial = Self {
            kind: claim.map_or(usual_kind, |claim| claim.kind),
            regret,
            realized_regret: regret + realized - run.loss(),
            bound: formula.or(guarantee),
            theorem: claim.map(|claim| claim.theorem),
            course,
            fault: None,
        };
        trial.fault = audit.finish().or_else(|| trial.broken_bound(case, guarantee, formula));
        Ok(trial)
    }

    /// The first bound that this one game shows to be wrong. One in expectation needs many games.
    fn broken_bound(
        &self,
        case: &Case,
        guarantee: Option<f64>,
        formula: Option<f64>,
    ) -> Option<Fault> {
        let exceeds = |value: f64, limit: f64| {
            value.is_nan() || value > limit + ROUNDING * case.rounds as f64
        };
        if self.kind == Kind::EverySequence {
            let on_the_way = self.course.iter().map(|at| (at.regret, at.guarantee));
            for (regret, bound) in std::iter::once((self.regret, formula)).chain(on_the_way) {
                if let Some(bound) = bound
                    && exceeds(regret, bound)
                {
                    return Some(Fault::AboveBound { regret, bound });
                }
            }
        }
        let guarantee = guarantee?;
        let formula = formula?;
        let is_loose = case.guarantee_within_formula && exceeds(guarantee, formula);
        is_loose.then_some(Fault::AboveFormula { guarantee, formula })
    }
}

fn preview(case: &Case, seed: u64) -> Result<Facts, Error> {
    let mut source = case.adversary.start(&case.structure, case.rounds, seed)?;
    let mut squared_ranges = 0.0;
    while let Some(Summary { low, high, .. }) = source.next_losses()?.map(Summary::of) {
        squared_ranges += (high - low).powi(2);
    }
    Ok(Facts { seed, rounds: case.rounds, best: source.hindsight().best()?, squared_ranges })
}
