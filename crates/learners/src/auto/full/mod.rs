//! `auto` under full information: the pilot, the watch and the guard together.

mod saving;

use std::borrow::Cow;

use bregman::{Entropy, Euclidean, Separable};
use decompose::Decompose;
use polytopes::{Project, checked_argmin};
use rand::{Rng, RngExt};

use super::pilot::{Pilot, PilotRound};
use super::watch::{Duel, Score, Watch};
use crate::backlog::{Backlog, PlainUpdate};
use crate::options::Extra;
use crate::save::Identity;
use crate::snapshot::shifted_dot;
use crate::{Bound, Comparator, Decision, Error, Forecaster, FullInformation, Guarantee, Kind};
use crate::{Learner, LossDomain, MirrorDescent, Options, Part, Snapshot, Staged};
use crate::{Status, Step, component_hedge, gradient_descent};

type Guard<R, P> = Box<MirrorDescent<R, P>>;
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
    guard: Option<Guard<R, P>>,
    build_guard: GuardBuilder<R, P>,
    guard_options: Options,
    backlog: Backlog,
    /// The bound on the rounds that were played in format 1, whose regret is not known.
    earlier_bound: Option<f64>,
    staged: Option<StagedRound<R, P>>,
    staged_losses: Vec<f64>,
}

#[derive(Clone, Debug)]
struct StagedRound<R, P> {
    pilot: PilotRound,
    watch: Watch,
    /// Whether the guard has staged this round too.
    guard_learns: bool,
    new_guard: Option<Guard<R, P>>,
}

impl<P: Decompose + Project<Entropy> + Clone> Auto<P> {
    /// With nothing set.
    pub fn new(polytope: P) -> Result<Self, Error> {
        Self::with_options(polytope, Options::default())
    }

    /// With a range to enforce, a prior for the first round and the guard, or the guard's step. A guard
    /// that tracks never sleeps.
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
        options.allow_only(&[Extra::Step, Extra::ActiveForm, Extra::Prior, Extra::Tracking])?;
        let domain = LossDomain::of(&polytope).with(&options)?;

        // What the guard may refuse must be tried now, not when it wakes.
        polytope.check_available()?;
        let is_plain = options.step == Step::default()
            && options.form.is_none()
            && options.prior.is_none()
            && options.tracking.is_none();
        let guard = (!is_plain).then(|| build_guard(polytope.clone(), options.clone()));
        let guard = guard.transpose()?.map(Box::new);
        if let Some(Guarantee::Proved(bound)) = guard.as_ref().map(|guard| guard.guarantee())
            && bound.comparator == Comparator::WithinPrior
        {
            return Err(Error::Unsupported(
                "auto's pilot would ignore a prior of 0: leave those components out",
            ));
        }

        let start = match &guard {
            Some(guard) if options.prior.is_some() => guard.snapshot()?,
            // The order of the components should not decide the first round.
            _ if polytope.is_symmetric() => Snapshot::Uniform(domain.most() / domain.d as f64),
            _ => Snapshot::Concept(checked_argmin(&polytope, &vec![1.0; domain.d])?),
        };
        let watch = match options.tracking {
            Some(_) => Watch::sleepless(),
            None => Watch::new(bounds::adaptive::nats(domain.d, domain.size)),
        };
        let formless = Options { form: None, ..options.clone() };
        Ok(Self {
            identity: Identity::new("auto", polytope.fingerprint()?, &formless),
            pilot: Pilot::new(domain.d, start)?,
            guard: guard.filter(|_| watch.is_awake()),
            polytope,
            domain,
            watch,
            build_guard,
            guard_options: options,
            backlog: Backlog::default(),
            earlier_bound: None,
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
        for (name, share) in self.pilot.names().into_iter().zip(self.pilot.shares()) {
            shares.push((name, self.watch.pilot_share() * share));
        }
        shares
    }

    /// Whether the guard takes part in the decisions.
    pub fn is_guard_awake(&self) -> bool {
        self.watch.is_awake()
    }

    /// The exact expected regret so far against the best fixed concept. It is not known after updates
    /// that may have been late, or in a state that began in format 1.
    pub fn regret(&self) -> Option<f64> {
        let is_known = self.earlier_bound.is_none() && !self.backlog.looks_late();
        is_known.then_some(self.watch.regret())
    }

    fn new_guard(&self) -> Result<Guard<R, P>, Error> {
        Ok(Box::new((self.build_guard)(self.polytope.clone(), self.guard_options.clone())?))
    }

    fn stage_round(
        &mut self,
        losses: &[f64],
        drawn: Option<&Snapshot>,
    ) -> Result<StagedRound<R, P>, Error> {
        let summary = self.domain.check(losses)?;
        let offset = self.domain.offset(summary);
        drawn.map_or(Ok(()), |drawn| drawn.check(self.domain.d))?;
        // A snapshot has the pilot, and then the guard if that was awake.
        let (drawn_pilot, drawn_duel) = match drawn {
            Some(Snapshot::Mixture(parts)) => match &parts[..] {
                [pilot] => (Some(&pilot.snapshot), None),
                [pilot, guard] => (Some(&pilot.snapshot), Some((pilot.share, guard))),
                _ => return Err(Error::ForeignDecision),
            },
            whole => (whole, None),
        };
        let pilot = self.pilot.stage(&self.polytope, losses, summary, offset, drawn_pilot)?;

        let mut score =
            Score { excess: pilot.excess, rise_of_best: pilot.rise_of_best, duel: None };
        let duel_with = |loss: f64| Duel { guard: loss - pilot.least_loss, pilot: pilot.excess };
        if let Some((pilot_share, guard)) = drawn_duel {
            let duel = duel_with(guard.snapshot.loss(losses, offset));
            score.excess = guard.share * duel.guard + pilot_share * duel.pilot;
            score.duel = Some(duel);
        } else if let (None, Some(guard)) = (drawn, &self.guard) {
            let marginals = guard.marginals().ok_or(Error::NoProbabilities)?;
            let duel = duel_with(shifted_dot(&marginals, losses, offset));
            score.excess = self.watch.mean(duel);
            score.duel = Some(duel);
        }

        let watch = self.watch.after(score)?;
        let mut round = StagedRound { pilot, watch, guard_learns: false, new_guard: None };
        match &mut self.guard {
            None if round.watch.is_awake() => round.new_guard = Some(self.new_guard()?),
            Some(guard) if round.watch.is_awake() && score.duel.is_some() => {
                guard.stage(losses, drawn_duel.map(|(_, part)| &part.snapshot))?;
                round.guard_learns = true;
            }
            _ => {}
        }
        Ok(round)
    }

    fn commit_round(&mut self, round: StagedRound<R, P>, losses: &[f64]) {
        match &mut self.guard {
            Some(guard) if round.guard_learns => guard.commit(),
            Some(_) if round.watch.is_awake() => {}
            _ => self.guard = round.new_guard,
        }
        self.watch = round.watch;
        self.pilot.commit(round.pilot, losses);
    }
}

impl<P: Decompose + Project<R> + Clone, R: Separable> Learner for Auto<P, R> {
    fn decide(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error> {
        let guard_share = self.watch.guard_share();
        let chosen = match &mut self.guard {
            Some(guard) if rng.random::<f64>() < guard_share => {
                Decision::taken_over(guard, rng)?.components().to_vec()
            }
            _ => self.pilot.draw(&self.polytope, rng)?,
        };
        let mut probabilities = self.pilot.probabilities(&self.polytope, &chosen)?;
        if let Some(guard) = &self.guard {
            let marginals = guard.marginals().ok_or(Error::NoProbabilities)?;
            for (probability, &i) in probabilities.iter_mut().zip(&chosen) {
                *probability = self.watch.mean(Duel { guard: marginals[i], pilot: *probability });
            }
        }
        let decision = Decision::drawn(chosen, probabilities)?;
        self.backlog.record_draws(1);
        Ok(decision)
    }

    fn marginals(&self) -> Option<Cow<'_, [f64]>> {
        let mut marginals = vec![0.0; self.domain.d];
        self.snapshot().ok()?.add_marginals(1.0, &mut marginals);
        Some(marginals.into())
    }

    fn guarantee(&self) -> Guarantee {
        let of_guard = match &self.guard {
            Some(guard) => guard.guarantee(),
            None => Guarantee::proved(0.0, Kind::EverySequence, ""),
        };
        self.backlog.qualify(of_guard.map(|bound| Bound {
            regret: self.earlier_bound.unwrap_or(0.0) + self.watch.bound(bound.regret),
            theorem: "watch and guard",
            ..bound
        }))
    }

    fn expected_loss(&self, losses: &[f64]) -> Option<f64> {
        if losses.len() != self.domain.d {
            return None;
        }
        let pilot = self.pilot.expected_loss(&self.polytope, losses).ok()?;
        match &self.guard {
            Some(guard) => {
                Some(self.watch.mean(Duel { guard: guard.expected_loss(losses)?, pilot }))
            }
            None => Some(pilot),
        }
    }

    fn withdraw(&mut self, _: Decision) {
        self.backlog.withdraw();
    }

    fn domain(&self) -> Option<LossDomain> {
        Some(self.domain)
    }

    fn status(&self) -> Option<Status> {
        let guard_awake = self.is_guard_awake();
        Some(Status { shares: self.shares(), guard_awake, regret: self.regret() })
    }
}

impl<P: Decompose + Project<R> + Clone, R: Separable> Staged for Auto<P, R> {
    fn stage(&mut self, losses: &[f64], drawn: Option<&Snapshot>) -> Result<(), Error> {
        self.staged = None;
        self.staged = Some(self.stage_round(losses, drawn)?);
        losses.clone_into(&mut self.staged_losses);
        Ok(())
    }

    fn commit(&mut self) {
        if let Some(round) = self.staged.take() {
            let losses = std::mem::take(&mut self.staged_losses);
            self.commit_round(round, &losses);
            self.staged_losses = losses;
        }
    }

    fn snapshot(&self) -> Result<Snapshot, Error> {
        let pilot = self.pilot.snapshot(&self.polytope)?;
        let mut parts = vec![Part { share: self.watch.pilot_share(), snapshot: pilot }];
        if let Some(guard) = &self.guard {
            parts.push(Part { share: self.watch.guard_share(), snapshot: guard.snapshot()? });
        }
        Ok(Snapshot::Mixture(parts))
    }

    fn fingerprint(&self) -> u64 {
        self.identity.structure
    }
}

impl<P: Decompose + Project<R> + Clone, R: Separable> PlainUpdate for Auto<P, R> {
    fn loss_domain(&self) -> LossDomain {
        self.domain
    }

    fn backlog(&mut self) -> &mut Backlog {
        &mut self.backlog
    }

    fn position(&self) -> Option<Vec<f64>> {
        self.marginals().map(Cow::into_owned)
    }

    fn learn(&mut self, losses: &[f64]) -> Result<(), Error> {
        self.staged = None;
        let round = self.stage_round(losses, None)?;
        self.commit_round(round, losses);
        Ok(())
    }
}

impl<P: Decompose + Project<R> + Clone, R: Separable> FullInformation for Auto<P, R> {
    fn update(&mut self, losses: &[f64]) -> Result<(), Error> {
        self.plain_update(losses)
    }
}
