//! Repeats one call in plain Rust: the baseline that benchmarks/speed.py times.

use std::hint::black_box;

use arena::learners::polytopes::{Project, Workspace};
use arena::learners::prelude::*;
use arena::{Feedback, Name, Player, Settings, Structure};

const LOSSES: [f64; 10] = [0.3, 0.9, 0.1, 0.5, 0.7, 0.2, 0.8, 0.4, 0.6, 0.0];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [call, count] = arguments.as_slice() else {
        return Err("usage: calls CALL COUNT".into());
    };
    let (sets, arms): (Structure, _) = (MSet::exactly(10, 3)?.into(), Simplex::new(10)?.into());
    let partial = Settings {
        feedback: Feedback::Bandit,
        options: Options::default().range(0.0..=1.0),
        ..Settings::default()
    };
    let (Player::Full(mut hedge), Player::Semi(mut exp3)) = (
        Name::ComponentHedge.build(&sets, &Settings::default())?,
        Name::Exp3.build(&arms, &partial)?,
    ) else {
        return Err("a learner takes other feedback than expected".into());
    };
    let (rng, workspace) = (&mut Xoshiro256PlusPlus::seed_from_u64(0), &mut Workspace::default());
    let (losses, mut w) = (black_box(&LOSSES), [0.3; 10]);
    let mut once: Box<dyn FnMut() -> Result<(), arena::learners::Error>> = match call.as_str() {
        "argmin" => Box::new(|| keep(sets.argmin(losses)?)),
        "project" => {
            Box::new(|| keep(sets.project(&Entropy, &mut { *losses }, &mut w, workspace)?))
        }
        "sample" => Box::new(|| keep(sets.sample(&w, rng)?)),
        "decide" => Box::new(|| keep(hedge.decide(rng)?)),
        "update" => Box::new(|| hedge.update(losses)),
        "marginals" => Box::new(|| keep(hedge.marginals())),
        "bound" => Box::new(|| keep(hedge.guarantee().bound())),
        "exp3" => Box::new(|| {
            let decision = exp3.decide(rng)?;
            let loss = losses[decision.components()[0]];
            Ok(exp3.observe(decision, &[loss])?)
        }),
        _ => return Err("no such call".into()),
    };
    Ok((0..count.parse::<u64>()?).try_for_each(|_| once())?)
}

fn keep<T>(result: T) -> Result<(), arena::learners::Error> {
    black_box(result);
    Ok(())
}
