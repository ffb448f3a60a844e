use crate::*;

/// Vectors near one line, and later near another.
fn vectors(n: usize, rounds: usize) -> Vec<Vec<f64>> {
    let mut rng = generator(1);
    let lines = [(); 2].map(|()| (0..n).map(|_| rng.random_range(-1.0..1.0)).collect::<Vec<f64>>());
    let mut near = |line: &Vec<f64>| line.iter().map(|x| x + rng.random_range(-0.4..0.4)).collect();
    (0..rounds).map(|round| near(&lines[usize::from(3 * round > rounds)])).collect()
}

#[test]
fn it_follows_the_leader_until_the_guard_must_wake() {
    let mut pca = OnlinePca::new(2, 1).unwrap();
    let mut loss = pca.update(&[0.5f64.sqrt(), 0.0]).unwrap();
    assert_close(&[loss, pca.expected_loss(&[0.0, 1.0]).unwrap()], &[0.25, 1.0], 1e-12);
    assert!(!pca.is_guard_awake());
    // The leader would lose all of each of these, which is 1,000 more than either axis does.
    for round in 0..2000 {
        loss += pca.update(if round % 2 == 0 { &[0.0, 1.0] } else { &[1.0, 0.0] }).unwrap();
    }
    assert!(loss - pca.best_loss() < 60.0, "{loss}");
}

/// Unit-sized noise in six dimensions, on top of an `offset`.
fn offset_vectors(offset: f64) -> Vec<[f64; 6]> {
    let mut rng = generator(4);
    (0..2000).map(|_| [(); 6].map(|()| offset + rng.random_range(-1.0..1.0))).collect()
}

#[test]
fn an_offset_costs_neither_loss_nor_accuracy() {
    let [near, far] = [1e3, 1e9].map(|offset| {
        let mut pca = OnlinePca::new(6, 2).unwrap();
        let losses: Vec<f64> =
            offset_vectors(offset).iter().map(|x| pca.update(x).unwrap()).collect();
        let settled = losses[1000..].iter().sum::<f64>() / 1000.0;
        assert!(settled < 1.1 * pca.best_loss() / 2000.0, "{settled} at {offset}");
        pca.best_loss()
    });
    // Four of the five directions across the offset are dropped, each with a variance of a third.
    assert_close(&[far / 2000.0], &[4.0 / 3.0], 0.08);
    assert_close(&[far], &[near], 1e-3 * near);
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
    for x in &all {
        pca.update(x).unwrap();
    }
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
