//! Exponential weights over all concepts at once, by dynamic programming on a trellis.

mod walk;

use std::borrow::Cow;
use std::sync::Arc;

use bounds::rivals;
use decompose::{ToTrellis, Trellis};
use rand::Rng;
use serde::{Deserialize, Serialize};

pub(crate) use self::walk::Walk;
use crate::backlog::{Backlog, PlainUpdate};
use crate::error::check_finite;
use crate::options::Extra;
use crate::save::{Identity, ensure_summable};
use crate::snapshot::{drift, shifted_dot};
use crate::tuner::{Ledger, Rule, Tuner};
use crate::{Decision, Error, FullInformation, Guarantee, Kind, Learner, LossDomain, Options};
use crate::{Save, Snapshot, Staged, State, Step};

/// Total losses, and the distribution over concepts that they give.
#[derive(Clone, Debug)]
pub(crate) struct Weights {
    pub(crate) totals: Vec<f64>,
    pub(crate) walk: Walk,
    pub(crate) marginals: Vec<f64>,
}

impl Weights {
    pub(crate) fn new(trellis: &Trellis, totals: Vec<f64>, step: f64) -> Result<Self, Error> {
        check_finite(totals.iter().map(|total| 4.0 * (step * total).abs()).sum())?;
        let walk = Walk::exponential(trellis, &totals, step);
        Ok(Self { marginals: walk.marginals(trellis, totals.len()), totals, walk })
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
    domain: LossDomain,
    ln_concepts: f64,
    identity: Identity,
    tuner: Tuner,
    now: Weights,
    staged: Option<Weights>,
    backlog: Backlog,
}

impl ExpandedHedge {
    /// Starts uniform over the concepts. It takes any step rule, but no prior.
    pub fn new(polytope: &impl ToTrellis, options: Options) -> Result<Self, Error> {
        options.allow_only(&[Extra::Step])?;
        let trellis = Arc::new(polytope.trellis()?);
        let domain = LossDomain::of(polytope).with(&options)?;
        let now = Weights::new(&trellis, vec![0.0; domain.d], 0.0)?;
        let ln_concepts = now.walk.ln_total;
        let m = domain.size.most();
        let rule = match options.step {
            Step::SelfTuning => Rule::Gaps { radius: ln_concepts },
            Step::SmallLoss(best_loss) => {
                let scale = domain.small_loss_scale()?;
                let tuning = rivals::expanded_hedge_small_loss(ln_concepts, m, best_loss / scale)?;
                Rule::SmallLoss(tuning.step / scale)
            }
            step => {
                let tradeoff = rivals::expanded_hedge(ln_concepts, m)?;
                let theorem = domain.declared().map(|range| (tradeoff, domain.width(range)));
                Rule::scheduled(step, theorem)?
            }
        };
        Ok(Self {
            trellis,
            domain,
            ln_concepts,
            identity: Identity::new("expanded-hedge", polytope.fingerprint()?, &options),
            tuner: Tuner::new(rule)?,
            now,
            staged: None,
            backlog: Backlog::default(),
        })
    }

    /// The gap of `losses` that have this `width` once the `shift` is taken off.
    fn gap(&self, losses: &[f64], shift: f64, width: f64, step: f64) -> Result<f64, Error> {
        if step * width > 1e150 {
            // The exact gap would overflow, and that of a smaller step may be too small.
            return Ok(self.domain.most() * width);
        }
        if width == 0.0 || step == 0.0 {
            return Ok(0.0);
        }
        let expected = shifted_dot(&self.now.marginals, losses, shift);
        let ln_moment = self.now.walk.ln_moment(&self.trellis, |i| losses[i] - shift, step);
        let stability = rivals::expanded_hedge(0.0, self.domain.size.most())?.stability();
        Ok(f64::min(expected + ln_moment / step, step * width * width * stability))
    }
}

impl Learner for ExpandedHedge {
    fn decide(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error> {
        let concept = self.now.walk.sample(&self.trellis, rng)?;
        let decision = Decision::new(concept, &self.now.marginals)?;
        self.backlog.record_draws(1);
        Ok(decision)
    }

    fn marginals(&self) -> Option<Cow<'_, [f64]>> {
        Some(Cow::Borrowed(&self.now.marginals))
    }

    fn guarantee(&self) -> Guarantee {
        let regret = self.tuner.regret(self.ln_concepts);
        self.backlog.qualify(Guarantee::proved(regret, Kind::EverySequence, "expanded Hedge"))
    }

    fn withdraw(&mut self, _: Decision) {
        self.backlog.withdraw();
    }

    fn domain(&self) -> Option<LossDomain> {
        Some(self.domain)
    }
}

impl Staged for ExpandedHedge {
    fn stage(&mut self, losses: &[f64], drawn: Option<&Snapshot>) -> Result<(), Error> {
        self.staged = None;
        let range = self.domain.check(losses)?.into();
        let shift = self.domain.shift(range);
        let width = self.domain.width(range);
        let step = self.tuner.open(self.domain.d, width, 0.0)?;
        let drift = drift(drawn, &self.now.marginals, losses, shift)?;
        let gap = self.gap(losses, shift, width, step)?;
        let next_step = self.tuner.close(drift + gap)?;
        let add_loss = |(total, loss): (&f64, &f64)| total + (loss - shift);
        let totals = self.now.totals.iter().zip(losses).map(add_loss).collect();
        self.staged = Some(Weights::new(&self.trellis, totals, next_step)?);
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

impl PlainUpdate for ExpandedHedge {
    fn loss_domain(&self) -> LossDomain {
        self.domain
    }

    fn backlog(&mut self) -> &mut Backlog {
        &mut self.backlog
    }

    fn position(&self) -> Option<Vec<f64>> {
        Some(self.now.marginals.clone())
    }

    fn learn(&mut self, losses: &[f64]) -> Result<(), Error> {
        self.stage(losses, None)?;
        self.commit();
        Ok(())
    }
}

impl FullInformation for ExpandedHedge {
    fn update(&mut self, losses: &[f64]) -> Result<(), Error> {
        self.plain_update(losses)
    }
}

#[derive(Serialize, Deserialize)]
struct Learned {
    tuner: Ledger,
    totals: Vec<f64>,
    backlog: Backlog,
}

impl Save for ExpandedHedge {
    fn state(&self) -> Result<State, Error> {
        let totals = self.now.totals.clone();
        self.identity.label(&Learned { tuner: self.tuner.ledger(), totals, backlog: self.backlog })
    }

    fn load(&mut self, state: &State) -> Result<(), Error> {
        let Learned { tuner, totals, backlog } = self.identity.open(state)?;
        ensure_summable("the totals", &totals, self.domain.d)?;
        self.tuner.load(tuner)?;
        self.now = Weights::new(&self.trellis, totals, self.tuner.next_step())?;
        self.backlog = backlog.checked()?;
        Ok(())
    }
}
