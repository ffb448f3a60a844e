use crate::error::{Error, non_negative, positive, subset};
use crate::radius;

/// A step size and the regret that it guarantees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tuning {
    /// The step size η. It is 0 where there is nothing to learn.
    pub step: f64,
    /// The bound on the regret.
    pub regret: f64,
}

/// How many components the concepts have.
///
/// If all have the same number, adding a constant to a round's losses changes nothing. The losses
/// can then be centered, which halves the bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    /// Every concept has this many.
    Exactly(usize),
    /// No concept has more.
    AtMost(usize),
}

impl Size {
    /// The most components that a concept may have.
    pub fn most(self) -> usize {
        let (Self::Exactly(m) | Self::AtMost(m)) = self;
        m
    }

    /// The square of the largest loss in \[0, 1\], after centering if that is allowed.
    fn squared_loss(self) -> f64 {
        if matches!(self, Self::Exactly(_)) { 0.25 } else { 1.0 }
    }
}

/// The two numbers behind every bound of order √T.
///
/// With steps ηₜ that never rise, lazy mirror descent has
///
/// > regret ≤ radius / η_T + stability · Σ ηₜ,
///
/// and so has the active form with a fixed step. The *radius* is the greatest divergence from the
/// start to a comparator. The *stability* is what a round can cost per unit of step.
///
/// Source: the regret lemma of follow-the-regularized-leader; docs/bounds.md has the proof.
///
/// ```
/// use bounds::{Size, Tradeoff, radius};
///
/// // Component Hedge on 4 of 16 items: √(BmT/2), or √(BmT) without a horizon.
/// let b = radius::m_sets(16, 4)?;
/// let tradeoff = Tradeoff::entropy(b, Size::Exactly(4))?;
/// assert!((tradeoff.horizon(100).regret - (b * 200.0).sqrt()).abs() < 1e-12);
/// assert!((tradeoff.anytime(100).regret - (b * 400.0).sqrt()).abs() < 1e-12);
/// # Ok::<(), bounds::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tradeoff {
    radius: f64,
    stability: f64,
}

impl Tradeoff {
    /// From the two numbers themselves.
    pub fn new(radius: f64, stability: f64) -> Result<Self, Error> {
        let radius = non_negative("the radius", radius)?;
        Ok(Self { radius, stability: non_negative("the stability", stability)? })
    }

    /// Mirror descent with a regularizer that is s-strongly convex in some norm, on losses of any
    /// sign whose dual norm is at most G. The stability is G²/(2s), so the best fixed step is
    /// √(2sB/T)/G, with regret G√(2BT/s).
    pub fn mirror_descent(radius: f64, convexity: f64, loss_norm: f64) -> Result<Self, Error> {
        let square = non_negative("the loss norm", loss_norm)?.powi(2);
        Self::new(radius, square / (2.0 * positive("the strong convexity", convexity)?))
    }

    /// Hedge from the uniform start: regret √(T ln N / 2), or √(T ln N) without a horizon.
    pub fn hedge(experts: usize) -> Result<Self, Error> {
        Self::entropy(radius::m_sets(experts, 1)?, Size::Exactly(1))
    }

    /// Component Hedge on the hull of the concepts, where entropy is 1/m-strongly convex in the
    /// l1 norm. Regret √(BmT/2) for concepts of one size, and √(2BmT) otherwise.
    pub fn entropy(radius: f64, size: Size) -> Result<Self, Error> {
        Self::new(radius, size.most() as f64 * size.squared_loss() / 2.0)
    }

    /// Gradient descent on d components, where the radius is half a squared distance. On m-sets
    /// from the center its regret is √(m(d − m)T)/2.
    pub fn euclidean(radius: f64, d: usize, size: Size) -> Result<Self, Error> {
        Self::new(radius, d as f64 * size.squared_loss() / 2.0)
    }

    /// The ½-Tsallis regularizer under full information. Losses must not be negative; a round then
    /// costs at most η Σ w^1.5 l² ≤ ηm.
    pub fn tsallis(radius: f64, size: Size) -> Result<Self, Error> {
        Self::new(radius, size.most() as f64)
    }

    /// Gradient descent on m-sets from the center, m/d.
    pub fn euclidean_m_sets(d: usize, m: usize) -> Result<Self, Error> {
        let (items, chosen) = subset(d, m)?;
        Self::euclidean(chosen * (items - chosen) / (2.0 * items), d, Size::Exactly(m))
    }

    /// The greatest divergence from the start to a comparator.
    pub fn radius(&self) -> f64 {
        self.radius
    }

    /// What a round can cost per unit of step.
    pub fn stability(&self) -> f64 {
        self.stability
    }

    /// The best fixed step for T rounds, √(radius / (stability · T)), with regret
    /// 2√(radius · stability · T).
    pub fn horizon(&self, rounds: u64) -> Tuning {
        self.balance(rounds as f64)
    }

    /// The step of round t when there is no horizon, √(radius / (2 · stability · t)), with the
    /// regret after that round, 2√(2 · radius · stability · t).
    ///
    /// It needs the lazy form. The active form has linear regret with such steps, except in the
    /// Euclidean case with half the squared diameter as the radius.
    pub fn anytime(&self, round: u64) -> Tuning {
        // Σ 1/√t ≤ 2√T.
        self.balance(2.0 * round as f64)
    }

    fn balance(&self, rounds: f64) -> Tuning {
        let cost = self.stability * rounds;
        let step = if cost > 0.0 { (self.radius / cost).sqrt() } else { 0.0 };
        Tuning { step, regret: 2.0 * (self.radius * cost).sqrt() }
    }
}
