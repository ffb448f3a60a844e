//! Broken learners, each with a fault that real code has had. The checks must catch every one.

mod full;
mod partial;
mod sleeper;
mod unguarded;

use anyhow::Result;

use super::row::Row;
use super::tracking;

pub fn rows() -> Result<Vec<Row>> {
    let mut rows = full::control_and_mutants()?.split_off(1);
    rows.push(tracking::without_sharing()?);
    rows.extend(partial::control_and_mutants()?.split_off(1));
    rows.extend(sleeper::control_and_mutants()?.split_off(1));
    rows.extend(unguarded::control_and_mutants()?.split_off(1));
    Ok(rows)
}

#[test]
fn the_scaffolding_alone_is_not_caught() {
    for rows in [
        full::control_and_mutants(),
        partial::control_and_mutants(),
        sleeper::control_and_mutants(),
        unguarded::control_and_mutants(),
    ] {
        for case in &rows.unwrap()[0].cases {
            assert!(case.run(0).fault.is_none(), "{:?}", case.adversary);
        }
    }
}
