//! The forecaster of semi-bandit `auto`: optimistic guesses from a bank of Kalman filters.

mod extent;
mod filters;
mod outlook;

use std::borrow::Cow;

use bregman::vector::Summary;
use polytopes::{Polytope, checked_argmin};
use serde::{Deserialize, Serialize};

use self::extent::{Expectation, Extent, OUTLIER};
use self::filters::{Filters, Pool, Scale, are_usable};
use self::outlook::{Outlook, Setting, Unseen};
use super::{Forecaster, Seen};
use crate::change::carried;
use crate::domain::LossRange;
use crate::save::{ensure, ensure_counts};
use crate::{Error, LossDomain, Options, Save, State};

/// A guess begins to fall fast when its component goes unseen for this many times d/m rounds. So whatever
/// the past, every component is tried again.
const STALE_ROUNDS: f64 = 600.0;
/// After this many rounds, that probing slows down as 1/√t.
const SETTLED_ROUNDS: f64 = 1e6;
/// A probe that has had no answer for this many rounds is given up.
const PATIENCE: u64 = 1000;
/// Each component's model is chosen again when it is seen, and also once in this many rounds.
const REVIEW_ROUNDS: usize = 32;

/// The forecaster of [`SemiBanditAuto`](crate::SemiBanditAuto). It follows each component with eight Kalman
/// filters, for disturbances that last from no time to a thousand rounds, and believes the one that has
/// predicted best.
///
/// Its guesses are optimistic where it is unsure, and fall slowly while a component goes unseen. It takes
/// losses of any unit and sign. Each component that was seen takes about 550 bytes, and any other 80.
#[derive(Clone, Debug)]
pub struct KalmanBank {
    /// The declared range, if there is one.
    range: Option<LossRange>,
    expectation: Expectation,
    /// m/d, the part of the components that a round shows.
    coverage: f64,
    memory: Memory,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Memory {
    rounds: u64,
    extent: Extent,
    pool: Pool,
    /// Those of the components that were seen.
    filters: Vec<Option<Box<Filters>>>,
    outlook: Outlook,
    /// The round in which each component was last chosen.
    chosen_at: Vec<u64>,
    firsts: FirstLosses,
    /// The mean of the initial losses that were given.
    mean_initial: Option<f64>,
}

impl Memory {
    fn new(initial_losses: Vec<f64>) -> Self {
        let d = initial_losses.len();
        Self {
            rounds: 0,
            extent: Extent::default(),
            pool: Pool::new(),
            filters: vec![None; d],
            outlook: Outlook::new(initial_losses),
            chosen_at: vec![0; d],
            firsts: FirstLosses::default(),
            mean_initial: None,
        }
    }
}

/// Sums over the components that were seen.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct FirstLosses {
    count: f64,
    /// Of their first losses but the greatest.
    others: f64,
    /// Of the initial losses that they were given.
    initial: f64,
    /// The greatest of their first losses.
    greatest: f64,
}

impl FirstLosses {
    /// Their mean size above the `origin`. The very first loss had none before it to show that it was an
    /// outlier, so the greatest counts for no more than `OUTLIER` times the others' mean.
    fn typical_size(&self, origin: f64) -> f64 {
        let greatest = (self.greatest - origin).max(0.0);
        let others = (self.others - (self.count - 1.0) * origin).max(0.0);
        let limit = if others > 0.0 { OUTLIER * others / (self.count - 1.0) } else { greatest };
        (others + greatest.min(limit)) / self.count
    }

    /// By what factor they exceeded the initial losses, counted from the `origin`.
    fn excess_factor(&self, origin: f64) -> f64 {
        let seen = self.others + self.greatest - self.count * origin;
        let foretold = self.initial - self.count * origin;
        if foretold > 0.0 { (seen / foretold).clamp(1e-6, 1e6) } else { 1.0 }
    }

    fn add(&mut self, loss: f64, initial: f64) {
        if self.count == 0.0 {
            self.greatest = loss;
        } else {
            self.others += loss.min(self.greatest);
            self.greatest = loss.max(self.greatest);
        }
        self.count += 1.0;
        self.initial += initial;
    }
}

impl KalmanBank {
    /// For the components of `polytope`. Of the `options`, it reads the range and the initial losses.
    pub fn new(polytope: &impl Polytope, options: &Options) -> Result<Self, Error> {
        let domain = LossDomain::of(polytope).with(options)?;
        let d = domain.d;
        let initial_losses =
            options.initial_losses.as_ref().map(|values| domain.objective.losses(values));
        let mut extent = Extent::default();
        let mut initial = vec![0.0; d];
        if let Some(losses) = &initial_losses {
            let summary = LossDomain { range: None, ..domain }.check(losses);
            let Summary { low, high, .. } =
                summary.map_err(|error| domain.objective.reword(error))?;
            extent = Extent::between(low, high);
            initial = losses.iter().map(|loss| loss / extent.unit()).collect();
        }
        let mean_initial = initial_losses.map(|_| initial.iter().sum::<f64>() / d as f64);
        let memory = Memory { extent, mean_initial, ..Memory::new(initial) };
        Self::with_memory(polytope, domain.range, memory)
    }

    fn with_memory(
        polytope: &dyn Polytope,
        range: Option<LossRange>,
        memory: Memory,
    ) -> Result<Self, Error> {
        let domain = LossDomain { range, ..LossDomain::of(polytope) };
        let coverage = domain.most().max(1.0) / domain.d as f64;
        let has_empty_concept =
            !domain.has_one_size() && checked_argmin(polytope, &vec![1.0; domain.d])?.is_empty();
        let expectation = Expectation::new(domain, has_empty_concept);
        Ok(Self { range, expectation, coverage, memory })
    }

    fn scale(&self) -> Scale {
        let Memory { extent, firsts, mean_initial, .. } = self.memory;
        let origin = extent.origin(self.expectation);
        let typical_size = match firsts.count > 0.0 {
            true => firsts.typical_size(origin),
            false => mean_initial.map_or(1.0, |mean| (mean - origin).max(0.0)),
        };
        Scale { origin, typical_size }
    }

    fn unseen(&self, Scale { origin, typical_size }: Scale) -> Unseen {
        if self.memory.mean_initial.is_some() {
            let firsts = self.memory.firsts;
            let factor = firsts.excess_factor(origin);
            // A few initial losses that were too low must not keep the other components from being tried.
            let per_initial = factor.min(factor.powf(firsts.count / (firsts.count + 2.0)));
            return Unseen { size: 0.0, per_initial, per_pending: 0.01 * typical_size };
        }
        // Better than any loss so far, so that it gets tried.
        let mut hoped_for = self.memory.extent.least().unwrap_or(origin + 1.0);
        if self.expectation.needs_gains {
            hoped_for = hoped_for.min(0.0);
        }
        let size = 0.5 * (hoped_for - origin);
        Unseen { size, per_initial: 0.0, per_pending: typical_size.max(1e-6) }
    }

    /// Takes in a component's `loss`, which is in the unit.
    fn learn(&mut self, component: usize, loss: f64, scale: Scale) {
        let Memory { rounds, pool, filters, outlook, firsts, mean_initial, .. } = &mut self.memory;
        let round = *rounds as f64;
        match &mut filters[component] {
            Some(filters) if filters.began_with_outlier(loss, scale) => {
                **filters = Filters::after_first(loss)
            }
            Some(filters) => filters.update(loss, round - outlook.seen_at[component], scale, pool),
            unseen => {
                let initial = outlook.initial_loss(component);
                firsts.add(loss, initial);
                let first = unseen.insert(Box::new(Filters::after_first(loss)));
                if mean_initial.is_some() && initial != 0.0 {
                    // An initial loss counts as one that was seen long ago.
                    let size = (initial - scale.origin) * firsts.excess_factor(scale.origin);
                    **first = Filters::after_first((scale.origin + size).clamp(-1e60, 1e60));
                    first.update(loss, 1e4, scale, pool);
                }
            }
        }
        outlook.seen_at[component] = round;
        outlook.pending[component] = 0.0;
    }

    /// Chooses the models of the components that were just `seen`, and of those whose turn it is.
    fn review(&mut self, seen: Seen<'_>) {
        let scale = self.scale();
        let Memory { rounds, pool, filters, outlook, chosen_at, .. } = &mut self.memory;
        let favor = pool.favor();
        let coverage = self.coverage;
        let per_round = filters.len().div_ceil(REVIEW_ROUNDS);
        let first = (*rounds % REVIEW_ROUNDS as u64) as usize * per_round;
        let in_turn = first..filters.len().min(first + per_round);
        for component in in_turn.clone() {
            if *rounds > chosen_at[component] + PATIENCE {
                outlook.pending[component] = 0.0;
            }
        }
        for component in in_turn.chain(seen.iter().map(|(component, _)| component)) {
            if let Some(Some(filters)) = filters.get(component) {
                let age = *rounds as f64 - outlook.seen_at[component];
                outlook.set(component, filters.predict(scale, pool, &favor, age * coverage));
            }
        }
    }
}

impl Forecaster for KalmanBank {
    fn name(&self) -> String {
        "Kalman filters".into()
    }

    fn observe(&mut self, seen: Seen<'_>) {
        let d = self.memory.filters.len();
        if self.memory.extent.has_outgrown_unit() {
            self.memory = Memory::new(vec![0.0; d]);
        }
        self.memory.rounds += 1;
        self.memory.pool.start_round();
        self.memory.extent.start_round(self.memory.rounds);
        for (component, loss) in seen.iter().filter(|&(i, loss)| i < d && loss.is_finite()) {
            let loss = self.memory.extent.admit(loss);
            self.learn(component, loss, self.scale());
        }
        self.review(seen);
    }

    fn expect(&mut self, components: &[usize], are_coming: bool) {
        let Memory { rounds, outlook, chosen_at, .. } = &mut self.memory;
        for &component in components {
            let Some(pending) = outlook.pending.get_mut(component) else { continue };
            if are_coming {
                *pending += 1.0;
                chosen_at[component] = *rounds;
            } else {
                *pending = (*pending - 1.0).max(0.0);
            }
        }
    }

    fn remap(&mut self, structure: &dyn Polytope, old: &[Option<usize>]) -> Result<(), Error> {
        let memory = Memory {
            filters: carried(&self.memory.filters, old, None),
            outlook: self.memory.outlook.remapped(old),
            chosen_at: carried(&self.memory.chosen_at, old, self.memory.rounds),
            pool: self.memory.pool.clone(),
            ..self.memory
        };
        *self = Self::with_memory(structure, self.range, memory)?;
        Ok(())
    }

    fn forecast(&self) -> Result<Cow<'_, [f64]>, Error> {
        let scale = self.scale();
        let round = (self.memory.rounds + 1) as f64;
        let slowdown = (round / SETTLED_ROUNDS).max(1.0).sqrt();
        let usual_size =
            if scale.typical_size > 0.0 { scale.typical_size } else { self.memory.extent.width() };
        let setting = Setting {
            round,
            unit: self.memory.extent.unit(),
            origin: scale.origin,
            staleness: -self.coverage / (STALE_ROUNDS * slowdown),
            least_size: 1e-5 * usual_size,
            unseen: self.unseen(scale),
        };
        Ok(self.memory.outlook.guesses(&setting).into())
    }
}

impl Save for KalmanBank {
    fn state(&self) -> Result<State, Error> {
        State::of(&self.memory)
    }

    fn load(&mut self, state: &State) -> Result<(), Error> {
        let saved: Memory = state.read()?;
        let d = self.memory.filters.len();
        let FirstLosses { count, others, greatest, initial } = saved.firsts;
        ensure_counts("the forecaster's rounds", &[saved.rounds])?;
        ensure_counts("the forecaster's rounds", &saved.chosen_at)?;
        let is_sound = saved.filters.len() == d
            && saved.chosen_at.len() == d
            && are_usable(&[count, others, greatest, initial, saved.mean_initial.unwrap_or(0.0)])
            && (count == 0.0 || count >= 1.0)
            && saved.extent.is_sound()
            && saved.pool.is_sound()
            && saved.outlook.is_sound(d, saved.rounds as f64)
            && saved.filters.iter().flatten().all(|filters| filters.is_sound());
        ensure("the Kalman filters", is_sound)?;
        self.memory = saved;
        Ok(())
    }
}
