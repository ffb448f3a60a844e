//! Remapping a learner whose type was chosen at run time.

use std::any::Any;

use learners::prelude::*;
use learners::{Error, SemiBanditDescent};

use crate::{Player, Structure};

/// It works for those of the learners that can be [asked for by name](crate::Name) that have [`Remap`].
impl Remap<Structure> for Player {
    fn remap(&self, structure: Structure, old: &[Option<usize>]) -> Result<Self, Error> {
        let learner: &dyn Any = match self {
            Self::Full(learner) => &**learner,
            Self::Semi(learner) => &**learner,
            Self::Bandit(learner) => &**learner,
        };
        macro_rules! remap_if {
            ($wrap:path: $($kind:ty),+) => {$(
                if let Some(learner) = learner.downcast_ref::<$kind>() {
                    return learner.remap(structure, old).map($wrap);
                }
            )+};
        }
        remap_if!(Self::full: Auto<Structure>, Auto<Structure, Euclidean>, Leader<Structure>);
        remap_if!(Self::full: MirrorDescent<Entropy, Structure>, MirrorDescent<Euclidean, Structure>);
        remap_if!(Self::semi: SemiBanditAuto<Structure>, SemiBanditLeader<Structure>);
        remap_if!(Self::semi: SemiBanditDescent<Entropy, Structure>, SemiBanditDescent<Tsallis, Structure>);
        Err(Error::FixedComponents)
    }
}
