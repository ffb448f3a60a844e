//! Dependent rounding. Around a cycle of pairs, move weight between the odd and the even ones until
//! one is empty, in a direction drawn so that no weight changes on average. No total changes at
//! all, so once there are no cycles, every weight is 0 or 1.

use rand::{Rng, RngExt};

use super::{Entry, NEGLIGIBLE};

/// The pairs that end with weight 1, in the order of their slots.
pub(super) fn round(
    slots: usize,
    mut entries: Vec<Entry>,
    unused: &[f64],
    rng: &mut dyn Rng,
) -> Vec<Entry> {
    // One more slot takes the items that are left over, so that every total is a whole number.
    let leftovers = unused
        .iter()
        .enumerate()
        .filter(|&(_, &weight)| slots < unused.len() && weight > NEGLIGIBLE);
    entries.extend(leftovers.map(|(item, &weight)| Entry {
        slot: slots,
        item,
        component: None,
        weight,
    }));

    let nodes = unused.len() + slots + 1;
    let mut rounder =
        Rounder { incident: vec![Vec::new(); nodes], depth: vec![None; nodes], path: Vec::new() };
    // Cycles among few slots are short, so join groups of slots two by two.
    for level in 1..=(slots + 1).next_power_of_two().ilog2() {
        for group in entries.chunk_by_mut(|a, b| a.slot >> level == b.slot >> level) {
            rounder.break_cycles(group, unused.len(), rng);
        }
        entries.retain(|entry| entry.weight > 0.0);
    }
    entries.retain(|entry| entry.weight > 0.5 && entry.component.is_some());
    entries
}

/// A depth-first walk. Its nodes are the items, and then the slots.
struct Rounder {
    /// Each node's pairs that may still lie on a cycle, each with the node at its other end.
    incident: Vec<Vec<(u32, u32)>>,
    depth: Vec<Option<usize>>,
    /// The nodes on the walk. It leaves each by the last of its incident pairs.
    path: Vec<usize>,
}

impl Rounder {
    fn break_cycles(&mut self, entries: &mut [Entry], items: usize, rng: &mut dyn Rng) {
        for (k, entry) in entries.iter().enumerate() {
            let (item, slot) = (entry.item, items + entry.slot);
            self.incident[item].push((k as u32, slot as u32));
            self.incident[slot].push((k as u32, item as u32));
        }
        for k in 0..entries.len() {
            let start = items + entries[k].slot;
            if !self.incident[start].is_empty() {
                self.walk(start, entries, rng);
            }
        }
        for entry in entries {
            self.incident[entry.item].clear();
        }
    }

    fn leaving(&self, node: usize) -> usize {
        self.incident[node].last().map_or(0, |&(k, _)| k as usize)
    }

    fn walk(&mut self, start: usize, entries: &mut [Entry], rng: &mut dyn Rng) {
        self.depth[start] = Some(0);
        self.path.push(start);
        while let Some(&node) = self.path.last() {
            let parent = self.path.len().checked_sub(2).map(|depth| self.path[depth]);
            let came_by = parent.map(|parent| self.leaving(parent));
            let Some(next) = self.onward(node, came_by, entries) else {
                // A dead end: the pair that led here is on no cycle.
                self.incident[node].clear();
                self.retreat(self.path.len() - 1);
                parent.and_then(|parent| self.incident[parent].pop());
                continue;
            };
            match self.depth[next] {
                Some(depth) => self.shift(depth, entries, rng),
                None => {
                    self.depth[next] = Some(self.path.len());
                    self.path.push(next);
                }
            }
        }
    }

    /// Brings a live pair other than `came_by` to the end of the node's list; returns where it leads.
    fn onward(&mut self, node: usize, came_by: Option<usize>, entries: &[Entry]) -> Option<usize> {
        let (list, mut aside) = (&mut self.incident[node], None);
        while let Some((k, far)) = list.pop() {
            if Some(k as usize) == came_by {
                aside = Some((k, far));
            } else if entries[k as usize].weight > 0.0 {
                list.extend(aside);
                list.push((k, far));
                return Some(far as usize);
            }
        }
        None
    }

    /// Shifts weight around the cycle that closes at `depth`, and retreats to the first empty pair.
    fn shift(&mut self, depth: usize, entries: &mut [Entry], rng: &mut dyn Rng) {
        let mut least = [f64::INFINITY; 2];
        for (k, &node) in self.path[depth..].iter().enumerate() {
            least[k % 2] = least[k % 2].min(entries[self.leaving(node)].weight);
        }
        let even_gives = rng.random::<f64>() * (least[0] + least[1]) < least[1];
        let mut change = if even_gives { -least[0] } else { least[1] };
        let mut keep = self.path.len();
        for k in depth..self.path.len() {
            let weight = &mut entries[self.leaving(self.path[k])].weight;
            *weight += change;
            change = -change;
            keep = if *weight > 0.0 { keep } else { keep.min(k + 1) };
        }
        self.retreat(keep);
    }

    fn retreat(&mut self, length: usize) {
        for node in self.path.drain(length..) {
            self.depth[node] = None;
        }
    }
}
