//! Projections and whole rounds. Each cycles through many inputs, so that no branch can be learned.

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use learners::bregman::{Separable, vector};
use learners::polytopes::{Project, Workspace};
use learners::prelude::*;
use rand::RngExt;

fn uniform_vectors(d: usize) -> Vec<Vec<f64>> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let count = (2_000_000 / d).clamp(4, 1024);
    (0..count).map(|_| (0..d).map(|_| rng.random()).collect()).collect()
}

fn grid(side: usize, two_way: bool) -> Paths {
    let nodes = side * side;
    let right = (0..nodes).filter(|v| v % side < side - 1).map(|v| (v, v + 1));
    let mut edges: Vec<_> = right.chain((side..nodes).map(|v| (v - side, v))).collect();
    if two_way {
        edges.extend(edges.clone().into_iter().map(|(tail, head)| (head, tail)));
    }
    Paths::from_edges(&edges, 0, nodes - 1).unwrap()
}

fn projection<R: Separable>(c: &mut Criterion, name: &str, r: R, set: impl Polytope + Project<R>) {
    let d = set.dimension();
    let (inputs, mut workspace) = (uniform_vectors(d), Workspace::default());
    let (mut inputs, mut theta, mut w) = (inputs.iter().cycle(), vec![0.0; d], vec![0.0; d]);
    c.bench_function(&format!("project/{name}/{d}"), |b| {
        b.iter(|| {
            theta.copy_from_slice(inputs.next().unwrap());
            set.project(&r, &mut theta, &mut w, &mut workspace).unwrap()
        });
    });
}

fn round<P: Decompose + Project<Entropy>>(c: &mut Criterion, name: &str, polytope: P) {
    let inputs = uniform_vectors(polytope.dimension());
    let mut learner = component_hedge(polytope, Options::default()).unwrap();
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    c.bench_function(&format!("component-hedge/{name}"), |b| {
        b.iter(|| {
            black_box(learner.decide(&mut rng).unwrap());
            learner.update(&inputs[rng.random_range(0..inputs.len())]).unwrap();
        });
    });
}

fn benchmarks(c: &mut Criterion) {
    let mut x = uniform_vectors(1000).swap_remove(0);
    c.bench_function("exp-and-ln/1000", |b| {
        b.iter(|| {
            vector::exp(&mut x);
            vector::ln(&mut x);
        });
    });
    for d in [100, 10_000, 1_000_000] {
        let (simplex, sets) = (Simplex::new(d).unwrap(), MSet::exactly(d, d / 10).unwrap());
        projection(c, "simplex/euclidean", Euclidean, simplex);
        projection(c, "simplex/entropy", Entropy, simplex);
        projection(c, "m-set/euclidean", Euclidean, sets);
        round(c, &format!("experts/{d}"), simplex);
        round(c, &format!("m-set/{d}"), sets);
    }
    for side in [10, 30, 100] {
        round(c, &format!("grid/{side}"), grid(side, false));
        round(c, &format!("cyclic-grid/{side}"), grid(side, true));
    }
}

criterion_group!(benches, benchmarks);
criterion_main!(benches);
