//! Things that happen in a service, and would make a theorem's bound false if it were reported as it is.

use std::collections::VecDeque;

use learners::bounds::{deviation, small_loss};

use crate::*;

fn unit() -> Options {
    Options::default().range(0.0..=1.0)
}

#[test]
fn a_failure_of_several_components_leaves_only_the_bound_from_what_was_seen() {
    let routes = Paths::from_edges(&[(0, 1), (1, 2), (1, 2)], 0, 2).unwrap();
    let mut learner = exp3(routes, unit()).unwrap();
    let rng = &mut generator(1);
    let mut regret = 0.0;
    for _ in 0..5000 {
        let decision = learner.decide(rng).unwrap();
        if decision.components() == [0, 1] {
            regret += 1.0;
            learner.fail(decision).unwrap();
        } else {
            learner.observe(decision, &[0.0, 1.0]).unwrap();
        }
    }
    assert!(learner.guarantee().to_string().starts_with("no guarantee"));
    assert!(regret <= learner.seen_guarantee().bound().unwrap());
}

/// The better of two experts changes every 24 rounds. Losses come when `is_due` says so, given how many
/// are waiting. It returns the regret.
fn play_late(learner: &mut impl FullInformation, is_due: fn(usize, usize) -> bool) -> f64 {
    let rng = &mut generator(2);
    let mut waiting = VecDeque::new();
    let mut loss = 0.0;
    for round in 0..2400 {
        let losses = if round % 48 < 24 { [0.0, 1.0] } else { [1.0, 0.0] };
        learner.decide(rng).unwrap();
        loss += learner.expected_loss(&losses).unwrap();
        waiting.push_back(losses);
        while !waiting.is_empty() && (round == 2399 || is_due(round, waiting.len())) {
            learner.update(&waiting.pop_front().unwrap()).unwrap();
        }
    }
    loss - 1200.0
}

#[test]
fn a_plain_update_allows_for_losses_that_come_late() {
    fn check(learner: impl FullInformation + Clone) {
        let in_batches: fn(usize, usize) -> bool = |round, _| round % 24 == 23;
        let steadily: fn(usize, usize) -> bool = |_, waiting| waiting > 24;
        // Only batches drive the regret far above the bound for losses on time.
        for (is_due, least_regret) in [(in_batches, 200.0), (steadily, f64::MIN)] {
            let mut learner = learner.clone();
            let regret = play_late(&mut learner, is_due);
            assert!(regret > least_regret && regret <= learner.guarantee().bound().unwrap());
            assert!(learner.guarantee().to_string().contains("may have been late"));
        }
    }
    let experts = Simplex::new(2).unwrap();
    check(hedge(2, Options::default()).unwrap());
    check(gradient_descent(experts, Options::default()).unwrap());
    check(ExpandedHedge::new(&experts, Options::default()).unwrap());
    check(Auto::new(experts).unwrap());
    check(Ensemble::new(vec![hedge(2, Options::default()).unwrap()]).unwrap());
}

#[test]
fn pca_allows_for_vectors_that_come_late() {
    let mut pca = OnlinePca::new(2, 1).unwrap();
    let mut loss = 0.0;
    for batch in 0..100 {
        let x = if batch % 2 == 0 { [1.0, 0.0] } else { [0.0, 1.01] };
        for _ in 0..24 {
            pca.sample(&mut generator(3)).unwrap();
            loss += pca.expected_loss(&x).unwrap();
        }
        for _ in 0..24 {
            pca.update(&x).unwrap();
        }
    }
    let regret = loss - pca.best_loss();
    assert!(regret > 200.0 && regret <= pca.guarantee().bound().unwrap(), "{regret}");
}

#[test]
fn extra_draws_cost_nothing_if_withdrawn() {
    let bound = |draws: fn(usize) -> usize, withdraws: bool| {
        let mut learner = hedge(2, Options::default()).unwrap();
        let rng = &mut generator(4);
        for round in 0..100 {
            for draw in 0..draws(round) {
                let decision = learner.decide(rng).unwrap();
                if withdraws && draw > 0 {
                    learner.withdraw(decision);
                }
            }
            learner.update(if round % 2 == 0 { &[0.0, 1.0] } else { &[1.0, 0.0] }).unwrap();
        }
        learner.guarantee().bound().unwrap()
    };
    let one_each = bound(|_| 1, false);
    let one_extra: fn(usize) -> usize = |round| 1 + usize::from(round == 0);
    assert_eq!(bound(|_| 0, false), one_each);
    assert_eq!(bound(|_| 3, true), one_each);
    assert_eq!(bound(one_extra, true), one_each);
    assert!((1.1 * one_each..3.0 * one_each).contains(&bound(one_extra, false)));
}

#[test]
fn a_clamped_total_ends_the_guarantee() {
    let mut learner = Exp2::new(&MSet::exactly(8, 4).unwrap(), unit().clamp()).unwrap();
    let rng = &mut generator(5);
    for (total, has_bound) in [(4.0, true), (100.0, false)] {
        let decision = learner.decide(rng).unwrap();
        learner.observe(decision, total).unwrap();
        assert_eq!(learner.guarantee().bound().is_some(), has_bound);
    }
}

#[test]
fn a_common_offset_does_not_multiply_the_solvers_tolerance() {
    fn check(polytope: impl Decompose + learners::polytopes::Project<Entropy>) {
        let pattern = [1.0, 2.0, 3.0, 3.0, 1.0, 2.0].into_iter().cycle();
        let plain: Vec<f64> = pattern.take(polytope.dimension()).collect();
        let best: f64 = polytope.argmin(&plain).unwrap().iter().map(|&i| 1e10 + plain[i]).sum();
        let losses: Vec<f64> = plain.iter().map(|loss| 1e10 + loss).collect();
        let mut learner = component_hedge(polytope, Options::default()).unwrap();
        let mut regret = 0.0;
        for _ in 0..100 {
            regret += dot(&learner.marginals().unwrap(), &losses) - best;
            learner.update(&losses).unwrap();
        }
        assert!(0.0 < regret && regret <= learner.guarantee().bound().unwrap(), "{regret}");
    }
    check(Assignments::new(2, 3).unwrap());
    check(grid(3, false));
}

#[test]
fn decisions_without_feedback_are_counted() {
    let arms = Simplex::new(2).unwrap();
    let mut learner = exp3(arms, unit()).unwrap();
    let mut late = Delayed::new(hedge(2, Options::default()).unwrap());
    let rng = &mut generator(6);
    let mut regret = 0.0;
    for round in 0..10_000 {
        let decision = learner.decide(rng).unwrap();
        let loss = decision.components()[0] as f64;
        regret += loss;
        let unheard = late.decide(rng).unwrap();
        if round % 80 == 0 {
            learner.observe(decision, &[loss]).unwrap();
            late.update(unheard, &[0.0, 1.0]).unwrap();
        }
    }
    for guarantee in [learner.guarantee(), learner.seen_guarantee()] {
        assert!(regret <= guarantee.bound().unwrap());
        assert!(guarantee.to_string().contains("counting 9875 failed or open decisions"));
    }
    assert!(late.guarantee().to_string().contains("leaving out 9875 decisions"));
}

#[test]
fn the_small_loss_step_does_not_have_the_bound_of_the_best_path() {
    const NODES: usize = 1000;
    // Two short routes, and a long chain with a cycle.
    let mut edges = vec![(0, 2), (2, 1), (0, 3), (3, 1), (0, 4), (NODES - 1, 1), (5, 4)];
    edges.extend((4..NODES - 1).map(|node| (node, node + 1)));
    let routes = Paths::from_edges(&edges, 0, 1).unwrap();
    let losses = |round: usize| {
        let mut losses = vec![1.0; edges.len()];
        losses[2 * (round % 2)..][..2].fill(0.0);
        if round == 0 {
            losses[2] = 0.0;
        }
        losses
    };
    let best_loss = 2000.0;
    let for_best_path = small_loss::paths(NODES, 2, best_loss).unwrap();
    let [tuned, by_hand] =
        [Step::SmallLoss(best_loss), Step::Fixed(for_best_path.step)].map(|step| {
            let mut learner = component_hedge(routes.clone(), unit().step(step)).unwrap();
            regret_within_bound(&mut learner, &routes, (0..2000).map(losses))
        });
    assert!(by_hand <= for_best_path.regret && for_best_path.regret < tuned, "{tuned}");
}

#[test]
fn the_draws_deviate_by_more_than_the_range_if_concepts_differ_in_size() {
    let routes = Paths::from_edges(&[(0, 1), (1, 2), (0, 2)], 0, 2).unwrap();
    let learner = component_hedge(routes.clone(), Options::default()).unwrap();
    let of_long_route = 200.0 - learner.expected_loss(&[100.0; 3]).unwrap();
    let limit = |size| deviation::of_draws(size, 100.0, 101.0, 1, 0.01).unwrap();
    assert!(limit(Size::Exactly(2)) < of_long_route && of_long_route < limit(routes.size()));
}

#[test]
fn a_reward_range_maximizes_with_or_without_the_wrapper() {
    fn check(learner: Result<impl FullInformation + Clone, Error>) {
        let mut bare = learner.unwrap();
        let mut wrapped = Rewards::new(bare.clone());
        for learner in [&mut bare as &mut dyn FullInformation, &mut wrapped] {
            for _ in 0..200 {
                learner.update(&[-1.0, 0.5]).unwrap();
            }
            assert_eq!(learner.decide(&mut generator(7)).unwrap().components(), [1]);
            let refusal = learner.update(&[0.0, 0.75]).unwrap_err().to_string();
            assert!(refusal.ends_with("0.75, outside the declared range -1.0 to 0.5"), "{refusal}");
        }
    }
    let experts = Simplex::new(2).unwrap();
    let options = || Options::default().reward_range(-1.0..=0.5);
    check(hedge(2, options()));
    check(Auto::with_options(experts, options()));
    check(ExpandedHedge::new(&experts, options()));
    check(PerturbedLeader::new(experts, options()));
    check(Leader::following(experts, MovingAverage::new(2, 1.0).unwrap(), options()));
    check(Ensemble::new(vec![hedge(2, options()).unwrap()]));

    let mut late = Delayed::new(hedge(2, options()).unwrap());
    let decision = late.decide(&mut generator(7)).unwrap();
    late.update(decision, &[-1.0, 0.5]).unwrap();
    assert!(late.marginals().unwrap()[1] > 0.5);
}

#[test]
fn a_queue_that_grows_is_allowed_for() {
    let mut learner = Auto::new(Simplex::new(2).unwrap()).unwrap();
    let mut queue = std::collections::VecDeque::new();
    let mut loss = 0.0;
    for update in 0..4000 {
        for _ in 0..2 {
            queue.push_back(learner.marginals().unwrap().into_owned());
            learner.decide(&mut generator(0)).unwrap();
        }
        let losses = if update < 1500 { [0.0, 0.1] } else { [1.0, 0.0] };
        let drawn = queue.pop_front().unwrap();
        loss += drawn[0] * losses[0] + drawn[1] * losses[1];
        learner.update(&losses).unwrap();
    }
    let regret = loss - 150.0;
    assert!(regret > 1000.0 && regret <= learner.guarantee().bound().unwrap());
    assert_eq!(learner.regret(), None);
}
