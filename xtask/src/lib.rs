//! Compiles and runs the Rust examples of the manual as tests.

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
mod readme {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/changes.md")]
mod changes {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/combining.md")]
mod combining {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/extending.md")]
mod extending {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/guide.md")]
mod guide {}
