//! The watch: it knows the exact regret, and says when the guard must play.

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::ada_hedge::{AdaHedge, Standings};
use crate::error::check_finite;
use crate::save::ensure;

/// The regret may pass the budget by this factor, so that rounding alone wakes no guard. The bound allows
/// it too, since it can equal the regret.
const ROUNDING: f64 = 1.0 + 1e-9;

/// How a round went. Every loss is counted from that of the round's own best concept.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Score {
    /// The expected loss of the decision.
    pub(crate) excess: f64,
    /// How much the total of the best fixed concept rose.
    pub(crate) rise_of_best: f64,
    /// None if the guard had no part in the decision.
    pub(crate) duel: Option<Duel>,
}

/// The expected losses of the two that share the decisions while the guard is awake.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Duel {
    pub(crate) guard: f64,
    pub(crate) pilot: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Watch {
    /// The budget is this multiple of `norm`.
    allowance: f64,
    may_sleep: bool,
    regret: f64,
    /// The Euclidean norm of the rounds' excesses.
    norm: f64,
    duty: Option<Duty>,
}

/// The time since the guard woke.
#[derive(Clone, Debug)]
struct Duty {
    /// The regret when it woke, and the excess of what was drawn before and settled since.
    regret_before: f64,
    /// Weighs the guard, which comes first, against the pilot.
    referee: AdaHedge,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct WatchState {
    regret: f64,
    norm: f64,
    duty: Option<DutyState>,
}

#[derive(Serialize, Deserialize)]
struct DutyState {
    regret_before: f64,
    referee: Standings,
}

impl Duty {
    fn new(regret_before: f64) -> Self {
        Self { regret_before, referee: AdaHedge::new(2) }
    }
}

impl Watch {
    /// For a guard whose radius is about this many `nats` for each component of a concept.
    pub(crate) fn new(nats: f64) -> Self {
        let allowance = nats.max(1.0).sqrt();
        Self { allowance, may_sleep: true, regret: 0.0, norm: 0.0, duty: None }
    }

    /// For a guard whose comparator switches, so that the regret above says nothing about it.
    pub(crate) fn sleepless() -> Self {
        Self { may_sleep: false, duty: Some(Duty::new(0.0)), ..Self::new(1.0) }
    }

    /// The expected regret against the best fixed concept.
    pub(crate) fn regret(&self) -> f64 {
        self.regret
    }

    pub(crate) fn is_awake(&self) -> bool {
        self.duty.is_some()
    }

    /// The guard's chance of making the next decision.
    pub(crate) fn guard_share(&self) -> f64 {
        self.duty.as_ref().map_or(0.0, |duty| duty.referee.shares()[0])
    }

    /// The pilot's. It is not one less the guard's, which would lose a tiny share's digits.
    pub(crate) fn pilot_share(&self) -> f64 {
        self.duty.as_ref().map_or(1.0, |duty| duty.referee.shares()[1])
    }

    /// The expected loss of a decision at these shares.
    pub(crate) fn mean(&self, duel: Duel) -> f64 {
        self.guard_share() * duel.guard + self.pilot_share() * duel.pilot
    }

    fn budget(&self) -> f64 {
        self.allowance * self.norm
    }

    /// The bound on the regret, given the guard's own on the rounds since it woke.
    pub(crate) fn bound(&self, guard_bound: f64) -> f64 {
        let Some(Duty { regret_before, referee }) = &self.duty else {
            return self.budget().max(self.regret) * ROUNDING;
        };
        let certificate = regret_before + guard_bound + referee.bound();
        ROUNDING * if self.may_sleep { certificate.max(self.budget()) } else { certificate }
    }

    /// The watch after one more round, in which the guard may have woken or gone to sleep.
    pub(crate) fn after(&self, score: Score) -> Result<Self, Error> {
        let mut next = Self {
            regret: self.regret + (score.excess - score.rise_of_best),
            norm: self.norm.hypot(score.excess),
            duty: None,
            ..*self
        };
        check_finite(next.regret + 4.0 * next.budget())?;
        next.duty = match (&self.duty, score.duel) {
            (None, _) => (next.regret > next.budget() * ROUNDING).then(|| Duty::new(next.regret)),
            _ if self.may_sleep && next.regret <= next.budget() / 2.0 => None,
            (Some(duty), Some(duel)) => {
                let drift = score.excess - self.mean(duel);
                let referee = duty.referee.after(&[duel.guard, duel.pilot], drift)?;
                Some(Duty { referee, ..*duty })
            }
            (Some(duty), None) => {
                Some(Duty { regret_before: duty.regret_before + score.excess, ..duty.clone() })
            }
        };
        Ok(next)
    }

    pub(crate) fn state(&self) -> WatchState {
        let duty = self.duty.as_ref().map(|duty| DutyState {
            regret_before: duty.regret_before,
            referee: duty.referee.standings(),
        });
        WatchState { regret: self.regret, norm: self.norm, duty }
    }

    pub(crate) fn load(&mut self, state: WatchState) -> Result<(), Error> {
        self.regret = state.regret;
        self.norm = state.norm;
        self.duty = None;
        if let Some(DutyState { regret_before, referee }) = state.duty {
            let duty = self.duty.insert(Duty::new(regret_before));
            duty.referee.load(referee)?;
        }
        let within_budget = self.may_sleep && self.regret <= self.budget() * ROUNDING;
        let is_finite = (self.regret + 4.0 * self.budget()).is_finite();
        ensure("the watch", self.norm >= 0.0 && is_finite && (self.is_awake() || within_budget))
    }
}
