//! A learner written in Python, as a player of the Rust loop.

use std::borrow::Cow;
use std::collections::VecDeque;

use arena::learners::decompose::SLACK;
use arena::learners::prelude::*;
use arena::learners::rand::Rng;
use arena::learners::{Error, Kind, Refused};
use arena::{Feedback, Player, Structure};
use numpy::PyArray1;
use pyo3::prelude::*;

use crate::convert::{Vector, concept};
use crate::error::{carry, invalid, raise, raise_at};

struct Foreign {
    learner: Py<PyAny>,
    structure: Structure,
    /// What its `decide` has returned, to hand back with the feedback, which comes in the same order.
    decisions: VecDeque<Py<PyAny>>,
    /// These two are read after each round, because the methods that give them cannot fail.
    marginals: Option<Vec<f64>>,
    bound: Option<f64>,
}

pub fn player(
    learner: Bound<'_, PyAny>,
    structure: &Structure,
    feedback: Feedback,
) -> PyResult<Player> {
    let py = learner.py();
    let mut foreign = Foreign {
        learner: learner.unbind(),
        structure: structure.clone(),
        decisions: VecDeque::new(),
        marginals: None,
        bound: None,
    };
    foreign.refresh(py)?;
    Ok(match feedback {
        Feedback::Full => Player::full(foreign),
        Feedback::Semi => Player::semi(foreign),
        Feedback::Bandit => Player::bandit(foreign),
    })
}

impl Foreign {
    fn refresh(&mut self, py: Python<'_>) -> PyResult<()> {
        let learner = self.learner.bind(py);
        let ask = |method| match learner.getattr_opt(method)? {
            Some(method) => method.call0(),
            None => Ok(py.None().into_bound(py)),
        };
        let marginals = ask("marginals")?.extract::<Option<Vector<'_>>>()?;
        let marginals = marginals.as_ref().map(Vector::values).transpose()?;
        if let Some(w) = marginals {
            let violation =
                self.structure.violation(w).map_err(|error| raise_at("marginals(): ", error))?;
            if violation > SLACK {
                return Err(invalid(format!("marginals() is outside the polytope by {violation}")));
            }
        }
        (self.marginals, self.bound) = (marginals.map(<[f64]>::to_vec), ask("bound")?.extract()?);
        Ok(())
    }

    fn choose(&mut self, py: Python<'_>) -> PyResult<Vec<usize>> {
        let decision = self.learner.bind(py).call_method0("decide")?;
        let chosen = decision.getattr_opt("components")?.unwrap_or_else(|| decision.clone());
        let mut vertex = vec![0.0; self.structure.dimension()];
        let components = concept(&chosen, vertex.len(), "decide()")?;
        components.iter().for_each(|&i| vertex[i] = 1.0);
        // Otherwise a learner could beat the best concept by choosing less than one.
        if self.structure.violation(&vertex).map_err(raise)? > SLACK {
            return Err(invalid(format!("decide() returned {components:?}, which is no concept")));
        }
        self.decisions.push_back(decision.unbind());
        Ok(components)
    }

    fn teach(
        &mut self,
        call: impl FnOnce(&Bound<'_, PyAny>, &Py<PyAny>) -> PyResult<()>,
    ) -> Result<(), Error> {
        Python::attach(|py| {
            let decision = self.decisions.pop_front().unwrap_or_else(|| py.None());
            call(self.learner.bind(py), &decision)?;
            self.refresh(py)
        })
        .map_err(|exception| carry(exception).into())
    }
}

fn refusal(decision: Decision) -> impl FnOnce(Error) -> Refused {
    |error| Refused { error, decision: Box::new(decision) }
}

const NO_FAILURES: Error = Error::Unsupported("a comparison has no failed decisions");

impl Learner for Foreign {
    fn decide(&mut self, _: &mut dyn Rng) -> Result<Decision, Error> {
        Ok(Decision::without_probabilities(Python::attach(|py| self.choose(py)).map_err(carry)?))
    }

    fn marginals(&self) -> Option<Cow<'_, [f64]>> {
        self.marginals.as_deref().map(Cow::Borrowed)
    }

    fn guarantee(&self) -> Guarantee {
        self.bound.map_or(Guarantee::Unproved("the learner states none"), |bound| {
            Guarantee::proved(bound, Kind::InExpectation, "the learner's own")
        })
    }
}

impl FullInformation for Foreign {
    fn update(&mut self, losses: &[f64]) -> Result<(), Error> {
        self.teach(|learner, _| {
            learner.call_method1("update", (PyArray1::from_slice(learner.py(), losses),)).map(drop)
        })
    }
}

impl SemiBandit for Foreign {
    fn observe(&mut self, decision: Decision, losses: &[f64]) -> Result<(), Refused> {
        self.teach(|learner, own| {
            let seen = PyArray1::from_slice(learner.py(), losses);
            learner.call_method1("observe", (own, seen)).map(drop)
        })
        .map_err(refusal(decision))
    }

    fn fail(&mut self, decision: Decision) -> Result<(), Refused> {
        Err(refusal(decision)(NO_FAILURES))
    }
}

impl Bandit for Foreign {
    fn observe(&mut self, decision: Decision, total: f64) -> Result<(), Refused> {
        self.teach(|learner, own| learner.call_method1("observe", (own, total)).map(drop))
            .map_err(refusal(decision))
    }

    fn fail(&mut self, decision: Decision) -> Result<(), Refused> {
        SemiBandit::fail(self, decision)
    }
}

impl Save for Foreign {}
