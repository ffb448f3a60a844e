//! Losses of a prediction, given its outcome.

use dyn_clone::DynClone;

use crate::Error;
use crate::error::require;

/// The loss of a prediction, which must be convex in that prediction.
///
/// ```
/// use learners::combine::{Combiner, ConvexLoss};
///
/// /// Squared up to an error of 1, and then absolute.
/// #[derive(Clone)]
/// struct Huber;
///
/// impl ConvexLoss for Huber {
///     fn name(&self) -> String {
///         "Huber".into()
///     }
///
///     fn value(&self, prediction: f64, outcome: f64) -> f64 {
///         let slope = self.slope(prediction, outcome);
///         slope * (prediction - outcome - slope / 2.0)
///     }
///
///     fn slope(&self, prediction: f64, outcome: f64) -> f64 {
///         (prediction - outcome).clamp(-1.0, 1.0)
///     }
/// }
///
/// assert!((Combiner::new(2, Huber)?.predict(&[1.0, 3.0])? - 2.0).abs() < 1e-9);
/// # Ok::<(), learners::Error>(())
/// ```
pub trait ConvexLoss: DynClone + Send + Sync {
    /// What reports call it. Saved state fits only a loss of the same name, so include any parameter.
    fn name(&self) -> String;

    /// The loss. If that is not finite, the outcome is refused.
    fn value(&self, prediction: f64, outcome: f64) -> f64;

    /// Its derivative in the prediction. At a kink, any slope between the two sides will do.
    fn slope(&self, prediction: f64, outcome: f64) -> f64;

    /// Whether the slope is exact. With an estimate, there is no guarantee.
    fn has_exact_slope(&self) -> bool {
        true
    }

    /// Whether a forecast that is absurdly far from the others should be taken as missing.
    fn has_wild_forecasts(&self) -> bool {
        true
    }

    /// Checks a round's forecasts, and moves them to where the loss is finite. A missing one is NaN.
    fn admit(&self, _forecasts: &mut [f64]) -> Result<(), Error> {
        Ok(())
    }

    /// Checks a finite outcome.
    fn check_outcome(&self, _outcome: f64) -> Result<(), Error> {
        Ok(())
    }
}

dyn_clone::clone_trait_object!(ConvexLoss);

impl<L: ConvexLoss + 'static> From<L> for Box<dyn ConvexLoss> {
    fn from(loss: L) -> Self {
        Box::new(loss)
    }
}

/// The squared error, for forecasts of a mean.
#[derive(Clone, Copy, Debug)]
pub struct Squared;

impl ConvexLoss for Squared {
    fn name(&self) -> String {
        "squared".into()
    }

    fn value(&self, prediction: f64, outcome: f64) -> f64 {
        (prediction - outcome).powi(2)
    }

    fn slope(&self, prediction: f64, outcome: f64) -> f64 {
        2.0 * (prediction - outcome)
    }
}

/// The absolute error, for forecasts of a median.
#[derive(Clone, Copy, Debug)]
pub struct Absolute;

impl ConvexLoss for Absolute {
    fn name(&self) -> String {
        "absolute".into()
    }

    fn value(&self, prediction: f64, outcome: f64) -> f64 {
        (prediction - outcome).abs()
    }

    fn slope(&self, prediction: f64, outcome: f64) -> f64 {
        f64::from(prediction > outcome) - f64::from(prediction < outcome)
    }
}

/// The pinball loss, for forecasts of a quantile q: q times a shortfall, and 1 − q times an excess.
#[derive(Clone, Copy, Debug)]
pub struct Pinball(f64);

impl Pinball {
    /// For this `quantile`, between 0 and 1.
    pub fn new(quantile: f64) -> Result<Self, Error> {
        require(quantile > 0.0 && quantile < 1.0, "the quantile", quantile, "between 0 and 1")?;
        Ok(Self(quantile))
    }
}

impl ConvexLoss for Pinball {
    fn name(&self) -> String {
        format!("pinball {}", self.0)
    }

    fn value(&self, prediction: f64, outcome: f64) -> f64 {
        self.slope(prediction, outcome) * (prediction - outcome)
    }

    fn slope(&self, prediction: f64, outcome: f64) -> f64 {
        f64::from(prediction > outcome) - self.0
    }
}

/// The log loss, for the probability of an event. The outcome is 1 if that happened and 0 if not, or a
/// frequency in between.
///
/// A probability of 0 or 1 could lose infinitely much. So every forecast is first moved to at least the
/// *floor* and at most 1 less that, and all losses are those of the moved forecasts.
#[derive(Clone, Copy, Debug)]
pub struct LogLoss {
    floor: f64,
}

impl LogLoss {
    /// With this `floor`. For rare events it must be well below their probability.
    pub fn with_floor(floor: f64) -> Result<Self, Error> {
        require((1e-15..0.5).contains(&floor), "the floor", floor, "at least 1e-15 and below 0.5")?;
        Ok(Self { floor })
    }
}

/// The floor is 0.001, so a round loses at most 6.9.
impl Default for LogLoss {
    fn default() -> Self {
        Self { floor: 0.001 }
    }
}

impl ConvexLoss for LogLoss {
    fn name(&self) -> String {
        format!("log, floor {}", self.floor)
    }

    /// Past the floor it goes on as a straight line, which keeps it convex and finite everywhere.
    fn value(&self, prediction: f64, outcome: f64) -> f64 {
        let inside = prediction.clamp(self.floor, 1.0 - self.floor);
        let loss = -outcome * inside.ln() - (1.0 - outcome) * (-inside).ln_1p();
        loss + self.slope(inside, outcome) * (prediction - inside)
    }

    fn slope(&self, prediction: f64, outcome: f64) -> f64 {
        let inside = prediction.clamp(self.floor, 1.0 - self.floor);
        (1.0 - outcome) / (1.0 - inside) - outcome / inside
    }

    fn has_wild_forecasts(&self) -> bool {
        false
    }

    fn admit(&self, forecasts: &mut [f64]) -> Result<(), Error> {
        // A regression can overshoot a little. Percentages are refused.
        let is_probability = |x: f64| x.is_nan() || (-0.05..=1.05).contains(&x);
        bregman::Error::check_each(forecasts, "a probability, from 0 to 1", is_probability)?;
        for forecast in forecasts {
            *forecast = forecast.clamp(self.floor, 1.0 - self.floor);
        }
        Ok(())
    }

    fn check_outcome(&self, outcome: f64) -> Result<(), Error> {
        require(
            (0.0..=1.0).contains(&outcome),
            "the outcome",
            outcome,
            "from 0 to 1 under log loss",
        )
    }
}

/// The loss of a portfolio, −ln of its growth. Each forecast is an asset's price over its last one, and the
/// outcome has no part in the loss. Use it with [`Method::Ons`](super::Method::Ons).
#[derive(Clone, Copy, Debug)]
pub struct LogGrowth;

impl ConvexLoss for LogGrowth {
    fn name(&self) -> String {
        "log growth".into()
    }

    fn value(&self, growth: f64, _: f64) -> f64 {
        -growth.ln()
    }

    fn slope(&self, growth: f64, _: f64) -> f64 {
        -growth.recip()
    }

    fn has_wild_forecasts(&self) -> bool {
        false
    }

    fn admit(&self, growths: &mut [f64]) -> Result<(), Error> {
        Ok(bregman::Error::check_each(growths, "at least 1e-12", |x| x.is_nan() || x >= 1e-12)?)
    }
}

/// The loss that users ask for by `name`, with the `quantile` or the `floor` if it has one.
pub fn loss_by_name(
    name: &str,
    quantile: Option<f64>,
    floor: Option<f64>,
) -> Result<Box<dyn ConvexLoss>, Error> {
    match (name.to_lowercase().as_str(), quantile, floor) {
        ("squared", None, None) => Ok(Squared.into()),
        ("absolute", None, None) => Ok(Absolute.into()),
        ("pinball", Some(quantile), None) => Ok(Pinball::new(quantile)?.into()),
        ("pinball", None, None) => Err(Error::Unsupported("the pinball loss needs a quantile")),
        ("log", None, floor) => {
            Ok(floor.map_or(Ok(LogLoss::default()), LogLoss::with_floor)?.into())
        }
        ("squared" | "absolute" | "log", Some(_), _) => {
            Err(Error::Unsupported("only the pinball loss takes a quantile"))
        }
        ("squared" | "absolute" | "pinball", ..) => {
            Err(Error::Unsupported("only the log loss takes a floor"))
        }
        _ => Err(Error::custom(format!("{name:?} is not one of: squared, absolute, pinball, log"))),
    }
}
