//! A learner chosen by name.

use arena::learners::Error;
use arena::learners::prelude::{Learner as _, *};
use arena::{Name, Player};
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};

use crate::Reduced;
use crate::convert::{
    Floats, Indices, Vector, Whole, component_list, indices, number, old_indices,
};
use crate::decision::Decision;
use crate::error::{invalid, raise, raise_at};
use crate::forecaster::PythonForecaster;
use crate::keywords::Keywords;
use crate::outcome::outcomes;
use crate::structure::Core;

/// A learner on a structure, chosen by one of the names in `structure.learners(feedback)`.
///
/// `feedback` is what it is shown: every loss ("full"), those of the components that it chose
/// ("semi"), or only their total ("bandit"). Under the last two, all learners but "auto" need
/// `loss_range`, the (low, high) of a component's loss; with `clamp`, a loss outside is moved in instead
/// of refused. `initial_losses` are typical losses for "auto" to start from there. The step tunes
/// itself, unless `eta` fixes it or `horizon` asks for the best one for that many rounds. `prior`
/// has a starting weight for each component. `forecasters` are models of your own for "auto" under
/// full feedback, each with `observe(losses)` and `forecast()`. `confidence` is the probability with
/// which `seen_bound()` must hold, if it need not be certain. With `rewards`, every value and range that
/// you give is one of rewards. `tracking` asks for a bound against concepts into which that many
/// components may enter, and needs `horizon` and `loss_range`. "auto" pays `switching_cost` for each
/// component that enters its concept.
///
/// A call that raises leaves the learner unchanged.
#[pyclass(module = "hedgerow")]
pub struct Learner {
    /// The structure that it chooses from.
    #[pyo3(get)]
    pub structure: Py<Core>,
    pub name: Name,
    pub keywords: Keywords,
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

#[pymethods]
impl Learner {
    #[new]
    #[pyo3(
        signature = (structure, name = "auto", *, feedback = "full", seed = Whole(0), eta = None,
            horizon = None, loss_range = None, clamp = false, prior = None, confidence = None,
            initial_losses = None, rewards = false, tracking = None, switching_cost = 0.0,
            forecasters = Vec::new()),
        text_signature = "(structure, name='auto', *, feedback='full', seed=0, eta=None, \
            horizon=None, loss_range=None, clamp=False, prior=None, confidence=None, \
            initial_losses=None, rewards=False, tracking=None, switching_cost=0.0, forecasters=())"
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
        confidence: Option<f64>,
        initial_losses: Option<Vector<'_>>,
        rewards: bool,
        tracking: Option<Whole<u64>>,
        switching_cost: f64,
        forecasters: Vec<Bound<'_, PyAny>>,
    ) -> PyResult<Self> {
        let step = match (eta, horizon) {
            (None, None) => Step::default(),
            (Some(eta), None) => Step::Fixed(eta),
            (None, Some(rounds)) => Step::Horizon(rounds.0),
            (Some(_), Some(_)) => {
                return Err(invalid("eta and horizon both set the step: give one"));
            }
        };
        let copy = |vector: Vector<'_>| vector.values().map(<[f64]>::to_vec);
        let prior = prior.map(copy).transpose()?;
        let initial_losses = initial_losses.map(copy).transpose()?;
        let forecasters = forecasters.iter().map(PythonForecaster::new).collect::<PyResult<_>>()?;
        let shared = Keywords::shared(feedback, loss_range, clamp, rewards)?;
        let tracking = tracking.map(|entries| entries.0);
        let keywords = Keywords {
            step,
            tracking,
            switching_cost,
            prior,
            confidence,
            initial_losses,
            forecasters,
            ..shared
        };
        let name: Name = name.parse().map_err(invalid)?;
        let player = name.build(&structure.get().0, &keywords.settings()).map_err(raise)?;
        Ok(Self { structure, name, keywords, player, seed: seed.0, rounds: 0, draws: 0 })
    }

    /// The name that it was chosen by.
    #[getter]
    fn name(&self) -> &'static str {
        self.name.as_str()
    }

    /// What it is shown: "full", "semi" or "bandit".
    #[getter]
    fn feedback(&self) -> &'static str {
        self.keywords.feedback.as_str()
    }

    /// Draws a concept. Each call is a new draw, and any number may be open.
    ///
    /// For "auto", `known` has a cost of at least 0 for each component that holds for this decision alone,
    /// such as a toll. It counts in the regret. Leave it out of the losses that you report.
    #[pyo3(signature = (known = None))]
    fn decide(&mut self, known: Option<Vector<'_>>) -> PyResult<Decision> {
        let rng = &mut arena::round_generator(self.seed, self.rounds, self.draws);
        let known = known.as_ref().map(Vector::values).transpose()?;
        let decision = self.player.decide_late(known, rng).map_err(|error| match error {
            Error::Input(_) if known.is_some() => raise_at("known: ", error),
            error => raise(error),
        })?;
        self.draws = self.draws.wrapping_add(1);
        Ok(Decision::new(decision))
    }

    /// Closes these components. A closed one is never drawn, keeps its history, and needs no loss: its
    /// entry may be NaN. The bound is then against the best concept of each stretch between changes.
    fn close(&mut self, components: &Bound<'_, PyAny>) -> PyResult<()> {
        self.player.close(&component_list(components)?).map_err(raise)
    }

    /// Opens these components again.
    fn open(&mut self, components: &Bound<'_, PyAny>) -> PyResult<()> {
        self.player.open(&component_list(components)?).map_err(raise)
    }

    /// The components that are closed.
    #[getter]
    fn closed<'py>(&self, py: Python<'py>) -> Indices<'py> {
        indices(py, self.player.closed())
    }

    /// A learner on a new structure, whose component i is this one's `old[i]`, or is new if that is None.
    ///
    /// Give it the feedback on the open decisions, in the terms of the structure that they were drawn on.
    /// It takes over the forecasters, each of which needs a method `remap(old)`.
    fn remap(&self, structure: Py<Core>, old: &Bound<'_, PyAny>) -> PyResult<Self> {
        let sources = old_indices(old)?;
        for forecaster in &self.keywords.forecasters {
            forecaster.try_remap(old.py(), &sources)?;
        }
        let player = self.player.remap(structure.get().0.clone(), &sources).map_err(raise)?;
        let keywords = Keywords { prior: None, initial_losses: None, ..self.keywords.clone() };
        Ok(Self { structure, keywords, player, ..*self })
    }

    /// Ends a round under full feedback, with one finite loss for each component.
    ///
    /// While more decisions have been drawn than there were updates, the losses may be late, and the
    /// bound makes an allowance for that. `withdraw` takes back a decision that gets no update. If losses
    /// do come late, `observe` learns better.
    fn update(&mut self, losses: Vector<'_>) -> PyResult<()> {
        let Player::Full(learner) = &mut self.player else {
            return Err(self.wrong_call("observe(decision, seen)"));
        };
        let objective = self.keywords.objective;
        let learned = learner.update(&objective.losses(losses.values()?));
        learned.map_err(|error| raise(objective.reword(error)))?;
        self.end_round();
        self.keywords.check_forecasters()
    }

    /// Learns from a decision, however late and in any order.
    ///
    /// `seen` has a loss for every component under "full" feedback, one for each of
    /// `decision.components` under "semi" feedback, and is their total under "bandit" feedback. In a list
    /// of "semi" losses, `FAILED` or `UNKNOWN` may stand for one. If it is refused, the decision stays open.
    fn observe(&mut self, decision: &mut Decision, seen: &Bound<'_, PyAny>) -> PyResult<()> {
        let objective = self.keywords.objective;
        if let (Player::Semi(learner), Some(outcomes)) =
            (&mut self.player, outcomes(seen, objective)?)
        {
            decision.settle(objective, |open| learner.report(open, &outcomes))?;
            self.end_round();
            return Ok(());
        }
        let (single, vector);
        let seen = if let Some(number) = number(seen) {
            single = [number];
            &single
        } else {
            vector = Vector::or_number(seen)?;
            vector.values()?
        };
        let seen = &*objective.losses(seen);
        decision.settle(objective, |open| self.player.settle(open, seen))?;
        self.end_round();
        self.keywords.check_forecasters()
    }

    /// Learns that a decision failed as a whole, which blames each of its components.
    fn fail(&mut self, decision: &mut Decision) -> PyResult<()> {
        match &mut self.player {
            Player::Semi(learner) => {
                decision.settle(self.keywords.objective, |open| learner.fail(open))
            }
            Player::Bandit(learner) => {
                decision.settle(self.keywords.objective, |open| learner.fail(open))
            }
            Player::Full(_) => Err(self.wrong_call("update(losses)")),
        }?;
        self.end_round();
        Ok(())
    }

    /// Takes back a decision that will get no feedback of its own, so the bound need not allow for it.
    fn withdraw(&mut self, decision: &mut Decision) -> PyResult<()> {
        decision.settle(self.keywords.objective, |open| {
            self.player.withdraw(open);
            Ok(())
        })
    }

    /// Each component's probability of being in the next decision; None for "perturbed-leader" and
    /// "thompson".
    fn marginals<'py>(&mut self, py: Python<'py>) -> PyResult<Option<Floats<'py>>> {
        if let Some(marginals) = self.player.marginals() {
            return Ok(Some(PyArray1::from_slice(py, &marginals)));
        }
        if !matches!(self.name, Name::PerturbedLeader | Name::Thompson) {
            // An oracle or a forecaster has failed, and only a draw can raise its exception.
            let decision = self.player.decide(&mut arena::round_generator(0, 0, 0));
            self.player.withdraw(decision.map_err(raise)?);
        }
        Ok(self.player.marginals().map(|marginals| PyArray1::from_slice(py, &marginals)))
    }

    /// The proved limit on the regret so far, in the losses' unit; None if no theorem applies.
    fn bound(&self) -> Option<f64> {
        self.player.guarantee().bound()
    }

    /// The bound in words, with the sense in which it holds, or the reason that there is none.
    fn guarantee(&self) -> String {
        self.player.guarantee().to_string()
    }

    /// Under "semi" feedback, a limit on the regret of the concepts drawn that follows from the losses
    /// seen alone. It holds under any delay and after failures. None under other feedback.
    fn seen_bound(&self) -> Option<f64> {
        self.player.seen_guarantee().bound()
    }

    /// That bound in words.
    fn seen_guarantee(&self) -> String {
        self.player.seen_guarantee().to_string()
    }

    /// For "auto", each member's chance of making the next decision, by name. None for other learners.
    fn shares<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyDict>>> {
        self.player.status().map(|status| status.shares.into_py_dict(py)).transpose()
    }

    /// For "auto", whether the pilot has done so badly that the guard has stepped in. None for other learners.
    #[getter]
    fn guard_awake(&self) -> Option<bool> {
        self.player.status().map(|status| status.guard_awake)
    }

    /// For "auto" under full feedback, the exact expected regret so far. None where it is not known.
    fn regret(&self) -> Option<f64> {
        self.player.status()?.regret
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        let structure = self.structure.bind(py).repr()?;
        let mut text = format!("<Learner '{}' on {structure}", self.name);
        for (key, value) in self.keywords.to_dict(py, self.seed)? {
            if !matches!(key.to_string().as_str(), "prior" | "initial_losses") {
                text += &format!(", {key}={value:?}");
            }
        }
        Ok(format!("{text}, after {} rounds>", self.rounds))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Reduced<'py> {
        let build = py.import("copyreg")?.getattr("__newobj_ex__")?;
        let keywords = self.keywords.to_dict(py, self.seed)?;
        let arguments = (py.get_type::<Self>(), (&self.structure, self.name()), keywords);
        (build, arguments, (write(&self.player)?, self.rounds, self.draws)).into_pyobject(py)
    }

    fn __setstate__(&mut self, state: (String, u64, u64)) -> PyResult<()> {
        let (saved, rounds, draws) = state;
        let fresh = self.name.build(&self.structure.get().0, &self.keywords.settings());
        self.player = read(fresh.map_err(raise)?, &saved)?;
        self.rounds = rounds;
        self.draws = draws;
        Ok(())
    }
}

impl Learner {
    fn end_round(&mut self) {
        self.rounds = self.rounds.wrapping_add(1);
        self.draws = 0;
    }

    fn wrong_call(&self, right: &str) -> PyErr {
        invalid(format!("this learner takes {} feedback: call {right}", self.feedback()))
    }
}

/// A learner's state as the text that a pickle holds.
pub fn write(learner: &impl Save) -> PyResult<String> {
    serde_json::to_string(&learner.save().map_err(raise)?).map_err(invalid)
}

/// A `fresh` learner with the state that [`write`] gave.
pub fn read<L: Save>(fresh: L, state: &str) -> PyResult<L> {
    fresh.restore(&serde_json::from_str(state).map_err(invalid)?).map_err(raise)
}
