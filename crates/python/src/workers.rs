//! Jobs on several threads, without the GIL, that stop on Ctrl-C.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread;
use std::time::Duration;

use pyo3::prelude::*;

const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// The results of `work` on each job, in order, or the error of the first job that fails.
///
/// `work` gets a function that tells whether its result is still wanted. A failure gives up only
/// the later jobs, so the error does not depend on the number of threads.
pub fn map<J: Sync, T: Send>(
    py: Python<'_>,
    jobs: &[J],
    threads: usize,
    work: impl Fn(&J, &dyn Fn() -> bool) -> PyResult<T> + Sync,
) -> PyResult<Vec<T>> {
    let (next, wanted) = (AtomicUsize::new(0), AtomicUsize::new(jobs.len()));
    let take = || Some(next.fetch_add(1, Relaxed)).filter(|&job| job < wanted.load(Relaxed));
    let supervise = || {
        thread::scope(|scope| {
            let (sender, receiver) = channel();
            let give_up = |error: PyErr| {
                wanted.store(0, Relaxed);
                error
            };
            for _ in 0..threads.min(jobs.len()) {
                let (sender, work, wanted) = (sender.clone(), &work, &wanted);
                let worker = move || {
                    while let Some(job) = take() {
                        let result = work(&jobs[job], &|| job < wanted.load(Relaxed));
                        if result.is_err() {
                            wanted.fetch_min(job, Relaxed);
                        }
                        _ = sender.send((job, result));
                    }
                };
                let spawned = thread::Builder::new().spawn_scoped(scope, worker);
                spawned.map_err(|error| give_up(error.into()))?;
            }
            drop(sender);
            let mut results = Vec::new();
            loop {
                match receiver.recv_timeout(SIGNAL_INTERVAL) {
                    Ok(result) => results.push(result),
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => return Ok::<_, PyErr>(results),
                }
                Python::attach(|py| py.check_signals()).map_err(give_up)?;
            }
        })
    };
    let mut results = py.detach(supervise)?;
    results.sort_by_key(|&(job, _)| job);
    results.into_iter().map(|(_, result)| result).collect()
}
