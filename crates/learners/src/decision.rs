use std::borrow::Cow;

use rand::Rng;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::change::Terms;
use crate::save::{Identity, format_1};
use crate::{Error, Learner, Snapshot};

/// A decision among arms then needs no allocation, which would be a third of its cost.
pub(crate) type Few<T> = SmallVec<T, 1>;

/// The name in the mark of a decision for late losses, whichever learner drew it.
const LATE: &str = "delayed";

/// A chosen concept, with all that feedback on it will need.
///
/// It is yours to keep, so feedback may come late, in any order, or after a restart; the learner only
/// counts its open decisions. It is not `Clone`, and giving feedback consumes it. It can be logged with
/// serde, and read back.
#[derive(Debug, PartialEq)]
pub struct Decision {
    pub(crate) components: Few<usize>,
    pub(crate) probabilities: Option<Few<f64>>,
    /// The mark of the learner that drew it, and the rounds that it had learned from by then.
    pub(crate) mark: u64,
    pub(crate) round: u64,
    /// What each component's loss is divided by, where that is not its probability.
    pub(crate) divisors: Option<Vec<f64>>,
    pub(crate) draw: Option<Box<Draw>>,
    /// None if the world has never changed, and the decision costs nothing but its losses.
    pub(crate) terms: Option<Box<Terms>>,
}

/// Whatever else a learner needs from the time of the draw.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Draw {
    /// For `Delayed`.
    Snapshot(Snapshot),
    /// For EXP2: its estimate is the total loss times this vector.
    Direction(Vec<f64>),
    /// For semi-bandit `auto`: the floor that its losses count from, if that is below 0.
    Floor(f64),
    /// The numbers of a decision of format 1. Only the learner that drew it knows their layout.
    Format1(Vec<f64>),
}

/// Feedback that was refused. The learner is unchanged, and the decision is still open.
#[derive(Debug, thiserror::Error)]
#[error("{error}")]
pub struct Refused {
    /// The reason.
    pub error: Error,
    /// The decision, to try again or to report as failed.
    pub decision: Box<Decision>,
}

impl From<Refused> for Error {
    fn from(refused: Refused) -> Self {
        refused.error
    }
}

impl Decision {
    /// For a learner of your own: `components`, drawn with these `marginals` of all components.
    pub fn new(components: Vec<usize>, marginals: &[f64]) -> Result<Self, Error> {
        let marginal = |&i: &usize| marginals.get(i).copied().unwrap_or(f64::NAN);
        let probabilities = components.iter().map(marginal).collect();
        Self::drawn(components, probabilities)
    }

    /// The same where the probabilities are not known.
    pub fn without_probabilities(components: Vec<usize>) -> Self {
        Self::unmarked(components.into(), None)
    }

    #[inline]
    fn unmarked(components: Few<usize>, probabilities: Option<Few<f64>>) -> Self {
        Self {
            components,
            probabilities,
            mark: 0,
            round: 0,
            divisors: None,
            draw: None,
            terms: None,
        }
    }

    /// One arm, whose probability is above 0 and at most 1.
    #[inline]
    pub(crate) fn of_arm(arm: usize, probability: f64) -> Self {
        Self::unmarked([arm].into(), Some([probability].into()))
    }

    /// `components`, each drawn with its entry of `probabilities`.
    pub(crate) fn drawn(
        components: Vec<usize>,
        mut probabilities: Few<f64>,
    ) -> Result<Self, Error> {
        for probability in &mut probabilities {
            // A projection's tolerance may leave a forced component a hair above 1.
            if (1.0..1.001).contains(probability) {
                *probability = 1.0;
            }
        }
        check_each(&components, &probabilities, 1.0)?;
        Ok(Self::unmarked(components.into(), Some(probabilities)))
    }

    /// A concept that was chosen for certain.
    pub(crate) fn certain(concept: &[usize]) -> Self {
        Self::unmarked(concept.into(), Some(concept.iter().map(|_| 1.0).collect()))
    }

    /// A decision of a `member` for a wrapper that keeps its own count, so the member's is taken back.
    pub(crate) fn taken_over(member: &mut impl Learner, rng: &mut dyn Rng) -> Result<Self, Error> {
        let drawn = member.decide(rng)?;
        let decision = Self::unmarked(drawn.components.clone(), drawn.probabilities.clone());
        member.withdraw(drawn);
        Ok(decision)
    }

    /// Users cannot do this, or they could give feedback twice.
    pub(crate) fn copy(&self) -> Self {
        Self {
            components: self.components.clone(),
            probabilities: self.probabilities.clone(),
            divisors: self.divisors.clone(),
            draw: self.draw.clone(),
            terms: self.terms.clone(),
            ..*self
        }
    }

    /// The same for late losses, on the structure with this `fingerprint`.
    pub(crate) fn with_snapshot(self, snapshot: Snapshot, fingerprint: u64) -> Self {
        let draw = Some(Box::new(Draw::Snapshot(snapshot)));
        Self { mark: Identity::mark_of(LATE, fingerprint), draw, ..self }
    }

    /// How it was drawn, if that was for late losses on this structure of `d` components.
    pub(crate) fn snapshot(&self, fingerprint: u64, d: usize) -> Result<Cow<'_, Snapshot>, Error> {
        match self.draw.as_deref().filter(|_| self.mark == Identity::mark_of(LATE, fingerprint)) {
            Some(Draw::Snapshot(snapshot)) => Ok(Cow::Borrowed(snapshot)),
            Some(Draw::Format1(notes)) => Ok(Cow::Owned(format_1::snapshot(notes, d))),
            _ => Err(Error::ForeignDecision),
        }
    }

    #[inline]
    pub(crate) fn terms(&self) -> &Terms {
        self.terms.as_deref().unwrap_or(Terms::NONE)
    }

    /// The chosen components. A route's edges are in travel order.
    #[inline]
    pub fn components(&self) -> &[usize] {
        &self.components
    }

    /// The probability that each of [`components`](Self::components) had of being chosen. Only the
    /// perturbed leader does not know them.
    #[inline]
    pub fn probabilities(&self) -> Option<&[f64]> {
        self.probabilities.as_deref()
    }

    /// Its mean loss under these `losses`, over all the concepts that might have been drawn in its place. That
    /// is known for a decision of [`Delayed`](crate::Delayed), and for one of full-information `auto` with
    /// known costs.
    pub fn expected_loss(&self, losses: &[f64]) -> Option<f64> {
        match self.draw.as_deref()? {
            Draw::Snapshot(snapshot) => snapshot.expected_loss(losses).ok(),
            _ => None,
        }
    }

    /// What an importance-weighted estimate divides each loss by.
    #[inline]
    pub(crate) fn divisors(&self) -> Result<&[f64], Error> {
        let divisors = self.divisors.as_deref().or(self.probabilities());
        let divisors = divisors.ok_or(Error::NoProbabilities)?;
        check_each(
            &self.components,
            divisors,
            if self.divisors.is_some() { f64::MAX } else { 1.0 },
        )?;
        Ok(divisors)
    }

    /// Checks that it was drawn by the learner with this mark, which has d components. A decision that
    /// was read back from a log may hold anything.
    #[inline]
    pub(crate) fn check(&self, mark: u64, d: usize) -> Result<(), Error> {
        if self.mark != mark || self.components.iter().any(|&i| i >= d) {
            return Err(Error::ForeignDecision);
        }
        if let Some(terms) = &self.terms {
            terms.check(d)?;
        }
        self.probabilities().map_or(Ok(()), |p| check_each(&self.components, p, 1.0))
    }

    /// Hands it to `learn`, and gives it back if that fails.
    #[inline]
    pub(crate) fn settle(
        self,
        learn: impl FnOnce(&Self) -> Result<(), Error>,
    ) -> Result<(), Refused> {
        learn(&self).map_err(|error| Refused { error, decision: Box::new(self) })
    }
}

#[inline]
fn check_each(components: &[usize], probabilities: &[f64], most: f64) -> Result<(), Error> {
    bregman::Error::check_length(probabilities, components.len())?;
    match components.iter().zip(probabilities).find(|&(_, &p)| !(p > 0.0 && p <= most)) {
        Some((&component, &value)) => Err(bregman::Error::Value {
            component,
            value,
            expected: "a probability above 0, since it was drawn",
        }
        .into()),
        None => Ok(()),
    }
}
