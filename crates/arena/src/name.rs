//! The table of the learners that can be asked for by name.

use std::fmt;
use std::str::FromStr;

use learners::prelude::*;
use learners::{Error, Thompson, comb_ucb};

use crate::Ability::{self, Counting, EveryProjection, NegativeCosts, SingleComponents};
use crate::{Feedback, Player, Structure};

/// The chance that `exp3-ix`, asked for by name, exceeds its bound.
const DELTA: f64 = 0.01;

/// How to set up a learner that is asked for by name.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// What it will be shown.
    pub feedback: Feedback,
    /// Its options. Under partial feedback, every learner but `auto` needs a range.
    pub options: Options,
    /// The number of rounds, for a learner that cannot do without: `exp3-ix`.
    pub horizon: Option<u64>,
    /// Forecasters of your own, for `auto` under full feedback.
    pub forecasters: Vec<Box<dyn Forecaster>>,
}

/// One way to build a named learner.
struct Variant {
    feedback: Feedback,
    needs: &'static [Ability],
    build: fn(Structure, Options, &Settings) -> Result<Player, Error>,
}

/// Makes [`Name`] of the table below. Of a name's variants, the first that suits is built.
macro_rules! learners {
    ($(
        $(#[$doc:meta])*
        $name:ident = $word:literal { $($feedback:ident $needs:tt => $build:expr,)+ }
    )+) => {
        /// A learner that can be asked for by name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Name {
            $(#[doc = concat!("`", $word, "`:")] $(#[$doc])* $name,)+
        }

        impl Name {
            /// Every name.
            pub const ALL: [Self; [$($word),+].len()] = [$(Self::$name),+];

            /// The name as users write it.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$name => $word,)+
                }
            }

            fn variants(self) -> &'static [Variant] {
                match self {
                    $(Self::$name => &[
                        $(Variant { feedback: Feedback::$feedback, needs: &$needs, build: $build },)+
                    ],)+
                }
            }
        }
    };
}

learners! {
    /// [`Auto`] or [`SemiBanditAuto`].
    Auto = "auto" {
        Full [EveryProjection] => |structure, options, settings| {
            with_forecasters(Auto::with_options(structure, options)?, settings)
        },
        Full [] => |structure, options, settings| {
            with_forecasters(Auto::by_oracle(structure, options)?, settings)
        },
        Semi [EveryProjection] => |structure, options, _| {
            SemiBanditAuto::new(structure, options).map(Player::semi)
        },
    }
    /// [`component_hedge`].
    ComponentHedge = "component-hedge" {
        Full [EveryProjection] => |structure, options, _| {
            component_hedge(structure, options).map(Player::full)
        },
    }
    /// [`gradient_descent`].
    GradientDescent = "gradient-descent" {
        Full [] => |structure, options, _| gradient_descent(structure, options).map(Player::full),
    }
    /// [`Leader`], or [`SemiBanditLeader`] under semi-bandit feedback.
    Leader = "leader" {
        Full [] => |structure, options, _| {
            let mean = MovingAverage::new(structure.dimension(), 1.0)?;
            Leader::following(structure, mean, options).map(Player::full)
        },
        Semi [] => |structure, options, _| {
            SemiBanditLeader::new(structure, options).map(Player::semi)
        },
    }
    /// [`ExpandedHedge`].
    ExpandedHedge = "expanded-hedge" {
        Full [Counting] => |structure, options, _| {
            ExpandedHedge::new(&structure, options).map(Player::full)
        },
    }
    /// [`PerturbedLeader`], or [`ResampledLeader`] under semi-bandit feedback.
    PerturbedLeader = "perturbed-leader" {
        Full [] => |structure, options, _| {
            PerturbedLeader::new(structure, options).map(Player::full)
        },
        Semi [NegativeCosts] => |structure, options, _| {
            ResampledLeader::new(structure, options).map(Player::semi)
        },
    }
    /// [`exp3`].
    Exp3 = "exp3" {
        Semi [EveryProjection] => |structure, options, _| exp3(structure, options).map(Player::semi),
    }
    /// [`exp3_ix`], with a chance of failure of 0.01.
    Exp3Ix = "exp3-ix" {
        Semi [EveryProjection, SingleComponents] => |structure, options, settings| {
            let step = match (options.step_rule(), settings.horizon) {
                (Step::SelfTuning, Some(rounds)) => Step::Horizon(rounds),
                (step, _) => step,
            };
            exp3_ix(structure, DELTA, options.step(step)).map(Player::semi)
        },
    }
    /// [`tsallis`].
    Tsallis = "tsallis" {
        Semi [EveryProjection, NegativeCosts] => |structure, options, _| {
            tsallis(structure, options).map(Player::semi)
        },
    }
    /// [`Thompson`].
    Thompson = "thompson" {
        Semi [] => |structure, options, _| Thompson::new(structure, options).map(Player::semi),
    }
    /// [`comb_ucb`].
    CombUcb = "comb-ucb" {
        Semi [] => |structure, options, _| comb_ucb(structure, options).map(Player::semi),
    }
    /// [`Exp2`].
    Exp2 = "exp2" {
        Bandit [Counting] => |structure, options, _| {
            Exp2::new(&structure, options).map(Player::bandit)
        },
    }
}

fn with_forecasters<R>(mut auto: Auto<Structure, R>, settings: &Settings) -> Result<Player, Error>
where
    R: learners::bregman::Separable + Send + Sync + 'static,
    Structure: learners::polytopes::Project<R>,
{
    for forecaster in &settings.forecasters {
        auto = auto.with_forecaster(forecaster.clone())?;
    }
    Ok(Player::full(auto))
}

impl Name {
    fn variant(self, structure: &Structure, feedback: Feedback) -> Option<&'static Variant> {
        // With one component at a time, the total is that component's loss.
        let total_is_enough = feedback == Feedback::Bandit && structure.has(SingleComponents);
        self.variants().iter().find(|variant| {
            let is_shown_enough = variant.feedback == feedback
                || (variant.feedback == Feedback::Semi && total_is_enough);
            is_shown_enough && variant.needs.iter().all(|&ability| structure.has(ability))
        })
    }

    /// Whether there is a learner of this name for the structure and the feedback.
    pub fn suits(self, structure: &Structure, feedback: Feedback) -> bool {
        self.variant(structure, feedback).is_some()
    }

    /// The learners to compare if none is asked for: the one to use, the textbook one and the leader,
    /// as far as they exist. Under bandit feedback there may be none.
    pub fn defaults(structure: &Structure, feedback: Feedback) -> Vec<Self> {
        let first =
            |names: &[Self]| names.iter().copied().find(|name| name.suits(structure, feedback));
        let textbook = [
            Self::ComponentHedge,
            Self::GradientDescent,
            Self::Exp3,
            Self::PerturbedLeader,
            Self::Exp2,
        ];
        [first(&[Self::Auto]), first(&textbook), first(&[Self::Leader])]
            .into_iter()
            .flatten()
            .collect()
    }

    /// A new learner of this name. Under bandit feedback on arms it may be a semi-bandit one.
    pub fn build(self, structure: &Structure, settings: &Settings) -> Result<Player, Error> {
        let Some(variant) = self.variant(structure, settings.feedback) else {
            return Err(Error::custom(self.unsuitable(structure, settings.feedback)));
        };
        let takes_forecasters = self == Self::Auto && settings.feedback == Feedback::Full;
        if !takes_forecasters && !settings.forecasters.is_empty() {
            return Err(Error::UnusedOption("forecasters, which are for auto under full feedback"));
        }
        (variant.build)(structure.clone(), settings.options.clone(), settings)
    }

    /// Says what would work instead.
    fn unsuitable(self, structure: &Structure, feedback: Feedback) -> String {
        let others = |feedback| {
            let suited = Self::ALL.into_iter().filter(|name| name.suits(structure, feedback));
            suited.map(Self::as_str).collect::<Vec<_>>().join(", ")
        };
        let refusal =
            format!("{self} does not work on this structure with {} feedback", feedback.as_str());
        match others(feedback).as_str() {
            "" => format!(
                "{refusal}: the total alone is enough only for experts, subsets, acyclic routes and lists. \
                 With semi feedback, use one of: {}",
                others(Feedback::Semi)
            ),
            others => format!("{refusal}; use one of: {others}"),
        }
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
