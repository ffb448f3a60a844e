//! A service that routes requests, hears of their latency late, and survives a restart.
//!
//! Run it with `cargo run -p hedgerow-learners --features serde --example service`.

use std::collections::VecDeque;
use std::error::Error;

use learners::prelude::*;
use learners::rand::RngExt;

const LINKS: [(usize, usize); 5] = [(0, 1), (1, 3), (0, 2), (2, 3), (1, 2)];
const TIMEOUT_MS: f64 = 500.0;
const IN_FLIGHT: usize = 8;

/// Everything that must outlive the process.
type Checkpoint = (Saved, VecDeque<Decision>, Xoshiro256PlusPlus);

struct Router {
    learner: SemiBanditAuto<Paths>,
    in_flight: VecDeque<Decision>,
    rng: Xoshiro256PlusPlus,
}

impl Router {
    fn new() -> Result<Self, learners::Error> {
        // A link slower than the timeout counts as the timeout, and is no error.
        let options = Options::default().range(0.0..=TIMEOUT_MS).clamp();
        let learner = SemiBanditAuto::new(Paths::from_edges(&LINKS, 0, 3)?, options)?;
        Ok(Self { learner, in_flight: VecDeque::new(), rng: Xoshiro256PlusPlus::seed_from_u64(1) })
    }

    fn checkpoint(self) -> Result<String, Box<dyn Error>> {
        let checkpoint: Checkpoint = (self.learner.save()?, self.in_flight, self.rng);
        Ok(serde_json::to_string(&checkpoint)?)
    }

    /// Builds the learner as before, and restores it. The open decisions are still good.
    fn restart(json: &str) -> Result<Self, Box<dyn Error>> {
        let (saved, in_flight, rng): Checkpoint = serde_json::from_str(json)?;
        Ok(Self { learner: Self::new()?.learner.restore(&saved)?, in_flight, rng })
    }

    /// Sends a request. Then hears of the oldest one, if enough are in flight.
    fn serve(
        &mut self,
        mut latency: impl FnMut(usize) -> Option<f64>,
    ) -> Result<(), learners::Error> {
        self.in_flight.push_back(self.learner.decide(&mut self.rng)?);
        if self.in_flight.len() > IN_FLIGHT
            && let Some(route) = self.in_flight.pop_front()
        {
            match route.components().iter().map(|&link| latency(link)).collect::<Option<Vec<_>>>() {
                Some(latencies) => self.learner.observe(route, &latencies)?,
                None => self.learner.fail(route)?,
            }
        }
        Ok(())
    }

    fn share_of(&self, link: usize) -> f64 {
        self.learner.marginals().map_or(0.0, |marginals| marginals[link])
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    // A simulated network. The route over node 1 is the fastest, until its first link dies.
    let (mut jitter, typical_ms) =
        (Xoshiro256PlusPlus::seed_from_u64(2), [10.0, 15.0, 30.0, 25.0, 20.0]);
    let mut latency = |link: usize| typical_ms[link] * jitter.random_range(0.5..1.5);

    let mut router = Router::new()?;
    for _ in 0..2000 {
        router.serve(|link| Some(latency(link)))?;
    }
    println!("link 0 carries {:.0}% of the traffic", 100.0 * router.share_of(0));
    assert!(router.share_of(0) > 0.9);

    let mut router = Router::restart(&router.checkpoint()?)?;
    for _ in 0..2000 {
        router.serve(|link| (link != 0).then(|| latency(link)))?;
    }
    println!("after it died, {:.0}%", 100.0 * router.share_of(0));
    assert!(router.share_of(0) < 0.1);

    for (member, share) in router.learner.shares() {
        println!("{share:6.3}  {member}");
    }
    println!("{}", router.learner.seen_guarantee());
    Ok(())
}
