//! One model of a network's delays, shared by the learners of many pairs of endpoints.
//!
//! Run it with `cargo run -p hedgerow-learners --example shared_forecaster`.

use std::borrow::Cow;
use std::sync::{Arc, PoisonError, RwLock};

use learners::prelude::*;
use learners::rand::RngExt;
use learners::{Error, State};

const SIDE: usize = 6;

/// The latest guesses of a model that is trained elsewhere, once a round for all learners.
#[derive(Clone)]
struct SharedGuesses(Arc<RwLock<Vec<f64>>>);

impl SharedGuesses {
    fn publish(&self, guesses: Vec<f64>) {
        *self.0.write().unwrap_or_else(PoisonError::into_inner) = guesses;
    }
}

impl Forecaster for SharedGuesses {
    fn name(&self) -> String {
        "network model".into()
    }

    /// Every learner is shown the same losses, and the model must not count them again for each.
    fn observe(&mut self, _: Seen<'_>) {}

    fn forecast(&self) -> Result<Cow<'_, [f64]>, Error> {
        Ok(self.0.read().unwrap_or_else(PoisonError::into_inner).clone().into())
    }
}

/// The model is saved by its owner, so a learner has nothing of it to save.
impl Save for SharedGuesses {
    fn state(&self) -> Result<State, Error> {
        State::of(&())
    }

    fn load(&mut self, _: &State) -> Result<(), Error> {
        Ok(())
    }
}

/// The links of a square grid, in both directions.
fn grid() -> Vec<(usize, usize)> {
    let mut links = Vec::new();
    for node in 0..SIDE * SIDE {
        if node % SIDE > 0 {
            links.extend([(node, node - 1), (node - 1, node)]);
        }
        if node >= SIDE {
            links.extend([(node, node - SIDE), (node - SIDE, node)]);
        }
    }
    links
}

fn main() -> Result<(), Error> {
    let links = grid();
    let shared = SharedGuesses(Arc::new(RwLock::new(vec![1.0; links.len()])));
    let mut routers = Vec::new();
    for source in 0..SIDE {
        let routes = Paths::from_edges(&links, source, SIDE * SIDE - 1 - source)?;
        routers.push(Auto::new(routes)?.with_forecaster(shared.clone())?);
    }

    // A simulated network, in which each link is busy in every third round. The model knows the period.
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let phases: Vec<usize> = links.iter().map(|_| rng.random_range(0..3)).collect();
    let mut model = vec![MovingAverage::new(links.len(), 0.9)?; 3];
    for round in 0..600 {
        shared.publish(model[round % 3].forecast()?.into_owned());
        let usual = |&phase: &usize| if phase == round % 3 { 50.0 } else { 10.0 };
        let delays: Vec<f64> =
            phases.iter().map(|phase| usual(phase) * rng.random_range(0.8..1.2)).collect();
        for router in &mut routers {
            router.decide(&mut rng)?;
            router.update(&delays)?;
        }
        model[round % 3].observe(Seen::all(&delays));
    }

    for (source, router) in routers.iter().enumerate() {
        let shares = router.shares();
        let (name, share) = &shares[shares.len() - 1];
        let regret = router.regret().unwrap_or(f64::NAN);
        println!(
            "from node {source}: regret {regret:.0}, with a share of {share:.2} for the {name}"
        );
        assert!(regret < 0.0 && *share > 0.9);
    }
    Ok(())
}
