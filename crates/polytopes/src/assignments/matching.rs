use bregman::lanes::{prelude::*, splat, sweep};
use bregman::vectorized;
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
    pub(super) fn cheapest(pairs: &Pairs, cost: &[f64]) -> Option<Self> {
        let mut prices = vec![0.0; pairs.slots + pairs.items];
        let (slot_price, item_price) = prices.split_at_mut(pairs.slots);
        let mut chosen = vec![0; pairs.slots];
        let mut owner: Vec<Option<usize>> = vec![None; pairs.items];
        let mut search = Search {
            distance: vec![f64::INFINITY; pairs.items],
            via: vec![0.0; pairs.items],
            frontier: Vec::new(),
        };
        let mut settled = Vec::new();
        for start in 0..pairs.slots {
            let (mut slot, mut length) = (start, 0.0);
            let mut item = loop {
                let (base, free) = (length - slot_price[slot], |item: usize| owner[item].is_none());
                let item = match pairs.dense {
                    true => search.relax_all(slot * pairs.items, base, cost, item_price, free)?,
                    false => search.relax(&pairs.by_slot[slot], base, cost, item_price, free)?,
                };
                length = std::mem::replace(&mut search.distance[item], f64::NAN);
                settled.push((item, length));
                match owner[item] {
                    Some(next) => slot = next,
                    None => break item,
                }
            };
            slot_price[start] += length;
            for (item, reached) in settled.drain(..) {
                item_price[item] -= length - reached;
                if let Some(slot) = owner[item] {
                    slot_price[slot] += length - reached;
                }
                search.distance[item] = f64::INFINITY;
            }
            for item in search.frontier.drain(..) {
                search.distance[item] = f64::INFINITY;
            }
            if pairs.dense {
                search.distance.fill(f64::INFINITY);
            }
            loop {
                let via = search.via[item] as usize + if pairs.dense { item } else { 0 };
                let slot = pairs.ends[via].0;
                owner[item] = Some(slot);
                item = pairs.ends[std::mem::replace(&mut chosen[slot], via)].1;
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
        for slot in 0..pairs.slots {
            used[item_of(slot)] = true;
        }
        let spare = pairs.items;
        let stand_ins =
            (0..spare).map(|item| if used[item] { (spare, item) } else { (item, spare) });
        let swaps = pairs.ends.iter().map(|&(slot, item)| (item_of(slot), item));
        let graph = DiGraph::<(), (), usize>::from_edges(swaps.chain(stand_ins));
        let mut cycle = vec![0; spare + 1];
        for (number, nodes) in kosaraju_scc(&graph).iter().enumerate() {
            for node in nodes {
                cycle[node.index()] = number;
            }
        }
        (0..pairs.ends.len())
            .filter(|&i| cycle[item_of(pairs.ends[i].0)] != cycle[pairs.ends[i].1])
            .collect()
    }
}

/// Dijkstra's method over the items. A step relaxes a slot's pairs, and returns the nearest item that
/// is not settled. Among equals it takes a `free` one, which ends the search.
struct Search {
    /// NaN for a settled item, which no comparison then selects.
    distance: Vec<f64>,
    /// The pair that leads to each item, or with all pairs its slot's first. A float, for vector code.
    via: Vec<f64>,
    /// Without all pairs, the items that are reached and not settled.
    frontier: Vec<usize>,
}

impl Search {
    fn relax(
        &mut self,
        pairs: &[(usize, usize)],
        base: f64,
        cost: &[f64],
        prices: &[f64],
        free: impl Fn(usize) -> bool,
    ) -> Option<usize> {
        let Self { distance, via, frontier } = self;
        for &(item, i) in pairs {
            let through = base + cost[i] - prices[item];
            if through < distance[item] {
                frontier.extend((distance[item] == f64::INFINITY).then_some(item));
                (distance[item], via[item]) = (through, i as f64);
            }
        }
        let key = |k: usize| (distance[frontier[k]], !free(frontier[k]));
        let nearest =
            (0..frontier.len()).reduce(|best, k| if key(k) < key(best) { k } else { best });
        Some(frontier.swap_remove(nearest?))
    }

    fn relax_all(
        &mut self,
        first: usize,
        base: f64,
        cost: &[f64],
        prices: &[f64],
        free: impl Fn(usize) -> bool,
    ) -> Option<usize> {
        let Self { distance, via, .. } = self;
        vectorized!(simd => {
            let mut least = splat(simd, f64::INFINITY);
            sweep(simd, [&cost[first..], prices], [distance, via], #[inline(always)]
                |[cost, price], [distance, via], _| {
                    let through = cost + base - price;
                    let nearer = through.simd_lt(*distance);
                    *distance = nearer.select(through, *distance);
                    *via = nearer.select(splat(simd, first as f64), *via);
                    least = distance.simd_lt(least).select(*distance, least);
                }
            );
            let (least, mut nearest) = (Some(least.reduce_min()).filter(|x| x.is_finite())?, None);
            for (first, block) in (0..).step_by(16).zip(distance.chunks(16)) {
                if block.iter().fold(false, |found, &distance| found | (distance == least)) {
                    for item in (first..first + block.len()).filter(|&i| distance[i] == least) {
                        if free(item) {
                            return Some(item);
                        }
                        nearest = nearest.or(Some(item));
                    }
                }
            }
            nearest
        })
    }
}
