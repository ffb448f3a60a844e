//! `auto` under full information: the pilot, the watch and the guard together.

mod change;
mod costs;
mod guard;
mod round;
mod saving;

use std::borrow::Cow;

use bregman::{Entropy, Euclidean, Separable};
use decompose::Decompose;
use polytopes::{Polytope, Project, checked_argmin};
use rand::{Rng, RngExt};

use self::costs::ExtraCosts;
use self::guard::Guard;
use self::round::StagedRound;
use super::pilot::Pilot;
use super::watch::{Duel, Watch};
use crate::backlog::{Backlog, PlainUpdate};
use crate::change::{EarlierBounds, KnownCosts, Stretches};
use crate::options::Extra;
use crate::save::Identity;
use crate::{Bound, Comparator, Decision, Error, Forecaster, FullInformation, Guarantee, Kind};
use crate::{Learner, LossDomain, MirrorDescent, Options, Snapshot, Staged};
use crate::{Status, Step, component_hedge, gradient_descent};

type GuardBuilder<R, P> = fn(P, Options) -> Result<MirrorDescent<R, P>, Error>;

/// The learner to start with under full information. It has nothing to tune, does about as well as
/// the best moving average, and is still covered by a theorem.
///
/// A *pilot* plays the cheapest concepts under four moving averages and any [`Forecaster`]s of yours,
/// and favors those that have done well lately. A *watch* holds the exact regret against a budget.
/// Only when that is spent does it build the *guard*, self-tuning Component Hedge, which then shares
/// the decisions. While the guard sleeps, a round costs four calls of the oracle and no projection.
///
/// It takes the losses that its guard takes. On losses in \[0, 1\] and concepts of m components, its
/// regret is at most [`bounds::adaptive::auto`], whatever the forecasters do. docs/bounds.md has the
/// proof.
///
/// ```
/// use learners::prelude::*;
///
/// let mut learner = Auto::new(Simplex::new(2)?)?;
/// for round in 0..400 {
///     learner.update(if round % 100 < 50 { &[0.0, 1.0] } else { &[1.0, 0.0] })?;
/// }
/// assert!(learner.regret().unwrap() < -180.0); // either fixed choice loses 200
/// assert!(!learner.is_guard_awake());
/// # Ok::<(), learners::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Auto<P, R = Entropy> {
    polytope: P,
    domain: LossDomain,
    identity: Identity,
    pilot: Pilot,
    watch: Watch,
    /// It exists just while the watch says that it is awake.
    guard: Option<Box<Guard<R, P>>>,
    build_guard: GuardBuilder<R, P>,
    guard_options: Options,
    backlog: Backlog,
    /// The bound on the rounds that were played in format 1, whose regret is not known.
    earlier_bound: Option<f64>,
    stretches: Stretches,
    earlier: EarlierBounds,
    /// The regret of the stretches that have ended, if it is known.
    earlier_regret: Option<f64>,
    costs: ExtraCosts,
    staged: Option<StagedRound<R, P>>,
    staged_losses: Vec<f64>,
}

impl<P: Decompose + Project<Entropy> + Clone> Auto<P> {
    /// With nothing set.
    pub fn new(polytope: P) -> Result<Self, Error> {
        Self::with_options(polytope, Options::default())
    }

    /// With a range to enforce, a prior for the first round and the guard, the guard's step, or a
    /// [switching cost](Options::switching_cost). A guard that tracks never sleeps.
    pub fn with_options(polytope: P, options: Options) -> Result<Self, Error> {
        Self::guarded_by(component_hedge, polytope, options)
    }
}

impl<P: Decompose + Project<Euclidean> + Clone> Auto<P, Euclidean> {
    /// For a polytope that has only an oracle: the guard is gradient descent.
    pub fn by_oracle(polytope: P, options: Options) -> Result<Self, Error> {
        Self::guarded_by(gradient_descent, polytope, options)
    }
}

impl<P: Decompose + Project<R> + Clone, R: Separable> Auto<P, R> {
    fn guarded_by(
        build_guard: GuardBuilder<R, P>,
        polytope: P,
        options: Options,
    ) -> Result<Self, Error> {
        options.allow_only(&[
            Extra::Step,
            Extra::ActiveForm,
            Extra::Prior,
            Extra::Tracking,
            Extra::SwitchingCost,
        ])?;
        let switching_cost = options.switching_cost;
        if switching_cost > 0.0 && options.tracking.is_some() {
            return Err(Error::Unsupported("tracking and a switching cost do not go together"));
        }
        let domain = LossDomain::of(&polytope).with(&options)?;

        // What the guard may refuse must be tried now, not when it wakes.
        polytope.check_available()?;
        let is_plain = options.step == Step::default()
            && options.form.is_none()
            && options.prior.is_none()
            && options.tracking.is_none();
        let guard_options = options.clone().switching_cost(0.0);
        let guard = (!is_plain).then(|| build_guard(polytope.clone(), guard_options.clone()));
        let guard = guard.transpose()?;
        if let Some(Guarantee::Proved(bound)) = guard.as_ref().map(|guard| guard.guarantee())
            && bound.comparator == Comparator::WithinPrior
        {
            return Err(Error::Unsupported(
                "auto's pilot would ignore a prior of 0: leave those components out",
            ));
        }

        let start = match &guard {
            Some(guard) if options.prior.is_some() => guard.snapshot()?,
            _ => default_start(&polytope)?,
        };
        let mut pilot = Pilot::new(domain.d, start)?;
        if switching_cost > 0.0 {
            pilot.add_longer_memories(domain.d)?;
        }
        let watch = match options.tracking {
            Some(_) => Watch::sleepless(),
            None => new_watch(domain, switching_cost),
        };
        Ok(Self {
            identity: Identity::new(
                "auto",
                polytope.fingerprint()?,
                &Options { form: None, ..options },
            ),
            pilot,
            guard: guard.filter(|_| watch.is_awake()).map(|descent| Guard::new(descent, &watch)),
            polytope,
            domain,
            watch,
            build_guard,
            guard_options,
            backlog: Backlog::default(),
            earlier_bound: None,
            stretches: Stretches::default(),
            earlier: EarlierBounds::default(),
            earlier_regret: Some(0.0),
            costs: ExtraCosts::new(switching_cost),
            staged: None,
            staged_losses: Vec::new(),
        })
    }

    /// Adds a `forecaster` to the pilot, level with the best member so far. The guarantee stays as it
    /// is, and a round costs one more call of the oracle.
    pub fn with_forecaster(
        mut self,
        forecaster: impl Into<Box<dyn Forecaster>>,
    ) -> Result<Self, Error> {
        self.staged = None;
        self.pilot.add(forecaster.into())?;
        Ok(self)
    }

    /// Each member's name and its chance of making the next decision, the guard's first.
    pub fn shares(&self) -> Vec<(String, f64)> {
        let mut shares = vec![("guard".into(), self.watch.guard_share())];
        let mut of_pilot = self.pilot.shares().to_vec();
        if self.costs.switching > 0.0
            && let Ok(members) = self.members_with_costs(&KnownCosts::default())
        {
            of_pilot = members.iter().map(|member| member.share).collect();
        }
        for (name, share) in self.pilot.names().into_iter().zip(of_pilot) {
            shares.push((name, self.watch.pilot_share() * share));
        }
        shares
    }

    /// Whether the guard takes part in the decisions.
    pub fn is_guard_awake(&self) -> bool {
        self.watch.is_awake()
    }

    /// The exact expected regret so far, against the comparator of its guarantee. With a switching cost it
    /// is that of the concepts drawn. It is not known after updates that may have been late, once a
    /// decision was open across a change of the components, or in a state that began in format 1.
    pub fn regret(&self) -> Option<f64> {
        let is_on_time = !self.backlog.looks_late() && !self.costs.is_muddled();
        self.regret_if_on_time().filter(|_| is_on_time)
    }

    fn regret_if_on_time(&self) -> Option<f64> {
        let regret = self.earlier_regret? + self.watch.regret();
        self.earlier_bound.is_none().then_some(regret)
    }

    /// A guard for the time from now on, by this `watch`.
    fn new_guard(&self, watch: &Watch) -> Result<Box<Guard<R, P>>, Error> {
        let mut descent = (self.build_guard)(self.polytope.clone(), self.guard_options.clone())?;
        descent.set_closed(self.stretches.closed())?;
        Ok(Guard::new(descent, watch))
    }

    fn stretch_guarantee(&self) -> Guarantee {
        let switching_cost = self.costs.switching;
        let of_guard = match &self.guard {
            _ if switching_cost > 0.0 => Guarantee::proved(0.0, Kind::Realized, ""),
            Some(guard) => guard.descent.guarantee(),
            None => Guarantee::proved(0.0, Kind::EverySequence, ""),
        };
        of_guard.map(|bound| Bound {
            regret: self.earlier_bound.unwrap_or(0.0) + self.watch.bound(bound.regret),
            theorem: "watch and guard",
            switching_cost,
            ..bound
        })
    }

    /// A draw without known or switching costs, in time that does not grow with d while the guard sleeps.
    fn draw_plainly(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error> {
        let open = self.stretches.face(&self.polytope);
        let guard_share = self.watch.guard_share();
        let chosen = match &mut self.guard {
            Some(guard) if rng.random::<f64>() < guard_share => guard.draw(rng)?,
            _ => self.pilot.draw(&open, rng)?,
        };
        let mut probabilities = self.pilot.probabilities(&open, &chosen)?;
        if let Some(guard) = &self.guard {
            let marginals = guard.descent.marginals().ok_or(Error::NoProbabilities)?;
            for (probability, &i) in probabilities.iter_mut().zip(&chosen) {
                *probability = self.watch.mean(Duel { guard: marginals[i], pilot: *probability });
            }
        }
        let mut decision = Decision::drawn(chosen, probabilities)?;
        self.issue(&mut decision);
        Ok(decision)
    }

    fn issue(&mut self, decision: &mut Decision) {
        decision.round = self.watch.rounds();
        self.stretches.stamp_with_closed(decision);
        self.backlog.record_draws(1);
    }
}

/// What the pilot plays while it has seen nothing. The order of the components should not decide that.
fn default_start(polytope: &impl Polytope) -> Result<Snapshot, Error> {
    let d = polytope.dimension();
    if polytope.is_symmetric() {
        return Ok(Snapshot::Uniform(polytope.size().most() as f64 / d as f64));
    }
    Ok(Snapshot::Concept(checked_argmin(polytope, &vec![1.0; d])?))
}

fn new_watch(domain: LossDomain, switching_cost: f64) -> Watch {
    Watch::new(bounds::adaptive::nats(domain.d, domain.size))
        .with_switching(switching_cost * domain.most())
}

impl<P: Decompose + Project<R> + Clone, R: Separable> Learner for Auto<P, R> {
    fn decide(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error> {
        match self.costs.switching > 0.0 {
            true => self.draw_with_costs(KnownCosts::default(), rng),
            false => self.draw_plainly(rng),
        }
    }

    fn decide_knowing(&mut self, known: &[f64], rng: &mut dyn Rng) -> Result<Decision, Error> {
        self.draw_with_costs(KnownCosts::new(known, self.domain, self.closed())?, rng)
    }

    fn closed(&self) -> &[usize] {
        self.stretches.closed()
    }

    fn set_closed(&mut self, components: &[usize]) -> Result<(), Error> {
        self.change_closed(components)
    }

    fn marginals(&self) -> Option<Cow<'_, [f64]>> {
        let mut marginals = vec![0.0; self.domain.d];
        self.snapshot().ok()?.add_marginals(1.0, &mut marginals);
        Some(marginals.into())
    }

    fn guarantee(&self) -> Guarantee {
        if self.costs.is_muddled() {
            return Guarantee::Unproved(
                "with known or switching costs, losses must come with their decision while several are open",
            );
        }
        self.backlog.qualify(self.earlier.add_to(self.stretch_guarantee()))
    }

    fn expected_loss(&self, losses: &[f64]) -> Option<f64> {
        if losses.len() != self.domain.d {
            return None;
        }
        if self.costs.switching > 0.0 {
            let losses = self.domain.filled(losses, self.closed()).ok()?;
            return Some(self.snapshot().ok()?.loss(&losses, 0.0));
        }
        let pilot = self.pilot.expected_loss(&self.stretches.face(&self.polytope), losses).ok()?;
        match &self.guard {
            Some(guard) => {
                Some(self.watch.mean(Duel { guard: guard.descent.expected_loss(losses)?, pilot }))
            }
            None => Some(pilot),
        }
    }

    fn withdraw(&mut self, decision: Decision) {
        self.backlog.withdraw();
        if let Some(saved) = self.costs.withdraw(&decision) {
            self.earlier.charge(saved);
            self.earlier_regret = None;
        }
    }

    fn domain(&self) -> Option<LossDomain> {
        Some(self.domain)
    }

    fn status(&self) -> Option<Status> {
        Some(Status {
            shares: self.shares(),
            guard_awake: self.is_guard_awake(),
            regret: self.regret(),
            switching_cost: self.costs.switching,
        })
    }
}

impl<P: Decompose + Project<R> + Clone, R: Separable> FullInformation for Auto<P, R> {
    fn update(&mut self, losses: &[f64]) -> Result<(), Error> {
        self.plain_update(losses)
    }

    fn as_staged(&mut self) -> Option<&mut dyn Staged> {
        Some(self)
    }
}
