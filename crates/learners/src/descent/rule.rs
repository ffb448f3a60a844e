//! Which step rules go with which form, regularizer and set.

use bounds::small_loss;
use bounds::tracking::FixedShare;
use bregman::Family;

use super::Geometry;
use super::iterate::Point;
use crate::tuner::Rule;
use crate::{Comparator, Error, Form, Step};

const NO_RADIUS: Error = Error::StepRule(
    "this step rule needs a finite divergence from the start to every concept: use a fixed step",
);
const NO_THEOREM: Error = Error::StepRule(
    "no theorem gives a horizon or anytime step for this regularizer, set and range \
     (under entropy, a graph with cycles has none): use the self-tuning step",
);

/// Whether the bound rests on the distance between any two points, and not on that from the start.
pub(super) fn needs_diameter(step: Step, form: Form) -> bool {
    form == Form::Active && matches!(step, Step::SelfTuning | Step::Anytime)
}

/// Checks that the choices go together, and works out the constants.
///
/// Active gradient descent with a changing step needs the radius between any two points, so in that
/// case `geometry` is changed to hold it.
pub(super) fn choose(step: Step, form: Form, geometry: &mut Geometry) -> Result<Rule, Error> {
    let domain = geometry.domain;
    if needs_diameter(step, form) {
        let diameter = geometry.diameter().filter(|_| geometry.family == Family::Euclidean);
        let diameter = diameter.ok_or(Error::StepRule(
            "the active form can have linear regret when its step changes: use the lazy form",
        ))?;
        geometry.radius = (!domain.has_cycles).then_some(diameter * diameter / 2.0);
        if step == Step::SelfTuning {
            return Ok(Rule::Norms { diameter });
        }
    }
    let radius = geometry.radius.ok_or(NO_RADIUS);
    match step {
        Step::SelfTuning => Ok(Rule::Gaps { radius: radius? }),
        Step::SmallLoss(best_loss) => {
            let scale = domain.small_loss_scale()?;
            if geometry.family != Family::Entropy || !geometry.has_concepts() {
                return Err(Error::StepRule("a small-loss step needs entropy and a polytope"));
            }
            Ok(Rule::SmallLoss(small_loss::tuned(radius?, best_loss / scale)?.step / scale))
        }
        _ => {
            let theorem = domain.declared().and_then(|range| {
                let tradeoff = geometry.tradeoff(radius?, range.low).ok_or(NO_THEOREM)?;
                Ok((tradeoff, domain.scale(range)))
            });
            Rule::scheduled(step, theorem)
        }
    }
}

/// Fixed share: after each step, a share of the start point is mixed back in.
#[derive(Clone, Debug)]
pub(super) struct Tracking {
    pub(super) share: FixedShare,
    pub(super) start: Vec<f64>,
}

impl Tracking {
    /// Tracks from the point `start`, and widens the radius of `geometry` to that of the horizon.
    pub(super) fn new(
        entries: u64,
        step: Step,
        form: Form,
        geometry: &mut Geometry,
        start: &Point,
    ) -> Result<Self, Error> {
        let suits = form == Form::Active
            && geometry.family == Family::Entropy
            && geometry.has_concepts()
            && !geometry.domain.has_cycles;
        let (Step::Horizon(rounds), true) = (step, suits) else {
            return Err(Error::StepRule(
                "tracking needs entropy, the active form, a horizon, and a polytope without cycles",
            ));
        };
        if geometry.comparator == Comparator::WithinPrior {
            return Err(Error::Unsupported("tracking needs a prior without zeros"));
        }
        // A component that is in no concept does not count, but a weight that has underflowed does.
        let usable = start.w.iter().zip(&start.dual).filter(|(_, dual)| dual.is_finite());
        let least_weight = usable.map(|(&w, _)| w).fold(1.0, f64::min);
        let radius = geometry.radius.ok_or(NO_RADIUS)?;
        let share = FixedShare::new(radius, least_weight, geometry.domain.size, entries, rounds)?;
        geometry.radius = Some(share.radius(rounds));
        Ok(Self { share, start: start.w.clone() })
    }
}
