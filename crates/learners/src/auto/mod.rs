//! The learners to start with. A pilot plays what has been working, and a guard carries the theorem.

mod full;
mod hindsight;
mod pilot;
mod semi;
mod watch;
mod weighing;

pub use self::full::Auto;
pub use self::semi::SemiBanditAuto;
#[cfg(feature = "matrices")]
pub(crate) use self::watch::{Duel, Score, Watch, WatchState};
