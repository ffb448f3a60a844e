//! `auto` under semi-bandit feedback.

use std::borrow::Cow;
use std::collections::BTreeMap;

use bounds::bandit;
use bregman::vector::{add_scaled, dot};
use bregman::{Entropy, Tsallis};
use decompose::{Decompose, draw};
use polytopes::{Polytope, Project};
use rand::Rng;
use serde::{Deserialize, Serialize};

use crate::ada_hedge::{AdaHedge, PerMember, Standings};
use crate::decision::Draw;
use crate::estimators::{Estimator, ImportanceWeights};
use crate::forecast::{Follower, Recall};
use crate::options::Extra;
use crate::partial::{EstimateDescent, FeedbackLog, Observer, Report, Strategy};
use crate::save::format_1;
use crate::{Bound, Decision, Error, Guarantee, LoadError, Options, Save, Seen, State, Status};

/// The least share of the decisions that the guard makes. They are all the exploring that is forced.
const FLOOR: f64 = 0.02;
/// The weighing's step, as a part of AdaHedge's. The members' losses are estimates with heavy tails,
/// and at the full step one unlucky draw can rule a good member out.
const PACE: f64 = 0.25;

/// The learner to start with under semi-bandit feedback. It needs only the losses' range.
///
/// It weighs a *guard* and seven leaders that guess each component's loss from when it
/// was seen. The guard is [`tsallis`](crate::tsallis), or [`exp3`](crate::exp3) on a graph with
/// cycles. It carries the guarantee, and always makes at least 2% of the decisions. A round costs
/// one projection and seven calls of the oracle.
///
/// Its expected regret is at most √50 times that of the guard alone, plus
/// [`bandit::weighing`], if feedback is never late. The constants are large. docs/bounds.md has the
/// proof.
///
/// ```
/// use learners::prelude::*;
///
/// let mut learner = SemiBanditAuto::new(Simplex::new(3)?, Options::default().range(0.0..=1000.0))?;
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
    guard: Guard<P>,
    /// The first one's guesses also take the variance out of the members' estimated losses.
    followers: Vec<Follower>,
    /// Over the guard, and then the followers.
    weighing: AdaHedge,
    scale: f64,
}

#[derive(Clone, Debug)]
enum Guard<P> {
    Tsallis(EstimateDescent<Tsallis, P>),
    Exp3(EstimateDescent<Entropy, P>),
}

macro_rules! either {
    ($guard:expr, $descent:ident => $call:expr) => {
        match $guard {
            Guard::Tsallis($descent) => $call,
            Guard::Exp3($descent) => $call,
        }
    };
}

/// What the members' losses are estimated from.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct MembersAtDraw {
    /// The guess of each chosen component's loss.
    pub(crate) guesses: Vec<f64>,
    pub(crate) members: Vec<MemberAtDraw>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct MemberAtDraw {
    /// Its loss under the guesses for all components.
    pub(crate) guessed_loss: f64,
    /// Its probability of each chosen component.
    pub(crate) probabilities: Vec<f64>,
}

impl<P: Decompose + Project<Tsallis> + Project<Entropy>> SemiBanditAuto<P> {
    /// With the range, and any step, that the `options` give.
    pub fn new(polytope: P, options: Options) -> Result<Self, Error> {
        options.allow_only(&[Extra::Step, Extra::Clamp, Extra::Confidence])?;
        let log = FeedbackLog::new("semi-bandit auto", &polytope, &options)?;
        let guard = match log.domain.has_cycles {
            true => Guard::Exp3(EstimateDescent::new(Entropy, polytope, &options, &log, FLOOR)?),
            false => {
                Guard::Tsallis(EstimateDescent::new(Tsallis, polytope, &options, &log, FLOOR)?)
            }
        };
        // Averages for costs that are noisy, and fading memories for costs that drift while unseen.
        let averages = [0.3, 1.0, 0.05, 0.0].map(|rate| Recall::average(log.domain.d, rate));
        let fading = [20.0, 100.0, 500.0].map(|rounds| Recall::fading(log.domain.d, rounds));
        let followers: Vec<_> = averages.into_iter().chain(fading).map(Follower::new).collect();
        let weighing = AdaHedge::at_pace(1 + followers.len(), PACE);
        Self::with(Guarded { guard, followers, weighing, scale: log.scale }, log, &options)
    }

    /// Each member's name and its chance of making the next decision, the guard's first.
    pub fn shares(&self) -> Vec<(String, f64)> {
        self.strategy.names().into_iter().zip(self.strategy.shares()).collect()
    }
}

impl<P: Decompose + Project<Tsallis> + Project<Entropy>> Guarded<P> {
    fn concepts(&self) -> &P {
        either!(&self.guard, descent => descent.polytope())
    }

    fn names(&self) -> Vec<String> {
        let followed = self.followers.iter().map(|follower| follower.forecaster().name());
        std::iter::once("guard".into()).chain(followed).collect()
    }

    fn shares(&self) -> PerMember {
        let mut shares: PerMember =
            self.weighing.shares().iter().map(|weight| (1.0 - FLOOR) * weight).collect();
        shares[0] += FLOOR;
        shares
    }

    /// Each member's marginals.
    fn members(&self) -> Result<Vec<Cow<'_, [f64]>>, Error> {
        let guard = either!(&self.guard, descent => descent.marginals());
        let mut members = vec![guard.ok_or(Error::NoProbabilities)?];
        for follower in &self.followers {
            let mut marginals = vec![0.0; self.concepts().dimension()];
            for &i in follower.concept(self.concepts())? {
                marginals[i] = 1.0;
            }
            members.push(marginals.into());
        }
        Ok(members)
    }

    fn mix(&self, members: &[Cow<'_, [f64]>]) -> Vec<f64> {
        let mut marginals = vec![0.0; self.concepts().dimension()];
        for (member, share) in members.iter().zip(self.shares()) {
            add_scaled(&mut marginals, share, member);
        }
        marginals
    }

    /// Each member's estimated loss: its loss under the guesses at the draw, corrected by the errors of
    /// the guesses that were seen. That is unbiased, and steady where the guesses are good.
    fn member_losses(&self, report: &Report<'_>, at: &MembersAtDraw) -> Result<PerMember, Error> {
        let count = report.losses.len();
        let fits = at.guesses.len() == count
            && at.members.len() == self.weighing.shares().len()
            && at.members.iter().all(|member| member.probabilities.len() == count);
        let probabilities = report.decision.probabilities().filter(|_| fits);
        let probabilities = probabilities.ok_or(Error::ForeignDecision)?;
        let error = |k: usize| (report.losses[k] - at.guesses[k]) / probabilities[k];
        let errors: Vec<f64> = (0..count).map(error).collect();
        let corrected =
            |member: &MemberAtDraw| member.guessed_loss + dot(&member.probabilities, &errors);
        let mut losses: PerMember = at.members.iter().map(corrected).collect();
        // A rare draw can flatter a member without limit, which would void the weighing's bound.
        // Raising a loss is harmless, except the guard's.
        let least = losses[0].min(self.weighing.mean(&losses) - self.weighing.temperature());
        for loss in &mut losses {
            crate::error::check_finite(*loss)?;
            *loss = loss.max(least);
        }
        Ok(losses)
    }
}

impl<P: Decompose + Project<Tsallis> + Project<Entropy>> Strategy for Guarded<P> {
    fn polytope(&self) -> &dyn Polytope {
        self.concepts()
    }

    fn draw(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error> {
        let shares = self.shares();
        let chosen = match draw(shares.iter().copied().zip(0..), rng).unwrap_or(0_usize) {
            0 => either!(&self.guard, descent => descent.draw(rng))?.components().to_vec(),
            member => self.followers[member - 1].concept(self.concepts())?.to_vec(),
        };
        let members = self.members()?;
        let marginals = self.mix(&members);
        let mut decision = Decision::new(chosen, &marginals)?;
        let chosen = decision.components();
        let on_chosen = |values: &[f64]| chosen.iter().map(|&i| values[i]).collect();
        let guesses = self.followers[0].forecaster().forecast()?;
        let at_draw = |member: &Cow<'_, [f64]>| MemberAtDraw {
            guessed_loss: dot(member, &guesses),
            probabilities: on_chosen(member),
        };
        let record = MembersAtDraw {
            guesses: on_chosen(&guesses),
            members: members.iter().map(at_draw).collect(),
        };
        if let Guard::Exp3(guard) = &self.guard {
            // On cycles the guard's estimates count its flow, not the part that is played.
            let divisor = |&i: &usize| marginals[i] + shares[0] * (guard.weight(i) - members[0][i]);
            decision.divisors = Some(chosen.iter().map(divisor).collect());
        }
        decision.draw = Some(Box::new(Draw::Members(record)));
        Ok(decision)
    }

    fn marginals(&self) -> Option<Cow<'_, [f64]>> {
        Some(self.mix(&self.members().ok()?).into())
    }

    fn learn(&mut self, report: &Report<'_>) -> Result<(), Error> {
        let Report { decision, losses, .. } = *report;
        let member_losses = match decision.draw.as_deref() {
            Some(Draw::Members(at_draw)) => self.member_losses(report, at_draw),
            Some(Draw::Format1(notes)) => {
                self.member_losses(report, &format_1::members_at_draw(notes, losses.len()))
            }
            _ => Err(Error::ForeignDecision),
        }?;
        let weighing = self.weighing.after(&member_losses, 0.0)?;
        let mut estimate = Vec::new();
        ImportanceWeights::default().estimate(decision, losses, &mut estimate)?;
        either!(&mut self.guard, descent => descent.learn(&estimate))?;
        self.weighing = weighing;
        for follower in &mut self.followers {
            follower.observe(Seen::some(decision.components(), losses));
        }
        Ok(())
    }

    fn guarantee(&self, rounds: u64) -> Guarantee {
        let d = self.concepts().dimension();
        let m = self.concepts().size().most();
        let members = self.weighing.shares().len();
        let weighing = bandit::weighing(d, m, members, FLOOR, PACE, rounds);
        let weighing = weighing.unwrap_or(f64::INFINITY) * self.scale;
        either!(&self.guard, descent => descent.guarantee()).map(|bound| Bound {
            regret: bound.regret + weighing,
            theorem: "semi-bandit auto",
            ..bound
        })
    }

    fn status(&self) -> Option<Status> {
        let shares = self.names().into_iter().zip(self.shares()).collect();
        Some(Status { shares, guard_awake: true, regret: None })
    }
}

#[derive(Serialize, Deserialize)]
struct Learned {
    members: BTreeMap<String, Member>,
    gaps: f64,
}

#[derive(Serialize, Deserialize)]
struct Member {
    lag: f64,
    state: State,
}

impl<P: Decompose + Project<Tsallis> + Project<Entropy>> Save for Guarded<P> {
    fn state(&self) -> Result<State, Error> {
        let Standings { lags, gaps } = self.weighing.standings();
        let mut states = vec![either!(&self.guard, descent => descent.state())?];
        for follower in &self.followers {
            states.push(follower.state()?);
        }
        let members = lags.into_iter().zip(states).map(|(lag, state)| Member { lag, state });
        State::of(&Learned { members: self.names().into_iter().zip(members).collect(), gaps })
    }

    fn load(&mut self, state: &State) -> Result<(), Error> {
        let Learned { members, gaps } = state.read()?;
        let names = self.names();
        let mut sorted_names: Vec<&String> = names.iter().collect();
        sorted_names.sort();
        LoadError::unless_same("members", &members.keys().collect(), &sorted_names)?;
        either!(&mut self.guard, descent => descent.load(&members[&names[0]].state))?;
        for (follower, name) in self.followers.iter_mut().zip(&names[1..]) {
            follower.load(&members[name].state)?;
        }
        let lags = names.iter().map(|name| members[name].lag).collect();
        self.weighing.load(Standings { lags, gaps })
    }
}
