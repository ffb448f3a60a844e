use learners::bounds::{adaptive, radius};
use learners::bregman::Separable;
use learners::polytopes::{Project, WholeSpace};

use crate::*;

fn check_every_rule<R, P>(r: R, polytope: &P, legal: usize)
where
    R: Separable + Copy,
    P: Decompose + Project<R> + Clone,
{
    let steps = [
        Step::SelfTuning,
        Step::Fixed(3.0),
        Step::Horizon(50),
        Step::Anytime,
        Step::SmallLoss(9.0),
    ];
    let d = polytope.dimension();
    let mut proved = 0;
    for (step, form) in steps.iter().flat_map(|&step| [(step, Form::Active), (step, Form::Lazy)]) {
        for low in [0.0, -1.0] {
            let options = Options::default().step(step).form(form).range(low..=1.0);
            let build = |options| MirrorDescent::new(r, polytope.clone(), options);
            let has_theorem = build(options.clone()).is_ok_and(|l| l.guarantee().bound().is_some());
            if !has_theorem || (low < 0.0 && !polytope.is_hull()) {
                continue;
            }
            proved += usize::from(low == 0.0);
            proptest!(config(4), |(prior in vec(0.01..0.6, d), losses in awkward_losses(d, low))| {
                let mut learner = build(options.clone().prior(prior)).unwrap();
                regret_within_bound(&mut learner, polytope, losses);
            });
        }
    }
    assert_eq!(proved, legal);
}

fn check_hull<P>(polytope: P)
where
    P: Decompose + Project<Entropy> + Project<Euclidean> + Project<Tsallis> + Clone,
{
    check_every_rule(Entropy, &polytope, 8);
    check_every_rule(Euclidean, &polytope, 8);
    check_every_rule(Tsallis, &polytope, 6);
}

#[test]
fn every_legal_combination_keeps_its_guarantee_in_every_round() {
    check_hull(Simplex::new(3).unwrap());
    check_hull(MSet::exactly(7, 3).unwrap());
    check_hull(MSet::at_most(7, 3).unwrap());
    check_hull(grid(3, false));
    check_hull(shortcuts());
    check_hull(Assignments::new(2, 3).unwrap());
    check_hull(SpanningTrees::from_edges(4, &[(0, 1), (1, 2), (2, 3), (3, 0), (0, 2)]).unwrap());
    check_every_rule(Entropy, &grid(3, true), 5);
    check_every_rule(Euclidean, &grid(3, true), 6);
    check_every_rule(Tsallis, &grid(3, true), 0);
}

#[test]
fn self_tuning_hedge_is_adahedge() {
    let (mut rng, mut learner) = (generator(2), hedge(5, Options::default()).unwrap());
    let (mut totals, mut gaps, mut squares) = ([0.0; 5], 0.0, 0.0);
    for _ in 0..300 {
        let step = if gaps > 0.0 { 5f64.ln() / gaps } else { 0.0 };
        let raw = totals.map(|total: f64| (-step * total).exp());
        let w = raw.map(|weight| weight / raw.iter().sum::<f64>());
        assert_close(learner.weights(), &w, 1e-10);

        let losses = [(); 5].map(|()| rng.random_range(-3.0..3.0));
        let least = losses.into_iter().fold(3.0, f64::min);
        let mixed = -dot(&w, &losses.map(|loss| (-step * loss).exp())).ln() / step;
        gaps += dot(&w, &losses) - if gaps > 0.0 { mixed } else { least };
        squares += (losses.into_iter().fold(-3.0, f64::max) - least).powi(2);
        add_scaled(&mut totals, 1.0, &losses);
        learner.update(&losses).unwrap();
    }
    let bound = learner.guarantee().bound().unwrap();
    assert!(0.99 * 2.0 * gaps < bound && bound <= 2.0 * gaps);
    assert!(bound <= adaptive::by_range(5f64.ln(), 1, squares, 6.0).unwrap());
}

/// The slow twin finds each round's gap from its definition: the loss, less the rise of the least
/// regularized total.
#[test]
fn the_gap_on_routes_is_the_rise_of_the_potential() {
    let routes = shortcuts().with_tolerance(1e-13).unwrap();
    let prior = [0.2; 15];
    let potential = |totals: &[f64], step: f64| {
        let options = fixed(step).form(Form::Lazy).prior(prior);
        let mut twin = component_hedge(routes.clone(), options).unwrap();
        twin.update(totals).unwrap();
        let divergence = twin.weights().iter().map(|&w| Entropy.divergence_term(w, 0.2));
        dot(twin.weights(), totals) + divergence.sum::<f64>() / step
    };
    proptest!(config(8), |(rounds in awkward_losses(15, 0.0))| {
        let options = Options::default().prior(prior);
        // Routes of at most m edges have a coarse bound that a fixed step would settle for.
        let options = options.step(Step::SmallLoss(5.0)).range(0.0..=1.0).form(Form::Lazy);
        let mut learner = component_hedge(routes.clone(), options).unwrap();
        let start = learner.weights().to_vec();
        let radius = radius::from_start(&start, |cost| routes.argmin(cost).unwrap()).unwrap();
        let step = learners::bounds::small_loss::tuned(radius, 5.0).unwrap().step;
        let mut totals = [0.0; 15];
        let mut loss = 0.0;
        for losses in &rounds {
            loss += dot(learner.weights(), losses);
            add_scaled(&mut totals, 1.0, losses);
            learner.update(losses).unwrap();
        }
        let gaps = loss - potential(&totals, step) + potential(&[0.0; 15], step);
        let best = routes.argmin(&totals).unwrap();
        let own_radius = radius::from_start(&start, |_| best.clone()).unwrap();
        let has_losses = totals.iter().any(|&total| total > 0.0);
        let expected = if has_losses { own_radius / step + gaps } else { 0.0 };
        assert_close(&[learner.guarantee().bound().unwrap()], &[expected], 1e-6);
    });
}

#[test]
fn the_bound_on_subsets_stops_growing_when_the_regret_does() {
    let sets = MSet::exactly(3, 2).unwrap();
    let mut learner = component_hedge(sets, Options::default()).unwrap();
    regret_within_bound(&mut learner, &sets, std::iter::repeat_n(vec![0.0, 1.0, 1.0], 10_000));
    assert!(learner.guarantee().bound().unwrap() < 2.0, "{}", learner.guarantee());
}

#[test]
fn the_unit_of_the_losses_changes_no_weight() {
    fn check<P: Decompose + Project<Entropy> + Project<Euclidean> + Clone>(polytope: P, low: f64) {
        let weights = |rounds: &[Vec<f64>], unit: f64| {
            let mut hedge = component_hedge(polytope.clone(), Options::default()).unwrap();
            let mut descent = gradient_descent(polytope.clone(), Options::default()).unwrap();
            for losses in rounds {
                let scaled: Vec<f64> = losses.iter().map(|loss| loss * unit).collect();
                hedge.update(&scaled).and(descent.update(&scaled)).unwrap();
            }
            [hedge.weights(), descent.weights()].concat()
        };
        proptest!(config(3), |(losses in awkward_losses(polytope.dimension(), low))| {
            for unit in [1e-290, 1e-9, 1000.0, 1e290] {
                assert_close(&weights(&losses, unit), &weights(&losses, 1.0), 1e-6);
            }
        });
    }
    check(MSet::exactly(7, 3).unwrap(), -1.0);
    check(MSet::at_most(7, 3).unwrap(), -1.0);
    check(shortcuts(), -1.0);
    check(grid(3, true), 0.0);
}

#[test]
fn active_and_lazy_agree_on_the_whole_space() {
    fn check(r: impl Separable + Copy) {
        proptest!(config(8), |(rounds in awkward_losses(3, -0.01))| {
            let [mut active, mut lazy] = [Form::Active, Form::Lazy].map(|form| {
                let options = fixed(0.1).form(form);
                MirrorDescent::on_set(r, WholeSpace, &[0.2, 1.0, 3.0], 1.0, options).unwrap()
            });
            for losses in rounds.iter().chain([&vec![9.0; 3]]) {
                active.update(losses).and(lazy.update(losses)).unwrap();
                assert_close(active.weights(), lazy.weights(), 1e-12);
            }
            assert!(active.weights()[1] < 0.9);
        });
    }
    check(Euclidean);
    check(Entropy);
    check(Tsallis);
}

#[test]
fn the_radius_comes_from_the_actual_start() {
    // One long route among many short ones is far from the start: m ln(d/m) would be too small.
    let edges: Vec<_> = (0..9).map(|v| (v, v + 1)).chain([(0, 9)]).collect();
    let paths = Paths::from_edges(&edges, 0, 9).unwrap();
    let mut learner = component_hedge(paths.clone(), fixed(1.0).prior([0.1; 10])).unwrap();
    let exact = radius::from_start(learner.weights(), |cost| paths.argmin(cost).unwrap()).unwrap();
    assert!(exact > 5.0 * radius::m_sets(10, 9).unwrap());
    learner.update(&[1e-9; 10]).unwrap();
    assert!((learner.guarantee().bound().unwrap() - exact).abs() < 1e-7);
}

#[test]
fn combinations_without_a_theorem_are_refused_with_the_reason() {
    let refusal =
        |options: Options| component_hedge(grid(3, true), options).unwrap_err().to_string();
    let ranged = Options::default().range(0.0..=1.0);
    assert!(refusal(Options::default().form(Form::Active)).contains("linear regret"));
    assert!(refusal(Options::default().step(Step::Anytime)).contains("loss range"));
    assert!(refusal(ranged.clone().step(Step::Horizon(9))).contains("cycles"));
    assert!(refusal(ranged.range(-1.0..=1.0).step(Step::SmallLoss(9.0))).contains("low end"));
    assert!(refusal(Options::default().range(2.0..=1.0)).contains("width"));
    assert!(refusal(fixed(f64::NAN)).contains("the step is NaN"));
    assert!(MirrorDescent::on_set(Euclidean, WholeSpace, &[0.0], 1.0, Options::default()).is_err());
    let descent = gradient_descent(grid(3, true), Options::default()).unwrap();
    assert!(descent.guarantee().to_string().starts_with("no guarantee"));
}

#[test]
fn learners_can_be_shared_between_threads() {
    fn round_elsewhere(learner: impl FullInformation + Send + Sync + Clone) {
        let update = || learner.clone().update(&[1.0; 12]);
        assert!(std::thread::scope(|scope| scope.spawn(update).join()).unwrap().is_ok());
    }
    round_elsewhere(component_hedge(grid(3, false), Options::default()).unwrap());
    round_elsewhere(Leader::new(grid(3, false)).unwrap());
}
