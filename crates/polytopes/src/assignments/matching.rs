use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::Pairs;

/// A cheapest assignment, and the prices that prove it.
pub(super) struct Matching {
    /// The component that fills each slot.
    pub(super) chosen: Vec<usize>,
    /// Each slot's price, then each item's. No pair costs less than its two prices, a chosen pair
    /// costs just that, and an item's price is at most 0, and is 0 if it is not used.
    pub(super) prices: Vec<f64>,
}

impl Matching {
    /// The Hungarian method: fills one slot after the other, along a shortest augmenting path. A
    /// cost of +∞ forbids a pair. There is no answer if some slot cannot be filled.
    pub(super) fn cheapest(pairs: &Pairs, cost: impl Fn(usize) -> f64) -> Option<Self> {
        let mut prices = vec![0.0; pairs.slots + pairs.items];
        let (slot_price, item_price) = prices.split_at_mut(pairs.slots);
        let mut chosen = vec![0; pairs.slots];
        let mut owner: Vec<Option<usize>> = vec![None; pairs.items];
        // A settled item's distance is −∞ here, and its true one is in `settled`.
        let (mut distance, mut via) = (vec![f64::INFINITY; pairs.items], vec![0; pairs.items]);
        let (mut frontier, mut settled) = (Vec::new(), Vec::new());
        for start in 0..pairs.slots {
            let (mut slot, mut length) = (start, 0.0);
            let mut item = loop {
                let base = length - slot_price[slot];
                for &(item, i) in &pairs.by_slot[slot] {
                    let through = base + cost(i) - item_price[item];
                    if through < distance[item] {
                        frontier.extend((distance[item] == f64::INFINITY).then_some(item));
                        (distance[item], via[item]) = (through, i);
                    }
                }
                // Among equals take a free item, which ends the search.
                let key = |k: usize| (distance[frontier[k]], owner[frontier[k]].is_some());
                let nearest = (0..frontier.len())
                    .reduce(|best, k| if key(k) < key(best) { k } else { best })?;
                let item = frontier.swap_remove(nearest);
                length = std::mem::replace(&mut distance[item], f64::NEG_INFINITY);
                settled.push((item, length));
                match owner[item] {
                    Some(next) => slot = next,
                    None => break item,
                }
            };
            slot_price[start] += length;
            for (item, reached) in settled.drain(..) {
                item_price[item] -= length - reached;
                owner[item].into_iter().for_each(|slot| slot_price[slot] += length - reached);
                distance[item] = f64::INFINITY;
            }
            frontier.drain(..).for_each(|item| distance[item] = f64::INFINITY);
            loop {
                let slot = pairs.ends[via[item]].0;
                owner[item] = Some(slot);
                item = pairs.ends[std::mem::replace(&mut chosen[slot], via[item])].1;
                if slot == start {
                    break;
                }
            }
        }
        Some(Self { chosen, prices })
    }

    /// The pairs that are in no full assignment.
    ///
    /// Draw an arrow from each slot's item to its other items. A pair can be swapped in if its arrow
    /// lies on a cycle, where one more node lets any unused item stand in for any used one.
    pub(super) fn unusable(&self, pairs: &Pairs) -> Vec<usize> {
        let item_of = |slot: usize| pairs.ends[self.chosen[slot]].1;
        let mut used = vec![false; pairs.items];
        (0..pairs.slots).for_each(|slot| used[item_of(slot)] = true);
        let spare = pairs.items;
        let stand_ins =
            (0..spare).map(|item| if used[item] { (spare, item) } else { (item, spare) });
        let swaps = pairs.ends.iter().map(|&(slot, item)| (item_of(slot), item));
        let graph = DiGraph::<(), (), usize>::from_edges(swaps.chain(stand_ins));
        let mut cycle = vec![0; spare + 1];
        for (number, nodes) in kosaraju_scc(&graph).iter().enumerate() {
            nodes.iter().for_each(|node| cycle[node.index()] = number);
        }
        (0..pairs.ends.len())
            .filter(|&i| cycle[item_of(pairs.ends[i].0)] != cycle[pairs.ends[i].1])
            .collect()
    }
}
