//! Plays a learner on m-sets in plain Rust, for the Python tests to compare with.
//!
//! The arguments are m, the learner, the feedback and the seed. Each line of the input has a round's
//! losses, between 0 and 1, and each line of the output has the total loss so far.

use arena::learners::prelude::{MSet, Options};
use arena::{Name, Run, Settings};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [m, name, feedback, seed] = arguments.as_slice() else {
        return Err("usage: replay M LEARNER FEEDBACK SEED".into());
    };
    let mut rows: Vec<Vec<f64>> = Vec::new();
    for line in std::io::stdin().lines() {
        rows.push(line?.split(',').map(str::parse).collect::<Result<_, _>>()?);
    }
    let structure = MSet::exactly(rows.first().map_or(0, Vec::len), m.parse()?)?.into();
    let settings = Settings {
        feedback: feedback.parse()?,
        options: Options::default().range(0.0..=1.0),
        horizon: Some(rows.len() as u64),
        ..Settings::default()
    };
    let mut run = Run::new(name.parse::<Name>()?.build(&structure, &settings)?, seed.parse()?);
    for losses in &rows {
        run.play(losses)?;
        println!("{:?}", run.loss());
    }
    Ok(())
}
