//! Mixtures and samplers against the marginals that they must have.
#![cfg(feature = "default")]

mod conformance;
mod exact;
mod m_sets;
mod paths;
mod structures;

use std::convert::Infallible;

use decompose::polytopes::bregman::{Entropy, Euclidean};
use decompose::polytopes::{Membership, Project, Workspace};
use decompose::{Decompose, Error, Mixture};
use rand::{RngExt, SeedableRng, TryRng, rngs::Xoshiro256PlusPlus as Generator};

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

/// A projection: dense, near a vertex, or on a face.
fn random_point<P>(polytope: &P, rng: &mut Generator) -> Vec<f64>
where
    P: Decompose + Project<Entropy> + Project<Euclidean>,
{
    let scale = [1.0, 5.0, 60.0][rng.random_range(0..3)];
    let mut theta: Vec<f64> =
        (0..polytope.dimension()).map(|_| 0.3 - scale * rng.random::<f64>()).collect();
    let (mut w, workspace) = (theta.clone(), &mut Workspace::default());
    match rng.random_range(0..3) {
        0 => polytope.project(&Euclidean, &mut theta, &mut w, workspace).unwrap(),
        _ => polytope.project(&Entropy, &mut theta, &mut w, workspace).unwrap(),
    };
    w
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
fn assert_plays(
    polytope: &(impl Decompose + Membership),
    w: &[f64],
    most_terms: usize,
    rng: &mut Generator,
) {
    let (played, mixture) = (polytope.played(w).unwrap(), polytope.decompose(w).unwrap());
    assert!(mixture.terms.len() <= most_terms, "{} terms", mixture.terms.len());
    mixture.terms.iter().for_each(|(_, concept)| assert_concept(polytope, concept));
    let mut whole = mixture.marginals(w.len());
    assert_close(&whole, &played, 1e-7);
    mixture.circulation.iter().for_each(|&(edge, amount)| whole[edge] += amount);
    assert_close(&whole, w, 1e-7);

    let draws = 2000;
    let samples: Vec<_> = (0..draws).map(|_| (1.0, polytope.sample(w, rng).unwrap())).collect();
    samples.iter().take(100).for_each(|(_, concept)| assert_concept(polytope, concept));
    for (rate, &p) in Mixture::from_weights(samples).marginals(w.len()).iter().zip(&*played) {
        let error = (p * (1.0 - p)).max(0.0).sqrt() / f64::from(draws).sqrt();
        let allowed = 6.0 * error + if error > 1e-6 { 4.0 / f64::from(draws) } else { 1e-7 };
        assert!((rate - p).abs() <= allowed, "a rate of {rate} for {p}, in {w:?}");
    }
}
