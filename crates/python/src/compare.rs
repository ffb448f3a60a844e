//! Every learner with every seed: the loop behind `hedgerow.compare`.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::thread::available_parallelism;

use arena::learners::prelude::{Learner as _, Polytope};
use arena::learners::{Error, Objective};
use arena::{Feedback, Name, Run, Structure};
use numpy::prelude::*;
use numpy::{PyArray1, PyArray4};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};

use crate::convert::{Matrix, Vector, Whole};
use crate::error::{carry, invalid, raise, raise_at, take_undelivered};
use crate::game::{COLUMNS, Failure, Game, Means, Source, Trace};
use crate::keywords::Keywords;
use crate::learner::Learner;
use crate::structure::Core;
use crate::{foreign, workers};

/// A learner to build anew for each seed.
struct Entrant {
    label: String,
    recipe: Recipe,
    /// Whether every seed gives the same trace, so that one run does for all.
    repeats: bool,
}

enum Recipe {
    Named(Name, Keywords),
    /// A function from a seed to a learner written in Python.
    Foreign(Py<PyAny>, Feedback),
}

/// An array of learner by seed by checkpoint by (loss, regret, bound, pseudo-regret).
#[pyfunction]
#[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
pub fn play<'py>(
    seeds: Vec<Whole<u64>>,
    structure: &Core,
    learners: Vec<(String, Bound<'py, PyAny>)>,
    losses: &Bound<'py, PyAny>,
    means: Option<Vector<'_>>,
    checkpoints: Vec<Whole<u64>>,
    feedback: &str,
    loss_range: Option<Vector<'_>>,
    clamp: bool,
    delay: Whole,
    switching_cost: f64,
    threads: Option<Whole>,
) -> PyResult<Bound<'py, PyArray4<f64>>> {
    let py = losses.py();
    let structure = &structure.0;
    let checkpoints: Vec<u64> = checkpoints.iter().map(|rounds| rounds.0).collect();
    let matrices = matrices(losses, structure.dimension())?;
    let mut tables = BTreeMap::new();
    for (&seed, matrix) in &matrices {
        tables.insert(seed, matrix.values()?);
    }
    let source = if let Ok(name) = losses.cast::<PyString>() {
        Source::Adversary(name.to_str()?.parse().map_err(invalid)?)
    } else if losses.is_instance_of::<PyDict>() {
        Source::Tables(&tables)
    } else {
        Source::Table(tables[&0])
    };
    let means = means.as_ref().map(|means| known_means(means.values()?, structure)).transpose()?;
    let game = Game {
        structure,
        source,
        means,
        checkpoints: &checkpoints,
        delay: delay.0,
        switching_cost,
    };
    let shared = Keywords {
        rounds: Some(game.rounds()),
        ..Keywords::shared(feedback, loss_range, clamp, false)?
    };
    let enter = |(label, learner)| Entrant::new(label, &learner, &game, &shared);
    let entrants = learners.into_iter().map(enter).collect::<PyResult<Vec<_>>>()?;

    let runs = |entrant: &Entrant| seeds.len().min(if entrant.repeats { 1 } else { usize::MAX });
    let jobs = entrants.iter().flat_map(|e| seeds[..runs(e)].iter().map(move |seed| (e, seed.0)));
    // Users' code stays on this thread, in a fixed order: it need not be thread-safe, and threads
    // would only fight over the GIL.
    let calls_python = |entrant: &Entrant| {
        let is_built_in = matches!(&entrant.recipe, Recipe::Named(_, keywords) if keywords.forecasters.is_empty());
        !is_built_in || matches!(structure, Structure::Oracle(_))
    };
    let (here, away): (Vec<_>, Vec<_>) = jobs.partition(|(entrant, _)| calls_python(entrant));
    let signals = || py.check_signals().map_err(|exception| carry(exception).into());
    let here = here.iter().map(|(entrant, seed)| entrant.play(&game, *seed, &signals));
    let mut here = here.collect::<PyResult<Vec<_>>>()?.into_iter();
    let threads = threads.map_or_else(|| available_parallelism().map_or(1, NonZero::get), |n| n.0);
    let mut away = workers::map(py, &away, threads.max(1), |(entrant, seed), wanted| {
        entrant.play(&game, *seed, &|| wanted().then_some(()).ok_or(Error::Unsupported("stopped")))
    })?
    .into_iter();

    let mut values = Vec::new();
    for entrant in &entrants {
        let traces = if calls_python(entrant) { &mut here } else { &mut away };
        let traces: Vec<Trace> = traces.take(runs(entrant)).collect();
        values.extend(traces.iter().cycle().take(seeds.len()).flatten().flatten());
    }
    PyArray1::from_vec(py, values).reshape([
        entrants.len(),
        seeds.len(),
        checkpoints.len(),
        COLUMNS,
    ])
}

/// The tables of a dict by seed; or one table, under the seed 0; or none, for an adversary's name.
fn matrices<'py>(losses: &Bound<'py, PyAny>, d: usize) -> PyResult<BTreeMap<u64, Matrix<'py>>> {
    let matrices: BTreeMap<u64, Matrix<'py>> = if losses.is_instance_of::<PyString>() {
        BTreeMap::new()
    } else if losses.is_instance_of::<PyDict>() {
        losses.extract()?
    } else {
        BTreeMap::from([(0, losses.extract()?)])
    };
    match matrices.values().map(Matrix::columns).find(|&columns| columns != d) {
        Some(columns) => Err(invalid(format!(
            "the losses have {columns} columns, but the structure has {d} components"
        ))),
        None => Ok(matrices),
    }
}

fn known_means<'a>(of_components: &'a [f64], structure: &Structure) -> PyResult<Means<'a>> {
    let best = structure.argmin(of_components);
    let best = best.map_err(|error| raise_at("the means: ", error))?;
    Ok(Means { of_components, of_best_concept: best.iter().map(|&i| of_components[i]).sum() })
}

impl Entrant {
    fn new(
        label: String,
        learner: &Bound<'_, PyAny>,
        game: &Game<'_>,
        shared: &Keywords,
    ) -> PyResult<Self> {
        let (name, keywords) = if let Ok(name) = learner.cast::<PyString>() {
            let name = name.to_str()?.parse().map_err(invalid)?;
            let switching_cost = if name == Name::Auto { game.switching_cost } else { 0.0 };
            (name, Keywords { switching_cost, ..shared.clone() })
        } else if let Ok(model) = learner.cast::<Learner>() {
            let model = model.try_borrow()?;
            check_model(&label, &model, game, shared.feedback)?;
            (model.name, model.keywords.clone())
        } else {
            let recipe = Recipe::Foreign(learner.clone().unbind(), shared.feedback);
            return Ok(Self { label, recipe, repeats: false });
        };
        let player = name
            .build(game.structure, &keywords.settings())
            .map_err(|error| raise_at(format_args!("{label}: "), error))?;
        let draws = player.feedback() != Feedback::Full || player.marginals().is_none();
        Ok(Self {
            label,
            recipe: Recipe::Named(name, keywords),
            repeats: !draws && game.switching_cost == 0.0 && !game.is_random(),
        })
    }

    /// One run. `proceed` is asked before each round.
    fn play(
        &self,
        game: &Game<'_>,
        seed: u64,
        proceed: &dyn Fn() -> Result<(), Error>,
    ) -> PyResult<Trace> {
        take_undelivered();
        let mut own = Keywords::default();
        let player = match &self.recipe {
            Recipe::Named(name, keywords) => {
                own = keywords.with_own_forecasters()?;
                name.build(game.structure, &own.settings()).map_err(raise)
            }
            Recipe::Foreign(build, feedback) => Python::attach(|py| {
                foreign::player(build.bind(py).call1((seed,))?, game.structure, *feedback)
            }),
        }?;
        let step = |run: &mut Run, losses: &[f64]| {
            proceed()?;
            let loss = match self.recipe {
                Recipe::Named(..) => run.play(losses),
                // A user's learner may count on `decide` coming before each `update`.
                Recipe::Foreign(..) => run.play_watched(losses, |_, _| {}),
            }?;
            own.check_forecasters().map_err(carry)?;
            take_undelivered().map_or(Ok(()), Err).map_err(carry)?;
            Ok(loss)
        };
        game.play(Run::new(player, seed), seed, step).map_err(|(round, error): Failure| {
            raise_at(format_args!("{}, seed {seed}, round {round}: ", self.label), error)
        })
    }
}

/// A `Learner` lends its name and settings, so they must fit the comparison.
fn check_model(label: &str, model: &Learner, game: &Game<'_>, feedback: Feedback) -> PyResult<()> {
    let fingerprint = |structure: &Structure| structure.fingerprint().map_err(raise);
    let fault = if fingerprint(&model.structure.get().0)? != fingerprint(game.structure)? {
        "is on another structure".into()
    } else if model.keywords.feedback != feedback {
        let (own, shared) = (model.keywords.feedback.as_str(), feedback.as_str());
        format!("takes {own} feedback, but the comparison has feedback={shared:?}")
    } else if model.keywords.objective == Objective::Rewards {
        "takes rewards, but a comparison takes losses: negate the table and the range".into()
    } else if ![0.0, game.switching_cost].contains(&model.keywords.switching_cost) {
        format!("has another switching_cost than the comparison's, {}", game.switching_cost)
    } else if model.rounds > 0 {
        "has already played; a comparison needs a new learner".into()
    } else {
        return Ok(());
    };
    Err(invalid(format!("{label} {fault}")))
}
