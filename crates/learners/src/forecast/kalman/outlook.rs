//! Each component's prediction, in columns, so that a round's guesses are one pass of vector code.

use bregman::lanes::prelude::*;
use bregman::lanes::{Lanes, exp_normal, splat, sweep};
use bregman::vectorized;
use serde::{Deserialize, Serialize};

use super::filters::{Prediction, are_usable};
use crate::change::carried;

/// How many standard deviations a guess lies below the mean.
const OPTIMISM: f64 = 0.8;
/// That lowers a guess by this many nats at most, so that a stale component can always get below it.
const MOST_OPTIMISM: f64 = 5.0;
/// The `fading` of a component that was never seen. That of every model is below 0.
const UNSEEN: f64 = 0.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Outlook {
    /// For a component that was never seen, its initial loss.
    level: Vec<f64>,
    disturbance: Vec<f64>,
    fading: Vec<f64>,
    doubt: [Vec<f64>; 3],
    /// The round in which it was last seen.
    pub(super) seen_at: Vec<f64>,
    /// How often it was chosen since.
    pub(super) pending: Vec<f64>,
}

/// What a round's guesses share.
pub(super) struct Setting {
    pub(super) round: f64,
    pub(super) unit: f64,
    pub(super) origin: f64,
    /// The logarithm of the factor by which a guess first falls in each round that its component is unseen.
    pub(super) staleness: f64,
    /// Far below the usual size of a loss. A component that is foreseen to lose nothing still gets this,
    /// so that one that is unseen or stale can get below it.
    pub(super) least_size: f64,
    pub(super) unseen: Unseen,
}

/// A component that was never seen is guessed to be `size` + `per_initial` · its initial loss above the
/// origin, and `per_pending` more for each decision that is already trying it.
pub(super) struct Unseen {
    pub(super) size: f64,
    pub(super) per_initial: f64,
    pub(super) per_pending: f64,
}

impl Outlook {
    pub(super) fn new(initial_losses: Vec<f64>) -> Self {
        let zeros = || vec![0.0; initial_losses.len()];
        Self {
            disturbance: zeros(),
            fading: vec![UNSEEN; initial_losses.len()],
            doubt: [zeros(), zeros(), zeros()],
            seen_at: zeros(),
            pending: zeros(),
            level: initial_losses,
        }
    }

    /// A new component is unseen, and has no initial loss.
    pub(super) fn remapped(&self, old: &[Option<usize>]) -> Self {
        let column = |values: &Vec<f64>| carried(values, old, 0.0);
        Self {
            level: column(&self.level),
            disturbance: column(&self.disturbance),
            fading: carried(&self.fading, old, UNSEEN),
            doubt: self.doubt.each_ref().map(column),
            seen_at: column(&self.seen_at),
            pending: column(&self.pending),
        }
    }

    pub(super) fn initial_loss(&self, unseen_component: usize) -> f64 {
        self.level[unseen_component]
    }

    pub(super) fn set(&mut self, component: usize, prediction: Prediction) {
        self.level[component] = prediction.level;
        self.disturbance[component] = prediction.disturbance;
        self.fading[component] = prediction.fading;
        for (column, coefficient) in self.doubt.iter_mut().zip(prediction.doubt) {
            column[component] = coefficient;
        }
    }

    pub(super) fn guesses(&self, setting: &Setting) -> Vec<f64> {
        let [constant, linear, quadratic] = &self.doubt;
        let columns: [&[f64]; 8] = [
            &self.level,
            &self.disturbance,
            &self.fading,
            constant,
            linear,
            quadratic,
            &self.seen_at,
            &self.pending,
        ];
        // The oracle must be able to add them up.
        let largest = f64::MAX / (8 * self.level.len()) as f64;
        let mut guesses = vec![0.0; self.level.len()];
        vectorized!(simd => sweep(simd, columns, [&mut guesses], #[inline(always)] |columns, [guesses], _| {
            *guesses = (guess(columns, setting) * setting.unit).min(largest).max(-largest);
        }));
        guesses
    }

    /// Whether it has `d` components, and numbers that cannot overflow by this `round`.
    pub(super) fn is_sound(&self, d: usize, round: f64) -> bool {
        let is_column = |column: &Vec<f64>| column.len() == d && are_usable(column);
        let is_doubt =
            |column: &Vec<f64>| column.len() == d && column.iter().all(|x| x.abs() < 1e160);
        [&self.level, &self.disturbance, &self.fading, &self.seen_at, &self.pending]
            .into_iter()
            .all(is_column)
            && self.doubt.iter().all(is_doubt)
            && self.fading.iter().all(|&fading| fading <= 0.0)
            && self.seen_at.iter().all(|&seen_at| seen_at <= round)
    }
}

/// The guesses of eight components. Sizes count from the origin, and optimism is by a factor on them, so no
/// guess falls below the origin.
#[inline(always)]
fn guess<S: Simd>(columns: [Lanes<S>; 8], setting: &Setting) -> Lanes<S> {
    let [level, disturbance, fading, constant, linear, quadratic, seen_at, pending] = columns;
    let Setting { round, origin, staleness, least_size, ref unseen, .. } = *setting;
    let is_unseen = fading.simd_eq(UNSEEN);
    let age = splat(level.simd, round) - seen_at;
    let left = exp_normal((fading * age).max(-100.0));
    let level_size = level - origin;
    let size_if_seen = (level_size + left * disturbance).max(0.0) + least_size;
    let size_if_unseen = (level_size * unseen.per_initial + unseen.size).max(0.0);
    let size = is_unseen.select(size_if_unseen, size_if_seen);

    let deviation = (constant + left * (linear + left * quadratic)).max(0.0).sqrt();
    let optimism = (deviation * OPTIMISM / size_if_seen).min(MOST_OPTIMISM);
    let stale = age * staleness;
    // The cube brings back even a component that last seemed a thousand times too costly.
    let log_discount = stale * (stale * stale + 1.0) - optimism;
    let optimistic = size * exp_normal(log_discount.max(-100.0));

    // While a probe is on its way, a second one would teach nothing.
    let as_last_seen = size.max(level_size + disturbance);
    let while_probed = is_unseen.select(size + pending * unseen.per_pending, as_last_seen);
    pending.simd_gt(0.0).select(while_probed, optimistic) + origin
}
