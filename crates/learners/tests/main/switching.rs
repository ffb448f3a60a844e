//! Long runs in which the best route keeps changing, which is what breaks a flow solver.

use crate::*;

fn run(two_way: bool, options: &Options, rounds: usize) {
    let (paths, mut rng) = (grid(10, two_way), generator(5));
    let mut learner = component_hedge(paths.clone(), options.clone()).unwrap();
    let (mut losses, mut best) = (vec![0.0; paths.dimension()], Vec::new());
    for round in 0..rounds {
        losses.fill_with(|| rng.random());
        if round == 0 || rng.random_ratio(1, 700) {
            best = paths.argmin(&losses).unwrap();
        }
        best.iter().for_each(|&edge| losses[edge] *= 0.2);
        learner.update(&losses).unwrap_or_else(|error| panic!("round {round}: {error}"));
        assert!(paths.contains(learner.weights(), 1e-9));
        assert!(learner.decide(&mut rng).unwrap().components().len() >= 18);
    }
}

#[test]
fn a_grid_always_converges() {
    run(false, &Options::default(), 100_000);
    run(false, &fixed(1.0), 100_000);
    run(false, &fixed(300.0), 3000);
}

#[test]
fn a_grid_with_cycles_always_converges() {
    run(true, &Options::default(), 100_000);
    run(true, &fixed(1.0), 100_000);
    run(true, &fixed(300.0).form(Form::Lazy), 3000);
}
