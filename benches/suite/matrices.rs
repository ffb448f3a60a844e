//! The projection on density matrices, and online PCA.

use benches::families::Scale;
use benches::matrices::warm_pca;
use benches::random::{normal, pool};
use criterion::Criterion;
use learners::nalgebra::DMatrix;
use learners::polytopes::CappedDensities;

use crate::group::{Group, generator};

const ORDERS: [usize; 2] = [20, 200];

pub fn spectral(criterion: &mut Criterion) {
    let mut group = Group::new(criterion, "spectral");
    for (scale, n) in Scale::USUAL.into_iter().zip(ORDERS) {
        group.time(
            &format!("project/{}", scale.name()),
            |rng| Ok((CappedDensities::new(n, 2)?, pool(n * n, || normal(rng)))),
            |set, entries| {
                let entry = |i: usize, j: usize| entries[i.min(j) * n + i.max(j)];
                Ok(set.project(&mut DMatrix::from_fn(n, n, entry))?)
            },
        );
        let mut draws = generator();
        group.time(
            &format!("pca-round/{}", scale.name()),
            |rng| warm_pca(n, rng),
            |pca, x| {
                pca.sample(&mut draws)?;
                Ok(pca.update(x)?)
            },
        );
    }
}
