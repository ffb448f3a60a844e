//! How the pilot weighs its members: AdaHedge that forgets, on clipped losses. It has no theorem.

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::ada_hedge::{AdaHedge, PerMember, Standings, least};
use crate::save::ensure;

/// How much of the past is kept in each round.
const KEPT: f64 = 0.999;
/// A member's loss counts for at most this many usual spreads above the best member's.
const CLIP: f64 = 10.0;
/// The usual spread is the mean of about this many.
const SPREAD_MEMORY: u32 = 50;

#[derive(Clone, Debug)]
pub(super) struct Weighing {
    hedge: AdaHedge,
    spread: UsualSpread,
}

/// How far apart the members' losses usually are, in the rounds when they differ.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct UsualSpread {
    mean: f64,
    count: u32,
}

impl Weighing {
    pub(super) fn new(members: usize) -> Self {
        Self { hedge: AdaHedge::new(members), spread: UsualSpread::default() }
    }

    pub(super) fn shares(&self) -> &[f64] {
        self.hedge.shares()
    }

    pub(super) fn mean(&self, losses: &[f64]) -> f64 {
        self.hedge.mean(losses)
    }

    pub(super) fn add_member(&mut self) {
        self.hedge = self.hedge.with_newcomer();
    }

    /// The weighing after a round in which the members had these `losses`.
    pub(super) fn after(&self, losses: &[f64]) -> Result<Self, Error> {
        let least_loss = least(losses);
        let limit = if self.spread.count > 0 { CLIP * self.spread.mean } else { f64::INFINITY };
        let excess: PerMember = losses.iter().map(|loss| (loss - least_loss).min(limit)).collect();
        let spread = excess.iter().copied().fold(0.0, f64::max);

        let mut next = self.clone();
        next.hedge.rescale(KEPT);
        if spread == 0.0 {
            return Ok(next);
        }
        if next.spread.count == 1 && next.spread.mean > CLIP * spread {
            // The first spread had nothing to be clipped by, so the second does it.
            next.hedge.rescale(CLIP * spread / next.spread.mean);
            next.spread.mean = CLIP * spread;
        }
        next.spread.count = SPREAD_MEMORY.min(next.spread.count + 1);
        next.spread.mean += (spread - next.spread.mean) / f64::from(next.spread.count);
        next.hedge = next.hedge.after(&excess, 0.0)?;
        Ok(next)
    }

    pub(super) fn standings(&self) -> Standings {
        self.hedge.standings()
    }

    pub(super) fn spread(&self) -> UsualSpread {
        self.spread
    }

    pub(super) fn load(&mut self, standings: Standings, spread: UsualSpread) -> Result<(), Error> {
        let has_mean = spread.mean > 0.0 || (spread.count == 0 && spread.mean == 0.0);
        ensure("the usual spread", has_mean && spread.count <= SPREAD_MEMORY)?;
        self.spread = spread;
        self.hedge.load(standings)
    }
}
