//! Learning from the chosen components' losses alone, or from their total.

mod arms;
mod core;
mod descent;
pub(crate) mod estimator;
#[cfg(feature = "matrices")]
mod exp2;
#[cfg(feature = "matrices")]
mod explore;
mod intake;
mod leader;
mod memory;
mod resampled;

pub(crate) use self::core::Core;
pub use self::descent::{SemiBanditDescent, exp3, exp3_ix, tsallis};
#[cfg(feature = "matrices")]
pub use self::exp2::Exp2;
#[cfg(feature = "matrices")]
pub use self::explore::{Exploration, Explore};
pub(crate) use self::intake::Intake;
pub use self::leader::SemiBanditLeader;
pub(crate) use self::memory::{Guesser, Memory};
pub use self::resampled::ResampledLeader;
