//! What is saved of `auto` under full information.

use bregman::Separable;
use decompose::Decompose;
use polytopes::Project;
use serde::{Deserialize, Serialize};

use super::Auto;
use crate::auto::pilot::PilotState;
use crate::auto::watch::WatchState;
use crate::backlog::Backlog;
use crate::save::ensure;
use crate::{Error, Save, State};

#[derive(Serialize, Deserialize)]
struct Learned {
    pilot: PilotState,
    watch: WatchState,
    guard: Option<State>,
    backlog: Backlog,
    earlier_bound: Option<f64>,
}

impl<P: Decompose + Project<R> + Clone, R: Separable> Save for Auto<P, R> {
    fn state(&self) -> Result<State, Error> {
        self.identity.label(&Learned {
            pilot: self.pilot.state()?,
            watch: self.watch.state(),
            guard: self.guard.as_ref().map(Save::state).transpose()?,
            backlog: self.backlog,
            earlier_bound: self.earlier_bound,
        })
    }

    fn load(&mut self, state: &State) -> Result<(), Error> {
        let Learned { pilot, watch, guard, backlog, earlier_bound } = self.identity.open(state)?;
        self.pilot.load(&self.polytope, pilot)?;
        self.watch.load(watch)?;
        self.backlog = backlog.checked()?;
        self.earlier_bound = earlier_bound;
        self.staged = None;
        self.guard = None;
        if let Some(saved) = guard {
            let mut guard = self.new_guard()?;
            guard.load(&saved)?;
            match self.watch.is_awake() {
                true => self.guard = Some(guard),
                // Format 1 had a guard at all times, and its bound is part of the earlier one.
                false => {
                    let retired = guard.guarantee().bound();
                    self.earlier_bound = earlier_bound.zip(retired).map(|(a, b)| a + b);
                    ensure("the guard", self.earlier_bound.is_some())?;
                }
            }
        }
        let is_consistent = self.guard.is_some() == self.watch.is_awake();
        ensure("the guard", is_consistent && earlier_bound.is_none_or(|bound| bound >= 0.0))
    }
}
