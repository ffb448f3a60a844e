//! The combiner: what it may depend on, what cannot harm it, and its guard. The Python package's tests have
//! the named rules' twins.

use learners::combine::{Absolute, ConvexLoss, LogLoss, Method, Pinball, Squared, best_mixture};

use super::*;

const K: usize = 5;

/// Simulated whole-number forecasts of a wave, with biases, gaps, a twin and a change of the best one.
fn rows(seed: u64, rounds: usize) -> Vec<(Vec<f64>, f64)> {
    let rng = &mut generator(seed);
    let mut rows = Vec::new();
    for round in 0..rounds {
        let outcome = (100.0 + 20.0 * (round as f64 / 9.0).sin()).round();
        let biases =
            if round < rounds / 2 { [-4.0, 1.0, 6.0, 9.0] } else { [-4.0, 8.0, 6.0, -1.0] };
        let mut forecasts =
            biases.map(|bias| outcome + bias + f64::from(rng.random_range(-3..=3))).to_vec();
        forecasts.push(forecasts[2]);
        for forecast in forecasts[1..].iter_mut().filter(|_| rng.random_bool(0.1)) {
            *forecast = f64::NAN;
        }
        rows.push((forecasts, outcome));
    }
    rows
}

fn losses() -> [Box<dyn ConvexLoss>; 3] {
    [Squared.into(), Absolute.into(), Pinball::new(0.9).unwrap().into()]
}

fn predictions(combiner: &mut Combiner, rows: &[(Vec<f64>, f64)]) -> Vec<f64> {
    let mut predictions = Vec::new();
    for (forecasts, outcome) in rows {
        predictions.push(combiner.predict(forecasts).unwrap());
        combiner.update(*outcome).unwrap();
    }
    predictions
}

fn by_auto(loss: Box<dyn ConvexLoss>, rows: &[(Vec<f64>, f64)]) -> Vec<f64> {
    predictions(&mut Combiner::new(rows[0].0.len(), loss).unwrap(), rows)
}

#[test]
fn neither_the_unit_nor_the_order_matters() {
    for (loss, seed) in losses().into_iter().cycle().zip(0..12) {
        let rows = rows(seed, 300);
        let plain = by_auto(loss.clone(), &rows);
        for unit in [1e-6, 1e6] {
            let changed = |(forecasts, outcome): &(Vec<f64>, f64)| {
                (forecasts.iter().rev().map(|forecast| forecast * unit).collect(), outcome * unit)
            };
            let scaled = by_auto(loss.clone(), &rows.iter().map(changed).collect::<Vec<_>>());
            assert_close(
                &scaled.iter().map(|prediction| prediction / unit).collect::<Vec<_>>(),
                &plain,
                1e-6,
            );
        }
    }
}

#[test]
fn errors_that_cancel_exactly_do_not_let_rounding_decide() {
    let second_prediction = |unit: f64| {
        let rows = [[2.0, 1.0, 3.0], [3.0, 1.0, 2.0]]
            .map(|row| (row.map(|x| x * unit).to_vec(), 2.0 * unit));
        by_auto(Absolute.into(), &rows)[1] / unit
    };
    assert_close(&[second_prediction(1e-6)], &[second_prediction(1.0)], 1e-9);
}

#[test]
fn a_wild_forecast_counts_as_missing() {
    for (round, forecasters) in [(0, 2), (0, K), (1, K), (50, 2), (50, K)] {
        let with = |value: f64| {
            let mut rows = rows(1, 200);
            rows.iter_mut().for_each(|row| row.0.truncate(forecasters));
            rows[round].0[1] = value;
            by_auto(Squared.into(), &rows)
        };
        assert_close(&with(1e12), &with(f64::NAN), 1e-9);
    }
}

#[test]
fn a_wild_forecast_that_nothing_foretells_does_no_lasting_harm() {
    let mut rows = rows(2, 400);
    rows.iter_mut().for_each(|row| row.0.truncate(2));
    let error = |first: f64| {
        let rows = [&[(vec![0.0, first], 1.0)], &rows[..]].concat();
        let predictions = by_auto(Squared.into(), &rows);
        predictions
            .iter()
            .zip(&rows)
            .skip(1)
            .map(|(prediction, row)| (prediction - row.1).powi(2))
            .sum::<f64>()
    };
    assert!(error(1e12) < 1.2 * error(2.0), "{} against {}", error(1e12), error(2.0));
}

#[test]
fn it_goes_on_after_a_restore_with_late_outcomes_and_a_new_forecaster() {
    for method in Method::ALL {
        let rows = rows(3, 120);
        let mut combiner = Combiner::with_method(K - 1, Absolute, method).unwrap();
        let early: Vec<_> = rows[..60]
            .iter()
            .map(|(forecasts, outcome)| (forecasts[..K - 1].to_vec(), *outcome))
            .collect();
        predictions(&mut combiner, &early);
        for (forecasts, _) in &early[..3] {
            combiner.predict(forecasts).unwrap();
        }
        combiner.add_forecaster().unwrap();
        let saved = combiner.save().unwrap();
        assert!(Combiner::with_method(K, Squared, method).unwrap().restore(&saved).is_err());

        let restored = Combiner::with_method(K, Absolute, method).unwrap().restore(&saved).unwrap();
        let [unbroken, resumed] = [combiner, restored].map(|mut each| {
            each.update_round(62, early[2].1).unwrap();
            each.update(f64::NAN).unwrap();
            each.update(early[1].1).unwrap();
            (predictions(&mut each, &rows[60..]), each.guarantee())
        });
        assert_eq!(unbroken, resumed);
    }
}

#[test]
fn bad_input_changes_nothing() {
    let mut combiner = Combiner::new(2, LogLoss::default()).unwrap();
    assert!(matches!(combiner.update(1.0), Err(Error::NoOpenPrediction)));
    combiner.predict(&[0.0, 1.0]).unwrap();
    let saved = combiner.save().unwrap();
    for forecasts in [&[0.5][..], &[0.5, 70.0], &[0.5, f64::INFINITY], &[f64::NAN; 2]] {
        assert!(combiner.predict(forecasts).is_err(), "{forecasts:?}");
    }
    assert!(combiner.update(2.0).is_err() && combiner.update_round(1, 1.0).is_err());
    assert_eq!(
        combiner.preview(&[0.2, 0.4]).unwrap(),
        combiner.clone().predict(&[0.2, 0.4]).unwrap()
    );
    assert_eq!(combiner.save().unwrap(), saved);
}

#[test]
fn certain_forecasts_that_are_wrong_lose_a_finite_amount() {
    for method in Method::ALL {
        let mut combiner = Combiner::with_method(2, LogLoss::default(), method).unwrap();
        for round in 0..50 {
            let prediction = combiner.predict(&[0.0, f64::from(round % 3 == 0)]).unwrap();
            assert!(combiner.loss().value(prediction, 1.0) <= 1000f64.ln() + 1e-9);
            combiner.update(1.0).unwrap();
        }
        assert!(combiner.guarantee().bound().unwrap().is_finite());
    }
}

/// On coins with rising stakes every learner has a large regret, so now and then the budget is spent.
#[test]
fn the_bound_holds_while_the_guard_is_awake_and_across_a_restore() {
    let mut awake = 0;
    for seed in 0..60 {
        let rng = &mut generator(seed);
        let mut combiner = Combiner::new(2, Absolute).unwrap();
        let mut regrets = [0.0; 2];
        for round in 1..=2000 {
            let stake = round as f64 / 2000.0;
            let prediction = combiner.predict(&[0.0, stake]).unwrap();
            let outcome = if rng.random() { stake } else { 0.0 };
            combiner.update(outcome).unwrap();
            regrets[0] += (prediction - outcome).abs() - outcome;
            regrets[1] += (prediction - outcome).abs() - (stake - outcome);
            let bound = combiner.guarantee().bound().unwrap();
            assert!(regrets[0].max(regrets[1]) <= bound + 1e-9);
            assert!(bound <= learners::bounds::adaptive::combiner(2, round));
            if combiner.is_guard_awake() {
                awake += 1;
                combiner =
                    Combiner::new(2, Absolute).unwrap().restore(&combiner.save().unwrap()).unwrap();
            }
        }
    }
    assert!(awake > 100, "{awake}");
}

#[test]
fn no_mixture_on_a_grid_beats_the_best_one() {
    let rows: Vec<_> =
        rows(4, 80).into_iter().filter(|row| !row.0[1].is_nan() && !row.0[3].is_nan()).collect();
    let forecasts: Vec<f64> = rows.iter().flat_map(|row| [row.0[0], row.0[1], row.0[3]]).collect();
    let outcomes: Vec<f64> = rows.iter().map(|row| row.1).collect();
    for loss in losses() {
        let total = |weights: &[f64]| -> f64 {
            forecasts
                .chunks(3)
                .zip(&outcomes)
                .map(|(row, &outcome)| loss.value(dot(row, weights), outcome))
                .sum()
        };
        let best = best_mixture(&forecasts, &outcomes, &*loss).unwrap();
        assert_close(&[total(&best.weights), best.weights.iter().sum()], &[best.loss, 1.0], 1e-9);
        for (a, b) in (0..=100).flat_map(|a| (0..=100 - a).map(move |b| (a, b))) {
            let weights = [a, b, 100 - a - b].map(|share| f64::from(share) / 100.0);
            assert!(total(&weights) >= best.loss * (1.0 - 1e-5), "{weights:?} beats {best:?}");
        }
    }
}
