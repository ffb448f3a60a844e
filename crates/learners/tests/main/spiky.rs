//! Long runs with large steps, in which played components now and then lose up to 1,000 nats at once,
//! as importance-weighted estimates do. This is what breaks Sinkhorn's method and its relatives.

use learners::polytopes::Project;

use crate::*;

fn run<P: Decompose + Membership + Project<Entropy> + Clone>(
    polytope: &P,
    form: Form,
    rounds: usize,
) {
    let (mut learner, rng) =
        (component_hedge(polytope.clone(), fixed(1.0).form(form)).unwrap(), &mut generator(1));
    let (mut losses, mut best) = (vec![0.0; polytope.dimension()], Vec::new());
    for round in 0..rounds {
        let chosen = learner.decide(rng).unwrap().components().to_vec();
        let vertex = Mixture::from_weights(vec![(1.0, chosen.clone())]).marginals(losses.len());
        assert!(polytope.contains(&vertex, 0.0), "round {round}: {chosen:?}");
        losses.fill_with(|| rng.random());
        if round % 1000 == 0 {
            best = polytope.argmin(&losses).unwrap();
        }
        best.iter().for_each(|&i| losses[i] *= 0.5);
        if rng.random_ratio(1, 10) {
            (0..3).for_each(|_| {
                losses[chosen[rng.random_range(0..chosen.len())]] += 1000f64.powf(rng.random())
            });
        }
        learner.update(&losses).unwrap_or_else(|error| panic!("round {round}: {error}"));
    }
}

fn run_all(rounds: usize) {
    let rng = &mut generator(2);
    let mut edges: Vec<_> = (1..50).map(|node| (node, rng.random_range(0..node))).collect();
    edges.extend((49..150).map(|_| (rng.random_range(0..50), rng.random_range(0..50))));
    for form in [Form::Active, Form::Lazy] {
        run(&Assignments::new(20, 20).unwrap(), form, rounds);
        run(&Assignments::new(10, 40).unwrap(), form, rounds);
        run(&SpanningTrees::from_edges(50, &edges).unwrap(), form, rounds);
    }
}

#[test]
fn a_short_run() {
    run_all(5000);
}

#[test]
#[ignore = "takes about a minute; CI runs it"]
fn a_long_run() {
    run_all(100_000);
}
