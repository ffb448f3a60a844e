//! The accounting of regret, and the verifier's own verdicts.

use arena::learners::Error;
use arena::learners::prelude::*;
use arena::verify::{Case, Fault};
use arena::{Adversary, Feedback, Hindsight, Name, Player, Run, Settings, Structure};

#[test]
fn regret_may_be_negative() {
    // Active gradient descent with a huge step follows the last round, so it misses only twice.
    let structure = Structure::from(Simplex::new(2).unwrap());
    let settings =
        Settings { options: Options::default().step(Step::Fixed(9.0)), ..Settings::default() };
    let mut run = Run::new(Name::GradientDescent.build(&structure, &settings).unwrap(), 0);
    let mut hindsight = Hindsight::new(structure);
    for losses in [[[0.0, 1.0]; 50], [[1.0, 0.0]; 50]].concat() {
        run.play(&losses).unwrap();
        hindsight.record(&losses).unwrap();
    }
    assert_eq!(run.loss() - hindsight.best().unwrap().loss, -50.0 + 0.5 + 1.0);
}

#[test]
fn looking_does_not_disturb_a_run() {
    let structure = Structure::from(MSet::exactly(12, 4).unwrap());
    let start =
        || Run::new(Name::ComponentHedge.build(&structure, &Settings::default()).unwrap(), 3);
    let (mut plain, mut watched) = (start(), start());
    let mut source = Adversary::Coin.start(&structure, 30, 3).unwrap();
    while let Some(losses) = source.next_losses().unwrap() {
        let announced = plain.next_concept().unwrap();
        assert!(plain.play(&losses[1..]).is_err());
        plain.play(losses).unwrap();
        watched
            .play_watched(losses, |_, decision| assert_eq!(decision.components(), announced))
            .unwrap();
    }
    assert_eq!(plain.loss(), watched.loss());
}

#[test]
fn names_are_parsed_and_unknown_ones_list_the_rest() {
    for name in Name::ALL {
        assert_eq!(name.as_str().to_uppercase().parse(), Ok(name));
    }
    assert!("hedge".parse::<Name>().unwrap_err().to_string().contains("component-hedge"));
    assert_eq!("seesaw".parse(), Ok(Adversary::Seesaw));
}

#[test]
fn the_verifier_passes_a_tight_bound_and_fails_a_false_or_vacuous_one() {
    let case = |adversary, formula: Option<f64>| {
        let build = |_: &_| Ok(Player::full(hedge(16, Options::default())?));
        let mut case = Case::new(Simplex::new(16).unwrap().into(), adversary, build);
        case.formula =
            formula.map(|bound| std::sync::Arc::new(move |_: &_| Ok::<_, Error>(bound)) as _);
        case.run(0)
    };
    let tight = case(Adversary::Seesaw, None);
    assert!(tight.fault.is_none() && tight.regret > 0.9 * tight.bound.unwrap());
    assert!(matches!(case(Adversary::Seesaw, Some(9.0)).fault, Some(Fault::AboveBound { .. })));
    assert!(matches!(case(Adversary::Const, Some(1900.0)).fault, Some(Fault::Vacuous(_))));
}

fn one_round(
    name: Name,
    settings: &Settings,
    losses: &[f64],
) -> Result<Run, arena::learners::Error> {
    let structure = Structure::from(Simplex::new(losses.len())?);
    let mut run = Run::new(name.build(&structure, settings)?, 0);
    run.play(losses)?;
    Ok(run)
}

#[test]
fn a_loss_that_is_not_drawn_is_held_to_the_range_too() {
    let options = Options::default().range(0.0..=1.0).prior([1.0, 1e-12]);
    let strict = Settings { feedback: Feedback::Semi, options, ..Settings::default() };
    let refusal = one_round(Name::Exp3, &strict, &[1.0, -100.0]).err().unwrap();
    assert!(refusal.to_string().starts_with("component 1 is -100.0, outside"));

    let clamping = Settings { options: strict.options.clone().clamp(), ..strict };
    let run = one_round(Name::Exp3, &clamping, &[1.0, -100.0]).unwrap();
    assert!(run.guarantee().to_string().contains("after clamping 1 losses"));
    assert_eq!(run.bound(), None);

    let ranged = Settings { options: Options::default().range(0.0..=1.0), ..Settings::default() };
    assert!(one_round(Name::Leader, &ranged, &[1.0, -100.0]).is_err());
}

#[test]
fn a_bound_within_a_prior_is_no_bound_on_the_regret() {
    let settings =
        Settings { options: Options::default().prior([1.0, 0.0]), ..Settings::default() };
    let run = one_round(Name::ComponentHedge, &settings, &[1.0, 0.5]).unwrap();
    assert_eq!((run.guarantee().bound(), run.bound()), (Some(0.0), None));
}

#[test]
fn a_polytope_from_downstream_can_be_counted() {
    let sets = MSet::exactly(4, 2).unwrap();
    let structure = Structure::Custom(std::sync::Arc::new(sets));
    assert!(!Name::Exp2.suits(&structure, Feedback::Bandit));
    let options = Options::default().range(0.0..=1.0);
    let settings = Settings { feedback: Feedback::Bandit, options, ..Settings::default() };
    let player = Name::Exp2.build(&structure.counted_by(sets), &settings).unwrap();
    assert!((Run::new(player, 0).play(&[1.0, 0.0, 0.0, 0.0]).unwrap() - 0.5).abs() < 1e-12);
}
