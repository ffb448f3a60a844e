//! A load balancer in a simulation, against peak-EWMA. Each request calls 2 of 20 backends, and 64 are in
//! flight, served by four threads. Along the way a backend is drained, one dies, and new ones come.
//!
//! Run it with `cargo run --release -p hedgerow-learners --example balancer`. The latencies are made up,
//! unless you add a CSV file of your own: a header, then rows of at least 22 latencies in seconds.

mod network;
mod policies;

use std::sync::Mutex;

use learners::prelude::*;
use learners::rand::RngExt;

use self::network::{Network, TIMEOUT_MS};
use self::policies::{Change, Learned, PeakEwma, Policy};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

const BACKENDS: usize = 20;
const NEW_BACKENDS: usize = 2;
const IN_FLIGHT: usize = 64;
const THREADS: usize = 4;
/// A row of typical latencies holds for this many requests.
const REQUESTS_PER_ROW: usize = 500;
const DRAINED: usize = 0;
const DEAD: usize = 1;

/// What the threads share.
struct Service<'a, P: Policy> {
    policy: P,
    network: Network<P::Ticket>,
    rows: &'a [Vec<f64>],
    sent: usize,
    latencies: Vec<f64>,
}

impl<P: Policy> Service<'_, P> {
    /// Sends the next request, if there is one.
    fn send(&mut self) -> Result<()> {
        let total = self.rows.len() * REQUESTS_PER_ROW;
        let Some(row) = self.rows.get(self.sent / REQUESTS_PER_ROW) else { return Ok(()) };
        let tenths = |count: usize| total * count / 10;
        let changes = [
            (tenths(2), Change::Drain(DRAINED)),
            (tenths(3), Change::Undrain(DRAINED)),
            (tenths(6), Change::Remove(DEAD)),
            (tenths(7), Change::Add(BACKENDS)),
            (tenths(8), Change::Add(BACKENDS + 1)),
        ];
        for (_, change) in changes.into_iter().filter(|&(when, _)| when == self.sent) {
            self.policy.change(change)?;
        }
        self.network.typical_ms.clone_from(row);
        // Nobody is told of the death until the backend is removed.
        if self.sent >= tenths(4) {
            self.network.typical_ms[DEAD] = 100.0 * TIMEOUT_MS;
        }

        let (backends, ticket) = self.policy.choose(&self.network.pending, self.network.now)?;
        let is_draining = (tenths(2)..tenths(3)).contains(&self.sent);
        assert!(!(is_draining && backends.contains(&DRAINED)));
        self.network.send(&backends, ticket);
        self.sent += 1;
        Ok(())
    }

    /// Handles the next answer, and says whether there was one.
    fn serve(&mut self) -> Result<bool> {
        let Some((call, request)) = self.network.advance() else { return Ok(false) };
        self.policy.call_ended(call.backend, call.latency, self.network.now);
        if let Some(request) = request {
            let latencies: Vec<f64> = request.calls.iter().map(|call| call.latency).collect();
            self.latencies.push(latencies.iter().copied().fold(0.0, f64::max));
            self.policy.request_ended(request.ticket, &latencies)?;
            self.send()?;
        }
        Ok(true)
    }
}

/// Prints the mean and the 99th percentile of a request's latency.
fn simulate<P: Policy>(
    name: &str,
    policy: P,
    rows: &[Vec<f64>],
    has_load_effect: bool,
) -> Result<P> {
    let network = Network::new(BACKENDS + NEW_BACKENDS, has_load_effect, 1);
    let mut service = Service { policy, network, rows, sent: 0, latencies: Vec::new() };
    for _ in 0..IN_FLIGHT {
        service.send()?;
    }
    // A decision takes about a microsecond, so one lock is enough. Any thread may report any decision.
    let service = Mutex::new(service);
    std::thread::scope(|scope| {
        let work = || {
            while service.lock().map_err(|_| "a thread panicked")?.serve()? {}
            Result::Ok(())
        };
        let threads = [(); THREADS].map(|()| scope.spawn(work));
        threads.into_iter().try_for_each(|thread| thread.join().map_err(|_| "a thread panicked")?)
    })?;

    let Service { policy, mut latencies, .. } =
        service.into_inner().map_err(|_| "a thread panicked")?;
    latencies.sort_by(f64::total_cmp);
    let mean = latencies.iter().sum::<f64>() / latencies.len() as f64;
    let tail = latencies[latencies.len() * 99 / 100];
    println!("  {name:10} mean {mean:6.1} ms, 99th percentile {tail:6.1} ms");
    Ok(policy)
}

/// Typical latencies that now and then jump to a new level.
fn made_up_rows() -> Vec<Vec<f64>> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(7);
    let mut row: Vec<f64> =
        (0..BACKENDS + NEW_BACKENDS).map(|i| 40.0 + 15.0 * (i % BACKENDS) as f64).collect();
    let mut rows = Vec::new();
    for _ in 0..200 {
        rows.push(row.clone());
        let backend = rng.random_range(DEAD + 1..row.len());
        row[backend] = 30.0 * 20f64.powf(rng.random());
    }
    rows
}

fn rows_of(path: &str) -> Result<Vec<Vec<f64>>> {
    let mut rows = Vec::new();
    for line in std::fs::read_to_string(path)?.lines().skip(1) {
        let mut row = Vec::new();
        for cell in line.split(',').take(BACKENDS + NEW_BACKENDS) {
            row.push(1000.0 * cell.trim().parse::<f64>()?);
        }
        (row.len() == BACKENDS + NEW_BACKENDS).ok_or("a row has too few latencies")?;
        rows.push(row);
    }
    (!rows.is_empty()).ok_or("the file has no rows")?;
    Ok(rows)
}

fn main() -> Result<()> {
    let rows = std::env::args().nth(1).map_or_else(|| Ok(made_up_rows()), |path| rows_of(&path))?;
    for (title, has_load_effect) in
        [("Busy backends slow down", true), ("Load has no effect", false)]
    {
        println!("{title}:");
        simulate("peak-EWMA", PeakEwma::new(BACKENDS), &rows, has_load_effect)?;
        let policy = simulate("auto", Learned::new(BACKENDS, 1)?, &rows, has_load_effect)?;
        println!("  {}", policy.learner.seen_guarantee());
    }
    Ok(())
}
