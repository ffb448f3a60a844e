use polytopes::bregman::{Entropy, Euclidean};
use polytopes::{ByConstraints, ByOracle, Constraint, Error, Explicit, MSet, Size, checked_argmin};
use strategies::Subsets;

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

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn the_oracle_alone_gives_the_built_in_projection(
        sets in strategies::subsets(1..=40, duals(4, &[1.0, 0.1, 30.0, 1e6])),
        rankings in strategies::assignments(5, duals(1, &[1.0, 0.1, 30.0, 1e6])),
    ) {
        let workspace = &mut Workspace::default();
        let built_in = MSet::at_most(sets.structure.d, sets.structure.m)?;
        for theta in &sets.vectors {
            assert_agree(&ByOracle::new(built_in)?, &built_in, &Euclidean, theta, workspace);
        }
        let built_in = crate::assignments::build(&rankings.structure).with_tolerance(1e-12)?;
        let ours = ByOracle::new(built_in.clone())?;
        assert_agree(&ours, &built_in, &Euclidean, &rankings.vectors[0], workspace);
    }

    #[test]
    fn huge_targets_still_land_on_the_best_face(
        case in strategies::subsets(1..=12, duals(1, &[1e12, 1e30, 1e150])),
    ) {
        let sets = ByOracle::new(MSet::exactly(case.structure.d, case.structure.m)?)?;
        assert_optimal(&sets, &Euclidean, &case.vectors[0]);
    }

    #[test]
    fn m_sets_written_as_constraints_agree_with_the_built_in_ones(
        case in strategies::subsets(1..=24, duals(3, &[1.0, 3.0, 40.0, 3e3])),
        exact: bool,
    ) {
        let Subsets { d, m } = case.structure;
        let total = || ones(0..d);
        let (sets, mut constraints) = if exact {
            (MSet::exactly(d, m)?, vec![Constraint::equal(total(), m as f64); 2])
        } else {
            (MSet::at_most(d, m)?, vec![Constraint::at_least(total(), 0.0)])
        };
        constraints.push(Constraint::at_most(total().chain(total()), 2.0 * m as f64));
        let ours = ByConstraints::new(sets, constraints)?.with_tolerance(1e-12)?;
        for_each_regularizer!(r => {
            let workspace = &mut Workspace::default();
            for theta in &case.vectors {
                assert_agree(&ours, &sets, r, theta, workspace);
            }
        });
    }

    #[test]
    fn explicit_lists_match_enumeration(
        concepts in prop::sample::subsequence(Vec::from_iter(subsets(5)), 1..12),
        cost in strategies::subsets(5..=5, duals(1, &[1.0])),
    ) {
        let list = ByOracle::new(Explicit::new(5, concepts.clone())?)?;
        let is_listed = |subset: &[usize]| concepts.iter().any(|concept| concept == subset);
        assert_oracle(&list, is_listed, &cost.vectors[0]);
        assert_optimal(&list, &Euclidean, &cost.vectors[0]);
    }
}

proptest! {
    #![proptest_config(config(20_000))]

    #[test]
    fn points_with_ties_that_are_a_hair_outside_do_not_make_it_cycle(
        levels in prop::array::uniform8(0..4),
        hair in -1e-9..1e-9,
    ) {
        let sets = MSet::exactly(8, 2)?;
        let (_, inside) = project(&sets, &Entropy, &levels.map(|level| 0.3 * f64::from(level)));
        let w: Vec<f64> = inside.iter().map(|w| w * (1.0 + hair)).collect();
        prop_assert!(polytopes::nearest_mixture(&sets, &w)?.1 < 1e-9);
    }
}

/// The second projection takes no step, so the third finds a factor that fits neither.
#[test]
fn a_stale_factor_costs_no_digits() {
    let sets = MSet::at_most(8, 3).unwrap();
    let constraints = [Constraint::at_least(ones(0..8), 0.0), Constraint::at_most(ones(0..8), 3.0)];
    let ours = ByConstraints::new(sets, constraints).unwrap().with_tolerance(1e-12).unwrap();
    let workspace = &mut Workspace::default();
    let (high, lower) = (39.54543406429395, 39.51552854700329);
    for theta in [
        [high, -0.375, 39.65625, lower, -39.5625, -39.5625, -0.28125, -0.28125],
        [0.0, 0.0, 0.0, 0.0, -0.0625, 0.0, 0.0, 0.0],
        [0.0, 0.1875, 0.15016659414721262, 0.0, 1.6875, -1.875, -0.9375, 2.0625],
    ] {
        assert_agree(&ours, &sets, &Euclidean, &theta, workspace);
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
fn bad_lists_are_refused() {
    for concepts in [vec![], vec![vec![5]], vec![vec![1, 1]]] {
        assert!(Explicit::new(5, concepts).is_err());
    }
}

/// An oracle that always gives this answer.
struct Stubborn(Vec<usize>);

impl Polytope for Stubborn {
    fn dimension(&self) -> usize {
        100
    }
    fn size(&self) -> Size {
        Size::AtMost(3)
    }
    fn argmin(&self, _: &[f64]) -> Result<Vec<usize>, Error> {
        Ok(self.0.clone())
    }
}

#[test]
fn an_answer_that_is_no_concept_is_an_error() {
    let cost = [0.0; 100];
    for answer in [vec![0, 0], vec![70, 6, 70], vec![1, 100], vec![100, 1], vec![0, 1, 2, 3]] {
        let oracle = Stubborn(answer);
        std::assert_matches!(checked_argmin(&oracle, &cost), Err(Error::Parameter(_)));
        assert!(polytopes::nearest_mixture(&oracle, &cost).is_err());
        assert!(ByOracle::new(oracle).err().unwrap().to_string().contains("oracle"));
    }
    assert_eq!(checked_argmin(&Stubborn(vec![70, 6, 99]), &cost).unwrap(), [70, 6, 99]);
}
