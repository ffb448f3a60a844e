//! Losses that do not depend on the learner: calm stretches, reversals, ties and spikes, at any scale.

use std::ops::RangeInclusive;

use rand::{RngExt, SeedableRng};

use super::shape::Generator;

#[derive(Clone, Debug)]
pub struct Weather {
    rng: Generator,
    /// Losses are `unit` times a number from `low` to `low` + 1.
    unit: f64,
    low: f64,
    /// Each component's level from 0 to 1, and how the current stretch shakes it.
    levels: Vec<f64>,
    noise: f64,
    gain: f64,
    alternates: bool,
    rounds_left: u64,
    longest: u64,
    /// Whether the scale may jump out of the range, by up to 600 orders of magnitude.
    pub wild: bool,
}

impl Weather {
    pub fn new(d: usize, signed: bool, rounds: u64, rng: &mut Generator) -> Self {
        let unit = 10f64.powi(
            [0, 0, -300, 300, rng.random_range(-300..=300), rng.random_range(-9..9)]
                [rng.random_range(0..6)],
        );
        let low = match rng.random_range(0..if signed { 7 } else { 5 }) {
            4 if unit < 1e280 => 1e8,
            3 | 4 => 100.0,
            5 => -0.5,
            6 => -1.0,
            _ => 0.0,
        };
        let rng = Generator::from_rng(rng);
        let levels = vec![0.0; d];
        Self {
            rng,
            unit,
            low,
            levels,
            noise: 0.0,
            gain: 1.0,
            alternates: false,
            rounds_left: 0,
            longest: rounds,
            wild: false,
        }
    }

    pub fn range(&self) -> RangeInclusive<f64> {
        self.unit * self.low..=self.unit * (self.low + 1.0)
    }

    /// Goes on with other components, of which the i-th was `old[i]`.
    pub fn remap(&mut self, old: &[Option<usize>]) {
        self.levels = old.iter().map(|was| was.map_or(0.5, |i| self.levels[i])).collect();
    }

    pub fn next(&mut self) -> Vec<f64> {
        let Self { rng, levels, .. } = self;
        let mut reverses = self.alternates;
        if self.rounds_left == 0 {
            self.rounds_left = 1 + (rng.random_range(0..self.longest) >> rng.random_range(0..8));
            self.noise = [0.0, 0.0, 1e-12, 0.1, 1.0][rng.random_range(0..5)];
            self.gain = [1.0, 1.0, 1.0, 1e-3, 1e-9, 0.0][rng.random_range(0..6)];
            (self.alternates, reverses) = (rng.random_ratio(1, 6), rng.random());
            if !reverses {
                // Few grades make ties.
                let grades = [1, 2, 1 << 30][rng.random_range(0..3)];
                levels.fill_with(|| f64::from(rng.random_range(0..=grades)) / f64::from(grades));
            }
            if self.wild && rng.random_ratio(1, 4) {
                self.unit = 10f64.powi(rng.random_range(-300..=300));
            }
        }
        self.rounds_left -= 1;
        levels.iter_mut().filter(|_| reverses).for_each(|level| *level = 1.0 - *level);
        let shaken = |level: &f64| (level + self.noise * (rng.random::<f64>() - level)) * self.gain;
        let mut losses: Vec<_> =
            levels.iter().map(shaken).map(|x| self.unit * (self.low + x)).collect();
        if rng.random_range(0..self.longest) < 3 {
            let height = 10f64.powi(if self.wild { rng.random_range(0..100) } else { 0 });
            losses[rng.random_range(0..levels.len())] =
                (self.unit * height).min(1e300) * (self.low + 1.0);
        }
        losses
    }
}
