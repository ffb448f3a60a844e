//! What is saved of `auto` under full information.

use bregman::Separable;
use decompose::Decompose;
use polytopes::Project;
use serde::{Deserialize, Serialize};

use super::Auto;
use super::costs::ExtraCosts;
use super::guard::Block;
use crate::auto::pilot::PilotState;
use crate::auto::watch::WatchState;
use crate::backlog::Backlog;
use crate::change::{EarlierBounds, NOT_FRESH, Stretches};
use crate::save::ensure;
use crate::{Error, Save, State};

#[derive(Serialize, Deserialize)]
struct Learned {
    pilot: PilotState,
    watch: WatchState,
    guard: Option<State>,
    backlog: Backlog,
    earlier_bound: Option<f64>,
    /// None in a state of format 1.
    changes: Option<Changes>,
}

#[derive(Serialize, Deserialize)]
struct Changes {
    stretches: Stretches,
    earlier: EarlierBounds,
    earlier_regret: Option<f64>,
    costs: ExtraCosts,
    block: Option<Block>,
}

impl<P: Decompose + Project<R> + Clone, R: Separable> Save for Auto<P, R> {
    fn state(&self) -> Result<State, Error> {
        self.identity.label(&Learned {
            pilot: self.pilot.state()?,
            watch: self.watch.state(),
            guard: self.guard.as_ref().map(|guard| guard.descent.state()).transpose()?,
            backlog: self.backlog,
            earlier_bound: self.earlier_bound,
            changes: Some(Changes {
                stretches: self.stretches.clone(),
                earlier: self.earlier,
                earlier_regret: self.earlier_regret,
                costs: self.costs.clone(),
                block: self.guard.as_ref().and_then(|guard| guard.block.clone()),
            }),
        })
    }

    fn load(&mut self, state: &State) -> Result<(), Error> {
        let Learned { pilot, watch, guard, backlog, earlier_bound, changes } =
            self.identity.open(state)?;
        (!self.stretches.has_changed()).ok_or(NOT_FRESH)?;
        let mut block = None;
        if let Some(changes) = changes {
            let stretches = changes.stretches.checked(&self.polytope)?;
            if stretches.has_changed() {
                self.start_stretch(stretches)?;
            }
            self.earlier = changes.earlier.checked()?;
            self.earlier_regret = changes.earlier_regret;
            self.costs.load(changes.costs, self.domain.d, self.stretches.closed())?;
            block = changes.block;
        }
        self.pilot.load(&self.stretches.face(&self.polytope), pilot)?;
        self.watch.load(watch)?;
        self.backlog = backlog.checked()?;
        self.earlier_bound = earlier_bound;
        self.staged = None;
        self.guard = None;
        if let Some(saved) = guard {
            let mut guard = self.new_guard(&self.watch)?;
            guard.load(&saved, block)?;
            match self.watch.is_awake() {
                true => self.guard = Some(guard),
                // Format 1 had a guard at all times, and its bound is part of the earlier one.
                false => {
                    let retired = guard.descent.guarantee().bound();
                    self.earlier_bound = earlier_bound.zip(retired).map(|(a, b)| a + b);
                    ensure("the guard", self.earlier_bound.is_some())?;
                }
            }
        }
        let is_consistent = self.guard.is_some() == self.watch.is_awake();
        ensure("the guard", is_consistent && earlier_bound.is_none_or(|bound| bound >= 0.0))
    }
}
