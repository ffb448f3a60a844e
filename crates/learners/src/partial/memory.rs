use std::fmt;

use polytopes::Polytope;

use crate::leader::Choice;
use crate::{Archive, Error, Save};

/// How a component's loss is guessed from the times that it was seen. One that was never seen is
/// guessed to have the least loss, so it gets tried.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Memory {
    /// A moving average with this rate. At 0 it is the plain mean.
    Average(f64),
    /// The last loss seen, fading toward the least loss over this many rounds, so it gets tried again.
    Fading(f64),
}

impl fmt::Display for Memory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Average(0.0) => write!(f, "mean"),
            Self::Average(rate) => write!(f, "average at rate {rate}"),
            Self::Fading(rounds) => write!(f, "last seen, fading over {rounds} rounds"),
        }
    }
}

/// Plays the concept that is cheapest under a memory's guesses.
#[derive(Clone, Debug)]
pub(crate) struct Guesser<P> {
    polytope: P,
    pub(crate) memory: Memory,
    pub(crate) guesses: Vec<f64>,
    staged: Vec<f64>,
    /// How often each component was seen, and the components of the staged round.
    counts: Vec<f64>,
    seen: Vec<usize>,
    pub(crate) choice: Choice,
}

impl<P: Polytope> Guesser<P> {
    pub(crate) fn new(polytope: P, memory: Memory) -> Result<Self, Error> {
        let [guesses, staged, counts] = [(); 3].map(|()| vec![0.0; polytope.dimension()]);
        Ok(Self {
            choice: Choice::cheapest(&polytope, &guesses)?,
            polytope,
            memory,
            guesses,
            staged,
            counts,
            seen: Vec::new(),
        })
    }

    /// Takes in the `losses` of some `components`, counted from the least loss.
    pub(crate) fn stage(&mut self, components: &[usize], losses: &[f64]) -> Result<(), Error> {
        let (kept, rate) = match self.memory {
            Memory::Average(rate) => (1.0, rate),
            Memory::Fading(rounds) => (1.0 - rounds.recip(), 1.0),
        };
        self.staged
            .iter_mut()
            .zip(&self.guesses)
            .for_each(|(staged, guess)| *staged = kept * guess);
        for (&i, loss) in components.iter().zip(losses) {
            let rate = rate.max(1.0 / (self.counts[i] + 1.0));
            self.staged[i] = (1.0 - rate) * self.staged[i] + rate * loss;
        }
        components.clone_into(&mut self.seen);
        self.choice.stage(&self.polytope, &self.staged)
    }

    pub(crate) fn commit(&mut self) {
        std::mem::swap(&mut self.guesses, &mut self.staged);
        self.seen.iter().for_each(|&i| self.counts[i] += 1.0);
        self.choice.commit();
    }
}

impl<P: Polytope> Save for Guesser<P> {
    fn exchange(&mut self, archive: &mut Archive) -> Result<(), Error> {
        archive.expect("memory", self.memory)?;
        for (key, values) in [("guesses", &mut self.guesses), ("counts", &mut self.counts)] {
            archive.floats(key, values)?;
            archive.ensure(key, values.iter().all(|&value| value >= 0.0))?;
        }
        if archive.is_loading() {
            self.choice = Choice::cheapest(&self.polytope, &self.guesses)?;
        }
        Ok(())
    }
}
