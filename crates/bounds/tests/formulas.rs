//! The formulas against their textbook forms, enumeration and each other.

use bounds::{Size, Tradeoff, Tuning, adaptive, radius, rates, small_loss};

fn assert_close(got: f64, want: f64) {
    assert!((got - want).abs() <= 1e-12 * want.abs(), "{got} is not {want}");
}

fn assert_tuning(got: Tuning, step: f64, regret: f64) {
    assert_close(got.step, step);
    assert_close(got.regret, regret);
}

#[test]
fn tradeoffs_give_the_textbook_constants() {
    let (t, b, m, d, ln_n) = (1000f64, 3.0, 4.0, 16.0, 16f64.ln());
    let hedge = Tradeoff::hedge(16).unwrap();
    assert_tuning(hedge.horizon(1000), (8.0 * ln_n / t).sqrt(), (t * ln_n / 2.0).sqrt());
    assert_tuning(hedge.anytime(1000), 2.0 * (ln_n / t).sqrt(), (t * ln_n).sqrt());

    let unequal = Tradeoff::entropy(b, Size::AtMost(4)).unwrap();
    assert_tuning(unequal.horizon(1000), (2.0 * b / (m * t)).sqrt(), (2.0 * b * m * t).sqrt());
    assert_tuning(unequal.anytime(1000), (b / (m * t)).sqrt(), 2.0 * (b * m * t).sqrt());

    let descent = Tradeoff::euclidean_m_sets(16, 4).unwrap().horizon(1000);
    assert_tuning(descent, 2.0 * (m * (d - m) / t).sqrt() / d, (m * (d - m) * t).sqrt() / 2.0);

    // With s = 2 and B = D², the step for DG√T is 2D/(G√T), not a quarter of that.
    let general = Tradeoff::mirror_descent(9.0, 2.0, 5.0).unwrap().horizon(100);
    assert_tuning(general, 2.0 * 3.0 / 50.0, 150.0);
}

#[test]
fn the_small_loss_step_achieves_its_bound() {
    for b in [0.01, 1.0, 40.0] {
        for loss in [0.0, 0.1, 7.0, 1e6] {
            let tuning = small_loss::tuned(b, loss).unwrap();
            let regret = small_loss::any_step(b, loss, tuning.step).unwrap();
            assert!(regret <= tuning.regret * (1.0 + 1e-9) && regret > 0.7 * tuning.regret);
        }
    }
    let b = 4.0 * 4f64.ln();
    assert_close(small_loss::m_sets(16, 4, 50.0).unwrap().regret, (100.0 * b).sqrt() + b);
    let k_ln_v = 3.0 * 20f64.ln();
    let paths = small_loss::paths(20, 3, 50.0).unwrap();
    assert_close(paths.regret, 2.0 * (50.0 * k_ln_v).sqrt() + 2.0 * k_ln_v);
    assert!(radius::paths(20 * 19, 3).unwrap() <= 2.0 * k_ln_v);
}

#[test]
fn nothing_to_learn_means_no_step_and_no_regret() {
    let none = Tuning { step: 0.0, regret: 0.0 };
    assert_eq!(Tradeoff::hedge(1).unwrap().anytime(5), none);
    assert_eq!(Tradeoff::hedge(9).unwrap().horizon(0), none);
    assert_eq!(small_loss::m_sets(3, 3, 0.0), Ok(none));
    assert_eq!(adaptive::self_tuning(0.0, 0.0), Ok(none));
    assert_eq!(adaptive::gradient_descent(1.0, 0.0), Ok(none));
}

#[test]
fn arguments_outside_the_assumptions_are_named() {
    assert_eq!(radius::m_sets(3, 4).unwrap_err().name, "m");
    assert_eq!(Tradeoff::new(f64::NAN, 1.0).unwrap_err().name, "the radius");
    assert_eq!(small_loss::tuned(1.0, -1.0).unwrap_err().name, "the best loss");
    assert_eq!(rates::bandit(3, 2, 10).unwrap_err().expected, "at most d/2");
    assert!(radius::from_start(&[0.5, 0.5], |_| vec![2]).is_err());
}

#[test]
fn rates_are_ordered_by_how_much_is_seen() {
    let full = rates::full_information(64, 4, 100).unwrap();
    let semi = rates::semi_bandit(64, 4, 100).unwrap();
    let bandit = rates::bandit(64, 4, 100).unwrap();
    assert_close(semi.lower, 160.0);
    assert_close(bandit.lower, 640.0);
    assert!(full.upper < semi.lower && bandit.lower < bandit.upper);
    assert_close(rates::paths_lower(8, 2, 50.0).unwrap(), 10.0 * 4f64.ln().sqrt());
}

#[cfg(feature = "exact")]
#[test]
fn coin_regret_matches_enumeration_and_known_values() {
    use bounds::coin;

    let (d, rounds) = (4, 4);
    for m in 1..=d {
        let best_loss = |coins: u32| {
            let mut totals: Vec<u32> =
                (0..d).map(|i| (coins >> (4 * i) & 15).count_ones()).collect();
            totals.sort_unstable();
            totals[..m].iter().sum::<u32>()
        };
        let mean = f64::from((0..1 << 16).map(best_loss).sum::<u32>()) / 65536.0;
        let regret = coin::m_sets(d, m, rounds).unwrap();
        assert!((regret - (2.0 * m as f64 - mean)).abs() < 1e-12);
    }
    for (experts, rounds, want) in [(2, 100, 2.8174), (16, 1000, 27.9157), (1024, 1000, 51.3166)] {
        assert!((coin::disjoint_paths(experts, 3, rounds).unwrap() - 3.0 * want).abs() < 3e-4);
    }
    // For long runs two experts give √(T / 4π).
    for rounds in [1_000_000, 10_000_000, 100_000_000, 1_000_000_000] {
        let regret = coin::m_sets(2, 1, rounds).unwrap();
        let limit = (rounds as f64 / (4.0 * std::f64::consts::PI)).sqrt();
        assert!((regret - limit).abs() < 1e-4, "{regret} in {rounds} rounds, not {limit}");
    }
}

#[test]
fn rivals_and_bandits_have_their_published_constants() {
    use bounds::{bandit, rivals, tracking};

    let (t, d, m, h) = (1000f64, 16f64, 4f64, 1.0 + 4f64.ln());
    let regret = |tradeoff: Result<Tradeoff, bounds::Error>| tradeoff.unwrap().horizon(1000).regret;
    assert_close(regret(rivals::expanded_hedge(7.0, 4)), m * (t * 7.0 / 2.0).sqrt());
    assert_close(
        rivals::expanded_hedge_small_loss(7.0, 4, 50.0).unwrap().regret,
        (100.0 * m * 7.0).sqrt() + m * 7.0,
    );
    assert_close(regret(rivals::uniform_noise(16, 4)), 2.0 * m * (2.0 * d * t).sqrt());
    assert_close(regret(rivals::exponential_noise(16, 4)), 2.0 * m * (m * t * h).sqrt());
    assert_close(
        rivals::laplace_noise(16, 4, 50.0, 0.5).unwrap(),
        25.0 + 4.0 * d * 2.0 * m * (1.0 + d.ln()) / 0.5,
    );
    assert_close(regret(bandit::exp3(d.ln(), 16)), (2.0 * d * t * d.ln()).sqrt());
    let tsallis = bandit::tsallis(2.0 * (m * d).sqrt(), 16, 4).unwrap();
    assert_tuning(tsallis.anytime(1000), 1.0 / t.sqrt(), 4.0 * (m * d * t).sqrt());
    assert!(regret(bandit::resampling(16, 4)) <= 3.0 * m * (2.0 * d * t * h).sqrt());
    assert!((regret(bandit::exp2(7.0, 4, 16, d)) / (m * (d * t * 7.0).sqrt()) - 2.62).abs() < 0.01);
    assert_close(
        tracking::delayed(3.0, 4, 1000, 500).unwrap().regret,
        (3.0 * m * 2000.0 / 2.0).sqrt(),
    );
}
