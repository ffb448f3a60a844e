use polytopes::bregman::{Entropy, Euclidean, Tsallis};
use polytopes::{Error, Paths, Size, Termination, petgraph};
use strategies::{Cycles, Numbers, Routes, routes};

use crate::*;

type Edges = Vec<(usize, usize)>;

pub fn build(routes: &Routes) -> Paths {
    Paths::from_edges(&routes.edges, 0, routes.target).unwrap()
}

fn any_routes(most_nodes: usize, numbers: Numbers) -> impl Strategy<Value = Case<Routes>> {
    prop_oneof![
        routes(most_nodes, Cycles::Never, numbers.clone()),
        routes(most_nodes, Cycles::Allowed, numbers),
    ]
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

proptest! {
    #![proptest_config(config(1500))]

    #[test]
    fn projections_on_acyclic_graphs_are_optimal_at_every_scale(
        case in routes(40, Cycles::Never, duals(1, &SCALES)),
    ) {
        let paths = build(&case.structure);
        for_each_regularizer!(r => assert_optimal(&paths, r, &case.vectors[0]));
    }

    #[test]
    fn projections_with_cycles_differ_from_theta_by_potentials(
        case in routes(30, Cycles::Allowed, duals(1, &SCALES)),
    ) {
        let paths = build(&case.structure);
        let theta: Vec<f64> = case.vectors[0].iter().map(|theta| -theta.abs()).collect();
        let (dual, w) = project(&paths, &Entropy, &theta);
        prop_assert!(paths.contains(&w, 2e-9));
        prop_assert!(paths.contains(&project(&paths, &Euclidean, &theta).1, 2e-9));

        let Routes { nodes, edges, .. } = case.structure;
        let scale = theta.iter().fold(1.0, |most, theta| theta.abs().max(most));
        let mut potential = vec![None; nodes];
        potential[0] = Some(0.0);
        for (edge, &(tail, head)) in (0..nodes).flat_map(|_| edges.iter().enumerate()) {
            if let (Some(y), true) = (potential[tail], dual[edge].is_finite()) {
                let implied: f64 = y - (dual[edge] - theta[edge]);
                let known = *potential[head].get_or_insert(implied);
                prop_assert!((known - implied).abs() <= 1e-11 * scale);
            }
        }
    }
}

proptest! {
    #![proptest_config(config(600))]

    #[test]
    fn the_oracle_and_the_size_match_enumeration(case in any_routes(7, duals(1, &[1.0]))) {
        let paths = build(&case.structure);
        let least = if paths.is_hull() { f64::MIN } else { 0.0 };
        let cost: Vec<f64> = case.vectors[0].iter().map(|cost| cost.max(least)).collect();
        let best = paths.argmin(&cost)?;
        let all = simple_paths(&case.structure.edges, &[0], case.structure.target);
        prop_assert!(all.contains(&best));
        for path in all {
            prop_assert!(cost_of(&path, &cost) >= cost_of(&best, &cost) - 1e-12);
            match paths.size() {
                Size::Exactly(m) => prop_assert_eq!(path.len(), m),
                Size::AtMost(m) => prop_assert!(path.len() <= m),
            }
        }
    }

    #[test]
    fn projections_are_pythagorean(case in any_routes(30, losses(2..=2))) {
        let paths = build(&case.structure);
        if paths.is_hull() {
            for_each_regularizer!(r => assert_pythagorean(&paths, r, &case.vectors));
        } else {
            assert_pythagorean(&paths, &Entropy, &case.vectors);
        }
    }

    #[test]
    fn a_workspace_from_elsewhere_changes_no_answer(
        cases in prop::collection::vec(routes(6, Cycles::Never, duals(3, &[3.0])), 2),
    ) {
        let mut workspace = Workspace::default();
        for case in cases {
            let paths = build(&case.structure);
            for (theta, trend) in case.vectors.iter().zip([0.0, 1.0, 50.0]) {
                for_each_regularizer!(r => {
                    let mut w = vec![0.0; theta.len()];
                    workspace.set_trend(trend);
                    paths.project(r, &mut theta.clone(), &mut w, &mut workspace)?;
                    assert_close(&w, &project(&paths, r, theta).1, 1e-7);
                });
            }
        }
    }
}

#[test]
fn a_solver_that_gives_up_says_why() {
    /// Entropy with a slope that is a constant factor off.
    struct WrongSlope(f64);

    impl Separable for WrongSlope {
        fn term(&self, w: f64) -> f64 {
            Entropy.term(w)
        }
        fn dual(&self, w: f64) -> f64 {
            Entropy.dual(w)
        }
        fn weight(&self, theta: f64) -> f64 {
            Entropy.weight(theta)
        }
        fn slope(&self, w: f64) -> f64 {
            self.0 * w
        }
    }

    let parallel = Paths::from_edges(&[(0, 1); 3], 0, 1).unwrap();
    // Steps that are far too short never arrive, and a negative Hessian has no factor.
    for (factor, expected) in [(1e6, Termination::IterationLimit), (-1.0, Termination::Stalled)] {
        let mut theta = [0.0; 3];
        let mut w = [7.0; 3];
        let workspace = &mut Workspace::default();
        let result = parallel.project(&WrongSlope(factor), &mut theta, &mut w, workspace);
        std::assert_matches!(result, Err(Error::NotConverged { reason, .. }) if reason == expected);
        assert_eq!((theta, w), ([0.0; 3], [7.0; 3]));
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
