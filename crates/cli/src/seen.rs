//! Knows again the rows that a state has learned, in bounded space.

use std::collections::VecDeque;

use anyhow::{Result, ensure};
use arena::learners::polytopes::fingerprint;
use serde::{Deserialize, Serialize};

use crate::input::{Calendar, Day, Losses, quoted};

const RECENT_DATES: usize = 300;
const FIX: &str = "feed only new rows, or pass --again if these are new";

/// It is part of the state file, so its fields belong to that format.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Seen {
    last_input: Fed,
    /// The rows that have the last date.
    last_date: Fed,
    last_day: Day,
    calendar: Calendar,
    /// Hashes of the first date ever and of the most recent ones, for what cannot be ordered.
    dates: VecDeque<u64>,
    /// Whether two rows in a row ever had one date.
    dates_repeat: bool,
}

impl Seen {
    /// What the next run starts from.
    pub fn continued(&self) -> Self {
        Self { last_input: Fed::default(), ..self.clone() }
    }

    /// Adds the row last read from `file`, and refuses it if it is among the `earlier` runs' rows.
    pub fn record(&mut self, losses: &[f64], file: &Losses, earlier: Option<&Self>) -> Result<()> {
        let labels = file.labels().flatten().map(|&byte| u64::from(byte));
        let row = hash(losses.iter().map(|loss| loss.to_bits()).chain(labels));
        self.last_input.add(row);
        let stamp = file.stamp();
        let day = stamp.day();
        self.calendar.note(day);
        let date = stamp.is_unique().then(|| hash(stamp.text().bytes().map(u64::from)));
        if let Some(earlier) = earlier {
            // Where a day has several rounds, the last one may go on.
            let goes_on = earlier.dates_repeat && earlier.dates.back() == date.as_ref();
            let is_known = date.is_some_and(|date| earlier.dates.contains(&date));
            // The last day itself is old too, however it is spelled now.
            let whole = u64::from(stamp.is_whole_day() && !earlier.dates_repeat);
            let first_new = earlier.last_day.map(|day| day.map(|day| day.saturating_add(whole)));
            ensure!(
                (goes_on || !is_known) && !self.calendar.is_before(day, first_new),
                "{} is not after the last date that the state has learned; {FIX}",
                quoted(stamp.text())
            );
            ensure!(
                self.last_input != earlier.last_input && self.last_input != earlier.last_date,
                "the rows up to here repeat the last ones learned; {FIX}"
            );
        }
        if let Some(date) = date {
            self.add_date(date, day, row);
        }
        Ok(())
    }

    fn add_date(&mut self, date: u64, day: Day, row: u64) {
        if self.dates.back() == Some(&date) {
            self.dates_repeat = true;
        } else {
            self.dates.push_back(date);
            if self.dates.len() > 1 + RECENT_DATES {
                self.dates.remove(1);
            }
            (self.last_day, self.last_date) = (day, Fed::default());
        }
        self.last_date.add(row);
    }
}

/// Enough to know a run of rows again.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Fed(u64);

impl Fed {
    fn add(&mut self, row: u64) {
        self.0 = hash([self.0, row]);
    }
}

fn hash(words: impl IntoIterator<Item = u64>) -> u64 {
    // 52 bits survive any JSON tool.
    fingerprint("row", words) >> 12
}
