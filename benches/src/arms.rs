//! Bernoulli arms: the middle one pays 0.8, and the others 0.4.

use anyhow::Result;
use learners::prelude::*;

use crate::random::{Generator, uniform};

/// The numbers of arms: small, medium and large.
pub const SIZES: [usize; 3] = [10, 1000, 100_000];

/// The loss of one pull of `arm`, out of `d` arms.
pub fn loss(arm: usize, d: usize, rng: &mut Generator) -> f64 {
    let chance_to_pay = if arm == d / 2 { 0.8 } else { 0.4 };
    f64::from(uniform(rng) > chance_to_pay)
}

/// Plays a round of Exp3 at each call, and returns the arm pulled.
pub fn exp3_player(d: usize) -> Result<impl FnMut(&mut Generator) -> Result<usize>> {
    Ok(player(exp3(Simplex::new(d)?, Options::default().range(0.0..=1.0))?, d))
}

/// The same for Tsallis-INF.
pub fn tsallis_player(d: usize) -> Result<impl FnMut(&mut Generator) -> Result<usize>> {
    Ok(player(tsallis(Simplex::new(d)?, Options::default().range(0.0..=1.0))?, d))
}

fn player(mut learner: impl SemiBandit, d: usize) -> impl FnMut(&mut Generator) -> Result<usize> {
    move |rng| {
        let decision = learner.decide(rng)?;
        let arm = decision.components()[0];
        learner.observe(decision, &[loss(arm, d, rng)])?;
        Ok(arm)
    }
}
