//! Exponential weights over all concepts at once, by dynamic programming on a trellis.

mod walk;

use std::borrow::Cow;
use std::sync::Arc;

use bounds::rivals;
use decompose::{ToTrellis, Trellis};
use polytopes::Size;
use rand::Rng;

pub(crate) use self::walk::Walk;
use crate::error::require;
use crate::learner::{drift, stage_and_commit};
use crate::options::{LossRange, check_losses};
use crate::save::Identity;
use crate::tuner::{NEEDS_RANGE, Rule, Tuner};
use crate::{
    Archive, Decision, Error, FullInformation, Guarantee, Kind, Learner, Options, Save, Staged,
    Step,
};

/// Total losses, and the distribution over concepts that they give.
#[derive(Clone, Debug)]
pub(crate) struct Weights {
    pub(crate) totals: Vec<f64>,
    pub(crate) walk: Walk,
    pub(crate) marginals: Vec<f64>,
}

impl Weights {
    pub(crate) fn new(trellis: &Trellis, totals: Vec<f64>, step: f64) -> Result<Self, Error> {
        crate::tuner::check_finite(totals.iter().map(|total| 4.0 * (step * total).abs()).sum())?;
        let walk = Walk::exponential(trellis, &totals, step);
        Ok(Self { marginals: walk.marginals(trellis, totals.len()), totals, walk })
    }

    pub(crate) fn exchange(
        &mut self,
        trellis: &Trellis,
        step: f64,
        archive: &mut Archive,
    ) -> Result<(), Error> {
        archive.floats("totals", &mut self.totals)?;
        if archive.is_loading() {
            *self = Self::new(trellis, std::mem::take(&mut self.totals), step)?;
        }
        Ok(())
    }
}

/// Randomized weighted majority over all N concepts: each has the weight e^(−step · its total loss).
///
/// The default step takes any finite losses. With a horizon, on losses in \[0, 1\], its regret is at
/// most m√(T ln N / 2): about √m worse than Component Hedge's on m-sets, and the same on experts. A
/// round takes time in proportion to the polytope's [`Trellis`]: the edges of an acyclic graph, md
/// for m-sets, or the length of an explicit list.
///
/// Source: Takimoto and Warmuth, *Path Kernels and Multiplicative Updates* (2003).
///
/// ```
/// use learners::prelude::*;
///
/// let options = Options::default().step(Step::Fixed(2f64.ln()));
/// let mut learner = ExpandedHedge::new(&MSet::exactly(3, 2)?, options)?;
/// learner.update(&[1.0, 0.0, 0.0])?; // the three pairs now weigh ½, ½ and 1
/// assert!((learner.marginals().unwrap()[0] - 0.5).abs() < 1e-15);
/// # Ok::<(), learners::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ExpandedHedge {
    trellis: Arc<Trellis>,
    size: Size,
    ln_concepts: f64,
    identity: Identity,
    range: Option<LossRange>,
    tuner: Tuner,
    now: Weights,
    staged: Option<Weights>,
}

/// What may be taken off losses between `low` and `high`, and the width that a concept's loss then
/// has for each of its components.
fn shift_and_width(size: Size, low: f64, high: f64) -> (f64, f64) {
    match size {
        Size::Exactly(_) => (low, (high - low).max(0.0)),
        Size::AtMost(_) => (0.0, high.max(0.0) - low.min(0.0)),
    }
}

impl ExpandedHedge {
    /// Starts uniform over the concepts. It takes any step rule, but no prior.
    pub fn new(polytope: &impl ToTrellis, options: Options) -> Result<Self, Error> {
        let (trellis, size, range) =
            (Arc::new(polytope.trellis()?), polytope.size(), options.checked(&[])?);
        let now = Weights::new(&trellis, vec![0.0; polytope.dimension()], 0.0)?;
        let (ln_concepts, declared) = (now.walk.ln_total, range.ok_or(NEEDS_RANGE));
        let rule = match options.step {
            Step::SelfTuning => Rule::Gaps { radius: ln_concepts },
            Step::SmallLoss(best_loss) => {
                let LossRange { low, high } = declared?;
                require(
                    low >= 0.0,
                    "the range's low end",
                    low,
                    "at least 0 for a small-loss step",
                )?;
                Rule::SmallLoss(
                    rivals::expanded_hedge_small_loss(ln_concepts, size.most(), best_loss / high)?
                        .step
                        / high,
                )
            }
            step => {
                let tradeoff = rivals::expanded_hedge(ln_concepts, size.most())?;
                Rule::scheduled(
                    step,
                    declared
                        .map(|range| (tradeoff, shift_and_width(size, range.low, range.high).1)),
                )?
            }
        };
        let identity = Identity::new("expanded-hedge", polytope.fingerprint()?, &options);
        Ok(Self {
            trellis,
            size,
            ln_concepts,
            identity,
            range,
            tuner: Tuner::new(rule)?,
            now,
            staged: None,
        })
    }
}

impl Learner for ExpandedHedge {
    fn decide(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error> {
        Decision::new(self.now.walk.sample(&self.trellis, rng)?, &self.now.marginals)
    }

    fn marginals(&self) -> Option<Cow<'_, [f64]>> {
        Some(Cow::Borrowed(&self.now.marginals))
    }

    fn guarantee(&self) -> Guarantee {
        Guarantee::proved(
            self.tuner.regret(self.ln_concepts),
            Kind::EverySequence,
            "expanded Hedge",
        )
    }
}

impl Staged for ExpandedHedge {
    fn stage(&mut self, losses: &[f64], drawn: Option<&[f64]>) -> Result<(), Error> {
        let Weights { totals, walk, marginals } = &self.now;
        let summary = check_losses(losses, totals.len(), true, self.range)?;
        let (shift, width) = shift_and_width(self.size, summary.low, summary.high);
        let step = self.tuner.open(totals.len(), width, 0.0)?;
        let mut gap = drift(drawn, marginals, losses, shift)?;
        if step * width > 1e150 {
            // The exact gap would overflow, and that of a smaller step may be too small.
            gap += self.size.most() as f64 * width;
        } else if width > 0.0 && step > 0.0 {
            let expected: f64 =
                marginals.iter().zip(losses).map(|(p, loss)| p * (loss - shift)).sum();
            let exact =
                expected + walk.ln_moment(&self.trellis, |i| losses[i] - shift, step) / step;
            gap += exact.min(
                step * width * width * rivals::expanded_hedge(0.0, self.size.most())?.stability(),
            );
        }
        let totals =
            totals.iter().zip(losses).map(|(total, loss)| total + (loss - shift)).collect();
        self.staged = Some(Weights::new(&self.trellis, totals, self.tuner.close(gap)?)?);
        Ok(())
    }

    fn commit(&mut self) {
        if let Some(staged) = self.staged.take() {
            self.now = staged;
            self.tuner.commit();
        }
    }

    fn fingerprint(&self) -> u64 {
        self.identity.structure
    }
}

impl FullInformation for ExpandedHedge {
    fn update(&mut self, losses: &[f64]) -> Result<(), Error> {
        stage_and_commit(self, losses)
    }
}

impl Save for ExpandedHedge {
    fn exchange(&mut self, archive: &mut Archive) -> Result<(), Error> {
        self.identity.exchange(archive)?;
        self.tuner.exchange(archive)?;
        self.now.exchange(&self.trellis, self.tuner.next_step(), archive)
    }
}
