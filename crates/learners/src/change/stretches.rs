//! Which components are closed, and how to read a decision from before a change.

use std::borrow::Cow;

use polytopes::{Face, Polytope, checked_argmin};
use serde::{Deserialize, Serialize};

use super::{Renumbering, sorted_components};
use crate::error::check_finite;
use crate::save::{ensure, ensure_counts};
use crate::{Decision, Error, LossDomain, Seen, Snapshot};

/// A decision that never gets feedback must not keep its structure in memory for good.
const MOST_ANCESTORS: usize = 64;

/// A *stretch* is a run of decisions on one structure, with the same components open.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Stretches {
    /// The number of the current one.
    number: u64,
    /// In increasing order.
    closed: Vec<usize>,
    /// Those that were closed, or were yet to be added, at the last draw under full information.
    absent_at_last_draw: Vec<usize>,
    /// The first stretch on the current structure.
    first_on_structure: u64,
    /// The earlier structures on which decisions may be open, the oldest first.
    ancestors: Vec<Ancestor>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Ancestor {
    first_stretch: u64,
    pub(crate) fingerprint: u64,
    pub(crate) renumbering: Renumbering,
}

/// What the full losses of a decision come to.
pub(crate) enum Arrival<'a> {
    /// It is from this stretch, and was drawn like this.
    InStretch(Cow<'a, Snapshot>),
    Crossed(Crossed),
}

/// The losses of a round from an earlier stretch, on today's components.
pub(crate) struct Crossed {
    /// They are checked, and the `missing` ones are filled in.
    pub(crate) losses: Vec<f64>,
    missing: Vec<usize>,
    offset: f64,
    pub(crate) worst_regret: f64,
}

impl Crossed {
    pub(crate) fn seen(&self) -> Seen<'_> {
        Seen::all(&self.losses).except(&self.missing).with_offset(self.offset)
    }
}

impl Stretches {
    #[inline]
    pub(crate) fn closed(&self) -> &[usize] {
        &self.closed
    }

    #[inline]
    pub(crate) fn has_changed(&self) -> bool {
        self.number > 0
    }

    /// The concepts of `polytope` that are open.
    #[inline]
    pub(crate) fn face<'a, P: ?Sized>(&'a self, polytope: &'a P) -> Face<'a, P> {
        Face { polytope, barred: &self.closed }
    }

    /// The stretch in which just these `components` are closed, or None if that is this one.
    pub(crate) fn closing(
        &self,
        components: &[usize],
        polytope: &(impl Polytope + ?Sized),
    ) -> Result<Option<Self>, Error> {
        let closed = sorted_components(components, polytope.dimension())?;
        if closed == self.closed {
            return Ok(None);
        }
        let closes_more = closed.iter().any(|i| self.closed.binary_search(i).is_err());
        let next = Self { number: self.number + 1, closed, ..self.clone() };
        if closes_more {
            next.check_concept_is_left(polytope)?;
        }
        Ok(Some(next))
    }

    /// The first stretch on a new `polytope`, after the one with this `fingerprint`.
    pub(crate) fn remapped(
        &self,
        fingerprint: u64,
        has_open_decisions: bool,
        renumbering: &Renumbering,
        polytope: &(impl Polytope + ?Sized),
    ) -> Result<Self, Error> {
        let mut ancestors = Vec::new();
        if has_open_decisions {
            let forgotten = self.ancestors.len().saturating_sub(MOST_ANCESTORS - 1);
            for ancestor in &self.ancestors[forgotten..] {
                let renumbering = ancestor.renumbering.then(renumbering);
                ancestors.push(Ancestor { renumbering, ..*ancestor });
            }
            let first_stretch = self.first_on_structure;
            ancestors.push(Ancestor {
                first_stretch,
                fingerprint,
                renumbering: renumbering.clone(),
            });
        }
        let number = self.number + 1;
        let closed = sorted_components(&renumbering.of(&self.closed), polytope.dimension())?;
        let absent_at_last_draw =
            renumbering.absent(&self.absent_at_last_draw, polytope.dimension());
        let next =
            Self { number, closed, absent_at_last_draw, first_on_structure: number, ancestors };
        next.check_concept_is_left(polytope)?;
        Ok(next)
    }

    fn check_concept_is_left(&self, polytope: &(impl Polytope + ?Sized)) -> Result<(), Error> {
        if !self.closed.is_empty() {
            checked_argmin(&self.face(polytope), &vec![1.0; polytope.dimension()])?;
        }
        Ok(())
    }

    /// Marks a new decision as one of this stretch.
    #[inline]
    pub(crate) fn stamp(&self, decision: &mut Decision) {
        if self.has_changed() {
            decision.terms.get_or_insert_default().stretch = self.number;
        }
    }

    /// The same under full information, where its losses will have a gap for each closed component.
    #[inline]
    pub(crate) fn stamp_with_closed(&mut self, decision: &mut Decision) {
        self.stamp(decision);
        if let Some(terms) = &mut decision.terms {
            terms.closed.clone_from(&self.closed);
            self.absent_at_last_draw.clone_from(&self.closed);
        }
    }

    #[inline]
    pub(crate) fn is_current(&self, decision: &Decision) -> bool {
        decision.terms().stretch == self.number
    }

    /// The structure that a decision was drawn on, unless that is the current one.
    pub(crate) fn ancestor(&self, decision: &Decision) -> Result<Option<&Ancestor>, Error> {
        let stretch = decision.terms().stretch;
        if stretch > self.number {
            return Err(Error::NewerDecision);
        }
        if stretch >= self.first_on_structure {
            return Ok(None);
        }
        let ancestor = self.ancestors.iter().rfind(|ancestor| ancestor.first_stretch <= stretch);
        let too_old = Error::Unsupported(
            "the decision is from before the last 64 remaps, or has had its feedback",
        );
        ancestor.map(Some).ok_or(too_old)
    }

    /// Reads a late `decision` and its full `losses`. The current structure has this `fingerprint`.
    pub(crate) fn arrival<'a>(
        &self,
        decision: &'a Decision,
        losses: &[f64],
        domain: LossDomain,
        fingerprint: u64,
    ) -> Result<Arrival<'a>, Error> {
        let ancestor = self.ancestor(decision)?;
        let fingerprint = ancestor.map_or(fingerprint, |ancestor| ancestor.fingerprint);
        let snapshot = decision.snapshot(fingerprint, losses.len())?;
        if self.is_current(decision) {
            return Ok(Arrival::InStretch(snapshot));
        }
        let Some(Ancestor { renumbering, .. }) = ancestor else {
            return self.crossed(losses, &decision.terms().closed, domain).map(Arrival::Crossed);
        };
        bregman::Error::check_length(losses, renumbering.old_dimension())?;
        let mut renumbered = vec![f64::NAN; domain.d];
        for (old, &loss) in losses.iter().enumerate() {
            if let Some(new) = renumbering.get(old) {
                renumbered[new] = loss;
            }
        }
        let absent = renumbering.absent(&decision.terms().closed, domain.d);
        self.crossed(&renumbered, &absent, domain).map(Arrival::Crossed)
    }

    /// Checks the `losses` of a plain update for the last decision, which is from an earlier stretch.
    pub(crate) fn stale(&self, losses: &[f64], domain: LossDomain) -> Result<Crossed, Error> {
        self.crossed(losses, &self.absent_at_last_draw, domain)
    }

    /// Checks the `losses` of an earlier stretch, in which these components were `absent`.
    fn crossed(
        &self,
        losses: &[f64],
        absent: &[usize],
        domain: LossDomain,
    ) -> Result<Crossed, Error> {
        let missing = sorted_components(&[absent, &self.closed].concat(), domain.d)?;
        let losses = domain.filled(losses, &missing)?.into_owned();
        let summary = domain.check(&losses)?;
        check_finite(1e20 * summary.magnitude())?;
        let worst_regret = domain.worst_regret(summary);
        Ok(Crossed { losses, missing, offset: domain.offset(summary), worst_regret })
    }

    pub(crate) fn checked(self, polytope: &(impl Polytope + ?Sized)) -> Result<Self, Error> {
        let d = polytope.dimension();
        ensure_counts("the stretches", &[self.number])?;
        let is_sound = self.closed.is_sorted_by(|a, b| a < b)
            && self.closed.last().is_none_or(|&last| last < d && self.has_changed())
            && self.first_on_structure <= self.number
            && self.ancestors.iter().all(|ancestor| ancestor.renumbering.fits(d));
        ensure("the stretches", is_sound)?;
        self.check_concept_is_left(polytope)?;
        Ok(self)
    }
}
