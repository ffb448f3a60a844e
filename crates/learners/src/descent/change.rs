//! Closing components and remapping, for mirror descent under full information.

use bregman::Separable;
use polytopes::{Polytope, Project, checked_argmin};

use super::{CarriedPrior, Handover, MirrorDescent, rule};
use crate::change::{Crossed, EarlierBounds, Renumbering, Stretches};
use crate::{Bound, Error, Form, Remap};

const RULED_OUT: Error = Error::Unsupported(
    "components cannot be closed or remapped with tracking, a prior of 0 or a set without concepts",
);

impl<R: Separable, P: Project<R>> MirrorDescent<R, P> {
    /// Learns from a round of an earlier stretch. It is no round of this one, so the certificate must not
    /// count on what it seems to gain there.
    pub(super) fn learn_crossed(&mut self, crossed: &Crossed) -> Result<(), Error> {
        self.stage_round(&crossed.losses, None)?;
        self.commit_round();
        self.earlier.leave_out(crossed.worst_regret);
        Ok(())
    }

    fn handover(&self) -> Handover<'_> {
        Handover {
            prior: self.carried.as_ref(),
            weights: self.weights(),
            part: self.tuner.stretch_part(),
            family: self.geometry.family,
            domain: self.geometry.domain,
        }
    }

    /// The bounds of all stretches, if this one ends now. One of a few rounds is better off at its worst.
    fn bounds_so_far(&self) -> EarlierBounds {
        let domain = self.geometry.domain;
        let signs = if domain.has_one_size() { 1.0 } else { 2.0 };
        let worst = signs * domain.most() * self.tuner.stretch_size();
        let capped = |bound: Bound| Bound { regret: bound.regret.min(worst), ..bound };
        let mut earlier = self.earlier;
        earlier.end_stretch(self.stretch_guarantee().map(capped), 0.0);
        earlier
    }
}

impl<R: Separable, P: Project<R> + Polytope> MirrorDescent<R, P> {
    pub(super) fn change_closed(&mut self, components: &[usize]) -> Result<(), Error> {
        let Some(next) = self.stretches.closing(components, &self.iterate.set)? else {
            return Ok(());
        };
        self.restart.ok_or(RULED_OUT)?;
        let earlier = self.bounds_so_far();
        self.start_stretch(self.handover().next_prior(), next)?;
        self.earlier = earlier;
        self.tuner.start_stretch();
        self.backlog.record_change();
        Ok(())
    }

    /// Starts from a `prior` and `stretches` that were loaded.
    pub(super) fn restart_from(
        &mut self,
        prior: Vec<f64>,
        stretches: &Stretches,
    ) -> Result<(), Error> {
        self.start_stretch(prior, stretches.clone().checked(&self.iterate.set)?)
    }

    fn start_stretch(&mut self, prior: Vec<f64>, stretches: Stretches) -> Result<(), Error> {
        self.is_staged = false;
        let form = self.iterate.form;
        let (carried, geometry) = CarriedPrior::start(
            prior,
            stretches.closed(),
            &mut self.iterate,
            self.geometry.domain,
        )?;
        if !rule::needs_diameter(self.identity.options().step, form) {
            self.geometry = geometry;
        }
        if form == Form::Lazy {
            self.oracle = Some(checked_argmin::<P>);
        }
        self.carried = Some(carried);
        self.stretches = stretches;
        Ok(())
    }
}

impl<R: Separable + Clone, P: Project<R> + Polytope> Remap<P> for MirrorDescent<R, P> {
    fn remap(&self, structure: P, old: &[Option<usize>]) -> Result<Self, Error> {
        self.restart.ok_or(RULED_OUT)?;
        let renumbering = Renumbering::new(old, self.geometry.domain.d, structure.dimension())?;
        let has_open = self.backlog.open_decisions() > 0;
        let stretches =
            self.stretches.remapped(self.identity.structure, has_open, &renumbering, &structure)?;
        let mut next =
            Self::new(self.iterate.regularizer.clone(), structure, self.identity.options())?;
        next.start_stretch(self.handover().remapped_prior(old, next.geometry.domain), stretches)?;
        next.tuner.take_over(&self.tuner)?;
        next.earlier = self.bounds_so_far();
        next.backlog = self.backlog;
        next.backlog.record_change();
        Ok(next)
    }
}
