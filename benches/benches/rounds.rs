//! Projections and whole rounds. Each cycles through many inputs, so that no branch can be learned.

use arena::{Feedback, Name, Player, Settings, Structure};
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

/// A decision and its feedback, on uniform losses.
fn round(
    c: &mut Criterion,
    name: Name,
    feedback: Feedback,
    label: &str,
    structure: impl Into<Structure>,
) {
    let (structure, mut game) = (structure.into(), None);
    let settings = Settings { feedback, range: Some(0.0..=1.0), ..Settings::default() };
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    c.bench_function(&format!("round/{name}/{}/{label}", feedback.as_str()), |b| {
        // Set up only what the filter lets run.
        let (player, inputs) = game.get_or_insert_with(|| {
            (name.build(&structure, &settings).unwrap(), uniform_vectors(structure.dimension()))
        });
        let mut seen = Vec::new();
        b.iter(|| {
            let (decision, losses) =
                (player.decide(&mut rng).unwrap(), &inputs[rng.random_range(0..inputs.len())]);
            seen.clear();
            seen.extend(decision.components().iter().map(|&i| losses[i]));
            match player {
                Player::Full(learner) => learner.update(losses).unwrap(),
                Player::Semi(learner) => learner.observe(decision, &seen).unwrap(),
                Player::Bandit(learner) => learner.observe(decision, seen.iter().sum()).unwrap(),
            }
        });
    });
}

/// A random tree, and random edges up to three for each node.
fn trees(nodes: usize) -> SpanningTrees {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
    let mut edges: Vec<_> = (1..nodes).map(|node| (node, rng.random_range(0..node))).collect();
    edges.extend(
        (nodes - 1..3 * nodes).map(|_| (rng.random_range(0..nodes), rng.random_range(0..nodes))),
    );
    SpanningTrees::from_edges(nodes, &edges).unwrap()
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
    }
    let mut structures: Vec<(String, Structure)> = Vec::new();
    for d in [100, 1_000_000] {
        structures.push((format!("experts-{d}"), Simplex::new(d).unwrap().into()));
        structures.push((format!("m-set-{d}"), MSet::exactly(d, d / 10).unwrap().into()));
    }
    structures.extend([10, 100].map(|side| (format!("grid-{side}"), grid(side, false).into())));
    structures
        .extend([10, 100].map(|side| (format!("cyclic-grid-{side}"), grid(side, true).into())));
    structures.extend(
        [20, 100].map(|n| (format!("assignment-{n}"), Assignments::new(n, n).unwrap().into())),
    );
    structures.extend([50, 200].map(|nodes| (format!("tree-{nodes}"), trees(nodes).into())));
    for (label, structure) in &structures {
        round(c, Name::ComponentHedge, Feedback::Full, label, structure.clone());
        round(c, Name::Auto, Feedback::Full, label, structure.clone());
        round(c, Name::Exp3, Feedback::Semi, label, structure.clone());
        round(c, Name::Auto, Feedback::Semi, label, structure.clone());
    }
    round(c, Name::Exp2, Feedback::Bandit, "m-set-100", MSet::exactly(100, 10).unwrap());
    for n in [20, 100] {
        let (mut pca, inputs) = (OnlinePca::new(n, 2).unwrap(), uniform_vectors(n));
        let mut inputs = inputs.iter().cycle();
        c.bench_function(&format!("round/pca/{n}"), |b| {
            b.iter(|| pca.update(inputs.next().unwrap()).unwrap())
        });
    }
}

criterion_group!(benches, benchmarks);
criterion_main!(benches);
