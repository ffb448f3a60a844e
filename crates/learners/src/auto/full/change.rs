//! Closing components and remapping, for `auto` under full information.

use bregman::Separable;
use decompose::Decompose;
use polytopes::Project;

use super::{Auto, default_start, new_watch};
use crate::change::{Renumbering, Stretches};
use crate::{Error, Learner, Options, Remap, Staged};

impl<P: Decompose + Project<R> + Clone, R: Separable> Auto<P, R> {
    fn check_not_tracking(&self) -> Result<(), Error> {
        let refusal = Error::Unsupported("components cannot be closed or remapped with tracking");
        self.guard_options.tracking.is_none().ok_or(refusal)
    }

    pub(super) fn change_closed(&mut self, components: &[usize]) -> Result<(), Error> {
        let Some(next) = self.stretches.closing(components, &self.polytope)? else { return Ok(()) };
        self.check_not_tracking()?;
        let guarantee = self.stretch_guarantee();
        let regret = self.regret_if_on_time();
        self.start_stretch(next)?;
        self.earlier.end_stretch(guarantee, 0.0);
        self.earlier_regret = regret;
        self.backlog.record_change();
        Ok(())
    }

    /// The pilot keeps all that it has learned, and the watch starts again. After an error, nothing has
    /// changed.
    pub(super) fn start_stretch(&mut self, stretches: Stretches) -> Result<(), Error> {
        let start = match stretches.closed() {
            _ if self.pilot.has_played() => None,
            closed if self.guard_options.prior.is_some() => {
                let mut descent =
                    (self.build_guard)(self.polytope.clone(), self.guard_options.clone())?;
                descent.set_closed(closed)?;
                Some(descent.snapshot()?)
            }
            [] => Some(default_start(&self.polytope)?),
            _ => Some(default_start(&stretches.face(&self.polytope))?),
        };
        self.pilot.start_stretch(self.domain.d, start)?;
        self.stretches = stretches;
        self.watch = new_watch(self.domain, self.costs.switching);
        self.guard = None;
        self.earlier_bound = None;
        self.staged = None;
        self.costs.end_stretch();
        Ok(())
    }
}

impl<P: Decompose + Project<R> + Clone, R: Separable> Remap<P> for Auto<P, R> {
    fn remap(&self, structure: P, old: &[Option<usize>]) -> Result<Self, Error> {
        self.check_not_tracking()?;
        let renumbering = Renumbering::new(old, self.domain.d, structure.dimension())?;
        let has_open = self.backlog.open_decisions() > 0;
        let stretches =
            self.stretches.remapped(self.identity.structure, has_open, &renumbering, &structure)?;
        let options = Options { form: self.guard_options.form, ..self.identity.options() };
        let mut next = Self::guarded_by(self.build_guard, structure, options)?;
        next.pilot = self.pilot.remap(&next.polytope, old)?;
        next.costs = self.costs.remapped(&renumbering);
        next.start_stretch(stretches)?;
        next.earlier = self.earlier;
        next.earlier.end_stretch(self.stretch_guarantee(), 0.0);
        next.earlier_regret = self.regret_if_on_time();
        next.backlog = self.backlog;
        next.backlog.record_change();
        Ok(next)
    }
}
