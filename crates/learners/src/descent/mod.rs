//! Online mirror descent under full information.

mod gap;
mod geometry;
mod iterate;
mod rule;

use std::borrow::Cow;

use bounds::tracking::FixedShare;
use bregman::vector::Summary;
use bregman::{Family, Regularizer, Separable};
use decompose::Decompose;
use polytopes::{Polytope, Project};
use rand::Rng;

pub(crate) use self::geometry::{Geometry, dual_prior};
pub(crate) use self::iterate::Iterate;
use crate::error::require;
use crate::learner::drift;
use crate::options::{Extra, LossRange, check_losses};
use crate::save::Identity;
use crate::tuner::{Rule, Tuner, check_finite};
use crate::{Archive, Bound, Comparator, Decision, Error, Form, FullInformation, Guarantee};
use crate::{Kind, Learner, Options, Save, Staged, Step};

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
/// A round costs one projection, and a second where the gap has no closed form.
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
    range: Option<LossRange>,
    pub(crate) tuner: Tuner,
    /// For tracking, the share and the start point that is mixed back in.
    tracking: Option<(FixedShare, Vec<f64>)>,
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
        if R::FAMILY == Family::Tsallis && !polytope.is_hull() {
            return Err(Error::Unsupported(
                "Tsallis is unbounded on a graph with cycles: use entropy",
            ));
        }
        let prior = dual_prior(&regularizer, &polytope, options.prior.as_deref())?;
        let iterate = Iterate::new(regularizer, polytope, form(&options), prior)?;
        Self::assemble(Geometry::of(&iterate)?, iterate.set.fingerprint()?, iterate, &options)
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
            return Err(Error::Unsupported("the start is the prior here: set no other"));
        }
        if options.step == Step::SelfTuning && !set.is_bounded() {
            return Err(Error::Unsupported(
                "the self-tuning step needs a bounded set: choose another",
            ));
        }
        let (d, comparator) = (start.len(), Comparator::WithinRadius);
        let mut prior = vec![0.0; d];
        regularizer.mirror_map(start, &mut prior)?;
        let geometry = Geometry { d, size: None, hull: true, radius: Some(radius), comparator };
        let fingerprint =
            polytopes::fingerprint("set", start.iter().chain([&radius]).map(|x| x.to_bits()));
        Self::assemble(
            geometry,
            fingerprint,
            Iterate::new(regularizer, set, form(&options), prior)?,
            &options,
        )
    }

    fn assemble(
        mut geometry: Geometry,
        fingerprint: u64,
        iterate: Iterate<R, P>,
        options: &Options,
    ) -> Result<Self, Error> {
        let range = options.checked(&[Extra::ActiveForm, Extra::Prior, Extra::Tracking])?;
        let mut tracking = None;
        if let Some(entries) = options.tracking {
            let (share, rounds) = rule::fixed_share(
                entries,
                (options.step, iterate.form, R::FAMILY),
                &geometry,
                &iterate.now,
            )?;
            geometry.radius = Some(share.radius(rounds));
            tracking = Some((share, iterate.now.w.clone()));
        }
        let tuner =
            Tuner::new(rule::choose(options.step, iterate.form, R::FAMILY, range, &mut geometry)?)?;
        let name = match R::FAMILY {
            Family::Euclidean => "mirror descent, Euclidean",
            Family::Entropy => "mirror descent, entropy",
            Family::Tsallis => "mirror descent, Tsallis",
            _ => "mirror descent",
        };
        let identity = Identity::new(name, fingerprint, options.clone().form(iterate.form));
        Ok(Self { iterate, geometry, identity, range, tuner, tracking })
    }

    /// The current point of the set. On a graph with cycles it is a flow, which may exceed the
    /// [`marginals`](Learner::marginals).
    pub fn weights(&self) -> &[f64] {
        &self.iterate.now.w
    }

    /// Ends a round with one finite loss, or gradient entry, for each component.
    pub fn update(&mut self, losses: &[f64]) -> Result<(), Error> {
        self.stage_round(losses, None)?;
        self.commit_round();
        Ok(())
    }

    fn stage_round(&mut self, losses: &[f64], drawn: Option<&[f64]>) -> Result<(), Error> {
        self.iterate.staged = false;
        let (Geometry { d, hull, .. }, can_shift) = (self.geometry, self.geometry.can_shift());
        let summary = check_losses(losses, d, hull, self.range)?;
        check_finite(summary.sum)?;
        let shift = if can_shift { summary.low } else { 0.0 };
        let scale = self.geometry.scale(summary.low, summary.high);
        let mut norm = 0.0;
        if R::FAMILY == Family::Euclidean && scale > 0.0 {
            let mean = (summary.sum / d as f64).clamp(summary.low, summary.high);
            norm = gap::norm(losses, if can_shift { mean } else { 0.0 }, scale);
        }
        let step = self.tuner.open(d, scale, norm)?;
        let mut gap = drift(drawn, self.weights(), losses, shift)?;
        if scale > 0.0 && step > 0.0 {
            gap += self.gap(losses, summary, shift, norm, step)?;
        }
        let next_step = self.tuner.close(gap)?;
        self.iterate.stage(
            losses,
            shift,
            if self.iterate.form == Form::Lazy { next_step } else { step },
        )?;
        if let Some((share, start)) = &self.tracking {
            self.iterate.mix_in(start, share.rate());
        }
        Ok(())
    }

    fn commit_round(&mut self) {
        if self.iterate.commit() {
            self.tuner.commit();
        }
    }

    /// The cheapest bound on the round's gap that is sharp enough for the rule's theorem.
    fn gap(
        &mut self,
        losses: &[f64],
        Summary { low, high, .. }: Summary,
        shift: f64,
        norm: f64,
        step: f64,
    ) -> Result<f64, Error> {
        let sharp = matches!(self.tuner.rule, Rule::Gaps { .. } | Rule::SmallLoss(_));
        let scale = self.geometry.scale(low, high);
        let coarse = match R::FAMILY {
            Family::Euclidean => Some(step * norm * norm / 2.0),
            family => self
                .geometry
                .tradeoff(family, 0.0, low)
                .map(|t| step * scale * scale * t.stability()),
        };
        if let (None, Rule::Fixed(_), true) = (coarse, self.tuner.rule, self.geometry.hull)
            && step * scale > 1e150
        {
            // The gap would overflow, and that of a smaller step may be too small.
            return Ok(2.0 * self.geometry.size.ok_or(Error::Overflow)?.most() as f64 * scale);
        }
        // Beyond this the step is infinite, as far as a float can tell.
        let step = step.min(1e150 / scale);
        let now = &self.iterate.now;
        let gap = match (coarse, R::FAMILY) {
            (Some(coarse), _) if !sharp => coarse,
            (_, Family::Entropy) if self.geometry.can_shift() => {
                gap::entropy_same_mass(now, losses, low, step)
            }
            (_, Family::Entropy) if low >= 0.0 => gap::entropy_unconstrained(&now.w, losses, step),
            _ => gap::exact(self.iterate.look_ahead(losses, shift, step)?, losses, shift, step),
        };
        check_finite(gap)?;
        Ok(gap.min(coarse.unwrap_or(gap)).max(0.0))
    }

    /// What is proved about the regret of the rounds so far.
    pub fn guarantee(&self) -> Guarantee {
        let Some(radius) = self.geometry.radius else {
            return Guarantee::Unproved("the divergence to the concepts has no finite limit");
        };
        let (radius, comparator, theorem) = match &self.tracking {
            Some((share, _)) => (
                share.radius(self.tuner.rounds()),
                Comparator::Switching(share.entries()),
                "fixed share",
            ),
            None => (radius, self.geometry.comparator, self.tuner.rule.theorem()),
        };
        Guarantee::proved(self.tuner.regret(radius), Kind::EverySequence, theorem)
            .map(|bound| Bound { comparator, ..bound })
    }
}

impl<R: Separable, P: Project<R> + Decompose> Learner for MirrorDescent<R, P> {
    fn decide(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error> {
        self.iterate.decide(rng)
    }

    fn marginals(&self) -> Option<Cow<'_, [f64]>> {
        self.iterate.marginals().map(Cow::Borrowed)
    }

    fn guarantee(&self) -> Guarantee {
        self.guarantee()
    }
}

impl<R: Separable, P: Project<R> + Decompose> FullInformation for MirrorDescent<R, P> {
    fn update(&mut self, losses: &[f64]) -> Result<(), Error> {
        self.update(losses)
    }
}

impl<R: Separable, P: Project<R> + Decompose> Staged for MirrorDescent<R, P> {
    fn stage(&mut self, losses: &[f64], drawn: Option<&[f64]>) -> Result<(), Error> {
        self.stage_round(losses, drawn)
    }

    fn commit(&mut self) {
        self.commit_round();
    }

    fn fingerprint(&self) -> u64 {
        self.identity.structure
    }
}

impl<R: Separable, P: Project<R>> Save for MirrorDescent<R, P> {
    fn exchange(&mut self, archive: &mut Archive) -> Result<(), Error> {
        self.identity.exchange(archive)?;
        self.tuner.exchange(archive)?;
        self.iterate.exchange(self.tuner.next_step(), archive)?;
        if self.geometry.size.is_none() {
            // A set without concepts has no fingerprint, but another one gives other weights.
            let mut saved = self.weights().to_vec();
            archive.floats("point", &mut saved)?;
            archive.ensure(
                "point",
                saved
                    .iter()
                    .zip(self.weights())
                    .all(|(a, b)| (a - b).abs() <= 1e-6 * (1.0 + b.abs())),
            )?;
        }
        Ok(())
    }
}
