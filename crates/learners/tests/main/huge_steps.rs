//! Rounds in which the step times a loss is astronomical.

use learners::Error;
use learners::prelude::*;

fn fixed(step: f64) -> Options {
    Options::default().step(Step::Fixed(step))
}

#[test]
fn expanded_hedge_counts_a_huge_reversal() {
    let mut learner = ExpandedHedge::new(&Simplex::new(2).unwrap(), fixed(1.0)).unwrap();
    learner.update(&[0.0, 1e200]).unwrap();
    learner.update(&[1e201, 0.0]).unwrap();
    assert!(learner.guarantee().bound().unwrap() >= 9e200);
}

#[test]
fn tsallis_counts_a_huge_reversal() {
    let sets = MSet::at_most(2, 1).unwrap();
    let mut learner = regularized_leader(Tsallis, sets, fixed(1.0)).unwrap();
    learner.update(&[1e200, -1.0]).unwrap();
    learner.update(&[-1e201, 0.0]).unwrap();
    assert!(learner.guarantee().bound().unwrap() >= 9e200);
}

#[test]
fn pca_takes_a_jump_in_scale() {
    for n in 3..12 {
        let (mut pca, x) = (OnlinePca::new(n, 1).unwrap(), (1..=n).map(|i| (i as f64).sin()));
        pca.update(&x.clone().map(|x| 1e-140 * x * x).collect::<Vec<_>>()).unwrap();
        let x: Vec<_> = x.map(|x| 1e100 * x).collect();
        pca.update(&x).unwrap();
        assert!(pca.best_loss() < 1e190);
    }
}

#[test]
fn the_perturbed_leader_refuses_what_its_oracle_could_not_add_up() {
    let mut learner = PerturbedLeader::new(Assignments::new(2, 2).unwrap(), fixed(1e300)).unwrap();
    assert!(matches!(learner.update(&[1e8, 0.0, 0.0, 0.0]), Err(Error::Overflow)));
    assert!(learner.decide(&mut Xoshiro256PlusPlus::seed_from_u64(0)).is_ok());
}
