//! The default learners: heuristics that win on real data, hedged with a guard that has a theorem.

mod ensemble;
mod full;
mod semi;

pub use self::ensemble::Ensemble;
pub use self::full::Auto;
pub use self::semi::SemiBanditAuto;
