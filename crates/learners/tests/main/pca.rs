use crate::*;

/// Vectors near one line, and later near another.
fn vectors(n: usize, rounds: usize) -> Vec<Vec<f64>> {
    let mut rng = generator(1);
    let lines = [(); 2].map(|()| (0..n).map(|_| rng.random_range(-1.0..1.0)).collect::<Vec<f64>>());
    let mut near = |line: &Vec<f64>| line.iter().map(|x| x + rng.random_range(-0.4..0.4)).collect();
    (0..rounds).map(|round| near(&lines[usize::from(3 * round > rounds)])).collect()
}

#[test]
fn along_the_axes_it_is_hedge_on_the_dropped_ones() {
    let mut pca = OnlinePca::new(2, 1).unwrap();
    let (mut hedge, mut rng) = (hedge(2, Options::default()).unwrap(), generator(2));
    for _ in 0..200 {
        let mut x = [0.0; 2];
        x[rng.random_range(0..2)] = rng.random_range(0.5..2.0);
        let expected = hedge.expected_loss(&x.map(|x| x * x)).unwrap();
        assert_close(&[pca.update(&x).unwrap()], &[expected], 1e-9);
        hedge.update(&x.map(|x| x * x)).unwrap();
    }
}

#[test]
fn it_keeps_its_guarantee_at_any_scale() {
    let losses = |unit: f64| {
        let (mut pca, mut total) = (OnlinePca::new(6, 2).unwrap(), 0.0);
        for x in vectors(6, 300) {
            total += pca.update(&x.iter().map(|x| x * unit).collect::<Vec<_>>()).unwrap();
            assert!(total - pca.best_loss() <= pca.guarantee().bound().unwrap() * (1.0 + 1e-9));
        }
        [total, pca.best_loss()].map(|loss| loss / unit / unit)
    };
    for unit in [1e-100, 1000.0, 1e100] {
        assert_close(&losses(unit), &losses(1.0), 1e-6);
    }
}

#[test]
fn subspaces_are_orthonormal_and_have_the_expected_loss() {
    let (mut pca, mut rng, all) = (OnlinePca::new(5, 2).unwrap(), generator(3), vectors(5, 12));
    all.iter().for_each(|x| _ = pca.update(x).unwrap());
    let outside = |basis: &[&[f64]], x: &[f64]| {
        dot(x, x) - basis.iter().map(|v| dot(v, x).powi(2)).sum::<f64>()
    };
    let best: f64 = all.iter().map(|x| outside(&pca.components(), x)).sum();
    assert_close(&[best], &[pca.best_loss()], 1e-10);

    let mut mean = 0.0;
    for _ in 0..40_000 {
        let basis = pca.sample(&mut rng).unwrap();
        let [a, b] = basis[..] else { panic!("{} vectors", basis.len()) };
        assert_close(&[dot(a, a), dot(a, b), dot(b, b)], &[1.0, 0.0, 1.0], 1e-12);
        mean += outside(&basis, &all[0]) / 40_000.0;
    }
    assert_close(&[mean], &[pca.expected_loss(&all[0]).unwrap()], 0.02);
}

#[test]
fn bad_vectors_change_nothing() {
    let mut pca = OnlinePca::new(2, 1).unwrap();
    pca.update(&[0.0, 0.0]).and(pca.update(&[1.0, 2.0])).unwrap();
    let before = pca.save().unwrap();
    for bad in [&[1.0][..], &[f64::NAN, 0.0], &[1e200, 0.0]] {
        assert!(pca.update(bad).is_err());
    }
    assert_eq!(pca.save().unwrap(), before);
    assert!(
        OnlinePca::new(3, 3).is_err()
            && OnlinePca::new(3, 0).is_err()
            && OnlinePca::new(1 << 40, 1).is_err()
    );
}
