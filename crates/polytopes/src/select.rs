//! The m cheapest items. Counting passes close in on the m-th cost, and only the items near it are
//! then compared with each other.

use bregman::lanes::{Lanes, WIDTH, masked, prelude::*, splat, sweep};
use bregman::vector::Summary;
use bregman::vectorized;

/// Skewed costs may still be mostly in the window after these.
const PASSES: usize = 4;

/// The items in increasing order. Ties go to the lowest index.
pub(crate) fn cheapest(cost: &[f64], m: usize, summary: Summary) -> Vec<usize> {
    // At most m costs are below the first value, and at least m below the second.
    let mut window = [(summary.low, 0), (summary.high.next_up(), cost.len())];
    for pass in 0..PASSES {
        let [(low, below), (high, within)] = window;
        if within - below <= 4 + cost.len() / 32 || (high - low).is_infinite() {
            break;
        }
        // After a first cut into quarters, the costs in the window are spread about evenly.
        let guess = (m - below) as f64 / (within - below) as f64;
        let shares = if pass == 0 { [0.25, 0.5, 0.75] } else { [guess - 0.1, guess, guess + 0.1] };
        let marks = shares.map(|t| (low + t * (high - low)).clamp(low, high));
        for (mark, count) in marks.into_iter().zip(count_below(cost, marks)) {
            if count <= m && mark >= window[0].0 {
                window[0] = (mark, count);
            }
            if count >= m && mark <= window[1].0 {
                window[1] = (mark, count);
            }
        }
        if window[0].1 == m || window[1].1 == m {
            return items_below(cost, window[usize::from(window[1].1 == m)].0, m);
        }
    }
    let [(low, below), (high, within)] = window;
    let mut items = items_below(cost, high, within);
    let mut near = Vec::with_capacity(within - below);
    near.extend(items.iter().map(|&item| cost[item]).filter(|&cost| cost >= low));
    let (cheaper, &mut last, _) = near.select_nth_unstable_by(m - below - 1, f64::total_cmp);
    let mut ties = m - below - cheaper.iter().filter(|&&cost| cost < last).count();
    items.retain(|&item| {
        let tied = cost[item] == last && ties > 0;
        ties -= usize::from(tied);
        cost[item] < last || tied
    });
    items
}

fn count_below(cost: &[f64], marks: [f64; 3]) -> [usize; 3] {
    vectorized!(simd => {
        let mut counts = [splat(simd, 0.0); 3];
        sweep(simd, [cost], [], #[inline(always)] |[cost], [], real| {
            for k in 0..3 {
                counts[k] += masked(real & cost.simd_lt(marks[k]), splat(simd, 1.0));
            }
        });
        [counts[0].reduce_sum(), counts[1].reduce_sum(), counts[2].reduce_sum()]
    })
    .map(|count| count as usize)
}

/// The `count` items that cost less than `limit`.
fn items_below(cost: &[f64], limit: f64, count: usize) -> Vec<usize> {
    let mut items = Vec::with_capacity(count);
    vectorized!(simd => for (first, word) in (0..).step_by(64).zip(cost.chunks(64)) {
        let (blocks, rest) = word.as_chunks::<WIDTH>();
        let mut bits = rest.iter().rev().fold(0, |bits, &cost| bits << 1 | u64::from(cost < limit));
        for block in blocks.iter().rev() {
            bits = bits << WIDTH | Lanes::load_array_ref(simd, block).simd_lt(limit).to_bitmask();
        }
        while bits != 0 {
            items.push(first + bits.trailing_zeros() as usize);
            bits &= bits - 1;
        }
    });
    items
}
