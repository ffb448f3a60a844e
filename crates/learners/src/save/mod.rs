//! Saving a learner, and continuing from there.

mod decision;
pub(crate) mod format_1;
mod identity;

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

pub(crate) use self::identity::Identity;
use crate::Error;

/// The version of the saved form that this release writes. It reads this and all earlier ones.
pub const FORMAT: u32 = 2;

/// The one field of a [`Saved`] of format 2.
const STATE: &str = "state";

/// A learner's state, which serde can write in any format.
///
/// It is a format number and text, so its numbers read back exactly whatever carries it. It holds
/// fingerprints of the structure and the settings, but not the structure itself.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Saved {
    format: u32,
    #[serde(default)]
    fields: BTreeMap<String, String>,
}

impl Saved {
    /// The state in today's format.
    fn migrated(&self) -> Result<State, Error> {
        match self.format {
            1 => format_1::migrate(&self.fields),
            FORMAT => {
                let text = self.fields.get(STATE).ok_or_else(|| damaged("the state is missing"))?;
                Ok(State(RawValue::from_string(text.clone()).map_err(damaged)?))
            }
            unknown => Err(LoadError::Format(unknown).into()),
        }
    }
}

/// Why saved state cannot be loaded.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// It has a format that this release does not know.
    #[error("the saved state has format {0}, but this release reads formats 1 to {FORMAT}")]
    Format(u32),
    /// It belongs to another learner, structure or settings.
    #[error("the saved state is from another problem: it has the {field} {saved}, not {current}")]
    Mismatch {
        /// What differs.
        field: String,
        /// Its saved value.
        saved: String,
        /// Its value here.
        current: String,
    },
    /// A part is missing, unreadable or impossible, as described.
    #[error("the saved state is damaged: {0}")]
    Damaged(String),
}

impl LoadError {
    /// Refuses a `saved` value of this `field` that is not the `current` one.
    pub fn unless_same<T: PartialEq + Serialize + ?Sized>(
        field: &str,
        saved: &T,
        current: &T,
    ) -> Result<(), Self> {
        if saved == current {
            return Ok(());
        }
        let text = |value: &T| serde_json::to_string(value).unwrap_or_default();
        Err(Self::Mismatch { field: field.into(), saved: text(saved), current: text(current) })
    }
}

/// Something whose state can be saved.
///
/// To load, build the learner just as before, and restore it. It then goes on like an unbroken run:
/// bit for bit, or to the solver's tolerance where the projection is iterative. Decisions that were
/// open stay valid.
///
/// To save a type of your own, implement [`state`](Self::state) and [`load`](Self::load). With an
/// empty `impl Save`, saving it is an error.
///
/// ```
/// use learners::prelude::*;
///
/// let mut learner = hedge(2, Options::default())?;
/// learner.update(&[0.0, 1.0])?;
/// let saved = learner.save()?;
///
/// assert_eq!(hedge(2, Options::default())?.restore(&saved)?.weights(), learner.weights());
/// assert!(hedge(3, Options::default())?.restore(&saved).is_err());
/// # Ok::<(), learners::Error>(())
/// ```
pub trait Save {
    /// All that it has learned, made with [`State::of`].
    fn state(&self) -> Result<State, Error> {
        Err(Error::NotSaveable)
    }

    /// Checks what [`state`](Self::state) gave, and takes it on. After an error it may be half loaded.
    fn load(&mut self, _state: &State) -> Result<(), Error> {
        Err(Error::NotSaveable)
    }

    /// The state as it is now, with its format.
    fn save(&self) -> Result<Saved, Error> {
        let text: Box<str> = self.state()?.0.into();
        Ok(Saved { format: FORMAT, fields: BTreeMap::from([(STATE.into(), text.into())]) })
    }

    /// Takes on the `saved` state, after checking it.
    fn restore(mut self, saved: &Saved) -> Result<Self, Error>
    where
        Self: Sized,
    {
        self.load(&saved.migrated()?)?;
        Ok(self)
    }
}

impl<S: Save + ?Sized> Save for Box<S> {
    fn state(&self) -> Result<State, Error> {
        (**self).state()
    }

    fn load(&mut self, state: &State) -> Result<(), Error> {
        (**self).load(state)
    }
}

/// The state of one part of a learner, as JSON. It can be a field of a larger part's state.
///
/// JSON has no infinity and no NaN, so every `f64` that is read from it is finite.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct State(Box<RawValue>);

impl State {
    /// Records a value.
    pub fn of(value: &impl Serialize) -> Result<Self, Error> {
        Ok(Self(to_raw_value(value).map_err(Error::custom)?))
    }

    /// The value that was recorded.
    pub fn read<T: DeserializeOwned>(&self) -> Result<T, Error> {
        serde_json::from_str(self.0.get()).map_err(damaged)
    }
}

/// The logarithm of a weight, which is −∞ for a weight of 0. JSON holds that as `null`.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(from = "Option<f64>", into = "Option<f64>")]
pub(crate) struct LogWeight(pub(crate) f64);

impl From<Option<f64>> for LogWeight {
    fn from(value: Option<f64>) -> Self {
        Self(value.unwrap_or(f64::NEG_INFINITY))
    }
}

impl From<LogWeight> for Option<f64> {
    fn from(LogWeight(value): LogWeight) -> Self {
        value.is_finite().then_some(value)
    }
}

fn damaged(description: impl std::fmt::Display) -> Error {
    LoadError::Damaged(description.to_string()).into()
}

/// Refuses a loaded `part` unless its invariant `holds`.
pub(crate) fn ensure(part: &str, holds: bool) -> Result<(), Error> {
    holds.ok_or_else(|| damaged(format_args!("{part} cannot be right")))
}

/// Refuses loaded counts that are near to overflowing.
pub(crate) fn ensure_counts(part: &str, counts: &[u64]) -> Result<(), Error> {
    ensure(part, counts.iter().all(|&count| count < 1 << 60))
}

/// Refuses a loaded list unless it has this `length` and no negative entry.
pub(crate) fn ensure_non_negative(part: &str, values: &[f64], length: usize) -> Result<(), Error> {
    ensure(part, values.len() == length && values.iter().all(|&value| value >= 0.0))
}

/// Refuses a loaded list unless it has this `length`, and its entries can be added up.
pub(crate) fn ensure_summable(part: &str, values: &[f64], length: usize) -> Result<(), Error> {
    let limit = f64::MAX / (2 * length) as f64;
    ensure(part, values.len() == length && values.iter().all(|value| value.abs() <= limit))
}
