//! Guesses for semi-bandit feedback, where a component is seen only when it is chosen.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{Forecaster, Seen};
use crate::save::{ensure_non_negative, ensure_summable};
use crate::{Error, Save, State};

/// Guesses each component's loss from the times that it was seen. The losses start from 0, and a
/// component that was never seen is guessed to have that, so it gets tried.
#[derive(Clone, Debug)]
pub(crate) struct Recall {
    /// The least weight of a new loss in its component's guess. At 0 the guess is the plain mean.
    rate: f64,
    /// The rounds over which a guess fades toward 0, so that its component gets tried again.
    fading: Option<f64>,
    memory: Memory,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Memory {
    guesses: Vec<f64>,
    /// How often each component was seen.
    counts: Vec<f64>,
}

impl Recall {
    /// A moving average of `d` components at this `rate`.
    pub(crate) fn average(d: usize, rate: f64) -> Self {
        Self { rate, fading: None, memory: Memory { guesses: vec![0.0; d], counts: vec![0.0; d] } }
    }

    /// The last loss seen, fading over this many `rounds`.
    pub(crate) fn fading(d: usize, rounds: f64) -> Self {
        Self { fading: Some(rounds), ..Self::average(d, 1.0) }
    }
}

impl Forecaster for Recall {
    fn name(&self) -> String {
        match (self.rate, self.fading) {
            (_, Some(rounds)) => format!("last seen, fading over {rounds} rounds"),
            (0.0, None) => "mean".into(),
            (rate, None) => format!("average at rate {rate}"),
        }
    }

    fn observe(&mut self, seen: Seen<'_>) {
        let Memory { guesses, counts } = &mut self.memory;
        if let Some(rounds) = self.fading {
            let kept = 1.0 - rounds.recip();
            for guess in guesses.iter_mut() {
                *guess *= kept;
            }
        }
        for (i, loss) in seen.iter() {
            counts[i] += 1.0;
            let rate = self.rate.max(1.0 / counts[i]);
            guesses[i] = (1.0 - rate) * guesses[i] + rate * loss;
        }
    }

    fn forecast(&self) -> Result<Cow<'_, [f64]>, Error> {
        Ok(Cow::Borrowed(&self.memory.guesses))
    }
}

impl Save for Recall {
    fn state(&self) -> Result<State, Error> {
        State::of(&self.memory)
    }

    fn load(&mut self, state: &State) -> Result<(), Error> {
        let memory: Memory = state.read()?;
        let d = self.memory.guesses.len();
        ensure_summable("the guesses", &memory.guesses, d)?;
        ensure_non_negative("the guesses", &memory.guesses, d)?;
        ensure_non_negative("the counts", &memory.counts, d)?;
        self.memory = memory;
        Ok(())
    }
}
