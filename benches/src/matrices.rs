//! Matrices of order n: doubly stochastic ones in row-major order, and the one inside online PCA.

use anyhow::Result;
use learners::prelude::*;
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_distr::Exp1;

use crate::projection::{Geometry, Projector};
use crate::random::{Generator, Pool, normal, uniform, vectors};

/// `base` everywhere, plus a random permutation for each of the `weights`.
pub fn permutations(n: usize, base: f64, weights: &[f64], rng: &mut Generator) -> Vec<f64> {
    let mut matrix = vec![base; n * n];
    let mut items = Vec::from_iter(0..n);
    for weight in weights {
        items.shuffle(rng);
        for (slot, item) in items.iter().enumerate() {
            matrix[slot * n + item] += weight;
        }
    }
    matrix
}

/// Matrices with no zero entry.
pub fn dense(n: usize, rng: &mut Generator) -> Result<Pool> {
    let set = Assignments::new(n, n)?.with_tolerance(1e-14)?;
    let thetas = vectors((100 / n).max(1), n * n, || normal(rng));
    Projector::new(set, Geometry::Entropy).project_all(&thetas)
}

/// Mixtures of ten permutations.
pub fn sparse(n: usize, rng: &mut Generator) -> Pool {
    let mut matrices = Pool::new();
    for draws in vectors(5, 10, || rng.sample(Exp1)) {
        let total: f64 = draws.iter().sum();
        let weights: Vec<f64> = draws.iter().map(|draw| draw / total).collect();
        matrices.push(permutations(n, 0.0, &weights, rng));
    }
    matrices
}

/// A learner of 2 out of `n` dimensions, and the vectors that it has seen. There are `n` of them,
/// since a matrix of low rank is easier.
pub fn warm_pca(n: usize, rng: &mut Generator) -> Result<(OnlinePca, Pool)> {
    let mut pca = OnlinePca::new(n, 2)?;
    let inputs = vectors(n, n, || uniform(rng) - 0.5);
    for x in &inputs {
        pca.update(x)?;
    }
    Ok((pca, inputs))
}
