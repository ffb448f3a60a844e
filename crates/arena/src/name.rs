use std::fmt;
use std::str::FromStr;

use learners::Error;
use learners::prelude::*;

use crate::{Feedback, Player, Structure};

/// A learner that can be asked for by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Name {
    /// `component-hedge`: mirror descent with entropy.
    ComponentHedge,
    /// `gradient-descent`: mirror descent with the Euclidean regularizer.
    GradientDescent,
    /// `leader`: follow the leader.
    Leader,
}

/// How to set up a learner that is asked for by name.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// What it will be shown.
    pub feedback: Feedback,
    /// Its step, range and prior.
    pub options: Options,
}

impl Name {
    /// Every name.
    pub const ALL: [Self; 3] = [Self::ComponentHedge, Self::GradientDescent, Self::Leader];

    /// The name as users write it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::ComponentHedge => "component-hedge",
            Self::GradientDescent => "gradient-descent",
            Self::Leader => "leader",
        }
    }

    /// A new learner of this name.
    pub fn build(self, structure: &Structure, settings: &Settings) -> Result<Player, Error> {
        let (structure, options) = (structure.clone(), settings.options.clone());
        Ok(match (self, settings.feedback) {
            (Self::ComponentHedge, Feedback::Full) => {
                Player::full(component_hedge(structure, options)?)
            }
            (Self::GradientDescent, Feedback::Full) => {
                Player::full(gradient_descent(structure, options)?)
            }
            (Self::Leader, Feedback::Full) => Player::full(Leader::new(structure)?),
        })
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// A word that is not one of the known ones.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{word:?} is not one of: {}", known.join(", "))]
pub struct UnknownName {
    /// The word given.
    pub word: String,
    /// The words that would do.
    pub known: Vec<&'static str>,
}

/// The one of `all` that is spelled `word`, in any letter case.
pub(crate) fn parse<T: Copy>(
    word: &str,
    all: &[T],
    spelling: fn(T) -> &'static str,
) -> Result<T, UnknownName> {
    let found = all.iter().copied().find(|&item| spelling(item).eq_ignore_ascii_case(word));
    found.ok_or_else(|| UnknownName {
        word: word.into(),
        known: all.iter().copied().map(spelling).collect(),
    })
}

impl FromStr for Name {
    type Err = UnknownName;

    fn from_str(word: &str) -> Result<Self, UnknownName> {
        parse(word, &Self::ALL, Self::as_str)
    }
}
