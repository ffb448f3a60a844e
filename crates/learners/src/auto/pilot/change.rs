//! The pilot in a world that changes, or that has known or switching costs.

use polytopes::{Polytope, checked_argmin};

use super::{LEADER_NAMES, Pilot};
use crate::ada_hedge::PerMember;
use crate::auto::hindsight::Hindsight;
use crate::change::KnownCosts;
use crate::forecast::{Follower, Surcharges};
use crate::{Error, MovingAverage, Snapshot};

/// A switch pays off only over many rounds, so more memories are worth their oracle calls.
const DISCOUNTS_FOR_SWITCHING: [f64; 2] = [0.9375, 0.998046875];

impl Pilot {
    /// Gives the members that play the leaders of `hindsight` averages of their own. The last round's
    /// losses were not kept, so the shortest average stands in for them.
    pub(crate) fn loosen(&mut self) -> Result<(), Error> {
        if self.is_loose() {
            return Ok(());
        }
        let shortest = self.followers[0].forecaster();
        let last_losses = shortest.forecast()?.iter().map(|sum| sum / shortest.span()).collect();
        let last_round = MovingAverage::resuming(0.0, last_losses, f64::from(self.has_played));
        let own: [_; LEADER_NAMES.len()] = [last_round, self.hindsight.mean()].map(Follower::new);
        self.followers.splice(..0, own);
        self.borrowed = 0;
        Ok(())
    }

    /// Readies a new pilot of `d` components for a switching cost.
    pub(crate) fn add_longer_memories(&mut self, d: usize) -> Result<(), Error> {
        self.loosen()?;
        for discount in DISCOUNTS_FOR_SWITCHING {
            self.add(MovingAverage::new(d, discount)?.into())?;
            self.built_in += 1;
        }
        Ok(())
    }

    /// Starts a stretch of `d` components. Before the first round it has a new `start` too.
    pub(crate) fn start_stretch(&mut self, d: usize, start: Option<Snapshot>) -> Result<(), Error> {
        self.loosen()?;
        self.hindsight = Hindsight::new(d);
        self.marks.resize(d, false);
        if let Some(start) = start {
            self.start = start;
        }
        for follower in &mut self.followers {
            follower.forget_concept();
        }
        Ok(())
    }

    /// How far each member's recent loss is above the least.
    pub(crate) fn lags(&self) -> PerMember {
        self.weighing.standings().lags
    }

    pub(crate) fn is_loose(&self) -> bool {
        self.borrowed == 0
    }

    pub(crate) fn has_played(&self) -> bool {
        self.has_played
    }

    /// The same members on a new `structure`. A stretch must be started next.
    pub(crate) fn remap(
        &self,
        structure: &dyn Polytope,
        old: &[Option<usize>],
    ) -> Result<Self, Error> {
        let mut next = self.clone();
        next.loosen()?;
        for follower in &mut next.followers {
            *follower = follower.remap(structure, old)?;
        }
        Ok(next)
    }

    /// What each member of a loose pilot plays with these `known` costs, if it pays `entry` for each
    /// component that it has not `held`.
    pub(crate) fn plans_with_costs(
        &self,
        polytope: &impl Polytope,
        known: &KnownCosts,
        entry: f64,
        held: &[Vec<usize>],
    ) -> Result<Vec<Snapshot>, Error> {
        let mut plans = Vec::with_capacity(self.followers.len());
        for (k, follower) in self.followers.iter().enumerate() {
            if k < self.built_in && !self.has_played && known.is_empty() && held.is_empty() {
                plans.push(self.start.clone());
                continue;
            }
            let surcharges = Surcharges { known, entry, held: held.get(k).map(Vec::as_slice) };
            let costs = surcharges.on(follower.forecaster(), polytope)?;
            plans.push(Snapshot::Concept(checked_argmin(polytope, &costs)?));
        }
        Ok(plans)
    }
}
