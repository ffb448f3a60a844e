use learners::Noise;

use crate::*;

#[test]
fn on_experts_expanded_hedge_is_component_hedge() {
    let (experts, mut rng) = (Simplex::new(6).unwrap(), generator(1));
    for step in [
        Step::SelfTuning,
        Step::Fixed(0.7),
        Step::Horizon(99),
        Step::Anytime,
        Step::SmallLoss(20.0),
    ] {
        let options = Options::default().step(step).range(0.0..=3.0);
        let mut expanded = ExpandedHedge::new(&experts, options.clone()).unwrap();
        let mut component = component_hedge(experts, options).unwrap();
        for _ in 0..100 {
            let losses = [(); 6].map(|()| rng.random_range(0.0..3.0));
            expanded.update(&losses).and(component.update(&losses)).unwrap();
            assert_close(&expanded.marginals().unwrap(), component.weights(), 1e-11);
        }
    }
}

#[test]
fn on_experts_the_leader_with_gumbel_noise_is_component_hedge() {
    let (experts, mut rng) = (Simplex::new(4).unwrap(), generator(2));
    let mut leader = PerturbedLeader::with_noise(experts, Noise::Gumbel, fixed(0.7)).unwrap();
    let mut component = component_hedge(experts, fixed(0.7)).unwrap();
    leader.update(&[0.0, 1.0, 2.0, 5.0]).and(component.update(&[0.0, 1.0, 2.0, 5.0])).unwrap();
    assert_close(&rates(&mut leader, 4, 200_000, &mut rng), component.weights(), 0.005);
    assert!(PerturbedLeader::with_noise(grid(3, true), Noise::Exponential, fixed(1.0)).is_err());
}

#[test]
fn expanded_hedge_matches_enumeration_and_keeps_its_guarantee() {
    let concepts = vec![vec![0, 1, 2], vec![], vec![3], vec![1, 3], vec![4, 0]];
    let (list, mut rng) = (Explicit::new(5, concepts.clone()).unwrap(), generator(3));
    let mut learner = ExpandedHedge::new(&list, fixed(0.5)).unwrap();
    let losses = [1.0, -2.0, 0.5, 3.0, -1.0];
    learner.update(&losses).unwrap();
    let weigh = |c: Vec<usize>| ((-0.5 * c.iter().map(|&i| losses[i]).sum::<f64>()).exp(), c);
    let marginals = Mixture::from_weights(concepts.into_iter().map(weigh).collect()).marginals(5);
    assert_close(&learner.marginals().unwrap(), &marginals, 1e-15);
    assert_close(&rates(&mut learner, 5, 200_000, &mut rng), &marginals, 0.005);

    proptest!(config(16), |(losses in awkward_losses(5, -1.0))| {
        let mut learner = ExpandedHedge::new(&list, Options::default()).unwrap();
        regret_within_bound(&mut learner, &list, losses);
    });
    assert!(ExpandedHedge::new(&grid(3, true), Options::default()).is_err());
}
