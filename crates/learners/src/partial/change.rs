//! Closing components and remapping, for every semi-bandit learner whose strategy can.

use polytopes::Polytope;
use serde::{Deserialize, Serialize};

use super::counts::Counts;
use super::{FeedbackLog, Observer, Outcome, Report, Strategy};
use crate::change::{EarlierBounds, NOT_FRESH, Renumbering, Stretches};
use crate::save::ensure_counts;
use crate::{Decision, Error, Remap};

/// A strategy that can go on with another structure. It is public only so that [`Remap`] can name it.
pub trait Movable<P>: Strategy + Sized {
    /// The strategy at the start of a stretch on this `polytope`.
    fn moved(&self, polytope: P, to: &Move<'_>) -> Result<Self, Error>;
}

/// Where a strategy moves to.
pub struct Move<'a> {
    pub(crate) old: &'a [Option<usize>],
    pub(crate) renumbering: &'a Renumbering,
    pub(crate) closed: &'a [usize],
    pub(crate) log: &'a FeedbackLog,
}

/// What is left of the earlier stretches.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Past {
    pub(super) stretches: Stretches,
    pub(super) bounds: EarlierBounds,
    pub(super) seen_bounds: EarlierBounds,
    /// Their decisions that are still open.
    open_decisions: u64,
}

impl Past {
    /// Adds regret that no stretch's own bounds have.
    pub(super) fn charge(&mut self, regret: f64) {
        self.bounds.charge(regret);
        self.seen_bounds.charge(regret);
    }
}

impl<S: Strategy> Observer<S> {
    /// The past if this stretch ends now, and the `next` one starts.
    fn past_before(&self, next: Stretches) -> Past {
        let Counts { settled, open, .. } = self.log.counts;
        let losses = settled as f64 * self.log.domain.most();
        let open_concepts = self.past.stretches.face(self.strategy.polytope());
        let mut past =
            Past { stretches: next, open_decisions: self.past.open_decisions + open, ..self.past };
        past.bounds.end_stretch(self.stretch_guarantee(), losses);
        past.seen_bounds.end_stretch(self.seen.sure_guarantee(&self.log, &open_concepts), losses);
        past
    }

    pub(super) fn change_closed(&mut self, components: &[usize]) -> Result<(), Error> {
        let Some(next) = self.past.stretches.closing(components, self.strategy.polytope())? else {
            return Ok(());
        };
        let past = self.past_before(next);
        let seen = self.seen.emptied(self.log.domain.d)?;
        self.strategy.restart(past.stretches.closed())?;
        self.past = past;
        self.seen = seen;
        self.log.counts = Counts::default();
        Ok(())
    }

    /// Today's index of each component of a decision of an earlier stretch. None for one that is gone.
    fn translate(&self, decision: &Decision) -> Result<Vec<Option<usize>>, Error> {
        let Some(ancestor) = self.past.stretches.ancestor(decision)? else {
            decision.check(self.log.mark, self.log.domain.d)?;
            return Ok(decision.components().iter().copied().map(Some).collect());
        };
        let mark = self.log.identity.mark_on(ancestor.fingerprint);
        decision.check(mark, ancestor.renumbering.old_dimension())?;
        Ok(decision.components().iter().map(|&old| ancestor.renumbering.get(old)).collect())
    }

    /// A decision of this stretch that stands in for one of an earlier stretch.
    fn stand_in(&self, components: Vec<usize>) -> Decision {
        Decision { mark: self.log.mark, ..Decision::certain(&components) }
    }

    /// Learns from the `outcomes` of a decision of an earlier stretch, whose bounds have allowed for it.
    #[cold]
    pub(super) fn learn_crossed(
        &mut self,
        original: &Decision,
        outcomes: &[Outcome],
    ) -> Result<(), Error> {
        let indices = self.translate(original)?;
        let mut outcomes = outcomes.to_vec();
        for (outcome, index) in outcomes.iter_mut().zip(&indices) {
            let needs_loss =
                index.is_some_and(|i| self.past.stretches.closed().binary_search(&i).is_err());
            if !needs_loss && matches!(outcome, Outcome::Loss(loss) if loss.is_nan()) {
                *outcome = Outcome::Unknown;
            }
        }
        // The bounds took every loss to be in the range, so those of components that are gone are read too.
        let whole = self.stand_in(indices.iter().map(|index| index.unwrap_or(0)).collect());
        let reading = self.log.read_outcomes(&whole, &outcomes, &mut self.losses)?;

        let places: Vec<usize> =
            (0..indices.len()).filter(|&place| indices[place].is_some()).collect();
        let of_places =
            |values: &[f64]| -> Vec<f64> { places.iter().map(|&place| values[place]).collect() };
        let mut decision = self.stand_in(indices.iter().flatten().copied().collect());
        decision.divisors = Some(of_places(original.divisors()?));
        let outcomes: Vec<Outcome> = places.iter().map(|&place| outcomes[place]).collect();
        self.strategy.learn_crossed(&Report {
            decision: &decision,
            losses: &of_places(&self.losses),
            outcomes: &outcomes,
            least_loss: reading.range.low - self.log.shift,
            is_late: true,
        })?;
        self.log.range = reading.range;
        if self.log.domain.range.is_none() {
            self.log.streaks.record(decision.components(), &outcomes);
        }
        self.past.bounds.count_clamped(reading.clamped);
        self.past.seen_bounds.count_clamped(reading.clamped);
        self.past.open_decisions = self.past.open_decisions.saturating_sub(1);
        Ok(())
    }

    #[cold]
    pub(super) fn observe_crossed(
        &mut self,
        original: &Decision,
        losses: &[f64],
    ) -> Result<(), Error> {
        self.learn_crossed(original, &losses.iter().copied().map(Outcome::Loss).collect::<Vec<_>>())
    }

    pub(super) fn withdraw_crossed(&mut self, original: &Decision) {
        if let Ok(indices) = self.translate(original) {
            let mut decision = self.stand_in(indices.into_iter().flatten().collect());
            decision.terms.clone_from(&original.terms);
            self.past.charge(self.strategy.withdraw(&decision));
            self.past.open_decisions = self.past.open_decisions.saturating_sub(1);
        }
    }

    pub(super) fn load_past(&mut self, saved: Past) -> Result<(), Error> {
        (!self.past.stretches.has_changed()).ok_or(NOT_FRESH)?;
        ensure_counts("the open decisions", &[saved.open_decisions])?;
        self.past = Past {
            stretches: saved.stretches.checked(self.strategy.polytope())?,
            bounds: saved.bounds.checked()?,
            seen_bounds: saved.seen_bounds.checked()?,
            ..saved
        };
        if self.past.stretches.has_changed() {
            self.strategy.restart(self.past.stretches.closed())?;
        }
        Ok(())
    }
}

impl<P: Polytope, S: Movable<P>> Remap<P> for Observer<S> {
    fn remap(&self, structure: P, old: &[Option<usize>]) -> Result<Self, Error> {
        let renumbering = Renumbering::new(old, self.log.domain.d, structure.dimension())?;
        let has_open = self.past.open_decisions + self.log.counts.open > 0;
        let fingerprint = self.log.identity.structure;
        let past = self.past_before(self.past.stretches.remapped(
            fingerprint,
            has_open,
            &renumbering,
            &structure,
        )?);
        let log = self.log.remapped(&structure, &renumbering)?;
        let seen = self.seen.emptied(log.domain.d)?;
        let to =
            Move { old, renumbering: &renumbering, closed: past.stretches.closed(), log: &log };
        let strategy = self.strategy.moved(structure, &to)?;
        Ok(Self { strategy, log, seen, past, losses: Vec::new() })
    }
}
