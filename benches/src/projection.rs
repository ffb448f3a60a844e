//! A projection chosen at run time.

use anyhow::Result;
use arena::Structure;
use learners::polytopes::{Project, Workspace};
use learners::prelude::*;

use crate::random::{Generator, Pool, pool, uniform};

/// The regularizer to project under.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Geometry {
    /// The only one that every structure has.
    Euclidean,
    /// Its dual points are log weights.
    Entropy,
    /// Its dual points are negative.
    Tsallis,
}

impl Geometry {
    /// Every geometry.
    pub const ALL: [Self; 3] = [Self::Euclidean, Self::Entropy, Self::Tsallis];

    /// Its part in the name of a benchmark.
    pub fn name(self) -> &'static str {
        match self {
            Self::Euclidean => "euclidean",
            Self::Entropy => "entropy",
            Self::Tsallis => "tsallis",
        }
    }
}

/// Projects on one structure, with buffers that last from call to call.
pub struct Projector {
    /// The set to project on.
    pub structure: Structure,
    geometry: Geometry,
    weights: Vec<f64>,
    workspace: Workspace,
}

impl Projector {
    /// A projector with no warm start.
    pub fn new(structure: impl Into<Structure>, geometry: Geometry) -> Self {
        let structure = structure.into();
        let weights = vec![0.0; structure.dimension()];
        Self { structure, geometry, weights, workspace: Workspace::default() }
    }

    /// Drops the warm start and any factorization.
    pub fn forget(&mut self) {
        self.workspace = Workspace::default();
    }

    /// The weights that the dual point `theta` projects to.
    pub fn project(&mut self, theta: &[f64]) -> Result<&[f64]> {
        let Self { structure, geometry, weights, workspace } = self;
        match geometry {
            Geometry::Euclidean => structure.project_weights(&Euclidean, theta, weights, workspace),
            Geometry::Entropy => structure.project_weights(&Entropy, theta, weights, workspace),
            Geometry::Tsallis => structure.project_weights(&Tsallis, theta, weights, workspace),
        }?;
        Ok(weights)
    }

    /// The weights for each of the dual points.
    pub fn project_all(&mut self, thetas: &[Vec<f64>]) -> Result<Pool> {
        thetas.iter().map(|theta| Ok(self.project(theta)?.to_vec())).collect()
    }

    /// Dual points that lie one random step of a learner away from the middle of the structure.
    pub fn first_steps(&mut self, rng: &mut Generator) -> Result<Pool> {
        let Self { structure, geometry, weights, workspace } = self;
        let d = structure.dimension();
        let mut middle = vec![-1.0; d];
        match geometry {
            Geometry::Euclidean => structure.project(&Euclidean, &mut middle, weights, workspace),
            Geometry::Entropy => structure.project(&Entropy, &mut middle, weights, workspace),
            Geometry::Tsallis => structure.project(&Tsallis, &mut middle, weights, workspace),
        }?;
        let mut thetas = pool(d, || -0.5 * uniform(rng));
        for theta in &mut thetas {
            for (entry, start) in theta.iter_mut().zip(&middle) {
                *entry += start;
            }
        }
        Ok(thetas)
    }
}
