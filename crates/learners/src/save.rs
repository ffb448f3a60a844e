//! Saving a learner, and continuing from there.

use std::collections::BTreeMap;
use std::fmt::{Display, Write};
use std::str::FromStr;

use crate::Error;

/// The version of the saved form that this release writes. It reads this and all earlier ones.
pub const FORMAT: u32 = 1;

/// A learner's state. With the feature `serde` it can be written in any format.
///
/// It is a map from names to text, and numbers are spelled so that they read back exactly. It holds
/// fingerprints of the structure and the settings, but not the structure itself.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Saved {
    format: u32,
    #[cfg_attr(feature = "serde", serde(default))]
    fields: BTreeMap<String, String>,
}

/// Why saved state cannot be loaded.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// It has a format that this release does not know.
    #[error("the saved state has format {0}, but this release reads formats 1 to {FORMAT}")]
    Format(u32),
    /// It belongs to another learner, structure or settings.
    #[error(
        "the saved state is from another problem: it has the {field} {saved:?}, not {current:?}"
    )]
    Mismatch {
        /// What differs.
        field: String,
        /// Its saved value.
        saved: String,
        /// Its value here.
        current: String,
    },
    /// A field is missing, unreadable or impossible.
    #[error("the saved state is damaged: {0:?} is missing or impossible")]
    Damaged(String),
}

/// Something whose state can be saved.
///
/// To load, build the learner just as before, and restore it. It then goes on like an unbroken run:
/// bit for bit, or to the solver's tolerance where the projection is iterative. Decisions that were
/// open stay valid.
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
    /// Passes each part of the state to the archive, which either records or replaces it. The default
    /// refuses.
    fn exchange(&mut self, _archive: &mut Archive) -> Result<(), Error> {
        Err(Error::Unsupported("this learner cannot be saved"))
    }

    /// The state as it is now.
    fn save(&self) -> Result<Saved, Error>
    where
        Self: Clone,
    {
        Saved::of(&mut self.clone())
    }

    /// Takes on the `saved` state, after checking it.
    fn restore(mut self, saved: &Saved) -> Result<Self, Error>
    where
        Self: Sized,
    {
        if !(1..=FORMAT).contains(&saved.format) {
            return Err(LoadError::Format(saved.format).into());
        }
        self.exchange(&mut Archive {
            fields: saved.fields.clone(),
            prefix: String::new(),
            loading: true,
        })?;
        Ok(self)
    }
}

impl Saved {
    /// Like [`Save::save`], for something that is not `Clone`. It is not changed.
    pub fn of(saveable: &mut (impl Save + ?Sized)) -> Result<Self, Error> {
        let mut archive =
            Archive { fields: BTreeMap::new(), prefix: String::new(), loading: false };
        saveable.exchange(&mut archive)?;
        Ok(Self { format: FORMAT, fields: archive.fields })
    }
}

/// Records values when saving, and replaces them when loading, so that one function does both.
#[derive(Debug)]
pub struct Archive {
    fields: BTreeMap<String, String>,
    prefix: String,
    loading: bool,
}

impl Archive {
    /// Whether values are being replaced.
    pub fn is_loading(&self) -> bool {
        self.loading
    }

    /// Something that must be the same when loading.
    pub fn expect(&mut self, key: &str, value: impl Display) -> Result<(), Error> {
        let (field, current) = (format!("{}{key}", self.prefix), value.to_string());
        if !self.loading {
            self.fields.insert(field, current);
            return Ok(());
        }
        match self.fields.remove(&field) {
            Some(saved) if saved == current => Ok(()),
            Some(saved) => Err(LoadError::Mismatch { field, saved, current }.into()),
            None => Err(self.damaged(key)),
        }
    }

    /// A list of any length.
    pub fn list<T: std::fmt::Debug + FromStr>(
        &mut self,
        key: &str,
        values: &mut Vec<T>,
    ) -> Result<(), Error> {
        let field = format!("{}{key}", self.prefix);
        if self.loading {
            let parse =
                |text: String| text.split_whitespace().map(|word| word.parse().ok()).collect();
            *values =
                self.fields.remove(&field).and_then(parse).ok_or_else(|| self.damaged(key))?;
        } else {
            let mut text = String::new();
            values.iter().for_each(|value| _ = write!(text, "{value:?} "));
            text.pop();
            self.fields.insert(field, text);
        }
        Ok(())
    }

    /// Finite numbers, as many as there are now.
    pub fn floats(&mut self, key: &str, values: &mut Vec<f64>) -> Result<(), Error> {
        let length = values.len();
        self.list(key, values)?;
        self.ensure(key, values.len() == length && values.iter().all(|value| value.is_finite()))
    }

    /// One finite number.
    pub fn float(&mut self, key: &str, value: &mut f64) -> Result<(), Error> {
        let mut values = vec![*value];
        self.floats(key, &mut values)?;
        *value = values[0];
        Ok(())
    }

    /// A count, which is far from overflowing.
    pub fn count(&mut self, key: &str, value: &mut u64) -> Result<(), Error> {
        let mut values = vec![*value];
        self.list(key, &mut values)?;
        self.ensure(key, values.len() == 1 && values[0] < 1 << 60)?;
        *value = values[0];
        Ok(())
    }

    /// A part with keys of its own.
    pub fn part(&mut self, key: &str, part: &mut (impl Save + ?Sized)) -> Result<(), Error> {
        let length = self.prefix.len();
        self.prefix.extend([key, "/"]);
        let result = part.exchange(self);
        self.prefix.truncate(length);
        result
    }

    /// Refuses the loaded field `key` unless an invariant `holds`.
    pub fn ensure(&self, key: &str, holds: bool) -> Result<(), Error> {
        if holds || !self.loading { Ok(()) } else { Err(self.damaged(key)) }
    }

    fn damaged(&self, key: &str) -> Error {
        LoadError::Damaged(format!("{}{key}", self.prefix)).into()
    }
}

/// What a learner is: saved state and decisions fit only a learner with the same identity.
#[derive(Clone, Debug)]
pub(crate) struct Identity {
    name: &'static str,
    pub(crate) structure: u64,
    settings: String,
}

impl Identity {
    pub(crate) fn new(name: &'static str, structure: u64, settings: impl Display) -> Self {
        Self { name, structure, settings: settings.to_string() }
    }

    /// What marks a decision as this learner's. It has 52 bits, which any JSON reader keeps.
    pub(crate) fn mark(&self) -> u64 {
        polytopes::fingerprint(self.name, [self.structure]) >> 12
    }

    pub(crate) fn exchange(&self, archive: &mut Archive) -> Result<(), Error> {
        archive.expect("learner", self.name)?;
        archive.expect("structure", format_args!("{:016x}", self.structure))?;
        archive.expect("settings", &self.settings)
    }
}
