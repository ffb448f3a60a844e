//! Faults that are common in online learning code, and statements that are often misquoted, each as
//! a small case. docs/bounds.md names the tests of the latter.

use std::iter::repeat_n;

use learners::Comparator;
use learners::bounds::{Tradeoff, bandit, radius};
use learners::bregman::Regularizer;
use learners::polytopes::{Project, ScaledSimplex, Workspace};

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
            (f64::MAX, "the losses are too large"),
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
        P: Decompose + Project<Entropy> + Clone,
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

#[test]
fn m_times_the_simplex_is_not_the_hull_of_m_sets() {
    fn project(set: &impl Project<Entropy>) -> [f64; 3] {
        let (mut theta, mut w) = ([100f64.ln(), 0.0, 0.0], [0.0; 3]);
        set.project(&Entropy, &mut theta, &mut w, &mut Workspace::default()).unwrap();
        w
    }
    let pairs = MSet::exactly(3, 2).unwrap();
    let scaled = project(&ScaledSimplex::new(3, 2.0).unwrap());
    assert_close(&scaled, &[200.0 / 102.0, 2.0 / 102.0, 2.0 / 102.0], 1e-12);
    assert!(pairs.decompose(&scaled).is_err());
    assert_close(&project(&pairs), &[1.0, 0.5, 0.5], 1e-12);
}

#[test]
fn m_ln_d_over_m_fails_for_paths_of_unequal_length() {
    // A chain of nine edges, and one edge that skips it.
    let edges: Vec<_> = (0..9).map(|node| (node, node + 1)).chain([(0, 9)]).collect();
    let paths = Paths::from_edges(&edges, 0, 9).unwrap();
    let split = |chain: f64| [vec![chain; 9], vec![1.0 - chain]].concat();
    let quoted = radius::m_sets(10, 9).unwrap();
    assert!(quoted < 0.95);
    for start in (1..1000).map(|k| split(f64::from(k) / 1000.0)) {
        assert!(radius::from_start(&start, |cost| paths.argmin(cost).unwrap()).unwrap() > 3.5);
    }

    // If the best path loses nothing, the small-loss bound is the radius itself.
    let options = Options::default().step(Step::SmallLoss(0.0)).range(0.0..=1.0);
    let mut learner = component_hedge(paths.clone(), options).unwrap();
    assert!(regret_within_bound(&mut learner, &paths, repeat_n(split(1.0), 10)) > 3.0 * quoted);
}

#[test]
fn exp3_needs_the_2_under_its_root() {
    let (d, rounds, games) = (16, 10_000, 200);
    let regret = |seed| {
        let options = Options::default().step(Step::Horizon(rounds)).range(0.0..=1.0);
        let mut learner = exp3(Simplex::new(d).unwrap(), options).unwrap();
        let (mut rng, mut regret) = (generator(seed), 0.0);
        for _ in 0..rounds {
            let decision = learner.decide(&mut rng).unwrap();
            let loss = if decision.components() == [0] { 0.85 } else { 1.0 };
            regret += loss - 0.85;
            learner.observe(decision, &[loss]).unwrap();
        }
        regret
    };
    let regrets: Vec<f64> = (0..games).map(regret).collect();
    let mean = regrets.iter().sum::<f64>() / games as f64;
    let squares: f64 = regrets.iter().map(|regret| (regret - mean).powi(2)).sum();
    let margin = 3.0 * squares.sqrt() / games as f64;

    let ln_d = (d as f64).ln();
    let quoted = (d as f64 * rounds as f64 * ln_d).sqrt();
    let proved = bandit::exp3(ln_d, d).unwrap().horizon(rounds).regret;
    assert_close(&[proved], &[2f64.sqrt() * quoted], 1e-9);
    assert!(quoted < mean - margin && mean + margin < proved, "{mean} ± {margin}");
}

#[test]
fn a_quarter_of_the_mirror_descent_step_breaks_its_bound() {
    // Twice the entropy is 2-strongly convex on the simplex, and centered losses have the norm ½.
    let (experts, rounds) = (Simplex::new(16).unwrap(), 1000);
    let (d, g, root_t) = ((2.0 * 16f64.ln()).sqrt(), 0.5, (rounds as f64).sqrt());
    let (quoted, bound) = (d / (2.0 * g * root_t), d * g * root_t);
    let tuning = Tradeoff::mirror_descent(d * d, 2.0, g).unwrap().horizon(rounds as u64);
    assert_close(&[tuning.step, tuning.regret], &[4.0 * quoted, bound], 1e-12);

    let regret = |step: f64| {
        let losses: Vec<f64> = (0..16).map(|expert| f64::from(expert > 0)).collect();
        let mut learner = hedge(16, fixed(step / 2.0)).unwrap();
        regret_within_bound(&mut learner, &experts, repeat_n(losses, rounds))
    };
    assert!(regret(tuning.step) < bound && regret(quoted) > 2.0 * bound);
}

#[test]
fn the_active_form_has_linear_regret_with_a_falling_step() {
    let (experts, tradeoff) = (Simplex::new(2).unwrap(), Tradeoff::hedge(2).unwrap());
    let options = || Options::default().step(Step::Anytime).range(0.0..=1.0);
    for third in [1000, 10_000] {
        let losses = repeat_n(vec![0.0, 1.0], third).chain(repeat_n(vec![1.0, 0.0], 2 * third));
        let (mut w, mut loss) = ([0.5; 2], 0.0);
        for (round, losses) in (1..).zip(losses.clone()) {
            loss += dot(&w, &losses);
            let mut next = [0.0; 2];
            Entropy.proximal_step(&w, &losses, tradeoff.anytime(round).step, &mut next).unwrap();
            w = next.map(|weight| weight / (next[0] + next[1]));
        }
        // The better expert loses a third of the rounds, and the regret is as much again.
        assert!(loss - third as f64 > 0.99 * third as f64);

        let lazy = regret_within_bound(&mut hedge(2, options()).unwrap(), &experts, losses);
        assert!(lazy < tradeoff.anytime(3 * third as u64).regret);
    }
    assert!(matches!(hedge(2, options().form(Form::Active)), Err(Error::StepRule(_))));
}
