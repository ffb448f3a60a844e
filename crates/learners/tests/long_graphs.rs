//! Nothing recurses as deep as a graph is long, here or in a dependency. An overflow aborts the test.
#![cfg(feature = "default")]

use learners::prelude::*;

const NODES: usize = 200_000;
/// A recursion along the chain would have less than two bytes for each frame.
const STACK: usize = 256 << 10;

fn on_a_small_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(STACK).spawn(test).unwrap().join().unwrap();
}

fn chain() -> Vec<(usize, usize)> {
    (1..NODES).map(|node| (node - 1, node)).collect()
}

/// Goes through the oracle, the projection, membership, the sampler and the decomposition.
fn play<P>(polytope: P, size: usize)
where
    P: Decompose + Membership + learners::polytopes::Project<Entropy> + Clone,
{
    // The period divides the ring of pairs, or conjugate gradients would take a step for each slot.
    let losses: Vec<_> = (0..polytope.dimension()).map(|i| (i % 4) as f64).collect();
    assert_eq!(polytope.argmin(&losses).unwrap().len(), size);
    let options = Options::default().step(Step::Fixed(1e-5));
    let mut learner = component_hedge(polytope.clone(), options).unwrap();
    learner.update(&losses).unwrap();
    let decision = learner.decide(&mut Xoshiro256PlusPlus::seed_from_u64(0)).unwrap();
    assert_eq!(decision.components().len(), size);
    assert!(polytope.contains(&learner.marginals().unwrap(), 1e-6));
    let mut vertex = vec![0.0; losses.len()];
    decision.components().iter().for_each(|&i| vertex[i] = 1.0);
    polytope.decompose(&vertex).unwrap();
}

#[test]
fn a_long_route() {
    on_a_small_stack(|| {
        let routes = Paths::from_edges(&[chain(), vec![(0, 1)]].concat(), 0, NODES - 1).unwrap();
        let mut expanded = ExpandedHedge::new(&routes, Options::default()).unwrap();
        expanded.update(&vec![1.0; NODES]).unwrap();
        play(routes, NODES - 1);
    });
}

#[test]
fn a_long_route_with_a_long_cycle() {
    on_a_small_stack(|| {
        let edges = [chain(), vec![(NODES - 2, 1)]].concat();
        let routes = Paths::from_edges(&edges, 0, NODES - 1).unwrap();
        assert!(!routes.is_hull());
        play(routes, NODES - 1);
    });
}

#[test]
fn a_long_tree() {
    on_a_small_stack(|| {
        let edges = [chain(), vec![(0, 2)]].concat();
        play(SpanningTrees::from_edges(NODES, &edges).unwrap(), NODES - 1);
    });
}

#[test]
fn a_long_ring_of_pairs() {
    on_a_small_stack(|| {
        // Each slot takes its own item or the next, around a ring.
        let slots = NODES / 2;
        let pairs: Vec<_> = (0..slots).flat_map(|i| [(i, (i + 1) % slots), (i, i)]).collect();
        play(Assignments::from_pairs(slots, slots, &pairs).unwrap(), slots);
    });
}
