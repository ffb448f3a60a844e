//! Online mirror descent under full information.

mod gap;
mod geometry;
mod iterate;
mod round;
mod rule;

use std::borrow::Cow;

use bregman::{Family, Regularizer, Separable};
use decompose::Decompose;
use polytopes::{Polytope, Project, checked_argmin};
use rand::Rng;
use serde::{Deserialize, Serialize};

pub(crate) use self::geometry::{Geometry, start};
pub(crate) use self::iterate::{Iterate, Position};
use self::rule::Tracking;
use crate::backlog::{Backlog, PlainUpdate};
use crate::error::require;
use crate::options::Extra;
use crate::save::{Identity, ensure};
use crate::tuner::{Ledger, Tuner};
use crate::{Bound, Comparator, Decision, Error, Form, FullInformation, Guarantee, Kind, Learner};
use crate::{LossDomain, Options, Save, Snapshot, Staged, State, Step};

type Oracle<P> = fn(&P, &[f64]) -> Result<Vec<usize>, polytopes::Error>;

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
        let on_time = Guarantee::proved(self.tuner.regret(radius), Kind::EverySequence, theorem);
        self.backlog.qualify(on_time.map(|bound| Bound { comparator, ..bound }))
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
}

impl<R: Separable, P: Project<R> + Decompose> Learner for MirrorDescent<R, P> {
    fn decide(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error> {
        let decision = self.iterate.decide(rng)?;
        self.backlog.record_draws(1);
        Ok(decision)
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
}

#[derive(Serialize, Deserialize)]
struct Learned {
    tuner: Ledger,
    position: Position,
    /// A set without concepts has no fingerprint, but another one gives other weights.
    weights_on_set: Option<Vec<f64>>,
    backlog: Backlog,
}

impl<R: Separable, P: Project<R>> Save for MirrorDescent<R, P> {
    fn state(&self) -> Result<State, Error> {
        self.identity.label(&Learned {
            tuner: self.tuner.ledger(),
            position: self.iterate.position(),
            weights_on_set: (!self.geometry.has_concepts()).then(|| self.weights().to_vec()),
            backlog: self.backlog,
        })
    }

    fn load(&mut self, state: &State) -> Result<(), Error> {
        let Learned { tuner, position, weights_on_set, backlog } = self.identity.open(state)?;
        self.tuner.load(tuner)?;
        self.iterate.load(position, self.tuner.next_step())?;
        self.backlog = backlog.checked()?;
        if !self.geometry.has_concepts() {
            let saved = weights_on_set.unwrap_or_default();
            let close = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-6 * (1.0 + b.abs());
            let same_length = saved.len() == self.weights().len();
            ensure("the point", same_length && saved.iter().zip(self.weights()).all(close))?;
        }
        Ok(())
    }
}
