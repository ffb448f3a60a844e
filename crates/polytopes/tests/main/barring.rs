//! Barring components, against a search through all concepts.

use polytopes::bregman::Euclidean;
use polytopes::{
    Assignments, ByOracle, Error, Explicit, MSet, Paths, Polytope, Project, SpanningTrees,
    Workspace,
};
use proptest::collection::vec;
use proptest::prelude::*;

const D: usize = 9;
const EDGES: [(usize, usize); D] =
    [(0, 1), (1, 2), (2, 3), (3, 4), (0, 4), (0, 2), (2, 4), (1, 3), (1, 4)];

/// A set is a concept if the oracle finds it when only its own components are cheap.
fn concepts(polytope: &dyn Polytope) -> Vec<Vec<usize>> {
    let mut found = Vec::new();
    for set in 0..1 << D {
        let cost: Vec<f64> = (0..D).map(|i| if set >> i & 1 == 1 { -1.0 } else { 1.0 }).collect();
        found.push(polytope.argmin(&cost).unwrap());
    }
    found
}

fn polytopes() -> Vec<Box<dyn Polytope>> {
    let routes = Paths::from_edges(&EDGES, 0, 4).unwrap();
    let pairs = Assignments::new(3, 3).unwrap();
    vec![
        Box::new(MSet::exactly(D, 4).unwrap()),
        Box::new(MSet::at_most(D, 4).unwrap()),
        Box::new(SpanningTrees::from_edges(5, &EDGES).unwrap()),
        // As lists they have only the default, for which one penalty is not enough.
        Box::new(Explicit::new(D, concepts(&routes)).unwrap()),
        Box::new(Explicit::new(D, concepts(&pairs)).unwrap()),
        Box::new(routes),
        Box::new(pairs),
    ]
}

proptest! {
    #![proptest_config(strategies::config(64))]

    #[test]
    fn the_answer_is_the_cheapest_open_concept(
        grades in vec(-8..8, D),
        offset in prop::sample::select(vec![0.0, 100.0, -100.0, 1e13]),
        unit in prop::sample::select(vec![1.0, 2f64.powi(-600)]),
        barred in vec(0..D, 1..5),
    ) {
        let mut cost: Vec<f64> = grades.iter().map(|&grade| unit * (offset + f64::from(grade))).collect();
        for &i in &barred {
            cost[i] = f64::NAN;
        }
        let total = |concept: &Vec<usize>| concept.iter().map(|&i| cost[i]).sum::<f64>();
        for polytope in polytopes() {
            let least = concepts(&*polytope).iter().map(total).filter(|sum| !sum.is_nan()).reduce(f64::min);
            match polytope.argmin_without(&cost, &barred) {
                Ok(concept) => prop_assert_eq!(Some(total(&concept)), least),
                Err(error) => prop_assert!(matches!(error, Error::Barred) && least.is_none()),
            }
        }
    }
}

#[test]
fn an_oracle_alone_projects_on_what_is_open() {
    let pairs = ByOracle::new(MSet::exactly(4, 2).unwrap()).unwrap();
    let mut w = [0.0; 4];
    let mut workspace = Workspace::default();
    pairs.project(&Euclidean, &mut [9.0, 0.0, 0.0, 0.0], &mut w, &mut workspace).unwrap();
    pairs
        .project(&Euclidean, &mut [f64::NEG_INFINITY, 9.0, 0.0, 0.0], &mut w, &mut workspace)
        .unwrap();
    assert_eq!(w[0], 0.0);
    assert!((w[1] - 1.0).abs() < 1e-12 && (w[2] - 0.5).abs() < 1e-12, "{w:?}");
}
