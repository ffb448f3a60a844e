use std::borrow::Cow;

use learners::Error;
use learners::prelude::*;
use rand::Rng;

/// What a learner is shown after a round.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Feedback {
    /// Every component's loss.
    #[default]
    Full,
}

impl Feedback {
    /// The word for it in the command and in reports.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Full => "full",
        }
    }
}

/// Any learner, by the feedback that it takes.
pub enum Player {
    /// It is shown every component's loss.
    Full(Box<dyn FullInformation + Send + Sync>),
}

impl Player {
    /// Wraps a full-information learner.
    pub fn full(learner: impl FullInformation + Send + Sync + 'static) -> Self {
        Self::Full(Box::new(learner))
    }

    /// The feedback that it takes.
    pub fn feedback(&self) -> Feedback {
        match self {
            Self::Full(_) => Feedback::Full,
        }
    }

    fn learner(&self) -> &dyn Learner {
        match self {
            Self::Full(learner) => learner,
        }
    }
}

impl Learner for Player {
    fn decide(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error> {
        match self {
            Self::Full(learner) => learner.decide(rng),
        }
    }

    fn marginals(&self) -> Option<Cow<'_, [f64]>> {
        self.learner().marginals()
    }

    fn guarantee(&self) -> Guarantee {
        self.learner().guarantee()
    }
}
