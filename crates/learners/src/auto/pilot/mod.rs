//! The pilot under full information: members that each propose a concept, and their weighing.

mod change;
mod saving;

use bregman::vector::Summary;
use decompose::{Decompose, draw};
use polytopes::{Face, Polytope};
use rand::Rng;
use smallvec::SmallVec;

pub(super) use self::saving::PilotState;
use super::hindsight::{Hindsight, Leaders};
use super::weighing::Weighing;
use crate::ada_hedge::PerMember;
use crate::decision::Few;
use crate::forecast::Follower;
use crate::snapshot::concept_loss;
use crate::{Error, Forecaster, MovingAverage, Part, Seen, Snapshot};

/// The members that play the leaders of [`Hindsight`].
const LEADER_NAMES: [&str; 2] = ["last round", "mean"];
/// Between those two extremes, averages over 4 and 64 rounds were enough on real data.
const DISCOUNTS: [f64; 2] = [0.75, 0.984375];

#[derive(Clone, Debug)]
pub(super) struct Pilot {
    hindsight: Hindsight,
    /// The built-in averages, and then the user's forecasters.
    followers: Vec<Follower>,
    /// How many members play the leaders of `hindsight` and need no follower. None do once the world has
    /// changed or has extra costs, since those leaders then answer another question.
    borrowed: usize,
    built_in: usize,
    weighing: Weighing,
    /// What the built-in members play while they have seen nothing.
    start: Snapshot,
    has_played: bool,
    /// All false between calls.
    marks: Vec<bool>,
}

/// What a member plays in this round.
#[derive(Clone, Copy)]
enum Plan<'a> {
    Concept(&'a [usize]),
    Start(&'a Snapshot),
}

type Plans<'a> = SmallVec<Plan<'a>, 6>;

/// A round that the pilot has scored, and can commit.
#[derive(Clone, Debug)]
pub(super) struct PilotRound {
    leaders: Leaders,
    weighing: Weighing,
    /// The loss of the round's own best concept. The next two are counted from it.
    pub(super) least_loss: f64,
    pub(super) excess: f64,
    pub(super) rise_of_best: f64,
}

impl Plan<'_> {
    fn loss(self, losses: &[f64], offset: f64) -> f64 {
        match self {
            Self::Concept(concept) => concept_loss(concept, losses, offset),
            Self::Start(start) => start.loss(losses, offset),
        }
    }

    fn snapshot(self) -> Snapshot {
        match self {
            Self::Concept(concept) => Snapshot::Concept(concept.to_vec()),
            Self::Start(start) => start.clone(),
        }
    }
}

impl Pilot {
    /// For `d` components, with this `start` for the first round.
    pub(super) fn new(d: usize, start: Snapshot) -> Result<Self, Error> {
        let mut followers = Vec::new();
        for discount in DISCOUNTS {
            followers.push(Follower::new(MovingAverage::new(d, discount)?));
        }
        Ok(Self {
            hindsight: Hindsight::new(d),
            weighing: Weighing::new(LEADER_NAMES.len() + followers.len()),
            borrowed: LEADER_NAMES.len(),
            built_in: LEADER_NAMES.len() + followers.len(),
            followers,
            start,
            has_played: false,
            marks: vec![false; d],
        })
    }

    pub(super) fn add(&mut self, forecaster: Box<dyn Forecaster>) -> Result<(), Error> {
        let name = forecaster.name();
        if name == "guard" || self.names().contains(&name) {
            return Err(Error::RepeatedName(name));
        }
        self.followers.push(Follower::new(forecaster));
        self.weighing.add_member();
        Ok(())
    }

    pub(super) fn names(&self) -> Vec<String> {
        let followed = self.followers.iter().map(|follower| follower.forecaster().name());
        LEADER_NAMES[..self.borrowed].iter().copied().map(String::from).chain(followed).collect()
    }

    pub(super) fn shares(&self) -> &[f64] {
        self.weighing.shares()
    }

    /// Each member's plan, in the order of the shares.
    fn plans(&self, polytope: &impl Polytope) -> Result<Plans<'_>, Error> {
        let mut plans = Plans::new();
        let mut followers = &self.followers[..];
        if self.has_played {
            let Leaders { of_last_round, of_all_rounds, .. } = &self.hindsight.leaders;
            for leader in &[of_last_round, of_all_rounds][..self.borrowed] {
                plans.push(Plan::Concept(leader));
            }
        } else {
            let start = match &self.start {
                Snapshot::Concept(concept) => Plan::Concept(concept),
                spread_out => Plan::Start(spread_out),
            };
            plans.resize(self.built_in, start);
            followers = &followers[self.built_in - self.borrowed..];
        }
        for follower in followers {
            plans.push(Plan::Concept(follower.concept(polytope)?));
        }
        Ok(plans)
    }

    pub(super) fn snapshot(&self, polytope: &impl Polytope) -> Result<Snapshot, Error> {
        let part = |(plan, &share): (&Plan<'_>, &f64)| Part { share, snapshot: plan.snapshot() };
        Ok(Snapshot::Mixture(self.plans(polytope)?.iter().zip(self.shares()).map(part).collect()))
    }

    pub(super) fn expected_loss(
        &self,
        polytope: &impl Polytope,
        losses: &[f64],
    ) -> Result<f64, Error> {
        let plans = self.plans(polytope)?;
        let each: PerMember = plans.iter().map(|plan| plan.loss(losses, 0.0)).collect();
        Ok(self.weighing.mean(&each))
    }

    /// Draws a member, and returns its concept.
    pub(super) fn draw(
        &self,
        open: &Face<'_, impl Decompose>,
        rng: &mut dyn Rng,
    ) -> Result<Vec<usize>, Error> {
        let member = draw(self.shares().iter().copied().zip(0..), rng).unwrap_or(0);
        match self.plans(open)?[member] {
            Plan::Concept(concept) => Ok(concept.to_vec()),
            Plan::Start(start) => start.sample(open.polytope, rng),
        }
    }

    /// The pilot's probability of each of the `chosen` components, in time that does not grow with d.
    pub(super) fn probabilities(
        &mut self,
        polytope: &impl Polytope,
        chosen: &[usize],
    ) -> Result<Few<f64>, Error> {
        let mut marks = std::mem::take(&mut self.marks);
        let probabilities = self.plans(polytope).map(|plans| {
            let mut sums: Few<f64> = chosen.iter().map(|_| 0.0).collect();
            for (&plan, &share) in plans.iter().zip(self.shares()) {
                add_probabilities(plan, share, chosen, &mut marks, &mut sums);
            }
            sums
        });
        self.marks = marks;
        probabilities
    }

    /// Scores a round with checked `losses`. A late decision is scored by the pilot that it was `drawn`
    /// from, which must fit the losses. Each member also pays its entry of `paid`, if there is one.
    pub(super) fn stage(
        &mut self,
        polytope: &impl Polytope,
        losses: &[f64],
        summary: Summary,
        offset: f64,
        drawn: Option<&Snapshot>,
        paid: &[f64],
    ) -> Result<PilotRound, Error> {
        let leaders = self.hindsight.stage(polytope, losses, summary, offset)?;
        let least_loss = concept_loss(&leaders.of_last_round, losses, offset);
        let rise_of_best = self.hindsight.rise_of_best(&leaders, losses, offset) - least_loss;

        let mut excesses = PerMember::new();
        let mut excess = 0.0;
        match drawn {
            None => {
                let plans = self.plans(polytope)?;
                excesses.extend(plans.iter().map(|plan| plan.loss(losses, offset) - least_loss));
                excess = self.weighing.mean(&excesses);
            }
            Some(Snapshot::Mixture(parts)) => {
                for part in parts {
                    let own = part.snapshot.loss(losses, offset) - least_loss;
                    excesses.push(own);
                    excess += part.share * own;
                }
            }
            Some(whole) => excess = whole.loss(losses, offset) - least_loss,
        }
        for (excess, paid) in excesses.iter_mut().zip(paid) {
            *excess += paid;
        }
        // A decision from before a member joined says nothing about how they compare.
        let weighing = match excesses.len() == self.shares().len() {
            true => self.weighing.after(&excesses)?,
            false => self.weighing.clone(),
        };
        Ok(PilotRound { leaders, weighing, least_loss, excess, rise_of_best })
    }

    /// Takes on the `round` that was staged last.
    pub(super) fn commit(&mut self, round: PilotRound) {
        self.hindsight.commit(round.leaders);
        self.weighing = round.weighing;
    }

    /// Shows the forecasters a round's losses, without any known costs.
    pub(super) fn observe(&mut self, seen: Seen<'_>) {
        self.has_played = true;
        for follower in &mut self.followers {
            follower.observe(seen);
        }
    }
}

/// Adds `share` times the probability of each `chosen` component under `plan` to its entry of `sums`.
fn add_probabilities(
    plan: Plan<'_>,
    share: f64,
    chosen: &[usize],
    marks: &mut [bool],
    sums: &mut [f64],
) {
    let concept = match plan {
        Plan::Concept(concept) => concept,
        Plan::Start(start) => {
            let mut marginals = vec![0.0; marks.len()];
            start.add_marginals(share, &mut marginals);
            for (sum, &i) in sums.iter_mut().zip(chosen) {
                *sum += marginals[i];
            }
            return;
        }
    };
    for &i in concept {
        marks[i] = true;
    }
    for (sum, &i) in sums.iter_mut().zip(chosen) {
        *sum += share * f64::from(marks[i]);
    }
    for &i in concept {
        marks[i] = false;
    }
}
