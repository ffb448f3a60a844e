use learners::Refused;

use crate::*;

fn unit() -> Options {
    Options::default().range(0.0..=1.0)
}

fn play(
    learner: &mut (impl SemiBandit + ?Sized),
    losses: &[f64],
    rng: &mut Xoshiro256PlusPlus,
) -> f64 {
    let decision = learner.decide(rng).unwrap();
    let seen = seen(&decision, losses);
    learner.observe(decision, &seen).unwrap();
    seen.iter().sum()
}

fn every_learner(arms: Simplex, options: &Options) -> [Box<dyn SemiBandit>; 5] {
    [
        Box::new(exp3(arms, options.clone()).unwrap()),
        Box::new(exp3_ix(arms, 0.01, options.clone().step(Step::Horizon(10_000))).unwrap()),
        Box::new(tsallis(arms, options.clone()).unwrap()),
        Box::new(ResampledLeader::new(arms, options.clone()).unwrap()),
        Box::new(SemiBanditAuto::new(arms, options.clone()).unwrap()),
    ]
}

#[test]
fn defaults_learn() {
    for mut learner in every_learner(Simplex::new(2).unwrap(), &unit()) {
        let rng = &mut generator(1);
        let regret: f64 = (0..10_000).map(|_| play(&mut *learner, &[1.0, 0.0], rng)).sum();
        assert!(
            regret < 300.0 && Some(regret) < learner.guarantee().bound(),
            "{regret}: {}",
            learner.guarantee()
        );
    }
}

#[test]
fn late_feedback_is_divided_by_the_greater_of_the_two_probabilities() {
    let arms = Simplex::new(2).unwrap();
    let step = 3f64.ln() / 2.0;
    for (late_arm, odds, drift) in [(0, 1.0 / 9.0, 0.5), (1, 3f64.powf(-1.0 / 3.0), 0.0)] {
        let mut learner = exp3(arms, unit().step(Step::Fixed(step))).unwrap();
        let mut on_time = learner.clone();
        let rng = &mut generator(2);
        let mut draw = |arm| loop {
            let decision = learner.decide(rng).unwrap();
            if decision.components() == [arm] {
                break decision;
            }
            learner.withdraw(decision);
        };
        // The first loss takes the probabilities from a half each to a quarter and three quarters.
        for decision in [draw(0), draw(late_arm)] {
            learner.observe(decision, &[1.0]).unwrap();
        }
        assert_close(&learner.marginals().unwrap()[..1], &[odds / (1.0 + odds)], 1e-15);

        for _ in 0..20 {
            play(&mut learner, &[0.0; 2], rng);
        }
        for _ in 0..22 {
            play(&mut on_time, &[0.0; 2], rng);
        }
        let extra = learner.guarantee().bound().unwrap() - on_time.guarantee().bound().unwrap();
        assert_close(&[extra], &[drift], 1e-12);
    }
}

#[test]
fn the_bound_from_what_was_seen_is_own_loss_less_the_cheapest_floor() {
    let routes = Paths::from_edges(&[(0, 1), (1, 2), (0, 2)], 0, 2).unwrap();
    let mut learner = SemiBanditLeader::new(routes, Options::default().range(1.0..=10.0)).unwrap();
    let rng = &mut generator(1);
    let own_loss: f64 = (0..5).map(|_| play(&mut learner, &[2.0, 3.0, 9.0], rng)).sum();
    // It tries the direct edge once, and the two others four times.
    assert_eq!(own_loss, 9.0 + 4.0 * 5.0);
    assert_eq!(learner.seen_guarantee().bound(), Some(own_loss - (9.0 + 4.0 * 1.0)));
    // An open decision may lose 20. So may a failed one, in whose round the direct edge lost at least 1.
    let open = learner.decide(rng).unwrap();
    assert_eq!(learner.seen_guarantee().bound(), Some(own_loss + 20.0 - 13.0));
    learner.fail(open).unwrap();
    assert_eq!(learner.seen_guarantee().bound(), Some(own_loss + 20.0 - 14.0));
}

#[test]
fn a_confidence_tightens_the_bound_from_what_was_seen() {
    let losses = [0.5, 0.9, 0.9, 0.9];
    let [sure, likely] = [unit(), unit().confidence(0.99)].map(|options| {
        let mut learner = tsallis(Simplex::new(4).unwrap(), options).unwrap();
        let rng = &mut generator(1);
        let regret: f64 = (0..50_000).map(|_| play(&mut learner, &losses, rng) - 0.5).sum();
        let bound = learner.seen_guarantee().bound().unwrap();
        assert!(regret <= bound);
        bound
    });
    assert!(likely < sure / 1.5, "{likely} and {sure}");
    assert!(tsallis(Simplex::new(4).unwrap(), unit().confidence(1.0)).is_err());
}

#[test]
fn draws_follow_the_probabilities_that_decisions_show() {
    fn check(learner: &mut (impl Learner + ?Sized), rng: &mut Xoshiro256PlusPlus) {
        let Some(marginals) = learner.marginals().map(|marginals| marginals.to_vec()) else {
            return;
        };
        assert_close(&rates(learner, marginals.len(), 40_000, rng), &marginals, 0.012);
        let decision = learner.decide(rng).unwrap();
        assert_close(decision.probabilities().unwrap(), &seen(&decision, &marginals), 1e-8);
    }
    let (rng, losses) =
        (&mut generator(3), Vec::from_iter((0..24).map(|i| f64::from(i % 7) / 7.0)));
    let mut learners = Vec::from(every_learner(Simplex::new(20).unwrap(), &unit()));
    learners.push(Box::new(exp3(grid(3, true), unit()).unwrap()));
    learners.push(Box::new(SemiBanditAuto::new(grid(3, true), unit()).unwrap()));
    for mut learner in learners {
        for _ in 0..60 {
            play(&mut *learner, &losses, rng);
        }
        check(&mut *learner, rng);
    }
    let mut exp2 = Exp2::new(&shortcuts(), unit()).unwrap();
    for _ in 0..2000 {
        let decision = exp2.decide(rng).unwrap();
        let total = seen(&decision, &losses).iter().sum();
        exp2.observe(decision, total).unwrap();
    }
    check(&mut exp2, rng);
}

#[test]
fn the_sum_tree_is_plain_hedge_on_the_estimates() {
    let rng = &mut generator(4);
    for (d, step) in [(1, 1.0), (8, 0.1), (9, 400.0), (700, 2.0)] {
        let options = fixed(step).prior(Vec::from_iter((0..d).map(|i| f64::from((i + 1) % 5))));
        let mut tree =
            exp3(Simplex::new(d as usize).unwrap(), options.clone().range(0.0..=1.0)).unwrap();
        let mut plain = hedge(d as usize, options.form(Form::Lazy)).unwrap();
        for _ in 0..500 {
            let (decision, loss, mut estimate) =
                (tree.decide(rng).unwrap(), rng.random(), vec![0.0; d as usize]);
            estimate[decision.components()[0]] = loss / decision.probabilities().unwrap()[0];
            tree.observe(decision, &[loss]).unwrap();
            plain.update(&estimate).unwrap();
            assert_close(&tree.marginals().unwrap(), plain.weights(), 1e-9);
        }
    }
}

#[test]
fn exp3_stays_finite_for_ten_million_rounds_and_changes_its_mind() {
    let (mut learner, rng) = (exp3(Simplex::new(4).unwrap(), unit()).unwrap(), &mut generator(5));
    for (rounds, losses, best) in
        [(2_000_000, [0.3, 0.6, 0.6, 0.6], 0), (8_000_000, [0.9, 0.6, 0.3, 0.6], 2)]
    {
        for _ in 0..rounds {
            play(&mut learner, &losses, rng);
        }
        assert!(learner.marginals().unwrap()[best] > 0.99, "{:?}", learner.marginals());
    }
}

#[test]
fn a_dead_route_loses_its_traffic() {
    for mut learner in
        every_learner(Simplex::new(2).unwrap(), &Options::default().range(0.0..=200.0))
    {
        let (rng, mut failures) = (&mut generator(6), 0);
        for round in 0..5000 {
            let decision = learner.decide(rng).unwrap();
            let dead = decision.components() == [0];
            failures += usize::from(dead && round >= 4000);
            if dead { learner.fail(decision) } else { learner.observe(decision, &[50.0]) }.unwrap();
        }
        assert!(failures < 20, "{failures}: {}", learner.guarantee());
    }
}

#[test]
fn an_outlier_is_refused_or_clamped_and_counted() {
    let (arms, options, rng) =
        (Simplex::new(2).unwrap(), Options::default().range(0.0..=200.0), &mut generator(7));
    for (mut strict, mut clamping) in
        every_learner(arms, &options).into_iter().zip(every_learner(arms, &options.clone().clamp()))
    {
        let (mut decision, twin) =
            (strict.decide(&mut rng.clone()).unwrap(), clamping.decide(rng).unwrap());
        for bad in [&[30_000.0][..], &[f64::NAN], &[1.0, 1.0]] {
            let Refused { error, decision: open } = strict.observe(decision, bad).unwrap_err();
            assert!(matches!(error, Error::OutOfRange { value: 30_000.0, .. } | Error::Input(_)));
            decision = *open;
        }
        strict.fail(decision).and(clamping.observe(twin, &[30_000.0])).unwrap();
        assert_eq!(strict.marginals(), clamping.marginals());
        assert!(clamping.guarantee().to_string().contains("after clamping 1 losses"));
    }
    let mut exp2 = Exp2::new(&MSet::exactly(3, 2).unwrap(), options).unwrap();
    let decision = exp2.decide(rng).unwrap();
    let refused = exp2.observe(decision, 401.0).unwrap_err();
    assert!(matches!(refused.error, Error::TotalOutOfRange { high: 400.0, .. }));
    exp2.fail(*refused.decision).unwrap();
}

#[test]
fn a_decision_from_elsewhere_is_refused() {
    let rng = &mut generator(8);
    let on =
        |edges: &[(usize, usize)]| exp3(Paths::from_edges(edges, 0, 2).unwrap(), unit()).unwrap();
    let foreign = on(&[(0, 1), (1, 2), (0, 2)]).decide(rng).unwrap();
    assert!(matches!(
        on(&[(0, 2), (0, 1), (1, 2)]).fail(foreign).unwrap_err().error,
        Error::ForeignDecision
    ));
    let handmade = Decision::new(vec![2], &[0.5; 3]).unwrap();
    assert!(on(&[(0, 1), (1, 2), (0, 2)]).fail(handmade).is_err());

    // A decision from after the checkpoint is a fault of another kind.
    let mut learner = on(&[(0, 1), (1, 2), (0, 2)]);
    let mut checkpoint = learner.clone();
    play(&mut learner, &[0.5; 3], rng);
    let newer = learner.decide(rng).unwrap();
    assert!(matches!(checkpoint.fail(newer).unwrap_err().error, Error::NewerDecision));
}

#[test]
fn what_has_no_theorem_is_refused() {
    assert!(
        exp3(grid(3, false), Options::default()).unwrap_err().to_string().contains("loss range")
    );
    assert!(
        exp3(shortcuts(), Options::default().range(-1.0..=1.0))
            .unwrap_err()
            .to_string()
            .contains("differ in size")
    );
    assert!(tsallis(grid(3, true), unit()).unwrap_err().to_string().contains("or exp3"));
    assert!(exp3_ix(Simplex::new(2).unwrap(), 0.01, unit()).is_err());
    assert!(
        Exp2::new(&grid(3, true), unit()).is_err()
            && Exp2::new(&shortcuts(), unit().step(Step::Fixed(1.0))).is_err()
    );
    assert!(hedge(2, unit().clamp()).is_err());
}

#[test]
fn exp2_works_where_most_edges_are_dead() {
    // Its matrices then have a large null space, which is hard on an eigenvalue solver.
    let graphs = strategies::routes(13, strategies::Cycles::Never, strategies::losses(30..=30));
    proptest!(config(500), |(case in graphs)| {
        let strategies::Routes { edges, target, .. } = &case.structure;
        let paths = Paths::from_edges(edges, 0, *target).unwrap();
        let mut learner = Exp2::new(&paths, unit()).unwrap();
        let rng = &mut generator(9);
        for losses in &case.vectors {
            let decision = learner.decide(rng).unwrap();
            let total = seen(&decision, losses).iter().sum();
            learner.observe(decision, total).unwrap();
        }
        assert!(paths.contains(&learner.marginals().unwrap(), 1e-9));
    });
}
