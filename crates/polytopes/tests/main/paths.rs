use polytopes::bregman::{Entropy, Euclidean, Tsallis};
use polytopes::{Error, Paths, Size, petgraph};

use crate::*;

type Edges = Vec<(usize, usize)>;

/// A multigraph with a route from 0 to `nodes - 1`, and with loops and dead ends.
fn random_graph(rng: &mut Generator, nodes: usize, cycles: bool) -> (Edges, Paths) {
    loop {
        let count = rng.random_range(nodes..4 * nodes);
        let ends = (0..count).map(|_| (rng.random_range(0..nodes), rng.random_range(0..nodes)));
        let edges: Edges =
            ends.map(|(a, b)| if cycles { (a, b) } else { (a.min(b), a.max(b)) }).collect();
        if let Ok(paths) = Paths::from_edges(&edges, 0, nodes - 1) {
            return (edges, paths);
        }
    }
}

fn simple_paths(edges: &Edges, visited: &[usize], target: usize) -> Vec<Vec<usize>> {
    let here = *visited.last().unwrap();
    if here == target {
        return vec![vec![]];
    }
    let onward = edges.iter().enumerate().filter(|(_, e)| e.0 == here && !visited.contains(&e.1));
    let extend = |(edge, &(_, head)): (usize, &(usize, usize))| {
        let rests = simple_paths(edges, &[visited, &[head]].concat(), target);
        rests.into_iter().map(move |rest| [vec![edge], rest].concat())
    };
    onward.flat_map(extend).collect()
}

#[test]
fn the_oracle_and_the_size_match_enumeration() {
    let mut rng = generator(3);
    for case in 0..600 {
        let nodes = rng.random_range(2..8);
        let (edges, paths) = random_graph(&mut rng, nodes, case % 2 == 0);
        let mut cost = random_theta(&mut rng, edges.len(), 1.0);
        if !paths.is_hull() {
            cost.iter_mut().for_each(|cost| *cost = cost.max(0.0));
        }
        let (all, best) = (simple_paths(&edges, &[0], nodes - 1), paths.argmin(&cost).unwrap());
        assert!(all.contains(&best));
        assert!(all.iter().all(|path| cost_of(path, &cost) >= cost_of(&best, &cost) - 1e-12));
        assert!(all.iter().all(|path| match paths.size() {
            Size::Exactly(m) => path.len() == m,
            Size::AtMost(m) => path.len() <= m,
        }));
    }
}

#[test]
fn projections_on_acyclic_graphs_are_optimal_at_every_scale() {
    let mut rng = generator(4);
    for case in 0..1500 {
        let nodes = rng.random_range(2..40);
        let (edges, paths) = random_graph(&mut rng, nodes, false);
        let theta = random_theta(&mut rng, edges.len(), [1.0, 30.0, 2e3, 1e5, 1e9][case % 5]);
        for_each_regularizer!(r => {
            assert_optimal(&paths, r, &theta);
            assert_pythagorean(&paths, r, &mut rng);
        });
    }
}

#[test]
fn projections_with_cycles_differ_from_theta_by_potentials() {
    let mut rng = generator(5);
    for case in 0..1500 {
        let nodes = rng.random_range(3..30);
        let (edges, paths) = random_graph(&mut rng, nodes, true);
        let scale = [1.0, 30.0, 2e3, 1e5, 1e9][case % 5];
        let theta: Vec<f64> =
            random_theta(&mut rng, edges.len(), scale).iter().map(|t| -t.abs()).collect();
        let (dual, w) = project(&paths, &Entropy, &theta);
        assert!(paths.contains(&w, 2e-9));
        assert!(paths.contains(&project(&paths, &Euclidean, &theta).1, 2e-9));
        assert_pythagorean(&paths, &Entropy, &mut rng);

        let mut potential = vec![None; nodes];
        potential[0] = Some(0.0);
        for (edge, &(tail, head)) in (0..nodes).flat_map(|_| edges.iter().enumerate()) {
            if let (Some(y), true) = (potential[tail], dual[edge].is_finite()) {
                let implied: f64 = y - (dual[edge] - theta[edge]);
                assert!((*potential[head].get_or_insert(implied) - implied).abs() <= 1e-11 * scale);
            }
        }
    }
}

#[test]
fn a_workspace_from_elsewhere_changes_no_answer() {
    let (mut rng, mut workspace) = (generator(6), Workspace::default());
    for _ in 0..200 {
        let (edges, paths) = random_graph(&mut rng, 6, false);
        for trend in [0.0, 1.0, 50.0] {
            let theta = random_theta(&mut rng, edges.len(), 3.0);
            for_each_regularizer!(r => {
                let (mut dual, mut w) = (theta.clone(), theta.clone());
                workspace.set_trend(trend);
                paths.project(r, &mut dual, &mut w, &mut workspace).unwrap();
                assert_close(&w, &project(&paths, r, &theta).1, 1e-7);
            });
        }
    }
}

#[test]
fn extreme_values_and_zero_weights_are_handled() {
    let diamond = Paths::from_edges(&[(0, 1), (1, 3), (0, 2), (2, 3), (0, 3)], 0, 3).unwrap();
    for far in [-1e17, -1e300, f64::NEG_INFINITY] {
        let (_, w) =
            project(&diamond, &Entropy, &[0.0, far, 0.75f64.ln(), 0.75f64.ln(), 0.25f64.ln()]);
        assert_close(&w, &[0.0, 0.0, 0.75, 0.75, 0.25], 1e-8);
    }
    let (_, w) = project(&diamond, &Entropy, &[-1e300, -3e299, -2e300, 0.0, -1.5e300]);
    assert_close(&w, &[1.0, 1.0, 0.0, 0.0, 0.0], 1e-8);

    let zero = f64::NEG_INFINITY;
    let (mut theta, mut w) = ([0.0, zero, zero, 0.0, zero], [7.0; 5]);
    let refusal = diamond.project(&Entropy, &mut theta, &mut w, &mut Workspace::default());
    assert!(matches!(refusal, Err(Error::Infeasible)));
    assert_eq!((theta[0], w), (0.0, [7.0; 5]));
}

#[test]
fn what_cycles_rule_out_is_an_error() {
    let side_loop = Paths::from_edges(&[(0, 1), (1, 3), (1, 2), (2, 1)], 0, 3).unwrap();
    let negative = side_loop.argmin(&[1.0, 1.0, -1.0, 1.0]);
    assert!(matches!(negative, Err(Error::NegativeOnCycles { component: 2, .. })));
    let (w, workspace) = (&mut [0.0; 4], &mut Workspace::default());
    let runaway = side_loop.project(&Entropy, &mut [0.0, 0.0, 900.0, 900.0], w, workspace);
    assert!(matches!(runaway, Err(Error::Unbounded { .. })), "{runaway:?}");
    let missing = side_loop.project(&Tsallis, &mut [0.0; 4], w, workspace);
    assert!(matches!(missing, Err(Error::Unbounded { .. })), "{missing:?}");
}

#[test]
fn graphs_without_a_route_are_refused() {
    assert!(matches!(Paths::from_edges(&[(0, 1)], 0, 0), Err(Error::Empty(_))));
    assert!(matches!(Paths::from_edges(&[(1, 0)], 0, 1), Err(Error::Empty(_))));
    assert!(matches!(Paths::from_edges(&[(0, 1)], 0, usize::MAX), Err(Error::Empty(_))));
    assert!(Paths::from_edges(&[], 0, 1).is_err());
}

#[test]
fn a_long_petgraph_chain_answers_in_its_edge_indices() {
    let n = 100_000;
    let graph = petgraph::graph::DiGraph::<(), ()>::from_edges((0..n).rev().map(|i| (i, i + 1)));
    let chain = Paths::new(&graph, 0.into(), n.into()).unwrap();
    let theta = vec![-3.0; n as usize];
    assert!(chain.argmin(&theta).unwrap().into_iter().eq((0..n as usize).rev()));
    assert!(project(&chain, &Entropy, &theta).1.iter().all(|w| (w - 1.0).abs() < 1e-6));
}
