//! What is saved of a combiner.

use serde::{Deserialize, Serialize};

use super::guard::{Guard, GuardState};
use super::{Combiner, Memory, Method};
use crate::save::{ensure, ensure_counts};
use crate::{Error, LoadError, Save, State};

#[derive(Serialize, Deserialize)]
struct Learned {
    loss: String,
    method: Method,
    guard: GuardState,
    memory: Memory,
}

/// A combiner is restored with as many forecasters as it had, and with its predictions that were waiting.
impl Save for Combiner {
    fn state(&self) -> Result<State, Error> {
        let guard = self.guard.state()?;
        State::of(&Learned {
            loss: self.loss.name(),
            method: self.method,
            guard,
            memory: self.memory.clone(),
        })
    }

    fn load(&mut self, state: &State) -> Result<(), Error> {
        let Learned { loss, method, guard, memory } = state.read()?;
        LoadError::unless_same("loss", &loss, &self.loss.name())?;
        LoadError::unless_same("method", method.as_str(), self.method.as_str())?;
        LoadError::unless_same("number of forecasters", &memory.forecasters, &self.forecasters())?;
        ensure_counts("the rounds", &[memory.predictions, memory.outcomes, memory.set_aside])?;
        memory.pilot.check(memory.forecasters, memory.open.iter().map(|open| &open.plan))?;
        for open in &memory.open {
            open.panel.check(memory.forecasters)?;
            ensure(
                "an open prediction",
                open.number < memory.predictions && open.set_aside < 1 << 30,
            )?;
        }
        let is_in_order = memory.open.iter().is_sorted_by(|a, b| a.number < b.number);
        ensure("the predictions", is_in_order && memory.last_weights.len() == memory.forecasters)?;
        self.guard = Guard::load(guard, memory.forecasters, method == Method::Auto)?;
        self.memory = memory;
        Ok(())
    }
}
