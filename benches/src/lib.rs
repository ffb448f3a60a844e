//! The simulated inputs that `cargo bench` and `cargo xtask compare` share.

pub mod arms;
pub mod cases;
pub mod families;
pub mod graphs;
pub mod matrices;
pub mod projection;
pub mod random;
