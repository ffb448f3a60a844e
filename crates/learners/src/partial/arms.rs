use bregman::vector::Summary;
use rand::{Rng, RngExt};

use crate::Error;

/// The children of a node of the tree: one cache line.
const FAN: usize = 8;

/// Lazy exponential weights on arms, where a draw and a change to one arm take O(log d) time.
///
/// The weights are the leaves of a tree of sums. They are recomputed from the total losses whenever
/// the step changes or their sum gets tiny, so an arm whose weight has underflowed can come back.
#[derive(Clone, Debug)]
pub(super) struct Arms {
    prior: Vec<f64>,
    pub(super) totals: Vec<f64>,
    /// The log weight that counts as 0.
    pub(super) base: f64,
    step: f64,
    /// From the leaves up to a level with a single block.
    levels: Vec<Vec<[f64; FAN]>>,
    sum: f64,
}

#[inline]
fn add_up([a, b, c, d, e, f, g, h]: &[f64; FAN]) -> f64 {
    ((a + b) + (c + d)) + ((e + f) + (g + h))
}

impl Arms {
    /// From the arms' log weights.
    pub(super) fn new(prior: Vec<f64>, step: f64) -> Self {
        let blocks = std::iter::successors(Some(prior.len().div_ceil(FAN)), |&n| {
            (n > 1).then(|| n.div_ceil(FAN))
        });
        let levels = blocks.map(|count| vec![[0.0; FAN]; count]).collect();
        let mut arms =
            Self { totals: vec![0.0; prior.len()], prior, base: 0.0, step, levels, sum: 0.0 };
        arms.rebuild(step, None);
        arms
    }

    /// Recomputes the tree, with the heaviest arm at weight 1 unless a `base` is given. False if that
    /// base does not suit the weights.
    pub(super) fn rebuild(&mut self, step: f64, base: Option<f64>) -> bool {
        let leaves = &mut self.levels[0].as_flattened_mut()[..self.prior.len()];
        for (leaf, (prior, total)) in leaves.iter_mut().zip(self.prior.iter().zip(&self.totals)) {
            *leaf = prior - step * total;
        }
        self.step = step;
        self.base = base.unwrap_or_else(|| Summary::of(leaves).high);
        // Not the vector function: a leaf must get the same bits here as from a single change.
        for leaf in leaves {
            *leaf = (*leaf - self.base).exp();
        }
        for level in 1..self.levels.len() {
            let (below, above) = self.levels.split_at_mut(level);
            for (sum, block) in above[0].as_flattened_mut().iter_mut().zip(&below[level - 1]) {
                *sum = add_up(block);
            }
        }
        self.sum = self.levels.last().map_or(0.0, |top| add_up(&top[0]));
        (1e-100..1e100).contains(&self.sum)
    }

    /// Adds `loss` to an arm's total, and moves to `step`.
    #[inline]
    pub(super) fn add(&mut self, arm: usize, loss: f64, step: f64) {
        if loss == 0.0 && step == self.step {
            return;
        }
        self.totals[arm] += loss;
        if step == self.step {
            let mut index = arm;
            let mut sum = (self.prior[arm] - step * self.totals[arm] - self.base).exp();
            for level in &mut self.levels {
                let block = &mut level[index / FAN];
                let k = index % FAN;
                // The same sums as `add_up`, arranged so that only three wait for the new value.
                let pair = |k: usize| block[k % FAN] + block[(k ^ 1) % FAN];
                let parent = ((sum + block[k ^ 1]) + pair(k ^ 2)) + (pair(k ^ 4) + pair(k ^ 6));
                block[k] = sum;
                sum = parent;
                index /= FAN;
            }
            self.sum = sum;
        }
        if step != self.step || self.sum < 1e-100 {
            self.rebuild(step, None);
        }
    }

    #[inline]
    pub(super) fn probability(&self, arm: usize) -> f64 {
        self.levels[0][arm / FAN][arm % FAN] / self.sum
    }

    pub(super) fn probabilities(&self) -> Vec<f64> {
        let leaves = &self.levels[0].as_flattened()[..self.prior.len()];
        let factor = self.sum.recip();
        leaves.iter().map(|leaf| leaf * factor).collect()
    }

    #[inline]
    pub(super) fn draw(&self, rng: &mut dyn Rng) -> Result<usize, Error> {
        // Rounding can carry a draw past the last arm with weight, about once in 1e15 times.
        for _ in 0..100 {
            let mut rest = rng.random::<f64>() * self.sum;
            let mut index = 0;
            for level in self.levels.iter().rev() {
                let [a, b, c, d, e, f, g, _] = level.get(index).unwrap_or(&[0.0; FAN]);
                let two = a + b;
                let four = two + (c + d);
                let six = four + (e + f);
                let starts = [0.0, *a, two, two + c, four, four + e, six, six + g];
                let child = starts[1..].iter().filter(|&&start| start <= rest).count();
                rest -= starts[child];
                index = index * FAN + child;
            }
            if rest < *self.levels[0].as_flattened().get(index).unwrap_or(&0.0) {
                return Ok(index);
            }
        }
        Err(Error::StuckGenerator)
    }
}
