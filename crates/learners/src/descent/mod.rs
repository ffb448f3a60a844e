//! Online mirror descent under full information.

mod carry;
mod change;
mod gap;
mod geometry;
mod iterate;
mod round;
mod rule;
mod saving;

use std::borrow::Cow;

use bregman::{Family, Regularizer, Separable};
use decompose::Decompose;
use polytopes::{Polytope, Project, checked_argmin};
use rand::Rng;

pub(crate) use self::carry::{CarriedPrior, Handover};
pub(crate) use self::geometry::{Geometry, start};
pub(crate) use self::iterate::{Iterate, Position};
use self::rule::Tracking;
use crate::backlog::{Backlog, PlainUpdate};
use crate::change::{Arrival, EarlierBounds, Stretches};
use crate::error::require;
use crate::options::Extra;
use crate::save::Identity;
use crate::tuner::Tuner;
use crate::{Bound, Comparator, Decision, Error, Form, FullInformation, Guarantee, Kind, Learner};
use crate::{LossDomain, Options, Snapshot, Staged, Step};

type Oracle<P> = fn(&P, &[f64]) -> Result<Vec<usize>, polytopes::Error>;
type Restart<R, P> = fn(&mut MirrorDescent<R, P>, Vec<f64>, &Stretches) -> Result<(), Error>;

/// Online mirror descent with the regularizer `R` on the set `P`.
///
/// Each round it subtracts step · losses from its dual point and projects. Whatever the step rule,
/// its guarantee is a certificate from the losses that it actually saw: the radius over the last
/// step, plus a *gap* for each round. That stays valid past a declared horizon, and within it is
/// never above the rule's formula. docs/bounds.md has the proof.
///
/// [`hedge`](crate::hedge), [`component_hedge`](crate::component_hedge),
/// [`gradient_descent`](crate::gradient_descent) and
/// [`regularized_leader`](crate::regularized_leader) are short ways to build one.
///
/// A round costs one projection. A self-tuning step needs a second, from a warm start, except on
/// experts.
///
/// Source: Beck and Teboulle, *Mirror Descent and Nonlinear Projected Subgradient Methods for Convex
/// Optimization* (2003).
///
/// ```
/// use learners::prelude::*;
///
/// let options = Options::default().step(Step::Fixed(3f64.ln()));
/// let mut learner = MirrorDescent::new(Entropy, Simplex::new(2)?, options)?;
/// learner.update(&[0.0, 1.0])?;
/// assert!((learner.weights()[0] - 0.75).abs() < 1e-12);
/// # Ok::<(), learners::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct MirrorDescent<R, P> {
    iterate: Iterate<R, P>,
    geometry: Geometry,
    identity: Identity,
    tuner: Tuner,
    tracking: Option<Tracking>,
    /// Where concepts differ in their distance from the start, the oracle that finds the best one.
    oracle: Option<Oracle<P>>,
    backlog: Backlog,
    stretches: Stretches,
    earlier: EarlierBounds,
    /// None until the components change.
    carried: Option<CarriedPrior>,
    /// How to start a stretch. A set without concepts has no components to close.
    restart: Option<Restart<R, P>>,
    /// Whether the iterate and the tuner hold a round that may be committed.
    is_staged: bool,
}

fn form(options: &Options) -> Form {
    let fixed =
        matches!(options.step, Step::Fixed(_) | Step::SmallLoss(_)) || options.tracking.is_some();
    options.form.unwrap_or(if fixed { Form::Active } else { Form::Lazy })
}

impl<R: Separable, P: Project<R>> MirrorDescent<R, P> {
    /// A learner of the concepts of `polytope`.
    pub fn new(regularizer: R, polytope: P, options: Options) -> Result<Self, Error>
    where
        P: Polytope,
    {
        let domain = LossDomain::of(&polytope).with(&options)?;
        let fingerprint = polytope.fingerprint()?;
        let form = form(&options);
        let prior = options.prior.as_deref();
        let (iterate, geometry) = start(regularizer, polytope, domain, form, prior)?;
        let mut learner = Self::assemble(iterate, geometry, fingerprint, &options)?;
        let distances_differ = prior.is_some() || !domain.has_one_size();
        if form == Form::Lazy && distances_differ {
            learner.oracle = Some(checked_argmin::<P>);
        }
        let has_zeros = learner.geometry.comparator == Comparator::WithinPrior;
        if !has_zeros && learner.tracking.is_none() {
            learner.restart = Some(Self::restart_from);
        }
        Ok(learner)
    }

    /// A learner on a convex set without concepts, which starts at the projection of `start`.
    ///
    /// Play [`weights`](Self::weights), and pass the gradient of a convex loss there to
    /// [`update`](Self::update). The guarantee is against every point u of the set with
    /// D(u | `start`) ≤ `radius`. For the Euclidean regularizer that is half a squared distance.
    ///
    /// ```
    /// use learners::{polytopes::WholeSpace, prelude::*};
    ///
    /// // Minimize (x − 3)².
    /// let options = Options::default().step(Step::Fixed(0.25));
    /// let mut learner = MirrorDescent::on_set(Euclidean, WholeSpace, &[0.0], 50.0, options)?;
    /// for _ in 0..60 {
    ///     learner.update(&[2.0 * (learner.weights()[0] - 3.0)])?;
    /// }
    /// assert!((learner.weights()[0] - 3.0).abs() < 1e-12);
    /// # Ok::<(), learners::Error>(())
    /// ```
    pub fn on_set(
        regularizer: R,
        set: P,
        start: &[f64],
        radius: f64,
        options: Options,
    ) -> Result<Self, Error> {
        require(radius.is_normal() && radius > 0.0, "the radius", radius, "finite and above 0")?;
        require(!start.is_empty(), "the number of components", 0.0, "at least 1")?;
        if options.prior.is_some() {
            return Err(Error::UnusedOption("a prior, since the start is the prior here"));
        }
        if options.step == Step::SelfTuning && !set.is_bounded() {
            return Err(Error::StepRule(
                "the self-tuning step needs a bounded set: choose another",
            ));
        }
        let domain = LossDomain::any(start.len()).with(&options)?;
        let mut prior = vec![0.0; start.len()];
        regularizer.mirror_map(start, &mut prior)?;
        let iterate = Iterate::new(regularizer, set, domain.size, form(&options), prior)?;
        let defining_bits = start.iter().chain([&radius]).map(|x| x.to_bits());
        let fingerprint = polytopes::fingerprint("set", defining_bits);
        Self::assemble(iterate, Geometry::within(R::FAMILY, domain, radius), fingerprint, &options)
    }

    fn assemble(
        iterate: Iterate<R, P>,
        mut geometry: Geometry,
        fingerprint: u64,
        options: &Options,
    ) -> Result<Self, Error> {
        options.allow_only(&[Extra::Step, Extra::ActiveForm, Extra::Prior, Extra::Tracking])?;
        let form = iterate.form;
        let track =
            |entries| Tracking::new(entries, options.step, form, &mut geometry, &iterate.now);
        let tracking = options.tracking.map(track).transpose()?;
        let tuner = Tuner::new(rule::choose(options.step, form, &mut geometry)?)?;
        let name = match geometry.family {
            Family::Euclidean => "mirror descent, Euclidean",
            Family::Entropy => "mirror descent, entropy",
            Family::Tsallis => "mirror descent, Tsallis",
            _ => "mirror descent",
        };
        Ok(Self {
            iterate,
            geometry,
            identity: Identity::new(name, fingerprint, &options.clone().form(form)),
            tuner,
            tracking,
            oracle: None,
            backlog: Backlog::default(),
            stretches: Stretches::default(),
            earlier: EarlierBounds::default(),
            carried: None,
            restart: None,
            is_staged: false,
        })
    }

    /// The current point of the set. On a graph with cycles it is a flow, which may exceed the
    /// [`marginals`](Learner::marginals).
    pub fn weights(&self) -> &[f64] {
        &self.iterate.now.w
    }

    /// Ends a round with one finite loss, or gradient entry, for each component.
    pub fn update(&mut self, losses: &[f64]) -> Result<(), Error> {
        self.plain_update(losses)
    }

    /// What is proved about the regret of the rounds so far. With a prior, or concepts that differ in
    /// size, it costs a call of the oracle.
    pub fn guarantee(&self) -> Guarantee {
        self.backlog.qualify(self.earlier.add_to(self.stretch_guarantee()))
    }

    fn stretch_guarantee(&self) -> Guarantee {
        let Some(radius) = self.geometry.radius else {
            return Guarantee::Unproved("the divergence to the concepts has no finite limit");
        };
        let (radius, comparator, theorem) = match &self.tracking {
            Some(Tracking { share, .. }) => (
                share.radius(self.tuner.rounds()),
                Comparator::Switching(share.entries()),
                "fixed share",
            ),
            None => (
                self.radius_to_best().map_or(radius, |own| own.min(radius)),
                self.geometry.comparator,
                self.tuner.rule.theorem(),
            ),
        };
        let regret = self.tuner.regret(radius);
        Guarantee::Proved(Bound { comparator, ..Bound::new(regret, Kind::EverySequence, theorem) })
    }

    /// Takes losses outside the declared range too. The certificate holds for them all the same.
    pub(crate) fn lift_range(&mut self) {
        self.geometry.domain.range = None;
    }

    /// The certificate holds for each concept with its own radius, and only the best one's matters.
    fn radius_to_best(&self) -> Option<f64> {
        let best = self.oracle?(&self.iterate.set, &self.iterate.totals).ok()?;
        Some(self.geometry.radius_to(&self.iterate, &best))
    }
}

impl<R: Separable, P: Project<R>> PlainUpdate for MirrorDescent<R, P> {
    fn loss_domain(&self) -> LossDomain {
        self.geometry.domain
    }

    fn backlog(&mut self) -> &mut Backlog {
        &mut self.backlog
    }

    fn position(&self) -> Option<Vec<f64>> {
        Some(self.weights().to_vec())
    }

    fn learn(&mut self, losses: &[f64]) -> Result<(), Error> {
        self.stage_round(losses, None)?;
        self.commit_round();
        Ok(())
    }

    fn missing(&self) -> &[usize] {
        self.stretches.closed()
    }

    fn learn_stale(&mut self, losses: &[f64]) -> Result<(), Error> {
        self.learn_crossed(&self.stretches.stale(losses, self.geometry.domain)?)
    }
}

impl<R: Separable, P: Project<R> + Decompose> Learner for MirrorDescent<R, P> {
    fn decide(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error> {
        let mut decision = self.iterate.decide(rng)?;
        self.stretches.stamp_with_closed(&mut decision);
        self.backlog.record_draws(1);
        Ok(decision)
    }

    fn closed(&self) -> &[usize] {
        self.stretches.closed()
    }

    fn set_closed(&mut self, components: &[usize]) -> Result<(), Error> {
        self.change_closed(components)
    }

    fn marginals(&self) -> Option<Cow<'_, [f64]>> {
        self.iterate.marginals().map(Cow::Borrowed)
    }

    fn guarantee(&self) -> Guarantee {
        self.guarantee()
    }

    fn withdraw(&mut self, _: Decision) {
        self.backlog.withdraw();
    }

    fn domain(&self) -> Option<LossDomain> {
        Some(self.geometry.domain)
    }
}

impl<R: Separable, P: Project<R> + Decompose> FullInformation for MirrorDescent<R, P> {
    fn update(&mut self, losses: &[f64]) -> Result<(), Error> {
        self.plain_update(losses)
    }

    fn as_staged(&mut self) -> Option<&mut dyn Staged> {
        Some(self)
    }
}

impl<R: Separable, P: Project<R> + Decompose> Staged for MirrorDescent<R, P> {
    fn stage(&mut self, losses: &[f64], drawn: Option<&Snapshot>) -> Result<(), Error> {
        self.stage_round(losses, drawn)
    }

    fn commit(&mut self) {
        self.commit_round();
    }

    fn fingerprint(&self) -> u64 {
        self.identity.structure
    }

    fn update_late(&mut self, decision: &Decision, losses: &[f64]) -> Result<(), Error> {
        let domain = self.geometry.domain;
        match self.stretches.arrival(decision, losses, domain, self.fingerprint())? {
            Arrival::InStretch(drawn) => {
                self.stage_round(losses, Some(&drawn))?;
                self.commit_round();
            }
            Arrival::Crossed(crossed) => self.learn_crossed(&crossed)?,
        }
        self.backlog.record_settled(domain.most());
        Ok(())
    }
}
