//! Online principal component analysis: the leader, with a watch and a guard.

mod scatter;

use std::sync::atomic::{AtomicU64, Ordering};

use bregman::vector::{Summary, dot};
use bregman::{Entropy, Separable};
use decompose::Decompose;
use polytopes::{CappedDensities, Polytope};
use rand::Rng;
use serde::{Deserialize, Serialize};

use self::scatter::Scatter;
use crate::auto::{Duel, Score, Watch, WatchState};
use crate::backlog::Backlog;
use crate::error::{check_finite, require};
use crate::save::{Identity, ensure, ensure_counts};
use crate::tuner::STEEPEST;
use crate::{Error, Guarantee, Kind, Options, Save, State};

/// The most dimensions that [`OnlinePca`] takes. A round at this size takes minutes.
const MAX_DIMENSIONS: usize = 1 << 13;

/// An eigenvalue below this part of their sum is rounding.
const NOISE: f64 = 1e-28;

/// Online principal component analysis: keep k of n dimensions, and lose what each vector has
/// outside them, ‖x − Px‖². The vectors are not centered.
///
/// It keeps the k leading components so far for as long as its regret stays within a budget. Beyond
/// that a guard shares the decisions: self-tuning Component Hedge on the eigenvalues of Σ xx′, which
/// chooses the n − k directions to drop. It needs no horizon, and the vectors' scale does not matter.
/// A round costs one eigendecomposition, O(n³).
///
/// For vectors of length at most 1, its regret is at most [`bounds::adaptive::pca`], of order √(kL\*).
///
/// Source of the guard: Warmuth and Kuzmin, *Randomized Online PCA Algorithms with Regret Bounds that
/// are Logarithmic in the Dimension* (2008).
///
/// ```
/// use learners::prelude::*;
///
/// let mut pca = OnlinePca::new(3, 1)?;
/// for _ in 0..50 {
///     pca.update(&[3.0, 0.0, 4.0])?;
/// }
/// assert!((pca.components()[0][2].abs() - 0.8).abs() < 1e-12);
/// assert!(pca.expected_loss(&[3.0, 0.0, 4.0])? < 1e-6);
/// # Ok::<(), learners::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct OnlinePca {
    /// The mixtures of the subspaces that can be dropped, and their radius.
    dropped: CappedDensities,
    radius: f64,
    rounds: u64,
    scatter: Scatter,
    watch: Watch,
    /// The sum of the guard's gaps since it woke.
    guard_gaps: f64,
    chances: DropChances,
    /// The bound on the rounds that were played in format 1.
    earlier_bound: f64,
    backlog: Backlog,
    draws: DrawCount,
}

/// Each eigenvector's chance of being dropped.
#[derive(Clone, Debug, Default)]
struct DropChances {
    by_pilot: Vec<f64>,
    /// None while the guard sleeps.
    by_guard: Option<Vec<f64>>,
    mixed: Vec<f64>,
}

/// The subspaces drawn since the last update. Drawing borrows them from the learner, so it is shared.
#[derive(Debug, Default)]
struct DrawCount(AtomicU64);

impl Clone for DrawCount {
    fn clone(&self) -> Self {
        Self(self.0.load(Ordering::Relaxed).into())
    }
}

impl OnlinePca {
    /// Keeps `k` of `n` dimensions, for 1 ≤ k < n ≤ 8,192.
    pub fn new(n: usize, k: usize) -> Result<Self, Error> {
        require(n <= MAX_DIMENSIONS, "the number of dimensions", n as f64, "at most 8,192")?;
        require(
            (1..n).contains(&k),
            "k",
            k as f64,
            "at least 1 and below the number of dimensions",
        )?;
        let dropped = CappedDensities::new(n, n - k)?;
        let mut pca = Self {
            dropped,
            radius: bounds::radius::m_sets(n, n - k)?,
            rounds: 0,
            scatter: Scatter::of(n, n - k, &[])?,
            watch: Watch::new(bounds::adaptive::nats(n, dropped.eigenvalues().size())),
            guard_gaps: 0.0,
            chances: DropChances::default(),
            earlier_bound: 0.0,
            backlog: Backlog::default(),
            draws: DrawCount::default(),
        };
        pca.chances = pca.drop_chances(&pca.scatter, &pca.watch, 0.0)?;
        Ok(pca)
    }

    /// Draws the subspace to keep in this round, as k orthonormal vectors. As with a plain
    /// [`update`](crate::FullInformation::update), draws that get no vector of their own widen the bound.
    pub fn sample(&self, rng: &mut dyn Rng) -> Result<Vec<&[f64]>, Error> {
        let dropped = self.dropped.eigenvalues().sample(&self.chances.mixed, rng)?;
        self.draws.0.fetch_add(1, Ordering::Relaxed);
        let strongest_first = self.scatter.eigenvectors().enumerate().rev();
        let kept = strongest_first.filter(|(i, _)| dropped.binary_search(i).is_err());
        Ok(kept.map(|(_, vector)| vector).collect())
    }

    /// The k leading components so far, the strongest first: the best fixed subspace in hindsight.
    pub fn components(&self) -> Vec<&[f64]> {
        self.scatter.eigenvectors().skip(self.dropped_count()).rev().collect()
    }

    /// The total loss of that subspace.
    pub fn best_loss(&self) -> f64 {
        self.scatter.weak_sum()
    }

    /// The mean loss on `x` of a subspace drawn now.
    pub fn expected_loss(&self, x: &[f64]) -> Result<f64, Error> {
        Ok(dot(&self.chances.mixed, &self.squares_along(x)?))
    }

    /// Ends a round with its vector, and returns the round's expected loss.
    pub fn update(&mut self, x: &[f64]) -> Result<f64, Error> {
        let squares = self.squares_along(x)?;
        let loss = dot(&self.chances.mixed, &squares);
        let scatter = self.scatter.with(x)?;
        // The round's own best subspace holds x, and loses nothing.
        let rise_of_best = (scatter.weak_sum() - self.best_loss()).max(0.0);
        let mut score = Score { waited: 0, excess: loss, rise_of_best, duel: None };
        let mut guard_gaps = 0.0;
        if let Some(by_guard) = &self.chances.by_guard {
            let guard = dot(by_guard, &squares);
            score.duel = Some(Duel { guard, pilot: dot(&self.chances.by_pilot, &squares) });
            guard_gaps = self.guard_gaps + self.guard_gap(guard, &scatter)?;
        }
        let watch = self.watch.after(score)?;

        self.chances = self.drop_chances(&scatter, &watch, guard_gaps)?;
        self.scatter = scatter;
        self.watch = watch;
        self.guard_gaps = guard_gaps;
        self.rounds += 1;
        self.backlog.record_draws(std::mem::take(self.draws.0.get_mut()));
        self.backlog.record_update(dot(x, x), 1.0, 1.0);
        Ok(loss)
    }

    /// The number of vectors seen.
    pub fn rounds(&self) -> u64 {
        self.rounds
    }

    /// Whether the guard takes part in the decisions.
    pub fn is_guard_awake(&self) -> bool {
        self.watch.is_awake()
    }

    /// What is proved about the regret so far, against the best fixed subspace.
    pub fn guarantee(&self) -> Guarantee {
        let regret = self.earlier_bound + self.watch.bound(2.0 * self.guard_gaps);
        self.backlog.qualify(Guarantee::proved(regret, Kind::EverySequence, "online PCA"))
    }

    /// n − k.
    fn dropped_count(&self) -> usize {
        self.dropped.eigenvalues().size().most()
    }

    /// What dropping each eigenvector would lose of `x`.
    fn squares_along(&self, x: &[f64]) -> Result<Vec<f64>, Error> {
        Summary::of_finite(x, self.chances.mixed.len())?;
        Ok(self.scatter.eigenvectors().map(|vector| dot(vector, x).powi(2)).collect())
    }

    fn drop_chances(
        &self,
        scatter: &Scatter,
        watch: &Watch,
        guard_gaps: f64,
    ) -> Result<DropChances, Error> {
        // The leader drops the weakest directions, and is even-handed among those that were never seen.
        let eigenvalues = scatter.eigenvalues();
        let noise = NOISE * scatter.trace();
        let unseen = eigenvalues.iter().take_while(|&&value| value <= noise).count();
        let candidates = unseen.max(self.dropped_count());
        let mut by_pilot = vec![0.0; eigenvalues.len()];
        by_pilot[..candidates].fill(self.dropped_count() as f64 / candidates as f64);
        if !watch.is_awake() {
            return Ok(DropChances { mixed: by_pilot.clone(), by_pilot, by_guard: None });
        }
        let by_guard = self.guard_chances(scatter, self.guard_step(scatter, guard_gaps))?;
        let mix = |(&guard, &pilot): (&f64, &f64)| watch.mean(Duel { guard, pilot });
        let mixed = by_guard.iter().zip(&by_pilot).map(mix).collect();
        Ok(DropChances { by_pilot, by_guard: Some(by_guard), mixed })
    }

    fn guard_step(&self, scatter: &Scatter, gaps: f64) -> f64 {
        (self.radius / gaps).min(STEEPEST / scatter.trace()).min(f64::MAX)
    }

    /// The eigenvalues of the projection of −`step` Σ xx′, which has the eigenvectors of that sum.
    fn guard_chances(&self, scatter: &Scatter, step: f64) -> Result<Vec<f64>, Error> {
        let mut dual: Vec<f64> = scatter.eigenvalues().iter().map(|value| -step * value).collect();
        Ok(self.dropped.project_eigenvalues(&mut dual)?)
    }

    /// The guard's `loss`, less the rise of the least regularized total from now to `next`.
    fn guard_gap(&self, loss: f64, next: &Scatter) -> Result<f64, Error> {
        // Beyond 1e150 the step is infinite, as far as a float can tell.
        let step = self.guard_step(&self.scatter, self.guard_gaps).min(1e150 / next.trace());
        let start = self.dropped_count() as f64 / self.chances.mixed.len() as f64;
        let potential = |scatter: &Scatter| {
            let chances = self.guard_chances(scatter, step)?;
            let divergence: f64 = chances.iter().map(|&w| Entropy.divergence_term(w, start)).sum();
            Ok::<_, Error>(dot(&chances, scatter.eigenvalues()) + divergence / step)
        };
        let gap = loss - (potential(next)? - potential(&self.scatter)?);
        check_finite(gap)?;
        Ok(gap.min(loss).max(0.0))
    }

    fn identity(&self) -> Result<Identity, Error> {
        let structure = self.dropped.eigenvalues().fingerprint()?;
        Ok(Identity::new("online-pca", structure, &Options::default()))
    }
}

#[derive(Serialize, Deserialize)]
struct Learned {
    rounds: u64,
    /// Vectors whose Σ xx′ is that of all the vectors seen.
    generators: Vec<Vec<f64>>,
    watch: WatchState,
    guard_gaps: f64,
    earlier_bound: f64,
    backlog: Backlog,
}

impl Save for OnlinePca {
    fn state(&self) -> Result<State, Error> {
        let mut backlog = self.backlog;
        backlog.record_draws(self.draws.0.load(Ordering::Relaxed));
        self.identity()?.label(&Learned {
            rounds: self.rounds,
            generators: self.scatter.generators(),
            watch: self.watch.state(),
            guard_gaps: self.guard_gaps,
            earlier_bound: self.earlier_bound,
            backlog,
        })
    }

    fn load(&mut self, state: &State) -> Result<(), Error> {
        let saved: Learned = self.identity()?.open(state)?;
        let n = self.chances.mixed.len();
        let is_square =
            saved.generators.len() == n && saved.generators.iter().all(|vector| vector.len() == n);
        ensure("the vectors' sum", is_square)?;
        ensure("the bound", saved.guard_gaps >= 0.0 && saved.earlier_bound >= 0.0)?;
        ensure_counts("the rounds", &[saved.rounds])?;
        self.rounds = saved.rounds;
        self.scatter = Scatter::of(n, self.dropped_count(), &saved.generators)?;
        self.watch.load(saved.watch)?;
        self.guard_gaps = saved.guard_gaps;
        self.earlier_bound = saved.earlier_bound;
        self.backlog = saved.backlog.checked()?;
        self.draws = DrawCount::default();
        self.chances = self.drop_chances(&self.scatter, &self.watch, self.guard_gaps)?;
        Ok(())
    }
}
