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
        let (mut audit, mut course) = (Audit::new(&case.structure), Vec::new());
        // The comparator's loss in the finished segments, and the totals of the current one.
        let (mut settled, mut segment) = (0.0, Hindsight::new(case.structure.clone()));
        let (mut realized, mut regret, mut round) = (0.0, 0.0, 0);
        while let Some(losses) = source.next_losses()? {
            if segment.rounds() == case.rounds.div_ceil(case.segments.max(1)) {
                settled += std::mem::replace(&mut segment, Hindsight::new(case.structure.clone()))
                    .best()?
                    .loss;
            }
            run.play_watched(losses, |player, decision| {
                audit.watch(player, decision);
                realized += decision.components().iter().map(|&i| losses[i]).sum::<f64>();
            })?;
            segment.record(losses)?;
            round += 1;
            if round % case.rounds.div_ceil(CHECKPOINTS) == 0 || round == case.rounds {
                regret = run.loss() - settled - segment.best()?.loss;
                course.push(Checkpoint {
                    round,
                    regret,
                    guarantee: run.player().guarantee().bound(),
                });
            }
        }

        let (kind, claim) = match run.player().guarantee() {
            Guarantee::Proved(bound) => (bound.kind, Some(bound)),
            _ if run.player().feedback() == Feedback::Full && !run.is_realized() => {
                (Kind::EverySequence, None)
            }
            _ => (Kind::InExpectation, None),
        };
        let guarantee = claim.map(|claim| claim.regret);
        let formula = case.formula.as_ref().map(|formula| formula(&facts)).transpose()?;
        let exceeds = |value: f64, limit: f64| {
            value.is_nan() || value > limit + ROUNDING * case.rounds as f64
        };
        let mut claims = course.iter().filter_map(|at| Some((at.regret, at.guarantee?)));
        let broken = claims.find(|&(regret, bound)| exceeds(regret, bound));
        let broken =
            formula.map(|formula| (regret, formula)).filter(|&(r, f)| exceeds(r, f)).or(broken);
        let loose = guarantee
            .zip(formula)
            .filter(|&(own, formula)| case.guarantee_within_formula && exceeds(own, formula));
        let fault = (audit.finish())
            .or(broken
                .filter(|_| kind == Kind::EverySequence)
                .map(|(regret, bound)| Fault::AboveBound { regret, bound }))
            .or(loose.map(|(guarantee, formula)| Fault::AboveFormula { guarantee, formula }));
        Ok(Self {
            kind,
            regret,
            realized_regret: regret + realized - run.loss(),
            bound: formula.or(guarantee),
            theorem: claim.map(|claim| claim.theorem),
            course,
            fault,
        })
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
