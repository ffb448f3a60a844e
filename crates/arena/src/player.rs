use std::any::Any;
use std::borrow::Cow;
use std::str::FromStr;

use learners::prelude::*;
use learners::{Error, LossDomain, Refused, State, Status};
use rand::Rng;

use crate::UnknownName;
use crate::name::parse;

/// What a learner is shown after a round.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Feedback {
    /// Every component's loss.
    #[default]
    Full,
    /// The losses of the components that it chose.
    Semi,
    /// Only their total.
    Bandit,
}

impl Feedback {
    /// Every kind.
    pub const ALL: [Self; 3] = [Self::Full, Self::Semi, Self::Bandit];

    /// The word for it in the command and in reports.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Full => "full",
            Self::Semi => "semi",
            Self::Bandit => "bandit",
        }
    }
}

impl FromStr for Feedback {
    type Err = UnknownName;

    fn from_str(word: &str) -> Result<Self, UnknownName> {
        parse(word, &Self::ALL, Self::as_str)
    }
}

macro_rules! boxable {
    ($($name:ident: $feedback:ident),*) => {$(
        #[doc = concat!("A [`", stringify!($feedback), "`] learner that a [`Player`] can hold. One that")]
        /// cannot be saved needs only an empty `impl Save`.
        pub trait $name: $feedback + Save + Send + Sync + Any {}
        impl<L: $feedback + Save + Send + Sync + Any> $name for L {}
    )*};
}
boxable!(FullPlayer: FullInformation, SemiPlayer: SemiBandit, BanditPlayer: Bandit);

/// Any learner, by the feedback that it takes.
pub enum Player {
    /// It is shown every component's loss.
    Full(Box<dyn FullPlayer>),
    /// It is shown the losses of the components that it chose.
    Semi(Box<dyn SemiPlayer>),
    /// It is shown their total.
    Bandit(Box<dyn BanditPlayer>),
}

macro_rules! whichever {
    ($player:expr, $learner:ident => $call:expr) => {
        match $player {
            Player::Full($learner) => $call,
            Player::Semi($learner) => $call,
            Player::Bandit($learner) => $call,
        }
    };
}

impl Player {
    /// Wraps a full-information learner.
    pub fn full(learner: impl FullPlayer + 'static) -> Self {
        Self::Full(Box::new(learner))
    }

    /// Wraps a semi-bandit learner.
    pub fn semi(learner: impl SemiPlayer + 'static) -> Self {
        Self::Semi(Box::new(learner))
    }

    /// Wraps a bandit learner.
    pub fn bandit(learner: impl BanditPlayer + 'static) -> Self {
        Self::Bandit(Box::new(learner))
    }

    /// The feedback that it takes.
    pub fn feedback(&self) -> Feedback {
        match self {
            Self::Full(_) => Feedback::Full,
            Self::Semi(_) => Feedback::Semi,
            Self::Bandit(_) => Feedback::Bandit,
        }
    }

    /// Draws a decision whose feedback may come late, with the `known` costs if there are any.
    pub fn decide_late(
        &mut self,
        known: Option<&[f64]>,
        rng: &mut dyn Rng,
    ) -> Result<Decision, Error> {
        if let Self::Full(learner) = self
            && let Some(learner) = learner.as_staged()
        {
            return learner.decide_late(known, rng);
        }
        match known {
            Some(known) => self.decide_knowing(known, rng),
            None => self.decide(rng),
        }
    }

    /// Gives such a `decision` its feedback: the `values` of all components, of its own, or their total alone.
    ///
    /// A full-information learner that cannot use the decision gets a plain update, and its bound makes an
    /// allowance for the delay.
    #[inline]
    pub fn settle(&mut self, decision: Decision, values: &[f64]) -> Result<(), Refused> {
        let learned = match (self, values) {
            (Self::Semi(learner), _) => return learner.observe(decision, values),
            (Self::Bandit(learner), &[total]) => return learner.observe(decision, total),
            (Self::Bandit(_), _) => {
                Err(Error::Unsupported("bandit feedback is one number, the total"))
            }
            (Self::Full(learner), _) => {
                let objective = learner.domain().map_or_default(|domain| domain.objective());
                match learner.as_staged() {
                    Some(learner) => learner
                        .update_late(&decision, &objective.losses(values))
                        .map_err(|error| objective.reword(error)),
                    None => learner.update(values),
                }
            }
        };
        learned.map_err(|error| Refused { error, decision: Box::new(decision) })
    }

    /// The [bound from what was seen](SemiBandit::seen_guarantee), which semi-bandit learners have.
    pub fn seen_guarantee(&self) -> Guarantee {
        match self {
            Self::Semi(learner) => learner.seen_guarantee(),
            _ => Guarantee::Unproved("the bound from what was seen is for semi-bandit feedback"),
        }
    }
}

impl Learner for Player {
    fn decide(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error> {
        whichever!(self, learner => learner.decide(rng))
    }

    fn decide_knowing(&mut self, known: &[f64], rng: &mut dyn Rng) -> Result<Decision, Error> {
        whichever!(self, learner => learner.decide_knowing(known, rng))
    }

    fn closed(&self) -> &[usize] {
        whichever!(self, learner => learner.closed())
    }

    fn set_closed(&mut self, components: &[usize]) -> Result<(), Error> {
        whichever!(self, learner => learner.set_closed(components))
    }

    fn marginals(&self) -> Option<Cow<'_, [f64]>> {
        whichever!(self, learner => learner.marginals())
    }

    fn guarantee(&self) -> Guarantee {
        whichever!(self, learner => learner.guarantee())
    }

    fn expected_loss(&self, losses: &[f64]) -> Option<f64> {
        whichever!(self, learner => learner.expected_loss(losses))
    }

    fn withdraw(&mut self, decision: Decision) {
        whichever!(self, learner => learner.withdraw(decision));
    }

    fn domain(&self) -> Option<LossDomain> {
        whichever!(self, learner => learner.domain())
    }

    fn status(&self) -> Option<Status> {
        whichever!(self, learner => learner.status())
    }
}

impl Save for Player {
    fn state(&self) -> Result<State, Error> {
        whichever!(self, learner => learner.state())
    }

    fn load(&mut self, state: &State) -> Result<(), Error> {
        whichever!(self, learner => learner.load(state))
    }
}
