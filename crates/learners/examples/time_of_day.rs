//! Adds a model of your own to `auto`: here, each road's usual time at this hour of the day.
//!
//! Run it with `cargo run -p hedgerow-learners --example time_of_day`.

use std::borrow::Cow;

use learners::prelude::*;
use learners::rand::RngExt;
use learners::{Error, State};

const HOURS: usize = 24;
/// A motorway, and a way through town that takes two roads.
const ROADS: [(usize, usize); 3] = [(0, 2), (0, 1), (1, 2)];

/// A moving average for each hour of the day. A round is an hour.
#[derive(Clone)]
struct TimeOfDay {
    usual: Vec<Vec<f64>>,
    hour: usize,
}

impl Forecaster for TimeOfDay {
    fn name(&self) -> String {
        "time of day".into()
    }

    fn observe(&mut self, seen: Seen<'_>) {
        for (road, minutes) in seen.iter() {
            let usual = &mut self.usual[self.hour][road];
            *usual += 0.2 * (minutes - *usual);
        }
        self.hour = (self.hour + 1) % HOURS;
    }

    fn forecast(&self) -> Result<Cow<'_, [f64]>, Error> {
        Ok(Cow::Borrowed(&self.usual[self.hour]))
    }
}

/// An empty `impl Save` would do if the learner is never saved.
impl Save for TimeOfDay {
    fn state(&self) -> Result<State, Error> {
        State::of(&(&self.usual, self.hour))
    }

    fn load(&mut self, state: &State) -> Result<(), Error> {
        (self.usual, self.hour) = state.read()?;
        Ok(())
    }
}

/// Simulated minutes on each road. The motorway jams in the rush hours.
fn minutes(hour: usize, rng: &mut Xoshiro256PlusPlus) -> [f64; 3] {
    let motorway = if [8, 17].contains(&hour) { 60.0 } else { 20.0 };
    [motorway, 15.0, 15.0].map(|usual| usual * rng.random_range(0.9..1.1))
}

fn main() -> Result<(), Error> {
    let mut plain = Auto::new(Paths::from_edges(&ROADS, 0, 2)?)?;
    let model = TimeOfDay { usual: vec![vec![0.0; ROADS.len()]; HOURS], hour: 0 };
    let mut informed = plain.clone().with_forecaster(model)?;

    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    for round in 0..100 * HOURS {
        let losses = minutes(round % HOURS, &mut rng);
        plain.update(&losses)?;
        informed.update(&losses)?;
    }

    for (name, learner) in [("without the model", &plain), ("with it", &informed)] {
        let regret = learner.regret().unwrap_or(f64::NAN);
        println!("{name}: regret {regret:.0} minutes; {}", learner.guarantee());
    }
    for (member, share) in informed.shares() {
        println!("{share:6.3}  {member}");
    }
    assert!(informed.regret() < Some(-5000.0) && plain.regret() > Some(-100.0));
    Ok(())
}
