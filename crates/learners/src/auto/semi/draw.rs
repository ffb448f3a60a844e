//! How semi-bandit `auto` draws, and with what probabilities.

use std::borrow::Cow;

use bregman::Entropy;
use decompose::Decompose;
use polytopes::{Face, Project};
use rand::{Rng, RngExt};

use super::Guarded;
use super::pilot::Plan;
use crate::change::{KnownCosts, entries};
use crate::decision::Few;
use crate::forecast::Surcharges;
use crate::{Decision, Error};

pub(super) struct Drawn {
    pub(super) decision: Decision,
    /// The component that won the pilot's ties. None if the guard drew.
    pub(super) favorite: Option<usize>,
}

impl<P: Decompose + Project<Entropy> + Clone> Guarded<P> {
    /// The guard's chance of drawing anew.
    pub(super) fn guard_share(&self) -> f64 {
        if self.hold.now.is_over() { self.guard.share() } else { 0.0 }
    }

    /// The pilot's plans, which share its chance equally.
    fn plans(&self, known: &KnownCosts) -> Result<Cow<'_, [Plan]>, Error> {
        if self.guard_share() == 1.0 {
            return Ok(Cow::Borrowed(&[]));
        }
        let hold = &self.hold.now;
        let entry = hold.hurdle(self.switching_cost);
        let open = Face { polytope: &self.polytope, barred: self.guard.closed() };
        self.pilot.plans(&open, Surcharges { known, entry, held: hold.concept.as_deref() })
    }

    pub(super) fn draw_concept(
        &mut self,
        known: &KnownCosts,
        rng: &mut dyn Rng,
    ) -> Result<Drawn, Error> {
        if let Some((concept, divisors)) = self.hold.now.kept_by_guard() {
            let decision =
                Decision { divisors: Some(divisors.to_vec()), ..Decision::certain(concept) };
            return Ok(Drawn { decision, favorite: None });
        }
        let share = self.guard_share();
        let of_guard = self.guard.draw(share, rng)?;
        let plans = self.plans(known)?;
        let (chosen, favorite) = match (of_guard, &*plans) {
            (Some(concept), _) => (concept, None),
            (None, [only]) => (only.concept.clone(), Some(only.favorite)),
            (None, plans) => {
                let plan = &plans[rng.random_range(..plans.len())];
                (plan.concept.clone(), Some(plan.favorite))
            }
        };

        let of_pilot = self.pilot_probabilities(&plans, &chosen);
        let mixed_with = |of_guard: &[f64]| {
            let mix = |(&i, pilot): (&usize, &f64)| pilot + share * of_guard.get(i).unwrap_or(&0.0);
            chosen.iter().zip(&of_pilot).map(mix).collect::<Few<f64>>()
        };
        let probabilities = mixed_with(&self.guard.marginals()?);
        let divisors = if self.switching_cost > 0.0 {
            // Nobody knows what the pilot would have played during a hold, so only the guard's draws count.
            let divisor =
                |&i: &usize| favorite.map_or_else(|| share * self.guard.weights()[i], |_| f64::MAX);
            Some(chosen.iter().map(divisor).collect())
        } else {
            // On cycles the guard's estimates count its flow, not the part that is played.
            self.domain.has_cycles.then(|| mixed_with(self.guard.weights()).to_vec())
        };
        Ok(Drawn {
            decision: Decision { divisors, ..Decision::drawn(chosen, probabilities)? },
            favorite,
        })
    }

    /// Charges a new `decision` for its switches, and holds its concept.
    pub(super) fn keep(&mut self, decision: &mut Decision, is_guards: bool) {
        let hold = &self.hold.now;
        let entered = entries(hold.concept.as_deref(), decision.components());
        let divisors = decision.divisors.clone().filter(|_| is_guards);
        let next = hold.after(decision.components(), entered > 0.0, divisors);
        let terms = decision.terms.get_or_insert_default();
        terms.paid = self.switching_cost * entered;
        terms.draw = self.hold.replace(next);
    }

    /// For each of the `chosen` components, the chance that the pilot makes the decision and includes it.
    fn pilot_probabilities(&self, plans: &[Plan], chosen: &[usize]) -> Few<f64> {
        if let [only] = plans
            && only.concept == chosen
        {
            return chosen.iter().map(|_| 1.0 - self.guard_share()).collect();
        }
        let mut marginals = vec![0.0; self.domain.d];
        self.add_plans(plans, &mut marginals);
        chosen.iter().map(|&i| marginals[i]).collect()
    }

    fn add_plans(&self, plans: &[Plan], marginals: &mut [f64]) {
        let chance = (1.0 - self.guard_share()) / plans.len() as f64;
        for plan in plans {
            for &component in &plan.concept {
                marginals[component] += chance;
            }
        }
    }

    /// The marginals of a decision without known costs.
    pub(super) fn next_marginals(&self) -> Result<Vec<f64>, Error> {
        let share = self.guard_share();
        let mut marginals: Vec<f64> = self.guard.marginals()?.iter().map(|x| share * x).collect();
        marginals.resize(self.domain.d, 0.0);
        match self.hold.now.kept_by_guard() {
            Some((concept, _)) => {
                for &component in concept {
                    marginals[component] = 1.0;
                }
            }
            None => self.add_plans(&self.plans(&KnownCosts::default())?, &mut marginals),
        }
        Ok(marginals)
    }
}
