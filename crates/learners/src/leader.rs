use std::borrow::Cow;

use bregman::vector::{Summary, add_scaled};
use polytopes::{Polytope, checked_argmin};
use rand::Rng;

use crate::options::check_losses;
use crate::{Decision, Error, FullInformation, Guarantee, Learner};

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
    totals: Vec<f64>,
    next_totals: Vec<f64>,
    concept: Vec<usize>,
    marginals: Vec<f64>,
}

impl<P: Polytope> Leader<P> {
    /// A leader that has seen nothing.
    pub fn new(polytope: P) -> Result<Self, Error> {
        let [totals, next_totals, marginals] = [(); 3].map(|()| vec![0.0; polytope.dimension()]);
        let mut leader = Self { polytope, totals, next_totals, concept: Vec::new(), marginals };
        leader.update(&leader.totals.clone())?;
        Ok(leader)
    }
}

impl<P: Polytope> Learner for Leader<P> {
    fn decide(&mut self, _: &mut dyn Rng) -> Result<Decision, Error> {
        Decision::new(self.concept.clone(), &self.marginals)
    }

    fn marginals(&self) -> Option<Cow<'_, [f64]>> {
        Some(Cow::Borrowed(&self.marginals))
    }

    fn guarantee(&self) -> Guarantee {
        Guarantee::Unproved("following the leader can lose in every round")
    }
}

impl<P: Polytope> FullInformation for Leader<P> {
    fn update(&mut self, losses: &[f64]) -> Result<(), Error> {
        let d = self.totals.len();
        check_losses(losses, d, self.polytope.is_hull(), None)?;
        self.next_totals.copy_from_slice(&self.totals);
        add_scaled(&mut self.next_totals, 1.0, losses);
        Summary::of_finite(&self.next_totals, d).or(Err(Error::Overflow))?;
        let concept = checked_argmin(&self.polytope, &self.next_totals)?;

        std::mem::swap(&mut self.totals, &mut self.next_totals);
        self.concept.iter().for_each(|&i| self.marginals[i] = 0.0);
        concept.iter().for_each(|&i| self.marginals[i] = 1.0);
        self.concept = concept;
        Ok(())
    }
}
