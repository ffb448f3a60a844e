//! Birkhoff and von Neumann's decomposition: take a perfect matching of the pairs that have weight,
//! subtract its least weight, and repair the matching where a pair ran out.

use super::{Entry, NEGLIGIBLE};
use crate::Mixture;

pub(super) fn decompose(slots: usize, entries: Vec<Entry>, unused: &[f64]) -> Mixture {
    let n = unused.len();
    let mut matching = Matching { spare: vec![Vec::new(); n], holder: vec![None; n] };
    for entry in entries {
        matching.spare[entry.slot].push(entry);
    }
    // Extra slots take the unused shares, one after the other, which makes the matrix square.
    let (mut slot, mut room) = (slots, 1.0);
    for (item, mut share) in unused.iter().copied().enumerate() {
        while share > NEGLIGIBLE && slot < n {
            let weight = share.min(room);
            matching.spare[slot].push(Entry { slot, item, component: None, weight });
            (share, room) = (share - weight, room - weight);
            if room <= NEGLIGIBLE {
                (slot, room) = (slot + 1, 1.0);
            }
        }
    }

    let (mut terms, mut open) = (Vec::new(), Vec::from_iter(0..n));
    // The matching fails once only the errors in the totals are left.
    while open.drain(..).all(|slot| matching.fill(slot)) {
        let least = matching.holder.iter().flatten().map(|entry| entry.weight).fold(1.0, f64::min);
        let mut concept = vec![0; slots];
        for holder in &mut matching.holder {
            if let Some(entry) = holder {
                if let Some(component) = entry.component {
                    concept[entry.slot] = component;
                }
                entry.weight -= least;
            }
            open.extend(holder.take_if(|entry| entry.weight <= NEGLIGIBLE).map(|entry| entry.slot));
        }
        terms.push((least, concept));
    }
    Mixture::from_weights(terms)
}

struct Matching {
    /// Each slot's pairs that have weight and are not matched.
    spare: Vec<Vec<Entry>>,
    /// Each item's matched pair.
    holder: Vec<Option<Entry>>,
}

impl Matching {
    /// Matches the slot along a shortest augmenting path, if there is one.
    fn fill(&mut self, start: usize) -> bool {
        // Each slot reached, with the step before it and the spare pair there that takes its item.
        let mut steps = vec![(start, 0, 0)];
        let mut seen = vec![false; self.holder.len()];
        let mut step = 0;
        while let Some(&(slot, ..)) = steps.get(step) {
            if let Some(k) =
                self.spare[slot].iter().position(|entry| self.holder[entry.item].is_none())
            {
                self.augment(&steps, step, k);
                return true;
            }
            for (k, entry) in self.spare[slot].iter().enumerate() {
                if !std::mem::replace(&mut seen[entry.item], true) {
                    steps.extend(self.holder[entry.item].map(|holder| (holder.slot, step, k)));
                }
            }
            step += 1;
        }
        false
    }

    fn augment(&mut self, steps: &[(usize, usize, usize)], mut step: usize, mut k: usize) {
        loop {
            let entry = self.spare[steps[step].0].swap_remove(k);
            if let Some(displaced) = self.holder[entry.item].replace(entry) {
                self.spare[displaced.slot].push(displaced);
            }
            if step == 0 {
                return;
            }
            (_, step, k) = steps[step];
        }
    }
}
