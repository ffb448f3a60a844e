//! A service that routes requests, hears of their latency late, and survives a restart.
//!
//! Run it with `cargo run -p hedgerow-learners --features serde --example service`.

use std::collections::VecDeque;
use std::error::Error;

use learners::prelude::*;
use learners::rand::RngExt;

const LINKS: [(usize, usize); 5] = [(0, 1), (1, 3), (0, 2), (2, 3), (1, 2)];
/// What the links are believed to take. The simulated ones are slower.
const NOMINAL_MS: [f64; 5] = [8.0, 10.0, 20.0, 20.0, 15.0];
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
    /// Each process of a fleet needs a `seed` of its own, so that they do not all try the same links.
    fn new(seed: u64) -> Result<Self, learners::Error> {
        // Both options may be left out. With a timeout as the range, the bounds cover failures too.
        let options = Options::default().initial_losses(NOMINAL_MS).range(0.0..=TIMEOUT_MS).clamp();
        let learner = SemiBanditAuto::new(Paths::from_edges(&LINKS, 0, 3)?, options)?;
        let rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        Ok(Self { learner, in_flight: VecDeque::new(), rng })
    }

    fn checkpoint(self) -> Result<String, Box<dyn Error>> {
        let checkpoint: Checkpoint = (self.learner.save()?, self.in_flight, self.rng);
        Ok(serde_json::to_string(&checkpoint)?)
    }

    /// Builds the learner as before, and restores it. The open decisions are still good.
    fn restart(json: &str) -> Result<Self, Box<dyn Error>> {
        let (saved, in_flight, rng): Checkpoint = serde_json::from_str(json)?;
        Ok(Self { learner: Self::new(0)?.learner.restore(&saved)?, in_flight, rng })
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
            // A request ends at the link that fails, so nothing is known of those after it.
            let mut outcomes = vec![Outcome::Unknown; route.components().len()];
            for (outcome, &link) in outcomes.iter_mut().zip(route.components()) {
                *outcome = latency(link).map_or(Outcome::Failed, Outcome::Loss);
                if *outcome == Outcome::Failed {
                    break;
                }
            }
            self.learner.report(route, &outcomes)?;
        }
        Ok(())
    }

    fn share_of(&self, link: usize) -> f64 {
        self.learner.marginals().map_or(0.0, |marginals| marginals[link])
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    // A simulated network. The route over node 1 is the fastest, but its first link dies for a while.
    let mut jitter = Xoshiro256PlusPlus::seed_from_u64(2);
    let typical_ms = [10.0, 15.0, 30.0, 25.0, 20.0];
    let mut latency = |link: usize| typical_ms[link] * jitter.random_range(0.5..1.5);

    let mut router = Router::new(1)?;
    for (phase, is_dead) in [("at first", false), ("while it is dead", true), ("later", false)] {
        let mut traffic = 0.0;
        for _ in 0..5000 {
            traffic += router.share_of(0) / 5000.0;
            router.serve(|link| (link != 0 || !is_dead).then(|| latency(link)))?;
        }
        println!("{phase}, link 0 carries {:.1}% of the traffic", 100.0 * traffic);
        assert!(if is_dead { traffic < 0.02 } else { traffic > 0.6 });
        router = Router::restart(&router.checkpoint()?)?;
    }

    for (member, share) in router.learner.shares() {
        println!("{share:6.3}  {member}");
    }
    println!("{}", router.learner.seen_guarantee());
    Ok(())
}
