//! Times Rust as python/timing.py times Python. Criterion cannot time the Python peers, and a ratio
//! needs one method on both sides.

use std::hint::black_box;

use cpu_time::ThreadTime;

const BATCH_SECONDS: f64 = 2e-3;

/// Seconds of CPU for one call on one of the `inputs`: the least over batches, each of which cycles
/// through them all.
pub fn best_time<I, T>(inputs: &[I], mut call: impl FnMut(&I) -> T) -> f64 {
    let mut batch = |cycles: usize| {
        let start = ThreadTime::now();
        for _ in 0..cycles {
            for input in inputs {
                black_box(call(black_box(input)));
            }
        }
        start.elapsed().as_secs_f64()
    };
    let mut best = batch(1);
    let cycles = (BATCH_SECONDS / best.max(1e-7)).max(1.0) as usize;
    let mut spent = best;
    let mut batches = 1;
    while spent < 0.15 || (batches < 5 && spent < 1.0) {
        let took = batch(cycles);
        best = best.min(took / cycles as f64);
        spent += took;
        batches += 1;
    }
    best / inputs.len() as f64
}

/// The same for a call that may fail.
pub fn try_time<I, T, E>(inputs: &[I], mut call: impl FnMut(&I) -> Result<T, E>) -> Result<f64, E> {
    let mut outcome = Ok(());
    let seconds = best_time(inputs, |input| call(input).map_err(|error| outcome = Err(error)));
    outcome.map(|()| seconds)
}
