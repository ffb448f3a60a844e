//! Convex losses through their gradients: rebalance a budget to maximize its growth.
//!
//! Run it with `cargo run -p hedgerow-learners --example portfolio`.

use learners::polytopes::ScaledSimplex;
use learners::prelude::*;

fn main() -> Result<(), learners::Error> {
    // No split is farther than ln 2, in relative entropy, from the even one.
    let (splits, radius) = (ScaledSimplex::new(2, 1.0)?, 2f64.ln());
    let mut learner =
        MirrorDescent::on_set(Entropy, splits, &[0.5, 0.5], radius, Options::default())?;

    // Simulated prices: cash, and a stock that triples and halves in turn.
    let (mut loss, mut best_loss) = (0.0, 0.0);
    for day in 0..2000 {
        let returns = [1.0, if day % 2 == 0 { 3.0 } else { 0.5 }];
        let growth = |w: &[f64]| w[0] * returns[0] + w[1] * returns[1];
        // The loss is −ln(growth). The best fixed split keeps three quarters in the stock.
        let grown = growth(learner.weights());
        loss -= grown.ln();
        best_loss -= growth(&[0.25, 0.75]).ln();
        learner.update(&returns.map(|r| -r / grown))?;
    }
    println!("share in the stock: {:.3}", learner.weights()[1]);
    println!("regret: {:.3}\n{}", loss - best_loss, learner.guarantee());
    assert!(Some(loss - best_loss) <= learner.guarantee().bound());
    Ok(())
}
