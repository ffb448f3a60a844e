//! Every learner on every structure, stopped, written as JSON, read back and continued.

mod format_1;

use std::sync::Arc;

use arena::learners::prelude::*;
use arena::learners::{Error, LoadError};
use arena::{Ability, Feedback, Name, Player, Settings, Structure};
use rand::RngExt;
use serde_json::{Value, from_value, json, to_value};

type Generator = Xoshiro256PlusPlus;

/// Each with whether its projections are closed-form.
fn structures() -> Vec<(Structure, bool)> {
    let (sets, edges) =
        (MSet::exactly(6, 2).unwrap(), [(0, 1), (0, 2), (1, 2), (1, 3), (2, 3), (2, 1)]);
    let constrained =
        ByConstraints::new(sets, [Constraint::equal((0..6).map(|i| (i, 1.0)), 2.0)]).unwrap();
    let list = Explicit::new(6, vec![vec![0, 1], vec![2], vec![3, 4, 5], vec![0, 5]]).unwrap();
    vec![
        (Simplex::new(6).unwrap().into(), true),
        (sets.into(), true),
        (MSet::at_most(6, 2).unwrap().into(), true),
        (SpanningTrees::from_edges(4, &edges).unwrap().into(), true),
        (Paths::from_edges(&[&edges[..5], &[(0, 3)]].concat(), 0, 3).unwrap().into(), false),
        (Paths::from_edges(&edges, 0, 3).unwrap().into(), false),
        (Assignments::new(2, 3).unwrap().into(), false),
        (ByOracle::new(list).unwrap().into(), false),
        (Structure::Custom(Arc::new(constrained)), false),
    ]
}

fn settings(feedback: Feedback) -> Settings {
    Settings {
        feedback,
        options: Options::default().range(0.0..=50.0),
        horizon: Some(1000),
        ..Settings::default()
    }
}

fn learners(structure: &Structure) -> impl Iterator<Item = (Name, Feedback)> {
    let all = Feedback::ALL.into_iter().flat_map(|feedback| Name::ALL.map(|name| (name, feedback)));
    all.filter(|&(name, feedback)| name.suits(structure, feedback))
}

/// A player with up to three decisions open.
struct Service {
    player: Player,
    open: Vec<Decision>,
}

impl Service {
    fn new(name: Name, structure: &Structure, settings: &Settings) -> Self {
        Self { player: name.build(structure, settings).unwrap(), open: Vec::new() }
    }

    fn play(&mut self, rounds: std::ops::Range<u64>) -> Vec<Vec<usize>> {
        let mut choices = Vec::new();
        for round in rounds {
            let rng = &mut Generator::seed_from_u64(round);
            let losses = [(); 6].map(|()| rng.random_range(0.0..50.0));
            self.open.push(self.player.decide(rng).unwrap());
            choices.extend(self.open.last().map(|decision| decision.components().to_vec()));
            if self.open.len() > 3 {
                let decision = self.open.remove(round as usize % 3);
                let seen: Vec<f64> = decision.components().iter().map(|&i| losses[i]).collect();
                match &mut self.player {
                    Player::Full(learner) => learner.update(&losses).unwrap(),
                    Player::Semi(learner) => learner.observe(decision, &seen).unwrap(),
                    Player::Bandit(learner) => {
                        learner.observe(decision, seen.iter().sum()).unwrap()
                    }
                }
            }
        }
        choices
    }

    fn save(&self) -> Value {
        json!({"state": self.player.save().unwrap(), "open": self.open})
    }

    fn load(self, file: &Value) -> Result<Self, Error> {
        let player = self.player.restore(&from_value(file["state"].clone()).unwrap())?;
        Ok(Self { player, open: from_value(file["open"].clone()).unwrap() })
    }

    fn shown(&self) -> Vec<f64> {
        self.player
            .marginals()
            .unwrap_or_default()
            .iter()
            .copied()
            .chain(self.player.guarantee().bound())
            .collect()
    }
}

#[track_caller]
fn assert_close(got: &[f64], want: &[f64], tolerance: f64) {
    let close = got
        .iter()
        .zip(want)
        .all(|(got, want)| (got - want).abs() <= tolerance * (1.0 + want.abs()));
    assert!(close && got.len() == want.len(), "{got:?} is not {want:?}");
}

#[test]
fn a_restored_learner_continues_like_an_unbroken_one() {
    let rng = &mut Generator::seed_from_u64(0);
    for (structure, closed_form) in structures() {
        let plain = learners(&structure).map(|(name, feedback)| (name, settings(feedback)));
        let options =
            Options::default().step(Step::Fixed(0.1)).prior([1.0, 1.0, 1.0, 1.0, 0.0, 1.0]);
        let zero_prior = Settings { options, ..settings(Feedback::Full) };
        for (name, settings) in plain.chain(
            structure.has(Ability::EveryProjection).then_some((Name::ComponentHedge, zero_prior)),
        ) {
            for stop in [0, rng.random_range(1..100)] {
                let mut unbroken = Service::new(name, &structure, &settings);
                unbroken.play(0..stop);
                let file = serde_json::from_str(&unbroken.save().to_string()).unwrap();
                let mut restored = Service::new(name, &structure, &settings).load(&file).unwrap();
                if closed_form {
                    assert_eq!(restored.play(stop..150), unbroken.play(stop..150), "{name}");
                    assert_eq!(restored.save(), unbroken.save(), "{name}");
                } else {
                    // Their probabilities differ within the tolerance, so both learners get the same
                    // open decisions.
                    for round in stop..150 {
                        let open = unbroken.save()["open"].clone();
                        restored.open = from_value(open).unwrap();
                        restored.play(round..round + 1);
                        unbroken.play(round..round + 1);
                    }
                }
                assert_close(
                    &restored.shown(),
                    &unbroken.shown(),
                    if closed_form { 0.0 } else { 1e-7 },
                );
            }
        }
    }
}

#[test]
fn state_from_another_problem_or_a_newer_release_is_refused() {
    let structures = structures();
    let mut files = Vec::new();
    // The last structure is the second in another form, which may share its state.
    for (structure, _) in &structures[..8] {
        for (name, feedback) in learners(structure)
            .filter(|&(name, feedback)| feedback != Feedback::Bandit || name == Name::Exp2)
        {
            files.push((
                name,
                structure,
                settings(feedback),
                Service::new(name, structure, &settings(feedback)).save(),
            ));
        }
    }
    for (k, (name, structure, settings, own)) in files.iter().enumerate() {
        let load = |file: &Value, settings: &Settings| {
            Service::new(*name, structure, settings).load(file).err()
        };
        for (_, (.., other)) in files.iter().enumerate().filter(|&(j, _)| j != k) {
            assert!(matches!(load(other, settings), Some(Error::Load(_))), "{name} took {other}");
        }
        let wider = Settings { options: Options::default().range(0.0..=51.0), ..settings.clone() };
        assert!(
            load(own, &wider).is_some()
                || (*name, settings.feedback) == (Name::Leader, Feedback::Full)
        );
        let newer = json!({"state": {"format": 3, "other": []}});
        assert!(matches!(load(&newer, settings), Some(Error::Load(LoadError::Format(3)))));
    }
}

/// The JSON pointers to the numbers in `value`. Of a list, only the first entry is looked into.
fn numbers_in(value: &Value, path: String, found: &mut Vec<String>) {
    match value {
        Value::Number(_) => found.push(path),
        Value::Array(list) if !list.is_empty() => numbers_in(&list[0], format!("{path}/0"), found),
        Value::Object(fields) => {
            for (key, value) in fields {
                numbers_in(value, format!("{path}/{key}"), found);
            }
        }
        _ => {}
    }
}

#[test]
fn damaged_state_is_an_error_or_still_works() {
    for (structure, _) in structures() {
        for (name, feedback) in learners(&structure) {
            let new = || Service::new(name, &structure, &settings(feedback));
            let mut service = new();
            service.play(0..20);
            let file = service.save();
            let text = file["state"]["fields"]["state"].as_str().unwrap();
            let load = |state: String| {
                let mut damaged = file.clone();
                damaged["state"]["fields"]["state"] = state.into();
                new().load(&damaged)
            };
            assert!(matches!(load(text[..text.len() - 1].into()), Err(Error::Load(_))));

            let state: Value = serde_json::from_str(text).unwrap();
            let mut paths = Vec::new();
            numbers_in(&state, String::new(), &mut paths);
            assert!(paths.len() > 3);
            for path in paths {
                for wrong in [json!("NaN"), json!([1, 1]), json!(-3), json!(0), json!(1e308)] {
                    let mut damaged = state.clone();
                    *damaged.pointer_mut(&path).unwrap() = wrong.clone();
                    let Ok(mut loaded) = load(damaged.to_string()) else { continue };
                    let what = format!("{name} with {path} = {wrong}");
                    assert!(wrong.is_number(), "{what} was loaded");
                    let decision = loaded.player.decide(&mut Generator::seed_from_u64(0));
                    assert!(decision.is_ok(), "{what} cannot decide: {decision:?}");
                    let marginals = loaded.player.marginals();
                    assert!(marginals.is_none_or(|w| structure.contains(&w, 1e-6)), "{what}");
                }
            }
        }
    }
}

#[test]
fn a_binary_format_carries_state_and_decisions() {
    let new = || Delayed::new(Auto::new(MSet::exactly(4, 2).unwrap()).unwrap());
    let mut learner = new();
    let open = [0, 1].map(|seed| learner.decide(&mut Generator::seed_from_u64(seed)).unwrap());
    let bytes = postcard::to_allocvec(&(&open, learner.save().unwrap())).unwrap();
    let (read, saved): ([Decision; 2], Saved) = postcard::from_bytes(&bytes).unwrap();
    assert_eq!(read, open);
    assert_eq!(new().restore(&saved).unwrap().guarantee(), learner.guarantee());
}

#[test]
fn an_altered_decision_is_refused() {
    let mut learner = exp3(Simplex::new(3).unwrap(), Options::default().range(0.0..=1.0)).unwrap();
    let logged = to_value(learner.decide(&mut Generator::seed_from_u64(0)).unwrap()).unwrap();
    for (key, value) in [
        ("probabilities", json!([0.0])),
        ("probabilities", json!([7.0])),
        ("probabilities", json!(null)),
        ("components", json!([3])),
        ("components", json!([])),
    ] {
        let mut altered = logged.clone();
        altered[key] = value;
        assert!(learner.fail(from_value(altered).unwrap()).is_err());
    }
    assert_eq!(*learner.marginals().unwrap(), [1.0 / 3.0; 3]);
}
