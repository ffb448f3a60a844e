//! Carrying a learner over to another structure.

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::error::require;

/// A learner that can go on when components are added, removed or rearranged.
///
/// ```
/// use learners::prelude::*;
///
/// let mut learner = Auto::new(Simplex::new(3)?)?;
/// learner.update(&[9.0, 5.0, 1.0])?;
/// // The first component is gone, and there is a new one at the end.
/// let learner = learner.remap(Simplex::new(3)?, &[Some(1), Some(2), None])?;
/// assert_eq!(*learner.marginals().unwrap(), [0.0, 1.0, 0.0]);
/// # Ok::<(), learners::Error>(())
/// ```
pub trait Remap<P>: Sized {
    /// A learner on the new `structure`, whose component i is the component `old[i]` of this learner,
    /// or is new if that is `None`. Each keeps its history, and stays closed if it was.
    ///
    /// Give the new learner the feedback on the decisions that are open, in the terms of the structure
    /// that they were drawn on. A decision lasts through 64 remaps.
    ///
    /// A remap starts a new stretch, as [closing](crate::Learner::close) does. To restore the new learner
    /// from a save, build one on the new structure with the same options, but with no prior and no
    /// initial losses.
    fn remap(&self, structure: P, old: &[Option<usize>]) -> Result<Self, Error>;
}

/// The new index of each old component that is left.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Renumbering(Vec<Option<usize>>);

impl Renumbering {
    /// Checks the `old` index of each of `new_d` components, out of `old_d`.
    pub(crate) fn new(old: &[Option<usize>], old_d: usize, new_d: usize) -> Result<Self, Error> {
        if old.len() != new_d {
            return Err(Error::OldComponents { expected: new_d, found: old.len() });
        }
        let mut new_indices = vec![None; old_d];
        for (new_index, &old_index) in old.iter().enumerate() {
            let Some(i) = old_index else { continue };
            require(i < old_d, "an old component", i as f64, "below the old dimension")?;
            if new_indices[i].replace(new_index).is_some() {
                return Err(Error::RepeatedComponent(i));
            }
        }
        Ok(Self(new_indices))
    }

    pub(crate) fn old_dimension(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn get(&self, old_component: usize) -> Option<usize> {
        *self.0.get(old_component)?
    }

    /// Those of the old `components` that are left.
    pub(crate) fn of(&self, components: &[usize]) -> Vec<usize> {
        components.iter().filter_map(|&i| self.get(i)).collect()
    }

    /// Those of the `d` new components that were among the old `closed` ones, or were not there at all.
    pub(super) fn absent(&self, closed: &[usize], d: usize) -> Vec<usize> {
        let mut was_there = vec![false; d];
        for &i in self.0.iter().flatten() {
            was_there[i] = true;
        }
        (0..d).filter(|&i| !was_there[i]).chain(self.of(closed)).collect()
    }

    /// This one and then the `next`.
    pub(super) fn then(&self, next: &Self) -> Self {
        Self(self.0.iter().map(|&i| next.get(i?)).collect())
    }

    pub(super) fn fits(&self, d: usize) -> bool {
        let mut is_taken = vec![false; d];
        self.0.iter().flatten().all(|&i| i < d && !std::mem::replace(&mut is_taken[i], true))
    }
}

/// Each new component's value: that of the `old` one, or else the `fresh` value.
pub(crate) fn carried<T: Clone>(values: &[T], old: &[Option<usize>], fresh: T) -> Vec<T> {
    let value = |index: &Option<usize>| index.and_then(|i| values.get(i)).unwrap_or(&fresh).clone();
    old.iter().map(value).collect()
}
