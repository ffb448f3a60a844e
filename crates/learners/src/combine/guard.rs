//! The watch and the guard of `auto`, on the tangents of the losses. docs/bounds.md has the proof.

use bregman::Entropy;
use bregman::vector::{Summary, add_scaled, dot};
use polytopes::{Simplex, Size};
use serde::{Deserialize, Serialize};

use super::panel::Panel;
use crate::auto::{Duel, Score, Watch, WatchState};
use crate::save::{ensure, ensure_summable};
use crate::{Error, MirrorDescent, Options, Save, Snapshot, Staged, State, hedge};

type Hedge = Box<MirrorDescent<Entropy, Simplex>>;

#[derive(Clone, Debug)]
pub(super) struct Guard {
    /// The regret against each forecaster by the tangents, and against their average.
    regrets: Vec<f64>,
    against_average: f64,
    outliers: Outliers,
    /// An allowance for the rounding of those sums, since they can equal the regret.
    rounding: f64,
    /// None for a rule that was asked for by name, which no guard may disturb.
    watch: Option<Watch>,
    /// It exists just while the watch says that it is awake.
    hedge: Option<Hedge>,
}

/// The watch leaves out a round that is far larger than all before it. Otherwise one such round could keep
/// the guard awake for good.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Outliers {
    largest_round: f64,
    /// The most regret that those rounds can have had.
    regret: f64,
}

const OUTLIER: f64 = 10.0;

/// The guard's part in a prediction.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Part {
    weights: Vec<f64>,
}

/// A round, by the tangent at the prediction that was made.
pub(super) struct Tangent<'a> {
    /// The regret against each forecaster, against their average, and against the pilot.
    pub(super) regrets: Vec<f64>,
    pub(super) against_average: f64,
    pub(super) against_pilot: f64,
    pub(super) part: Option<&'a Part>,
    pub(super) waited: u64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct GuardState {
    regrets: Vec<f64>,
    against_average: f64,
    outliers: Outliers,
    rounding: f64,
    watch: Option<WatchState>,
    hedge: Option<State>,
}

/// The regret by tangents overstates the true one, so the budget is twice the usual.
fn nats(forecasters: usize) -> f64 {
    4.0 * bounds::adaptive::nats(forecasters, Size::Exactly(1))
}

fn new_hedge(forecasters: usize) -> Result<Hedge, Error> {
    hedge(forecasters, Options::default()).map(Box::new)
}

impl Guard {
    pub(super) fn new(forecasters: usize, has_watch: bool) -> Self {
        let watch = has_watch.then(|| Watch::new(nats(forecasters)));
        Self {
            regrets: vec![0.0; forecasters],
            against_average: 0.0,
            outliers: Outliers::default(),
            rounding: 0.0,
            watch,
            hedge: None,
        }
    }

    pub(super) fn is_awake(&self) -> bool {
        self.hedge.is_some()
    }

    /// Mixes its own into the pilot's `weights`, if it is awake.
    pub(super) fn join(&self, panel: &Panel, weights: &mut [f64]) -> Option<Part> {
        let (watch, hedge) = self.watch.as_ref().zip(self.hedge.as_ref())?;
        let mut own = hedge.weights().to_vec();
        panel.share_out(&mut own);
        for (weight, guard) in weights.iter_mut().zip(own) {
            *weight = watch.mean(Duel { guard, pilot: *weight });
        }
        Some(Part { weights: hedge.weights().to_vec() })
    }

    /// After an error, nothing has changed.
    pub(super) fn learn(&mut self, tangent: &Tangent<'_>) -> Result<(), Error> {
        if self.watch.is_some() {
            let summary = Summary::of(&tangent.regrets);
            let size = summary.high - summary.low;
            if size > OUTLIER * self.outliers.largest_round {
                self.outliers =
                    Outliers { largest_round: size, regret: self.outliers.regret + summary.high };
                return Ok(());
            }
            self.keep_watch(tangent)?;
            self.outliers.largest_round = self.outliers.largest_round.max(size);
        }
        add_scaled(&mut self.regrets, 1.0, &tangent.regrets);
        self.against_average += tangent.against_average;
        self.rounding += 1e-12 * Summary::of(&tangent.regrets).high.abs();
        Ok(())
    }

    fn keep_watch(&mut self, tangent: &Tangent<'_>) -> Result<(), Error> {
        let Tangent { regrets, against_pilot, waited, .. } = tangent;
        let Some(watch) = &self.watch else { return Ok(()) };
        let excess = Summary::of(regrets).high;
        let mut totals = self.regrets.clone();
        add_scaled(&mut totals, 1.0, regrets);
        let rise_of_regret = Summary::of(&totals).high - Summary::of(&self.regrets).high;
        // A guard from before a forecaster was added is not this one.
        let part = tangent.part.filter(|part| part.weights.len() == regrets.len());
        let duel = part.map(|part| Duel {
            guard: excess - dot(&part.weights, regrets),
            pilot: excess - against_pilot,
        });
        let next = watch.after(Score {
            excess,
            rise_of_best: excess - rise_of_regret,
            waited: *waited,
            duel,
        })?;

        match (&mut self.hedge, part) {
            _ if !next.is_awake() => self.hedge = None,
            (None, _) => self.hedge = Some(new_hedge(regrets.len())?),
            (Some(hedge), Some(part)) => {
                let losses: Vec<f64> = regrets.iter().map(|regret| -regret).collect();
                hedge.stage(&losses, Some(&Snapshot::Marginals(part.weights.clone())))?;
                hedge.commit();
            }
            (Some(_), None) => {}
        }
        self.watch = Some(next);
        Ok(())
    }

    /// Adds a forecaster, who has been missing so far. A guard that is awake starts again.
    pub(super) fn grow(&mut self) -> Result<(), Error> {
        let forecasters = self.regrets.len() + 1;
        if self.is_awake() {
            self.hedge = Some(new_hedge(forecasters)?);
        }
        self.watch = self.watch.as_ref().map(|watch| watch.widened(nats(forecasters)));
        // The average is a mixture of the others, so only rounding could put it ahead of them all.
        self.regrets.push(self.against_average.min(Summary::of(&self.regrets).high));
        Ok(())
    }

    pub(super) fn bound(&self) -> f64 {
        let Some(watch) = &self.watch else {
            return Summary::of(&self.regrets).high.max(0.0) + self.rounding;
        };
        let of_hedge =
            self.hedge.as_ref().map_or(0.0, |hedge| hedge.guarantee().bound().unwrap_or(f64::MAX));
        self.outliers.regret + watch.bound(of_hedge)
    }

    pub(super) fn state(&self) -> Result<GuardState, Error> {
        Ok(GuardState {
            regrets: self.regrets.clone(),
            against_average: self.against_average,
            outliers: self.outliers,
            rounding: self.rounding,
            watch: self.watch.as_ref().map(Watch::state),
            hedge: self.hedge.as_ref().map(Save::state).transpose()?,
        })
    }

    pub(super) fn load(
        state: GuardState,
        forecasters: usize,
        has_watch: bool,
    ) -> Result<Self, Error> {
        let GuardState { regrets, against_average, outliers, rounding, watch, hedge } = state;
        ensure_summable("the regrets", &regrets, forecasters)?;
        ensure("the watch", watch.is_some() == has_watch)?;
        let mut guard = Self {
            regrets,
            against_average,
            outliers,
            rounding,
            ..Self::new(forecasters, has_watch)
        };
        if let (Some(watch), Some(saved)) = (&mut guard.watch, watch) {
            watch.load(saved)?;
        }
        if let Some(saved) = hedge {
            guard.hedge.insert(new_hedge(forecasters)?).load(&saved)?;
        }
        ensure("the guard", guard.is_awake() == guard.watch.as_ref().is_some_and(Watch::is_awake))?;
        Ok(guard)
    }
}
