//! How `auto` learns from a round's losses.

use std::borrow::Cow;

use bregman::Separable;
use bregman::vector::Summary;
use decompose::Decompose;
use polytopes::Project;
use rand::Rng;

use super::Auto;
use super::guard::Guard;
use crate::auto::pilot::PilotRound;
use crate::auto::watch::{Duel, Score, Watch};
use crate::backlog::{Backlog, PlainUpdate};
use crate::change::{Arrival, Crossed, KnownCosts, Terms};
use crate::snapshot::{concept_loss, shifted_dot};
use crate::{Decision, Error, Learner, LossDomain, Part, Seen, Snapshot, Staged};

#[derive(Clone, Debug)]
pub(super) struct StagedRound<R, P> {
    pilot: PilotRound,
    watch: Watch,
    /// The offset of the losses themselves.
    offset: f64,
    /// Whether the guard has staged this round too.
    guard_learns: bool,
    new_guard: Option<Box<Guard<R, P>>>,
}

/// A round's losses with its known costs, and with stand-ins for those that are closed.
struct Costs<'a> {
    values: Cow<'a, [f64]>,
    summary: Summary,
    offset: f64,
    offset_of_losses: f64,
}

impl<P: Decompose + Project<R> + Clone, R: Separable> Auto<P, R> {
    fn costs_of<'a>(&self, losses: &'a [f64], known: &KnownCosts) -> Result<Costs<'a>, Error> {
        let mut values = self.domain.filled(losses, self.stretches.closed())?;
        let mut summary = self.domain.check(&values)?;
        let offset_of_losses = self.domain.offset(summary);
        if !known.is_empty() {
            known.add_to(values.to_mut(), 1.0);
            summary = Summary::of_finite(&values, self.domain.d)?;
        }
        Ok(Costs { values, summary, offset: self.domain.offset(summary), offset_of_losses })
    }

    /// Scores a round whose `decision`, if that is known, was `drawn` like this.
    fn stage_round(
        &mut self,
        losses: &[f64],
        drawn: Option<&Snapshot>,
        decision: Option<&Decision>,
    ) -> Result<StagedRound<R, P>, Error> {
        let terms = decision.map_or(Terms::NONE, Decision::terms);
        let Costs { values: costs, summary, offset, offset_of_losses } =
            self.costs_of(losses, &terms.known)?;
        drawn.map_or(Ok(()), |drawn| drawn.check(self.domain.d))?;
        // A snapshot has the pilot, and then the guard if that was awake.
        let (drawn_pilot, drawn_duel) = match drawn {
            Some(Snapshot::Mixture(parts)) => match &parts[..] {
                [pilot] => (Some(&pilot.snapshot), None),
                [pilot, guard] => (Some(&pilot.snapshot), Some((pilot.share, guard))),
                _ => return Err(Error::ForeignDecision),
            },
            whole => (whole, None),
        };
        let open = self.stretches.face(&self.polytope);
        let pilot = self.pilot.stage(
            &open,
            &costs,
            summary,
            offset,
            drawn_pilot,
            &terms.paid_by_members,
        )?;

        let waited =
            decision.map_or(0, |decision| self.watch.rounds().saturating_sub(decision.round));
        let mut score =
            Score { excess: pilot.excess, rise_of_best: pilot.rise_of_best, waited, duel: None };
        let duel_with = |loss: f64| Duel { guard: loss - pilot.least_loss, pilot: pilot.excess };
        if let Some((pilot_share, guard)) = drawn_duel {
            let duel = duel_with(guard.snapshot.loss(&costs, offset));
            score.excess = guard.share * duel.guard + pilot_share * duel.pilot;
            score.duel = Some(duel);
        } else if let (None, Some(guard)) = (drawn, &self.guard) {
            let marginals = guard.descent.marginals().ok_or(Error::NoProbabilities)?;
            let duel = duel_with(shifted_dot(&marginals, &costs, offset));
            score.excess = self.watch.mean(duel);
            score.duel = Some(duel);
        }
        if let Some(decision) = decision.filter(|_| self.costs.switching > 0.0) {
            score.excess =
                concept_loss(decision.components(), &costs, offset) - pilot.least_loss + terms.paid;
        }

        let watch = self.watch.after(score)?;
        let mut round = StagedRound {
            pilot,
            watch,
            offset: offset_of_losses,
            guard_learns: false,
            new_guard: None,
        };
        match &mut self.guard {
            None if round.watch.is_awake() => round.new_guard = Some(self.new_guard(&round.watch)?),
            Some(guard) if round.watch.is_awake() && score.duel.is_some() => {
                guard.stage(&costs, drawn_duel.map(|(_, part)| &part.snapshot), &round.watch)?;
                round.guard_learns = true;
            }
            _ => {}
        }
        Ok(round)
    }

    fn commit_round(&mut self, round: StagedRound<R, P>, losses: &[f64]) {
        match &mut self.guard {
            Some(guard) if round.guard_learns => guard.commit(),
            Some(_) if round.watch.is_awake() => {}
            _ => self.guard = round.new_guard,
        }
        self.watch = round.watch;
        self.pilot.commit(round.pilot);
        self.pilot
            .observe(Seen::all(losses).except(self.stretches.closed()).with_offset(round.offset));
    }

    /// Learns the `losses` of a `decision` that has its snapshot.
    fn settle(&mut self, decision: &Decision, losses: &[f64]) -> Result<(), Error> {
        self.staged = None;
        match self.stretches.arrival(decision, losses, self.domain, self.fingerprint())? {
            Arrival::InStretch(drawn) => {
                decision.check(decision.mark, self.domain.d)?;
                let round = self.stage_round(losses, Some(&drawn), Some(decision))?;
                self.commit_round(round, losses);
            }
            Arrival::Crossed(crossed) => self.learn_crossed(&crossed),
        }
        Ok(())
    }

    /// Only the forecasters learn from a round of an earlier stretch.
    fn learn_crossed(&mut self, crossed: &Crossed) {
        self.pilot.observe(crossed.seen());
        self.earlier.leave_out(0.0);
        self.earlier_regret = None;
    }
}

impl<P: Decompose + Project<R> + Clone, R: Separable> Staged for Auto<P, R> {
    fn stage(&mut self, losses: &[f64], drawn: Option<&Snapshot>) -> Result<(), Error> {
        self.staged = None;
        if self.costs.switching > 0.0 {
            return Err(Error::Unsupported("an ensemble cannot count a member's switching costs"));
        }
        self.staged = Some(self.stage_round(losses, drawn, None)?);
        losses.clone_into(&mut self.staged_losses);
        Ok(())
    }

    fn commit(&mut self) {
        if let Some(round) = self.staged.take() {
            let losses = std::mem::take(&mut self.staged_losses);
            self.commit_round(round, &losses);
            self.staged_losses = losses;
        }
    }

    fn snapshot(&self) -> Result<Snapshot, Error> {
        if self.costs.switching > 0.0 {
            return self.snapshot_with_costs(&KnownCosts::default());
        }
        let pilot = self.pilot.snapshot(&self.stretches.face(&self.polytope))?;
        let mut parts = vec![Part { share: self.watch.pilot_share(), snapshot: pilot }];
        if let Some(guard) = &self.guard {
            parts.push(Part {
                share: self.watch.guard_share(),
                snapshot: guard.descent.snapshot()?,
            });
        }
        Ok(Snapshot::Mixture(parts))
    }

    fn fingerprint(&self) -> u64 {
        self.identity.structure
    }

    fn decide_late(&mut self, known: Option<&[f64]>, rng: &mut dyn Rng) -> Result<Decision, Error> {
        if let Some(known) = known {
            return self.decide_knowing(known, rng);
        }
        if self.costs.switching > 0.0 {
            return self.decide(rng);
        }
        let snapshot = self.snapshot()?;
        Ok(self.draw_plainly(rng)?.with_snapshot(snapshot, self.fingerprint()))
    }

    fn update_late(&mut self, decision: &Decision, losses: &[f64]) -> Result<(), Error> {
        self.settle(decision, losses)?;
        self.costs.release(decision);
        self.backlog.record_settled(self.domain.most());
        Ok(())
    }
}

impl<P: Decompose + Project<R> + Clone, R: Separable> PlainUpdate for Auto<P, R> {
    fn loss_domain(&self) -> LossDomain {
        self.domain
    }

    fn backlog(&mut self) -> &mut Backlog {
        &mut self.backlog
    }

    fn position(&self) -> Option<Vec<f64>> {
        self.marginals().map(Cow::into_owned)
    }

    fn missing(&self) -> &[usize] {
        self.stretches.closed()
    }

    fn learn(&mut self, losses: &[f64]) -> Result<(), Error> {
        self.staged = None;
        match self.costs.latest().filter(|decision| self.stretches.is_current(decision)) {
            Some(decision) => self.settle(&decision.copy(), losses)?,
            None => {
                let drawn = (self.costs.switching > 0.0).then(|| self.snapshot()).transpose()?;
                let round = self.stage_round(losses, drawn.as_ref(), None)?;
                self.commit_round(round, losses);
            }
        }
        self.costs.record_plain_update(self.backlog.has_surplus());
        Ok(())
    }

    fn learn_stale(&mut self, losses: &[f64]) -> Result<(), Error> {
        self.learn_crossed(&self.stretches.stale(losses, self.domain)?);
        self.costs.release_all();
        Ok(())
    }
}
