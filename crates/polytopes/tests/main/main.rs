//! The polytopes against certified answers, slow twins and their optimality conditions.
#![cfg(feature = "default")]

mod adapters;
mod assignments;
mod barring;
mod containers;
mod large;
mod m_sets;
mod offsets;
mod paths;
mod reference;
mod shrinking;
mod trees;

use polytopes::bregman::{Regularizer, Separable, vector::dot};
use polytopes::{Membership, Polytope, Project, Workspace};
use proptest::prelude::*;
use strategies::{Case, config, duals, losses};

/// From dual values that need no special start to those that have lost half their digits.
const SCALES: [f64; 5] = [1.0, 30.0, 2e3, 1e5, 1e9];

/// The dual left behind, and the weights.
fn project<R>(set: &impl Project<R>, r: &R, theta: &[f64]) -> (Vec<f64>, Vec<f64>) {
    let (mut dual, mut w) = (theta.to_vec(), vec![0.0; theta.len()]);
    let result = set.project(r, &mut dual, &mut w, &mut Workspace::default());
    result.unwrap_or_else(|error| panic!("{error}, projecting {theta:?}"));
    (dual, w)
}

#[track_caller]
fn assert_close(got: &[f64], want: &[f64], tolerance: f64) {
    let close = got.iter().zip(want).all(|(got, want)| (got - want).abs() <= tolerance);
    assert!(close && got.len() == want.len(), "{got:?} is not {want:?}");
}

/// Every subset of the components.
fn subsets(d: usize) -> impl Iterator<Item = Vec<usize>> {
    (0..1 << d).map(move |bits| (0..d).filter(|i| bits >> i & 1 == 1).collect())
}

/// Checks the oracle's answer, and which 0/1 vectors are members, against the list of all concepts.
fn assert_oracle(
    polytope: &(impl Polytope + Membership),
    is_concept: impl Fn(&[usize]) -> bool,
    cost: &[f64],
) {
    let best = polytope.argmin(cost).unwrap();
    assert!(is_concept(&best));
    for subset in subsets(cost.len()) {
        let vertex: Vec<f64> = (0..cost.len()).map(|i| subset.contains(&i).into()).collect();
        assert_eq!(polytope.contains(&vertex, 1e-9), is_concept(&subset), "{subset:?}");
        assert!(!is_concept(&subset) || cost_of(&subset, cost) >= cost_of(&best, cost) - 1e-12);
    }
}

fn cost_of(concept: &[usize], cost: &[f64]) -> f64 {
    concept.iter().map(|&i| cost[i]).sum()
}

/// Checks what defines a projection on a hull: it is inside, and no concept lies downhill from it.
fn assert_optimal<R: Separable>(
    polytope: &(impl Polytope + Membership + Project<R>),
    r: &R,
    theta: &[f64],
) {
    let (dual, w) = project(polytope, r, theta);
    assert!(polytope.contains(&w, 2e-9), "{w:?} from {theta:?}");
    assert_close(&dual.iter().map(|&dual| r.weight(dual)).collect::<Vec<_>>(), &w, 1e-12);
    let slope = |(dual, theta): (&f64, &f64)| if dual.is_finite() { dual - theta } else { 0.0 };
    let gradient: Vec<f64> = dual.iter().zip(theta).map(slope).collect();
    let gap = dot(&gradient, &w) - cost_of(&polytope.argmin(&gradient).unwrap(), &gradient);
    let scale = gradient.iter().fold(1.0, |most, g| g.abs().max(most));
    // Beside a huge dual value, the gradient itself is lost to rounding.
    let rounding = theta.iter().fold(0.0, |most, theta| (f64::EPSILON * theta.abs()).max(most));
    assert!(gap <= 1e-7 * scale + rounding, "a gap of {gap} at {w:?} from {theta:?}");
}

/// Checks D(u | v) ≥ D(u | w) + D(w | v), for w the projection of v and u any point inside. The
/// points come from two vectors of `fractions`, whose entries lie between 0 and 1.
fn assert_pythagorean<R: Separable>(set: &impl Project<R>, r: &R, fractions: &[Vec<f64>]) {
    let to_dual = |fractions: &[f64]| -> Vec<f64> {
        fractions.iter().map(|fraction| r.dual(0.01 + 1.5 * fraction)).collect()
    };
    let theta = to_dual(&fractions[0]);
    let v: Vec<f64> = theta.iter().map(|&theta| r.weight(theta)).collect();
    let (_, w) = project(set, r, &theta);
    let (_, u) = project(set, r, &to_dual(&fractions[1]));
    let divergence = |u: &[f64], w: &[f64]| r.divergence(u, w).unwrap();
    assert!(divergence(&u, &v) >= divergence(&u, &w) + divergence(&w, &v) - 1e-7);
}

/// Runs `$check` with `$r` bound to each regularizer.
#[macro_export]
macro_rules! for_each_regularizer {
    ($r:ident => $check:expr) => {{
        use polytopes::bregman::{Entropy, Euclidean, Tsallis};
        {
            let $r = &Euclidean;
            $check;
        }
        {
            let $r = &Entropy;
            $check;
        }
        {
            let $r = &Tsallis;
            $check;
        }
    }};
}
