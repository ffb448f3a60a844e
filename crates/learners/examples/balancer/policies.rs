//! Two ways to pick the backends of a request.

use learners::Error;
use learners::prelude::*;

use crate::network::{COPIES, TIMEOUT_MS};

/// What each call that is already waiting on a backend is taken to add.
const MS_PER_PENDING_CALL: f64 = 10.0;
/// Peak-EWMA forgets at this time scale, which is the usual default.
const DECAY_MS: f64 = 10_000.0;

/// A change to the pool. Backends are known by numbers that never change.
#[derive(Clone, Copy)]
pub enum Change {
    Drain(usize),
    Undrain(usize),
    Add(usize),
    Remove(usize),
}

pub trait Policy: Send {
    /// What must be kept until the request has its answers.
    type Ticket: Send;

    /// Picks the backends, given how many calls are `pending` on each.
    fn choose(&mut self, pending: &[u32], now: f64) -> Result<(Vec<usize>, Self::Ticket), Error>;

    /// Hears the latency of one call, as soon as it ends.
    fn call_ended(&mut self, _backend: usize, _latency: f64, _now: f64) {}

    /// Hears those of all calls of a request.
    fn request_ended(&mut self, _ticket: Self::Ticket, _latencies: &[f64]) -> Result<(), Error> {
        Ok(())
    }

    fn change(&mut self, change: Change) -> Result<(), Error>;
}

pub struct Learned {
    pub learner: SemiBanditAuto<MSet>,
    /// The backend that each component stands for.
    backends: Vec<usize>,
    rng: Xoshiro256PlusPlus,
}

impl Learned {
    pub fn new(backends: usize, seed: u64) -> Result<Self, Error> {
        let options = Options::default().range(0.0..=TIMEOUT_MS);
        Ok(Self {
            learner: SemiBanditAuto::new(MSet::exactly(backends, COPIES)?, options)?,
            backends: (0..backends).collect(),
            rng: Xoshiro256PlusPlus::seed_from_u64(seed),
        })
    }

    fn component(&self, backend: usize) -> Option<usize> {
        self.backends.iter().position(|&each| each == backend)
    }

    /// The requests in flight need no care: the new learner takes their decisions.
    fn move_to(&mut self, backends: Vec<usize>) -> Result<(), Error> {
        let old: Vec<_> = backends.iter().map(|&backend| self.component(backend)).collect();
        self.learner = self.learner.remap(MSet::exactly(backends.len(), COPIES)?, &old)?;
        self.backends = backends;
        Ok(())
    }
}

impl Policy for Learned {
    type Ticket = Decision;

    fn choose(&mut self, pending: &[u32], _: f64) -> Result<(Vec<usize>, Decision), Error> {
        let queue_cost = |&backend: &usize| MS_PER_PENDING_CALL * f64::from(pending[backend]);
        let known: Vec<f64> = self.backends.iter().map(queue_cost).collect();
        let decision = self.learner.decide_knowing(&known, &mut self.rng)?;
        Ok((decision.components().iter().map(|&i| self.backends[i]).collect(), decision))
    }

    fn request_ended(&mut self, decision: Decision, latencies: &[f64]) -> Result<(), Error> {
        Ok(self.learner.observe(decision, latencies)?)
    }

    fn change(&mut self, change: Change) -> Result<(), Error> {
        match change {
            Change::Drain(backend) => self.learner.close(self.component(backend).as_slice()),
            Change::Undrain(backend) => self.learner.open(self.component(backend).as_slice()),
            Change::Add(backend) => self.move_to([&self.backends[..], &[backend]].concat()),
            Change::Remove(backend) => self
                .move_to(self.backends.iter().copied().filter(|&each| each != backend).collect()),
        }
    }
}

/// The usual rival: the least average latency times the number of pending calls plus one, over all backends.
/// The average jumps to any slower answer, and decays while there is none.
pub struct PeakEwma(Vec<Estimate>);

#[derive(Clone, Copy)]
struct Estimate {
    is_open: bool,
    latency: f64,
    updated: f64,
}

impl PeakEwma {
    const UNTRIED: Estimate = Estimate { is_open: true, latency: 30.0, updated: 0.0 };

    pub fn new(backends: usize) -> Self {
        Self(vec![Self::UNTRIED; backends])
    }
}

impl Estimate {
    fn kept_at(self, now: f64) -> f64 {
        ((self.updated - now).min(0.0) / DECAY_MS).exp()
    }
}

impl Policy for PeakEwma {
    type Ticket = ();

    fn choose(&mut self, pending: &[u32], now: f64) -> Result<(Vec<usize>, ()), Error> {
        let load =
            |i: usize| self.0[i].latency * self.0[i].kept_at(now) * f64::from(pending[i] + 1);
        let mut open: Vec<usize> = (0..self.0.len()).filter(|&i| self.0[i].is_open).collect();
        open.sort_by(|&a, &b| load(a).total_cmp(&load(b)));
        open.truncate(COPIES);
        Ok((open, ()))
    }

    fn call_ended(&mut self, backend: usize, latency: f64, now: f64) {
        let estimate = &mut self.0[backend];
        let kept = estimate.kept_at(now);
        estimate.latency = latency.max(kept * estimate.latency + (1.0 - kept) * latency);
        estimate.updated = now;
    }

    fn change(&mut self, change: Change) -> Result<(), Error> {
        match change {
            Change::Drain(backend) | Change::Remove(backend) => self.0[backend].is_open = false,
            Change::Undrain(backend) => self.0[backend].is_open = true,
            Change::Add(backend) => self.0.resize(backend + 1, Self::UNTRIED),
        }
        Ok(())
    }
}
