#![doc = include_str!("../README.md")]

mod decision;
mod descent;
mod error;
mod guarantee;
mod leader;
mod learner;
mod named;
mod options;

pub use decision::Decision;
pub use descent::MirrorDescent;
pub use error::Error;
pub use guarantee::{Bound, Comparator, Guarantee, Kind};
pub use leader::Leader;
pub use learner::{FullInformation, Learner};
pub use named::{component_hedge, gradient_descent, hedge, regularized_leader};
pub use options::{Form, Options, Step};
pub use {bounds, bregman, decompose, polytopes, rand};

/// What most programs need, with a small portable generator to start from.
pub mod prelude {
    pub use bregman::{Entropy, Euclidean, Tsallis};
    pub use decompose::Decompose;
    #[cfg(feature = "paths")]
    pub use polytopes::Paths;
    pub use polytopes::{MSet, Membership, Polytope, Simplex, Size};
    pub use rand::{SeedableRng, rngs::Xoshiro256PlusPlus};

    pub use crate::{
        Decision, Form, FullInformation, Guarantee, Leader, Learner, MirrorDescent, Options, Step,
        component_hedge, gradient_descent, hedge, regularized_leader,
    };
}
