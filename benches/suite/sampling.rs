//! The ways to get concepts: from costs, and from a point.

use anyhow::Result;
use arena::Structure;
use benches::families::{Family, Problem, Scale};
use benches::projection::{Geometry, Projector};
use benches::random::{Generator, Pool, pool, uniform};
use criterion::Criterion;
use learners::prelude::*;

use crate::group::{Group, generator};

/// Each point costs a projection to prepare.
const MOST_POINTS: usize = 64;

pub fn oracles(criterion: &mut Criterion) {
    let mut group = Group::new(criterion, "oracle");
    for problem in Problem::usual() {
        group.time(
            &problem.name(),
            |rng| {
                let structure = problem.structure()?;
                let costs = pool(structure.dimension(), || uniform(rng));
                Ok((structure, costs))
            },
            |structure, cost| Ok(structure.argmin(cost)?),
        );
    }
}

pub fn samplers(criterion: &mut Criterion) {
    let mut group = Group::new(criterion, "sample");
    for problem in Problem::usual() {
        let mut draws = generator();
        group.time(
            &problem.name(),
            |rng| points(problem, rng),
            |structure, w| Ok(structure.sample(w, &mut draws)?),
        );
    }
}

pub fn decompositions(criterion: &mut Criterion) {
    let mut group = Group::new(criterion, "decompose");
    for problem in Problem::usual() {
        // That mixture would list 100,000 concepts of 10,000 components each.
        if problem.family == Family::Subsets && problem.scale == Scale::Large {
            continue;
        }
        group.time(
            &problem.name(),
            |rng| points(problem, rng),
            |structure, w| Ok(structure.decompose(w)?),
        );
    }
}

/// The structure, and points that a learner could hold after its first round.
fn points(problem: Problem, rng: &mut Generator) -> Result<(Structure, Pool)> {
    let structure = problem.structure()?;
    let geometry = if structure.has(arena::Ability::EveryProjection) {
        Geometry::Entropy
    } else {
        Geometry::Euclidean
    };
    let mut projector = Projector::new(structure, geometry);
    let mut thetas = projector.first_steps(rng)?;
    thetas.truncate(MOST_POINTS);
    let points = projector.project_all(&thetas)?;
    Ok((projector.structure, points))
}
