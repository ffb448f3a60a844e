//! Faults that are common in online learning code, each as a small case.

use std::iter::repeat_n;

use learners::Comparator;

use crate::*;

#[test]
fn defaults_learn() {
    let two = Simplex::new(2).unwrap();
    let losses = || repeat_n(vec![0.0, 1.0], 10_000);
    let default = Options::default;
    assert!(regret_within_bound(&mut hedge(2, default()).unwrap(), &two, losses()) < 5.0);
    assert!(
        regret_within_bound(&mut gradient_descent(two, default()).unwrap(), &two, losses()) < 5.0
    );
    let mut tsallis = regularized_leader(Tsallis, two, default()).unwrap();
    assert!(regret_within_bound(&mut tsallis, &two, losses()) < 5.0);
}

#[test]
fn weights_neither_overflow_nor_underflow() {
    for form in [Form::Active, Form::Lazy] {
        let mut learner = hedge(2, fixed(1.0).form(form)).unwrap();
        for losses in repeat_n([0.0, 1.0], 2000).chain(repeat_n([1.0, 0.0], 2000)) {
            learner.update(&losses).unwrap();
        }
        assert_close(learner.weights(), &[0.5, 0.5], 1e-10);
        learner.update(&[5000.0, 5001.0]).unwrap();
        assert_close(learner.weights(), &[0.731059, 0.268941], 1e-6);
    }
}

#[test]
fn a_bad_value_is_named_and_changes_nothing() {
    fn check(mut learner: impl FullInformation + Clone) {
        let losses: Vec<f64> = (0..24).map(|i| f64::from(i % 5)).collect();
        learner.update(&losses).unwrap();
        let mut untouched = learner.clone();
        for (bad, message) in [
            (f64::NAN, "component 7 is NaN"),
            (f64::INFINITY, "component 7 is inf"),
            (-1.0, "component 7 is -1.0, but a graph with cycles"),
            (f64::MAX, ""),
        ] {
            let mut spoiled = losses.clone();
            spoiled[7] = bad;
            assert!(learner.update(&spoiled).unwrap_err().to_string().starts_with(message));
        }
        assert!(matches!(learner.update(&losses[1..]), Err(Error::Input(_))));
        learner.update(&losses).and(untouched.update(&losses)).unwrap();
        assert_eq!(learner.marginals(), untouched.marginals());
        assert_eq!(learner.guarantee(), untouched.guarantee());
    }
    check(component_hedge(grid(3, true), Options::default()).unwrap());
    check(gradient_descent(grid(3, true), Options::default()).unwrap());
    check(Leader::new(grid(3, true)).unwrap());
    for probability in [0.0, 7.0, f64::NAN] {
        let error = Decision::new(vec![1], &[0.5, probability]).unwrap_err();
        assert!(error.to_string().starts_with("component 1 "));
    }
}

#[test]
fn extreme_priors_work_or_are_refused() {
    let with = |prior: &[f64]| hedge(prior.len(), Options::default().prior(prior));
    assert_close(with(&[f64::MAX; 2]).unwrap().weights(), &[0.5, 0.5], 1e-15);
    assert!(with(&[0.0, 0.0]).is_err() && with(&[1.0, -1.0]).is_err());

    let mut learner = with(&[1.0, 0.0, 1.0]).unwrap();
    (0..50).for_each(|_| learner.update(&[2.0, 0.0, 1.0]).unwrap());
    assert_close(learner.weights(), &[0.0, 0.0, 1.0], 1e-9);
    let Guarantee::Proved(bound) = learner.guarantee() else { panic!("no bound") };
    assert!(bound.comparator == Comparator::WithinPrior && bound.regret < 5.0);
}

#[test]
fn degenerate_problems_keep_their_start() {
    fn check<P>(polytope: P, losses: &[f64])
    where
        P: Decompose + learners::polytopes::Project<Entropy> + Clone,
    {
        for step in [Step::SelfTuning, Step::Anytime, Step::Horizon(9), Step::SmallLoss(0.0)] {
            let options = Options::default().step(step).range(0.0..=9.0);
            let mut learner = component_hedge(polytope.clone(), options).unwrap();
            let start = learner.weights().to_vec();
            let regret = regret_within_bound(&mut learner, &polytope, repeat_n(losses.to_vec(), 9));
            assert!(regret.abs() < 1e-6);
            assert_close(learner.weights(), &start, 1e-8);
        }
    }
    check(Simplex::new(3).unwrap(), &[7.0; 3]);
    check(Simplex::new(1).unwrap(), &[7.0]);
    check(MSet::exactly(3, 3).unwrap(), &[1.0, 2.0, 3.0]);
    check(Paths::from_edges(&[(0, 1), (1, 2), (1, 5)], 0, 2).unwrap(), &[1.0, 2.0, 3.0]);
    check(grid(3, false), &[0.1; 12]);
    check(shortcuts(), &[0.0; 15]);
}

#[test]
fn an_outlier_is_refused() {
    let mut learner = hedge(2, Options::default().range(0.0..=200.0)).unwrap();
    let refusal = learner.update(&[50.0, 30_000.0]);
    assert!(matches!(refusal, Err(Error::OutOfRange { component: 1, value: 30_000.0, .. })));
}

#[test]
fn the_bound_holds_for_negative_losses() {
    let polytope = MSet::at_most(36, 5).unwrap();
    let mut learner = component_hedge(polytope, Options::default()).unwrap();
    let gains: Vec<f64> = (1..=36).map(|i| -f64::from(i)).collect();
    assert!(regret_within_bound(&mut learner, &polytope, repeat_n(gains, 2000)) < 1000.0);
}

#[test]
fn a_range_does_not_change_the_winner() {
    let paths = Paths::from_edges(&[(0, 3), (0, 1), (1, 2), (2, 3)], 0, 3).unwrap();
    for step in [Step::SelfTuning, Step::Anytime, Step::Horizon(5000), Step::SmallLoss(125_000.0)] {
        let options = Options::default().step(step).range(10.0..=30.0);
        let mut learner = component_hedge(paths.clone(), options).unwrap();
        (0..5000).for_each(|_| learner.update(&[25.0, 10.0, 10.0, 10.0]).unwrap());
        assert!(learner.weights()[0] > 0.95, "{step:?}: {:?}", learner.weights());
    }
}
