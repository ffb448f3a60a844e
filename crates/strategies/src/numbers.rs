//! The vectors of a case.

use std::ops::RangeInclusive;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::Case;

/// An entry is a whole number of steps plus a fraction of one. This many steps make 1.
const STEPS: i32 = 16;

/// One component's entry in each vector, between −1 and 1.
pub(crate) type Entries = Vec<f64>;

/// Which vectors a [`Case`] gets. [`duals`] and [`losses`] make one.
#[derive(Clone, Debug)]
pub struct Numbers {
    count: RangeInclusive<usize>,
    styles: Vec<Style>,
}

/// `count` vectors of either sign, to serve as dual points or as costs.
///
/// Each has the size of one of the `scales`, and shrinks toward the first. Its entries are spread
/// out, or tied at three levels, or in clusters around those levels.
pub fn duals(count: usize, scales: &[f64]) -> Numbers {
    let styles = |&scale| [Style::Spread(scale), Style::Tied(scale), Style::Clustered(scale)];
    Numbers { count: count..=count, styles: scales.iter().flat_map(styles).collect() }
}

/// A vector of losses between 0 and 1 for each of so many `rounds`. In some rounds every loss is
/// 0 or 1.
pub fn losses(rounds: RangeInclusive<usize>) -> Numbers {
    Numbers { count: rounds, styles: vec![Style::Fractions, Style::Coins] }
}

/// How one vector is made from entries between −1 and 1.
#[derive(Clone, Copy, Debug)]
enum Style {
    Spread(f64),
    Tied(f64),
    Clustered(f64),
    Fractions,
    Coins,
}

impl Style {
    fn apply(self, entry: f64) -> f64 {
        let level = (1.5 * entry).round().clamp(-1.0, 1.0);
        match self {
            Self::Spread(scale) => scale * entry,
            Self::Tied(scale) => scale * level,
            Self::Clustered(scale) => scale * level + (1.5 * entry - level),
            Self::Fractions => entry.abs(),
            Self::Coins => entry.abs().round(),
        }
    }
}

impl Numbers {
    pub(crate) fn entries(&self) -> impl Strategy<Value = Entries> + use<> {
        // The fraction is dropped at once or not at all, so shrinking is quick and ends in round numbers.
        let parts = (prop::bool::weighted(0.98), (0.0..1.0).no_shrink(), -STEPS..STEPS);
        let entry = parts.prop_map(|(rough, fraction, steps)| {
            (f64::from(steps) + if rough { fraction } else { 0.0 }) / f64::from(STEPS)
        });
        vec(entry, *self.count.end())
    }

    /// Turns structures, with the entries of each of their components, into cases.
    pub(crate) fn cases<S: std::fmt::Debug>(
        self,
        structures: impl Strategy<Value = (S, Vec<Entries>)>,
    ) -> impl Strategy<Value = Case<S>> {
        let styles = vec(select(self.styles), self.count);
        (styles, structures).prop_map(|(styles, (structure, components))| {
            let mut vectors = Vec::new();
            for (k, style) in styles.into_iter().enumerate() {
                vectors.push(components.iter().map(|entries| style.apply(entries[k])).collect());
            }
            Case { structure, vectors }
        })
    }
}
