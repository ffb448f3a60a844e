//! One learner with one seed against the losses of a comparison.

use arena::learners::Error;
use arena::learners::polytopes::Polytope;
use arena::{Adversary, Hindsight, Run, Structure};

/// Where the losses come from.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    /// A row of d losses for each round.
    Table(&'a [f64]),
    Adversary(Adversary),
}

pub struct Game<'a> {
    pub structure: &'a Structure,
    pub source: Source<'a>,
    /// The numbers of rounds after which results are noted, rising. The last ends the game.
    pub checkpoints: &'a [u64],
}

/// The total loss, the regret and the bound (NaN if there is none) at each checkpoint.
pub type Trace = Vec<[f64; 3]>;

/// An error, and the round in which it came, counted from 0.
pub type Failure = (u64, Error);

impl Game<'_> {
    pub fn rounds(&self) -> u64 {
        self.checkpoints.last().copied().unwrap_or(0)
    }

    pub fn is_random(&self) -> bool {
        matches!(self.source, Source::Adversary(adversary) if adversary.is_random())
    }

    /// Plays each round with `step`, which may end the game with an error.
    pub fn play(
        &self,
        mut run: Run,
        seed: u64,
        mut step: impl FnMut(&mut Run, &[f64]) -> Result<f64, Error>,
    ) -> Result<Trace, Failure> {
        let (table, mut adversary) = match self.source {
            Source::Table(table) => (table, None),
            Source::Adversary(adversary) => {
                let started = adversary.start(self.structure, self.rounds(), seed);
                (&[][..], Some(started.map_err(|error| (0, error))?))
            }
        };
        let mut rows = table.chunks(self.structure.dimension().max(1));
        let (mut hindsight, mut trace) = (Hindsight::new(self.structure.clone()), Trace::new());
        let mut advance = || {
            let losses = match &mut adversary {
                Some(adversary) => adversary.next_losses()?,
                None => rows.next(),
            };
            let losses = losses.ok_or(Error::Unsupported("the losses end too soon"))?;
            hindsight.record(losses)?;
            step(&mut run, losses)?;
            if self.checkpoints.get(trace.len()) == Some(&hindsight.rounds()) {
                let bound = run.bound().unwrap_or(f64::NAN);
                trace.push([run.loss(), run.regret(&hindsight.best()?), bound]);
            }
            Ok(())
        };
        (0..self.rounds()).try_for_each(|round| advance().map_err(|error| (round, error)))?;
        Ok(trace)
    }
}
