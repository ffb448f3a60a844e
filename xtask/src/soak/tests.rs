//! Each check of the soak can fail.

use std::borrow::Cow;

use arena::Name;
use learners::{Error, Refused, State};
use rand::Rng;

use super::recipe::{Choices, Kind, Subject};
use super::*;

/// Hedge with one flaw, named by the complaint that it should draw.
struct Sabotaged(Box<dyn Subject>, &'static str);

impl Learner for Sabotaged {
    fn decide(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error> {
        match self.1 {
            "no concept" => Ok(Decision::without_probabilities(vec![0, 1])),
            "marginal rate" => Ok(Decision::without_probabilities(vec![0])),
            "panicked" => panic!("on purpose"),
            _ => self.0.decide(rng),
        }
    }

    fn marginals(&self) -> Option<Cow<'_, [f64]>> {
        if self.1 == "infeasible" { Some(vec![0.5; 4].into()) } else { self.0.marginals() }
    }

    fn guarantee(&self) -> Guarantee {
        self.0.guarantee()
    }
}

impl Subject for Sabotaged {
    fn learn(&mut self, decision: Decision, all: &[f64]) -> Result<(), Refused> {
        let negated: Vec<_> = all.iter().map(|loss| -loss).collect();
        let result =
            self.0.learn(decision, if self.1 == "broken guarantee" { &negated } else { all });
        let spare = || Decision::without_probabilities(vec![0]);
        match (result, self.1) {
            (Err(_), "were taken") => Ok(()),
            (Err(refused), "changed the state") => {
                self.0.learn(spare(), &[0.0; 4]).and(Err(refused))
            }
            (result, _) => result,
        }
    }
}

impl Save for Sabotaged {
    fn state(&self) -> Result<State, Error> {
        match self.1 {
            "after saving" => hedge(4, Options::default())?.state(),
            _ => self.0.state(),
        }
    }
}

/// A reload replaces the flawed learner by a sound one, so a flaw gets several games to show.
fn complaints(flaw: &'static str) -> Vec<String> {
    let shape = Shape::Experts(4);
    let (structure, kind) = (shape.build().unwrap(), Kind::Named(Name::ComponentHedge));
    let recipe = Recipe { structure, kind, settings: Choices::default() };
    let play = |seed| {
        let rng = &mut Generator::seed_from_u64(seed);
        let mut game = Game::new(&shape, &recipe, Box::new(Sabotaged(recipe.build()?, flaw)));
        game.play(Weather::new(4, true, 1000, rng), 1000, rng, &Progress::default())
    };
    (0..20)
        .filter_map(|seed| caught(|| play(seed)).err())
        .map(|fault| format!("{fault:#}"))
        .collect()
}

#[test]
fn each_flaw_is_caught() {
    assert_eq!(complaints("none"), [""; 0]);
    for flaw in [
        "no concept",
        "marginal rate",
        "panicked",
        "infeasible",
        "broken guarantee",
        "were taken",
        "changed the state",
        "after saving",
    ] {
        let complaints = complaints(flaw);
        assert!(complaints.iter().any(|each| each.contains(flaw)), "{flaw}: {complaints:?}");
    }
}

#[test]
fn only_a_running_instance_can_hang() {
    let (progress, (_working, done)) = ([(); 3].map(|()| Progress::default()), channel());
    progress[1].running.store(true, Relaxed);
    assert_eq!(find_hang(&progress, &done, Duration::from_millis(1)), Some(1));
}

#[test]
fn a_shape_knows_what_is_no_concept() {
    let edges = vec![(0, 1), (1, 2), (1, 0), (0, 1)];
    let routes = Shape::Routes { target: 2, edges: edges.clone() };
    assert!(routes.has(&[3, 1]) && !routes.has(&[1, 3]) && !routes.has(&[0, 2, 3, 1]));
    let trees = Shape::Trees { nodes: 3, edges: edges.clone() };
    assert!(trees.has(&[1, 2]) && !trees.has(&[0, 2]) && !trees.has(&[0, 1, 2]));
    let pairs = Shape::Assignments { slots: 2, items: 3, pairs: edges };
    assert!(pairs.has(&[0, 1]) && !pairs.has(&[1, 2]) && !pairs.has(&[0]));
}
