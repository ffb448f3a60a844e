//! The learners against certified runs, slow twins and their own guarantees.
#![cfg(feature = "default")]

mod auto;
mod changes;
mod combining;
mod descent;
mod estimators;
mod false_guarantees;
mod huge_steps;
mod partial;
mod pca;
mod pilot;
mod pitfalls;
mod rivals;
mod service;
mod spiky;
mod switching;
mod trajectories;

use learners::Error;
use learners::bregman::vector::{add_scaled, dot};
use learners::decompose::Mixture;
use learners::prelude::*;
use proptest::collection::vec;
use proptest::prelude::{Just, Strategy, prop_oneof, proptest};
use proptest::sample::select;
use rand::RngExt;
use strategies::config;

fn generator(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

fn fixed(step: f64) -> Options {
    Options::default().step(Step::Fixed(step))
}

#[track_caller]
fn assert_close(got: &[f64], want: &[f64], tolerance: f64) {
    let close = got.iter().zip(want).all(|(got, want)| (got - want).abs() <= tolerance);
    assert!(close && got.len() == want.len(), "{got:?} is not {want:?}");
}

/// The routes across a square grid, from corner to corner.
fn grid(side: usize, two_way: bool) -> Paths {
    let nodes = side * side;
    let right = (0..nodes).filter(|v| v % side < side - 1).map(|v| (v, v + 1));
    let mut edges: Vec<_> = right.chain((side..nodes).map(|v| (v - side, v))).collect();
    if two_way {
        edges.extend(edges.clone().into_iter().map(|(a, b)| (b, a)));
    }
    Paths::from_edges(&edges, 0, nodes - 1).unwrap()
}

/// Routes of one to five edges.
fn shortcuts() -> Paths {
    let edges: Vec<_> = (0..6).flat_map(|a| (a + 1..6).map(move |b| (a, b))).collect();
    Paths::from_edges(&edges, 0, 5).unwrap()
}

/// Plays the losses, checks the guarantee after every round, and returns the final regret.
fn regret_within_bound(
    learner: &mut impl FullInformation,
    polytope: &impl Polytope,
    losses: impl IntoIterator<Item = Vec<f64>>,
) -> f64 {
    let mut totals = vec![0.0; polytope.dimension()];
    let mut loss = 0.0;
    let mut size = 0.0;
    let mut regret = 0.0;
    for (round, losses) in losses.into_iter().enumerate() {
        loss += dot(&learner.marginals().unwrap(), &losses);
        size += losses.iter().map(|loss| loss.abs()).sum::<f64>();
        learner.update(&losses).unwrap();
        add_scaled(&mut totals, 1.0, &losses);
        regret = loss - polytope.argmin(&totals).unwrap().iter().map(|&i| totals[i]).sum::<f64>();
        let bound = learner.guarantee().bound().unwrap();
        assert!(
            bound.is_finite() && regret <= bound + 1e-8 * size,
            "{regret} > {bound} in round {round}"
        );
    }
    regret
}

/// Rounds of `d` losses between `low` and 1: noise, streaks, spikes and silence.
fn awkward_losses(d: usize, low: f64) -> impl Strategy<Value = Vec<Vec<f64>>> {
    let round = vec(prop_oneof![Just(1.0), low..1.0], d);
    let streak = (round, select(&[1.0, 1.0, 0.1, 1e-6, 0.0][..]), select(&[1, 1, 1, 25][..]));
    vec(streak, 1..20).prop_map(|streaks| {
        let mut rounds = Vec::new();
        for (losses, scale, length) in streaks {
            let scaled: Vec<f64> = losses.iter().map(|loss| scale * loss).collect();
            rounds.extend(std::iter::repeat_n(scaled, length));
        }
        rounds
    })
}

/// The chosen components' entries.
fn seen(decision: &Decision, losses: &[f64]) -> Vec<f64> {
    decision.components().iter().map(|&i| losses[i]).collect()
}

/// How often each component comes in so many draws.
fn rates(
    learner: &mut (impl Learner + ?Sized),
    d: usize,
    draws: usize,
    rng: &mut Xoshiro256PlusPlus,
) -> Vec<f64> {
    let draws = (0..draws).map(|_| (1.0, learner.decide(rng).unwrap().components().to_vec()));
    Mixture::from_weights(draws.collect()).marginals(d)
}
