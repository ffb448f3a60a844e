#![doc = include_str!("../README.md")]

mod ada_hedge;
mod auto;
mod backlog;
mod change;
#[cfg(feature = "matrices")]
pub mod combine;
mod decision;
mod delayed;
mod descent;
mod domain;
mod ensemble;
mod error;
mod expanded;
mod forecast;
mod guarantee;
mod leader;
mod learner;
mod named;
mod options;
mod partial;
#[cfg(feature = "matrices")]
mod pca;
mod perturbed;
mod rewards;
mod save;
mod snapshot;
mod tuner;

pub use auto::{Auto, SemiBanditAuto};
#[cfg(feature = "matrices")]
pub use bregman::nalgebra;
pub use change::Remap;
pub use decision::{Decision, Refused};
pub use delayed::Delayed;
pub use descent::MirrorDescent;
pub use domain::LossDomain;
pub use ensemble::Ensemble;
pub use error::Error;
pub use expanded::ExpandedHedge;
pub use forecast::{Forecaster, KalmanBank, MovingAverage, Seen};
pub use guarantee::{Bound, Comparator, Guarantee, Kind};
pub use leader::Leader;
pub use learner::{Bandit, FullInformation, Learner, SemiBandit, Staged, Status};
pub use named::{component_hedge, gradient_descent, hedge, regularized_leader};
pub use options::{Form, Options, Step};
pub use partial::{Estimated, Observer, ResampledLeader, SemiBanditDescent, SemiBanditLeader};
#[cfg(feature = "matrices")]
pub use partial::{Exp2, Exploration, Explore};
pub use partial::{Outcome, Thompson, comb_ucb, exp3, exp3_ix, tsallis};
#[cfg(feature = "matrices")]
pub use pca::OnlinePca;
pub use perturbed::{Noise, PerturbedLeader};
pub use rewards::{Objective, Rewards};
pub use save::{FORMAT, LoadError, Save, Saved, State};
pub use snapshot::{Part, Snapshot};
pub use {bounds, bregman, decompose, polytopes, rand};

/// Estimates of all losses from partial feedback. They need no learner.
pub mod estimators {
    #[cfg(feature = "matrices")]
    pub use crate::partial::estimator::LeastSquares;
    pub use crate::partial::estimator::{Estimator, GeometricResampling, ImportanceWeights};
}

/// What most programs need, with a small portable generator to start from.
pub mod prelude {
    pub use bregman::{Entropy, Euclidean, Tsallis};
    pub use decompose::Decompose;
    #[cfg(feature = "assignments")]
    pub use polytopes::Assignments;
    #[cfg(feature = "paths")]
    pub use polytopes::Paths;
    #[cfg(feature = "trees")]
    pub use polytopes::SpanningTrees;
    #[cfg(feature = "constraints")]
    pub use polytopes::{ByConstraints, Constraint};
    pub use polytopes::{ByOracle, Explicit, MSet, Membership, Polytope, Simplex, Size};
    pub use rand::{SeedableRng, rngs::Xoshiro256PlusPlus};

    pub use crate::{Auto, Delayed, Ensemble, Rewards, SemiBanditAuto};
    pub use crate::{Bandit, FullInformation, Learner, Remap, Save, SemiBandit};
    pub use crate::{Decision, Form, Guarantee, Options, Outcome, Saved, Step};
    #[cfg(feature = "matrices")]
    pub use crate::{Exp2, OnlinePca, combine::Combiner};
    pub use crate::{
        ExpandedHedge, Leader, MirrorDescent, PerturbedLeader, ResampledLeader, SemiBanditLeader,
    };
    pub use crate::{Forecaster, MovingAverage, Seen};
    pub use crate::{
        component_hedge, exp3, exp3_ix, gradient_descent, hedge, regularized_leader, tsallis,
    };
}
