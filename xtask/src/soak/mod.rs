//! `cargo xtask soak`: every learner on random awkward instances. docs/testing.md says what it checks.

mod game;
mod pca;
mod recipe;
mod score;
pub mod shape;
#[cfg(test)]
mod tests;
pub mod weather;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use learners::polytopes::fingerprint;
use learners::prelude::*;
use rand::RngExt;
use rayon::prelude::*;

use self::game::Game;
use self::recipe::Recipe;
use self::shape::{Generator, Shape};
use self::weather::Weather;
use crate::changes::Scenario;

/// What rounding and the projections may add to the regret, as a share of the losses' total size.
const ROUNDING: f64 = 1e-8;
/// Above this total size, a learner may refuse losses as an overflow.
const HUGE: f64 = 1e270;
/// A statistical check fails a correct learner with probability at most 2e^−30.
const SURPRISE: f64 = 30.0;
/// One instance in this many is in a world that changes.
const CHANGING: usize = 4;
/// An instance hangs if it ends no round in this time.
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub struct Arguments {
    /// The rounds of all instances together. Cheap instances get more of them
    #[arg(long, default_value_t = 5_000_000)]
    rounds: u64,
    /// The number of instances
    #[arg(long, default_value_t = 3000)]
    instances: usize,
    /// The seed of the instances, their losses and the draws
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Play only this instance of the run, and describe it
    #[arg(long, value_name = "INSTANCE")]
    only: Option<usize>,
}

/// How far an instance has come. It has a cache line to itself, since each round writes it.
#[derive(Default)]
#[repr(align(128))]
struct Progress {
    running: AtomicBool,
    learned: AtomicU64,
    overflowed: AtomicU64,
}

impl Progress {
    fn count(&self, learned: bool) {
        if learned { &self.learned } else { &self.overflowed }.fetch_add(1, Relaxed);
    }

    fn rounds(&self) -> u64 {
        self.learned.load(Relaxed) + self.overflowed.load(Relaxed)
    }
}

impl Arguments {
    /// Each instance has its own generator, so threads change nothing.
    fn instance(&self, number: usize) -> (Option<Shape>, Generator) {
        let mut rng = Generator::seed_from_u64(fingerprint("soak", [self.seed, number as u64]));
        (Shape::draw(&mut rng), rng)
    }

    fn share(&self, number: usize) -> f64 {
        // The root leaves the costly projections enough rounds to get into trouble.
        (self.instance(number).0.map_or(30, |shape| shape.cost()) as f64).sqrt().recip()
    }

    fn play(
        &self,
        number: usize,
        rounds: u64,
        label: &mut String,
        progress: &Progress,
    ) -> Result<()> {
        let (shape, mut rng) = self.instance(number);
        let Some(shape) = shape else {
            *label = "OnlinePca".into();
            return pca::play(rounds, &mut rng, progress);
        };
        if number.is_multiple_of(CHANGING) {
            let scenario = Scenario::draw(shape, rounds, &mut rng)?;
            *label = format!("changing {}, {}", scenario.name, scenario.feedback.as_str());
            if self.only.is_some() {
                println!("{scenario:?}");
            }
            return scenario.play(rng.random(), &|| progress.count(true)).map(drop);
        }
        let structure = shape.build().context("no structure")?;
        let mut weather =
            Weather::new(structure.dimension(), structure.is_hull(), rounds, &mut rng);
        let recipe =
            Recipe::draw(&structure, weather.range(), rounds, &mut rng).context("no learner")?;

        weather.wild = (recipe.settings.range.is_none() || recipe.settings.clamp) && rng.random();
        *label = recipe.label();
        if self.only.is_some() {
            println!("{shape:?}\n{:?}, {:?}", recipe.kind, recipe.settings);
            println!("{rounds} rounds, losses from {:?}, wild: {}", weather.range(), weather.wild);
        }
        Game::new(&shape, &recipe, recipe.build()?).play(weather, rounds, &mut rng, progress)
    }

    fn report(&self, number: usize, progress: &Progress, fault: &str) {
        let Self { rounds, instances, seed, .. } = self;
        println!(
            "FAILED seed {seed}, instance {number}, after {} rounds: {fault}",
            progress.rounds()
        );
        println!(
            "  cargo xtask soak --rounds {rounds} --instances {instances} --seed {seed} --only {number}"
        );
    }
}

/// Plays the instances, and tells whether all passed.
pub fn run(arguments: &Arguments) -> bool {
    let all = 0..arguments.instances;
    let scale = arguments.rounds as f64 / all.clone().map(|i| arguments.share(i)).sum::<f64>();
    let progress: Vec<_> = all.clone().map(|_| Progress::default()).collect();
    let play = |i: usize| {
        let (rounds, mut label) = ((scale * arguments.share(i)) as u64 + 1, "none".into());
        progress[i].running.store(true, Relaxed);
        let result = caught(|| arguments.play(i, rounds, &mut label, &progress[i]));
        progress[i].running.store(false, Relaxed);
        if let Err(fault) = &result {
            arguments.report(i, &progress[i], &format!("{label}: {fault:#}"));
        }
        (
            label,
            [
                1,
                progress[i].learned.load(Relaxed),
                progress[i].overflowed.load(Relaxed),
                result.is_err().into(),
            ],
        )
    };
    let results: Vec<_> = std::thread::scope(|scope| {
        let ((_working, done), progress) = (channel(), &progress);
        scope.spawn(move || {
            if let Some(i) = find_hang(progress, &done, PATIENCE) {
                arguments.report(i, &progress[i], "it hangs");
                // A thread cannot be stopped.
                std::process::exit(1);
            }
        });
        all.into_par_iter()
            .filter(|&i| arguments.only.is_none_or(|only| only == i))
            .map(play)
            .collect()
    });

    let (mut rows, mut total) = (BTreeMap::new(), [0; 4]);
    for (label, counts) in &results {
        for row in [rows.entry(label.as_str()).or_insert([0; 4]), &mut total] {
            row.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
        }
    }
    println!("{:32} {:>10} {:>12} {:>10} {:>7}", "", "instances", "rounds", "overflows", "failed");
    for (label, [instances, rounds, overflows, failed]) in rows.into_iter().chain([("all", total)])
    {
        println!("{label:32} {instances:>10} {rounds:>12} {overflows:>10} {failed:>7}");
    }
    total[0] > 0 && total[3] == 0
}

/// Makes a panic a failure like any other. The panic hook has printed its message and place.
fn caught(play: impl FnOnce() -> Result<()>) -> Result<()> {
    catch_unwind(AssertUnwindSafe(play)).unwrap_or_else(|_| Err(anyhow!("it panicked")))
}

/// Watches until `done` is closed, for an instance that stands still from one look to the next.
fn find_hang(progress: &[Progress], done: &Receiver<()>, patience: Duration) -> Option<usize> {
    let mut last = vec![None; progress.len()];
    while done.recv_timeout(patience) == Err(RecvTimeoutError::Timeout) {
        for (i, each) in progress.iter().enumerate() {
            let now = each.running.load(Relaxed).then(|| each.rounds());
            if std::mem::replace(&mut last[i], now) == now && now.is_some() {
                return Some(i);
            }
        }
    }
    None
}
