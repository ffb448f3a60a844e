//! Step rules, and the running sums from which every learner's step and guarantee follow.
//!
//! All of them have regret at most radius / last step + Σ gaps, for their own radius and gaps.

use bounds::{Tradeoff, adaptive};
use serde::{Deserialize, Serialize};

use crate::error::{check_finite, require};
use crate::save::{ensure, ensure_counts};
use crate::{Error, Step};

/// A self-tuning step never exceeds this over the losses' total size, so dual values stay finite.
pub(crate) const STEEPEST: f64 = (1u128 << 100) as f64;

/// A step rule with its constants worked out. Steps are per unit of the user's loss.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Rule {
    Fixed(f64),
    SmallLoss(f64),
    /// Falls as 1/√t, for losses of this scale, but is never above `most`.
    Anytime {
        tradeoff: Tradeoff,
        scale: f64,
        most: f64,
    },
    /// The same, but with t rounded up to a power of two, and to at least `first`.
    Stages {
        tradeoff: Tradeoff,
        scale: f64,
        first: u64,
    },
    /// The radius over the sum of the gaps.
    Gaps {
        radius: f64,
    },
    /// Gradient descent's diameter over the norm of all losses.
    Norms {
        diameter: f64,
    },
}

impl Rule {
    /// The rule for a step that is set in advance, from the learner's theorem and the declared scale
    /// of the losses. Without gaps to tune on, the self-tuning step is the anytime one.
    pub(crate) fn scheduled(
        step: Step,
        theorem: Result<(Tradeoff, f64), Error>,
    ) -> Result<Self, Error> {
        match step {
            Step::Fixed(step) => {
                require(step.is_normal() && step > 0.0, "the step", step, "finite and above 0")?;
                Ok(Self::Fixed(step))
            }
            Step::Horizon(rounds) => {
                require(rounds > 0, "the horizon", 0.0, "at least 1")?;
                theorem.map(|(tradeoff, scale)| Self::Fixed(tradeoff.horizon(rounds).step / scale))
            }
            Step::Anytime | Step::SelfTuning => {
                theorem.map(|(tradeoff, scale)| Self::Anytime { tradeoff, scale, most: f64::MAX })
            }
            Step::SmallLoss(_) => Err(Error::StepRule("this learner has no small-loss step")),
        }
    }

    /// The step of the round after those in the ledger.
    #[inline]
    fn step(&self, ledger: &Ledger) -> Result<f64, Error> {
        let round = ledger.rounds + 1;
        let step = match *self {
            Self::Fixed(step) | Self::SmallLoss(step) => step,
            Self::Anytime { tradeoff, scale, most } => {
                (tradeoff.anytime(round).step / scale).min(most)
            }
            Self::Stages { tradeoff, scale, first } => {
                tradeoff.anytime(round.next_power_of_two().max(first)).step / scale
            }
            Self::Gaps { radius } => {
                adaptive::self_tuning(radius, ledger.gaps)?.step.min(STEEPEST / ledger.size)
            }
            Self::Norms { diameter } => adaptive::gradient_descent(diameter, ledger.norm)?.step,
        };
        // An oracle must be able to add up to 2³⁰ such products.
        check_finite(step.min(f64::MAX) * ledger.size * 1e10)?;
        Ok(step.min(f64::MAX))
    }

    pub(crate) fn theorem(&self) -> &'static str {
        match self {
            Self::Fixed(_) => "fixed step",
            Self::SmallLoss(_) => "small loss",
            Self::Anytime { .. } | Self::Stages { .. } => "anytime",
            Self::Gaps { .. } => "self-tuning",
            Self::Norms { .. } => "adaptive gradient descent",
        }
    }
}

/// The sums that a step rule reads. They are all of a tuner that is saved.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Ledger {
    rounds: u64,
    /// The sum of the rounds' gaps.
    gaps: f64,
    /// The sum of the rounds' scales: no total of one component's shifted losses is larger.
    size: f64,
    /// The Euclidean norm of all losses, where the learner reports it.
    norm: f64,
    /// The step of the last round, and of the next.
    step: f64,
    next_step: f64,
    #[serde(default)]
    before_stretch: Sums,
}

/// The ledger's sums when the components last changed. The step goes on, but the bound starts again.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Sums {
    rounds: u64,
    gaps: f64,
    size: f64,
}

/// A rule and its sums. A round is opened, closed with its gap, and then committed.
#[derive(Clone, Debug)]
pub(crate) struct Tuner {
    pub(crate) rule: Rule,
    ledger: Ledger,
    staged: Ledger,
}

impl Tuner {
    pub(crate) fn new(rule: Rule) -> Result<Self, Error> {
        let ledger = Ledger { next_step: rule.step(&Ledger::default())?, ..Ledger::default() };
        Ok(Self { rule, ledger, staged: ledger })
    }

    pub(crate) fn rounds(&self) -> u64 {
        self.ledger.rounds
    }

    /// The step of the round that is being played.
    pub(crate) fn next_step(&self) -> f64 {
        self.ledger.next_step
    }

    /// Opens a round of d losses with this scale and norm, and returns its step.
    #[inline]
    pub(crate) fn open(&mut self, d: usize, scale: f64, norm: f64) -> Result<f64, Error> {
        let past = self.ledger;
        self.staged = Ledger { size: past.size + scale, step: past.next_step, ..past };
        check_finite(self.staged.size * (4 * d) as f64)?;
        if let Rule::Norms { .. } = self.rule {
            self.staged.norm = past.norm.hypot(norm);
        }
        // Gradient descent tunes on this round's losses too. So does a self-tuning learner's first
        // step, which is free to choose since any step gives the start.
        if matches!(self.rule, Rule::Norms { .. }) || past.size == 0.0 {
            self.staged.step = self.rule.step(&self.staged)?;
        }
        Ok(self.staged.step)
    }

    /// Closes the round, and returns the next one's step.
    #[inline]
    pub(crate) fn close(&mut self, gap: f64) -> Result<f64, Error> {
        self.staged.gaps += gap.max(0.0);
        self.staged.rounds += 1;
        check_finite(gap + 4.0 * self.staged.gaps)?;
        if !matches!(self.rule, Rule::Stages { .. }) || self.staged.rounds.is_power_of_two() {
            self.staged.next_step = self.rule.step(&self.staged)?;
        }
        Ok(self.staged.next_step)
    }

    pub(crate) fn commit(&mut self) {
        self.ledger = self.staged;
    }

    /// The bound on the regret of this stretch.
    pub(crate) fn regret(&self, radius: f64) -> f64 {
        let Ledger { gaps, step, before_stretch, .. } = self.ledger;
        // The step is 0 only where there is a single concept.
        let has_regret = self.stretch_size() > 0.0 && step > 0.0;
        if has_regret { radius / step + (gaps - before_stretch.gaps) } else { 0.0 }
    }

    /// The sum of the scales of this stretch's rounds.
    pub(crate) fn stretch_size(&self) -> f64 {
        self.ledger.size - self.ledger.before_stretch.size
    }

    /// The part of all rounds that is in this stretch.
    pub(crate) fn stretch_part(&self) -> f64 {
        let Ledger { rounds, before_stretch, .. } = self.ledger;
        (rounds - before_stretch.rounds) as f64 / rounds.max(1) as f64
    }

    pub(crate) fn start_stretch(&mut self) {
        let Ledger { rounds, gaps, size, .. } = self.ledger;
        self.ledger.before_stretch = Sums { rounds, gaps, size };
    }

    /// Goes on with this rule from the sums of an `earlier` tuner, in a new stretch.
    pub(crate) fn take_over(&mut self, earlier: &Self) -> Result<(), Error> {
        let step = self.rule.step(&earlier.ledger)?;
        self.ledger = Ledger { step, next_step: step, ..earlier.ledger };
        self.start_stretch();
        Ok(())
    }

    pub(crate) fn ledger(&self) -> Ledger {
        self.ledger
    }

    pub(crate) fn load(&mut self, ledger: Ledger) -> Result<(), Error> {
        let Ledger { rounds, gaps, size, norm, step, next_step, before_stretch: before } = ledger;
        ensure_counts("the rounds", &[rounds])?;
        ensure("the step's sums", [gaps, size, norm, step, next_step].iter().all(|&x| x >= 0.0))?;
        let is_earlier = (0.0..=gaps).contains(&before.gaps) && (0.0..=size).contains(&before.size);
        ensure("the step's sums", is_earlier && before.rounds <= rounds)?;
        check_finite(4.0 * gaps)?;
        // The constants may come from an iterative projection, so they need not repeat exactly.
        let expected = self.rule.step(&ledger)?;
        let follows_rule = (next_step - expected).abs() <= 1e-6 * expected;
        let never_rose = step >= next_step * (1.0 - 1e-6);
        ensure("the step", size == 0.0 || (follows_rule && never_rose))?;
        self.ledger = ledger;
        Ok(())
    }
}
