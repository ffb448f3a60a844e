use std::borrow::Cow;

use bounds::bandit;
use bregman::vector::dot;
use bregman::{Entropy, Tsallis};
use decompose::Decompose;
use polytopes::Project;
use rand::Rng;

use super::Ensemble;
use crate::estimators::{Estimator, ImportanceWeights};
use crate::learner::forward_learner;
use crate::partial::{Core, Guesser, Intake, Memory};
use crate::tuner::Rule;
use crate::{
    Archive, Bound, Decision, Error, Guarantee, Learner, Options, Refused, Save, SemiBandit, Staged,
};

/// The least share of the decisions that the guard makes. They are all the exploring that is forced.
const FLOOR: f64 = 0.02;
/// The weighing's step, as a part of AdaHedge's. The members' losses are estimates with heavy tails,
/// and at the full step one unlucky draw can rule a good member out.
const PACE: f64 = 0.25;
/// Averages for costs that are noisy, and fading memories for costs that drift while unseen. The
/// first one's guesses also take the variance out of the members' estimated losses.
const MEMORIES: [Memory; 7] = [
    Memory::Average(0.3),
    Memory::Average(1.0),
    Memory::Average(0.05),
    Memory::Average(0.0),
    Memory::Fading(20.0),
    Memory::Fading(100.0),
    Memory::Fading(500.0),
];
const MEMBERS: usize = 1 + MEMORIES.len();

/// The learner to start with under semi-bandit feedback. It needs only the losses' range.
///
/// It is an [`Ensemble`] of a *guard* and seven leaders that guess each component's loss from when it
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
#[derive(Clone, Debug)]
pub struct SemiBanditAuto<P> {
    ensemble: Ensemble<Member<P>>,
    intake: Intake,
    zeros: Vec<f64>,
}

#[derive(Clone, Debug)]
enum Member<P> {
    Tsallis(Core<Tsallis, P>),
    Exp3(Core<Entropy, P>),
    Leader(Guesser<P>),
}

/// Evaluates `$guard` or `$leader`, whichever fits the member.
macro_rules! by_role {
    ($member:expr, $core:pat => $guard:expr, $guesser:pat => $leader:expr) => {
        match $member {
            Member::Tsallis($core) => $guard,
            Member::Exp3($core) => $guard,
            Member::Leader($guesser) => $leader,
        }
    };
}

impl<P: Decompose + Project<Tsallis> + Project<Entropy>> Learner for Member<P> {
    forward_learner!(self =>
        by_role!(self, core => core as &mut dyn Learner, guesser => &mut guesser.choice),
        by_role!(self, core => core as &dyn Learner, guesser => &guesser.choice)
    );
}

impl<P: Decompose + Project<Tsallis> + Project<Entropy>> Save for Member<P> {
    fn exchange(&mut self, archive: &mut Archive) -> Result<(), Error> {
        by_role!(self, core => core.exchange(archive), guesser => guesser.exchange(archive))
    }
}

impl<P: Decompose + Project<Tsallis> + Project<Entropy> + Clone> SemiBanditAuto<P> {
    /// With the range, and any step, that the `options` give.
    pub fn new(polytope: P, options: Options) -> Result<Self, Error> {
        let intake = Intake::new("semi-bandit auto", &polytope, &options, &[])?;
        let mut members = vec![match polytope.is_hull() {
            true => Member::Tsallis(Core::new(
                Tsallis,
                polytope.clone(),
                &options,
                intake.scale,
                FLOOR,
            )?),
            false => {
                Member::Exp3(Core::new(Entropy, polytope.clone(), &options, intake.scale, FLOOR)?)
            }
        }];
        for memory in MEMORIES {
            members.push(Member::Leader(Guesser::new(polytope.clone(), memory)?));
        }
        let mut ensemble = Ensemble::with_floor(members, FLOOR)?;
        ensemble.hedge.tuner.rule =
            Rule::Gaps { radius: PACE * bounds::radius::m_sets(MEMBERS, 1)? };
        Ok(Self { ensemble, zeros: vec![0.0; intake.d], intake })
    }

    /// Each member's name, and its chance of making the next decision.
    pub fn shares(&self) -> Vec<(String, f64)> {
        let name = |member: &Member<P>| by_role!(member, _ => "guard".into(), guesser => guesser.memory.to_string());
        self.ensemble.members().iter().map(name).zip(self.ensemble.shares()).collect()
    }
}

impl<P: Decompose + Project<Tsallis> + Project<Entropy>> SemiBanditAuto<P> {
    /// Each member's estimated loss: its loss under the guesses at the draw, corrected by the errors of
    /// the guesses that were seen. That is unbiased, and steady where the guesses are good.
    fn member_losses(&self, decision: &Decision) -> Result<Vec<f64>, Error> {
        let (seen, probabilities) =
            (&self.intake.losses, decision.probabilities().ok_or(Error::ForeignDecision)?);
        let (guesses, notes) = decision.notes.split_at(seen.len());
        let errors: Vec<f64> =
            (0..seen.len()).map(|k| (seen[k] - guesses[k]) / probabilities[k]).collect();
        let mut losses: Vec<f64> =
            notes.chunks(1 + seen.len()).map(|note| note[0] + dot(&note[1..], &errors)).collect();
        // A rare draw can flatter a member without limit, which would void the weighing's bound.
        // Raising a loss is harmless, except the guard's.
        let hedge = &self.ensemble.hedge;
        let least = losses[0].min(dot(hedge.weights(), &losses) - hedge.tuner.next_step().recip());
        losses.iter_mut().for_each(|loss| *loss = loss.max(least));
        Ok(losses)
    }
}

impl<P: Decompose + Project<Tsallis> + Project<Entropy>> Learner for SemiBanditAuto<P> {
    fn decide(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error> {
        let mut decision = self.intake.stamp(self.ensemble.decide(rng)?);
        let (members, chosen) = (self.ensemble.members(), decision.components());
        let guesses = by_role!(&members[1], _ => &[][..], guesser => &guesser.guesses);
        let mut notes: Vec<f64> = chosen.iter().map(|&i| guesses[i]).collect();
        for member in members {
            notes.push(member.expected_loss(guesses).unwrap_or(f64::NAN));
            // Adding and taking away leaves exact zeros, and costs a leader only its own concept.
            member.add_marginals(1.0, &mut self.zeros);
            notes.extend(chosen.iter().map(|&i| self.zeros[i]));
            member.add_marginals(-1.0, &mut self.zeros);
        }
        if let Member::Exp3(guard) = &members[0] {
            // On cycles the guard's estimates count its flow, not the part that is played.
            let (flow, played) =
                (guard.flow().unwrap_or_default(), guard.marginals().unwrap_or_default());
            let (share, drawn) = (
                self.ensemble.shares()[0],
                chosen.iter().zip(decision.probabilities().unwrap_or_default()),
            );
            decision.divisors =
                Some(drawn.map(|(&i, p)| p + share * (flow[i] - played[i])).collect());
        }
        decision.notes = notes;
        Ok(decision)
    }

    fn marginals(&self) -> Option<Cow<'_, [f64]>> {
        self.ensemble.marginals()
    }

    fn guarantee(&self) -> Guarantee {
        let Intake { d, size, rounds, scale, .. } = self.intake;
        let weighing = bandit::weighing(d, size.most(), MEMBERS, FLOOR, PACE, rounds)
            .unwrap_or(f64::INFINITY)
            * scale;
        let guard = self.ensemble.members()[0].guarantee();
        self.intake.qualify(guard.map(|bound| Bound {
            regret: bound.regret + weighing,
            theorem: "semi-bandit auto",
            ..bound
        }))
    }
}

impl<P: Decompose + Project<Tsallis> + Project<Entropy>> SemiBandit for SemiBanditAuto<P> {
    fn observe(&mut self, decision: Decision, losses: &[f64]) -> Result<(), Refused> {
        decision.settle(|decision| {
            let (chosen, mut estimate) = (decision.components(), Vec::new());
            self.intake.read(decision, chosen.len() + MEMBERS * (1 + chosen.len()), losses)?;
            ImportanceWeights::default().estimate(decision, &self.intake.losses, &mut estimate)?;
            let member_losses = self.member_losses(decision)?;
            let Ensemble { members, hedge, .. } = &mut self.ensemble;
            hedge.stage(&member_losses, None).or(Err(Error::Overflow))?;
            for member in members.iter_mut() {
                by_role!(member, core => core.stage(&estimate), guesser => guesser.stage(chosen, &self.intake.losses))?;
            }
            members.iter_mut().for_each(|member| by_role!(member, core => core.commit(), guesser => guesser.commit()));
            hedge.commit();
            self.intake.record(decision);
            Ok(())
        })
    }

    fn fail(&mut self, decision: Decision) -> Result<(), Refused> {
        let worst = self.intake.worst(&decision);
        self.observe(decision, &worst)
    }
}

impl<P: Decompose + Project<Tsallis> + Project<Entropy>> Save for SemiBanditAuto<P> {
    fn exchange(&mut self, archive: &mut Archive) -> Result<(), Error> {
        self.intake.exchange(archive)?;
        self.ensemble.exchange(archive)
    }
}
