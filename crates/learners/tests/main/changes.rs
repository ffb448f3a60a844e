//! Closing, remapping, and known and switching costs. The soak checks their bounds on every structure.

use learners::{Comparator, Kind, SemiBanditDescent};

use super::*;

const BACKENDS: usize = 30;

/// Simulated backends: the i-th has a mean of 0.2 + 0.02 i, with noise.
fn noisy(means: &[f64], rng: &mut Xoshiro256PlusPlus) -> Vec<f64> {
    means.iter().map(|mean| mean + rng.random_range(-0.1..0.1)).collect()
}

fn means() -> Vec<f64> {
    (0..BACKENDS).map(|i| 0.2 + 0.02 * i as f64).collect()
}

fn unit_range() -> Options {
    Options::default().range(0.0..=1.0)
}

fn backends() -> Simplex {
    Simplex::new(BACKENDS).unwrap()
}

type Step<L> = fn(&mut L, &[f64], &mut Xoshiro256PlusPlus);

fn see_all<L: FullInformation>(learner: &mut L, losses: &[f64], _: &mut Xoshiro256PlusPlus) {
    learner.update(losses).unwrap();
}

fn see_own<L: SemiBandit>(learner: &mut L, losses: &[f64], rng: &mut Xoshiro256PlusPlus) {
    let decision = learner.decide(rng).unwrap();
    let seen: Vec<f64> = decision.components().iter().map(|&i| losses[i]).collect();
    learner.observe(decision, &seen).unwrap();
}

/// The regret on the `means` over this many rounds.
fn play<L: Learner>(
    learner: &mut L,
    step: Step<L>,
    means: &[f64],
    rounds: usize,
    seed: u64,
) -> f64 {
    let rng = &mut generator(seed);
    let least = means.iter().copied().fold(f64::INFINITY, f64::min);
    let mut regret = 0.0;
    for _ in 0..rounds {
        regret += learner.expected_loss(means).unwrap() - least;
        step(learner, &noisy(means, rng), rng);
    }
    regret
}

/// The regret of 30 rounds after a backend is replaced by an ordinary one, over that of a new learner.
fn regret_after_remap<L: Learner + Remap<Simplex>>(
    new: fn() -> L,
    step: Step<L>,
    history: usize,
) -> f64 {
    let mut remapped_regret = 0.0;
    let mut fresh_regret = 0.0;
    for seed in 0..BACKENDS {
        let mut learner = new();
        play(&mut learner, step, &means(), history, seed as u64);
        let old: Vec<_> = (0..BACKENDS).filter(|&i| i != seed).map(Some).chain([None]).collect();
        let newcomer = means()[(7 * seed + 3) % BACKENDS];
        let means: Vec<f64> = old.iter().map(|was| was.map_or(newcomer, |i| means()[i])).collect();
        remapped_regret +=
            play(&mut learner.remap(backends(), &old).unwrap(), step, &means, 30, 99);
        fresh_regret += play(&mut new(), step, &means, 30, 99);
    }
    remapped_regret / fresh_regret
}

#[test]
fn a_remapped_learner_has_under_half_of_a_new_ones_regret() {
    let ratios = [
        regret_after_remap(|| Auto::new(backends()).unwrap(), see_all, 1000),
        regret_after_remap(
            || SemiBanditAuto::new(backends(), Options::default()).unwrap(),
            see_own,
            1000,
        ),
        regret_after_remap(
            || component_hedge(backends(), Options::default()).unwrap(),
            see_all,
            1000,
        ),
        regret_after_remap(|| exp3(backends(), unit_range()).unwrap(), see_own, 5000),
        regret_after_remap(|| tsallis(backends(), unit_range()).unwrap(), see_own, 5000),
    ];
    println!("{ratios:.3?}");
    assert!(ratios.iter().all(|&ratio| ratio < 0.5), "{ratios:?}");
}

/// The best backend's mean share in the 100 rounds before it closes, and in rounds 81 to 100 after it opens.
fn shares_around_closing<L: Learner>(mut learner: L, step: Step<L>, drift: f64) -> [f64; 2] {
    let rng = &mut generator(1);
    let mut means = means();
    means[0] = 0.1;
    let mut mean_share = |learner: &mut L, means: &[f64], rounds: u32| {
        let mut sum = 0.0;
        for _ in 0..rounds {
            sum += learner.marginals().unwrap()[0];
            step(learner, &noisy(means, rng), rng);
        }
        sum / f64::from(rounds)
    };
    mean_share(&mut learner, &means, 2000);
    let before = mean_share(&mut learner, &means, 100);
    learner.close(&[0]).unwrap();
    let drifted: Vec<f64> = means.iter().map(|mean| mean * drift).collect();
    assert_eq!(mean_share(&mut learner, &[&[f64::NAN], &drifted[1..]].concat(), 3000), 0.0);
    learner.open(&[0]).unwrap();
    mean_share(&mut learner, &drifted, 80);
    [before, mean_share(&mut learner, &drifted, 20)]
}

#[test]
fn a_component_that_opens_again_gets_its_share_back() {
    let semi = || SemiBanditAuto::new(backends(), Options::default()).unwrap();
    for [before, after] in [
        shares_around_closing(Auto::new(backends()).unwrap(), see_all, 1.0),
        shares_around_closing(Auto::new(backends()).unwrap(), see_all, 0.4),
        shares_around_closing(Auto::new(backends()).unwrap(), see_all, 5.0),
        shares_around_closing(semi(), see_own, 1.0),
        shares_around_closing(semi(), see_own, 5.0),
        shares_around_closing(
            component_hedge(backends(), Options::default()).unwrap(),
            see_all,
            1.0,
        ),
    ] {
        println!("{before:.3} {after:.3}");
        assert!(before > 0.8 && after > 0.9 * before, "{before} before, {after} after");
    }
}

#[test]
fn component_hedge_remembers_a_route_that_a_closed_edge_cut_off() {
    let routes = Paths::from_edges(&[(0, 1), (1, 3), (0, 2), (2, 3)], 0, 3).unwrap();
    let mut learner = component_hedge(routes, fixed(1.0)).unwrap();
    learner.update(&[0.0, 0.0, 3.0, 3.0]).unwrap();
    learner.close(&[0]).unwrap();
    for _ in 0..50 {
        learner.update(&[f64::NAN, 1.0, 1.0, 1.0]).unwrap();
    }
    assert_close(learner.weights(), &[0.0, 0.0, 1.0, 1.0], 1e-8);
    learner.open(&[0]).unwrap();
    assert!(learner.weights()[1] > 0.9, "{:?}", learner.weights());
}

#[test]
fn a_refused_change_changes_nothing() {
    let mut learner = Auto::new(MSet::exactly(3, 2).unwrap()).unwrap();
    learner.update(&[1.0, 2.0, 3.0]).unwrap();
    learner.close(&[0]).unwrap();
    let saved = learner.save().unwrap();
    let pairs = MSet::exactly(2, 2).unwrap();

    assert!(learner.close(&[1]).unwrap_err().to_string().contains("no concept is left"));
    assert!(learner.close(&[3]).is_err() && learner.open(&[0, 3]).is_err());
    assert!(learner.update(&[0.0, f64::NAN, 0.0]).is_err());
    assert!(learner.decide_knowing(&[0.0, -1.0, 0.0], &mut generator(0)).is_err());
    for old in [&[Some(1)][..], &[Some(1), Some(1)], &[Some(1), Some(3)], &[Some(0), Some(1)]] {
        assert!(learner.remap(pairs, old).is_err(), "{old:?}");
    }
    assert_eq!(learner.save().unwrap(), saved);

    let mut rival = PerturbedLeader::new(pairs, unit_range()).unwrap();
    assert!(matches!(rival.close(&[0]), Err(Error::FixedComponents)));
}

#[test]
fn a_decision_from_before_two_remaps_teaches_its_own_component() {
    let arms = |d| Simplex::new(d).unwrap();
    let mut learner: SemiBanditDescent<_, _> = exp3(arms(2), unit_range()).unwrap();
    let decision = learner.decide(&mut generator(3)).unwrap();
    let drawn = decision.components()[0];
    let learner = learner.remap(arms(3), &[None, Some(1), Some(0)]).unwrap();
    let mut learner = learner.remap(arms(4), &[None, None, Some(1), Some(2)]).unwrap();
    learner.observe(decision, &[1.0]).unwrap();
    let marginals = learner.marginals().unwrap();
    assert!(marginals[3 - drawn] < marginals[2 + drawn], "{drawn}: {marginals:?}");
}

#[test]
fn late_full_losses_from_before_a_remap_come_in_the_old_order() {
    let mut learner = Delayed::new(Auto::new(Simplex::new(3).unwrap()).unwrap());
    let decision = learner.decide(&mut generator(0)).unwrap();
    let mut learner = learner.remap(Simplex::new(2).unwrap(), &[Some(2), Some(1)]).unwrap();
    let refused = learner.update(decision, &[1.0, 5.0]).unwrap_err();
    learner.update(*refused.decision, &[0.0, 1.0, 5.0]).unwrap();
    assert_close(&learner.marginals().unwrap(), &[0.0, 1.0], 1e-12);
    let Guarantee::Proved(bound) = learner.guarantee() else { panic!() };
    assert_eq!((bound.comparator, bound.crossed, bound.left_out), (Comparator::EachStretch, 1, 0));
}

#[test]
fn known_costs_steer_one_decision_and_are_not_learned() {
    let mut learner = Auto::new(Simplex::new(2).unwrap()).unwrap();
    let rng = &mut generator(0);
    for _ in 0..200 {
        learner.update(&[1.0, 2.0]).unwrap();
    }
    let regret = learner.regret().unwrap();
    for (toll, choice) in [(0.9, 0), (1.1, 1), (1e6, 1), (0.0, 0)] {
        assert_eq!(learner.decide_knowing(&[toll, 0.0], rng).unwrap().components(), [choice]);
        learner.update(&[1.0, 2.0]).unwrap();
    }
    // The second expert is now the best one, and has lost 1 more than the learner in 200 rounds and 1.1 in two.
    assert!((learner.regret().unwrap() - (regret - 201.1)).abs() < 1e-6, "{:?}", learner.regret());

    learner.decide_knowing(&[5.0, 0.0], rng).unwrap();
    learner.decide_knowing(&[0.0, 5.0], rng).unwrap();
    learner.update(&[1.0, 2.0]).unwrap();
    assert_eq!(learner.guarantee().bound(), None);
}

/// Losses that alternate make every moving average wrong in every round.
#[test]
fn with_a_switching_cost_the_guard_keeps_the_regret_sublinear() {
    let regret_after = |rounds: usize| {
        let options = Options::default().switching_cost(0.01);
        let mut learner = Auto::with_options(Simplex::new(2).unwrap(), options).unwrap();
        let rng = &mut generator(5);
        let mut awake = 0;
        for round in 0..rounds {
            learner.decide(rng).unwrap();
            let first = if round == 0 { 0.5 } else { f64::from(round % 2 == 0) };
            learner.update(&[first, f64::from(round % 2 == 1)]).unwrap();
            awake += usize::from(learner.is_guard_awake());
        }
        let Guarantee::Proved(bound) = learner.guarantee() else { panic!() };
        assert!(awake > 0 && bound.kind == Kind::Realized);
        learner.regret().unwrap()
    };
    assert!(regret_after(100_000) < 3000.0);
}

#[test]
fn semi_bandit_auto_pays_less_when_it_knows_the_switching_cost() {
    let total = |options: Options| {
        let mut learner = SemiBanditAuto::new(backends(), options).unwrap();
        let rng = &mut generator(2);
        let mut held = None;
        let mut total = 0.0;
        for _ in 0..20_000 {
            let decision = learner.decide(rng).unwrap();
            let arm = decision.components()[0];
            let loss = noisy(&means(), rng)[arm];
            total += loss + if held.replace(arm) == Some(arm) { 0.0 } else { 2.0 };
            learner.observe(decision, &[loss]).unwrap();
        }
        total / (20_000.0 * means()[0])
    };
    let [aware, unaware] = [2.0, 0.0].map(|cost| total(Options::default().switching_cost(cost)));
    println!("{aware:.3} {unaware:.3}");
    assert!(aware < 1.25 && aware < unaware, "{aware} against {unaware}");
}

#[test]
fn an_open_decision_of_auto_is_small_on_a_large_graph() {
    let routes = grid(100, true);
    let d = routes.dimension();
    let mut learner = Delayed::new(Auto::new(routes).unwrap());
    let rng = &mut generator(0);
    let first = learner.decide(rng).unwrap();
    learner.update(first, &vec![1.0; d]).unwrap();
    let mut tolls = vec![0.0; d];
    tolls[17] = 3.0;
    let text = serde_json::to_string(&learner.decide_knowing(&tolls, rng).unwrap()).unwrap();
    assert!(text.len() < d / 2, "{} bytes for {d} components", text.len());
}

#[test]
fn the_first_known_costs_do_not_hide_the_marginals_of_an_open_decision() {
    let mut learner = Auto::new(Simplex::new(2).unwrap()).unwrap();
    let rng = &mut generator(0);
    for losses in [[0.0, 1.0], [0.0, 1.0], [0.0, 1.0], [1.0, 0.0]] {
        learner.update(&losses).unwrap();
    }
    let regret = learner.regret().unwrap() + learner.expected_loss(&[0.0, 100.0]).unwrap();
    learner.decide(rng).unwrap();
    let peek = learner.decide_knowing(&[0.0, 0.0], rng).unwrap();
    learner.withdraw(peek);
    learner.update(&[0.0, 100.0]).unwrap();
    assert!(regret > 20.0 && learner.guarantee().bound().unwrap() >= regret);
}

#[test]
fn the_loss_of_a_component_that_is_gone_is_still_held_to_the_range() {
    let arms = Simplex::new(2).unwrap();
    let crossing = |options: Options| {
        let mut learner = SemiBanditAuto::new(arms, options).unwrap();
        let decision = learner.decide(&mut generator(0)).unwrap();
        (learner.remap(arms, &[None, None]).unwrap(), decision)
    };
    let (mut strict, decision) = crossing(unit_range());
    let refused = strict.observe(decision, &[1000.0]).unwrap_err();
    strict.observe(*refused.decision, &[f64::NAN]).unwrap();
    let (mut clamping, decision) = crossing(unit_range().clamp());
    clamping.observe(decision, &[1000.0]).unwrap();
    assert!(clamping.seen_guarantee().to_string().contains("after clamping 1"));
}

#[test]
fn what_was_closed_at_the_draw_is_ignored_in_its_losses() {
    let after = |stand_in: f64| {
        let mut learner = Auto::new(Simplex::new(3).unwrap()).unwrap();
        learner.update(&[30.0, 10.0, 20.0]).unwrap();
        learner.close(&[0]).unwrap();
        let mut late = Delayed::new(learner.clone());
        let decision = late.decide(&mut generator(0)).unwrap();
        learner.decide(&mut generator(0)).unwrap();
        late.open(&[0]).unwrap();
        learner.open(&[0]).unwrap();
        assert!(learner.update(&[stand_in, f64::NAN, 20.0]).is_err());
        late.update(decision, &[stand_in, 10.0, 20.0]).unwrap();
        learner.update(&[stand_in, 10.0, 20.0]).unwrap();
        [late.marginals().unwrap()[0], learner.marginals().unwrap()[0]]
    };
    assert_eq!([after(f64::NAN), after(0.0), after(f64::INFINITY)], [[0.0; 2]; 3]);
}

#[test]
fn with_a_switching_cost_a_look_changes_nothing_and_a_prior_survives_closing() {
    let options = Options::default().switching_cost(5.0).prior([1e-6, 1e-6, 1.0]);
    let mut learner = Auto::with_options(Simplex::new(3).unwrap(), options).unwrap();
    let rng = &mut generator(0);
    learner.close(&[1]).unwrap();
    assert_eq!(learner.decide(rng).unwrap().components(), [2]);
    let peek = learner.decide_knowing(&[0.0, 0.0, 99.0], rng).unwrap();
    learner.withdraw(peek);
    learner.update(&[1.0, 1.0, 2.0]).unwrap();
    assert_eq!(learner.regret(), Some(1.0));
}
