//! Simulated backends, with a simulated clock.

use learners::prelude::*;
use learners::rand::RngExt;

/// Each request calls this many backends, and waits for all of them.
pub const COPIES: usize = 2;
pub const TIMEOUT_MS: f64 = 2000.0;
/// Under load, a backend with more calls than this slows down in proportion.
const CAPACITY: f64 = 16.0;
/// The standard deviation of the logarithm of a call's latency.
const JITTER: f64 = 0.3;

pub struct Network<T> {
    pub now: f64,
    pub pending: Vec<u32>,
    /// Each backend's typical latency at present.
    pub typical_ms: Vec<f64>,
    has_load_effect: bool,
    in_flight: Vec<Request<T>>,
    rng: Xoshiro256PlusPlus,
}

pub struct Request<T> {
    pub ticket: T,
    pub calls: Vec<Call>,
}

#[derive(Clone, Copy)]
pub struct Call {
    pub backend: usize,
    pub latency: f64,
    /// It is infinite once the call has ended.
    due: f64,
}

impl<T> Network<T> {
    pub fn new(backends: usize, has_load_effect: bool, seed: u64) -> Self {
        let rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let typical_ms = vec![0.0; backends];
        Self {
            now: 0.0,
            pending: vec![0; backends],
            typical_ms,
            has_load_effect,
            in_flight: Vec::new(),
            rng,
        }
    }

    pub fn send(&mut self, backends: &[usize], ticket: T) {
        let mut calls = Vec::new();
        for &backend in backends {
            self.pending[backend] += 1;
            let load = if self.has_load_effect {
                f64::from(self.pending[backend]) / CAPACITY
            } else {
                0.0
            };
            // A sum of twelve uniform numbers is close enough to normal.
            let normal = (0..12).map(|_| self.rng.random::<f64>()).sum::<f64>() - 6.0;
            let latency = (self.typical_ms[backend] * load.max(1.0) * (JITTER * normal).exp())
                .min(TIMEOUT_MS);
            calls.push(Call { backend, latency, due: self.now + latency });
        }
        self.in_flight.push(Request { ticket, calls });
    }

    /// Moves the clock to the end of the next call. It returns that call, and its request if that is done.
    pub fn advance(&mut self) -> Option<(Call, Option<Request<T>>)> {
        let places = (0..self.in_flight.len())
            .flat_map(|request| (0..COPIES).map(move |call| (request, call)));
        let due = |&(request, call): &(usize, usize)| self.in_flight[request].calls[call].due;
        let (request, place) = places.min_by(|a, b| due(a).total_cmp(&due(b)))?;
        let calls = &mut self.in_flight[request].calls;
        let call = calls[place];
        calls[place].due = f64::INFINITY;
        self.now = call.due;
        self.pending[call.backend] -= 1;
        let is_done = calls.iter().all(|call| call.due.is_infinite());
        Some((call, is_done.then(|| self.in_flight.swap_remove(request))))
    }
}
