//! `auto` under semi-bandit feedback.

mod draw;
mod guard;
mod hold;
mod pilot;

use std::borrow::Cow;

use bregman::Entropy;
use decompose::Decompose;
use polytopes::{Polytope, Project};
use rand::Rng;
use serde::{Deserialize, Serialize};

use self::guard::{Guard, GuardState};
use self::hold::Hold;
use self::pilot::{Pilot, PilotState};
use crate::change::{KnownCosts, Undoable};
use crate::decision::Draw;
use crate::forecast::KalmanBank;
use crate::options::Extra;
use crate::partial::{DelayCost, FeedbackLog, Movable, Move, Observer, Report, Strategy};
use crate::save::{ensure, ensure_counts};
use crate::{
    Bound, Decision, Error, Forecaster, Guarantee, LossDomain, Options, Save, State, Status,
};

/// The learner to start with under semi-bandit feedback. It has nothing to tune, needs no range, and can
/// be left running.
///
/// Its *pilot* plays the cheapest concept under the optimistic guesses of a
/// [`KalmanBank`]. So it leaves a component that dies at once, however long that was good, and keeps
/// trying those that it has not seen for a while. A round costs a pass over the components and one call of
/// the oracle.
///
/// Its *guard* is Component Hedge on estimated losses. After the first 200 d/m rounds that makes one
/// decision in 200, and projects once in 200 d/m rounds. If the pilot falls too far behind it, it makes all
/// decisions. So the expected regret is at most [`bounds::bandit::auto`], whatever the pilot does.
/// docs/bounds.md has the proof.
///
/// ```
/// use learners::prelude::*;
///
/// let mut learner = SemiBanditAuto::new(Simplex::new(3)?, Options::default())?;
/// let (mut rng, latency) = (Xoshiro256PlusPlus::seed_from_u64(1), [80.0, 10.0, 60.0]);
/// for _ in 0..200 {
///     let decision = learner.decide(&mut rng)?;
///     let seen = latency[decision.components()[0]];
///     learner.observe(decision, &[seen])?;
/// }
/// assert!(learner.marginals().unwrap()[1] > 0.9);
/// # Ok::<(), learners::Error>(())
/// ```
pub type SemiBanditAuto<P> = Observer<Guarded<P>>;

#[derive(Clone, Debug)]
pub struct Guarded<P> {
    polytope: P,
    domain: LossDomain,
    /// What the log takes off each loss.
    shift: f64,
    pilot: Pilot,
    guard: Guard<P>,
    floor: Floor,
    switching_cost: f64,
    /// It is kept only with a switching cost.
    hold: Undoable<Hold>,
    /// The rounds that were played in format 1, which count at their worst.
    earlier_rounds: u64,
}

/// The number, at most 0, from which the guard counts a new decision's shifted losses. Without a declared
/// range it falls when a lower loss is seen.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Floor {
    now: f64,
    /// The sum, over the settled decisions, of how far it has fallen since their draws.
    fall: f64,
    settled: u64,
}

impl<P: Decompose + Project<Entropy> + Clone> SemiBanditAuto<P> {
    /// The `options` may be empty. They can give [initial losses](Options::initial_losses), and a range,
    /// which lets the bounds cover decisions that fail or stay open.
    pub fn new(polytope: P, options: Options) -> Result<Self, Error> {
        options.allow_only(&[
            Extra::Step,
            Extra::Clamp,
            Extra::Confidence,
            Extra::InitialLosses,
            Extra::SwitchingCost,
        ])?;
        let bank = KalmanBank::new(&polytope, &options)?;
        Self::piloted_by(polytope, bank.into(), options)
    }

    /// With a `forecaster` of yours as the pilot's, and the same guarantee. Only the losses of what was
    /// chosen are seen, so its guesses must be optimistic where it knows little.
    pub fn following(
        polytope: P,
        forecaster: impl Into<Box<dyn Forecaster>>,
        options: Options,
    ) -> Result<Self, Error> {
        options.allow_only(&[
            Extra::Step,
            Extra::Clamp,
            Extra::Confidence,
            Extra::SwitchingCost,
        ])?;
        Self::piloted_by(polytope, forecaster.into(), options)
    }

    fn piloted_by(
        polytope: P,
        forecaster: Box<dyn Forecaster>,
        options: Options,
    ) -> Result<Self, Error> {
        let log = FeedbackLog::of_any_range("semi-bandit auto", &polytope, &options)?;
        let strategy = Guarded {
            domain: log.domain,
            shift: log.shift,
            pilot: Pilot::new(forecaster),
            guard: Guard::new(&polytope, log.domain, options.step)?,
            floor: Floor { now: log.least_loss().min(0.0), fall: 0.0, settled: 0 },
            switching_cost: options.switching_cost,
            hold: Undoable::default(),
            earlier_rounds: 0,
            polytope,
        };
        Self::with(strategy, log, &options)
    }

    /// Each member's name and its chance of making the next decision, the guard's first.
    pub fn shares(&self) -> Vec<(String, f64)> {
        self.strategy.shares()
    }

    /// Whether the guard makes every decision, because the pilot has fallen behind it.
    pub fn is_guard_awake(&self) -> bool {
        self.strategy.guard.is_awake()
    }
}

impl<P: Decompose + Project<Entropy> + Clone> Guarded<P> {
    fn shares(&self) -> Vec<(String, f64)> {
        let share = if self.hold.now.kept_by_guard().is_some() { 1.0 } else { self.guard_share() };
        vec![("guard".into(), share), (self.pilot.name(), 1.0 - share)]
    }

    /// Lowers the floor to what a `report` has shown, and lets the pilot learn from it.
    fn take_in(&mut self, report: &Report<'_>) {
        let now = self.floor.now.min(report.least_loss);
        self.floor.fall += self.floor.settled as f64 * (self.floor.now - now);
        self.floor.now = now;
        self.pilot.observe(report.known(self.shift).seen());
    }
}

impl<P: Decompose + Project<Entropy> + Clone> Movable<P> for Guarded<P> {
    fn moved(&self, polytope: P, to: &Move<'_>) -> Result<Self, Error> {
        let mut next = Self {
            domain: to.log.domain,
            shift: to.log.shift,
            guard: Guard::new(&polytope, to.log.domain, to.log.identity.options().step)?,
            pilot: self.pilot.remap(&polytope, to)?,
            floor: Floor { now: to.log.least_loss().min(0.0), ..self.floor },
            hold: self.hold.clone(),
            polytope,
            ..*self
        };
        for hold in next.hold.values_mut() {
            hold.renumber(to.renumbering);
        }
        next.restart(to.closed)?;
        Ok(next)
    }
}

impl<P: Decompose + Project<Entropy> + Clone> Strategy for Guarded<P> {
    fn polytope(&self) -> &dyn Polytope {
        &self.polytope
    }

    fn draw(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error> {
        self.draw_knowing(KnownCosts::default(), rng)
    }

    fn draw_knowing(&mut self, known: KnownCosts, rng: &mut dyn Rng) -> Result<Decision, Error> {
        let drawn = self.draw_concept(&known, rng)?;
        let mut decision = drawn.decision;
        decision.draw = (self.floor.now < 0.0).then(|| Box::new(Draw::Floor(self.floor.now)));
        if !known.is_empty() {
            decision.terms.get_or_insert_default().known = known;
        }
        if self.switching_cost > 0.0 {
            self.keep(&mut decision, drawn.favorite.is_none());
        }
        self.pilot.issue(decision.components(), drawn.favorite);
        Ok(decision)
    }

    fn withdraw(&mut self, decision: &Decision) -> f64 {
        self.pilot.withdraw(decision.components());
        let terms = decision.terms();
        if self.hold.undo(terms.draw) { 0.0 } else { terms.paid }
    }

    fn marginals(&self) -> Option<Cow<'_, [f64]>> {
        self.next_marginals().ok().map(Cow::Owned)
    }

    fn restart(&mut self, closed: &[usize]) -> Result<(), Error> {
        self.guard.restart(closed);
        self.pilot.forget_plans();
        self.floor = Floor { fall: 0.0, settled: 0, ..self.floor };
        self.earlier_rounds = 0;
        for hold in self.hold.values_mut() {
            hold.end();
        }
        Ok(())
    }

    fn learn_crossed(&mut self, report: &Report<'_>) -> Result<(), Error> {
        self.take_in(report);
        Ok(())
    }

    fn learn(&mut self, report: &Report<'_>) -> Result<(), Error> {
        let at_draw = match report.decision.draw.as_deref() {
            Some(&Draw::Floor(floor)) if (self.floor.now..0.0).contains(&floor) => floor,
            Some(Draw::Floor(_)) => return Err(Error::ForeignDecision),
            _ => 0.0,
        };
        self.guard.learn(&self.polytope, report, at_draw, self.hold.now.length() as f64)?;
        self.take_in(report);
        self.floor.fall += at_draw - self.floor.now;
        self.floor.settled += 1;
        Ok(())
    }

    fn guarantee(&self, _: u64) -> Guarantee {
        let width = self.domain.range.map_or(0.0, |range| self.domain.width(range));
        let for_each_component = self.floor.fall + self.earlier_rounds as f64 * width;
        let allowance = self.domain.most() * for_each_component;
        self.guard.guarantee().map(|bound| Bound { regret: bound.regret + allowance, ..bound })
    }

    fn delay_cost(&self) -> DelayCost {
        DelayCost::Included
    }

    fn status(&self) -> Option<Status> {
        Some(Status {
            shares: self.shares(),
            guard_awake: self.guard.is_awake(),
            regret: None,
            switching_cost: self.switching_cost,
        })
    }
}

#[derive(Serialize, Deserialize)]
struct Learned {
    pilot: PilotState,
    /// These two are None in a state of format 1.
    guard: Option<GuardState>,
    floor: Option<Floor>,
    #[serde(default)]
    hold: Undoable<Hold>,
    earlier_rounds: u64,
}

impl<P: Decompose + Project<Entropy> + Clone> Save for Guarded<P> {
    fn state(&self) -> Result<State, Error> {
        State::of(&Learned {
            pilot: self.pilot.state()?,
            guard: Some(self.guard.state()?),
            floor: Some(self.floor),
            hold: self.hold.clone(),
            earlier_rounds: self.earlier_rounds,
        })
    }

    fn load(&mut self, state: &State) -> Result<(), Error> {
        let Learned { pilot, guard, floor, hold, earlier_rounds } = state.read()?;
        let floor = floor.unwrap_or(self.floor);
        ensure_counts("the rounds", &[floor.settled, earlier_rounds])?;
        let may_be_negative = floor.now == 0.0 || !self.domain.has_cycles;
        ensure("the floor", floor.now <= 0.0 && may_be_negative && floor.fall >= 0.0)?;
        let fits = |hold: &Hold| hold.fits(self.domain.d, self.guard.closed());
        ensure("what is held", hold.values().all(fits))?;
        self.hold = hold;
        self.floor = floor;
        self.earlier_rounds = earlier_rounds;
        if let Some(guard) = guard {
            self.guard.load(&self.polytope, guard)?;
        }
        self.pilot.load(pilot, self.domain.d, self.shift)
    }
}
