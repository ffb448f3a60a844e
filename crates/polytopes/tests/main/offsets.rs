//! If all concepts have one size, a number added to every cost must change nothing.

use polytopes::bregman::{Entropy, Euclidean, Tsallis};
use polytopes::nalgebra::DMatrix;
use polytopes::{
    Assignments, ByConstraints, ByOracle, CappedDensities, Constraint, Explicit, MSet, Paths,
    SpanningTrees,
};

use crate::*;

const COSTS: [f64; 6] = [1.0, 2.0, 3.0, 3.0, 1.0, 2.0];
/// At the last two, the costs' differences are in the last two bits.
const OFFSETS: [f64; 4] = [1e10, -1e10, 9e15, -9e15];
const TOLERANCE: f64 = 1e-14;

/// Two routes of two edges, and a third that shares an edge with each. The last edge is a dead end.
const LADDER: [(usize, usize); 6] = [(0, 1), (1, 3), (0, 2), (2, 3), (0, 1), (1, 4)];

/// The costs, turned by `round` places, plus `offset`.
fn costs(d: usize, round: usize, offset: f64) -> Vec<f64> {
    Vec::from_fn(d, |i| COSTS[(i + round) % 6] + offset)
}

/// The workspace is kept, since a warm start is where an offset does most harm.
fn check_projection<R: Separable>(set: &(impl Polytope + Project<R>), r: &R) {
    let d = set.dimension();
    for offset in OFFSETS {
        let mut workspace = Workspace::default();
        for round in [0, 0, 1, 1, 2] {
            let mut dual = costs(d, round, offset);
            let mut w = vec![0.0; d];
            workspace.set_trend(1.0);
            set.project(r, &mut dual, &mut w, &mut workspace).unwrap();
            assert_close(&w, &project(set, r, &costs(d, round, 0.0)).1, 1e-13);
            assert_close(&Vec::from_fn(d, |i| r.weight(dual[i])), &w, 1e-13);
        }
    }
}

fn check_oracle(set: &impl Polytope) {
    let d = set.dimension();
    for offset in OFFSETS {
        for round in 0..6 {
            let plain = costs(d, round, 0.0);
            let chosen = set.argmin(&costs(d, round, offset)).unwrap();
            assert_eq!(cost_of(&chosen, &plain), cost_of(&set.argmin(&plain).unwrap(), &plain));
        }
    }
}

fn check(set: &(impl Polytope + Project<Euclidean> + Project<Entropy> + Project<Tsallis>)) {
    check_oracle(set);
    for_each_regularizer!(r => check_projection(set, r));
}

#[test]
fn assignments() {
    for (slots, items) in [(2, 3), (3, 3), (4, 5)] {
        check(&Assignments::new(slots, items).unwrap().with_tolerance(TOLERANCE).unwrap());
    }
}

#[test]
fn m_sets_and_trees() {
    check(&MSet::exactly(6, 2).unwrap());
    let complete = [(0, 1), (1, 2), (2, 3), (3, 0), (0, 2), (1, 3)];
    check(&SpanningTrees::from_edges(4, &complete).unwrap());
}

#[test]
fn routes_of_equal_length() {
    let ladder = Paths::from_edges(&LADDER, 0, 3).unwrap().with_tolerance(TOLERANCE).unwrap();
    check(&ladder);
    // An edge that no route uses need not share the offset.
    let mut cost = vec![9e15 + 1.0, 9e15 + 2.0, 9e15 + 1.0, 9e15 + 3.0, 9e15 + 3.0, 0.0];
    assert_eq!(ladder.argmin(&cost).unwrap(), [0, 1]);
    let far = project(&ladder, &Entropy, &cost).1;
    for cost in &mut cost[..5] {
        *cost -= 9e15;
    }
    assert_close(&far, &project(&ladder, &Entropy, &cost).1, 1e-13);
}

#[test]
fn on_routes_of_different_lengths_the_offset_counts() {
    let triangle = Paths::from_edges(&[(0, 1), (1, 2), (0, 2)], 0, 2).unwrap();
    assert_eq!(triangle.argmin(&[1e10, 1e10, 1e10 + 5.0]).unwrap(), [2]);
    let (_, w) = project(&triangle, &Entropy, &[-1e10, -1e10, -1e10 - 5.0]);
    assert_close(&w, &[0.0, 0.0, 1.0], 1e-9);
}

#[test]
fn adapters() {
    let list = Explicit::new(6, subsets(6).filter(|subset| subset.len() == 3).collect()).unwrap();
    check_oracle(&list);
    check_projection(&ByOracle::new(list.clone()).unwrap(), &Euclidean);
    let total = Constraint::equal((0..6).map(|i| (i, 1.0)), 3.0);
    check(&ByConstraints::new(list, [total]).unwrap().with_tolerance(TOLERANCE).unwrap());
}

#[test]
fn density_matrices() {
    let set = CappedDensities::new(3, 1).unwrap();
    let mut plain = DMatrix::from_fn(3, 3, |i, j| COSTS[i + j]);
    let mut far = &plain + 1e10 * DMatrix::identity(3, 3);
    let difference = set.project(&mut far).unwrap() - set.project(&mut plain).unwrap();
    assert!(difference.amax() <= 1e-13, "{difference}");
}
