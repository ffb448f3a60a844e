#![doc = include_str!("../README.md")]

mod adversary;
mod hindsight;
mod name;
mod play;
mod player;
#[cfg(feature = "plot")]
pub mod plot;
mod remap;
mod series;
mod structure;
pub mod verify;

pub use adversary::{Adversary, LossSource};
pub use hindsight::{Best, Hindsight};
pub use learners;
pub use name::{Name, Settings, UnknownName};
pub use play::{Round, Run, round_generator};
pub use player::{BanditPlayer, Feedback, FullPlayer, Player, SemiPlayer};
pub use series::{Scores, Series};
pub use structure::{Ability, AnyPolytope, EuclideanPolytope, Structure};
