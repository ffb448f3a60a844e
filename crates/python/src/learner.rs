//! A learner chosen by name.

use arena::learners::prelude::{Learner as _, *};
use arena::{Name, Player, Settings};
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::Reduced;
use crate::convert::{Floats, Vector, Whole, number};
use crate::decision::Decision;
use crate::error::{invalid, raise};
use crate::structure::Core;

/// A learner on a structure, chosen by one of the names in `structure.learners(feedback)`.
///
/// `feedback` is what it is shown: every loss ("full"), those of the components that it chose
/// ("semi"), or only their total ("bandit"). The last two need `loss_range`, the (low, high) of a
/// component's loss; with `clamp`, a loss outside is moved in instead of refused. The step tunes
/// itself, unless `eta` fixes it or `horizon` asks for the best one for that many rounds. `prior`
/// has a starting weight for each component.
///
/// A call that raises leaves the learner unchanged.
#[pyclass(module = "hedgerow")]
pub struct Learner {
    /// The structure that it chooses from.
    #[pyo3(get)]
    pub structure: Py<Core>,
    pub name: Name,
    pub settings: Settings,
    player: Player,
    /// The seed of its draws.
    #[pyo3(get)]
    seed: u64,
    /// The number of rounds that it has learned from.
    #[pyo3(get)]
    pub rounds: u64,
    /// The decisions drawn since the last of them.
    draws: u64,
}

/// The settings that `Learner` and `compare` share.
pub fn settings(feedback: &str, loss_range: Option<Vector<'_>>) -> PyResult<Settings> {
    let range = match loss_range.as_ref().map(Vector::values).transpose()? {
        None => None,
        Some(&[low, high]) => Some(low..=high),
        Some(_) => return Err(invalid("loss_range must be a pair, (low, high)")),
    };
    Ok(Settings { feedback: feedback.parse().map_err(invalid)?, range, ..Settings::default() })
}

#[pymethods]
impl Learner {
    #[new]
    #[pyo3(
        signature = (structure, name = "auto", *, feedback = "full", seed = Whole(0), eta = None,
            horizon = None, loss_range = None, clamp = false, prior = None),
        text_signature = "(structure, name='auto', *, feedback='full', seed=0, eta=None, \
            horizon=None, loss_range=None, clamp=False, prior=None)"
    )]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn new(
        structure: Py<Core>,
        name: &str,
        feedback: &str,
        seed: Whole<u64>,
        eta: Option<f64>,
        horizon: Option<Whole<u64>>,
        loss_range: Option<Vector<'_>>,
        clamp: bool,
        prior: Option<Vector<'_>>,
    ) -> PyResult<Self> {
        let step = match (eta, horizon) {
            (None, None) => Step::default(),
            (Some(eta), None) => Step::Fixed(eta),
            (None, Some(rounds)) => Step::Horizon(rounds.0),
            (Some(_), Some(_)) => {
                return Err(invalid("eta and horizon both set the step: give one"));
            }
        };
        let prior = prior.as_ref().map(Vector::values).transpose()?.map(<[f64]>::to_vec);
        let settings = Settings { step, clamp, prior, ..settings(feedback, loss_range)? };
        let name: Name = name.parse().map_err(invalid)?;
        let player = name.build(&structure.get().0, &settings).map_err(raise)?;
        Ok(Self { structure, name, settings, player, seed: seed.0, rounds: 0, draws: 0 })
    }

    /// The name that it was chosen by.
    #[getter]
    fn name(&self) -> &'static str {
        self.name.as_str()
    }

    /// What it is shown: "full", "semi" or "bandit".
    #[getter]
    fn feedback(&self) -> &'static str {
        self.settings.feedback.as_str()
    }

    /// Draws a concept. Each call is a new draw, and none changes the weights.
    fn decide(&mut self) -> PyResult<Decision> {
        let rng = &mut arena::round_generator(self.seed, self.rounds, self.draws);
        let decision = self.player.decide(rng).map_err(raise)?;
        self.draws = self.draws.wrapping_add(1);
        Ok(Decision::new(decision))
    }

    /// Ends a round under full feedback, with one finite loss for each component.
    ///
    /// The bound takes the round's decision to be drawn since the last update. It does not cover
    /// decisions whose losses arrive rounds later.
    fn update(&mut self, losses: Vector<'_>) -> PyResult<()> {
        let Player::Full(learner) = &mut self.player else {
            return Err(self.wrong_call("observe(decision, seen)"));
        };
        learner.update(losses.values()?).map_err(raise)?;
        self.end_round();
        Ok(())
    }

    /// Learns from a decision under partial feedback.
    ///
    /// `seen` has a loss for each of `decision.components` under "semi" feedback, and is their
    /// total under "bandit" feedback. If it is refused, the decision stays open.
    fn observe(&mut self, decision: &mut Decision, seen: &Bound<'_, PyAny>) -> PyResult<()> {
        let (single, vector);
        let seen = if let Some(number) = number(seen) {
            single = [number];
            &single
        } else {
            vector = Vector::or_number(seen)?;
            vector.values()?
        };
        match (&mut self.player, seen) {
            (Player::Semi(learner), _) => decision.settle(|open| learner.observe(open, seen)),
            (Player::Bandit(learner), &[total]) => {
                decision.settle(|open| learner.observe(open, total))
            }
            (Player::Bandit(_), _) => Err(invalid("bandit feedback is one number, the total")),
            (Player::Full(_), _) => Err(self.wrong_call("update(losses)")),
        }?;
        self.end_round();
        Ok(())
    }

    /// Learns that a decision failed: each of its components gets the worst loss of the range.
    fn fail(&mut self, decision: &mut Decision) -> PyResult<()> {
        match &mut self.player {
            Player::Semi(learner) => decision.settle(|open| learner.fail(open)),
            Player::Bandit(learner) => decision.settle(|open| learner.fail(open)),
            Player::Full(_) => Err(self.wrong_call("update(losses)")),
        }?;
        self.end_round();
        Ok(())
    }

    /// Each component's probability of being in the next decision; None for the perturbed leader.
    fn marginals<'py>(&self, py: Python<'py>) -> Option<Floats<'py>> {
        self.player.marginals().map(|marginals| PyArray1::from_slice(py, &marginals))
    }

    /// The proved limit on the regret so far, in the losses' unit; None if no theorem applies.
    fn bound(&self) -> Option<f64> {
        self.player.guarantee().bound()
    }

    /// The bound in words, with the sense in which it holds, or the reason that there is none.
    fn guarantee(&self) -> String {
        self.player.guarantee().to_string()
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        let (structure, name) = (self.structure.bind(py).repr()?, self.name);
        let mut text = format!("<Learner '{name}' on {structure}");
        for (key, value) in self.keywords(py)?.iter().filter(|(key, _)| key.to_string() != "prior")
        {
            text += &format!(", {key}={value:?}");
        }
        Ok(format!("{text}, after {} rounds>", self.rounds))
    }

    fn __reduce__<'py>(&mut self, py: Python<'py>) -> Reduced<'py> {
        let build = py.import("copyreg")?.getattr("__newobj_ex__")?;
        let arguments = (py.get_type::<Self>(), (&self.structure, self.name()), self.keywords(py)?);
        (build, arguments, (write(&mut self.player)?, self.rounds, self.draws)).into_pyobject(py)
    }

    fn __setstate__(&mut self, state: (String, u64, u64)) -> PyResult<()> {
        let fresh = self.name.build(&self.structure.get().0, &self.settings).map_err(raise)?;
        (self.player, self.rounds, self.draws) = (read(fresh, &state.0)?, state.1, state.2);
        Ok(())
    }
}

impl Learner {
    fn end_round(&mut self) {
        (self.rounds, self.draws) = (self.rounds.wrapping_add(1), 0);
    }

    fn wrong_call(&self, right: &str) -> PyErr {
        invalid(format!("this learner takes {} feedback: call {right}", self.feedback()))
    }

    /// The keywords that build it again.
    fn keywords<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (keywords, Settings { step, range, clamp, prior, .. }) =
            (PyDict::new(py), &self.settings);
        keywords.set_item("feedback", self.feedback())?;
        keywords.set_item("seed", self.seed)?;
        match step {
            Step::Fixed(eta) => keywords.set_item("eta", eta)?,
            Step::Horizon(rounds) => keywords.set_item("horizon", rounds)?,
            _ => {}
        }
        if let Some(range) = range {
            keywords.set_item("loss_range", (range.start(), range.end()))?;
        }
        if *clamp {
            keywords.set_item("clamp", true)?;
        }
        if let Some(prior) = prior {
            keywords.set_item("prior", prior)?;
        }
        Ok(keywords)
    }
}

/// A learner's state as the text that a pickle holds.
pub fn write(learner: &mut impl Save) -> PyResult<String> {
    serde_json::to_string(&Saved::of(learner).map_err(raise)?).map_err(invalid)
}

/// A `fresh` learner with the state that [`write`] gave.
pub fn read<L: Save>(fresh: L, state: &str) -> PyResult<L> {
    fresh.restore(&serde_json::from_str(state).map_err(invalid)?).map_err(raise)
}
