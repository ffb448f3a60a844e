//! What is saved of a run.

use learners::{Error, LoadError, Save, State};
use serde::{Deserialize, Serialize};

use super::{Run, Tally};

/// The seed is part of the state: a restored run keeps the one that it started with.
#[derive(Serialize, Deserialize)]
struct Played {
    learner: State,
    seed: u64,
    tally: Tally,
    /// None in a state of format 1.
    waiting: Option<State>,
}

impl Save for Run {
    fn state(&self) -> Result<State, Error> {
        State::of(&Played {
            learner: self.player.state()?,
            seed: self.seed,
            tally: self.tally.clone(),
            waiting: Some(State::of(&self.waiting)?),
        })
    }

    fn load(&mut self, state: &State) -> Result<(), Error> {
        let Played { learner, seed, tally, waiting } = state.read()?;
        if tally.rounds.max(tally.clamped).max(tally.switches) >= 1 << 60 {
            return Err(LoadError::Damaged("the run's counts cannot be right".into()).into());
        }
        self.seed = seed;
        self.tally = tally;
        self.waiting = waiting.map(|waiting| waiting.read()).transpose()?.unwrap_or_default();
        self.player.load(&learner)
    }
}
