use polytopes::bregman::Euclidean;
use polytopes::{Assignments, ByConstraints, ByOracle, Constraint, Error, Explicit, MSet, Size};

use crate::*;

fn ones(components: impl Iterator<Item = usize>) -> impl Iterator<Item = (usize, f64)> {
    components.map(|i| (i, 1.0))
}

fn assert_agree<R>(
    ours: &impl Project<R>,
    built_in: &impl Project<R>,
    r: &R,
    theta: &[f64],
    workspace: &mut Workspace,
) {
    let (mut dual, mut w) = (theta.to_vec(), theta.to_vec());
    ours.project(r, &mut dual, &mut w, workspace)
        .unwrap_or_else(|error| panic!("{error}: {theta:?}"));
    let scale = theta.iter().fold(0.0, |most, theta| theta.abs().max(most));
    assert_close(&w, &project(built_in, r, theta).1, 1e-9 + 1e-13 * scale);
}

#[test]
fn the_oracle_alone_gives_the_built_in_projection() {
    let (mut rng, workspace) = (generator(11), &mut Workspace::default());
    for case in 0..300 {
        let d = rng.random_range(1..40);
        let subsets = MSet::at_most(d, rng.random_range(1..=d)).unwrap();
        let rankings = Assignments::new(1 + d % 5, 5).unwrap().with_tolerance(1e-12).unwrap();
        let scale = [0.1, 1.0, 30.0, 1e6][case % 4];
        for _ in 0..4 {
            let theta = random_theta(&mut rng, d, scale);
            assert_agree(&ByOracle::new(subsets).unwrap(), &subsets, &Euclidean, &theta, workspace);
        }
        let theta = random_theta(&mut rng, rankings.dimension(), scale);
        assert_agree(
            &ByOracle::new(rankings.clone()).unwrap(),
            &rankings,
            &Euclidean,
            &theta,
            workspace,
        );
    }
}

#[test]
fn points_with_ties_that_are_a_hair_outside_do_not_make_it_cycle() {
    let (mut rng, sets) = (generator(15), MSet::exactly(8, 2).unwrap());
    for _ in 0..20_000 {
        let theta = [(); 8].map(|()| 0.3 * f64::from(rng.random_range(0..4)));
        let outside = 1.0 + rng.random_range(-1e-9..1e-9);
        let w: Vec<f64> = project(&sets, &polytopes::bregman::Entropy, &theta)
            .1
            .iter()
            .map(|w| w * outside)
            .collect();
        assert!(polytopes::nearest_mixture(&sets, &w).unwrap().1 < 1e-9);
    }
}

#[test]
fn huge_targets_still_land_on_the_best_face() {
    let mut rng = generator(12);
    for case in 0..300 {
        let sets = ByOracle::new(MSet::exactly(12, 5).unwrap()).unwrap();
        assert_optimal(
            &sets,
            &Euclidean,
            &random_theta(&mut rng, 12, [1e12, 1e30, 1e150][case % 3]),
        );
    }
}

#[test]
fn m_sets_written_as_constraints_agree_with_the_built_in_ones() {
    let mut rng = generator(13);
    for case in 0..400 {
        let d = rng.random_range(1..25);
        let (m, total) = (rng.random_range(1..=d), || ones(0..d));
        let (sets, mut constraints) = match case % 2 {
            0 => (MSet::exactly(d, m).unwrap(), vec![Constraint::equal(total(), m as f64); 2]),
            _ => (MSet::at_most(d, m).unwrap(), vec![Constraint::at_least(total(), 0.0)]),
        };
        constraints.push(Constraint::at_most(total().chain(total()), 2.0 * m as f64));
        let ours = ByConstraints::new(sets, constraints).unwrap().with_tolerance(1e-12).unwrap();
        for_each_regularizer!(r => {
            let workspace = &mut Workspace::default();
            for scale in [1.0, [3.0, 40.0, 3e3][case % 3], 1.0] {
                assert_agree(&ours, &sets, r, &random_theta(&mut rng, d, scale), workspace);
            }
        });
    }
}

#[test]
fn constraints_that_cannot_work_are_refused() {
    let menu = || Explicit::new(3, vec![vec![0], vec![1]]).unwrap();
    let unused = ByConstraints::new(
        menu(),
        [Constraint::equal(ones(0..2), 1.0), Constraint::equal(ones(2..3), 0.0)],
    );
    assert!(matches!(unused, Err(Error::NoPositivePoint { component: 2 })));
    let wrong = ByConstraints::new(menu(), [Constraint::equal(ones(0..3), 2.0)]);
    assert!(matches!(wrong, Err(Error::Inconsistent { .. })));
    for bad in [Constraint::equal(ones(0..4), 1.0), Constraint::at_most([(0, f64::NAN)], 1.0)] {
        assert!(matches!(ByConstraints::new(menu(), [bad]), Err(Error::Parameter(_))));
    }
}

#[test]
fn explicit_lists_match_enumeration() {
    let mut rng = generator(14);
    for _ in 0..50 {
        let concepts: Vec<Vec<usize>> =
            subsets(5).filter(|s| s.len() == 5 || rng.random_ratio(1, 4)).collect();
        let list = ByOracle::new(Explicit::new(5, concepts.clone()).unwrap()).unwrap();
        assert_oracle(
            &list,
            |subset| concepts.iter().any(|c| c == subset),
            &random_theta(&mut rng, 5, 1.0),
        );
        assert_optimal(&list, &Euclidean, &random_theta(&mut rng, 5, 1.0));
    }
    for concepts in [vec![], vec![vec![5]], vec![vec![1, 1]]] {
        assert!(Explicit::new(5, concepts).is_err());
    }
}

#[test]
fn an_oracle_that_answers_out_of_range_is_an_error() {
    struct Wild;
    impl Polytope for Wild {
        fn dimension(&self) -> usize {
            2
        }
        fn size(&self) -> Size {
            Size::Exactly(1)
        }
        fn argmin(&self, _: &[f64]) -> Result<Vec<usize>, Error> {
            Ok(vec![2])
        }
    }
    assert!(ByOracle::new(Wild).err().unwrap().to_string().contains("oracle"));
}
