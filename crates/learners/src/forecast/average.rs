use std::borrow::Cow;

use bregman::lanes::sweep;
use bregman::vectorized;
use polytopes::Polytope;
use serde::{Deserialize, Serialize};

use super::{Forecaster, Seen};
use crate::change::carried;
use crate::error::require;
use crate::save::{ensure, ensure_non_negative, ensure_summable};
use crate::{Error, LoadError, Save, State};

/// An exponential moving average of each component's loss. Its guesses are the discounted sums, which
/// are a multiple of the averages.
///
/// A component that is closed keeps its distance from the others. A new one counts as average until its
/// first loss, and is then judged by its own losses alone.
///
/// ```
/// use learners::prelude::*;
///
/// let mut average = MovingAverage::new(2, 0.5)?;
/// average.observe(Seen::all(&[8.0, 0.0]));
/// average.observe(Seen::all(&[0.0, 3.0]));
/// assert_eq!(*average.forecast()?, [4.0, 3.0]);
/// # Ok::<(), learners::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MovingAverage {
    discount: f64,
    sums: Vec<f64>,
    /// The discounted number of rounds.
    span: f64,
    /// The same for each component's own losses. It is empty while no loss has been missing.
    own_spans: Vec<f64>,
}

/// An own span decays no further, since 0 means that the component was never seen.
const LEAST_SPAN: f64 = 1e-9;

impl MovingAverage {
    /// For this many `components`. A sum is multiplied by `discount`, from 0 to 1, before a new loss is
    /// added to it, so it remembers about 1/(1 − `discount`) rounds.
    pub fn new(components: usize, discount: f64) -> Result<Self, Error> {
        require((0.0..=1.0).contains(&discount), "the discount", discount, "between 0 and 1")?;
        Ok(Self { discount, sums: vec![0.0; components], span: 0.0, own_spans: Vec::new() })
    }

    /// One whose `sums` stand for `span` rounds.
    pub(crate) fn resuming(discount: f64, sums: Vec<f64>, span: f64) -> Self {
        Self { discount, sums, span, own_spans: Vec::new() }
    }

    /// What all components share in this round moves every average. What is left of a loss moves only its
    /// own, at the rate of that component's own span.
    fn observe_unevenly(&mut self, seen: Seen<'_>) {
        let Self { discount, span: old_span, .. } = *self;
        let span = discount * old_span + 1.0;
        let per_round = if old_span > 0.0 { old_span.recip() } else { 0.0 };
        self.own_spans.resize(self.sums.len(), old_span);
        let mut surprises = vec![None; self.sums.len()];
        let mut surprise_sum = 0.0;
        let mut count = 0.0_f64;
        for (i, loss) in seen.iter().filter(|&(i, _)| i < self.sums.len()) {
            let surprise = (loss - seen.offset) - self.sums[i] * per_round;
            surprises[i] = Some(surprise);
            if self.own_spans[i] > 0.0 || old_span == 0.0 {
                surprise_sum += surprise;
                count += 1.0;
            }
        }
        let shared = surprise_sum / count.max(1.0);
        let largest = f64::MAX / (4 * self.sums.len()) as f64;
        for ((sum, own_span), surprise) in
            self.sums.iter_mut().zip(&mut self.own_spans).zip(surprises)
        {
            let mut average = *sum * per_round + shared / span;
            if let Some(surprise) = surprise {
                *own_span = discount * *own_span + 1.0;
                average += (surprise - shared) / *own_span;
            } else if *own_span > 0.0 {
                *own_span = LEAST_SPAN.max(discount * *own_span);
            }
            *sum = (average * span).clamp(-largest, largest);
        }
        self.span = span;
        if self.own_spans.iter().all(|own_span| (own_span - span).abs() < LEAST_SPAN) {
            self.own_spans.clear();
        }
    }
}

impl Forecaster for MovingAverage {
    fn name(&self) -> String {
        match self.discount {
            0.0 => "last round".into(),
            1.0 => "mean".into(),
            discount => format!("average over {} rounds", 1.0 / (1.0 - discount)),
        }
    }

    fn observe(&mut self, seen: Seen<'_>) {
        if seen.components.is_none() && !(seen.missing.is_empty() && self.own_spans.is_empty()) {
            return self.observe_unevenly(seen);
        }
        let Self { discount, ref mut sums, ref mut span, .. } = *self;
        *span = discount * *span + 1.0;
        if let Some(losses) = seen.every_loss() {
            vectorized!(simd => sweep(simd, [losses], [sums], #[inline(always)] |[loss], [sum], _| {
                *sum = *sum * discount + (loss - seen.offset);
            }));
            return;
        }
        for (component, loss) in seen.iter() {
            if let Some(sum) = sums.get_mut(component) {
                *sum = *sum * discount + loss;
            }
        }
    }

    fn remap(&mut self, _: &dyn Polytope, old: &[Option<usize>]) -> Result<(), Error> {
        let count = self.sums.len() as f64;
        let average = self.sums.iter().map(|sum| sum / count).sum();
        self.own_spans.resize(self.sums.len(), self.span);
        self.own_spans = carried(&self.own_spans, old, 0.0);
        self.sums = carried(&self.sums, old, average);
        Ok(())
    }

    fn span(&self) -> f64 {
        self.span.max(1.0)
    }

    fn forecast(&self) -> Result<Cow<'_, [f64]>, Error> {
        Ok(Cow::Borrowed(&self.sums))
    }
}

impl Save for MovingAverage {
    fn state(&self) -> Result<State, Error> {
        State::of(self)
    }

    fn load(&mut self, state: &State) -> Result<(), Error> {
        let saved: Self = state.read()?;
        LoadError::unless_same("discount", &saved.discount, &self.discount)?;
        ensure_summable("the moving average", &saved.sums, self.sums.len())?;
        let count = if saved.own_spans.is_empty() { 0 } else { self.sums.len() };
        ensure_non_negative("the moving average", &saved.own_spans, count)?;
        ensure("the moving average", saved.span == 0.0 || (1.0..1e19).contains(&saved.span))?;
        *self = saved;
        Ok(())
    }
}
