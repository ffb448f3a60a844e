use std::borrow::Cow;

use bounds::{Tradeoff, bandit};
use bregman::{Family, Separable};
use decompose::Decompose;
use polytopes::{Project, Size};
use rand::Rng;

use super::arms::Arms;
use crate::descent::{Geometry, Iterate, dual_prior};
use crate::tuner::{Rule, Tuner, check_finite};
use crate::{
    Archive, Bound, Comparator, Decision, Error, Form, Guarantee, Kind, Learner, Options, Save,
};

/// Lazy mirror descent on estimated losses, which are sparse and never negative.
#[derive(Clone, Debug)]
pub(crate) struct Core<R, P> {
    engine: Engine<R, P>,
    tuner: Tuner,
    tradeoff: Tradeoff,
    comparator: Comparator,
    d: usize,
    scale: f64,
}

#[derive(Clone, Debug)]
enum Engine<R, P> {
    Dense(Box<Iterate<R, P>>),
    /// Entropy on one component at a time needs no pass over all of them. The change is the staged one.
    Arms(Arms, (usize, f64)),
}

impl<R: Separable, P: Project<R> + Decompose> Core<R, P> {
    /// For losses from 0 to `scale`, and a learner that makes at least this `share` of the decisions.
    pub(crate) fn new(
        regularizer: R,
        polytope: P,
        options: &Options,
        scale: f64,
        share: f64,
    ) -> Result<Self, Error> {
        if R::FAMILY == Family::Tsallis && !polytope.is_hull() {
            return Err(Error::Unsupported(
                "Tsallis is unbounded on a graph with cycles: use exp3",
            ));
        }
        let (d, size) = (polytope.dimension(), polytope.size());
        let prior = dual_prior(&regularizer, &polytope, options.prior.as_deref())?;
        let iterate = Iterate::new(regularizer, polytope, Form::Lazy, prior)?;
        let Geometry { radius, comparator, .. } = Geometry::of(&iterate)?;
        let radius = radius.ok_or(Error::Overflow)?;
        let alone = match R::FAMILY {
            Family::Tsallis => bandit::tsallis(radius, d, size.most())?,
            _ => bandit::exp3(radius, d)?,
        };
        let tradeoff = Tradeoff::new(radius, alone.stability() / share)?;
        let arms = R::FAMILY == Family::Entropy && size == Size::Exactly(1);
        let tuner = Tuner::new(match Rule::scheduled(options.step, Ok((tradeoff, scale)))? {
            // Each change of step costs a pass over the arms.
            Rule::Anytime { .. } if arms => Rule::Stages { tradeoff, scale, first: d as u64 },
            rule => rule,
        })?;
        let engine = match arms {
            true => Engine::Arms(Arms::new(iterate.now.dual, tuner.next_step()), (0, 0.0)),
            false => Engine::Dense(Box::new(iterate)),
        };
        Ok(Self { engine, tuner, tradeoff, comparator, d, scale })
    }

    /// On a graph with cycles, the flow, which is what estimates must be divided by.
    pub(crate) fn flow(&self) -> Option<&[f64]> {
        match &self.engine {
            Engine::Dense(iterate) if !iterate.set.is_hull() => Some(&iterate.now.w),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn stage(&mut self, estimate: &[(usize, f64)]) -> Result<(), Error> {
        let step = self.tuner.open(self.d, self.scale, 0.0)?;
        let step = self.tuner.close(step * self.scale * self.scale * self.tradeoff.stability())?;
        // Leaves room for 1e30 more such estimates in the totals.
        estimate.iter().try_for_each(|(_, loss)| check_finite(1e30 * loss.max(step * loss)))?;
        match (&mut self.engine, estimate) {
            (Engine::Arms(_, staged), &[change]) => *staged = change,
            (Engine::Arms(..), _) => return Err(Error::ForeignDecision),
            (Engine::Dense(iterate), _) => iterate.stage_sparse(estimate, step)?,
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn commit(&mut self) {
        self.tuner.commit();
        match &mut self.engine {
            Engine::Arms(arms, (arm, loss)) => arms.add(*arm, *loss, self.tuner.next_step()),
            Engine::Dense(iterate) => _ = iterate.commit(),
        }
    }
}

impl<R: Separable, P: Project<R> + Decompose> Learner for Core<R, P> {
    #[inline]
    fn decide(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error> {
        match &self.engine {
            Engine::Arms(arms, _) => {
                arms.draw(rng).map(|arm| Decision::of_arm(arm, arms.probability(arm)))
            }
            Engine::Dense(iterate) => iterate.decide(rng),
        }
    }

    fn marginals(&self) -> Option<Cow<'_, [f64]>> {
        match &self.engine {
            Engine::Arms(arms, _) => {
                let mut marginals = vec![0.0; self.d];
                arms.add_probabilities(1.0, &mut marginals);
                Some(marginals.into())
            }
            Engine::Dense(iterate) => iterate.marginals().map(Cow::Borrowed),
        }
    }

    fn guarantee(&self) -> Guarantee {
        let theorem = if R::FAMILY == Family::Tsallis { "Tsallis" } else { "Exp3" };
        let guarantee = Guarantee::proved(
            self.tuner.regret(self.tradeoff.radius()),
            Kind::InExpectation,
            theorem,
        );
        guarantee.map(|bound| Bound { comparator: self.comparator, ..bound })
    }
}

impl<R: Separable, P: Project<R>> Save for Core<R, P> {
    fn exchange(&mut self, archive: &mut Archive) -> Result<(), Error> {
        self.tuner.exchange(archive)?;
        let step = self.tuner.next_step();
        match &mut self.engine {
            Engine::Dense(iterate) => iterate.exchange(step, archive),
            Engine::Arms(arms, _) => {
                archive.floats("totals", &mut arms.totals)?;
                archive.ensure(
                    "totals",
                    arms.totals.iter().all(|&total| total >= 0.0 && (step * total).is_finite()),
                )?;
                archive.float("base", &mut arms.base)?;
                archive.ensure("base", !archive.is_loading() || arms.rebuild(step, Some(arms.base)))
            }
        }
    }
}
