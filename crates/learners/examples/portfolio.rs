//! Rebalances a budget each day by the online Newton step, to maximize its growth.
//!
//! Run it with `cargo run --release -p hedgerow-learners --example portfolio`. The prices are simulated,
//! unless you add a CSV file: a header, then a row a day with the part of its value that each stock lost.
//! Trading is taken to be free, which flatters any strategy that trades much.

use learners::combine::{Combiner, LogGrowth, Method};
use learners::prelude::*;
use learners::rand::RngExt;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// For each day, each asset's price over that of the day before.
type Growths = Vec<Vec<f64>>;

/// What $1 becomes if it is spread over the assets by the online Newton step.
fn invest(days: &Growths) -> Result<f64> {
    let mut portfolio = Combiner::with_method(days[0].len(), LogGrowth, Method::Ons)?;
    let mut wealth = 1.0;
    for day in days {
        // The weights are fixed before the day's prices are seen, and this loss needs no outcome.
        wealth *= portfolio.predict(day)?;
        portfolio.update(0.0)?;
    }
    Ok(wealth)
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// Three strategies as assets: equal weights, yesterday's worst quarter of the stocks, and its best.
fn strategies(days: &Growths) -> Growths {
    let mut growths = vec![vec![mean(&days[0]); 3]];
    for [yesterday, today] in days.array_windows() {
        let mut order: Vec<usize> = (0..today.len()).collect();
        order.sort_by(|&a, &b| yesterday[a].total_cmp(&yesterday[b]));
        let ranked: Vec<f64> = order.iter().map(|&stock| today[stock]).collect();
        let quarter = ranked.len().div_ceil(4);
        growths.push(vec![
            mean(&ranked),
            mean(&ranked[..quarter]),
            mean(&ranked[ranked.len() - quarter..]),
        ]);
    }
    growths
}

/// Eight stocks whose prices wander, and give back a little of each day's move on the next.
fn simulated() -> Growths {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut moves = [0.0; 8];
    let mut days = Vec::new();
    for _ in 0..2500 {
        moves = moves.map(|last| rng.random_range(-0.03..0.03) - 0.05 * last);
        days.push(moves.map(f64::exp).to_vec());
    }
    days
}

fn read(path: &str) -> Result<Growths> {
    let mut days = Vec::new();
    for line in std::fs::read_to_string(path)?.lines().skip(1) {
        let growth = |cell: &str| Ok(1.0 - cell.trim().parse::<f64>()?);
        days.push(line.split(',').map(growth).collect::<Result<Vec<_>>>()?);
    }
    let is_table =
        days.first().is_some_and(|first| days.iter().all(|day| day.len() == first.len()));
    is_table.ok_or("the file needs rows of one length")?;
    Ok(days)
}

fn main() -> Result<()> {
    let days = std::env::args().nth(1).map_or_else(|| Ok(simulated()), |path| read(&path))?;
    println!("After {} days, $1 is worth", days.len());
    println!("{:12.2} with equal weights", days.iter().map(|day| mean(day)).product::<f64>());
    println!("{:12.2} by the online Newton step on the stocks", invest(&days)?);
    println!("{:12.2} by the online Newton step on three strategies", invest(&strategies(&days))?);
    Ok(())
}
