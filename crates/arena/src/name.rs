use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use learners::Error;
use learners::prelude::*;

use crate::{Feedback, Player, Structure};

/// The chance that `exp3-ix`, asked for by name, exceeds its bound.
const DELTA: f64 = 0.01;

/// A learner that can be asked for by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Name {
    /// `auto`: [`Auto`] or [`SemiBanditAuto`].
    Auto,
    /// `component-hedge`: [`component_hedge`].
    ComponentHedge,
    /// `gradient-descent`: [`gradient_descent`].
    GradientDescent,
    /// `leader`: [`Leader`], or [`SemiBanditLeader`] under semi-bandit feedback.
    Leader,
    /// `expanded-hedge`: [`ExpandedHedge`].
    ExpandedHedge,
    /// `perturbed-leader`: [`PerturbedLeader`], or [`ResampledLeader`] under semi-bandit feedback.
    PerturbedLeader,
    /// `exp3`: [`exp3`].
    Exp3,
    /// `exp3-ix`: [`exp3_ix`], with a chance of failure of 0.01.
    Exp3Ix,
    /// `tsallis`: [`tsallis`].
    Tsallis,
    /// `exp2`: [`Exp2`].
    Exp2,
}

/// How to set up a learner that is asked for by name. See [`Options`] for the meanings.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    /// What it will be shown.
    pub feedback: Feedback,
    /// Its step rule.
    pub step: Step,
    /// The range of a component's loss. Partial feedback needs it.
    pub range: Option<RangeInclusive<f64>>,
    /// Whether a loss outside it is clamped.
    pub clamp: bool,
    /// Its prior.
    pub prior: Option<Vec<f64>>,
    /// The number of rounds, for a learner that cannot do without: `exp3-ix`.
    pub horizon: Option<u64>,
}

impl Settings {
    fn options(&self) -> Options {
        let mut options = Options::default().step(self.step);
        options = self.range.clone().into_iter().fold(options, Options::range);
        options = self.prior.clone().into_iter().fold(options, Options::prior);
        if self.clamp { options.clamp() } else { options }
    }
}

impl Name {
    /// Every name.
    pub const ALL: [Self; 10] = [
        Self::Auto,
        Self::ComponentHedge,
        Self::GradientDescent,
        Self::Leader,
        Self::ExpandedHedge,
        Self::PerturbedLeader,
        Self::Exp3,
        Self::Exp3Ix,
        Self::Tsallis,
        Self::Exp2,
    ];

    /// The name as users write it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::ComponentHedge => "component-hedge",
            Self::GradientDescent => "gradient-descent",
            Self::Leader => "leader",
            Self::ExpandedHedge => "expanded-hedge",
            Self::PerturbedLeader => "perturbed-leader",
            Self::Exp3 => "exp3",
            Self::Exp3Ix => "exp3-ix",
            Self::Tsallis => "tsallis",
            Self::Exp2 => "exp2",
        }
    }

    /// Whether there is a learner of this name for the structure and the feedback.
    pub fn suits(self, structure: &Structure, feedback: Feedback) -> bool {
        let (projects, hull) = (structure.has_every_projection(), structure.is_hull());
        let (arms, countable) = (structure.size() == Size::Exactly(1), structure.is_countable());
        // With one component at a time, the total is that component's loss.
        let semi = feedback == Feedback::Semi || (feedback == Feedback::Bandit && arms);
        let full = feedback == Feedback::Full;
        match self {
            Self::Auto => full || (semi && projects),
            Self::ComponentHedge => full && projects,
            Self::GradientDescent => full,
            Self::Leader => full || semi,
            Self::ExpandedHedge => full && countable,
            Self::PerturbedLeader => full || (semi && hull),
            Self::Exp3 => semi && projects,
            Self::Exp3Ix => semi && projects && arms,
            Self::Tsallis => semi && projects && hull,
            Self::Exp2 => feedback == Feedback::Bandit && countable,
        }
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
        let feedback = settings.feedback;
        if !self.suits(structure, feedback) {
            return Err(
                learners::polytopes::Error::custom(self.unsuitable(structure, feedback)).into()
            );
        }
        let (polytope, options, full) =
            (structure.clone(), settings.options(), feedback == Feedback::Full);
        Ok(match self {
            Self::Auto if !full => Player::semi(SemiBanditAuto::new(polytope, options)?),
            Self::Auto if polytope.has_every_projection() => {
                Player::full(Auto::with_options(polytope, options)?)
            }
            Self::Auto => Player::full(Auto::by_oracle(polytope, options)?),
            Self::ComponentHedge => Player::full(component_hedge(polytope, options)?),
            Self::GradientDescent => Player::full(gradient_descent(polytope, options)?),
            Self::Leader if !full => Player::semi(SemiBanditLeader::new(polytope, options)?),
            Self::Leader if settings.step != Step::default() || settings.prior.is_some() => {
                return Err(Error::Unsupported("the leader has no step and no prior"));
            }
            Self::Leader => Player::full(Leader::new(polytope)?),
            Self::ExpandedHedge => Player::full(ExpandedHedge::new(&polytope, options)?),
            Self::PerturbedLeader if !full => {
                Player::semi(ResampledLeader::new(polytope, options)?)
            }
            Self::PerturbedLeader => Player::full(PerturbedLeader::new(polytope, options)?),
            Self::Exp3 => Player::semi(exp3(polytope, options)?),
            Self::Exp3Ix => {
                let horizon = settings.horizon.filter(|_| settings.step == Step::default());
                Player::semi(exp3_ix(
                    polytope,
                    DELTA,
                    options.step(horizon.map_or(settings.step, Step::Horizon)),
                )?)
            }
            Self::Tsallis => Player::semi(tsallis(polytope, options)?),
            Self::Exp2 => Player::bandit(Exp2::new(&polytope, options)?),
        })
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
