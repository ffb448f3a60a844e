//! One projection.

use std::hint::black_box;

use anyhow::Result;
use benches::cases::STEPS;
use benches::families::{Problem, Scale};
use benches::projection::{Geometry, Projector};
use criterion::Criterion;

use crate::group::Group;

pub fn every_structure(criterion: &mut Criterion) -> Result<()> {
    let mut group = Group::new(criterion, "project");
    for problem in Problem::usual() {
        let structure = problem.structure()?;
        for geometry in Geometry::ALL {
            if geometry != Geometry::Euclidean && !structure.has(arena::Ability::EveryProjection) {
                continue;
            }
            group.time(
                &format!("{}/{}", geometry.name(), problem.name()),
                |rng| {
                    let mut projector = Projector::new(structure.clone(), geometry);
                    let thetas = projector.first_steps(rng)?;
                    Ok((projector, thetas))
                },
                project,
            );
        }
    }
    Ok(())
}

/// The smallest and the largest of the projections that `cargo xtask compare` times.
pub fn peers_cases(criterion: &mut Criterion) {
    let mut group = Group::new(criterion, "case");
    for step in STEPS {
        let [small, _, large] = step.sizes;
        for case in step.cases {
            for (scale, size) in Scale::USUAL.into_iter().zip([small, large]) {
                group.time(
                    &format!("{}/{}/{}", step.name, case.name, scale.name()),
                    |rng| Ok((step.projector(size)?, (case.draw)(size, rng)?)),
                    |projector, theta| {
                        if step.starts_cold {
                            projector.forget();
                        }
                        project(projector, theta)
                    },
                );
            }
        }
    }
}

fn project(projector: &mut Projector, theta: &[f64]) -> Result<()> {
    black_box(projector.project(theta)?);
    Ok(())
}
