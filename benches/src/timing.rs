use std::hint::black_box;

use cpu_time::ThreadTime;

/// Seconds of CPU for one call on one of the `inputs`: the least over batches of about 2 ms, each of which
/// cycles through them all. python/timing.py does the same.
pub fn best_time<I, T>(inputs: &[I], mut call: impl FnMut(&I) -> T) -> f64 {
    let mut batch = |cycles: usize| {
        let start = ThreadTime::now();
        for _ in 0..cycles {
            inputs.iter().for_each(|input| _ = black_box(call(black_box(input))));
        }
        start.elapsed().as_secs_f64()
    };
    let first = batch(1);
    let cycles = (2e-3 / first.max(1e-7)).max(1.0) as usize;
    let (mut best, mut spent, mut batches) = (first, first, 1);
    while spent < 0.15 || (batches < 5 && spent < 1.0) {
        let took = batch(cycles);
        (best, spent, batches) = (best.min(took / cycles as f64), spent + took, batches + 1);
    }
    best / inputs.len() as f64
}

/// The same for a call that may fail.
pub fn try_time<I, T, E>(inputs: &[I], mut call: impl FnMut(&I) -> Result<T, E>) -> Result<f64, E> {
    let mut outcome = Ok(());
    let seconds = best_time(inputs, |input| call(input).map_err(|error| outcome = Err(error)));
    outcome.map(|()| seconds)
}

/// A number to about three digits.
pub fn digits(value: f64) -> String {
    let decimals = [99.95, 9.995].iter().filter(|&&limit| value < limit).count();
    format!("{value:.decimals$}")
}

/// A time in the unit that suits it.
pub fn spell(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let (unit, name) = units.into_iter().find(|unit| seconds >= unit.0).unwrap_or((1e-9, "ns"));
    format!("{} {name}", digits(seconds / unit))
}
