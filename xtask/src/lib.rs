//! Compiles and runs the Rust examples of the manual as tests.

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
mod readme {}
