//! The parts from which vector loops are built, on [`fearless_simd`].
//!
//! Every processor works on eight lanes, so sums are taken in the same order on all of them.
//! Results differ, in the last bit, only on processors without a fused multiply-add.
//!
//! Whatever runs inside [`vectorized!`](crate::vectorized) must be `#[inline(always)]`, closures
//! too. Otherwise it is compiled for the oldest processor.
//!
//! ```
//! use bregman::{lanes, vectorized};
//!
//! let (x, mut y) = ([1.0, 2.0, 3.0], [10.0; 3]);
//! vectorized!(simd => lanes::sweep(simd, [&x], [&mut y], #[inline(always)] |[x], [y], _| {
//!     *y += x * 2.0;
//! }));
//! assert_eq!(y, [12.0, 14.0, 16.0]);
//! ```

use std::f64::consts::{FRAC_1_SQRT_2, LOG2_E};

#[doc(hidden)]
pub use fearless_simd;
pub use fearless_simd::prelude;
use prelude::*;

/// The number of lanes.
pub const WIDTH: usize = 8;
/// Eight numbers.
pub type Lanes<S> = fearless_simd::f64x8<S>;
/// Eight truth values.
pub type Mask<S> = fearless_simd::mask64x8<S>;

/// Evaluates an expression with the best instructions that this processor has.
#[doc(hidden)]
#[macro_export]
macro_rules! vectorized {
    ($simd:ident => $body:expr) => {
        $crate::lanes::fearless_simd::dispatch!(
            $crate::lanes::fearless_simd::Level::new(),
            $simd => $body
        )
    };
}

/// Calls `body` on each block of eight entries of the slices, as far as the shortest reaches.
///
/// The last block is filled up by repeating its last entry, which does no harm to a minimum or a
/// maximum. A sum must use the third argument, which marks the real lanes: see [`masked`].
#[inline(always)]
#[expect(clippy::needless_range_loop, reason = "iterator adapters are not always inlined")]
pub fn sweep<S: Simd, const R: usize, const W: usize>(
    simd: S,
    reads: [&[f64]; R],
    writes: [&mut [f64]; W],
    mut body: impl FnMut([Lanes<S>; R], &mut [Lanes<S>; W], Mask<S>),
) {
    let mut length = usize::MAX;
    for k in 0..R {
        length = length.min(reads[k].len());
    }
    for k in 0..W {
        length = length.min(writes[k].len());
    }
    let (mut read, mut written) = ([splat(simd, 0.0); R], [splat(simd, 0.0); W]);
    let whole = length / WIDTH;
    for block in 0..whole {
        for k in 0..R {
            read[k] = Lanes::load_array_ref(simd, &reads[k][..length].as_chunks().0[block]);
        }
        for k in 0..W {
            written[k] = Lanes::load_array_ref(simd, &writes[k][..length].as_chunks().0[block]);
        }
        body(read, &mut written, Mask::splat(simd, true));
        for k in 0..W {
            written[k].store_array(&mut writes[k][..length].as_chunks_mut().0[block]);
        }
    }
    let (start, rest) = (whole * WIDTH, length % WIDTH);
    if rest > 0 {
        for k in 0..R {
            read[k] = padded(simd, &reads[k][start..length]);
        }
        for k in 0..W {
            written[k] = padded(simd, &writes[k][start..length]);
        }
        body(read, &mut written, Mask::from_bitmask(simd, (1 << rest) - 1));
        for k in 0..W {
            let values = written[k].to_array();
            // Backwards, so that the real value overwrites the padding's. No branch, no memcpy.
            for lane in (0..WIDTH - 1).rev() {
                writes[k][start + lane.min(rest - 1)] = values[lane];
            }
        }
    }
}

#[inline(always)]
fn padded<S: Simd>(simd: S, rest: &[f64]) -> Lanes<S> {
    let last = rest.len() - 1;
    Lanes::from_fn(
        simd,
        #[inline(always)]
        |lane| rest[lane.min(last)],
    )
}

/// `value` in every lane.
#[inline(always)]
pub fn splat<S: Simd>(simd: S, value: f64) -> Lanes<S> {
    Lanes::splat(simd, value)
}

/// `x` where `keep` is set, and 0 elsewhere.
#[inline(always)]
pub fn masked<S: Simd>(keep: Mask<S>, x: Lanes<S>) -> Lanes<S> {
    keep.select(x, splat(x.simd, 0.0))
}

/// Applies `f` to every lane. The compiler turns plain arithmetic into vector instructions.
#[inline(always)]
pub fn map<S: Simd>(x: Lanes<S>, f: impl Fn(f64) -> f64) -> Lanes<S> {
    let values = x.to_array();
    Lanes::from_fn(
        x.simd,
        #[inline(always)]
        |lane| f(values[lane]),
    )
}

/// ln 2 in two parts. The first has 32 bits, so its product with an exponent is exact.
const LN_2: [f64; 2] = [0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10];
/// Adding this rounds to an integer, and leaves that plus the exponent bias in the low bits.
const ROUNDER: f64 = (3u64 << 51) as f64 + 1023.0;

/// The even and the odd terms are summed apart, which halves the chain of dependent steps.
#[inline(always)]
fn polynomial<S: Simd, const N: usize>(x: Lanes<S>, highest_first: [f64; N]) -> Lanes<S> {
    let square = x * x;
    let mut sums = [splat(x.simd, highest_first[0]), splat(x.simd, highest_first[1])];
    for k in 2..N {
        sums[k % 2] = sums[k % 2].mul_add(square, highest_first[k]);
    }
    sums[N % 2].mul_add(x, sums[1 - N % 2])
}

/// eˣ on every lane, within an ulp; subnormal results, ±∞ and NaN included.
#[inline(always)]
pub fn exp<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    // Selects, unlike `min` and `max`, keep a NaN on every processor.
    let x = x.simd_lt(-746.0).select(splat(x.simd, -746.0), x);
    let x = x.simd_gt(710.0).select(splat(x.simd, 710.0), x);
    let (mantissa, rounded) = exp_in_parts(x);
    // 2ᵏ in two factors, since it may itself be out of range.
    let half = (rounded - ROUNDER).mul_add(0.5, ROUNDER);
    mantissa * power_of_two(half) * power_of_two(rounded - (half - ROUNDER))
}

/// The same, but faster, for weights relative to the heaviest: x is at most 700 and not NaN. Below
/// about 1e-308 the result is 0.
#[inline(always)]
pub fn exp_normal<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    let (mantissa, rounded) = exp_in_parts(x.max(-709.0));
    mantissa * power_of_two(rounded)
}

/// 2ᵏ from k + `ROUNDER`, for k from −1022 to 1023; and 0 for −1023.
#[inline(always)]
fn power_of_two<S: Simd>(rounded: Lanes<S>) -> Lanes<S> {
    Lanes::from_bits(rounded.to_bits() << 52)
}

/// m and k + `ROUNDER`, where eˣ = m 2ᵏ.
#[inline(always)]
fn exp_in_parts<S: Simd>(x: Lanes<S>) -> (Lanes<S>, Lanes<S>) {
    // A Chebyshev fit of (eʳ − 1 − r) / r² on |r| ≤ ln 2 / 2.
    const FIT: [f64; 10] = [
        2.510038549551032e-8,
        2.7620088445409746e-7,
        2.7557268459997064e-6,
        2.4801521295954376e-5,
        1.9841269863053618e-4,
        1.3888888917213717e-3,
        8.333333333330062e-3,
        4.166666666662413e-2,
        1.6666666666666669e-1,
        5.000000000000001e-1,
    ];
    let rounded = x.mul_add(LOG2_E, ROUNDER);
    let k = rounded - ROUNDER;
    let r = k.mul_add(-LN_2[1], k.mul_add(-LN_2[0], x));
    (polynomial(r, FIT).mul_add(r * r, r) + 1.0, rounded)
}

/// ln x on every lane, within an ulp; −∞ at 0, and NaN below.
#[inline(always)]
pub fn ln<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    // A Chebyshev fit, in z = s², of (2 atanh(s) / s − 2) / z for |s| ≤ (√2 − 1) / (√2 + 1).
    const FIT: [f64; 7] = [
        0.14616585424888623,
        0.15331710618210773,
        0.18182889455674947,
        0.22222211130259878,
        0.2857142862600327,
        0.39999999999899444,
        0.666666666666667,
    ];
    const TWO_52: f64 = (1u64 << 52) as f64;
    let subnormal = x.simd_lt(f64::MIN_POSITIVE);
    // x = 2ᵏ (1 + f), with 1 + f between √½ and √2.
    let bits =
        subnormal.select(x * TWO_52, x).to_bits() + (1f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let k = Lanes::from_bits((bits >> 52) | TWO_52.to_bits()) - (TWO_52 + 1023.0);
    let k = subnormal.select(k - 52.0, k);
    let f = Lanes::from_bits((bits & ((1 << 52) - 1)) + FRAC_1_SQRT_2.to_bits()) - 1.0;
    // ln(1 + f) = 2 atanh(s), arranged so that the large terms are added last.
    let s = f / (f + 2.0);
    let (z, half_square) = (s * s, f * f * 0.5);
    let small = s.mul_add(polynomial(z, FIT).mul_add(z, half_square), k * LN_2[1]);
    let value = k.mul_add(LN_2[0], f - (half_square - small));
    let value = x.simd_lt(f64::INFINITY).select(value, x);
    let value = x.simd_eq(0.0).select(splat(x.simd, f64::NEG_INFINITY), value);
    x.simd_lt(0.0).select(splat(x.simd, f64::NAN), value)
}
