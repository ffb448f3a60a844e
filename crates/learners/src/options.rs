use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::domain::LossRange;
use crate::error::require;
use crate::{Error, Objective};

/// How the step size is chosen. docs/bounds.md gives the formulas.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
    pub(crate) objective: Objective,
    pub(crate) clamp: bool,
    pub(crate) tracking: Option<u64>,
    pub(crate) confidence: Option<f64>,
    pub(crate) initial_losses: Option<Vec<f64>>,
    pub(crate) switching_cost: f64,
}

/// An option that only some learners have.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Extra {
    Step,
    ActiveForm,
    Prior,
    Clamp,
    Tracking,
    Confidence,
    InitialLosses,
    SwitchingCost,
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
            objective: Objective::Losses,
            ..self
        }
    }

    /// The same for rewards. The learner then takes rewards instead of losses, and seeks the most.
    pub fn reward_range(self, range: RangeInclusive<f64>) -> Self {
        let losses = 0.0 - range.end()..=0.0 - range.start();
        Self { objective: Objective::Rewards, ..self.range(losses) }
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

    /// Under semi-bandit feedback, tightens the [bound from what was
    /// seen](crate::SemiBandit::seen_guarantee), which then holds with this probability, such as 0.99.
    /// It costs eight logarithms for each loss, and eight numbers for each component.
    pub fn confidence(self, probability: f64) -> Self {
        Self { confidence: Some(probability), ..self }
    }

    /// Sets a weight for each component. The learner starts at their projection.
    ///
    /// Under entropy or Tsallis, a component with weight 0 is never chosen. The default is m/d for
    /// concepts of up to m components out of d, but at most 1/e if their sizes differ, and 1/d on a
    /// graph with cycles.
    pub fn prior(self, weights: impl Into<Vec<f64>>) -> Self {
        Self { prior: Some(weights.into()), ..self }
    }

    /// Tells [`SemiBanditAuto`](crate::SemiBanditAuto) each component's typical loss, such as a road's
    /// free-flow time, so that it need not try them all. Each counts as one observation, and a factor by
    /// which all are off is learned. A learner of rewards takes typical rewards.
    pub fn initial_losses(self, losses: impl Into<Vec<f64>>) -> Self {
        Self { initial_losses: Some(losses.into()), ..self }
    }

    /// Charges `auto` this much, in the losses' unit, for each component that enters its concept from one
    /// decision to the next. It then switches only where that pays. The charges count in its regret, and a
    /// fixed concept pays none.
    pub fn switching_cost(self, cost: f64) -> Self {
        Self { switching_cost: cost, ..self }
    }

    /// The step rule that is set.
    pub fn step_rule(&self) -> Step {
        self.step
    }

    /// Refuses each option that is set, but is not among the learner's `extras`.
    pub(crate) fn allow_only(&self, extras: &[Extra]) -> Result<(), Error> {
        for (extra, is_set, name) in [
            (Extra::Step, self.step != Step::default(), "a step"),
            (Extra::ActiveForm, self.form == Some(Form::Active), "the active form"),
            (Extra::Prior, self.prior.is_some(), "a prior"),
            (Extra::Clamp, self.clamp, "clamp, which is for partial feedback"),
            (Extra::Tracking, self.tracking.is_some(), "tracking, which is for Component Hedge"),
            (
                Extra::Confidence,
                self.confidence.is_some(),
                "confidence, which is for semi-bandit feedback",
            ),
            (
                Extra::InitialLosses,
                self.initial_losses.is_some(),
                "initial losses, which are for semi-bandit auto",
            ),
            (
                Extra::SwitchingCost,
                self.switching_cost != 0.0,
                "a switching cost, which is for auto",
            ),
        ] {
            if is_set && !extras.contains(&extra) {
                return Err(Error::UnusedOption(name));
            }
        }
        let cost = self.switching_cost;
        require((0.0..=1e250).contains(&cost), "the switching cost", cost, "between 0 and 1e250")
    }
}
