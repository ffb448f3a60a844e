//! The rows of `auto` under full information.

use std::borrow::Cow;
use std::f64::consts::LN_2;

use anyhow::Result;
use arena::{Ability, Name, Settings};
use learners::Error;
use learners::bounds::adaptive;
use learners::prelude::*;

use super::arenas::Arena;
use super::full::{arenas, untuned};
use super::row::Row;

/// Guesses that what has cost most will cost least.
#[derive(Clone)]
struct Contrarian(Vec<f64>);

impl Forecaster for Contrarian {
    fn name(&self) -> String {
        "contrarian".into()
    }

    fn observe(&mut self, seen: Seen<'_>) {
        for (component, loss) in seen.iter() {
            self.0[component] += 1.0 - loss;
        }
    }

    fn forecast(&self) -> Result<Cow<'_, [f64]>, Error> {
        Ok(Cow::Borrowed(&self.0))
    }
}

impl Save for Contrarian {}

pub fn rows() -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for arena in arenas()? {
        let contrarian = Contrarian(vec![0.0; arena.structure.dimension()]);
        let misled = move |_: &_| Settings {
            forecasters: vec![contrarian.clone().into()],
            ..Settings::default()
        };
        let misled = Row::named(Name::Auto, "bad forecaster", &arena, misled);
        for row in [untuned(Name::Auto, &arena), misled] {
            let arena = arena.clone();
            rows.push(row.within(move |facts| formula(&arena, facts.rounds)).with_gains());
        }
    }
    Ok(rows)
}

/// The watch's budget, the guard's bound and that of weighing the two, on losses in [0, 1].
fn formula(arena: &Arena, rounds: u64) -> Result<f64, Error> {
    let structure = &arena.structure;
    let d = structure.dimension();
    let size = structure.size();
    let m = size.most() as f64;
    let time = rounds as f64;
    let guard = match size {
        Size::Exactly(m) if structure.has(Ability::EveryProjection) => {
            return Ok(adaptive::auto(d, m, rounds));
        }
        // Gradient descent, on centered losses.
        Size::Exactly(_) => (m * d as f64 * time).sqrt(),
        Size::AtMost(_) => adaptive::by_second_moment(arena.radius, m * time, m)?,
    };
    let budget = m * (adaptive::nats(d, size) * time).sqrt() + m;
    Ok(budget + guard + adaptive::by_range(LN_2, 1, m * m * time, m)?)
}
