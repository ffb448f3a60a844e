use std::borrow::Cow;

use bregman::lanes::{prelude::*, splat, sweep};
use bregman::vectorized;
use polytopes::{Polytope, checked_argmin};
use rand::Rng;

use crate::error::require;
use crate::learner::{forward_learner, stage_and_commit};
use crate::options::check_losses;
use crate::save::Identity;
use crate::{Archive, Decision, Error, FullInformation, Guarantee, Learner, Save, Staged};

/// One concept that is played for certain, and the one that is to replace it.
#[derive(Clone, Debug)]
pub(crate) struct Choice {
    concept: Vec<usize>,
    staged: Option<Vec<usize>>,
    d: usize,
}

impl Choice {
    pub(crate) fn cheapest(polytope: &impl Polytope, cost: &[f64]) -> Result<Self, Error> {
        Ok(Self { concept: checked_argmin(polytope, cost)?, staged: None, d: cost.len() })
    }

    pub(crate) fn stage(&mut self, polytope: &impl Polytope, cost: &[f64]) -> Result<(), Error> {
        self.staged = Some(checked_argmin(polytope, cost)?);
        Ok(())
    }

    /// Moves to the staged concept, if there is one.
    pub(crate) fn commit(&mut self) -> bool {
        self.staged.take().map(|staged| self.concept = staged).is_some()
    }
}

impl Learner for Choice {
    fn decide(&mut self, _: &mut dyn Rng) -> Result<Decision, Error> {
        Decision::drawn(self.concept.clone(), |_| 1.0)
    }

    fn marginals(&self) -> Option<Cow<'_, [f64]>> {
        let mut marginals = vec![0.0; self.d];
        self.concept.iter().for_each(|&i| marginals[i] = 1.0);
        Some(marginals.into())
    }

    fn guarantee(&self) -> Guarantee {
        Guarantee::Unproved("following the leader can lose in every round")
    }

    fn expected_loss(&self, losses: &[f64]) -> Option<f64> {
        (losses.len() == self.d).then(|| self.concept.iter().fold(0.0, |sum, &i| sum + losses[i]))
    }

    fn add_marginals(&self, share: f64, sum: &mut [f64]) {
        let d = sum.len();
        self.concept.iter().filter(|&&i| i < d).for_each(|&i| sum[i] += share);
    }
}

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
    pub(crate) polytope: P,
    pub(crate) discount: f64,
    identity: Identity,
    totals: Vec<f64>,
    staged: Vec<f64>,
    choice: Choice,
}

impl<P: Polytope> Leader<P> {
    /// A leader that has seen nothing.
    pub fn new(polytope: P) -> Result<Self, Error> {
        Self::discounted(polytope, 1.0)
    }

    /// The leader of a moving average: each round, the totals are multiplied by `discount`, from 0
    /// to 1, before the new losses are added.
    pub fn discounted(polytope: P, discount: f64) -> Result<Self, Error> {
        require((0.0..=1.0).contains(&discount), "the discount", discount, "between 0 and 1")?;
        let identity =
            Identity::new("leader", polytope.fingerprint()?, format_args!("discount {discount:?}"));
        let [totals, staged] = [(); 2].map(|()| vec![0.0; polytope.dimension()]);
        Ok(Self {
            choice: Choice::cheapest(&polytope, &totals)?,
            polytope,
            discount,
            identity,
            totals,
            staged,
        })
    }
}

impl<P: Polytope> Learner for Leader<P> {
    forward_learner!(self => self.choice, self.choice);
}

impl<P: Polytope> Staged for Leader<P> {
    fn stage(&mut self, losses: &[f64], _: Option<&[f64]>) -> Result<(), Error> {
        self.choice.staged = None;
        let (d, discount) = (self.totals.len(), self.discount);
        let (reads, hull) = ([&self.totals, losses], self.polytope.is_hull());
        let finite = vectorized!(simd => {
            let mut zeros = splat(simd, 0.0);
            sweep(simd, reads, [&mut self.staged], #[inline(always)] |[total, loss], [next], _| {
                *next = total * discount + loss;
                zeros += *next * 0.0;
            });
            zeros.reduce_sum() == 0.0
        });
        // Finite totals vouch for the losses, which spares each of an ensemble's leaders a pass.
        if !(finite && hull && losses.len() == d) {
            check_losses(losses, d, hull, None)?;
            finite.then_some(()).ok_or(Error::Overflow)?;
        }
        self.choice.stage(&self.polytope, &self.staged)
    }

    fn commit(&mut self) {
        if self.choice.commit() {
            std::mem::swap(&mut self.totals, &mut self.staged);
        }
    }

    fn fingerprint(&self) -> u64 {
        self.identity.structure
    }
}

impl<P: Polytope> FullInformation for Leader<P> {
    fn update(&mut self, losses: &[f64]) -> Result<(), Error> {
        stage_and_commit(self, losses)
    }
}

impl<P: Polytope> Save for Leader<P> {
    fn exchange(&mut self, archive: &mut Archive) -> Result<(), Error> {
        self.identity.exchange(archive)?;
        archive.floats("totals", &mut self.totals)?;
        if archive.is_loading() {
            self.choice = Choice::cheapest(&self.polytope, &self.totals)?;
        }
        Ok(())
    }
}
