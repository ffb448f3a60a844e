//! The pilot, the watch and the guard of full-information `auto`.

use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use learners::polytopes::{self, Convergence, Project, Workspace};
use learners::{LoadError, State};

use crate::*;

/// The loss of each round on two experts that cost 10 and 100, and swap every 200 rounds.
fn swapping(outlier: Option<(usize, usize, f64)>) -> Vec<f64> {
    let mut learner = Auto::new(Simplex::new(2).unwrap()).unwrap();
    let mut suffered = Vec::new();
    for round in 0..4000 {
        let mut losses = if round % 400 < 200 { [10.0, 100.0] } else { [100.0, 10.0] };
        if let Some((_, expert, size)) = outlier.filter(|outlier| outlier.0 == round) {
            losses[expert] = size;
        }
        suffered.push(learner.expected_loss(&losses).unwrap());
        learner.update(&losses).unwrap();
    }
    suffered
}

#[test]
fn one_outlier_does_no_lasting_harm() {
    let clean = swapping(None);
    for round in [0, 1, 2, 100, 200, 201, 1000, 1150] {
        for (expert, size) in [0, 1].into_iter().flat_map(|e| [1e3, 1e6, 1e12].map(|x| (e, x))) {
            let later = |suffered: &[f64]| suffered[round + 50..].iter().sum::<f64>();
            let ratio = later(&swapping(Some((round, expert, size)))) / later(&clean);
            assert!(ratio <= 1.05, "{ratio} after {size} on expert {expert} in round {round}");
        }
    }
}

/// Experts that count their projections.
#[derive(Clone)]
struct Counting(Simplex, Arc<AtomicUsize>);

impl Polytope for Counting {
    fn dimension(&self) -> usize {
        self.0.dimension()
    }

    fn size(&self) -> Size {
        self.0.size()
    }

    fn argmin(&self, cost: &[f64]) -> Result<Vec<usize>, polytopes::Error> {
        self.0.argmin(cost)
    }
}

impl Decompose for Counting {}

impl Project<Entropy> for Counting {
    fn project(
        &self,
        regularizer: &Entropy,
        theta: &mut [f64],
        w: &mut [f64],
        workspace: &mut Workspace,
    ) -> Result<Convergence, polytopes::Error> {
        self.1.fetch_add(1, Ordering::Relaxed);
        self.0.project(regularizer, theta, w, workspace)
    }
}

#[test]
fn the_guard_costs_nothing_until_it_wakes_and_sleeps_again_when_the_danger_is_over() {
    let projections = Arc::new(AtomicUsize::new(0));
    let experts = Counting(Simplex::new(2).unwrap(), projections.clone());
    let mut learner = Auto::new(experts).unwrap();
    let drifting = |round: usize| if round % 200 < 100 { [0.0, 0.001] } else { [0.001, 0.0] };
    for round in 0..400 {
        learner.decide(&mut generator(1)).unwrap();
        learner.update(&drifting(round)).unwrap();
    }
    assert_eq!(projections.load(Ordering::Relaxed), 0);

    // Every member of the pilot is wrong in every round.
    learner.update(&[0.5, 0.0]).unwrap();
    for round in 0..1000 {
        learner.update(if round % 2 == 0 { &[0.0, 1.0] } else { &[1.0, 0.0] }).unwrap();
    }
    assert!(learner.is_guard_awake() && learner.shares()[0].1 > 0.9, "{:?}", learner.shares());
    assert!(learner.regret().unwrap() <= learner.guarantee().bound().unwrap());
    assert!(learner.guarantee().bound().unwrap() <= learners::bounds::adaptive::auto(2, 1, 1000));

    for round in 0..4000 {
        learner.update(&drifting(round).map(|loss| 1000.0 * loss)).unwrap();
    }
    assert!(!learner.is_guard_awake());
}

/// Gives fixed guesses, and counts the rounds that it has seen.
#[derive(Clone)]
struct Stubborn {
    guesses: Vec<f64>,
    rounds: u64,
}

impl Forecaster for Stubborn {
    fn name(&self) -> String {
        "stubborn".into()
    }

    fn observe(&mut self, _: Seen<'_>) {
        self.rounds += 1;
    }

    fn forecast(&self) -> Result<Cow<'_, [f64]>, Error> {
        Ok(Cow::Borrowed(&self.guesses))
    }
}

impl Save for Stubborn {
    fn state(&self) -> Result<State, Error> {
        State::of(&self.rounds)
    }

    fn load(&mut self, state: &State) -> Result<(), Error> {
        self.rounds = state.read()?;
        Ok(())
    }
}

fn stubborn(guesses: &[f64]) -> Stubborn {
    Stubborn { guesses: guesses.to_vec(), rounds: 0 }
}

#[test]
fn a_forecaster_plays_from_the_first_round_and_is_saved_by_name() {
    let plain = || Auto::new(Simplex::new(2).unwrap()).unwrap();
    let new = || plain().with_forecaster(stubborn(&[1.0, 0.0])).unwrap();
    let mut learner = new();
    assert_close(&learner.marginals().unwrap(), &[0.4, 0.6], 1e-15);
    learner.update(&[1.0, 0.0]).unwrap();
    let saved = learner.save().unwrap();
    assert_eq!(new().restore(&saved).unwrap().save().unwrap(), saved);
    assert_ne!(new().save().unwrap(), saved);
    assert!(matches!(plain().restore(&saved), Err(Error::Load(LoadError::Mismatch { .. }))));
    assert!(matches!(new().with_forecaster(stubborn(&[0.0; 2])), Err(Error::RepeatedName(_))));
}

#[test]
fn unusable_guesses_are_an_error_that_names_the_forecaster() {
    for guesses in [&[f64::NAN, 0.0][..], &[1.0]] {
        let learner = Auto::new(Simplex::new(2).unwrap()).unwrap();
        let mut learner = learner.with_forecaster(stubborn(guesses)).unwrap();
        let before = learner.save().unwrap();
        let error = learner.update(&[1.0, 0.0]).unwrap_err();
        assert!(matches!(error, Error::Forecast { forecaster, .. } if forecaster == "stubborn"));
        assert!(learner.decide(&mut generator(2)).is_err());
        assert_eq!(learner.save().unwrap(), before);
    }
}

#[test]
fn on_cycles_a_negative_guess_counts_as_zero() {
    let routes = Paths::from_edges(&[(0, 1), (1, 2), (2, 1), (2, 3), (0, 3)], 0, 3).unwrap();
    let forecaster = stubborn(&[1.0, -5.0, -5.0, 1.0, 3.0]);
    let mut leader = Leader::following(routes, forecaster, Options::default()).unwrap();
    assert_eq!(leader.decide(&mut generator(3)).unwrap().components(), [0, 1, 3]);
}
