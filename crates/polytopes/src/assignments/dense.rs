//! The vector code of a pass over a matrix that has all pairs.

use bregman::lanes::{fearless_simd::f64x4, prelude::*};

/// Several rows at once share the loads and stores of the vectors, and hide each other's latency.
#[inline(always)]
#[expect(clippy::needless_range_loop, reason = "iterator adapters are not always inlined")]
pub(super) fn pass_rows<S: Simd, const ROWS: usize, const SQUARED: bool>(
    simd: S,
    first: usize,
    values: &[f64],
    x: &[f64],
    sums: &mut [f64],
    factor: &mut impl FnMut(usize, f64) -> f64,
) {
    let n = x.len();
    let (x, (sums, last_sums)) = (x.as_chunks::<4>(), sums[..n].as_chunks_mut::<4>());
    let mut rows = [x; ROWS];
    for r in 0..ROWS {
        rows[r] = values[(first + r) * n..][..n].as_chunks();
    }
    let single = |r: usize, k: usize| rows[r].1[k].powi(1 + i32::from(SQUARED));

    let (mut products, mut factors) = ([f64x4::splat(simd, 0.0); ROWS], [0.0; ROWS]);
    for k in 0..n / 4 {
        let x = f64x4::load_array_ref(simd, &x.0[k]);
        for r in 0..ROWS {
            products[r] = load::<_, SQUARED>(simd, &rows[r].0[k]).mul_add(x, products[r]);
        }
    }
    for r in 0..ROWS {
        let product =
            (0..n % 4).fold(products[r].reduce_sum(), |sum, k| sum + single(r, k) * x.1[k]);
        factors[r] = factor(first + r, product);
    }
    for k in 0..n / 4 {
        let mut sum = f64x4::load_array_ref(simd, &sums[k]);
        for r in 0..ROWS {
            sum = load::<_, SQUARED>(simd, &rows[r].0[k]).mul_add(factors[r], sum);
        }
        sum.store_array(&mut sums[k]);
    }
    for k in 0..n % 4 {
        last_sums[k] = (0..ROWS).fold(last_sums[k], |sum, r| sum + factors[r] * single(r, k));
    }
}

#[inline(always)]
fn load<S: Simd, const SQUARED: bool>(simd: S, values: &[f64; 4]) -> f64x4<S> {
    let values = f64x4::load_array_ref(simd, values);
    if SQUARED { values * values } else { values }
}
