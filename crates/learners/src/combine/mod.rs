//! Combines competing forecasts of a number under a convex loss. docs/combining.md is the manual.

mod guard;
mod hindsight;
mod judge;
mod loss;
mod method;
mod panel;
mod pilot;
mod quadratic;
mod rules;
mod saving;
mod screen;

use std::collections::VecDeque;

use bregman::vector::Summary;
use serde::{Deserialize, Serialize};

use self::guard::{Guard, Part, Tangent};
pub use self::hindsight::{Mixture, best_mixture};
use self::judge::Judge;
pub use self::loss::{Absolute, ConvexLoss, LogGrowth, LogLoss, Pinball, Squared, loss_by_name};
pub use self::method::Method;
use self::panel::{LARGEST, Panel};
use self::pilot::{Pilot, Plan};
use self::screen::Screen;
use crate::{Bound, Comparator, Error, Guarantee, Kind};

/// Predicts with a mixture of several forecasts, and learns the weights from the outcomes.
///
/// It has nothing to tune, and takes any unit. A forecaster may be missing in any round, or be added later,
/// and outcomes may come late. Its [guarantee](Self::guarantee) is against the best fixed mixture.
///
/// ```
/// use learners::combine::{Combiner, Squared};
///
/// // One forecaster is always 1 too low, and the other 3 too high.
/// let mut combiner = Combiner::new(2, Squared)?;
/// for day in 0..200 {
///     let outcome = f64::from(day % 7);
///     combiner.predict(&[outcome - 1.0, outcome + 3.0])?;
///     combiner.update(outcome)?;
/// }
/// assert!((combiner.predict(&[9.0, 13.0])? - 10.0).abs() < 0.05);
/// assert_eq!(combiner.predict(&[f64::NAN, 13.0])?, 13.0);
/// # Ok::<(), learners::Error>(())
/// ```
#[derive(Clone)]
pub struct Combiner {
    loss: Box<dyn ConvexLoss>,
    method: Method,
    guard: Guard,
    memory: Memory,
}

#[derive(Clone, Serialize, Deserialize)]
struct Memory {
    forecasters: usize,
    pilot: Pilot,
    screen: Screen,
    /// The predictions that wait for their outcomes, the oldest first.
    open: VecDeque<Open>,
    predictions: u64,
    outcomes: u64,
    /// How many forecasts were wild.
    set_aside: u64,
    last_weights: Vec<f64>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Open {
    number: u64,
    /// How many outcomes had come by then.
    outcomes: u64,
    panel: Panel,
    plan: Plan,
    guard: Option<Part>,
    prediction: f64,
    set_aside: u64,
}

impl Combiner {
    /// For this many `forecasters`, under this `loss`, by [`Method::Auto`].
    pub fn new(forecasters: usize, loss: impl Into<Box<dyn ConvexLoss>>) -> Result<Self, Error> {
        Self::with_method(forecasters, loss, Method::Auto)
    }

    /// The same by another `method`.
    pub fn with_method(
        forecasters: usize,
        loss: impl Into<Box<dyn ConvexLoss>>,
        method: Method,
    ) -> Result<Self, Error> {
        let memory = Memory {
            forecasters,
            pilot: Pilot::new(method, forecasters)?,
            screen: Screen::default(),
            open: VecDeque::new(),
            predictions: 0,
            outcomes: 0,
            set_aside: 0,
            last_weights: vec![1.0 / forecasters as f64; forecasters],
        };
        Ok(Self {
            loss: loss.into(),
            method,
            guard: Guard::new(forecasters, method == Method::Auto),
            memory,
        })
    }

    /// Combines the `forecasts`, in which NaN stands for one that is missing. The prediction then waits
    /// for its outcome.
    pub fn predict(&mut self, forecasts: &[f64]) -> Result<f64, Error> {
        let (open, weights) = self.combine(forecasts)?;
        let prediction = open.prediction;
        self.memory.open.push_back(open);
        self.memory.predictions += 1;
        self.memory.last_weights = weights;
        Ok(prediction)
    }

    /// What [`predict`](Self::predict) would give. It changes nothing, and needs no outcome.
    pub fn preview(&self, forecasts: &[f64]) -> Result<f64, Error> {
        Ok(self.combine(forecasts)?.0.prediction)
    }

    /// The weights for the next round, if no forecaster is missing or wild in it.
    pub fn next_weights(&self) -> Vec<f64> {
        let panel = Panel::new(vec![0.0; self.memory.forecasters]);
        panel.map_or_default(|panel| self.weigh(&panel).weights)
    }

    fn weigh(&self, panel: &Panel) -> Weighed {
        let (plan, mut weights) = self.memory.pilot.plan(panel);
        let guard = self.guard.join(panel, &mut weights);
        Weighed { plan, guard, weights }
    }

    fn combine(&self, forecasts: &[f64]) -> Result<(Open, Vec<f64>), Error> {
        let mut admitted = self.admit(forecasts)?;
        let set_aside = if self.method == Method::Auto && self.loss.has_wild_forecasts() {
            self.memory.screen.set_aside(&mut admitted)
        } else {
            0
        };
        let panel = Panel::new(admitted).ok_or(Error::NoForecast)?;
        let Weighed { plan, guard, weights } = self.weigh(&panel);
        let prediction = if guard.is_some() { panel.mix(&weights) } else { plan.prediction };
        let Memory { predictions: number, outcomes, .. } = self.memory;
        Ok((Open { number, outcomes, panel, plan, guard, prediction, set_aside }, weights))
    }

    fn admit(&self, forecasts: &[f64]) -> Result<Vec<f64>, Error> {
        bregman::Error::check_length(forecasts, self.memory.forecasters)?;
        let summary = Summary::of(forecasts);
        if summary.sum.is_nan() || summary.magnitude() > LARGEST {
            let is_forecast = |x: f64| x.is_nan() || x.abs() <= LARGEST;
            bregman::Error::check_each(forecasts, "NaN or at most 1e60 in size", is_forecast)?;
        }
        let mut admitted = forecasts.to_vec();
        self.loss.admit(&mut admitted)?;
        Ok(admitted)
    }

    /// Learns the `outcome` of the oldest prediction that is waiting. NaN says that it will never be known.
    pub fn update(&mut self, outcome: f64) -> Result<(), Error> {
        let oldest = self.memory.open.front().ok_or(Error::NoOpenPrediction)?;
        self.update_round(oldest.number, outcome)
    }

    /// The same for the prediction of any `round`. They are counted from 0, so the next one's is
    /// [`rounds`](Self::rounds).
    pub fn update_round(&mut self, round: u64, outcome: f64) -> Result<(), Error> {
        let Self { loss, guard, memory, method } = self;
        let place = memory.open.binary_search_by_key(&round, |open| open.number);
        let place = place.map_err(|_| Error::NoOpenPrediction)?;
        if outcome.is_nan() {
            memory.open.remove(place);
            return Ok(());
        }
        let Open { panel, plan, prediction, .. } = &memory.open[place];
        let judge = Judge::new(&**loss, outcome, panel)?;
        let lessons = memory.pilot.lessons(panel, plan, &judge)?;
        let slope = judge.exact().slope(*prediction)?;
        guard.learn(&Tangent {
            regrets: judge.exact().tangent_regrets(panel, *prediction)?,
            against_average: slope * (prediction - panel.average()),
            against_pilot: slope * (prediction - plan.prediction),
            part: memory.open[place].guard.as_ref(),
            waited: memory.outcomes.saturating_sub(memory.open[place].outcomes),
        })?;

        if *method != Method::Auto || memory.screen.learn(panel, &judge) {
            memory.pilot.learn(lessons, panel, plan);
        }
        memory.outcomes += 1;
        memory.set_aside += memory.open.remove(place).map_or(0, |open| open.set_aside);
        Ok(())
    }

    /// Gives the error that an update with this `outcome` would, as far as the outcome alone shows it.
    pub fn check_outcome(&self, outcome: f64) -> Result<(), Error> {
        if outcome.is_nan() { Ok(()) } else { judge::check_outcome(&*self.loss, outcome) }
    }

    /// Adds a forecaster after the others, who counts as missing in all rounds so far.
    pub fn add_forecaster(&mut self) -> Result<(), Error> {
        let memory = &mut self.memory;
        memory.pilot.grow(self.method, memory.forecasters + 1)?;
        self.guard.grow()?;
        memory.forecasters += 1;
        memory.last_weights.push(0.0);
        for open in &mut memory.open {
            open.panel.grow();
        }
        Ok(())
    }

    /// Each forecaster's weight in the last prediction.
    pub fn weights(&self) -> &[f64] {
        &self.memory.last_weights
    }

    /// The forecasts of the newest prediction that is waiting, as they were used: the average of the others stands in
    /// for a missing or wild one.
    pub fn last_forecasts(&self) -> Option<Vec<f64>> {
        self.memory.open.back().map(|open| open.panel.filled().to_vec())
    }

    /// The number of forecasters.
    pub fn forecasters(&self) -> usize {
        self.memory.forecasters
    }

    /// How many predictions it has made.
    pub fn rounds(&self) -> u64 {
        self.memory.predictions
    }

    /// How many of them wait for their outcomes.
    pub fn waiting(&self) -> usize {
        self.memory.open.len()
    }

    /// How many forecasts it has taken as missing because they were wild.
    pub fn wild_forecasts(&self) -> u64 {
        self.memory.set_aside + self.memory.open.iter().map(|open| open.set_aside).sum::<u64>()
    }

    /// Its loss.
    pub fn loss(&self) -> &dyn ConvexLoss {
        &*self.loss
    }

    /// Whether the rules of `auto` have done so badly that the guard has stepped in.
    pub fn is_guard_awake(&self) -> bool {
        self.guard.is_awake()
    }

    /// The limit on its total loss less that of the best fixed mixture, over the rounds whose outcomes have
    /// come. In that mixture, a missing or wild forecast counts as the average of the others.
    pub fn guarantee(&self) -> Guarantee {
        if !self.loss.has_exact_slope() {
            return Guarantee::Unproved("the loss's slope is only an estimate");
        }
        let theorem =
            if self.method == Method::Auto { "watch and guard on tangents" } else { "tangents" };
        Guarantee::Proved(Bound {
            comparator: Comparator::BestMixture,
            left_out: self.waiting() as u64,
            set_aside: self.memory.set_aside,
            ..Bound::new(self.guard.bound(), Kind::EverySequence, theorem)
        })
    }
}

struct Weighed {
    plan: Plan,
    guard: Option<Part>,
    weights: Vec<f64>,
}

impl std::fmt::Debug for Combiner {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut record = f.debug_struct("Combiner");
        record.field("loss", &self.loss.name()).field("method", &self.method);
        record.field("forecasters", &self.forecasters()).field("rounds", &self.rounds()).finish()
    }
}
