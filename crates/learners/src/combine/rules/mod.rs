//! Rules that weigh forecasters. A forecaster who is missing gets no weight, and no regret.

mod boa;
mod exponential;
mod least_squares;
mod newton;
mod polynomial;

use serde::{Deserialize, Serialize};

pub(super) use self::boa::Boa;
pub(super) use self::exponential::{FixedShare, Forgetful};
pub(super) use self::least_squares::LeastSquares;
pub(super) use self::newton::Newton;
pub(super) use self::polynomial::Polynomial;
use super::panel::Panel;

/// What a rule learns from: a number for each forecaster.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lesson {
    /// Its own loss less the forecaster's, by the tangent at its own prediction. That rewards a forecaster
    /// who pulls the mixture the right way, however bad alone.
    Tangents,
    /// Its own loss less the forecaster's.
    Losses,
    /// The forecast less the outcome. A missing one has the rule's own error.
    Errors,
}

pub(super) trait Weighs {
    fn lesson(&self) -> Lesson {
        Lesson::Tangents
    }

    /// Weights of any scale. Those of the forecasters who are missing from the `panel` are ignored.
    fn weights(&self, panel: &Panel) -> Vec<f64>;

    fn learn(&mut self, lesson: &[f64], panel: &Panel);

    /// Adds a forecaster.
    fn grow(&mut self);

    /// Whether a loaded one is for this many forecasters.
    fn fits(&self, forecasters: usize) -> bool;
}

/// Equal weights.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Average;

impl Weighs for Average {
    fn weights(&self, panel: &Panel) -> Vec<f64> {
        vec![1.0; panel.len()]
    }

    fn learn(&mut self, _: &[f64], _: &Panel) {}

    fn grow(&mut self) {}

    fn fits(&self, _: usize) -> bool {
        true
    }
}

macro_rules! rules {
    ($($rule:ident),+) => {
        /// Any of them, in a form that can be saved.
        #[derive(Clone, Debug, Serialize, Deserialize)]
        pub(super) enum Rule {
            $($rule($rule),)+
        }

        impl Rule {
            pub(super) fn get(&self) -> &dyn Weighs {
                match self {
                    $(Self::$rule(rule) => rule,)+
                }
            }

            pub(super) fn get_mut(&mut self) -> &mut dyn Weighs {
                match self {
                    $(Self::$rule(rule) => rule,)+
                }
            }
        }
    };
}
rules!(Average, Boa, FixedShare, Forgetful, LeastSquares, Newton, Polynomial);
