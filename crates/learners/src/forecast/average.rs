use std::borrow::Cow;

use bregman::lanes::sweep;
use bregman::vectorized;
use serde::{Deserialize, Serialize};

use super::{Forecaster, Seen};
use crate::error::require;
use crate::save::ensure_summable;
use crate::{Error, LoadError, Save, State};

/// An exponential moving average of each component's loss. Its guesses are the discounted sums, which
/// are a multiple of the averages.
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
}

impl MovingAverage {
    /// For this many `components`. A sum is multiplied by `discount`, from 0 to 1, before a new loss is
    /// added to it, so it remembers about 1/(1 − `discount`) rounds.
    pub fn new(components: usize, discount: f64) -> Result<Self, Error> {
        require((0.0..=1.0).contains(&discount), "the discount", discount, "between 0 and 1")?;
        Ok(Self { discount, sums: vec![0.0; components] })
    }
}

impl Forecaster for MovingAverage {
    fn name(&self) -> String {
        match self.discount {
            1.0 => "mean".into(),
            discount => format!("average over {} rounds", 1.0 / (1.0 - discount)),
        }
    }

    fn observe(&mut self, seen: Seen<'_>) {
        let Self { discount, ref mut sums } = *self;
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
        *self = saved;
        Ok(())
    }
}
