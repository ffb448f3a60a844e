//! The row of online PCA, whose losses are vectors and so need adversaries of their own.

use arena::Feedback;
use arena::verify::{Checkpoint, Fault, Outcome};
use learners::bounds::adaptive;
use learners::bregman::vector::{add_scaled, dot};
use learners::prelude::*;
use rand::RngExt;

use super::row::{Label, Played, Score};

const N: usize = 8;
const K: usize = 2;
const ROUNDS: u64 = 2000;

/// Gives the round's vector, as coordinates of length at most 1 in a hidden basis.
type Adversary = fn(u64, &mut Xoshiro256PlusPlus) -> [f64; N];

fn axis(index: u64) -> [f64; N] {
    std::array::from_fn(|i| f64::from(i as u64 == index))
}

const ADVERSARIES: [(&str, Adversary); 5] = [
    ("const", |round, _| axis(round % K as u64)),
    ("robin", |round, _| axis(round % if round < 3 * ROUNDS / 4 { N } else { K } as u64)),
    ("swap", |round, _| axis(round % K as u64 + if round < ROUNDS / 3 { 0 } else { K as u64 })),
    // The axis that the leader has just dropped comes next.
    ("seesaw", |round, _| {
        axis(round % (K as u64 + 1)).map(|x| if round < K as u64 { 0.7 * x } else { x })
    }),
    ("coin", |_, rng| [(); N].map(|()| if rng.random() { 1.0 } else { -1.0 } / (N as f64).sqrt())),
];

pub fn play(seed: u64, filter: &str) -> Played {
    let label = Label {
        learner: "online-pca".into(),
        structure: format!("{K} of {N} dimensions"),
        feedback: Feedback::Full,
        theorem: Some("online PCA"),
    };
    let score = |(adversary, vector): (&'static str, Adversary)| {
        let outcome = game(vector, seed, adversary == "const").unwrap_or_else(Outcome::from);
        Score { adversary, rounds: ROUNDS, games: 1, exact: None, outcome }
    };
    let mut scores = ADVERSARIES
        .into_iter()
        .filter(|(name, _)| label.matches(name, filter))
        .map(score)
        .collect::<Vec<_>>();
    if label.matches("offset", filter) {
        let outcome = offset_game(seed).unwrap_or_else(Outcome::from);
        scores.push(Score { adversary: "offset", rounds: ROUNDS, games: 1, exact: None, outcome });
    }
    Played { label, scores }
}

/// Noise on top of an offset of 1e9. The best loss is measured apart from the learner, from what its
/// best subspace leaves of each vector.
fn offset_game(seed: u64) -> Result<Outcome, Fault> {
    let mut pca = OnlinePca::new(N, K)?;
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut vectors = Vec::new();
    let mut loss = 0.0;
    for _ in 0..ROUNDS {
        let x = [(); N].map(|()| 1e9 + rng.random_range(-1.0..1.0));
        loss += pca.update(&x)?;
        vectors.push(x);
    }
    let mut best_loss = 0.0;
    for mut rest in vectors {
        for direction in pca.components() {
            let along = dot(direction, &rest);
            add_scaled(&mut rest, -along, direction);
        }
        best_loss += dot(&rest, &rest);
    }
    let regret = loss - best_loss;
    let bound = pca.guarantee().bound().unwrap_or(0.0);
    let is_exact = (pca.best_loss() - best_loss).abs() <= 1e-4 * best_loss;
    let faults = [
        (regret > bound * (1.0 + 1e-9)).then_some(Fault::AboveBound { regret, bound }),
        (!is_exact).then_some(Fault::NotExact { regret: pca.best_loss(), exact: best_loss }),
    ];
    Ok(Outcome {
        regret,
        bound: Some(bound),
        theorem: None,
        course: vec![Checkpoint { round: ROUNDS, regret, guarantee: Some(bound) }],
        fault: faults.into_iter().flatten().next(),
    })
}

fn game(adversary: Adversary, seed: u64, constant: bool) -> Result<Outcome, Fault> {
    let (mut pca, rng) = (OnlinePca::new(N, K)?, &mut Xoshiro256PlusPlus::seed_from_u64(seed));
    // A reflection, so that the best subspace does not lie along the axes.
    let mirror = [(); N].map(|()| rng.random_range(0.1..1.0));
    let (mut loss, mut sampled, mut course) = (0.0, 0.0, Vec::new());
    for round in 1..=ROUNDS {
        let hidden = adversary(round - 1, rng);
        let x: [f64; N] = std::array::from_fn(|i| {
            hidden[i] - 2.0 * mirror[i] * dot(&mirror, &hidden) / dot(&mirror, &mirror)
        });
        sampled +=
            dot(&x, &x) - pca.sample(rng)?.iter().map(|basis| dot(basis, &x).powi(2)).sum::<f64>();
        loss += pca.update(&x)?;
        course.push(Checkpoint {
            round,
            regret: loss - pca.best_loss(),
            guarantee: pca.guarantee().bound(),
        });
    }

    let formula = adaptive::pca(K, pca.best_loss()).map_err(learners::Error::from)?;
    let guarantee = pca.guarantee().bound().unwrap_or(f64::INFINITY);
    let uniform = ROUNDS as f64 * (N - K) as f64 / N as f64;
    let mut claims = course.iter().map(|at| (at.regret, at.guarantee.unwrap_or(0.0)));
    let faults = [
        claims
            .find(|(regret, bound)| *regret > bound + 1e-6)
            .map(|(regret, bound)| Fault::AboveBound { regret, bound }),
        (guarantee > formula).then_some(Fault::AboveFormula { guarantee, formula }),
        // Hoeffding's inequality, for a false alarm with probability 2e^−30.
        ((sampled - loss).abs() > (15.0 * ROUNDS as f64).sqrt()).then_some(Fault::Biased(0)),
        (constant && formula >= uniform).then_some(Fault::Vacuous(uniform)),
    ];
    let course = course.into_iter().skip(19).step_by(20).collect();
    Ok(Outcome {
        regret: loss - pca.best_loss(),
        bound: Some(formula),
        theorem: None,
        course,
        fault: faults.into_iter().flatten().next(),
    })
}
