//! The sum of xx′ over the vectors so far, kept as a triangular square root.
//!
//! Summing the squares themselves would lose unit-sized noise beside an offset of 1e8.

use bregman::Spectrum;
use bregman::nalgebra::DMatrix;

use crate::Error;
use crate::error::check_finite;

/// The eigenvalues of LL′ have errors of 1e-16 of their sum. The weakest must add up to this part of it
/// to keep ten digits, or else they are found from L itself, which takes half as long again.
const LEAST_WEAK_SHARE: f64 = 1e-6;

#[derive(Clone, Debug)]
pub(super) struct Scatter {
    /// How many directions are dropped.
    weak: usize,
    /// A lower triangle L, with LL′ = Σ xx′.
    root: DMatrix<f64>,
    spectrum: Spectrum,
}

impl Scatter {
    /// The scatter of these `vectors` of length `n`, of whose directions the `weak` ones are dropped.
    pub(super) fn of(n: usize, weak: usize, vectors: &[Vec<f64>]) -> Result<Self, Error> {
        let mut root = DMatrix::zeros(n, n);
        for vector in vectors {
            rotate_in(&mut root, vector);
        }
        Self::from_root(root, weak)
    }

    /// The scatter with one more vector.
    pub(super) fn with(&self, vector: &[f64]) -> Result<Self, Error> {
        let mut root = self.root.clone();
        rotate_in(&mut root, vector);
        Self::from_root(root, self.weak)
    }

    fn from_root(root: DMatrix<f64>, weak: usize) -> Result<Self, Error> {
        let trace = root.norm_squared();
        check_finite(trace * (4 * root.nrows()) as f64)?;
        let factor = root.transpose();
        let mut scatter = Self { weak, spectrum: Spectrum::of(&(&root * &factor))?, root };
        if scatter.weak_sum() < LEAST_WEAK_SHARE * trace {
            scatter.spectrum = Spectrum::of_factor(&factor)?;
        }
        Ok(scatter)
    }

    /// The sum of the weak eigenvalues: what the best fixed subspace loses.
    pub(super) fn weak_sum(&self) -> f64 {
        self.eigenvalues()[..self.weak].iter().sum()
    }

    /// n vectors that have this scatter, and give it back to the bit.
    pub(super) fn generators(&self) -> Vec<Vec<f64>> {
        self.root.as_slice().chunks_exact(self.root.nrows()).map(<[f64]>::to_vec).collect()
    }

    /// In increasing order.
    pub(super) fn eigenvalues(&self) -> &[f64] {
        self.spectrum.values()
    }

    /// In the same order.
    pub(super) fn eigenvectors(&self) -> std::slice::ChunksExact<'_, f64> {
        self.spectrum.vectors().as_slice().chunks_exact(self.root.nrows())
    }

    pub(super) fn trace(&self) -> f64 {
        self.eigenvalues().iter().sum()
    }
}

/// Adds xx′ to LL′ by Givens rotations, each of which clears one entry of x against a column of L.
fn rotate_in(root: &mut DMatrix<f64>, vector: &[f64]) {
    let mut rest = vector.to_vec();
    for (j, column) in root.as_mut_slice().chunks_exact_mut(vector.len()).enumerate() {
        if rest[j] == 0.0 {
            continue;
        }
        let length = column[j].hypot(rest[j]);
        let cosine = column[j] / length;
        let sine = rest[j] / length;
        for (entry, remaining) in column[j..].iter_mut().zip(&mut rest[j..]) {
            let rotated = cosine * *entry + sine * *remaining;
            *remaining = cosine * *remaining - sine * *entry;
            *entry = rotated;
        }
    }
}
