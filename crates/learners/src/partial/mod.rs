//! Learning from the chosen components' losses alone, or from their total.

mod arms;
mod change;
mod counts;
mod descent;
mod estimate_descent;
mod estimated;
pub(crate) mod estimator;
#[cfg(feature = "matrices")]
mod exp2;
#[cfg(feature = "matrices")]
mod explore;
mod leader;
mod log;
mod observer;
mod report;
mod resampled;
mod seen;
mod thompson;
mod undeclared;

pub(crate) use self::change::{Movable, Move};
pub use self::descent::{SemiBanditDescent, exp3, exp3_ix, tsallis};
use self::estimate_descent::EstimateDescent;
pub use self::estimated::Estimated;
#[cfg(feature = "matrices")]
pub use self::exp2::Exp2;
#[cfg(feature = "matrices")]
pub use self::explore::{Exploration, Explore};
pub use self::leader::{SemiBanditLeader, comb_ucb};
pub(crate) use self::log::{DelayCost, FeedbackLog};
pub use self::observer::Observer;
pub(crate) use self::observer::Strategy;
pub use self::report::Outcome;
pub(crate) use self::report::Report;
pub use self::resampled::ResampledLeader;
pub use self::thompson::Thompson;
