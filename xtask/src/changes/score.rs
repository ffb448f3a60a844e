//! The regret against the best concept of each stretch, worked out apart from the learner.

use anyhow::{Result, ensure};
use arena::{Player, Structure};
use learners::prelude::*;
use learners::{Bound, Comparator, Kind};

/// What rounding and the projections may add to the regret, as a share of the costs' total size.
const ROUNDING: f64 = 1e-8;

pub struct Stretch {
    pub structure: Structure,
    pub closed: Vec<usize>,
}

/// A decision, with its round's losses plus known costs.
pub struct Entry {
    pub costs: Vec<f64>,
    /// Its loss and its mean loss, with what it paid for switching.
    pub drawn: f64,
    pub expected: f64,
    pub least_loss: f64,
    pub fate: Fate,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    Open,
    Settled,
    /// It was open when its stretch ended.
    Crossed,
}

pub struct Books {
    /// Whether the bounds count open and crossed decisions at their worst. Otherwise they leave them out.
    counts_all: bool,
    stretches: Vec<Stretch>,
    /// Each with the number of its stretch, in order.
    entries: Vec<(usize, Entry)>,
}

/// The regret and the bound at the end of a game.
#[derive(Clone, Copy, Debug)]
pub struct Verdict {
    pub regret: f64,
    /// None also if what it assumes of the losses is false.
    pub bound: Option<Bound>,
    pub claims_bound: bool,
    /// By how much rounding may have raised the regret.
    pub slack: f64,
}

#[derive(Default)]
struct Regrets {
    drawn: f64,
    expected: f64,
    slack: f64,
}

impl Books {
    pub fn new(counts_all: bool) -> Self {
        Self { counts_all, stretches: Vec::new(), entries: Vec::new() }
    }

    pub fn start(&mut self, stretch: Stretch) {
        self.stretches.push(stretch);
    }

    pub fn add(&mut self, entry: Entry) -> usize {
        self.entries.push((self.stretches.len() - 1, entry));
        self.entries.len() - 1
    }

    pub fn settle(&mut self, index: usize) {
        let (stretch, entry) = &mut self.entries[index];
        entry.fate =
            if *stretch + 1 == self.stretches.len() { Fate::Settled } else { Fate::Crossed };
    }

    fn regrets(&self) -> Result<Regrets> {
        let mut regrets = Regrets::default();
        for entries in self.entries.chunk_by(|a, b| a.0 == b.0) {
            let Stretch { structure, closed } = &self.stretches[entries[0].0];
            let mut totals = vec![0.0; structure.dimension()];
            for (_, entry) in
                entries.iter().filter(|(_, entry)| self.counts_all || entry.fate == Fate::Settled)
            {
                regrets.drawn += entry.drawn;
                regrets.expected += entry.expected;
                regrets.slack += ROUNDING * entry.drawn.abs();
                for (total, cost) in totals.iter_mut().zip(&entry.costs) {
                    *total += cost;
                    regrets.slack += ROUNDING * cost.abs();
                }
            }
            let barrier = totals.iter().map(|total| 2.0 * total.abs()).sum::<f64>().max(1e-200);
            for &i in closed {
                totals[i] = barrier;
            }
            let best: f64 = structure.argmin(&totals)?.iter().map(|&i| totals[i]).sum();
            regrets.drawn -= best;
            regrets.expected -= best;
        }
        Ok(regrets)
    }

    /// Checks all that the `player` claims for certain.
    pub fn judge(&self, player: &Player) -> Result<Verdict> {
        let Regrets { drawn, expected, slack } = self.regrets()?;
        let regret_for =
            |bound: &Bound| if bound.kind == Kind::Realized { drawn } else { expected };
        let own = self.applicable(player.guarantee())?;
        for bound in own.iter().chain(&self.applicable(player.seen_guarantee())?) {
            let regret = regret_for(bound);
            let holds = bound.kind == Kind::InExpectation || regret <= bound.regret + slack;
            ensure!(holds, "the regret is {regret}, but it claims: {bound}");
        }
        let regret = own.as_ref().map_or(expected, regret_for);
        if let Some(claimed) = player.status().and_then(|status| status.regret) {
            ensure!(
                (claimed - regret).abs() <= slack,
                "the regret is {regret}, but it says {claimed}"
            );
        }
        Ok(Verdict {
            regret,
            bound: own,
            claims_bound: player.guarantee().bound().is_some(),
            slack,
        })
    }

    /// The bound, if what it assumes is true. It must say what it compares with and leaves out.
    fn applicable(&self, guarantee: Guarantee) -> Result<Option<Bound>> {
        let Guarantee::Proved(bound) = guarantee else { return Ok(None) };
        let has_changed = self.stretches.len() > 1;
        ensure!(
            has_changed == (bound.comparator == Comparator::EachStretch),
            "a wrong comparator: {bound}"
        );
        let crossed = self.entries.iter().filter(|(_, entry)| entry.fate == Fate::Crossed).count();
        ensure!(
            self.counts_all || bound.crossed >= crossed as u64,
            "{crossed} decisions crossed: {bound}"
        );
        let is_above = |floor: f64| self.entries.iter().all(|(_, entry)| entry.least_loss >= floor);
        Ok(bound.assumed_floor.is_none_or(is_above).then_some(bound))
    }
}

pub fn has_concept_without(structure: &Structure, closed: &[usize]) -> Result<bool> {
    let cost: Vec<f64> =
        (0..structure.dimension()).map(|i| f64::from(closed.contains(&i))).collect();
    Ok(structure.argmin(&cost)?.iter().all(|i| !closed.contains(i)))
}
