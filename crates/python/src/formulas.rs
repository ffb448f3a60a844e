//! The module `hedgerow.bounds`. A function is named by its Rust module and its name there.

use arena::learners::bounds::{self, adaptive, bandit, coin, radius, rates, rivals};
use arena::learners::bounds::{small_loss, tracking};
use pyo3::prelude::*;

use crate::convert::Whole;
use crate::error::raise;
use crate::structure::size;

type Rounds = Whole<u64>;

/// Mirrors a Rust type that is two numbers.
macro_rules! pair {
    ($doc:literal $name:ident($first:ident, $second:ident) from $source:ty, $parts:expr) => {
        #[doc = $doc]
        #[pyclass(module = "hedgerow.bounds", frozen, eq, get_all)]
        #[derive(PartialEq)]
        struct $name {
            $first: f64,
            $second: f64,
        }

        impl From<$source> for $name {
            fn from(source: $source) -> Self {
                let parts: fn($source) -> (f64, f64) = $parts;
                let ($first, $second) = parts(source);
                Self { $first, $second }
            }
        }

        #[pymethods]
        impl $name {
            #[new]
            fn new($first: f64, $second: f64) -> Self {
                Self { $first, $second }
            }

            fn __reduce__<'py>(&self, py: Python<'py>) -> crate::Reduced<'py> {
                (py.get_type::<Self>(), (self.$first, self.$second)).into_pyobject(py)
            }

            fn __repr__(&self) -> String {
                let [name, first, second] =
                    [stringify!($name), stringify!($first), stringify!($second)];
                format!("{name}({first}={:?}, {second}={:?})", self.$first, self.$second)
            }
        }
    };
}
pair!("A step size, and the regret that it guarantees."
    Tuning(step, regret) from bounds::Tuning, |tuning| (tuning.step, tuning.regret));
pair!("The growth of the minimax regret from both sides, without constants."
    Rates(lower, upper) from rates::Rates, |rates| (rates.lower, rates.upper));

/// The two numbers behind a bound of order sqrt(T): regret <= radius / step + stability * step * T.
#[pyclass(module = "hedgerow.bounds", frozen, eq)]
#[derive(PartialEq)]
struct Tradeoff(bounds::Tradeoff);

impl From<bounds::Tradeoff> for Tradeoff {
    fn from(tradeoff: bounds::Tradeoff) -> Self {
        Self(tradeoff)
    }
}

#[pymethods]
impl Tradeoff {
    #[new]
    fn new(radius: f64, stability: f64) -> PyResult<Self> {
        bounds::Tradeoff::new(radius, stability).map(Self).map_err(raise)
    }

    /// The greatest divergence from the start to a comparator.
    #[getter]
    fn radius(&self) -> f64 {
        self.0.radius()
    }

    /// What a round can cost per unit of step.
    #[getter]
    fn stability(&self) -> f64 {
        self.0.stability()
    }

    /// The best fixed step for this many rounds.
    fn horizon(&self, rounds: Rounds) -> Tuning {
        self.0.horizon(rounds.0).into()
    }

    /// The step of this round when there is no horizon, and the regret after it.
    fn anytime(&self, round: Rounds) -> Tuning {
        self.0.anytime(round.0).into()
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> crate::Reduced<'py> {
        (py.get_type::<Self>(), (self.radius(), self.stability())).into_pyobject(py)
    }

    fn __repr__(&self) -> String {
        format!("Tradeoff(radius={:?}, stability={:?})", self.radius(), self.stability())
    }
}

macro_rules! formulas {
    ($($(#[$meta:meta])* $name:ident($($argument:ident: $kind:ty),*) -> $output:ty = $call:expr;)*) => {
        $(#[pyfunction]
        $(#[$meta])*
        fn $name($($argument: $kind),*) -> PyResult<$output> {
            $call.map(Into::into).map_err(raise)
        })*

        fn add_formulas(module: &Bound<'_, PyModule>) -> PyResult<()> {
            $(module.add_function(wrap_pyfunction!($name, module)?)?;)*
            Ok(())
        }
    };
}

formulas! {
    /// Hedge from the uniform start.
    hedge(experts: Whole) -> Tradeoff = bounds::Tradeoff::hedge(experts.0);
    /// Component Hedge on concepts of m components.
    #[pyo3(signature = (radius, m, at_most = false))]
    entropy(radius: f64, m: Whole, at_most: bool) -> Tradeoff =
        bounds::Tradeoff::entropy(radius, size(m.0, at_most));
    /// Gradient descent on d components, where the radius is half a squared distance.
    #[pyo3(signature = (radius, d, m, at_most = false))]
    euclidean(radius: f64, d: Whole, m: Whole, at_most: bool) -> Tradeoff =
        bounds::Tradeoff::euclidean(radius, d.0, size(m.0, at_most));
    /// Gradient descent on m-sets from the center.
    euclidean_m_sets(d: Whole, m: Whole) -> Tradeoff = bounds::Tradeoff::euclidean_m_sets(d.0, m.0);
    /// The 1/2-Tsallis regularizer under full information.
    tsallis(radius: f64, m: Whole) -> Tradeoff = bounds::Tradeoff::tsallis(radius, size(m.0, true));
    /// Mirror descent with this strong convexity, on losses of at most this dual norm.
    mirror_descent(radius: f64, convexity: f64, loss_norm: f64) -> Tradeoff =
        bounds::Tradeoff::mirror_descent(radius, convexity, loss_norm);

    /// m ln(d/m), for sets of exactly m from the prior m/d.
    radius_m_sets(d: Whole, m: Whole) -> f64 = radius::m_sets(d.0, m.0);
    /// k ln n, for filling k slots from n items.
    radius_assignments(k: Whole, n: Whole) -> f64 = radius::assignments(k.0, n.0);
    /// m max(1, ln(d/m)), for any class with at most m components.
    radius_at_most(d: Whole, m: Whole) -> f64 = radius::at_most(d.0, m.0);
    /// k ln d - k + 1, for paths of at most k edges out of d, from the prior 1/d.
    radius_paths(d: Whole, k: Whole) -> f64 = radius::paths(d.0, k.0);

    /// Component Hedge with any fixed step, by the best concept's loss.
    small_loss_any_step(radius: f64, best_loss: f64, step: f64) -> f64 =
        small_loss::any_step(radius, best_loss, step);
    /// The best fixed step if the best concept loses at most `best_loss`.
    small_loss_tuned(radius: f64, best_loss: f64) -> Tuning = small_loss::tuned(radius, best_loss);
    /// The small-loss tuning for sets of m out of d.
    small_loss_m_sets(d: Whole, m: Whole, best_loss: f64) -> Tuning =
        small_loss::m_sets(d.0, m.0, best_loss);
    /// The small-loss tuning for a graph whose best path has at most k edges.
    small_loss_paths(nodes: Whole, k: Whole, best_loss: f64) -> Tuning =
        small_loss::paths(nodes.0, k.0, best_loss);

    /// The self-tuning step, and the regret that this sum of gaps certifies.
    adaptive_self_tuning(radius: f64, gaps: f64) -> Tuning = adaptive::self_tuning(radius, gaps);
    /// Self-tuning Component Hedge, by the rounds' ranges: their sum of squares, and the widest.
    adaptive_by_range(radius: f64, m: Whole, squared_ranges: f64, widest: f64) -> f64 =
        adaptive::by_range(radius, m.0, squared_ranges, widest);
    /// Self-tuning Component Hedge, by the losses' weighted squares and its worst round.
    adaptive_by_second_moment(radius: f64, moment: f64, worst_round: f64) -> f64 =
        adaptive::by_second_moment(radius, moment, worst_round);
    /// Self-tuning Component Hedge, by the best concept's loss.
    adaptive_by_best_loss(radius: f64, best_loss: f64, largest_loss: f64, worst_round: f64) -> f64 =
        adaptive::by_best_loss(radius, best_loss, largest_loss, worst_round);
    /// Self-tuning gradient descent. `norm` is the Euclidean norm of all losses so far.
    adaptive_gradient_descent(diameter: f64, norm: f64) -> Tuning =
        adaptive::gradient_descent(diameter, norm);
    /// "auto" under full feedback, on losses from 0 to 1 and concepts of exactly m components.
    adaptive_auto(d: Whole, m: Whole, rounds: Rounds) -> f64 =
        Ok::<_, bounds::Error>(adaptive::auto(d.0, m.0, rounds.0));
    /// The default combiner of k forecasts, if a slope times the range of a round's forecasts is at most 1.
    adaptive_combiner(k: Whole, rounds: Rounds) -> f64 =
        Ok::<_, bounds::Error>(adaptive::combiner(k.0, rounds.0));
    /// Online PCA, on vectors of length at most 1.
    adaptive_pca(k: Whole, best_loss: f64) -> f64 = adaptive::pca(k.0, best_loss);
    /// By how much the loss of the concepts drawn may exceed the expected loss, but for a chance delta.
    #[pyo3(signature = (m, low, high, rounds, delta, at_most = false))]
    deviation_of_draws(m: Whole, low: f64, high: f64, rounds: Rounds, delta: f64, at_most: bool) -> f64 =
        bounds::deviation::of_draws(size(m.0, at_most), low, high, rounds.0, delta);

    /// Component Hedge on importance-weighted losses; on d arms, Exp3.
    bandit_exp3(radius: f64, d: Whole) -> Tradeoff = bandit::exp3(radius, d.0);
    /// The 1/2-Tsallis regularizer on importance-weighted losses.
    bandit_tsallis(radius: f64, d: Whole, m: Whole) -> Tradeoff = bandit::tsallis(radius, d.0, m.0);
    /// Exp3-IX on d arms: its realized regret, with probability 1 - delta.
    bandit_exp3_ix(d: Whole, rounds: Rounds, delta: f64) -> Tuning =
        bandit::exp3_ix(d.0, rounds.0, delta);
    /// The perturbed leader with geometric resampling.
    bandit_resampling(d: Whole, m: Whole) -> Tradeoff = bandit::resampling(d.0, m.0);
    /// The most redraws that geometric resampling needs at this step.
    bandit_resampling_cap(m: Whole, step: f64) -> u64 =
        Ok::<_, bounds::Error>(bandit::resampling_cap(m.0, step));
    /// EXP2, by the concepts' rank and their greatest leverage under exploration.
    bandit_exp2(ln_concepts: f64, m: Whole, rank: Whole, leverage: f64) -> Tradeoff =
        bandit::exp2(ln_concepts, m.0, rank.0, leverage);
    /// Semi-bandit "auto". Its guard's weights add up to m, or to 2m + 1 on a graph with cycles.
    bandit_auto(radius: f64, d: Whole, m: Whole, total_weight: f64, rounds: Rounds) -> f64 =
        bandit::auto(radius, d.0, m.0, total_weight, rounds.0);

    /// Hedge over all concepts.
    rivals_expanded_hedge(ln_concepts: f64, m: Whole) -> Tradeoff =
        rivals::expanded_hedge(ln_concepts, m.0);
    /// Hedge over all concepts, if the best loses at most `best_loss`.
    rivals_expanded_hedge_small_loss(ln_concepts: f64, m: Whole, best_loss: f64) -> Tuning =
        rivals::expanded_hedge_small_loss(ln_concepts, m.0, best_loss);
    /// The perturbed leader with uniform noise.
    rivals_uniform_noise(d: Whole, m: Whole) -> Tradeoff = rivals::uniform_noise(d.0, m.0);
    /// The perturbed leader with exponential noise.
    rivals_exponential_noise(d: Whole, m: Whole) -> Tradeoff = rivals::exponential_noise(d.0, m.0);
    /// The perturbed leader with Laplace noise of scale 2d/epsilon.
    rivals_laplace_noise(d: Whole, m: Whole, best_loss: f64, epsilon: f64) -> f64 =
        rivals::laplace_noise(d.0, m.0, best_loss, epsilon);

    /// Fixed share's (rate, radius), against concepts into which `entries` components enter.
    #[pyo3(signature = (radius, least_weight, m, entries, rounds, at_most = false))]
    tracking_fixed_share(
        radius: f64, least_weight: f64, m: Whole, entries: Rounds, rounds: Rounds, at_most: bool
    ) -> (f64, f64) =
        tracking::FixedShare::new(radius, least_weight, size(m.0, at_most), entries.0, rounds.0)
            .map(|share| (share.rate(), share.radius(rounds.0)));
    /// Component Hedge with late losses. `outstanding` sums, over the rounds, those still missing.
    tracking_delayed(radius: f64, m: Whole, rounds: Rounds, outstanding: Rounds) -> Tuning =
        tracking::delayed(radius, m.0, rounds.0, outstanding.0);

    /// Every learner's exact expected regret on sets of m out of d, when losses are fair coins.
    coin_m_sets(d: Whole, m: Whole, rounds: Rounds) -> f64 = coin::m_sets(d.0, m.0, rounds.0);
    /// Every learner's exact expected regret on disjoint paths of k edges, with a coin per path.
    coin_disjoint_paths(paths: Whole, k: Whole, rounds: Rounds) -> f64 =
        coin::disjoint_paths(paths.0, k.0, rounds.0);

    /// The minimax rates when every loss is seen.
    rates_full_information(d: Whole, m: Whole, rounds: Rounds) -> Rates =
        rates::full_information(d.0, m.0, rounds.0);
    /// The minimax rates when the chosen components' losses are seen.
    rates_semi_bandit(d: Whole, m: Whole, rounds: Rounds) -> Rates =
        rates::semi_bandit(d.0, m.0, rounds.0);
    /// The minimax rates when only the total is seen.
    rates_bandit(d: Whole, m: Whole, rounds: Rounds) -> Rates = rates::bandit(d.0, m.0, rounds.0);
    /// The lower rate for paths of k edges, without its constant.
    rates_paths_lower(nodes: Whole, k: Whole, best_loss: f64) -> f64 =
        rates::paths_lower(nodes.0, k.0, best_loss);
}

/// Makes `hedgerow.bounds` importable.
pub fn register(py: Python<'_>) -> PyResult<()> {
    let module = PyModule::new(py, "hedgerow.bounds")?;
    let doc = "Regret formulas and the steps that achieve them, for losses between 0 and 1 unless \
               a formula takes their size.";
    module.setattr("__doc__", doc)?;
    module.add_class::<Tuning>()?;
    module.add_class::<Rates>()?;
    module.add_class::<Tradeoff>()?;
    add_formulas(&module)?;
    py.import("sys")?.getattr("modules")?.set_item(module.name()?, module)
}
