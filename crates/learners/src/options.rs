use std::ops::RangeInclusive;

use bregman::vector::Summary;

use crate::Error;
use crate::error::require;

/// How the step size is chosen. docs/bounds.md gives the formulas.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Step {
    /// From the losses seen. It needs no horizon and no range, and the losses' unit does not matter.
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
}

impl Options {
    /// Sets the step rule.
    pub fn step(self, step: Step) -> Self {
        Self { step, ..self }
    }

    /// Sets the form. Otherwise it is active with a fixed or small-loss step and for
    /// [`gradient_descent`](crate::gradient_descent), and lazy in all other cases.
    pub fn form(self, form: Form) -> Self {
        Self { form: Some(form), ..self }
    }

    /// Declares the range of every component's loss, in your own unit. A loss outside is an error.
    pub fn range(self, range: RangeInclusive<f64>) -> Self {
        Self { range: Some(LossRange { low: *range.start(), high: *range.end() }), ..self }
    }

    /// Sets a weight for each component. The learner starts at their projection.
    ///
    /// Under entropy or Tsallis, a component with weight 0 is never chosen. The default is m/d for
    /// concepts of up to m components out of d, and 1/d on a graph with cycles.
    pub fn prior(self, weights: impl Into<Vec<f64>>) -> Self {
        Self { prior: Some(weights.into()), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct LossRange {
    pub(crate) low: f64,
    pub(crate) high: f64,
}

impl LossRange {
    pub(crate) fn validated(self) -> Result<Self, Error> {
        let width = self.high - self.low;
        require(
            width.is_normal() && width > 0.0,
            "the range's width",
            width,
            "finite and above 0",
        )?;
        Ok(self)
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
