//! The learner that chooses directions: online PCA.

use anyhow::Result;
use arena::Round;
use arena::learners::prelude::*;
use arena::learners::{Error, State};
use serde::{Deserialize, Serialize};

use crate::decisions::Drawn;
use crate::problem::Problem;
use crate::replay::Contest;
use crate::report::{Choice, Detail, Loading, Scores, Standing};
use crate::setup::Setup;

const NAME: &str = "online-pca";

pub struct Subspaces {
    pca: OnlinePca,
    dimension: usize,
    loss: f64,
    seed: u64,
}

impl Subspaces {
    pub fn new(dimension: usize, k: usize, setup: &Setup) -> Result<Self> {
        Ok(Self { pca: OnlinePca::new(dimension, k)?, dimension, loss: 0.0, seed: setup.seed })
    }
}

impl Contest for Subspaces {
    fn play(&mut self, round: Round<'_>, _: Option<&mut Vec<Drawn>>) -> Result<(), Error> {
        self.loss += self.pca.update(round.losses)?;
        Ok(())
    }

    fn rounds(&self) -> u64 {
        self.pca.rounds()
    }

    fn scores(&self) -> Result<Scores> {
        let best = self.pca.best_loss();
        let standing = Standing::new(NAME, self.loss, self.loss - best, self.pca.guarantee());
        Ok(Scores { best, stretches: 1, learners: vec![standing] })
    }

    /// How much of each column's own axis is kept.
    fn weights(&mut self) -> Result<Vec<f64>> {
        let kept = |column: usize| {
            let mut axis = vec![0.0; self.dimension];
            axis[column] = 1.0;
            Ok(1.0 - self.pca.expected_loss(&axis)?)
        };
        (0..self.dimension).map(kept).collect()
    }

    fn best(&self, problem: &Problem) -> Result<Choice> {
        Ok(choice(&self.pca.components(), problem))
    }

    fn next(&mut self, problem: &Problem) -> Result<Choice> {
        let rng = &mut arena::round_generator(self.seed, self.rounds(), 0);
        // A draw that gets no vector of its own would widen the bound, so a copy makes it.
        Ok(choice(&self.pca.clone().sample(rng)?, problem))
    }
}

/// Each direction goes by the name of its heaviest column, and points along it.
fn choice(directions: &[&[f64]], problem: &Problem) -> Choice {
    let spelled = |direction: &&[f64]| {
        let loading = |(i, &weight)| Loading { column: problem.name(i).clone(), weight };
        let mut loadings: Vec<_> = direction.iter().enumerate().map(loading).collect();
        loadings.sort_by(|a, b| b.weight.abs().total_cmp(&a.weight.abs()));
        if loadings[0].weight < 0.0 {
            loadings.iter_mut().for_each(|loading| loading.weight = 0.0 - loading.weight);
        }
        loadings
    };
    let directions: Vec<_> = directions.iter().map(spelled).collect();
    let names = directions.iter().map(|loadings| loadings[0].column.clone()).collect();
    Choice { names, detail: Some(Detail::Directions(directions)) }
}

#[derive(Serialize, Deserialize)]
struct Played {
    #[serde(rename = "online-pca")]
    pca: State,
    loss: f64,
}

impl Save for Subspaces {
    fn state(&self) -> Result<State, Error> {
        State::of(&Played { pca: self.pca.state()?, loss: self.loss })
    }

    fn load(&mut self, state: &State) -> Result<(), Error> {
        let Played { pca, loss } = state.read()?;
        self.loss = loss;
        self.pca.load(&pca)
    }
}
