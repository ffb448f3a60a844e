use std::borrow::Cow;

use polytopes::Polytope;
use rand::Rng;
use serde::{Deserialize, Serialize};

use crate::backlog::{Backlog, PlainUpdate};
use crate::change::{Arrival, Crossed, Renumbering, Stretches};
use crate::error::check_finite;
use crate::forecast::Follower;
use crate::save::{Identity, ensure};
use crate::snapshot::concept_loss;
use crate::{Decision, Error, Forecaster, FullInformation, Guarantee, Learner, LossDomain};
use crate::{MovingAverage, Options, Remap, Save, Seen, Snapshot, Staged, State};

pub(crate) const NO_GUARANTEE: Guarantee =
    Guarantee::Unproved("following the leader can lose in every round");

/// Follow the leader: play the concept with the least total loss so far.
///
/// It is a baseline with no guarantee, since losses that alternate make it wrong in every round. A
/// round costs one call of the oracle, which also breaks the ties.
///
/// ```
/// use learners::prelude::*;
///
/// let mut leader = Leader::new(Simplex::new(3)?)?;
/// leader.update(&[2.0, 1.0, 3.0])?;
/// assert_eq!(*leader.marginals().unwrap(), [0.0, 1.0, 0.0]);
/// # Ok::<(), learners::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Leader<P> {
    polytope: P,
    domain: LossDomain,
    identity: Identity,
    follower: Follower,
    /// The sum of each round's largest loss in size. No total is larger.
    size: f64,
    stretches: Stretches,
    /// It has no bound to qualify, but must know whether a decision is open when the components change.
    backlog: Backlog,
    staged: Option<Accepted>,
    staged_losses: Vec<f64>,
}

/// What checking a round's losses has found.
#[derive(Clone, Copy, Debug)]
struct Accepted {
    offset: f64,
    size: f64,
}

impl<P: Polytope> Leader<P> {
    /// A leader that has seen nothing.
    pub fn new(polytope: P) -> Result<Self, Error> {
        Self::discounted(polytope, 1.0)
    }

    /// The leader of a [`MovingAverage`]: each round, the totals are multiplied by `discount`, from 0
    /// to 1, before the new losses are added.
    pub fn discounted(polytope: P, discount: f64) -> Result<Self, Error> {
        let average = MovingAverage::new(polytope.dimension(), discount)?;
        Self::following(polytope, average, Options::default())
    }

    /// Plays the cheapest concept under the guesses of any `forecaster`. Of the `options`, it has only
    /// the range.
    pub fn following(
        polytope: P,
        forecaster: impl Into<Box<dyn Forecaster>>,
        options: Options,
    ) -> Result<Self, Error> {
        options.allow_only(&[])?;
        let follower = Follower::new(forecaster);
        follower.concept(&polytope)?;
        Ok(Self {
            domain: LossDomain::of(&polytope).with(&options)?,
            // What it learns does not depend on the range.
            identity: Identity::new("leader", polytope.fingerprint()?, &Options::default()),
            polytope,
            follower,
            size: 0.0,
            stretches: Stretches::default(),
            backlog: Backlog::default(),
            staged: None,
            staged_losses: Vec::new(),
        })
    }

    fn concept(&self) -> Result<&[usize], Error> {
        self.follower.concept(&self.stretches.face(&self.polytope))
    }

    fn learn_crossed(&mut self, crossed: &Crossed) {
        self.follower.observe(crossed.seen());
    }

    fn accept(&self, losses: &[f64]) -> Result<Accepted, Error> {
        let summary = self.domain.check(&self.domain.filled(losses, self.closed())?)?;
        let size = self.size + summary.magnitude();
        check_finite(size * (4 * self.domain.d) as f64)?;
        Ok(Accepted { offset: self.domain.offset(summary), size })
    }
}

impl<P: Polytope> Learner for Leader<P> {
    fn decide(&mut self, _: &mut dyn Rng) -> Result<Decision, Error> {
        let mut decision = Decision::certain(self.concept()?);
        self.stretches.stamp_with_closed(&mut decision);
        self.backlog.record_draws(1);
        Ok(decision)
    }

    fn closed(&self) -> &[usize] {
        self.stretches.closed()
    }

    fn set_closed(&mut self, components: &[usize]) -> Result<(), Error> {
        if let Some(next) = self.stretches.closing(components, &self.polytope)? {
            self.stretches = next;
            self.follower.forget_concept();
            self.backlog.record_change();
        }
        Ok(())
    }

    fn withdraw(&mut self, _: Decision) {
        self.backlog.withdraw();
    }

    fn marginals(&self) -> Option<Cow<'_, [f64]>> {
        let mut marginals = vec![0.0; self.domain.d];
        self.snapshot().ok()?.add_marginals(1.0, &mut marginals);
        Some(marginals.into())
    }

    fn guarantee(&self) -> Guarantee {
        NO_GUARANTEE
    }

    fn expected_loss(&self, losses: &[f64]) -> Option<f64> {
        let concept = self.concept().ok()?;
        (losses.len() == self.domain.d).then(|| concept_loss(concept, losses, 0.0))
    }

    fn domain(&self) -> Option<LossDomain> {
        Some(self.domain)
    }
}

impl<P: Polytope> Staged for Leader<P> {
    fn stage(&mut self, losses: &[f64], _: Option<&Snapshot>) -> Result<(), Error> {
        self.staged = None;
        // An ensemble needs the concept, and should learn why there is none.
        self.concept()?;
        self.staged = Some(self.accept(losses)?);
        losses.clone_into(&mut self.staged_losses);
        Ok(())
    }

    fn commit(&mut self) {
        if let Some(Accepted { offset, size }) = self.staged.take() {
            let seen = Seen::all(&self.staged_losses).except(self.stretches.closed());
            self.follower.observe(seen.with_offset(offset));
            self.size = size;
        }
    }

    fn snapshot(&self) -> Result<Snapshot, Error> {
        Ok(Snapshot::Concept(self.concept()?.to_vec()))
    }

    fn fingerprint(&self) -> u64 {
        self.identity.structure
    }

    fn update_late(&mut self, decision: &Decision, losses: &[f64]) -> Result<(), Error> {
        match self.stretches.arrival(decision, losses, self.domain, self.fingerprint())? {
            Arrival::InStretch(_) => self.learn(losses)?,
            Arrival::Crossed(crossed) => self.learn_crossed(&crossed),
        }
        self.backlog.record_settled(self.domain.most());
        Ok(())
    }
}

impl<P: Polytope> PlainUpdate for Leader<P> {
    fn loss_domain(&self) -> LossDomain {
        self.domain
    }

    fn backlog(&mut self) -> &mut Backlog {
        &mut self.backlog
    }

    fn position(&self) -> Option<Vec<f64>> {
        None
    }

    fn missing(&self) -> &[usize] {
        self.stretches.closed()
    }

    fn learn(&mut self, losses: &[f64]) -> Result<(), Error> {
        let Accepted { offset, size } = self.accept(losses)?;
        self.follower
            .observe(Seen::all(losses).except(self.stretches.closed()).with_offset(offset));
        self.size = size;
        Ok(())
    }

    fn learn_stale(&mut self, losses: &[f64]) -> Result<(), Error> {
        self.learn_crossed(&self.stretches.stale(losses, self.domain)?);
        Ok(())
    }
}

impl<P: Polytope> FullInformation for Leader<P> {
    fn update(&mut self, losses: &[f64]) -> Result<(), Error> {
        self.plain_update(losses)
    }

    fn as_staged(&mut self) -> Option<&mut dyn Staged> {
        Some(self)
    }
}

impl<P: Polytope> Remap<P> for Leader<P> {
    fn remap(&self, structure: P, old: &[Option<usize>]) -> Result<Self, Error> {
        let renumbering = Renumbering::new(old, self.domain.d, structure.dimension())?;
        let has_open = self.backlog.open_decisions() > 0;
        let mut backlog = self.backlog;
        backlog.record_change();
        Ok(Self {
            stretches: self.stretches.remapped(
                self.fingerprint(),
                has_open,
                &renumbering,
                &structure,
            )?,
            domain: self.domain.on(&structure),
            identity: self.identity.on(structure.fingerprint()?),
            follower: self.follower.remap(&structure, old)?,
            polytope: structure,
            backlog,
            staged: None,
            staged_losses: Vec::new(),
            ..*self
        })
    }
}

#[derive(Serialize, Deserialize)]
struct Learned {
    forecaster: State,
    size: f64,
    #[serde(default)]
    stretches: Stretches,
    #[serde(default)]
    backlog: Backlog,
}

impl<P: Polytope> Save for Leader<P> {
    fn state(&self) -> Result<State, Error> {
        self.identity.label(&Learned {
            forecaster: self.follower.state()?,
            size: self.size,
            stretches: self.stretches.clone(),
            backlog: self.backlog,
        })
    }

    fn load(&mut self, state: &State) -> Result<(), Error> {
        let Learned { forecaster, size, stretches, backlog } = self.identity.open(state)?;
        ensure("the losses' size", size >= 0.0)?;
        self.size = size;
        self.stretches = stretches.checked(&self.polytope)?;
        self.backlog = backlog.checked()?;
        self.follower.load(&forecaster)
    }
}
