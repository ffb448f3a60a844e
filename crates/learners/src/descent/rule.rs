//! Which step rules go with which form, regularizer and set.

use bounds::small_loss;
use bounds::tracking::FixedShare;
use bregman::Family;

use super::Geometry;
use super::iterate::Point;
use crate::error::require;
use crate::options::LossRange;
use crate::tuner::{NEEDS_RANGE, Rule};
use crate::{Error, Form, Step};

const NO_RADIUS: Error = Error::Unsupported(
    "this step rule needs a finite divergence from the start to every concept: use a fixed step",
);
const NO_THEOREM: Error = Error::Unsupported(
    "no theorem gives a horizon or anytime step for this regularizer, set and range \
     (under entropy, a graph with cycles has none): use the self-tuning step",
);

/// Checks that the choices go together, and works out the constants.
///
/// Active gradient descent with a changing step needs the radius between any two points, so in that
/// case `geometry` is changed to hold it.
pub(super) fn choose(
    step: Step,
    form: Form,
    family: Family,
    range: Option<LossRange>,
    geometry: &mut Geometry,
) -> Result<Rule, Error> {
    if form == Form::Active && matches!(step, Step::SelfTuning | Step::Anytime) {
        let diameter = geometry.diameter().filter(|_| family == Family::Euclidean);
        let diameter = diameter.ok_or(Error::Unsupported(
            "the active form can have linear regret when its step changes: use the lazy form",
        ))?;
        geometry.radius = geometry.hull.then_some(diameter * diameter / 2.0);
        if step == Step::SelfTuning {
            return Ok(Rule::Norms { diameter });
        }
    }
    let radius = geometry.radius.ok_or(NO_RADIUS);
    match step {
        Step::SelfTuning => Ok(Rule::Gaps { radius: radius? }),
        Step::SmallLoss(best_loss) => {
            let LossRange { low, high } = range.ok_or(NEEDS_RANGE)?;
            require(low >= 0.0, "the range's low end", low, "at least 0 for a small-loss step")?;
            if family != Family::Entropy || geometry.size.is_none() {
                return Err(Error::Unsupported("a small-loss step needs entropy and a polytope"));
            }
            Ok(Rule::SmallLoss(small_loss::tuned(radius?, best_loss / high)?.step / high))
        }
        _ => {
            let theorem = range.ok_or(NEEDS_RANGE).and_then(|LossRange { low, high }| {
                Ok((
                    geometry.tradeoff(family, radius?, low).ok_or(NO_THEOREM)?,
                    geometry.scale(low, high),
                ))
            });
            Rule::scheduled(step, theorem)
        }
    }
}

/// Fixed share from the point `start`, with its horizon.
pub(super) fn fixed_share(
    entries: u64,
    (step, form, family): (Step, Form, Family),
    geometry: &Geometry,
    start: &Point,
) -> Result<(FixedShare, u64), Error> {
    let (Step::Horizon(rounds), Form::Active, Family::Entropy, Some(size), true) =
        (step, form, family, geometry.size, geometry.hull)
    else {
        return Err(Error::Unsupported(
            "tracking needs entropy, the active form, a horizon, and a polytope without cycles",
        ));
    };
    if geometry.comparator == crate::Comparator::WithinPrior {
        return Err(Error::Unsupported("tracking needs a prior without zeros"));
    }
    // A component that is in no concept does not count, but a weight that has underflowed does.
    let usable = start.w.iter().zip(&start.dual).filter(|(_, dual)| dual.is_finite());
    let least = usable.map(|(&w, _)| w).fold(1.0, f64::min);
    Ok((FixedShare::new(geometry.radius.ok_or(NO_RADIUS)?, least, size, entries, rounds)?, rounds))
}
