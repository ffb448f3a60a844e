//! The watch: it knows the exact regret, and says when the guard must play.

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::ada_hedge::{AdaHedge, Standings};
use crate::error::check_finite;
use crate::save::{ensure, ensure_counts};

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
    /// How many other rounds were learned between the draw and its losses.
    pub(crate) waited: u64,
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
    /// What it costs to switch a whole concept. If that is above 0, the regret is that of the concepts
    /// drawn, and a guard that is awake plays alone.
    switch: f64,
    rounds: u64,
    regret: f64,
    /// The Euclidean norm of the rounds' excesses. A late one counts for more, as it would for the guard.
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
    #[serde(default)]
    rounds: u64,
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
        Self {
            allowance,
            may_sleep: true,
            switch: 0.0,
            rounds: 0,
            regret: 0.0,
            norm: 0.0,
            duty: None,
        }
    }

    /// The same where switching a whole concept has this `cost`.
    pub(crate) fn with_switching(self, cost: f64) -> Self {
        Self { switch: cost, ..self }
    }

    /// The same for a new guard with more `nats`. One that is awake starts its duty again.
    #[cfg(feature = "matrices")]
    pub(crate) fn widened(&self, nats: f64) -> Self {
        let duty = self.duty.as_ref().map(|_| Duty::new(self.regret));
        Self { allowance: Self::new(nats).allowance, duty, ..*self }
    }

    pub(crate) fn rounds(&self) -> u64 {
        self.rounds
    }

    /// With a switching cost, for how many rounds the guard should keep a draw. Its regret grows with the
    /// root of that, and its switches fall with it.
    pub(crate) fn block_length(&self) -> Option<u64> {
        (self.switch > 0.0).then(|| {
            let rounds = self.rounds.max(1) as f64;
            let balanced = (self.switch * rounds / (self.allowance * self.norm)).powf(2.0 / 3.0);
            balanced.clamp(rounds.cbrt(), 32.0 * rounds.cbrt()).ceil() as u64
        })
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
        self.shares()[0]
    }

    /// The pilot's. It is not one less the guard's, which would lose a tiny share's digits.
    pub(crate) fn pilot_share(&self) -> f64 {
        self.shares()[1]
    }

    fn shares(&self) -> &[f64] {
        match &self.duty {
            None => &[0.0, 1.0],
            Some(_) if self.switch > 0.0 => &[1.0, 0.0],
            Some(duty) => duty.referee.shares(),
        }
    }

    /// The expected loss of a decision at these shares.
    pub(crate) fn mean(&self, duel: Duel) -> f64 {
        self.guard_share() * duel.guard + self.pilot_share() * duel.pilot
    }

    fn budget(&self) -> f64 {
        let budget = self.allowance * self.norm;
        if self.switch == 0.0 {
            return budget;
        }
        // A guard that pays for its switches could not promise much less.
        budget + budget.cbrt().powi(2) * (self.switch * self.rounds as f64).cbrt()
    }

    /// The bound on the regret, given the guard's own on the rounds since it woke.
    pub(crate) fn bound(&self, guard_bound: f64) -> f64 {
        let Some(Duty { regret_before, referee }) =
            self.duty.as_ref().filter(|_| self.switch == 0.0)
        else {
            return self.budget().max(self.regret) * ROUNDING;
        };
        let certificate = regret_before + guard_bound + referee.bound();
        ROUNDING * if self.may_sleep { certificate.max(self.budget()) } else { certificate }
    }

    /// The watch after one more round, in which the guard may have woken or gone to sleep.
    pub(crate) fn after(&self, score: Score) -> Result<Self, Error> {
        let mut next = Self {
            regret: self.regret + (score.excess - score.rise_of_best),
            norm: self.norm.hypot(score.excess * (1.0 + 2.0 * score.waited as f64).sqrt()),
            rounds: self.rounds + 1,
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
        WatchState { regret: self.regret, norm: self.norm, rounds: self.rounds, duty }
    }

    pub(crate) fn load(&mut self, state: WatchState) -> Result<(), Error> {
        self.regret = state.regret;
        self.norm = state.norm;
        ensure_counts("the watch", &[state.rounds])?;
        self.rounds = state.rounds;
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
