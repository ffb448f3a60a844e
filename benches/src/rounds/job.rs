//! One learner on one problem, played through the Rust interface. python/rounds.py is its twin.

use std::path::PathBuf;

use anyhow::Result;
use arena::{Name, Player, Settings, Structure};
use cpu_time::ThreadTime;
use learners::prelude::*;
use serde::{Deserialize, Serialize};

use crate::shapes::Generator;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    Experts,
    Sets,
    Routes,
    Assignment,
    Tree,
    List,
    Pca,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Job {
    pub kind: Kind,
    /// The number of components.
    pub d: usize,
    /// It holds the edges as `pairs.json`, and the losses that the rounds cycle through as `losses`.
    pub folder: PathBuf,
    pub learner: String,
    pub feedback: String,
}

/// A run goes on until both are reached.
const LEAST_ROUNDS: usize = 3;
const LEAST_SECONDS: f64 = 0.2;

impl Job {
    /// For a list, the pairs are (concept, component). PCA has no structure.
    pub fn structure(&self, pairs: &[(usize, usize)]) -> Result<Option<Structure>> {
        let (d, last) = (self.d, pairs.iter().map(|&(a, b)| a.max(b)).max().unwrap_or(0));
        Ok(Some(match self.kind {
            Kind::Experts => Simplex::new(d)?.into(),
            Kind::Sets => MSet::exactly(d, d / 10)?.into(),
            Kind::Routes => Paths::from_edges(pairs, 0, last)?.into(),
            Kind::Assignment => Assignments::new(d.isqrt(), d.isqrt())?.into(),
            Kind::Tree => SpanningTrees::from_edges(last + 1, pairs)?.into(),
            Kind::List => {
                let concepts = pairs.chunk_by(|a, b| a.0 == b.0);
                let concepts = concepts.map(|pairs| pairs.iter().map(|pair| pair.1).collect());
                ByOracle::new(Explicit::new(d, concepts.collect())?)?.into()
            }
            Kind::Pca => return Ok(None),
        }))
    }

    /// Prints the number of rounds played, and the seconds for each.
    pub fn play(&self) -> Result<()> {
        let pairs: Vec<_> =
            serde_json::from_slice(&std::fs::read(self.folder.join("pairs.json"))?)?;
        let bytes = std::fs::read(self.folder.join("losses"))?;
        let losses: Vec<f64> = bytes.as_chunks().0.iter().map(|&x| f64::from_ne_bytes(x)).collect();
        drop(bytes);
        let rng = &mut Generator::seed_from_u64(0);
        let Some(structure) = self.structure(&pairs)? else {
            let mut pca = OnlinePca::new(self.d, 2)?;
            return self
                .time(&losses, |x| Ok(pca.sample(rng).map(drop).and(pca.update(x).map(drop))?));
        };
        let (feedback, range, horizon) = (self.feedback.parse()?, Some(0.0..=1.0), Some(10_000));
        let settings = Settings { feedback, range, horizon, ..Settings::default() };
        let (mut player, mut seen) =
            (self.learner.parse::<Name>()?.build(&structure, &settings)?, vec![]);
        self.time(&losses, |losses| {
            let decision = player.decide(rng)?;
            seen.clear();
            seen.extend(decision.components().iter().map(|&i| losses[i]));
            match &mut player {
                Player::Full(learner) => learner.update(losses)?,
                Player::Semi(learner) => learner.observe(decision, &seen)?,
                Player::Bandit(learner) => learner.observe(decision, seen.iter().sum())?,
            }
            Ok(())
        })
    }

    fn time(&self, losses: &[f64], mut round: impl FnMut(&[f64]) -> Result<()>) -> Result<()> {
        let (mut rows, mut rounds, clock) = (losses.chunks(self.d).cycle(), 0, ThreadTime::now());
        while rounds < LEAST_ROUNDS || clock.elapsed().as_secs_f64() < LEAST_SECONDS {
            let batch = 1 + rounds / 4;
            rows.by_ref().take(batch).try_for_each(&mut round)?;
            rounds += batch;
        }
        println!("{rounds} {}", clock.elapsed().as_secs_f64() / rounds as f64);
        Ok(())
    }
}
