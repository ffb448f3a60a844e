//! One learner with one seed against the losses of a comparison.

use std::collections::BTreeMap;

use arena::learners::Error;
use arena::learners::polytopes::Polytope;
use arena::{Adversary, Hindsight, Run, Structure};

/// Where the losses come from.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    /// A row of d losses for each round.
    Table(&'a [f64]),
    /// Such a table for each seed.
    Tables(&'a BTreeMap<u64, &'a [f64]>),
    Adversary(Adversary),
}

pub struct Game<'a> {
    pub structure: &'a Structure,
    pub source: Source<'a>,
    /// The means of the losses, if they are random and those are known.
    pub means: Option<Means<'a>>,
    /// The numbers of rounds after which results are noted, rising. The last ends the game.
    pub checkpoints: &'a [u64],
    pub delay: usize,
    pub switching_cost: f64,
}

#[derive(Clone, Copy)]
pub struct Means<'a> {
    pub of_components: &'a [f64],
    pub of_best_concept: f64,
}

/// The total loss, the regret, the bound and the pseudo-regret at each checkpoint. NaN stands for none.
pub type Trace = Vec<[f64; COLUMNS]>;
pub const COLUMNS: usize = 4;

/// An error, and the round in which it came, counted from 0.
pub type Failure = (u64, Error);

impl Game<'_> {
    pub fn rounds(&self) -> u64 {
        self.checkpoints.last().copied().unwrap_or(0)
    }

    pub fn is_random(&self) -> bool {
        match self.source {
            Source::Table(_) => false,
            Source::Tables(_) => true,
            Source::Adversary(adversary) => adversary.is_random(),
        }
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
            Source::Tables(tables) => (tables.get(&seed).copied().unwrap_or_default(), None),
            Source::Adversary(adversary) => {
                let started = adversary.start(self.structure, self.rounds(), seed);
                (&[][..], Some(started.map_err(|error| (0, error))?))
            }
        };
        let mut rows = table.chunks(self.structure.dimension().max(1));
        let mut hindsight = Hindsight::new(self.structure.clone());
        let mut trace = Trace::new();
        run = run.with_delay(self.delay).with_switching_cost(self.switching_cost);
        if let Some(means) = self.means {
            run = run.with_means(means.of_components.to_vec());
        }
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
                let best_mean = self.means.map_or(f64::NAN, |means| means.of_best_concept);
                let pseudo_regret =
                    run.pseudo_loss().unwrap_or(f64::NAN) - hindsight.rounds() as f64 * best_mean;
                trace.push([run.loss(), run.regret(&hindsight.best()?), bound, pseudo_regret]);
            }
            Ok(())
        };
        (0..self.rounds()).try_for_each(|round| advance().map_err(|error| (round, error)))?;
        Ok(trace)
    }
}
