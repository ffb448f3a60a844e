//! Bernstein online aggregation, with a step for each forecaster.
//!
//! Source: Wintenberger, *Optimal Learning with Bernstein Online Aggregation* (2017).

use serde::{Deserialize, Serialize};

use super::exponential::exponentiate;
use super::{Panel, Weighs};

/// Where the sums start. It has the losses' unit, so the rule is not quite free of that.
const TINY: f64 = 1.0 / (1 << 20) as f64;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Boa(Vec<Account>);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Account {
    /// The regret, less a penalty for its variance.
    surplus: f64,
    squares: f64,
    /// The least power of two that no regret has exceeded in size.
    range: f64,
    step: f64,
}

const NEW: Account = Account { surplus: 0.0, squares: TINY, range: TINY, step: TINY };

impl Boa {
    pub(crate) fn new(forecasters: usize) -> Self {
        Self(vec![NEW; forecasters])
    }
}

impl Weighs for Boa {
    fn weights(&self, panel: &Panel) -> Vec<f64> {
        let mut scores: Vec<f64> =
            self.0.iter().map(|account| account.step * account.surplus).collect();
        exponentiate(&mut scores, panel);
        for (weight, account) in scores.iter_mut().zip(&self.0) {
            *weight *= account.step;
        }
        scores
    }

    fn learn(&mut self, regrets: &[f64], _: &Panel) {
        let radius = (self.0.len() as f64).ln();
        for (account, &regret) in self.0.iter_mut().zip(regrets) {
            if regret.abs() > account.range {
                account.range = regret.abs().log2().ceil().exp2();
            }
            account.squares += regret * regret;
            account.step = account.range.recip().min((radius / account.squares).sqrt());
            let overshoot = if account.step * regret > 0.5 { account.range } else { 0.0 };
            account.surplus += (regret - account.step * regret * regret + overshoot) / 2.0;
        }
    }

    fn grow(&mut self) {
        self.0.push(NEW);
    }

    fn fits(&self, forecasters: usize) -> bool {
        let is_sound =
            |account: &Account| account.squares > 0.0 && account.range > 0.0 && account.step >= 0.0;
        self.0.len() == forecasters && self.0.iter().all(is_sound)
    }
}
