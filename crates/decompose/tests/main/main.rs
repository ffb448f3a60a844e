//! Mixtures and samplers against the marginals that they must have.
#![cfg(feature = "default")]

mod conformance;
mod exact;
mod m_sets;
mod paths;
mod peeling;
mod structures;

use std::convert::Infallible;

use decompose::polytopes::bregman::{Entropy, Euclidean};
use decompose::polytopes::{Membership, Project, Workspace};
use decompose::{Decompose, Error, Mixture};
use proptest::prelude::{Strategy, prop_assert, prop_assert_eq, prop_oneof, proptest};
use rand::{RngExt, SeedableRng, TryRng, rngs::Xoshiro256PlusPlus as Generator};
use strategies::{Numbers, config, duals};

/// A generator that gives these words, and then the last one forever.
struct Scripted(Vec<u64>);

impl TryRng for Scripted {
    type Error = Infallible;
    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok((self.try_next_u64()? >> 32) as u32)
    }
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        Ok(if self.0.len() > 1 { self.0.remove(0) } else { self.0[0] })
    }
    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        bytes.fill(self.0[0] as u8);
        Ok(())
    }
}

/// A dual point whose projections are dense, near a vertex, or on a face.
fn one_dual() -> Numbers {
    duals(1, &[1.0, 5.0, 60.0])
}

/// The projections of `theta` under both regularizers. It is first made at most 0.3, so that no cycle
/// carries much flow.
fn points(polytope: &(impl Project<Entropy> + Project<Euclidean>), theta: &[f64]) -> [Vec<f64>; 2] {
    let theta: Vec<f64> = theta.iter().map(|theta| 0.3 - theta.abs()).collect();
    let mut smooth = vec![0.0; theta.len()];
    let mut sparse = smooth.clone();
    polytope.project_weights(&Entropy, &theta, &mut smooth, &mut Workspace::default()).unwrap();
    polytope.project_weights(&Euclidean, &theta, &mut sparse, &mut Workspace::default()).unwrap();
    [smooth, sparse]
}

#[track_caller]
fn assert_close(got: &[f64], want: &[f64], tolerance: f64) {
    let close = got.iter().zip(want).all(|(got, want)| (got - want).abs() <= tolerance);
    assert!(close && got.len() == want.len(), "{got:?} is not {want:?}");
}

fn assert_concept(polytope: &(impl Decompose + Membership), concept: &[usize]) {
    let vertex =
        Mixture::from_weights(vec![(1.0, concept.to_vec())]).marginals(polytope.dimension());
    assert!(polytope.contains(&vertex, 1e-12), "{concept:?} is no concept");
    assert_eq!(polytope.played(&vertex).unwrap(), vertex, "{concept:?} has a cycle");
}

/// Checks the mixture exactly, and the sampler to six standard errors.
fn assert_plays(polytope: &(impl Decompose + Membership), w: &[f64], most_terms: usize) {
    let rng = &mut Generator::seed_from_u64(1);
    let (played, mixture) = (polytope.played(w).unwrap(), polytope.decompose(w).unwrap());
    assert!(mixture.terms.len() <= most_terms, "{} terms", mixture.terms.len());
    for (_, concept) in &mixture.terms {
        assert_concept(polytope, concept);
    }
    let mut whole = mixture.marginals(w.len());
    assert_close(&whole, &played, 1e-7);
    for &(edge, amount) in &mixture.circulation {
        whole[edge] += amount;
    }
    assert_close(&whole, w, 1e-7);

    let draws = 2000;
    let samples: Vec<_> = (0..draws).map(|_| (1.0, polytope.sample(w, rng).unwrap())).collect();
    for (_, concept) in samples.iter().take(100) {
        assert_concept(polytope, concept);
    }
    for (rate, &p) in Mixture::from_weights(samples).marginals(w.len()).iter().zip(&*played) {
        let error = (p * (1.0 - p)).max(0.0).sqrt() / f64::from(draws).sqrt();
        let allowed = 6.0 * error + if error > 1e-6 { 4.0 / f64::from(draws) } else { 1e-7 };
        assert!((rate - p).abs() <= allowed, "a rate of {rate} for {p}, in {w:?}");
    }
}
