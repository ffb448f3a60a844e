//! The samplers of assignments and trees, with every branch of their coins enumerated.

use decompose::polytopes::{Assignments, SpanningTrees};
use strategies::{Graph, Pairs, assignments, connected};

use crate::*;

/// Plays a script of random words, and counts how many were asked for. Beyond it, it gives 0.
struct Recorder<'a>(&'a [u64], usize);

impl TryRng for Recorder<'_> {
    type Error = Infallible;
    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        unreachable!("the samplers draw whole words")
    }
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        self.1 += 1;
        Ok(self.0.get(self.1 - 1).copied().unwrap_or(0))
    }
    fn try_fill_bytes(&mut self, _: &mut [u8]) -> Result<(), Infallible> {
        unreachable!("the samplers draw whole words")
    }
}

/// Each word is a biased coin: it is compared with one threshold. So a sampler is a binary tree. This
/// finds the leaves, as scripts of the two extreme words.
fn leaves(
    sample: &impl Fn(&mut Recorder) -> Vec<usize>,
    script: Vec<u64>,
) -> Vec<(Vec<u64>, Vec<usize>)> {
    let mut recorder = Recorder(&script, 0);
    let concept = sample(&mut recorder);
    if recorder.1 <= script.len() {
        return vec![(script, concept)];
    }
    [0, u64::MAX]
        .into_iter()
        .flat_map(|word| leaves(sample, [&script[..], &[word]].concat()))
        .collect()
}

/// The exact distribution under `prefix`. A coin's threshold is found by bisection, on any
/// continuation that tells its two sides apart; if none does, the coin does not matter.
fn distribution(
    sample: &impl Fn(&mut Recorder) -> Vec<usize>,
    prefix: &[u64],
) -> Vec<(f64, Vec<usize>)> {
    let run = |word: u64, rest: &[u64]| {
        let script = [prefix, &[word], rest].concat();
        let mut recorder = Recorder(&script, 0);
        (sample(&mut recorder), recorder.1)
    };
    let all = leaves(sample, prefix.to_vec());
    if all.len() == 1 {
        return vec![(1.0, all[0].1.clone())];
    }
    let rests = all.iter().map(|leaf| &leaf.0[prefix.len() + 1..]);
    let mut rng = Generator::seed_from_u64(0);
    let random: Vec<Vec<u64>> = (0..200).map(|_| (0..30).map(|_| rng.random()).collect()).collect();
    let Some(rest) = rests
        .chain(random.iter().map(Vec::as_slice))
        .find(|rest| run(0, rest) != run(u64::MAX, rest))
    else {
        return distribution(sample, &[prefix, &[0]].concat());
    };
    let (mut low, mut high) = (0, u64::MAX);
    while high - low > 1 << 20 {
        let middle = low.midpoint(high);
        *(if run(middle, rest) == run(0, rest) { &mut low } else { &mut high }) = middle;
    }
    let heads = low as f64 / u64::MAX as f64;
    let side = |(word, chance): (u64, f64)| {
        distribution(sample, &[prefix, &[word]].concat())
            .into_iter()
            .map(move |(p, concept)| (chance * p, concept))
    };
    [(0, heads), (u64::MAX, 1.0 - heads)]
        .into_iter()
        .filter(|side| side.1 > 1e-11)
        .flat_map(side)
        .collect()
}

fn assert_exact<P: Decompose + Membership + Project<Entropy>>(polytope: &P, theta: &[f64]) {
    let mut w = vec![0.0; theta.len()];
    polytope.project_weights(&Entropy, theta, &mut w, &mut Workspace::default()).unwrap();
    let terms = distribution(&|recorder| polytope.sample(&w, recorder).unwrap(), &[]);
    for term in &terms {
        assert_concept(polytope, &term.1);
    }
    assert_close(&Mixture::from_weights(terms).marginals(w.len()), &w, 1e-8);
}

proptest! {
    #![proptest_config(config(40))]

    #[test]
    fn assignments_are_exact(case in assignments(3, duals(1, &[1.0]))) {
        let Pairs { slots, items, pairs } = case.structure;
        assert_exact(&Assignments::from_pairs(slots, items, &pairs)?, &case.vectors[0]);
    }

    #[test]
    fn trees_are_exact(case in connected(4, 3, duals(1, &[1.0]))) {
        let Graph { nodes, edges } = case.structure;
        assert_exact(&SpanningTrees::from_edges(nodes, &edges)?, &case.vectors[0]);
    }
}

#[test]
fn the_complete_graph_and_spare_items_are_exact() {
    let theta = Vec::from_fn(8, |i| (i as f64).sin());
    let complete = [(0, 1), (1, 2), (2, 3), (3, 0), (0, 2), (1, 3)];
    assert_exact(&SpanningTrees::from_edges(4, &complete).unwrap(), &theta[..6]);
    assert_exact(&Assignments::new(2, 4).unwrap(), &theta);
}
