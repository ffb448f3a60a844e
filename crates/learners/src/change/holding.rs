//! With a switching cost, a draw changes what the learner holds, and withdrawing it changes that back.

use serde::{Deserialize, Serialize};

/// A value that each draw replaces. The latest draw can be undone.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Undoable<T> {
    pub(crate) now: T,
    before: Option<T>,
    draws: u64,
}

impl<T> Undoable<T> {
    /// Returns the number of the draw.
    pub(crate) fn replace(&mut self, next: T) -> u64 {
        self.before = Some(std::mem::replace(&mut self.now, next));
        self.draws = self.draws.wrapping_add(1);
        self.draws
    }

    /// Undoes the draw with this `number`, and says whether it could.
    pub(crate) fn undo(&mut self, number: u64) -> bool {
        let Some(before) = self.before.take_if(|_| number == self.draws) else { return false };
        self.now = before;
        self.draws = self.draws.wrapping_sub(1);
        true
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = &T> {
        self.before.iter().chain([&self.now])
    }

    pub(crate) fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.before.iter_mut().chain([&mut self.now])
    }
}

/// How many components of `next` are not `held`. The first concept enters for free.
pub(crate) fn entries(held: Option<&[usize]>, next: &[usize]) -> f64 {
    let Some(held) = held.filter(|&held| held != next) else { return 0.0 };
    let mut held = held.to_vec();
    held.sort_unstable();
    next.iter().filter(|component| held.binary_search(component).is_err()).count() as f64
}
