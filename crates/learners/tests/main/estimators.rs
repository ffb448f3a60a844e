//! Each estimator's mean, summed exactly over all the concepts that can be drawn.

use learners::Explore;
use learners::estimators::*;
use learners::nalgebra::DMatrix;
use learners::polytopes::Project;

use crate::*;

/// A mixture away from the center, and some losses.
fn setting<P: Decompose + Project<Entropy> + Clone>(polytope: &P) -> (Mixture, Vec<f64>) {
    let (mut rng, mut learner) =
        (generator(1), component_hedge(polytope.clone(), fixed(2.0)).unwrap());
    let mut random = || (0..polytope.dimension()).map(|_| rng.random()).collect::<Vec<f64>>();
    learner.update(&random()).unwrap();
    (polytope.decompose(learner.weights()).unwrap(), random())
}

fn mean(
    mixture: &Mixture,
    d: usize,
    mut estimate: impl FnMut(Decision, &mut Vec<(usize, f64)>),
) -> Vec<f64> {
    let mut mean = vec![0.0; d];
    for (probability, concept) in &mixture.terms {
        let mut pairs = Vec::new();
        estimate(Decision::new(concept.clone(), &mixture.marginals(d)).unwrap(), &mut pairs);
        pairs.iter().for_each(|&(i, loss)| mean[i] += probability * loss);
    }
    mean
}

fn check<P: Decompose + Project<Entropy> + Clone>(polytope: P) {
    let ((mixture, losses), d) = (setting(&polytope), polytope.dimension());
    let marginals = mixture.marginals(d);
    let shrunk = |factor: &dyn Fn(f64) -> f64| -> Vec<f64> {
        marginals
            .iter()
            .zip(&losses)
            .map(|(&p, loss)| if p > 0.0 { factor(p) * loss } else { 0.0 })
            .collect()
    };
    for gamma in [0.0, 0.1] {
        let mut estimator = ImportanceWeights::implicit(gamma).unwrap();
        let mean = mean(&mixture, d, |decision, pairs| {
            estimator.estimate(&decision, &seen(&decision, &losses), pairs).unwrap()
        });
        assert_close(&mean, &shrunk(&|p| p / (p + gamma)), 1e-12);
    }

    // With a cap of 3, every pair of redraws.
    let resampled = mean(&mixture, d, |decision, pairs| {
        for ((p, first), (q, second)) in
            mixture.terms.iter().flat_map(|a| mixture.terms.iter().map(move |b| (a, b)))
        {
            let (mut script, mut counted) = (vec![second.clone(), first.clone()], Vec::new());
            let mut estimator =
                GeometricResampling { cap: 3, redraw: || Ok(script.pop().unwrap()) };
            estimator.estimate(&decision, &seen(&decision, &losses), &mut counted).unwrap();
            pairs.extend(counted.iter().map(|&(i, loss)| (i, p * q * loss)));
        }
    });
    assert_close(&resampled, &shrunk(&|p| 1.0 - (1.0 - p).powi(3)), 1e-12);

    let mut estimator = LeastSquares::new(&second_moments(&mixture, d)).unwrap();
    let fitted = mean(&mixture, d, |decision, pairs| {
        estimator.estimate(&decision, &seen(&decision, &losses).iter().sum(), pairs).unwrap();
    });
    for (_, concept) in mixture.terms.iter().filter(|term| term.0 > 1e-6) {
        assert_close(&[concept.iter().map(|&i| fitted[i] - losses[i]).sum()], &[0.0], 1e-6);
    }
}

fn second_moments(mixture: &Mixture, d: usize) -> DMatrix<f64> {
    let mut moments = DMatrix::zeros(d, d);
    for (probability, concept) in &mixture.terms {
        for &i in concept {
            for &j in concept {
                moments[(i, j)] += probability;
            }
        }
    }
    moments
}

#[test]
fn means_are_as_their_theorems_say() {
    let sets = MSet::exactly(6, 3).unwrap();
    check(Simplex::new(5).unwrap());
    check(sets);
    check(MSet::at_most(6, 3).unwrap());
    check(shortcuts());
    check(grid(3, true));
    check(Assignments::new(3, 4).unwrap());
    check(SpanningTrees::from_edges(4, &[(0, 1), (1, 2), (2, 3), (3, 0), (0, 2), (0, 2)]).unwrap());
    check(ByConstraints::new(sets, [Constraint::equal((0..6).map(|i| (i, 1.0)), 3.0)]).unwrap());
}

#[test]
fn with_cycles_the_learner_divides_by_the_flow() {
    let (paths, mut rng) = (grid(3, true), generator(2));
    let options = fixed(0.1).range(0.0..=1.0).prior([0.5; 24]);
    let (mut learner, full) =
        (exp3(paths.clone(), options.clone()).unwrap(), component_hedge(paths, options).unwrap());
    let mut circulating = false;
    for _ in 0..50 {
        let (decision, mut pairs) = (learner.decide(&mut rng).unwrap(), Vec::new());
        ImportanceWeights::default()
            .estimate(&decision, &seen(&decision, &[1.0; 24]), &mut pairs)
            .unwrap();
        for ((edge, estimate), p) in pairs.into_iter().zip(decision.probabilities().unwrap()) {
            assert_close(&[1.0 / estimate], &[full.weights()[edge]], 1e-8);
            circulating |= 1.0 / estimate > p + 0.1;
        }
    }
    assert!(circulating);
}

/// The concepts of a trellis, each weighted by e to the sum of its branches' log weights.
fn spelled(
    trellis: &learners::decompose::Trellis,
    logs: &[f64],
    node: usize,
) -> Vec<(f64, Vec<usize>)> {
    if node == trellis.last() {
        return vec![(1.0, vec![])];
    }
    let onward = |k: usize| {
        let branch = trellis.branches()[k];
        spelled(trellis, logs, branch.head).into_iter().map(move |(p, rest)| {
            (p * logs[k].exp(), [Vec::from_iter(branch.component), rest].concat())
        })
    };
    trellis.leaving(node).flat_map(onward).collect()
}

#[test]
fn exploration_has_the_leverage_that_it_claims_and_it_is_near_the_rank() {
    fn check(polytope: impl Explore, slack: f64) {
        let (trellis, d) = (polytope.trellis().unwrap(), polytope.dimension());
        let exploration = polytope.exploration(&trellis).unwrap();
        let mixture = Mixture::from_weights(spelled(&trellis, &exploration.log_weights, 0));
        let mut estimator = LeastSquares::new(&second_moments(&mixture, d)).unwrap();
        let mut leverage = |concept: &Vec<usize>| {
            let mut pairs = Vec::new();
            estimator
                .estimate(&Decision::without_probabilities(concept.clone()), &1.0, &mut pairs)
                .unwrap();
            concept.iter().map(|&i| pairs[i].1).sum::<f64>()
        };
        let greatest = mixture.terms.iter().map(|term| leverage(&term.1)).fold(0.0, f64::max);
        assert_close(&[greatest], &[exploration.leverage], 1e-8);
        assert!(greatest <= slack * estimator.rank() as f64, "{greatest}");
    }
    check(Simplex::new(4).unwrap(), 1.0001);
    check(MSet::exactly(7, 3).unwrap(), 1.0001);
    check(MSet::at_most(7, 3).unwrap(), 1.2);
    check(
        Explicit::new(4, vec![vec![0, 1], vec![0], vec![1], vec![], vec![0, 1, 2], vec![3]])
            .unwrap(),
        1.05,
    );
    check(shortcuts(), 1.02);
    // Uniform over the paths would take the direct edge once in 1,025 times.
    let chain: Vec<_> = (0..20).map(|k| (k / 2, k / 2 + 1)).chain([(0, 10)]).collect();
    check(Paths::from_edges(&chain, 0, 10).unwrap(), 1.02);
}
