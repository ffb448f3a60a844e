#![doc = include_str!("../README.md")]

mod adversary;
mod name;
mod play;
mod player;
#[cfg(feature = "plot")]
pub mod plot;
mod structure;
pub mod verify;

pub use adversary::{Adversary, LossSource};
pub use learners;
pub use name::{Name, Settings, UnknownName};
pub use play::{Best, Hindsight, Run, round_generator};
pub use player::{BanditPlayer, Feedback, FullPlayer, Player, SemiPlayer};
pub use structure::{AnyPolytope, EuclideanPolytope, Structure};
