use std::borrow::Cow;
use std::sync::Arc;

use bregman::{Entropy, Euclidean, Separable};
use decompose::Decompose;
use polytopes::Project;
use rand::Rng;

use super::Ensemble;
use crate::learner::{forward_learner, forward_staged, stage_and_commit};
use crate::{
    Archive, Decision, Error, FullInformation, Guarantee, Leader, Learner, MirrorDescent, Options,
    Save, Staged,
};
use crate::{component_hedge, gradient_descent};

/// The leaders' memories, 1/(1 − discount), are 1, 2, 4, 16, 64, 256 rounds and all time. Any moving
/// average is within a factor of 2 of one, up to the longest.
const DISCOUNTS: [f64; 7] = [0.0, 0.5, 0.75, 0.9375, 0.984375, 0.99609375, 1.0];

/// The learner to start with under full information. It has nothing to tune, does about as well as
/// the best moving average, and is still covered by a theorem.
///
/// It is an [`Ensemble`] of a *guard*, self-tuning Component Hedge, and seven leaders of moving
/// averages. The guard carries the guarantee, and the leaders win on data that drifts. A round costs
/// one projection and seven calls of the oracle.
///
/// It takes the losses that its guard takes. On losses in \[0, 1\] and concepts of m components, its
/// regret is at most √(BmT) + m√(T ln 8) + 4m, for the [radius](bounds::radius) B. docs/bounds.md has
/// the proof.
///
/// ```
/// use learners::prelude::*;
///
/// let mut learner = Auto::new(Simplex::new(2)?)?;
/// let mut loss = 0.0;
/// for round in 0..400 {
///     let losses = if round % 100 < 50 { [0.0, 1.0] } else { [1.0, 0.0] };
///     loss += learner.expected_loss(&losses).unwrap();
///     learner.update(&losses)?;
/// }
/// assert!(loss < 20.0); // either fixed choice loses 200
/// # Ok::<(), learners::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Auto<P, R = Entropy> {
    ensemble: Ensemble<Member<P, R>>,
}

impl<P: Decompose + Project<Entropy> + Clone> Auto<P> {
    /// With nothing set.
    pub fn new(polytope: P) -> Result<Self, Error> {
        Self::with_options(polytope, Options::default())
    }

    /// With a guard that has these options, such as a range to enforce or a prior.
    pub fn with_options(polytope: P, options: Options) -> Result<Self, Error> {
        Self::guarded_by(component_hedge(polytope.clone(), options)?, &polytope)
    }
}

impl<P: Decompose + Project<Euclidean> + Clone> Auto<P, Euclidean> {
    /// For a polytope that has only an oracle: the guard is gradient descent.
    pub fn by_oracle(polytope: P, options: Options) -> Result<Self, Error> {
        Self::guarded_by(gradient_descent(polytope.clone(), options)?, &polytope)
    }
}

impl<P: Decompose + Project<R> + Clone, R: Separable> Auto<P, R> {
    fn guarded_by(guard: MirrorDescent<R, P>, polytope: &P) -> Result<Self, Error> {
        if matches!(guard.guarantee(), Guarantee::Proved(bound) if bound.comparator == crate::Comparator::WithinPrior)
        {
            return Err(Error::Unsupported(
                "auto's leaders would ignore a prior of 0: leave those components out",
            ));
        }
        let start: Arc<[f64]> = guard.marginals().unwrap_or_default().into();
        let mut members = vec![Member::Guard(Box::new(guard))];
        for discount in DISCOUNTS {
            let leader = Box::new(Leader::discounted(polytope.clone(), discount)?);
            members.push(Member::Leader { leader, start: Some(start.clone()) });
        }
        Ok(Self { ensemble: Ensemble::new(members)? })
    }

    /// Each member's name, and its chance of making the next decision.
    pub fn shares(&self) -> Vec<(String, f64)> {
        let name = |member: &Member<P, R>| match member {
            Member::Guard(_) => "guard".into(),
            Member::Leader { leader, .. } if leader.discount == 1.0 => "mean".into(),
            Member::Leader { leader, .. } => {
                format!("average over {} rounds", 1.0 / (1.0 - leader.discount))
            }
        };
        self.ensemble.members().iter().map(name).zip(self.ensemble.shares()).collect()
    }
}

impl<P: Decompose + Project<R>, R: Separable> Learner for Auto<P, R> {
    forward_learner!(self => self.ensemble, self.ensemble);
}

impl<P: Decompose + Project<R>, R: Separable> Staged for Auto<P, R> {
    forward_staged!(self => self.ensemble);
}

impl<P: Decompose + Project<R>, R: Separable> FullInformation for Auto<P, R> {
    fn update(&mut self, losses: &[f64]) -> Result<(), Error> {
        stage_and_commit(self, losses)
    }
}

impl<P: Decompose + Project<R>, R: Separable> Save for Auto<P, R> {
    fn exchange(&mut self, archive: &mut Archive) -> Result<(), Error> {
        archive.expect("learner", "auto")?;
        self.ensemble.exchange(archive)?;
        if self.ensemble.hedge.tuner.rounds() > 0 {
            self.ensemble.members.iter_mut().for_each(Member::leave_start);
        }
        Ok(())
    }
}

#[derive(Clone, Debug)]
enum Member<P, R> {
    Guard(Box<MirrorDescent<R, P>>),
    /// Until it has seen a loss it plays the guard's start. Otherwise the order of the components
    /// would decide the first round, and with it the early shares.
    Leader {
        leader: Box<Leader<P>>,
        start: Option<Arc<[f64]>>,
    },
}

impl<P: Decompose + Project<R>, R: Separable> Member<P, R> {
    fn leave_start(&mut self) {
        if let Self::Leader { start, .. } = self {
            *start = None;
        }
    }

    fn learner(&self) -> &dyn Staged {
        match self {
            Self::Guard(guard) => &**guard,
            Self::Leader { leader, .. } => &**leader,
        }
    }

    fn learner_mut(&mut self) -> &mut dyn Staged {
        match self {
            Self::Guard(guard) => &mut **guard,
            Self::Leader { leader, .. } => &mut **leader,
        }
    }

    fn start(&self) -> Option<&[f64]> {
        if let Self::Leader { start, .. } = self { start.as_deref() } else { None }
    }
}

impl<P: Decompose + Project<R>, R: Separable> Learner for Member<P, R> {
    fn decide(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error> {
        match self {
            Self::Leader { leader, start: Some(start) } => {
                Decision::new(leader.polytope.sample(start, rng)?, start)
            }
            _ => self.learner_mut().decide(rng),
        }
    }

    fn marginals(&self) -> Option<Cow<'_, [f64]>> {
        self.start().map(Cow::Borrowed).or_else(|| self.learner().marginals())
    }

    fn guarantee(&self) -> Guarantee {
        self.learner().guarantee()
    }

    fn expected_loss(&self, losses: &[f64]) -> Option<f64> {
        let loss = self.learner().expected_loss(losses)?;
        Some(self.start().map_or(loss, |start| bregman::vector::dot(start, losses)))
    }

    fn add_marginals(&self, share: f64, sum: &mut [f64]) {
        match self.start() {
            Some(start) => bregman::vector::add_scaled(sum, share, start),
            None => self.learner().add_marginals(share, sum),
        }
    }
}

impl<P: Decompose + Project<R>, R: Separable> Staged for Member<P, R> {
    fn stage(&mut self, losses: &[f64], drawn: Option<&[f64]>) -> Result<(), Error> {
        self.learner_mut().stage(losses, drawn)
    }

    fn commit(&mut self) {
        self.learner_mut().commit();
        self.leave_start();
    }

    fn fingerprint(&self) -> u64 {
        self.learner().fingerprint()
    }
}

impl<P: Decompose + Project<R>, R: Separable> Save for Member<P, R> {
    fn exchange(&mut self, archive: &mut Archive) -> Result<(), Error> {
        match self {
            Self::Guard(guard) => guard.exchange(archive),
            Self::Leader { leader, .. } => leader.exchange(archive),
        }
    }
}
