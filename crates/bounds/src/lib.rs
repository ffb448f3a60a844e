#![doc = include_str!("../README.md")]

pub mod adaptive;
pub mod bandit;
#[cfg(feature = "exact")]
pub mod coin;
pub mod deviation;
mod error;
pub mod radius;
pub mod rates;
pub mod rivals;
pub mod small_loss;
pub mod tracking;
mod tradeoff;

pub use error::Error;
pub use tradeoff::{Size, Tradeoff, Tuning};
