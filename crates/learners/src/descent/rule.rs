use bounds::{Tradeoff, adaptive, small_loss};
use bregman::Family;

use super::Geometry;
use crate::error::require;
use crate::options::LossRange;
use crate::{Error, Form, Step};

/// A self-tuning step never exceeds this over the losses' total size, so dual values stay finite.
const STEEPEST: f64 = (1u128 << 100) as f64;

/// A step rule with its constants worked out. Steps are per unit of the user's loss.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Rule {
    Fixed(f64),
    SmallLoss(f64),
    Anytime {
        tradeoff: Tradeoff,
        scale: f64,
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

/// The sums from which both the step and the guarantee follow.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Ledger {
    pub(crate) rounds: u64,
    /// The sum of the rounds' gaps.
    pub(crate) gaps: f64,
    /// The sum of the rounds' scales: no total of one component's shifted losses is larger.
    pub(crate) size: f64,
    /// The Euclidean norm of all losses. Kept by gradient descent only.
    pub(crate) norm: f64,
    /// The step of the last round.
    pub(crate) step: f64,
}

impl Rule {
    /// Checks that the choices go together, and works out the constants.
    ///
    /// Active gradient descent with a changing step needs the radius between any two points, so in
    /// that case `geometry` is changed to hold it.
    pub(crate) fn new(
        step: Step,
        form: Form,
        family: Family,
        range: Option<LossRange>,
        geometry: &mut Geometry,
    ) -> Result<Self, Error> {
        if form == Form::Active && matches!(step, Step::SelfTuning | Step::Anytime) {
            let diameter = geometry.diameter().filter(|_| family == Family::Euclidean);
            let diameter = diameter.ok_or(Error::Unsupported(
                "the active form can have linear regret when its step changes: use the lazy form",
            ))?;
            geometry.radius = geometry.hull.then_some(diameter * diameter / 2.0);
            if step == Step::SelfTuning {
                return Ok(Self::Norms { diameter });
            }
        }
        let radius = geometry.radius.ok_or(Error::Unsupported(
            "this step rule needs a finite divergence from the start to every concept: use a fixed step",
        ));
        let range = range.ok_or(Error::Unsupported("this step rule needs a declared loss range"));
        let tradeoff = || {
            let LossRange { low, high } = range.clone()?;
            let tradeoff = geometry.tradeoff(family, radius.clone()?, low).ok_or(Error::Unsupported(
                "no theorem gives a horizon or anytime step for this regularizer, set and range \
                 (under entropy, a graph with cycles has none): use the self-tuning step",
            ))?;
            Ok::<_, Error>((tradeoff, geometry.scale(low, high)))
        };
        Ok(match step {
            Step::SelfTuning => Self::Gaps { radius: radius? },
            Step::Fixed(step) => Self::fixed(step)?,
            Step::Horizon(rounds) => {
                let (tradeoff, scale) = tradeoff()?;
                Self::horizon(tradeoff, scale, rounds)?
            }
            Step::Anytime => {
                tradeoff().map(|(tradeoff, scale)| Self::Anytime { tradeoff, scale })?
            }
            Step::SmallLoss(best_loss) => {
                let LossRange { low, high } = range?;
                require(
                    low >= 0.0,
                    "the range's low end",
                    low,
                    "at least 0 for a small-loss step",
                )?;
                if family != Family::Entropy || geometry.size.is_none() {
                    return Err(Error::Unsupported(
                        "a small-loss step needs entropy and a polytope",
                    ));
                }
                Self::SmallLoss(small_loss::tuned(radius?, best_loss / high)?.step / high)
            }
        })
    }

    pub(crate) fn fixed(step: f64) -> Result<Self, Error> {
        require(step.is_normal() && step > 0.0, "the step", step, "finite and above 0")?;
        Ok(Self::Fixed(step))
    }

    pub(crate) fn horizon(tradeoff: Tradeoff, scale: f64, rounds: u64) -> Result<Self, Error> {
        require(rounds > 0, "the horizon", 0.0, "at least 1")?;
        Ok(Self::Fixed(tradeoff.horizon(rounds).step / scale))
    }

    /// The step of the round after those in the ledger.
    #[inline]
    pub(crate) fn step(&self, ledger: &Ledger) -> Result<f64, Error> {
        let step = match *self {
            Self::Fixed(step) | Self::SmallLoss(step) => step,
            Self::Anytime { tradeoff, scale } => tradeoff.anytime(ledger.rounds + 1).step / scale,
            Self::Gaps { radius } => {
                adaptive::self_tuning(radius, ledger.gaps)?.step.min(STEEPEST / ledger.size)
            }
            Self::Norms { diameter } => adaptive::gradient_descent(diameter, ledger.norm)?.step,
        };
        Ok(step.min(f64::MAX))
    }

    pub(crate) fn theorem(&self) -> &'static str {
        match self {
            Self::Fixed(_) => "fixed step",
            Self::SmallLoss(_) => "small loss",
            Self::Anytime { .. } => "anytime",
            Self::Gaps { .. } => "self-tuning",
            Self::Norms { .. } => "adaptive gradient descent",
        }
    }
}
