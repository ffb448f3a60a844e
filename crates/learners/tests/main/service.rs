//! Semi-bandit `auto` as a service meets it. All losses are simulated.

use learners::KalmanBank;

use super::*;

type Balancer = SemiBanditAuto<MSet>;

fn balancer(d: usize, m: usize, options: Options) -> Balancer {
    SemiBanditAuto::new(MSet::exactly(d, m).unwrap(), options).unwrap()
}

/// Plays rounds with this `outcome` of a round and a component, and counts how often each was chosen.
fn serve(
    learner: &mut impl SemiBandit,
    rounds: usize,
    mut outcome: impl FnMut(usize, usize) -> Outcome,
) -> Vec<usize> {
    let rng = &mut generator(rounds as u64);
    let mut counts = vec![0; learner.marginals().unwrap().len()];
    for round in 0..rounds {
        let decision = learner.decide(rng).unwrap();
        let mut outcomes = Vec::new();
        for &component in decision.components() {
            counts[component] += 1;
            outcomes.push(outcome(round, component));
        }
        learner.report(decision, &outcomes).unwrap();
    }
    counts
}

/// Losses within 30% of these `means`, times `unit` and plus `offset`.
fn around(means: &[f64], unit: f64, offset: f64) -> impl FnMut(usize, usize) -> Outcome {
    let mut rng = generator(9);
    move |_, i| Outcome::Loss(offset + unit * means[i] * rng.random_range(0.7..1.3))
}

#[test]
fn a_dead_component_is_left_and_taken_back_however_long_it_was_good() {
    let means = [20.0, 40.0, 60.0];
    for warm_up in [1000, 200_000] {
        for death in [Outcome::Failed, Outcome::Loss(2000.0)] {
            let mut learner = balancer(3, 1, Options::default());
            let mut alive = around(&means, 1.0, 0.0);
            serve(&mut learner, warm_up, &mut alive);
            let dead = |round, i| if i == 0 { death } else { alive(round, i) };
            assert!(serve(&mut learner, 10_000, dead)[0] <= 150);
            serve(&mut learner, 5000, &mut alive);
            assert!(serve(&mut learner, 1000, &mut alive)[0] > 950);
        }
    }
}

#[test]
fn an_unused_component_that_becomes_the_best_is_found() {
    let mut means: Vec<f64> = (0..20).map(|i| 20.0 + 3.0 * f64::from(i)).collect();
    let mut learner = balancer(20, 2, Options::default());
    serve(&mut learner, 100_000, around(&means, 1.0, 0.0));
    means[19] = 2.0;
    serve(&mut learner, 20_000, around(&means, 1.0, 0.0));
    assert!(serve(&mut learner, 1000, around(&means, 1.0, 0.0))[19] > 950);
}

#[test]
fn new_learners_and_a_first_burst_are_spread() {
    let mut firsts = [0; 20];
    for seed in 0..1000 {
        let decision = balancer(20, 2, Options::default()).decide(&mut generator(seed)).unwrap();
        assert_close(decision.probabilities().unwrap(), &[0.1; 2], 1e-12);
        for &i in decision.components() {
            firsts[i] += 1;
        }
    }
    assert!(firsts.iter().all(|&count| count <= 150));

    let mut learner = balancer(20, 2, Options::default());
    let mut burst = [0; 20];
    for _ in 0..64 {
        for &i in learner.decide(&mut generator(0)).unwrap().components() {
            burst[i] += 1;
        }
    }
    assert!(burst.iter().all(|count| (6..=7).contains(count)));
}

#[test]
fn it_needs_no_range_in_any_unit_and_with_any_sign() {
    let means = [3.0, 1.0, 4.0, 2.0, 5.0];
    for (unit, offset) in [(1e-200, 0.0), (1e200, 0.0), (1.0, -3.0), (1.0, 1e10), (1.0, -1e10)] {
        let counts =
            serve(&mut balancer(5, 2, Options::default()), 3000, around(&means, unit, offset));
        assert!(counts[1] > 2800 && counts[3] > 2800, "{unit} {offset}: {counts:?}");
    }
    let counts = serve(
        &mut Rewards::new(balancer(5, 1, Options::default())),
        3000,
        around(&means, 1.0, 0.0),
    );
    assert!(counts[4] > 2700);

    // Here the best concept has just the components that gain.
    let mut few = SemiBanditAuto::new(MSet::at_most(5, 3).unwrap(), Options::default()).unwrap();
    let counts = serve(&mut few, 3000, around(&means, 1.0, -2.5));
    assert!(counts[1] > 2800 && counts[3] > 2800 && counts[2] < 200, "{counts:?}");
}

#[test]
fn outliers_do_no_lasting_harm_even_if_they_come_first() {
    let cases: [(&[usize], f64); 8] = [
        (&[0], 1e12),
        (&[1], 1e12),
        (&[500, 600, 700], 1e6),
        (&[500, 600, 700, 800], 1e5),
        (&[0], -1e9),
        (&[500, 600, 700, 800], -1e9),
        (&[0], 1e-80),
        (&[0], 1e120),
    ];
    for (rounds, outlier) in cases {
        let mut usual = around(&[80.0, 10.0, 60.0, 50.0, 90.0], 1.0, 0.0);
        let spiked = |round, i| {
            if rounds.contains(&round) { Outcome::Loss(outlier) } else { usual(round, i) }
        };
        let mut learner = balancer(5, 1, Options::default());
        serve(&mut learner, 6000, spiked);
        assert!(serve(&mut learner, 1000, usual)[1] > 950, "{outlier} in {rounds:?}");
    }
}

#[test]
fn without_a_range_a_failure_costs_more_than_any_healthy_choice() {
    // A direct link that dies, and a detour of twelve.
    let mut links: Vec<(usize, usize)> = (0..12).map(|node| (node, node + 1)).collect();
    links.push((0, 12));
    let routes = Paths::from_edges(&links, 0, 12).unwrap();
    let mut router = SemiBanditAuto::new(routes, Options::default()).unwrap();
    let outcome = |round, link| {
        if link == 12 && round >= 100 { Outcome::Failed } else { Outcome::Loss(10.0) }
    };
    assert!(serve(&mut router, 50_000, outcome)[12] < 500);

    for (initial, death) in [([20.0, 30.0, 40.0], 0), ([1.0, 300.0, 400.0], 500)] {
        let mut alive = around(&initial, 1.0, 0.0);
        let outcome =
            |round, i| if i == 0 && round >= death { Outcome::Failed } else { alive(round, i) };
        let mut learner = balancer(3, 1, Options::default().initial_losses(initial));
        assert!(serve(&mut learner, 3000, outcome)[0] < death + 50, "{initial:?}");
    }
}

#[test]
fn a_bound_says_that_it_rests_on_withdrawals() {
    let mut learner = exp3(Simplex::new(2).unwrap(), Options::default().range(0.0..=1.0)).unwrap();
    let decision = learner.decide(&mut generator(0)).unwrap();
    learner.withdraw(decision);
    assert!(learner.guarantee().to_string().contains("1 decisions were withdrawn"));
    assert!(!learner.seen_guarantee().to_string().contains("withdrawn"));
}

#[test]
fn initial_losses_spare_the_search_and_are_corrected() {
    let mut means: Vec<f64> = (0..200).map(|i| 30.0 + f64::from(i * i)).collect();
    // They are in another unit, and wrong about the best.
    let initial: Vec<f64> = means.iter().map(|mean| mean / 3.0).collect();
    means[0] = 60.0;
    let mut learner = balancer(200, 1, Options::default().initial_losses(initial));
    let counts = serve(&mut learner, 500, around(&means, 1.0, 0.0));
    assert_eq!(counts[20..].iter().sum::<usize>(), 0);
    assert!(counts[0] < 50, "{counts:?}");
    let mut learner = balancer(3, 1, Options::default().initial_losses([2e4, 3e4, 4e4]));
    assert!(serve(&mut learner, 3000, around(&[30.0, 15.0, 40.0], 1.0, 0.0))[1] > 2000);

    let build = |initial: &[f64]| {
        SemiBanditAuto::new(grid(3, true), Options::default().initial_losses(initial))
    };
    assert!(build(&[1.0; 24]).is_ok());
    assert!(
        build(&[1.0; 23]).is_err()
            && build(&[-1.0; 24]).is_err()
            && build(&[f64::NAN; 24]).is_err()
    );
    assert!(hedge(2, Options::default().initial_losses([1.0, 2.0])).is_err());
}

#[test]
fn a_failure_of_one_component_does_not_blame_the_others() {
    // The first edge is shared by a dead route and a good one. The last is a worse route of its own.
    let routes = || Paths::from_edges(&[(0, 1), (1, 2), (1, 2), (0, 2)], 0, 2).unwrap();
    let outcome = |_, edge: usize| match edge {
        1 => Outcome::Failed,
        _ => Outcome::Loss([0.1, 0.0, 0.1, 0.6][edge]),
    };
    let unit = || Options::default().range(0.0..=1.0);
    let mut auto = SemiBanditAuto::new(routes(), unit()).unwrap();
    assert!(serve(&mut auto, 3000, outcome)[2] > 2900);

    let mut told = exp3(routes(), unit()).unwrap();
    let mut twin = told.clone();
    let as_loss = |round, edge| if edge == 1 { Outcome::Loss(1.0) } else { outcome(round, edge) };
    assert_eq!(serve(&mut told, 3000, outcome), serve(&mut twin, 3000, as_loss));
    assert_eq!(told.guarantee(), twin.guarantee());
}

#[test]
fn an_unknown_loss_counts_at_its_worst_or_ends_the_bound() {
    let outcome = |_, i| if i == 0 { Outcome::Unknown } else { Outcome::Loss(1.0) };
    let mut ranged = balancer(2, 2, Options::default().range(0.0..=5.0));
    serve(&mut ranged, 10, outcome);
    assert_eq!(ranged.seen_guarantee().bound(), Some(50.0));
    assert!(ranged.guarantee().to_string().contains("10 unknown losses"));

    let mut free = balancer(2, 2, Options::default());
    serve(&mut free, 10, |_, _| Outcome::Loss(1.0));
    assert!(free.guarantee().to_string().contains("if no loss was below 0"));
    serve(&mut free, 1, outcome);
    assert_eq!((free.guarantee().bound(), free.seen_guarantee().bound()), (None, None));
}

#[test]
fn the_guard_takes_over_from_a_pilot_that_is_fooled() {
    const ROUNDS: usize = 300_000;
    // The second arm loses 0.2 on average, in a rhythm that the filters fall for.
    let loss = |round: usize, arm: usize| [0.45, f64::from(round % 20 < 4)][arm];
    let arms = Simplex::new(2).unwrap();
    let mut pilot = KalmanBank::new(&arms, &Options::default()).unwrap();
    let mut learner = SemiBanditAuto::new(arms, Options::default()).unwrap();
    let rng = &mut generator(0);
    let mut pilot_regret = 0.0;
    let mut regret = 0.0;
    let mut late_guard_share = 0.0;
    for round in 0..ROUNDS {
        let alone = arms.argmin(&pilot.forecast().unwrap()).unwrap();
        pilot.observe(Seen::some(&alone, &[loss(round, alone[0])]));
        pilot_regret += loss(round, alone[0]) - 0.2;

        let decision = learner.decide(rng).unwrap();
        let seen = loss(round, decision.components()[0]);
        learner.observe(decision, &[seen]).unwrap();
        regret += seen - 0.2;
        if round >= ROUNDS / 2 {
            late_guard_share += f64::from(learner.is_guard_awake()) / (ROUNDS / 2) as f64;
        }
    }
    assert!(
        regret < 0.6 * pilot_regret && late_guard_share > 0.5,
        "{regret} {pilot_regret} {late_guard_share}"
    );
    assert!(regret <= learner.guarantee().bound().unwrap());
}

#[test]
fn the_baselines_explore_as_their_papers_say() {
    let arms = Simplex::new(2).unwrap();
    let unit = || Options::default().range(0.0..=1.0);
    // With a gap of 1/2, CombUCB1 stops trying the worse arm after about 1.5 ln T / (1/2)² times.
    let mut ucb = learners::comb_ucb(arms, unit()).unwrap();
    let counts = serve(&mut ucb, 100_000, |_, arm| Outcome::Loss([0.25, 0.75][arm]));
    let better_radius = (1.5 * 1e5f64.ln() / 1e5).sqrt();
    assert_close(&[counts[1] as f64], &[1.5 * 1e5f64.ln() / (0.5 + better_radius).powi(2)], 1.0);

    // After one failure, an arm's Beta(2, 1) is below the other's uniform draw in a third of the rounds.
    let mut thompson = learners::Thompson::new(arms, unit()).unwrap();
    let rng = &mut generator(0);
    let first = thompson.decide(rng).unwrap();
    let failed = first.components().to_vec();
    thompson.fail(first).unwrap();
    let again =
        (0..30_000).filter(|_| thompson.decide(rng).unwrap().components() == failed).count();
    assert!((9700..10_300).contains(&again));
}
