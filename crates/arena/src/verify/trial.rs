use learners::Error;
use learners::bregman::vector::Summary;
use learners::prelude::*;

use super::audit::Audit;
use super::{Case, Checkpoint, Facts, Fault};
use crate::Run;

const CHECKPOINTS: u64 = 100;
/// What rounding and the projections' tolerance may add to the regret in a round.
const ROUNDING: f64 = 1e-8;

/// One game of a case.
pub(super) struct Trial {
    pub(super) regret: f64,
    pub(super) bound: Option<f64>,
    pub(super) course: Vec<Checkpoint>,
    pub(super) fault: Option<Fault>,
}

impl Trial {
    pub(super) fn play(case: &Case, seed: u64) -> Result<Self, Error> {
        let facts = preview(case, seed)?;
        let mut run = Run::new((case.build)(&facts)?, seed);
        let mut source = case.adversary.start(&case.structure, case.rounds, seed)?;
        let (mut audit, mut course) = (Audit::new(&case.structure), Vec::new());
        while let Some(losses) = source.next_losses()? {
            run.play_watched(losses, |player, decision| audit.watch(player, decision))?;
            let round = source.hindsight().rounds();
            if round % case.rounds.div_ceil(CHECKPOINTS) == 0 || round == case.rounds {
                let regret = run.loss() - source.hindsight().best()?.loss;
                course.push(Checkpoint {
                    round,
                    regret,
                    guarantee: run.player().guarantee().bound(),
                });
            }
        }

        let (regret, guarantee) = (run.loss() - facts.best.loss, run.player().guarantee().bound());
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
            .or(broken.map(|(regret, bound)| Fault::AboveBound { regret, bound }))
            .or(loose.map(|(guarantee, formula)| Fault::AboveFormula { guarantee, formula }));
        Ok(Self { regret, bound: formula.or(guarantee), course, fault })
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
