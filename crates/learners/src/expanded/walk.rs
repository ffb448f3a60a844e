#[cfg(feature = "matrices")]
use bregman::nalgebra::DMatrix;
use decompose::{Branch, Trellis, draw};
use rand::Rng;

use crate::Error;

/// A distribution over concepts: a random walk through a trellis.
#[derive(Clone, Debug)]
pub(crate) struct Walk {
    /// For each branch, the chance of taking it from its tail, and the logarithm of that.
    chances: Vec<f64>,
    logs: Vec<f64>,
    /// The logarithm of the total weight of all concepts.
    pub(crate) ln_total: f64,
}

impl Walk {
    /// Weighs each path by e to the sum of `log_weight` over its branches, given with their indices.
    pub(crate) fn new(trellis: &Trellis, log_weight: impl Fn(usize, &Branch) -> f64) -> Self {
        let branches = trellis.branches();
        let mut chances = vec![0.0; branches.len()];
        let mut logs = vec![0.0; branches.len()];
        let mut ahead = vec![0.0; trellis.last() + 1];
        for node in (0..trellis.last()).rev() {
            let leaving = trellis.leaving(node);
            for k in leaving.clone() {
                logs[k] = log_weight(k, &branches[k]) + ahead[branches[k].head];
            }
            let logs = &mut logs[leaving.clone()];
            let chances = &mut chances[leaving];
            let top = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
            for (chance, &log) in chances.iter_mut().zip(&*logs) {
                *chance = if log == top { 1.0 } else { (log - top).exp() };
            }
            let sum: f64 = chances.iter().sum();
            let ln_sum = sum.ln();
            for (chance, log) in chances.iter_mut().zip(logs) {
                *chance /= sum;
                *log = *log - top - ln_sum;
            }
            ahead[node] = top + ln_sum;
        }
        Self { chances, logs, ln_total: ahead[0] }
    }

    /// Weighs each concept by e^(−step · its total).
    pub(crate) fn exponential(trellis: &Trellis, totals: &[f64], step: f64) -> Self {
        Self::new(trellis, |_, branch| branch.component.map_or(0.0, |i| -step * totals[i]))
    }

    /// ln E e^(−step · loss), for the loss of a concept drawn from this walk.
    pub(crate) fn ln_moment(
        &self,
        trellis: &Trellis,
        loss: impl Fn(usize) -> f64,
        step: f64,
    ) -> f64 {
        Self::new(trellis, |k, branch| {
            self.logs[k] - branch.component.map_or(0.0, |i| step * loss(i))
        })
        .ln_total
    }

    /// The probability of passing each branch.
    fn flow(&self, trellis: &Trellis) -> Vec<f64> {
        let mut flow = self.chances.clone();
        let mut arriving = vec![0.0; trellis.last() + 1];
        arriving[0] = 1.0;
        for node in 0..trellis.last() {
            for k in trellis.leaving(node) {
                flow[k] *= arriving[node];
                arriving[trellis.branches()[k].head] += flow[k];
            }
        }
        flow
    }

    /// The probability of each of the d components.
    pub(crate) fn marginals(&self, trellis: &Trellis, d: usize) -> Vec<f64> {
        let mut marginals = vec![0.0; d];
        for (branch, flow) in trellis.branches().iter().zip(self.flow(trellis)) {
            if let Some(i) = branch.component {
                marginals[i] += flow;
            }
        }
        marginals
    }

    /// The probability of each pair of components, as a d × d matrix.
    #[cfg(feature = "matrices")]
    pub(crate) fn second_moments(&self, trellis: &Trellis, d: usize) -> DMatrix<f64> {
        use bregman::vector::add_scaled;

        // For each node, the probability of reaching it with each component already taken.
        let mut taken: Vec<Vec<f64>> = vec![Vec::new(); trellis.last() + 1];
        let mut ordered = vec![0.0; d * d];
        let flow = self.flow(trellis);
        for node in 0..trellis.last() {
            let before = std::mem::take(&mut taken[node]);
            for k in trellis.leaving(node) {
                let Branch { head, component } = trellis.branches()[k];
                taken[head].resize(d, 0.0);
                add_scaled(&mut taken[head], self.chances[k], &before);
                if let Some(i) = component {
                    taken[head][i] += flow[k];
                    add_scaled(&mut ordered[i * d..], self.chances[k], &before);
                    ordered[i * d + i] += flow[k] / 2.0;
                }
            }
        }
        let ordered = DMatrix::from_vec(d, d, ordered);
        ordered.transpose() + ordered
    }

    pub(crate) fn sample(&self, trellis: &Trellis, rng: &mut dyn Rng) -> Result<Vec<usize>, Error> {
        let mut concept = Vec::new();
        let mut node = 0;
        while node < trellis.last() {
            let branch =
                draw(trellis.leaving(node).map(|k| (self.chances[k], trellis.branches()[k])), rng);
            let branch = branch.ok_or(Error::Overflow)?;
            concept.extend(branch.component);
            node = branch.head;
        }
        Ok(concept)
    }
}
