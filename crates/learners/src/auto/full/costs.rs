//! How `auto` draws under full information when there are known or switching costs.

use bregman::Separable;
use decompose::{Decompose, draw};
use polytopes::Project;
use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

use super::Auto;
use crate::ada_hedge::PerMember;
use crate::change::{KnownCosts, Renumbering, Terms, Undoable, entries};
use crate::save::ensure;
use crate::{Decision, Error, Part, Snapshot, Staged};

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct ExtraCosts {
    /// What each component that enters costs.
    #[serde(skip)]
    pub(super) switching: f64,
    /// It is kept only with a switching cost.
    holding: Undoable<Holding>,
    /// How many decisions with such costs are open, and copies of the latest two for a plain `update`, which
    /// may follow the withdrawal of one.
    open: u64,
    latest: Vec<Decision>,
    /// Whether a plain `update` has come that may have been for one of several such decisions.
    is_muddled: bool,
}

/// What was played last.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Holding {
    concept: Option<Vec<usize>>,
    /// What each member would have played.
    plans: Vec<Vec<usize>>,
    /// If the guard drew the concept, the round after which its block started.
    guard_block: Option<u64>,
}

impl Clone for ExtraCosts {
    fn clone(&self) -> Self {
        let latest = self.latest.iter().map(Decision::copy).collect();
        Self { holding: self.holding.clone(), latest, ..*self }
    }
}

impl ExtraCosts {
    pub(super) fn new(switching: f64) -> Self {
        Self {
            switching,
            holding: Undoable::default(),
            open: 0,
            latest: Vec::new(),
            is_muddled: false,
        }
    }

    pub(super) fn is_muddled(&self) -> bool {
        self.is_muddled
    }

    pub(super) fn latest(&self) -> Option<&Decision> {
        self.latest.last()
    }

    /// Counts a `decision` as open no more.
    pub(super) fn release(&mut self, decision: &Decision) {
        if self.switching > 0.0 || !decision.terms().known.is_empty() {
            self.open = self.open.saturating_sub(1);
            if let Some(place) = self.latest.iter().rposition(|latest| latest == decision) {
                self.latest.remove(place);
            }
        }
    }

    pub(super) fn release_all(&mut self) {
        self.open = 0;
        self.latest.clear();
    }

    /// Takes back a `decision`. If later ones have switched from it, it returns the most that they have saved
    /// on account of it.
    pub(super) fn withdraw(&mut self, decision: &Decision) -> Option<f64> {
        self.release(decision);
        let Terms { draw, paid, .. } = *decision.terms();
        (self.switching > 0.0 && !self.holding.undo(draw)).then_some(paid)
    }

    /// A plain update was taken to be for the latest decision. That may be wrong if there is a `surplus`.
    #[inline]
    pub(super) fn record_plain_update(&mut self, has_surplus: bool) {
        if self.open > 0 {
            self.is_muddled |= has_surplus || self.latest.is_empty();
            self.release_all();
        }
    }

    /// The guard's draw may have a component that is closed now.
    pub(super) fn end_stretch(&mut self) {
        for holding in self.holding.values_mut() {
            holding.guard_block = None;
        }
    }

    pub(super) fn remapped(&self, renumbering: &Renumbering) -> Self {
        let mut next = self.clone();
        for holding in next.holding.values_mut() {
            for concept in holding.concept.iter_mut().chain(&mut holding.plans) {
                *concept = renumbering.of(concept);
            }
        }
        next
    }

    /// Takes on what was `saved` for `d` components, of which these are `closed`.
    pub(super) fn load(&mut self, saved: Self, d: usize, closed: &[usize]) -> Result<(), Error> {
        for Holding { concept, plans, guard_block } in saved.holding.values() {
            let is_open = |i: &usize| closed.binary_search(i).is_err();
            let is_sound = guard_block.is_none() || concept.iter().flatten().all(is_open);
            ensure(
                "what is held",
                is_sound && concept.iter().chain(plans).flatten().all(|&i| i < d),
            )?;
        }
        *self = Self { switching: self.switching, ..saved };
        Ok(())
    }
}

impl<P: Decompose + Project<R> + Clone, R: Separable> Auto<P, R> {
    /// The pilot's part of a snapshot, as a part for each member. The pilot must be loose.
    pub(super) fn members_with_costs(&self, known: &KnownCosts) -> Result<Vec<Part>, Error> {
        let open = self.stretches.face(&self.polytope);
        let held = &self.costs.holding.now.plans;
        let plans = self.pilot.plans_with_costs(&open, known, self.costs.switching, held)?;
        let mut shares: PerMember = self.pilot.shares().into();
        if self.costs.switching > 0.0 {
            shares.fill(0.0);
            shares[self.member_to_follow(&plans)] = 1.0;
        }
        Ok(shares
            .into_iter()
            .zip(plans)
            .map(|(share, snapshot)| Part { share, snapshot })
            .collect())
    }

    /// Drawing among the members would pay for every change of mind. So the pilot moves to a member's plan
    /// only once that member has led by as much as the move costs.
    fn member_to_follow(&self, plans: &[Snapshot]) -> usize {
        let held = self.costs.holding.now.concept.as_deref();
        let mut scores = self.pilot.lags();
        for (score, plan) in scores.iter_mut().zip(plans) {
            if let Snapshot::Concept(plan) = plan {
                *score += self.costs.switching * entries(held, plan);
            }
        }
        (0..scores.len()).min_by(|&a, &b| scores[a].total_cmp(&scores[b])).unwrap_or(0)
    }

    /// The concept that the guard keeps until its block ends.
    fn kept_by_guard(&self) -> Option<&Vec<usize>> {
        let Holding { concept, guard_block, .. } = &self.costs.holding.now;
        concept.as_ref().filter(|_| guard_block.is_some() && *guard_block == self.block_start())
    }

    fn block_start(&self) -> Option<u64> {
        Some(self.guard.as_ref()?.block.as_ref()?.start)
    }

    fn snapshot_of(&self, members: Vec<Part>) -> Result<Snapshot, Error> {
        let mut parts =
            vec![Part { share: self.watch.pilot_share(), snapshot: Snapshot::Mixture(members) }];
        if let Some(guard) = &self.guard {
            let snapshot = match self.kept_by_guard() {
                Some(concept) => Snapshot::Concept(concept.clone()),
                None => guard.descent.snapshot()?,
            };
            parts.push(Part { share: self.watch.guard_share(), snapshot });
        }
        Ok(Snapshot::Mixture(parts))
    }

    pub(super) fn snapshot_with_costs(&self, known: &KnownCosts) -> Result<Snapshot, Error> {
        self.snapshot_of(self.members_with_costs(known)?)
    }

    /// A draw that always has its snapshot, since the learner cannot work it out again without the costs.
    pub(super) fn draw_with_costs(
        &mut self,
        known: KnownCosts,
        rng: &mut dyn Rng,
    ) -> Result<Decision, Error> {
        if self.pilot.is_loose() {
            return self.draw_loosely(known, rng);
        }
        let before = (self.pilot.clone(), self.backlog);
        // Loosening changes a member's plan, and so the marginals under any decision that is open.
        self.backlog.record_move(self.domain.most());
        let drawn = self.pilot.loosen().and_then(|()| self.draw_loosely(known, rng));
        if drawn.is_err() {
            (self.pilot, self.backlog) = before;
        }
        drawn
    }

    fn draw_loosely(&mut self, known: KnownCosts, rng: &mut dyn Rng) -> Result<Decision, Error> {
        let members = self.members_with_costs(&known)?;
        let concept = self.draw_among(&members, rng)?;
        let plan = |member: &Part| match &member.snapshot {
            Snapshot::Concept(plan) => plan.clone(),
            _ => concept.clone(),
        };
        let plans = if self.costs.switching > 0.0 {
            members.iter().map(plan).collect()
        } else {
            Vec::new()
        };
        let snapshot = self.snapshot_of(members)?;
        let mut marginals = vec![0.0; self.domain.d];
        snapshot.add_marginals(1.0, &mut marginals);
        let mut decision =
            Decision::new(concept.clone(), &marginals)?.with_snapshot(snapshot, self.fingerprint());

        let is_costly = self.costs.switching > 0.0 || !known.is_empty();
        let mut terms = Terms { known, ..Terms::default() };
        if self.costs.switching > 0.0 {
            let held = &self.costs.holding.now;
            terms.paid = self.costs.switching * entries(held.concept.as_deref(), &concept);
            for (before, plan) in held.plans.iter().zip(&plans) {
                terms.paid_by_members.push(self.costs.switching * entries(Some(before), plan));
            }
            // With a switching cost, a guard that is awake makes every decision.
            let guard_block = self.block_start();
            terms.draw =
                self.costs.holding.replace(Holding { concept: Some(concept), plans, guard_block });
        }
        decision.terms = Some(Box::new(terms));
        self.issue(&mut decision);
        if is_costly {
            self.costs.open = self.costs.open.saturating_add(1);
            self.costs.latest.drain(..self.costs.latest.len().saturating_sub(1));
            self.costs.latest.push(decision.copy());
        }
        Ok(decision)
    }

    /// Draws the guard or one of the `members`, and then its concept.
    fn draw_among(&mut self, members: &[Part], rng: &mut dyn Rng) -> Result<Vec<usize>, Error> {
        if let Some(concept) = self.kept_by_guard() {
            return Ok(concept.clone());
        }
        let guard_share = self.watch.guard_share();
        if let Some(guard) = &mut self.guard
            && rng.random::<f64>() < guard_share
        {
            return guard.draw(rng);
        }
        let member = draw(members.iter().map(|member| member.share).zip(0..), rng).unwrap_or(0);
        members[member].snapshot.sample(&self.polytope, rng)
    }
}
