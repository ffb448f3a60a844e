//! Reads format 1: a map from names to text, in which a part's names begin with its own and a slash.

use std::collections::BTreeMap;
use std::str::FromStr;

use crate::domain::LossRange;
use crate::save::{Identity, damaged};
use crate::{Error, Form, Objective, Step};

/// The fields of one part, with those of its own parts.
pub(super) struct Fields<'a> {
    all: &'a BTreeMap<String, String>,
    prefix: String,
}

impl<'a> Fields<'a> {
    pub(super) fn new(all: &'a BTreeMap<String, String>) -> Self {
        Self { all, prefix: String::new() }
    }

    pub(super) fn part(&self, name: &str) -> Self {
        Self { all: self.all, prefix: format!("{}{name}/", self.prefix) }
    }

    /// The names of its own fields and of its parts, each once.
    pub(super) fn names(&self) -> Vec<&'a str> {
        let inside = self.all.keys().filter_map(|key| key.strip_prefix(&self.prefix));
        let mut names: Vec<&str> = inside.filter_map(|key| key.split('/').next()).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    pub(super) fn get(&self, name: &str) -> Option<&'a str> {
        self.all.get(&format!("{}{name}", self.prefix)).map(String::as_str)
    }

    pub(super) fn unreadable(&self, name: &str) -> Error {
        damaged(format_args!("\"{}{name}\" is missing or unreadable", self.prefix))
    }

    pub(super) fn text(&self, name: &str) -> Result<&'a str, Error> {
        self.get(name).ok_or_else(|| self.unreadable(name))
    }

    pub(super) fn list<T: FromStr>(&self, name: &str) -> Result<Vec<T>, Error> {
        let words = self.text(name)?.split_whitespace();
        words.map(|word| word.parse().map_err(|_| self.unreadable(name))).collect()
    }

    pub(super) fn count(&self, name: &str) -> Result<u64, Error> {
        self.text(name)?.trim().parse().map_err(|_| self.unreadable(name))
    }

    /// Finite numbers.
    pub(super) fn numbers(&self, name: &str) -> Result<Vec<f64>, Error> {
        let numbers: Vec<f64> = self.list(name)?;
        numbers.iter().all(|number| number.is_finite()).ok_or_else(|| self.unreadable(name))?;
        Ok(numbers)
    }

    pub(super) fn number(&self, name: &str) -> Result<f64, Error> {
        match self.numbers(name)?[..] {
            [number] => Ok(number),
            _ => Err(self.unreadable(name)),
        }
    }

    pub(super) fn structure(&self) -> Result<u64, Error> {
        u64::from_str_radix(self.text("structure")?, 16).map_err(|_| self.unreadable("structure"))
    }

    /// The identity without any options.
    pub(super) fn bare_identity(&self) -> Result<Identity, Error> {
        let learner = self.text("learner")?.to_string().into();
        Ok(Identity { learner, structure: self.structure()?, ..Identity::default() })
    }

    /// The options were saved as a sentence, such as "horizon 99, active, range 0.0 to 2.0".
    pub(super) fn identity(&self) -> Result<Identity, Error> {
        let mut identity = self.bare_identity()?;
        for phrase in self.text("settings")?.split(", ") {
            apply(phrase, &mut identity).ok_or_else(|| self.unreadable("settings"))?;
        }
        Ok(identity)
    }
}

fn apply(phrase: &str, identity: &mut Identity) -> Option<()> {
    match phrase.split(' ').collect::<Vec<_>>()[..] {
        ["self-tuning"] => identity.step = Step::SelfTuning,
        ["anytime"] => identity.step = Step::Anytime,
        ["step", step] => identity.step = Step::Fixed(step.parse().ok()?),
        ["horizon", rounds] => identity.step = Step::Horizon(rounds.parse().ok()?),
        ["small", "loss", loss] => identity.step = Step::SmallLoss(loss.parse().ok()?),
        ["active"] => identity.form = Some(Form::Active),
        ["lazy"] => identity.form = Some(Form::Lazy),
        ["range", low, "to", high] => {
            identity.range = Some(LossRange { low: low.parse().ok()?, high: high.parse().ok()? });
        }
        ["prior", fingerprint] => identity.prior = Some(u64::from_str_radix(fingerprint, 16).ok()?),
        ["rewards"] => identity.objective = Objective::Rewards,
        ["clamped"] => identity.clamp = true,
        ["tracking", entries] => identity.tracking = Some(entries.parse().ok()?),
        _ => return None,
    }
    Some(())
}
