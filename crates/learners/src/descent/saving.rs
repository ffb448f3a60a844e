//! What is saved of mirror descent.

use bregman::Separable;
use polytopes::Project;
use serde::{Deserialize, Serialize};

use super::{MirrorDescent, Position};
use crate::backlog::Backlog;
use crate::change::{EarlierBounds, NOT_FRESH, Stretches};
use crate::save::ensure;
use crate::tuner::Ledger;
use crate::{Error, Save, State};

#[derive(Serialize, Deserialize)]
struct Learned {
    tuner: Ledger,
    position: Position,
    /// A set without concepts has no fingerprint, but another one gives other weights.
    weights_on_set: Option<Vec<f64>>,
    backlog: Backlog,
    changes: Option<Changes>,
}

#[derive(Serialize, Deserialize)]
struct Changes {
    stretches: Stretches,
    earlier: EarlierBounds,
    prior: Vec<f64>,
}

impl<R: Separable, P: Project<R>> Save for MirrorDescent<R, P> {
    fn state(&self) -> Result<State, Error> {
        self.identity.label(&Learned {
            tuner: self.tuner.ledger(),
            position: self.iterate.position(),
            weights_on_set: (!self.geometry.has_concepts()).then(|| self.weights().to_vec()),
            backlog: self.backlog,
            changes: self.carried.as_ref().map(|carried| Changes {
                stretches: self.stretches.clone(),
                earlier: self.earlier,
                prior: carried.weights().to_vec(),
            }),
        })
    }

    fn load(&mut self, state: &State) -> Result<(), Error> {
        let Learned { tuner, position, weights_on_set, backlog, changes } =
            self.identity.open(state)?;
        if let Some(Changes { stretches, earlier, prior }) = changes {
            self.restart.ok_or(Error::FixedComponents)?(self, prior, &stretches)?;
            self.earlier = earlier.checked()?;
        } else {
            self.carried.is_none().ok_or(NOT_FRESH)?;
        }
        self.tuner.load(tuner)?;
        self.iterate.load(position, self.tuner.next_step())?;
        self.backlog = backlog.checked()?;
        if !self.geometry.has_concepts() {
            let saved = weights_on_set.unwrap_or_default();
            let close = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-6 * (1.0 + b.abs());
            let same_length = saved.len() == self.weights().len();
            ensure("the point", same_length && saved.iter().zip(self.weights()).all(close))?;
        }
        Ok(())
    }
}
