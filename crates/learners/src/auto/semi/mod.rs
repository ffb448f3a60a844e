//! `auto` under semi-bandit feedback.

mod guard;
mod pilot;

use std::borrow::Cow;

use bregman::Entropy;
use decompose::Decompose;
use polytopes::{Polytope, Project};
use rand::Rng;
use serde::{Deserialize, Serialize};

use self::guard::{Guard, GuardState};
use self::pilot::{Pilot, PilotState, Plan};
use crate::decision::{Draw, Few};
use crate::forecast::KalmanBank;
use crate::options::Extra;
use crate::partial::{DelayCost, FeedbackLog, Observer, Report, Strategy};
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
        options.allow_only(&[Extra::Step, Extra::Clamp, Extra::Confidence])?;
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
        let share = self.guard.share();
        vec![("guard".into(), share), (self.pilot.name(), 1.0 - share)]
    }

    /// The pilot's chance of drawing each of its plans, and the plans.
    fn plans(&self) -> Result<(f64, &[Plan]), Error> {
        if self.guard.share() == 1.0 {
            return Ok((0.0, &[]));
        }
        let plans = self.pilot.plans(&self.polytope)?;
        Ok(((1.0 - self.guard.share()) / plans.len() as f64, plans))
    }

    /// For each of the `chosen` components, the chance that the pilot makes the decision and includes it.
    fn pilot_probabilities(&self, chosen: &[usize]) -> Result<Few<f64>, Error> {
        let (chance, plans) = self.plans()?;
        if let [only] = plans
            && only.concept == chosen
        {
            return Ok(chosen.iter().map(|_| chance).collect());
        }
        let mut marginals = vec![0.0; self.domain.d];
        add_plans(chance, plans, &mut marginals);
        Ok(chosen.iter().map(|&i| marginals[i]).collect())
    }
}

fn add_plans(chance: f64, plans: &[Plan], marginals: &mut [f64]) {
    for plan in plans {
        for &component in &plan.concept {
            marginals[component] += chance;
        }
    }
}

impl<P: Decompose + Project<Entropy> + Clone> Strategy for Guarded<P> {
    fn polytope(&self) -> &dyn Polytope {
        &self.polytope
    }

    fn draw(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error> {
        let (chosen, favorite) = match self.guard.draw(rng)? {
            Some(concept) => (concept, None),
            None => {
                let plan = self.pilot.draw(&self.polytope, rng)?;
                (plan.concept.clone(), Some(plan.favorite))
            }
        };
        let of_pilot = self.pilot_probabilities(&chosen)?;
        let share = self.guard.share();
        let mixed_with = |of_guard: &[f64]| {
            let mix = |(&i, pilot): (&usize, &f64)| pilot + share * of_guard.get(i).unwrap_or(&0.0);
            chosen.iter().zip(&of_pilot).map(mix).collect::<Few<f64>>()
        };
        let probabilities = mixed_with(&self.guard.marginals()?);
        // On cycles the guard's estimates count its flow, not the part that is played.
        let divisors = self.domain.has_cycles.then(|| mixed_with(self.guard.weights()).to_vec());
        let mut decision = Decision::drawn(chosen, probabilities)?;
        decision.divisors = divisors;
        decision.draw = (self.floor.now < 0.0).then(|| Box::new(Draw::Floor(self.floor.now)));
        self.pilot.issue(decision.components(), favorite);
        Ok(decision)
    }

    fn withdraw(&mut self, decision: &Decision) {
        self.pilot.withdraw(decision.components());
    }

    fn marginals(&self) -> Option<Cow<'_, [f64]>> {
        let share = self.guard.share();
        let mut marginals: Vec<f64> =
            self.guard.marginals().ok()?.iter().map(|x| share * x).collect();
        marginals.resize(self.domain.d, 0.0);
        let (chance, plans) = self.plans().ok()?;
        add_plans(chance, plans, &mut marginals);
        Some(marginals.into())
    }

    fn learn(&mut self, report: &Report<'_>) -> Result<(), Error> {
        let Floor { now: before, fall, settled } = self.floor;
        let at_draw = match report.decision.draw.as_deref() {
            Some(&Draw::Floor(floor)) if (before..0.0).contains(&floor) => floor,
            Some(Draw::Floor(_)) => return Err(Error::ForeignDecision),
            _ => 0.0,
        };
        self.guard.learn(&self.polytope, report, at_draw)?;
        let now = before.min(report.least_loss);
        let fall = fall + settled as f64 * (before - now) + (at_draw - now);
        self.floor = Floor { now, fall, settled: settled + 1 };
        self.pilot.observe(report.known(self.shift).seen());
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
        Some(Status { shares: self.shares(), guard_awake: self.guard.is_awake(), regret: None })
    }
}

#[derive(Serialize, Deserialize)]
struct Learned {
    pilot: PilotState,
    /// These two are None in a state of format 1.
    guard: Option<GuardState>,
    floor: Option<Floor>,
    earlier_rounds: u64,
}

impl<P: Decompose + Project<Entropy> + Clone> Save for Guarded<P> {
    fn state(&self) -> Result<State, Error> {
        State::of(&Learned {
            pilot: self.pilot.state()?,
            guard: Some(self.guard.state()?),
            floor: Some(self.floor),
            earlier_rounds: self.earlier_rounds,
        })
    }

    fn load(&mut self, state: &State) -> Result<(), Error> {
        let Learned { pilot, guard, floor, earlier_rounds } = state.read()?;
        let floor = floor.unwrap_or(self.floor);
        ensure_counts("the rounds", &[floor.settled, earlier_rounds])?;
        let may_be_negative = floor.now == 0.0 || !self.domain.has_cycles;
        ensure("the floor", floor.now <= 0.0 && may_be_negative && floor.fall >= 0.0)?;
        self.floor = floor;
        self.earlier_rounds = earlier_rounds;
        if let Some(guard) = guard {
            self.guard.load(&self.polytope, guard)?;
        }
        self.pilot.load(pilot, self.domain.d, self.shift)
    }
}
