//! Closing components and remapping, for every semi-bandit learner whose strategy can.

use polytopes::Polytope;
use serde::{Deserialize, Serialize};

use super::log::Counts;
use super::{FeedbackLog, Observer, Outcome, Report, Strategy};
use crate::change::{EarlierBounds, NOT_FRESH, Renumbering, Stretches};
use crate::decision::Few;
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

/// A decision of an earlier stretch, with just the components that are left, by today's indices.
struct Translated {
    decision: Decision,
    /// Where each of them was in the original.
    places: Vec<usize>,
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

    fn translate(&self, decision: &Decision) -> Result<Translated, Error> {
        let ancestor = self.past.stretches.ancestor(decision)?;
        match ancestor {
            Some(ancestor) => {
                let mark = self.log.identity.mark_on(ancestor.fingerprint);
                decision.check(mark, ancestor.renumbering.old_dimension())?;
            }
            None => decision.check(self.log.mark, self.log.domain.d)?,
        }
        let mut components = Vec::new();
        let mut places = Vec::new();
        for (place, &old) in decision.components().iter().enumerate() {
            if let Some(new) = ancestor.map_or(Some(old), |ancestor| ancestor.renumbering.get(old))
            {
                components.push(new);
                places.push(place);
            }
        }
        let divisors = decision.divisors()?;
        let mut translated = Decision::without_probabilities(components);
        translated.probabilities = Some(places.iter().map(|_| 1.0).collect::<Few<f64>>());
        translated.divisors = Some(places.iter().map(|&place| divisors[place]).collect());
        translated.mark = self.log.mark;
        Ok(Translated { decision: translated, places })
    }

    /// Learns from the `outcomes` of a decision of an earlier stretch, whose bounds have allowed for it.
    pub(super) fn learn_crossed(
        &mut self,
        original: &Decision,
        outcomes: &[Outcome],
    ) -> Result<(), Error> {
        let Translated { decision, places } = self.translate(original)?;
        let expected = original.components().len();
        if outcomes.len() != expected {
            return Err(bregman::Error::Length { expected, found: outcomes.len() }.into());
        }
        let outcomes: Vec<Outcome> = places.iter().map(|&place| outcomes[place]).collect();
        let reading = self.log.read_outcomes(&decision, &outcomes, &mut self.losses)?;
        self.strategy.learn_crossed(&Report {
            decision: &decision,
            losses: &self.losses,
            outcomes: &outcomes,
            least_loss: reading.range.low - self.log.shift,
            is_late: true,
        })?;
        self.log.range = reading.range;
        if self.log.domain.range.is_none() {
            self.log.streaks.record(decision.components(), &outcomes);
        }
        self.past.open_decisions = self.past.open_decisions.saturating_sub(1);
        Ok(())
    }

    pub(super) fn withdraw_crossed(&mut self, original: &Decision) {
        if let Ok(Translated { mut decision, .. }) = self.translate(original) {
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
