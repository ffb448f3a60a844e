use std::fmt;
use std::ops::RangeInclusive;

use bregman::vector::Summary;
use polytopes::Size;

use crate::Error;
use crate::error::require;

/// How the step size is chosen. docs/bounds.md gives the formulas.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Step {
    /// From the losses seen. It needs no horizon and no range, and the losses' unit does not matter.
    /// Under partial feedback it is the same as `Anytime`.
    #[default]
    SelfTuning,
    /// This step, per unit of your loss: under entropy a weight is multiplied by e^(−step · loss).
    Fixed(f64),
    /// The best fixed step for this many rounds. It needs a range.
    Horizon(u64),
    /// A step that falls as 1/√t. It needs a range.
    Anytime,
    /// The best fixed step if the best concept's total loss will be at most this. It needs entropy,
    /// and a range that starts at 0 or above.
    SmallLoss(f64),
}

/// The two forms of mirror descent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Step from the last projected point. Only gradient descent may change its step in this form.
    Active,
    /// Project the total of all losses: follow the regularized leader.
    Lazy,
}

/// The settings of a learner. The default needs no tuning.
///
/// ```
/// use learners::prelude::*;
///
/// let options = Options::default().step(Step::Horizon(10_000)).range(0.0..=250.0);
/// assert!(hedge(8, options)?.update(&[300.0; 8]).is_err());
/// # Ok::<(), learners::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    pub(crate) step: Step,
    pub(crate) form: Option<Form>,
    pub(crate) range: Option<LossRange>,
    pub(crate) prior: Option<Vec<f64>>,
    pub(crate) rewards: bool,
    pub(crate) clamp: bool,
    pub(crate) tracking: Option<u64>,
}

/// An option that only some learners have.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Extra {
    ActiveForm,
    Prior,
    Clamp,
    Tracking,
}

impl Options {
    /// Sets the step rule.
    pub fn step(self, step: Step) -> Self {
        Self { step, ..self }
    }

    /// Sets the form. Otherwise it is active with a fixed or small-loss step, for tracking and for
    /// [`gradient_descent`](crate::gradient_descent), and lazy in all other cases.
    pub fn form(self, form: Form) -> Self {
        Self { form: Some(form), ..self }
    }

    /// Declares the range of every component's loss, in your own unit. A loss outside is an error.
    pub fn range(self, range: RangeInclusive<f64>) -> Self {
        Self {
            range: Some(LossRange { low: *range.start(), high: *range.end() }),
            rewards: false,
            ..self
        }
    }

    /// The same for rewards. A learner with partial feedback then takes rewards instead of losses, and
    /// needs concepts of one size. One with full information must be wrapped in
    /// [`Rewards`](crate::Rewards).
    pub fn reward_range(self, range: RangeInclusive<f64>) -> Self {
        Self { rewards: true, ..self.range(0.0 - range.end()..=0.0 - range.start()) }
    }

    /// Under partial feedback, moves a loss outside the range to its nearer end instead of refusing
    /// it. The guarantee counts how often that happened.
    pub fn clamp(self) -> Self {
        Self { clamp: true, ..self }
    }

    /// Makes Component Hedge track a best concept that changes, by fixed share. Its regret is then
    /// against every sequence of concepts into which at most `entries` components enter, over all its
    /// switches. It needs [`Step::Horizon`].
    pub fn tracking(self, entries: u64) -> Self {
        Self { tracking: Some(entries), ..self }
    }

    /// Refuses the extras that a learner does not have, and returns the validated range.
    pub(crate) fn checked(&self, extras: &[Extra]) -> Result<Option<LossRange>, Error> {
        for (extra, set, refusal) in [
            (Extra::ActiveForm, self.form == Some(Form::Active), "this learner has no active form"),
            (Extra::Prior, self.prior.is_some(), "this learner takes no prior"),
            (Extra::Clamp, self.clamp, "only partial feedback is clamped"),
            (Extra::Tracking, self.tracking.is_some(), "only Component Hedge tracks"),
        ] {
            if set && !extras.contains(&extra) {
                return Err(Error::Unsupported(refusal));
            }
        }
        self.range.map(LossRange::validated).transpose()
    }

    /// Sets a weight for each component. The learner starts at their projection.
    ///
    /// Under entropy or Tsallis, a component with weight 0 is never chosen. The default is m/d for
    /// concepts of up to m components out of d, but at most 1/e if their sizes differ, and 1/d on a
    /// graph with cycles.
    pub fn prior(self, weights: impl Into<Vec<f64>>) -> Self {
        Self { prior: Some(weights.into()), ..self }
    }
}

/// Saved state holds this text, so its wording is part of the saved format.
impl fmt::Display for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.step {
            Step::SelfTuning => write!(f, "self-tuning"),
            Step::Fixed(step) => write!(f, "step {step:?}"),
            Step::Horizon(rounds) => write!(f, "horizon {rounds}"),
            Step::Anytime => write!(f, "anytime"),
            Step::SmallLoss(loss) => write!(f, "small loss {loss:?}"),
        }?;
        let prior = |weights: &Vec<f64>| {
            polytopes::fingerprint("prior", weights.iter().map(|w| w.to_bits()))
        };
        let parts = [
            self.form.map(|form| if form == Form::Active { "active" } else { "lazy" }.into()),
            self.range.map(|LossRange { low, high }| {
                format!("range {:?} to {:?}", low + 0.0, high + 0.0)
            }),
            self.prior.as_ref().map(|weights| format!("prior {:016x}", prior(weights))),
            self.rewards.then(|| "rewards".into()),
            self.clamp.then(|| "clamped".into()),
            self.tracking.map(|entries| format!("tracking {entries}")),
        ];
        parts.into_iter().flatten().try_for_each(|part: String| write!(f, ", {part}"))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct LossRange {
    pub(crate) low: f64,
    pub(crate) high: f64,
}

impl LossRange {
    fn validated(self) -> Result<Self, Error> {
        let width = self.high - self.low;
        require(
            width.is_normal() && width > 0.0,
            "the range's width",
            width,
            "finite and above 1e-307",
        )?;
        Ok(self)
    }

    /// For theorems that need losses of at least 0: what to take off them, and their scale after that.
    pub(crate) fn above_floor(self, size: Size) -> Result<(f64, f64), Error> {
        if let Size::Exactly(_) = size {
            return Ok((self.low, (self.high - self.low).max(0.0)));
        }
        require(
            self.low >= 0.0,
            "the least loss",
            self.low,
            "at least 0, since the concepts differ in size (rewards need concepts of one size)",
        )?;
        Ok((0.0, self.high.max(0.0)))
    }

    /// The error for the first of `losses` that is outside.
    pub(crate) fn check(self, losses: impl IntoIterator<Item = (usize, f64)>) -> Result<(), Error> {
        let Self { low, high } = self;
        match losses.into_iter().find(|(_, loss)| !(low..=high).contains(loss)) {
            Some((component, value)) => Err(Error::OutOfRange { component, value, low, high }),
            None => Ok(()),
        }
    }
}

/// Checks a round's losses, and summarizes them.
#[inline]
pub(crate) fn check_losses(
    losses: &[f64],
    d: usize,
    hull: bool,
    range: Option<LossRange>,
) -> Result<Summary, Error> {
    let summary = Summary::of_finite(losses, d)?;
    if let Some(range) = range.filter(|range| summary.low < range.low || summary.high > range.high)
    {
        range.check(losses.iter().copied().enumerate())?;
    }
    if summary.low < 0.0 && !hull {
        let component = losses.iter().take_while(|&&loss| loss >= 0.0).count();
        let value = losses[component];
        return Err(polytopes::Error::NegativeOnCycles { component, value }.into());
    }
    Ok(summary)
}
