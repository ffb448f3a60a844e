//! Files that the first release wrote. They are never changed: every release promises to open them.
//!
//! Each holds a state, the decisions that were open, and the marginals and the bound that were shown.

use arena::learners::Staged;
use arena::learners::polytopes::WholeSpace;

use super::*;

fn committed(name: &str) -> Value {
    let path = format!("{}/tests/saved/format-1-{name}.json", env!("CARGO_MANIFEST_DIR"));
    serde_json::from_str(&std::fs::read_to_string(&path).expect(&path)).unwrap()
}

fn restored<L: Save>(new: L, file: &Value) -> L {
    new.restore(&from_value(file["state"].clone()).unwrap()).unwrap()
}

/// How near the marginals must be to those of the file. `auto` has dropped four of its members.
const EXACT: f64 = 1e-7;
const WITH_FEWER_MEMBERS: f64 = 0.2;
/// Where the old guard was leading, the pilot's marginals may be any, and only the bound is compared.
const WITHOUT_THE_GUARD: f64 = 1.0;

#[track_caller]
fn assert_shows(learner: &impl Learner, file: &Value, tolerance: f64) {
    let shown: Vec<f64> = from_value(file["shown"].clone()).unwrap();
    let marginals = learner.marginals().unwrap_or_default();
    let (old_marginals, old_bound) = shown.split_at(marginals.len());
    assert_close(&marginals, old_marginals, tolerance);
    // A weighing's certificate now takes its last gap twice.
    if let &[old_bound] = old_bound {
        let bound = learner.guarantee().bound().unwrap();
        assert!((1.0 - EXACT..1.03).contains(&(bound / old_bound)), "{bound} for {old_bound}");
    }
}

#[test]
fn every_named_learner_goes_on() {
    for (k, (structure, _)) in structures().iter().enumerate() {
        // Every learner of that release on arms, and one on each other structure, for its fingerprint.
        let wanted = |&(name, feedback): &(Name, Feedback)| match k {
            _ if matches!(name, Name::Thompson | Name::CombUcb) => false,
            0 => feedback != Feedback::Bandit || name == Name::Exp2,
            _ => name == Name::GradientDescent || (k == 5 && name == Name::Exp3),
        };
        for (name, feedback) in learners(structure).filter(wanted) {
            let file = committed(&format!("{name}-{}-{k}", feedback.as_str()));
            let new = || Service::new(name, structure, &settings(feedback));
            let mut service = new().load(&file).unwrap();
            match (name, feedback) {
                (Name::Auto, Feedback::Full) => {
                    assert_shows(&service.player, &file, WITH_FEWER_MEMBERS)
                }
                // The new pilot goes by the old means, of which the third is the least.
                (Name::Auto, _) => assert_eq!(service.player.marginals().unwrap()[2], 1.0),
                _ => assert_shows(&service.player, &file, EXACT),
            }
            service.play(30..40);
            assert_close(&new().load(&service.save()).unwrap().shown(), &service.shown(), EXACT);
        }
    }
}

#[test]
fn auto_goes_on_from_its_averages_but_does_not_know_its_regret() {
    let file = committed("auto-full-0");
    let new = Auto::with_options(Simplex::new(6).unwrap(), settings(Feedback::Full).options);
    let mut learner = restored(new.unwrap(), &file);
    assert_eq!(learner.regret(), None);
    // The first expert led the second by 64 in all, and by 39 in the longer average.
    learner.update(&[30.0, 0.0, 50.0, 50.0, 50.0, 50.0]).unwrap();
    assert!(learner.marginals().unwrap()[0] > 0.8);
    learner.update(&[50.0, 0.0, 50.0, 50.0, 50.0, 50.0]).unwrap();
    assert!(learner.marginals().unwrap()[1] > 0.99);
}

fn sets() -> MSet {
    MSet::exactly(4, 2).unwrap()
}

#[test]
fn late_learners_take_the_decisions_that_were_open() {
    fn check(name: &str, new: impl Staged + Save, tolerance: f64) {
        let file = committed(name);
        let mut learner = restored(Delayed::new(new), &file);
        assert_shows(&learner, &file, tolerance);
        let open: Vec<Decision> = from_value(file["open"].clone()).unwrap();
        assert_eq!(open.len(), 3);
        for decision in open {
            learner.update(decision, &[0.0, 100.0, 100.0, 0.0]).unwrap();
        }
        // A guard that has just woken makes half of auto's decisions.
        assert!(learner.expected_loss(&[0.0, 1.0, 1.0, 0.0]).unwrap() < 0.51, "{name}");
    }
    check("delayed-auto", Auto::new(sets()).unwrap(), WITH_FEWER_MEMBERS);
    check("delayed-hedge", component_hedge(sets(), Options::default()).unwrap(), EXACT);
    let leaders = vec![Leader::new(sets()).unwrap(), Leader::discounted(sets(), 0.5).unwrap()];
    check("delayed-ensemble", Ensemble::new(leaders).unwrap(), EXACT);
}

#[test]
fn learners_with_options_go_on() {
    fn check(name: &str, new: Result<impl FullInformation + Save, Error>, tolerance: f64) {
        let file = committed(name);
        let mut learner = restored(new.unwrap(), &file);
        assert_shows(&learner, &file, tolerance);
        learner.update(&vec![0.5; learner.marginals().unwrap().len()]).unwrap();
    }
    let default = Options::default;
    let unit = || default().range(0.0..=1.0);
    let fixed = default().step(Step::Fixed(0.5)).prior([0.5, 0.5, 0.2, 0.8]);
    check("auto-fixed-step", Auto::with_options(sets(), fixed), WITHOUT_THE_GUARD);
    let tracking = unit().step(Step::Horizon(99)).tracking(2);
    check("auto-tracking", Auto::with_options(sets(), tracking), WITH_FEWER_MEMBERS);
    let oracle = ByOracle::new(sets()).unwrap();
    check("auto-by-oracle", Auto::by_oracle(oracle, default()), WITHOUT_THE_GUARD);
    let zero_prior = unit().step(Step::SmallLoss(9.0)).prior([1.0, 0.0, 1.0, 1.0]);
    check("zero-prior", component_hedge(sets(), zero_prior), EXACT);
    let rewards = component_hedge(sets(), default().reward_range(0.0..=1.0));
    check("reward-range", rewards.map(Rewards::new), EXACT);
    let sharing = default().step(Step::Horizon(99)).range(0.0..=2.0).tracking(3);
    check("fixed-share", hedge(3, sharing.prior([0.2, 0.3, 0.5])), EXACT);
    let tsallis = regularized_leader(Tsallis, Simplex::new(3).unwrap(), default());
    check("rewards", tsallis.map(Rewards::new), EXACT);

    let file = committed("delayed");
    assert_shows(&restored(Delayed::new(hedge(3, default()).unwrap()), &file), &file, EXACT);
}

#[test]
fn learners_without_concepts_go_on() {
    let file = committed("on-set");
    let options = Options::default().step(Step::Fixed(0.1));
    let new = MirrorDescent::on_set(Euclidean, WholeSpace, &[0.5; 4], 1.0, options).unwrap();
    assert_eq!(json!(restored(new, &file).weights()), file["shown"]);

    let pca = restored(OnlinePca::new(3, 1).unwrap(), &committed("pca"));
    let mut unbroken = OnlinePca::new(3, 1).unwrap();
    for k in 1..9 {
        unbroken.update(&[1.0, 2.0 / f64::from(k), 0.25]).unwrap();
    }
    assert_eq!(pca.rounds(), 8);
    assert_close(&[pca.best_loss()], &[unbroken.best_loss()], 1e-12);
    let along =
        arena::learners::bregman::vector::dot(pca.components()[0], unbroken.components()[0]);
    assert_close(&[along.abs()], &[1.0], 1e-12);
}

/// A binary format writes just the six fields in a row, and whatever came next follows at once.
#[test]
fn a_decision_in_a_binary_format_is_read() {
    let old = &committed("exp2-bandit-0")["open"][0];
    let field = |name: &str| from_value::<Option<Vec<f64>>>(old[name].clone()).unwrap();
    let fields = (
        from_value::<Vec<usize>>(old["components"].clone()).unwrap(),
        field("probabilities"),
        old["mark"].as_u64().unwrap(),
        old["round"].as_u64().unwrap(),
        field("divisors"),
        field("notes").unwrap(),
    );
    let bytes = postcard::to_allocvec(&(fields, "next")).unwrap();
    let (decision, next): (Decision, &str) = postcard::from_bytes(&bytes).unwrap();
    assert_eq!((decision, next), (from_value(old.clone()).unwrap(), "next"));
}

#[test]
fn a_damaged_field_is_an_error() {
    let (structure, _) = &structures()[0];
    for (name, feedback) in [(Name::ComponentHedge, Feedback::Full), (Name::Exp3, Feedback::Semi)] {
        let file = committed(&format!("{name}-{}-0", feedback.as_str()));
        for key in file["state"]["fields"].as_object().unwrap().keys() {
            for wrong in ["", "NaN", "1 1"] {
                let mut damaged = file.clone();
                damaged["state"]["fields"][key] = wrong.into();
                let loaded = Service::new(name, structure, &settings(feedback)).load(&damaged);
                assert!(matches!(loaded, Err(Error::Load(_))), "{name} took {key} = {wrong:?}");
            }
        }
    }
}
