use smallvec::SmallVec;

use crate::Error;

/// A decision among arms then needs no allocation, which would be a third of its cost.
type Few<T> = SmallVec<T, 1>;

/// A chosen concept, with all that feedback on it will need.
///
/// It is yours to keep, so feedback may come late, in any order, or after a restart; the learner has
/// no list of open decisions. It is not `Clone`, and giving feedback consumes it. With the feature
/// `serde` it can be logged and read back.
#[derive(Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Decision {
    components: Few<usize>,
    probabilities: Option<Few<f64>>,
    /// The mark of the learner that drew it, and the rounds that it had learned from by then.
    pub(crate) mark: u64,
    pub(crate) round: u64,
    /// What each component's loss is divided by, where that is not its probability.
    pub(crate) divisors: Option<Vec<f64>>,
    /// Whatever else that learner needs from the time of the draw.
    pub(crate) notes: Vec<f64>,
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
        Self::drawn(components, |i| marginals.get(i).copied().unwrap_or(f64::NAN))
    }

    /// The same where the probabilities are not known.
    pub fn without_probabilities(components: Vec<usize>) -> Self {
        Self::unmarked(components.into(), None)
    }

    #[inline]
    fn unmarked(components: Few<usize>, probabilities: Option<Few<f64>>) -> Self {
        Self { components, probabilities, mark: 0, round: 0, divisors: None, notes: Vec::new() }
    }

    /// One arm, whose probability is above 0 and at most 1.
    #[inline]
    pub(crate) fn of_arm(arm: usize, probability: f64) -> Self {
        Self::unmarked([arm].into(), Some([probability].into()))
    }

    pub(crate) fn drawn(
        components: Vec<usize>,
        marginal: impl Fn(usize) -> f64,
    ) -> Result<Self, Error> {
        // A projection's tolerance may leave a forced component a hair above 1.
        let rounded = |p: f64| if (1.0..1.001).contains(&p) { 1.0 } else { p };
        let probabilities: Few<f64> = components.iter().map(|&i| rounded(marginal(i))).collect();
        check_each(&components, &probabilities, 1.0)?;
        Ok(Self::unmarked(components.into(), Some(probabilities)))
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

    /// What an importance-weighted estimate divides each loss by.
    #[inline]
    pub(crate) fn divisors(&self) -> Result<&[f64], Error> {
        let divisors = self.divisors.as_deref().or(self.probabilities());
        let divisors =
            divisors.ok_or(Error::Unsupported("the decision has no probabilities to divide by"))?;
        check_each(
            &self.components,
            divisors,
            if self.divisors.is_some() { f64::MAX } else { 1.0 },
        )?;
        Ok(divisors)
    }

    /// Checks that it was drawn by the learner with this mark, which has d components and leaves this
    /// many notes. A decision that was read back from a log may hold anything.
    #[inline]
    pub(crate) fn check(&self, mark: u64, d: usize, notes: usize) -> Result<(), Error> {
        let fits = self.components.iter().all(|&i| i < d)
            && self.notes.iter().all(|note| note.is_finite());
        if self.mark != mark || self.notes.len() != notes || !fits {
            return Err(Error::ForeignDecision);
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
