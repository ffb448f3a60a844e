use decompose::polytopes::Paths;

use crate::*;

#[test]
fn mixtures_and_samples_have_the_marginals() {
    let mut rng = Generator::seed_from_u64(2);
    for case in 0..400 {
        let nodes = rng.random_range(2..12);
        let ends = (0..4 * nodes).map(|_| (rng.random_range(0..nodes), rng.random_range(0..nodes)));
        let edges: Vec<_> = ends.filter(|(a, b)| case % 2 == 0 || a < b).collect();
        if let Ok(paths) = Paths::from_edges(&edges, 0, nodes - 1) {
            assert_plays(&paths, &random_point(&paths, &mut rng), edges.len(), &mut rng);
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
