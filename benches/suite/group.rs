//! Benchmarks whose inputs are made only if the filter selects them.

use std::cell::LazyCell;
use std::hint::black_box;

use anyhow::Result;
use benches::random::{Generator, Pool};
use criterion::measurement::WallTime;
use criterion::{BatchSize, BenchmarkGroup, Criterion, SamplingMode, Throughput};
use learners::prelude::*;

/// Benchmarks whose names share their first part.
pub struct Group<'a>(BenchmarkGroup<'a, WallTime>);

impl<'a> Group<'a> {
    pub fn new(criterion: &'a mut Criterion, name: &str) -> Self {
        let mut group = criterion.benchmark_group(name);
        // Samples of growing length would take 55 calls of a slow benchmark, where these take 10.
        group.sampling_mode(SamplingMode::Flat);
        Self(group)
    }

    /// Times `call`, which takes the inputs from `prepare` in turn.
    pub fn time<S, T>(
        &mut self,
        name: &str,
        prepare: impl FnOnce(&mut Generator) -> Result<(S, Pool)>,
        mut call: impl FnMut(&mut S, &[f64]) -> Result<T>,
    ) {
        let mut prepared = LazyCell::new(|| prepare(&mut generator()).expect(name));
        // The turn outlasts a sample, or a warm start could meet the same input again and again.
        let mut turn = 0;
        self.0.bench_function(name, |bencher| {
            let (subject, inputs) = &mut *prepared;
            bencher.iter(|| {
                turn = if turn + 1 < inputs.len() { turn + 1 } else { 0 };
                call(subject, black_box(&inputs[turn])).expect(name)
            });
        });
    }

    /// Times `play` on all the rounds of a game. A learner's speed changes as it learns, so each
    /// game gets a new one from `start`, which is not timed.
    pub fn time_game<G, L>(
        &mut self,
        name: &str,
        rounds: usize,
        prepare: impl FnOnce(&mut Generator) -> Result<G>,
        start: impl Fn(&G) -> Result<L>,
        play: impl Fn(&G, &mut L) -> Result<()>,
    ) {
        let prepared = LazyCell::new(|| prepare(&mut generator()).expect(name));
        self.0.throughput(Throughput::Elements(rounds as u64));
        self.0.bench_function(name, |bencher| {
            let game = &*prepared;
            bencher.iter_batched_ref(
                || start(game).expect(name),
                |learner| play(game, learner).expect(name),
                BatchSize::PerIteration,
            );
        });
    }
}

/// Each benchmark has its own, so that its inputs do not depend on the filter.
pub fn generator() -> Generator {
    Generator::seed_from_u64(0)
}
