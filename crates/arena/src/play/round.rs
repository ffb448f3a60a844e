//! One round of a run: the draw, the feedback and the score.

use std::borrow::Cow;

use learners::bregman::vector::{Summary, add_scaled};
use learners::prelude::*;
use learners::{Error, LossDomain, Objective, bregman};

use super::{PseudoLoss, Round, Run, Waiting};
use crate::hindsight::Total;
use crate::{Feedback, Player};

type Watcher<'a> = &'a mut dyn FnMut(&Player, &Decision);

/// A round's losses with its known costs, less the offset that all concepts share.
struct Costs<'a> {
    centered: Cow<'a, [f64]>,
    shared: f64,
    least_loss: f64,
    worst_regret: f64,
    clamped: u64,
}

impl Run {
    /// Plays a `round`, and returns its loss. With a `watcher` it always draws a decision, and shows it
    /// there before the learner learns.
    pub fn play_round(
        &mut self,
        round: Round<'_>,
        watcher: Option<Watcher<'_>>,
    ) -> Result<f64, Error> {
        let domain = self.player.domain();
        let objective = domain.map_or_default(|domain| domain.objective());
        let costs = self.costs(round, domain)?;
        let mut mean_loss = None;
        if let Some(PseudoLoss { means, .. }) = &self.pseudo {
            bregman::Error::check_length(means, round.losses.len())?;
            mean_loss = self.player.expected_loss(means);
        }
        // The bound of `auto` with a switching cost is on the concepts drawn.
        let counts_draws = self.knows_switching_cost && self.player.feedback() == Feedback::Full;
        let is_foreseen = round.known.is_none() && !counts_draws;
        let mut expected =
            if is_foreseen { self.player.expected_loss(&costs.centered) } else { None };
        let needs_draw = watcher.is_some() || self.delay > 0 || self.switching_cost > 0.0;

        let rest = match (expected, &mut self.player) {
            (Some(expected), Player::Full(learner)) if !needs_draw => {
                learner.update(&objective.losses(round.losses))?;
                expected
            }
            _ => {
                let decision = self.draw(round.known)?;
                if round.known.is_some() && !counts_draws {
                    expected = decision.expected_loss(&costs.centered);
                }
                let concept = decision.components().to_vec();
                if let Some(watch) = watcher {
                    watch(&self.player, &decision);
                }
                self.teach(decision, round.losses, objective)?;
                if let (None, Some(pseudo)) = (mean_loss, &self.pseudo) {
                    mean_loss = Some(concept.iter().map(|&i| pseudo.means[i]).sum());
                }
                self.score_draw(concept, expected, &costs)
            }
        };

        let loss = Total { offset: costs.shared, rest };
        let most = domain.map_or(0.0, |domain| domain.size().most() as f64);
        let tally = &mut self.tally;
        tally.loss.add(loss);
        tally.rounds += 1;
        tally.clamped += costs.clamped;
        tally.least_loss = tally.least_loss.min(costs.least_loss);
        tally.comparator_losses += most;
        tally.worst_regret =
            tally.worst_regret.max(costs.worst_regret + most * self.switching_cost).min(f64::MAX);
        if let (Some(pseudo), Some(mean_loss)) = (&mut self.pseudo, mean_loss) {
            pseudo.total += mean_loss;
        }
        Ok(loss.value())
    }

    #[inline]
    fn costs<'a>(&self, round: Round<'a>, domain: Option<LossDomain>) -> Result<Costs<'a>, Error> {
        let Some(domain) = domain else {
            let d = self.player.marginals().map_or(round.losses.len(), |marginals| marginals.len());
            let Summary { low, high, .. } = Summary::of_finite(round.losses, d)?;
            let worst_regret = d as f64 * (high.max(0.0) - low.min(0.0));
            return Ok(Costs {
                centered: round.losses.into(),
                shared: 0.0,
                least_loss: low,
                worst_regret,
                clamped: 0,
            });
        };
        let mut values = domain.filled(round.losses, self.player.closed())?;
        let mut summary = domain.check(&values)?;
        let least_loss = summary.low;
        let clamped = domain.count_clamped(&values);
        if let Some(known) = round.known {
            bregman::Error::check_length(known, values.len())?;
            add_scaled(values.to_mut(), 1.0, known);
            values = domain.filled(&values, self.player.closed())?.into_owned().into();
            summary = Summary::of_finite(&values, values.len())?;
        }
        let offset = domain.offset(summary);
        if offset != 0.0 {
            values = LossDomain::centered(&values, offset).into_owned().into();
        }
        let shared = domain.size().most() as f64 * offset;
        Ok(Costs {
            centered: values,
            shared,
            least_loss,
            worst_regret: domain.worst_regret(summary),
            clamped,
        })
    }

    fn draw(&mut self, known: Option<&[f64]>) -> Result<Decision, Error> {
        let rng = &mut self.generator();
        match (known, self.delay) {
            (None, 0) => self.player.decide(rng),
            (Some(known), 0) => self.player.decide_knowing(known, rng),
            _ => self.player.decide_late(known, rng),
        }
    }

    /// Gives the learner the feedback that is due, now that this `decision` has met these `losses`.
    fn teach(
        &mut self,
        decision: Decision,
        losses: &[f64],
        objective: Objective,
    ) -> Result<(), Error> {
        let values = self.shown(&decision, losses, objective)?;
        if self.delay > 0 {
            let values = values.iter().map(|value| value.is_finite().then_some(*value)).collect();
            self.waiting.push_back(Waiting { decision, values });
            return self.settle_due();
        }
        let learned = match &mut self.player {
            Player::Full(learner) => learner.update(&values).map_err(|error| (error, decision)),
            player => player
                .settle(decision, &values)
                .map_err(|refused| (refused.error, *refused.decision)),
        };
        learned.map_err(|(error, decision)| {
            self.player.withdraw(decision);
            error
        })
    }

    fn settle_due(&mut self) -> Result<(), Error> {
        while self.waiting.len() > self.delay
            && let Some(Waiting { decision, values }) = self.waiting.pop_front()
        {
            let values: Vec<f64> = values.iter().map(|value| value.unwrap_or(f64::NAN)).collect();
            self.player.settle(decision, &values)?;
        }
        Ok(())
    }

    /// What the learner's feedback shows of the `losses`.
    fn shown<'a>(
        &self,
        decision: &Decision,
        losses: &'a [f64],
        objective: Objective,
    ) -> Result<Cow<'a, [f64]>, Error> {
        let mut own = Vec::with_capacity(decision.components().len());
        for &i in decision.components() {
            let too_few = bregman::Error::Length { expected: i + 1, found: losses.len() };
            own.push(objective.loss(*losses.get(i).ok_or(too_few)?));
        }
        Ok(match self.player.feedback() {
            Feedback::Full => {
                let mut all = objective.losses(losses);
                for &i in self.player.closed() {
                    all.to_mut()[i] = f64::NAN;
                }
                all
            }
            Feedback::Semi => own.into(),
            Feedback::Bandit => vec![own.iter().fold(0.0, |sum, value| sum + value)].into(),
        })
    }

    /// The round's loss with its switching cost, given the `concept` drawn and the `expected` loss if that is known.
    fn score_draw(
        &mut self,
        mut concept: Vec<usize>,
        expected: Option<f64>,
        costs: &Costs<'_>,
    ) -> f64 {
        let realized = concept.iter().fold(0.0, |sum, &i| sum + costs.centered[i]);
        let tally = &mut self.tally;
        let mut paid = 0.0;
        if self.switching_cost > 0.0 {
            concept.sort_unstable();
            let held = tally.held.as_ref().unwrap_or(&concept);
            let entered = concept.iter().filter(|i| held.binary_search(i).is_err()).count();
            paid = entered as f64 * self.switching_cost;
            tally.switches += entered as u64;
            tally.held = Some(concept);
        }
        if let Some(total) = &mut tally.drawn_loss {
            total.add(Total { offset: costs.shared, rest: realized + paid });
        }
        tally.has_realized |= expected.is_none();
        expected.unwrap_or(realized) + paid
    }
}
