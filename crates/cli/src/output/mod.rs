//! Writes to files and to the terminal, without harming what is there.

mod access;
mod clashes;
mod draft;
mod lock;
mod target;
mod terminal;

pub use clashes::Files;
pub use draft::Draft;
pub use lock::Lock;
pub use terminal::{print, progress};
