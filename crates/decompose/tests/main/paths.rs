use decompose::polytopes::Paths;
use strategies::{Case, Cycles, Routes, routes};

use crate::*;

fn any_routes() -> impl Strategy<Value = Case<Routes>> {
    prop_oneof![routes(11, Cycles::Never, one_dual()), routes(11, Cycles::Allowed, one_dual())]
}

proptest! {
    #![proptest_config(config(250))]

    #[test]
    fn mixtures_and_samples_have_the_marginals(case in any_routes()) {
        let paths = Paths::from_edges(&case.structure.edges, 0, case.structure.target)?;
        for w in points(&paths, &case.vectors[0]) {
            assert_plays(&paths, &w, w.len());
        }
    }
}

#[test]
fn flow_that_circulates_is_not_played() {
    let side_loop = Paths::from_edges(&[(0, 1), (1, 3), (1, 2), (2, 1)], 0, 3).unwrap();
    assert_eq!(*side_loop.played(&[1.0; 4]).unwrap(), [1.0, 1.0, 0.0, 0.0]);
    let mixture = side_loop.decompose(&[1.0; 4]).unwrap();
    assert_eq!(mixture.terms, [(1.0, vec![0, 1])]);
    assert_eq!(mixture.circulation, [(2, 1.0), (3, 1.0)]);
}

#[test]
fn rounding_noise_does_not_trap_the_walk() {
    let paths = Paths::from_edges(&[(0, 1), (1, 2), (0, 2)], 0, 2).unwrap();
    let w = [1e-10, 0.0, 1.0];
    assert_eq!(paths.sample(&w, &mut Scripted(vec![0, 0, u64::MAX])).unwrap(), [2]);
    assert_eq!(paths.decompose(&w).unwrap().terms, [(1.0, vec![2])]);
}
