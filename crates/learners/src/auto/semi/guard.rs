//! The guard under semi-bandit feedback, and its watch. docs/bounds.md has the proof.

use std::borrow::Cow;

use bounds::bandit::{GUARD_SHARE, WATCH_DEVIATIONS};
use bregman::Entropy;
use decompose::Decompose;
use polytopes::Project;
use rand::Rng;
use serde::{Deserialize, Serialize};

use crate::error::check_finite;
use crate::partial::Report;
use crate::save::{ensure, ensure_non_negative};
use crate::{Decision, Error, Guarantee, Kind, Learner, LossDomain, MirrorDescent, Options, Save};
use crate::{Staged, State, Step, component_hedge};

/// Component Hedge on estimated losses, which it takes in blocks so that it seldom projects.
#[derive(Clone, Debug)]
pub(super) struct Guard<P> {
    domain: LossDomain,
    step: Step,
    closed: Vec<usize>,
    /// None during the first block, when its theorem has nothing to say yet.
    hedge: Option<Box<MirrorDescent<Entropy, P>>>,
    /// The sum of its weights.
    total_weight: f64,
    /// This block's estimates, each counted from the floor of its round.
    estimates: Vec<f64>,
    sums: Sums,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Sums {
    block: Block,
    /// What the watch looks at: the learner's loss less the guard's estimated loss.
    lead: f64,
    /// The Euclidean norm of the learner's losses, which sets the lead's budget.
    norm: f64,
    /// The most regret that the rounds of the first block can have, and of any whose step failed.
    unguarded: f64,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Block {
    /// The sum of the guard's shares. The block ends when that reaches d/m.
    draws: f64,
    /// The sum of the rounds' floors, if the concepts differ in size.
    floors: f64,
    /// The most by which the guard's estimated loss can exceed a concept's.
    regret: f64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct GuardState {
    hedge: Option<State>,
    estimates: Vec<f64>,
    sums: Sums,
}

impl<P: Decompose + Project<Entropy> + Clone> Guard<P> {
    pub(super) fn new(polytope: &P, domain: LossDomain, step: Step) -> Result<Self, Error> {
        let step = match step {
            // The self-tuning step does as well without the horizon or the range that these two need.
            Step::Horizon(_) | Step::Anytime => Step::SelfTuning,
            step => step,
        };
        let guard = Self {
            domain,
            step,
            closed: Vec::new(),
            hedge: None,
            total_weight: 0.0,
            estimates: Vec::new(),
            sums: Sums::default(),
        };
        // What may be refused must be tried now, not after the first block.
        polytope.check_available()?;
        if step != Step::SelfTuning {
            guard.new_hedge(polytope)?;
        }
        Ok(guard)
    }

    fn new_hedge(&self, polytope: &P) -> Result<Box<MirrorDescent<Entropy, P>>, Error> {
        let mut hedge = component_hedge(polytope.clone(), Options::default().step(self.step))?;
        hedge.set_closed(&self.closed)?;
        Ok(Box::new(hedge))
    }

    /// Starts again with its first block, in a stretch in which these components are `closed`.
    pub(super) fn restart(&mut self, closed: &[usize]) {
        self.closed = closed.to_vec();
        self.hedge = None;
        self.total_weight = 0.0;
        self.estimates.clear();
        self.sums = Sums::default();
    }

    pub(super) fn closed(&self) -> &[usize] {
        &self.closed
    }

    fn budget(&self) -> f64 {
        WATCH_DEVIATIONS * self.sums.norm / GUARD_SHARE.sqrt()
    }

    /// Whether the pilot has fallen so far behind that the guard makes every decision.
    pub(super) fn is_awake(&self) -> bool {
        self.sums.lead > self.budget()
    }

    /// Its chance of making the next decision.
    pub(super) fn share(&self) -> f64 {
        match self.hedge {
            None => 0.0,
            Some(_) if self.is_awake() => 1.0,
            Some(_) => GUARD_SHARE,
        }
    }

    /// Its weights, which on a graph with cycles may exceed its marginals. Empty while it has no share.
    pub(super) fn weights(&self) -> &[f64] {
        self.hedge.as_ref().map_or(&[], |hedge| hedge.weights())
    }

    /// Its marginals. Empty while it has no share.
    pub(super) fn marginals(&self) -> Result<Cow<'_, [f64]>, Error> {
        match &self.hedge {
            Some(hedge) => hedge.marginals().ok_or(Error::NoProbabilities),
            None => Ok(Cow::Borrowed(&[])),
        }
    }

    /// Draws whether it makes this decision, at this `share`, and then its concept.
    pub(super) fn draw(
        &mut self,
        share: f64,
        rng: &mut dyn Rng,
    ) -> Result<Option<Vec<usize>>, Error> {
        match &mut self.hedge {
            Some(hedge) if rand::RngExt::random::<f64>(rng) < share => {
                Ok(Some(Decision::taken_over(hedge, rng)?.components().to_vec()))
            }
            _ => Ok(None),
        }
    }

    /// Learns from a report whose losses count from the `floor` up, while each draw is kept for `hold`
    /// rounds. After an error, nothing has changed.
    pub(super) fn learn(
        &mut self,
        polytope: &P,
        report: &Report<'_>,
        floor: f64,
        hold: f64,
    ) -> Result<(), Error> {
        let components = report.decision.components();
        let divisors = report.decision.divisors()?;
        let weights = self.weights();
        let mut estimates = smallvec::SmallVec::<f64, 8>::new();
        let terms = report.decision.terms();
        let mut own_loss = terms.cost_of(components);
        let mut guard_loss = terms.known.dot(weights);
        for (k, &component) in components.iter().enumerate() {
            let loss = (report.losses[k] - floor).max(0.0);
            let weight = weights.get(component).copied().unwrap_or(0.0);
            // A weight may have risen since the draw.
            let estimate = loss / divisors[k].max(GUARD_SHARE * weight);
            // Leaves room for the totals of a long run.
            check_finite(1e20 * estimate)?;
            own_loss += loss;
            guard_loss += weight * estimate;
            estimates.push(estimate);
        }

        // Where the concepts differ in size, each component's floor counts too. It is at most 0.
        let floor = if self.domain.has_one_size() { 0.0 } else { floor };
        let most = self.domain.most();
        let count = components.len() as f64;
        let mut sums = self.sums;
        sums.norm = sums.norm.hypot(own_loss * hold.sqrt());
        sums.block.draws += self.share().max(GUARD_SHARE) / hold;
        if self.hedge.is_some() {
            sums.lead += own_loss - guard_loss + floor * (count - self.total_weight);
            sums.block.floors += floor;
            sums.block.regret += guard_loss + floor * (self.total_weight - most);
        } else {
            sums.unguarded += own_loss + floor * (count - most);
        }

        if sums.block.draws >= self.domain.d as f64 / most.max(1.0) {
            match self.step_on_block(polytope, sums.block.floors, report.decision, &estimates) {
                // The same step would fail again, and refuse all feedback. So the block counts as regret.
                Err(Error::Overflow | Error::Polytope(polytopes::Error::NotConverged { .. })) => {
                    sums.unguarded += sums.block.regret.max(0.0);
                }
                stepped => stepped?,
            }
            self.estimates = vec![0.0; self.weights().len()];
            self.total_weight = self.weights().iter().sum();
            sums.block = Block::default();
        } else if self.hedge.is_some() {
            add_round(&mut self.estimates, report.decision, &estimates);
        }
        self.sums = sums;
        Ok(())
    }

    /// Takes a step on the block, whose last round has these `estimates` for the components of its `decision`.
    fn step_on_block(
        &mut self,
        polytope: &P,
        floors: f64,
        decision: &Decision,
        estimates: &[f64],
    ) -> Result<(), Error> {
        if let Some(hedge) = &mut self.hedge {
            let mut losses: Vec<f64> = self.estimates.iter().map(|sum| sum + floors).collect();
            add_round(&mut losses, decision, estimates);
            hedge.stage(&losses, None)?;
            hedge.commit();
        } else {
            self.hedge = Some(self.new_hedge(polytope)?);
        }
        Ok(())
    }

    /// The bound on the learner's regret, for losses that are raised to the floors of their rounds.
    pub(super) fn guarantee(&self) -> Guarantee {
        let Sums { block, lead, unguarded, .. } = self.sums;
        let Some(hedge) = &self.hedge else {
            return Guarantee::proved(unguarded, Kind::InExpectation, THEOREM);
        };
        match hedge.guarantee() {
            Guarantee::Proved(certificate) => {
                let regret =
                    unguarded + lead.max(0.0) + self.budget() + certificate.regret + block.regret;
                Guarantee::proved(regret, Kind::InExpectation, THEOREM)
            }
            unproved => unproved,
        }
    }

    pub(super) fn state(&self) -> Result<GuardState, Error> {
        let hedge = self.hedge.as_ref().map(Save::state).transpose()?;
        Ok(GuardState { hedge, estimates: self.estimates.clone(), sums: self.sums })
    }

    pub(super) fn load(&mut self, polytope: &P, state: GuardState) -> Result<(), Error> {
        self.hedge = None;
        if let Some(saved) = &state.hedge {
            let hedge = self.new_hedge(polytope)?;
            self.hedge.insert(hedge).load(saved)?;
        }
        self.total_weight = self.weights().iter().sum();
        ensure_non_negative("the guard's estimates", &state.estimates, self.weights().len())?;
        let Sums { block, lead, norm, unguarded } = state.sums;
        let size = lead.abs() + norm + unguarded + block.regret.abs() - block.floors;
        let size = size + state.estimates.iter().sum::<f64>();
        let has_signs = norm >= 0.0 && unguarded >= 0.0 && block.draws >= 0.0;
        let may_have_floors =
            block.floors == 0.0 || (block.floors < 0.0 && !self.domain.has_cycles);
        ensure("the guard", has_signs && may_have_floors && (1e3 * size).is_finite())?;
        self.estimates = state.estimates;
        self.sums = state.sums;
        Ok(())
    }
}

/// Adds the `estimates` for a decision's components, and its known costs for all, to the `sums`.
fn add_round(sums: &mut [f64], decision: &Decision, estimates: &[f64]) {
    for (&component, estimate) in decision.components().iter().zip(estimates) {
        sums[component] += estimate;
    }
    decision.terms().known.add_to(sums, 1.0);
}

const THEOREM: &str = "semi-bandit auto";
