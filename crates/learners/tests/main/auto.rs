use std::collections::VecDeque;
use std::sync::atomic::{AtomicI64, Ordering};

use learners::{Staged, polytopes};

use crate::*;

#[test]
fn it_keeps_its_guarantee_and_ignores_the_unit() {
    fn check<L: FullInformation>(polytope: &impl Polytope, build: impl Fn() -> L) {
        let low = if polytope.is_hull() { -1.0 } else { 0.0 };
        proptest!(config(8), |(losses in awkward_losses(polytope.dimension(), low))| {
            let weights = |unit: f64| {
                let mut learner = build();
                let scaled = losses.iter().map(|round| round.iter().map(|l| l * unit).collect());
                regret_within_bound(&mut learner, polytope, scaled);
                learner.marginals().unwrap().to_vec()
            };
            assert_eq!(weights(2f64.powi(-30)), weights(1.0));
            assert_eq!(weights(2f64.powi(30)), weights(1.0));
        });
    }
    fn check_auto(polytope: impl Decompose + polytopes::Project<Entropy> + Clone) {
        check(&polytope, || Auto::new(polytope.clone()).unwrap());
    }
    check_auto(Simplex::new(5).unwrap());
    check_auto(MSet::at_most(7, 3).unwrap());
    check_auto(shortcuts());
    check_auto(grid(3, true));
    check_auto(Assignments::new(3, 4).unwrap());
    check_auto(SpanningTrees::from_edges(3, &[(0, 1), (1, 2), (2, 0), (0, 1)]).unwrap());
    check_auto(SpanningTrees::from_edges(1, &[]).unwrap());
    let oracle = ByOracle::new(MSet::exactly(6, 2).unwrap()).unwrap();
    check(&oracle, || Auto::by_oracle(oracle.clone(), Options::default()).unwrap());
}

#[test]
fn the_semi_bandit_one_ignores_the_unit_too() {
    let shares = |rounds: &[Vec<f64>], unit: f64| {
        let mut learner =
            SemiBanditAuto::new(shortcuts(), Options::default().range(0.0..=unit)).unwrap();
        let rng = &mut generator(2);
        for losses in rounds {
            let decision = learner.decide(rng).unwrap();
            let seen: Vec<f64> = seen(&decision, losses).iter().map(|loss| loss * unit).collect();
            learner.observe(decision, &seen).unwrap();
        }
        (learner.shares(), learner.marginals().unwrap().to_vec())
    };
    proptest!(config(8), |(losses in awkward_losses(15, 0.0))| {
        assert_eq!(shares(&losses, 2f64.powi(-30)), shares(&losses, 1.0));
        assert_eq!(shares(&losses, 2f64.powi(30)), shares(&losses, 1.0));
    });
}

#[test]
fn the_order_of_the_components_changes_nothing() {
    let rng = &mut generator(3);
    let [mut forward, mut backward] =
        [(); 2].map(|()| Auto::new(MSet::exactly(6, 2).unwrap()).unwrap());
    for _ in 0..100 {
        let mut losses = [(); 6].map(|()| rng.random::<f64>().powi(9));
        let loss = forward.expected_loss(&losses).unwrap();
        forward.update(&losses).unwrap();
        losses.reverse();
        assert_close(&[backward.expected_loss(&losses).unwrap()], &[loss], 1e-10);
        backward.update(&losses).unwrap();
    }
    assert_close(&[forward.shares().iter().map(|share| share.1).sum()], &[1.0], 1e-12);
}

/// m-sets whose oracle fails when the count runs out.
#[derive(Clone)]
struct Flaky<'a>(MSet, &'a AtomicI64);

impl Polytope for Flaky<'_> {
    fn dimension(&self) -> usize {
        self.0.dimension()
    }
    fn size(&self) -> Size {
        self.0.size()
    }
    fn argmin(&self, cost: &[f64]) -> Result<Vec<usize>, polytopes::Error> {
        if self.1.fetch_sub(1, Ordering::Relaxed) == 0 {
            Err(polytopes::Error::custom("down"))
        } else {
            self.0.argmin(cost)
        }
    }
}

#[test]
fn an_oracle_that_fails_in_any_member_changes_nothing() {
    let (calls_left, rng) = (AtomicI64::new(-1), &mut generator(4));
    let polytope = ByOracle::new(Flaky(MSet::exactly(5, 2).unwrap(), &calls_left)).unwrap();
    let mut learner = Auto::by_oracle(polytope, Options::default()).unwrap();
    // Two calls are for the averages and two for the watch. One that has succeeded is not repeated.
    learner.update(&[0.0; 5]).unwrap();
    for calls in 0..4 {
        let (before, losses) = (learner.save().unwrap(), [(); 5].map(|()| rng.random()));
        calls_left.store(calls, Ordering::Relaxed);
        assert_eq!(learner.update(&losses).unwrap_err().to_string(), "down");
        assert_eq!(learner.save().unwrap(), before);
        learner.update(&losses).unwrap();
    }
}

#[test]
fn the_guarantee_stays_true_when_losses_come_late_and_out_of_order() {
    fn check(polytope: &impl Polytope, learner: impl Staged) {
        let (mut learner, rng) = (Delayed::new(learner), &mut generator(5));
        let (mut open, mut totals, mut loss) =
            (VecDeque::new(), vec![0.0; polytope.dimension()], 0.0);
        for round in 0..600 {
            // Stale decisions suffer most when the losses flip at the pace of the delay.
            let losses: Vec<f64> =
                (0..totals.len()).map(|i| ((i + round / 20) % 2) as f64).collect();
            open.push_back((
                learner.decide(rng).unwrap(),
                learner.expected_loss(&losses).unwrap(),
                losses,
            ));
            if open.len() > 20 {
                let (decision, expected, losses) = open.remove(rng.random_range(0..3)).unwrap();
                learner.update(decision, &losses).unwrap();
                add_scaled(&mut totals, 1.0, &losses);
                loss += expected;
                let best: f64 = polytope.argmin(&totals).unwrap().iter().map(|&i| totals[i]).sum();
                assert!(loss - best <= learner.guarantee().bound().unwrap() + 1e-6);
            }
        }
        assert!(
            learner.guarantee().bound().unwrap() < 0.5 * 600.0 * polytope.size().most() as f64
                || !polytope.is_hull()
        );
        assert!(learner.update(Decision::without_probabilities(vec![0]), &totals).is_err());
    }
    let sets = MSet::exactly(6, 2).unwrap();
    check(&sets, component_hedge(sets, Options::default()).unwrap());
    check(&sets, ExpandedHedge::new(&sets, Options::default()).unwrap());
    check(&sets, Auto::new(sets).unwrap());
    let members: Vec<Box<dyn Staged>> =
        vec![Box::new(Auto::new(sets).unwrap()), Box::new(Leader::new(sets).unwrap())];
    check(&sets, Ensemble::new(members).unwrap());
    check(&grid(3, true), Auto::new(grid(3, true)).unwrap());
}

#[test]
fn fixed_share_follows_switches_that_plain_hedge_misses() {
    for sets in [MSet::exactly(8, 2).unwrap(), MSet::at_most(8, 2).unwrap()] {
        let options = Options::default().step(Step::Horizon(4000)).range(-1.0..=0.0);
        let regret = |options: Options| {
            let (mut learner, mut regret) = (component_hedge(sets, options).unwrap(), 0.0);
            for round in 0..4000 {
                let losses: Vec<f64> =
                    (0..8).map(|i| if i / 2 == round / 1000 { -1.0 } else { 0.0 }).collect();
                regret += learner.expected_loss(&losses).unwrap() + 2.0;
                learner.update(&losses).unwrap();
            }
            (regret, learner.guarantee().bound().unwrap())
        };
        let ((tracking, bound), (plain, _)) =
            (regret(options.clone().tracking(6)), regret(options));
        assert!(tracking < bound && bound < plain, "{tracking}, {bound}, {plain}");
    }
    assert!(hedge(2, Options::default().tracking(1)).is_err());
}

#[test]
fn rewards_are_losses_with_the_sign_turned_and_errors_speak_of_rewards() {
    let (arms, rng) = (Simplex::new(2).unwrap(), &mut generator(6));
    let mut learner = exp3(arms, Options::default().reward_range(0.0..=10.0)).unwrap();
    for _ in 0..1000 {
        let decision = learner.decide(rng).unwrap();
        if decision.components() == [0] {
            learner.fail(decision)
        } else {
            learner.observe(decision, &[7.0])
        }
        .unwrap();
    }
    assert!(learner.marginals().unwrap()[1] > 0.99);
    let decision = learner.decide(rng).unwrap();
    let refusal = learner.observe(decision, &[11.0]).unwrap_err().to_string();
    assert!(refusal.ends_with("is 11.0, outside the declared range 0.0 to 10.0"), "{refusal}");
}

#[test]
fn combinations_that_would_make_a_false_claim_make_none() {
    let tracking = Options::default().step(Step::Horizon(99)).range(0.0..=1.0).tracking(1);
    assert_eq!(Delayed::new(hedge(2, tracking.clone()).unwrap()).guarantee().bound(), None);
    assert!(hedge(2, tracking.prior([1e300, 1e-300])).is_err());
    let leader = |m| Leader::new(MSet::exactly(4, m).unwrap()).unwrap();
    assert!(Ensemble::new(vec![leader(1), leader(3)]).is_err());
    let two = Simplex::new(2).unwrap();
    assert!(regularized_leader(Euclidean, two, Options::default().prior([1e16; 2])).is_err());
    assert!(regularized_leader(Tsallis, two, Options::default().prior([1e-40; 2])).is_err());
    assert_eq!(Auto::new(two).unwrap().expected_loss(&[1.0; 3]), None);
}

#[test]
fn state_is_restored_backward_but_not_onto_another_set() {
    let mut learner = Auto::new(Simplex::new(2).unwrap()).unwrap();
    let saved = learner.save().unwrap();
    learner.update(&[0.0, 1.0]).unwrap();
    let learner = learner.restore(&saved).unwrap();
    assert_eq!(*learner.marginals().unwrap(), [0.5, 0.5]);
    assert_eq!(learner.save().unwrap(), saved);

    let lazy = fixed(1.0).form(Form::Lazy);
    let mut free =
        MirrorDescent::on_set(Euclidean, polytopes::WholeSpace, &[0.5; 2], 1.0, lazy.clone())
            .unwrap();
    free.update(&[0.3, -0.9]).unwrap();
    let bound =
        MirrorDescent::on_set(Euclidean, Simplex::new(2).unwrap(), &[0.5; 2], 1.0, lazy).unwrap();
    assert!(bound.restore(&free.save().unwrap()).is_err());
}

#[test]
fn rewards_may_come_late() {
    let mut learner = Rewards::new(Delayed::new(Auto::new(Simplex::new(2).unwrap()).unwrap()));
    let open = [(); 3].map(|()| learner.decide(&mut generator(7)).unwrap());
    for decision in open.into_iter().rev() {
        learner.update(decision, &[1.0, 5.0]).unwrap();
    }
    // Three blind decisions have woken the guard, which learns from those that it takes part in.
    let decision = learner.decide(&mut generator(7)).unwrap();
    learner.update(decision, &[1.0, 5.0]).unwrap();
    assert!(learner.marginals().unwrap()[1] > 0.9);
}
