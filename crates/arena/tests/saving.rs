//! Every learner on every structure, stopped, written as JSON, read back and continued.
#![cfg(feature = "serde")]

use std::sync::Arc;

use arena::learners::prelude::*;
use arena::learners::{Error, LoadError};
use arena::{Feedback, Name, Player, Settings, Structure};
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
    Settings { feedback, range: Some(0.0..=50.0), horizon: Some(1000), ..Settings::default() }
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

    fn save(&mut self) -> Value {
        json!({"state": Saved::of(&mut self.player).unwrap(), "open": self.open})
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
        let zero_prior = Settings {
            step: Step::Fixed(0.1),
            prior: Some(vec![1.0, 1.0, 1.0, 1.0, 0.0, 1.0]),
            ..settings(Feedback::Full)
        };
        for (name, settings) in plain
            .chain(structure.has_every_projection().then_some((Name::ComponentHedge, zero_prior)))
        {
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
        let wider = Settings { range: Some(0.0..=51.0), ..settings.clone() };
        assert!(
            load(own, &wider).is_some()
                || (*name, settings.feedback) == (Name::Leader, Feedback::Full)
        );
        let newer = json!({"state": {"format": 2, "other": []}});
        assert!(matches!(load(&newer, settings), Some(Error::Load(LoadError::Format(2)))));
    }
}

#[test]
fn damaged_state_is_an_error_or_still_works() {
    for (structure, _) in structures() {
        for (name, feedback) in learners(&structure) {
            let mut service = Service::new(name, &structure, &settings(feedback));
            service.play(0..20);
            let (file, text) = (service.save(), service.save()["state"].to_string());
            assert!(serde_json::from_str::<Saved>(&text[..text.len() - 1]).is_err());
            for (key, value) in file["state"]["fields"].as_object().unwrap() {
                let rest = value.as_str().unwrap().split_once(' ').map_or("", |words| words.1);
                for (first, impossible) in [
                    ("", true),
                    ("NaN", true),
                    ("1 1", true),
                    ("-3", false),
                    ("0", false),
                    ("1e308", false),
                ] {
                    let mut damaged = file.clone();
                    damaged["state"]["fields"][key] = format!("{first} {rest}").into();
                    if let Ok(mut loaded) =
                        Service::new(name, &structure, &settings(feedback)).load(&damaged)
                    {
                        assert!(!impossible, "{name} took {key} = {first}");
                        let decision = loaded.player.decide(&mut Generator::seed_from_u64(0));
                        assert!(
                            decision.is_err()
                                || loaded
                                    .player
                                    .marginals()
                                    .is_none_or(|w| structure.contains(&w, 1e-6))
                        );
                    }
                }
            }
        }
    }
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

/// Opens a committed file, which holds what the learner showed when it was saved. A learner that has
/// none yet gets one if `HEDGEROW_ADD_SAVED` is set. Files are never changed: releases promise to
/// open them.
fn committed(name: &str, make: impl FnOnce() -> Value) -> Value {
    let path = format!("{}/tests/saved/format-1-{name}.json", env!("CARGO_MANIFEST_DIR"));
    if std::env::var_os("HEDGEROW_ADD_SAVED").is_some() && !std::fs::exists(&path).unwrap() {
        std::fs::write(&path, format!("{:#}\n", make())).unwrap();
    }
    serde_json::from_str(&std::fs::read_to_string(&path).expect(&path)).unwrap()
}

#[test]
fn files_of_format_1_open() {
    for (k, (structure, _)) in structures().iter().enumerate() {
        // Every learner on arms, and one on each other structure, for its fingerprint.
        let wanted = |&(name, feedback): &(Name, Feedback)| match k {
            0 => feedback != Feedback::Bandit || name == Name::Exp2,
            _ => name == Name::GradientDescent || (k == 5 && name == Name::Exp3),
        };
        for (name, feedback) in learners(structure).filter(wanted) {
            let new = || Service::new(name, structure, &settings(feedback));
            let file = committed(&format!("{name}-{}-{k}", feedback.as_str()), || {
                let mut service = new();
                service.play(0..30);
                let mut file = service.save();
                file["shown"] = json!(service.shown());
                file
            });
            let mut service = new().load(&file).unwrap();
            assert_close(
                &service.shown(),
                &from_value::<Vec<f64>>(file["shown"].clone()).unwrap(),
                1e-7,
            );
            service.play(30..40);
        }
    }
}

#[test]
fn files_of_format_1_open_for_the_learners_without_a_name() {
    fn check<L: Save + Clone>(
        name: &str,
        new: L,
        update: impl Fn(&mut L, &[f64]),
        show: impl Fn(&L) -> Vec<f64>,
    ) {
        let train = |learner: &mut L| {
            (1..9).for_each(|k| update(learner, &[1.0, 2.0 / f64::from(k), 0.25]))
        };
        let mut unbroken = new.clone();
        train(&mut unbroken);
        let file = committed(
            name,
            || json!({"state": unbroken.save().unwrap(), "shown": show(&unbroken)}),
        );
        let old = new.clone().restore(&from_value(file["state"].clone()).unwrap()).unwrap();
        assert_close(&show(&old), &from_value::<Vec<f64>>(file["shown"].clone()).unwrap(), 1e-9);

        let mut restored = new.restore(&unbroken.save().unwrap()).unwrap();
        train(&mut restored);
        train(&mut unbroken);
        assert_eq!(show(&restored), show(&unbroken));
    }
    fn check_full(name: &str, new: impl FullInformation + Save + Clone) {
        check(
            name,
            new,
            |learner, losses| learner.update(losses).unwrap(),
            |learner| learner.marginals().unwrap().to_vec(),
        );
    }
    let tracking = Options::default()
        .step(Step::Horizon(99))
        .range(0.0..=2.0)
        .tracking(3)
        .prior([0.2, 0.3, 0.5]);
    check_full("fixed-share", hedge(3, tracking).unwrap());
    check_full(
        "rewards",
        Rewards::new(
            regularized_leader(Tsallis, Simplex::new(3).unwrap(), Options::default()).unwrap(),
        ),
    );
    let pca = OnlinePca::new(3, 1).unwrap();
    check(
        "pca",
        pca,
        |pca, x| _ = pca.update(x).unwrap(),
        |pca| vec![pca.expected_loss(&[1.0; 3]).unwrap(), pca.best_loss()],
    );
    let delayed = Delayed::new(hedge(3, Options::default()).unwrap());
    let late = |learner: &mut Delayed<_>, losses: &[f64]| {
        let [first, second] =
            [0, 1].map(|seed| learner.decide(&mut Generator::seed_from_u64(seed)).unwrap());
        learner.update(second, losses).and(learner.update(first, losses)).unwrap();
    };
    check("delayed", delayed, late, |learner| learner.marginals().unwrap().to_vec());
}
