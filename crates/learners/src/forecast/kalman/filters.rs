//! One component's bank of Kalman filters, with a model in each lane.
//!
//! Each model takes a loss to be a level, plus a disturbance that fades, plus noise. Variances are in
//! units of the component's own spread, so the filters need no scale.

use bregman::lanes::prelude::*;
use bregman::lanes::{Lanes, WIDTH, exp_normal, ln, splat};
use bregman::vectorized;
use serde::{Deserialize, Serialize};

/// A number for each model.
pub(super) type PerModel = [f64; WIDTH];

/// The logarithm of the part of a disturbance that is left after a round. The first model has none.
const FADING: PerModel = [-700.0, -0.357, -0.0726, -0.0726, -0.01, -0.01, -0.01, -0.001];
/// The disturbance's share of the variance.
const SHARE: PerModel = [0.0, 0.7, 0.3, 0.97, 0.3, 0.8, 0.98, 0.9];
/// The variance that the level gains in a round, so that nothing is remembered for ever.
const LEVEL_DRIFT: f64 = 1e-7;
/// The observations that a component's mean and spread remember.
const MEMORY: f64 = 200.0;
/// What is kept of a component's own evidence for a model at each observation.
const OWN_EVIDENCE_KEPT: f64 = 0.9;
/// What is kept of all components' evidence in each round.
const POOLED_EVIDENCE_KEPT: f64 = 0.99;
/// The most that the other components' evidence counts against a component's own, in nats.
const POOLED_NATS: f64 = 20.0;
/// The model without a disturbance, and its head start. Noise alone often makes another look better.
const STEADY: usize = 0;
const STEADY_NATS: f64 = 6.0;
/// How fast the doubt about a steady loss grows with the logarithm of the time unseen.
const CURIOSITY: f64 = 0.7;
/// The degrees of freedom of the errors' distribution.
const DEGREES: f64 = 30.0;
/// A loss this many standard deviations below a model's mean is taken at its word, and fades at this rate.
/// So a component that has become much better is tried again at once.
const GOOD_NEWS: f64 = 2.0;
const GOOD_NEWS_FADING: f64 = -0.01;
/// A probe is worth making only for what will still be true after this many rounds.
const PAYBACK_ROUNDS: f64 = 8.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Filters {
    level: PerModel,
    disturbance: PerModel,
    level_variance: PerModel,
    covariance: PerModel,
    disturbance_variance: PerModel,
    /// The mean squared error, which is the unit of the three above.
    spread: PerModel,
    evidence: PerModel,
    /// The observations so far, up to one more than the memory.
    count: f64,
    /// Their mean.
    mean: f64,
    /// The last loss, if it was much lower than foreseen.
    good_news: Option<f64>,
}

/// What all components have taught about the models.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Pool {
    evidence: PerModel,
    /// The mean squared error over the square of the component's size.
    relative_spread: PerModel,
    updates: f64,
}

/// What the sizes of losses are counted from, and the size of a usual one.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    pub(super) origin: f64,
    pub(super) typical_size: f64,
}

/// What a component's best model foresees. Where the part `left` of the disturbance is left, the mean is
/// `level` + `left` · `disturbance`, and the variance of what will last is a quadratic in `left`.
pub(super) struct Prediction {
    pub(super) level: f64,
    pub(super) disturbance: f64,
    pub(super) fading: f64,
    /// The coefficients, from the constant up.
    pub(super) doubt: [f64; 3],
}

#[inline(always)]
fn load<S: Simd>(simd: S, values: &PerModel) -> Lanes<S> {
    Lanes::load_array_ref(simd, values)
}

impl Pool {
    pub(super) fn new() -> Self {
        Self { evidence: [0.0; WIDTH], relative_spread: [0.5; WIDTH], updates: 0.0 }
    }

    pub(super) fn start_round(&mut self) {
        for evidence in &mut self.evidence {
            *evidence *= POOLED_EVIDENCE_KEPT;
        }
    }

    /// How many nats each model is favored by.
    pub(super) fn favor(&self) -> PerModel {
        let best = self.evidence.into_iter().fold(f64::MIN, f64::max);
        let mut favor = vectorized!(simd => {
            let lag = load(simd, &self.evidence) - best;
            let capped = (exp_normal(lag * POOLED_NATS.recip()) - 1.0) * POOLED_NATS;
            // Models that are past the cap still keep their order.
            (capped + lag * 1e-6).to_array()
        });
        favor[STEADY] += STEADY_NATS;
        favor
    }

    pub(super) fn is_sound(&self) -> bool {
        let is_spread = |spread: &f64| (0.0..=25.0).contains(spread);
        self.updates >= 0.0
            && self.relative_spread.iter().all(is_spread)
            && are_usable(&self.evidence)
    }
}

impl Filters {
    /// The filters after a first `loss`.
    pub(super) fn after_first(loss: f64) -> Self {
        Self {
            level: [loss; WIDTH],
            disturbance: [0.0; WIDTH],
            level_variance: [1.0; WIDTH],
            covariance: SHARE.map(|share| -share),
            disturbance_variance: SHARE,
            spread: [0.0; WIDTH],
            evidence: [0.0; WIDTH],
            count: 1.0,
            mean: loss,
            good_news: None,
        }
    }

    /// Whether its only loss so far was far larger than this new one, or than the others' if this is 0.
    pub(super) fn began_with_outlier(&self, loss: f64, scale: Scale) -> bool {
        let usual = if loss == 0.0 { scale.typical_size } else { loss.abs() };
        self.count == 1.0 && self.mean.abs() > 100.0 * usual && usual > 0.0
    }

    /// The size of its losses. The typical one counts as one observation.
    #[inline(always)]
    fn size(&self, scale: Scale) -> f64 {
        let own = (self.mean - scale.origin).max(0.0);
        (self.count * own + scale.typical_size) / (self.count + 1.0) + 1e-100
    }

    /// The weights of its own spread and of the pool's, which counts as two observations of this `size`.
    #[inline(always)]
    fn weights_of_spreads(&self, size: f64) -> (f64, f64) {
        let total = self.count + 1.0;
        ((self.count - 1.0) / total, 2.0 * size * size / total)
    }

    /// Takes in a `loss` that came `age` rounds after the last one.
    pub(super) fn update(&mut self, loss: f64, age: f64, scale: Scale, pool: &mut Pool) {
        vectorized!(simd => self.update_lanes(simd, loss, age, scale, pool));
        self.count = (self.count + 1.0).min(MEMORY + 1.0);
        self.mean += (loss - self.mean) / self.count;
    }

    #[inline(always)]
    fn update_lanes<S: Simd>(
        &mut self,
        simd: S,
        loss: f64,
        age: f64,
        scale: Scale,
        pool: &mut Pool,
    ) {
        let one = splat(simd, 1.0);
        let share = load(simd, &SHARE);
        let left = exp_normal((load(simd, &FADING) * age).max(-100.0));
        let level = load(simd, &self.level);
        let disturbance = left * load(simd, &self.disturbance);
        let level_variance = (load(simd, &self.level_variance) + LEVEL_DRIFT * age).min(1.0);
        let covariance = left * load(simd, &self.covariance);
        let disturbance_variance =
            share + left * left * (load(simd, &self.disturbance_variance) - share);

        let error = splat(simd, loss) - level - disturbance;
        let level_part = level_variance + covariance;
        let disturbance_part = covariance + disturbance_variance;
        let total = (level_part + disturbance_part + one - share).max(1e-3);
        let level_gain = level_part / total;
        let disturbance_gain = disturbance_part / total;
        self.level = (level + level_gain * error).to_array();
        self.disturbance = flushed(disturbance + disturbance_gain * error).to_array();
        self.level_variance = (level_variance - level_gain * level_part).to_array();
        self.covariance = (covariance - level_gain * disturbance_part).to_array();
        self.disturbance_variance =
            (disturbance_variance - disturbance_gain * disturbance_part).to_array();

        let size = self.size(scale);
        let (own_weight, pooled_weight) = self.weights_of_spreads(size);
        let spread = load(simd, &self.spread);
        let pooled_spread = load(simd, &pool.relative_spread);
        let variance = spread * own_weight + pooled_spread * pooled_weight + 1e-200;
        let squared_error = error * error / total;
        let is_good_news = error.simd_lt(0.0) & squared_error.simd_gt(variance * GOOD_NEWS.powi(2));
        self.good_news = is_good_news.any_true().then_some(loss);
        // The log density of Student's t, so that no outlier decides alone.
        let surprise = (squared_error / (variance * DEGREES)).min(1e20) + 1.0;
        let evidence = (ln(variance * total) + ln(surprise) * (DEGREES + 1.0)) * -0.5;
        self.evidence = (load(simd, &self.evidence) * OWN_EVIDENCE_KEPT + evidence).to_array();
        pool.evidence = (load(simd, &pool.evidence) + evidence).to_array();

        pool.updates = (pool.updates + 1.0).min(10_000.0);
        let relative = (squared_error * (size * size).recip()).min(25.0);
        let pooled_step = (relative - pooled_spread) * (pool.updates + 1.0).recip();
        pool.relative_spread = flushed(pooled_spread + pooled_step).to_array();
        self.spread = flushed(spread + (squared_error - spread) * self.count.recip()).to_array();
    }

    /// What the model with the most evidence foresees, given the pool's `favor`. The component has
    /// missed this many `turns`, of d/m rounds each.
    pub(super) fn predict(
        &self,
        scale: Scale,
        pool: &Pool,
        favor: &PerModel,
        turns: f64,
    ) -> Prediction {
        let mut best = 0;
        for model in 1..WIDTH {
            if self.evidence[model] + favor[model] > self.evidence[best] + favor[best] {
                best = model;
            }
        }
        let (own_weight, pooled_weight) = self.weights_of_spreads(self.size(scale));
        let variance = own_weight * self.spread[best] + pooled_weight * pool.relative_spread[best];
        let lasting = (FADING[best] * PAYBACK_ROUNDS).max(-100.0).exp();
        // A steady loss gains no doubt by itself, so a bad start would otherwise shut a component out.
        let curiosity = if best == STEADY { 1.0 + CURIOSITY * turns.ln_1p() } else { 1.0 };
        let doubt = [
            self.level_variance[best] * curiosity + lasting * lasting * SHARE[best],
            2.0 * lasting * self.covariance[best],
            lasting * lasting * (self.disturbance_variance[best] - SHARE[best]),
        ];
        let level = self.level[best];
        let disturbance = self.good_news.map_or(self.disturbance[best], |loss| loss - level);
        Prediction {
            level,
            disturbance,
            fading: if self.good_news.is_some() {
                FADING[best].max(GOOD_NEWS_FADING)
            } else {
                FADING[best]
            },
            doubt: doubt.map(|coefficient| variance * coefficient),
        }
    }

    /// Whether loaded filters can go on without overflow.
    pub(super) fn is_sound(&self) -> bool {
        let variances = [self.level_variance, self.covariance, self.disturbance_variance];
        let is_spread = |spread: &f64| (0.0..1e150).contains(spread);
        (1.0..=MEMORY + 1.0).contains(&self.count)
            && are_usable(&[self.mean, self.good_news.unwrap_or(0.0)])
            && are_usable([self.level, self.disturbance, self.evidence].as_flattened())
            && variances.as_flattened().iter().all(|variance| variance.abs() <= 2.0)
            && self.spread.iter().all(is_spread)
    }
}

/// Values that die away become 0 before they are subnormal, which would slow the arithmetic.
#[inline(always)]
fn flushed<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    x.abs().simd_lt(1e-140).select(splat(x.simd, 0.0), x)
}

pub(super) fn are_usable(values: &[f64]) -> bool {
    values.iter().all(|value| value.abs() < 1e70)
}
