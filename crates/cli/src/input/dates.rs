//! Puts dates in order, where that takes no guess.

use serde::{Deserialize, Serialize};

const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/// A row's cells of dates and times, each followed by a tab.
#[derive(Clone, Default, PartialEq)]
pub struct Stamp(String);

/// A number that grows with the date: if days come before months, and if months come before days.
pub type Day = [Option<u64>; 2];

impl Stamp {
    pub fn set(&mut self, cells: impl Iterator<Item = impl AsRef<str>>) {
        self.0.clear();
        cells.for_each(|cell| self.0.extend([cell.as_ref(), "\t"]));
    }

    pub fn text(&self) -> &str {
        self.0.trim()
    }

    pub fn day(&self) -> Day {
        self.0.split('\t').map(day).find(|day| *day != [None; 2]).unwrap_or_default()
    }

    /// Whether it names a moment that comes once, unlike a weekday or a time of day.
    pub fn is_unique(&self) -> bool {
        let words = || self.0.split([' ', '\t', 'T']).filter(|word| !word.contains(':'));
        let is_long =
            |run: &str| run.parse().is_ok_and(|n: u64| matches!(n, 1900..2200 | 10_000..));
        // A short year, as in 31/01/24 or 31-Jan-24.
        let has_three_parts =
            |word: &str| word.split(['/', '-', '.']).filter(|part| !part.is_empty()).count() == 3;
        words().flat_map(digits).any(is_long)
            || words().any(has_three_parts)
            || self.day() != [None; 2]
    }

    /// Whether it has a day, a month and a year at most, so that it stands for the whole day.
    pub fn is_whole_day(&self) -> bool {
        let words = self.0.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
        words.count() + digits(&self.0).count() <= 3 && !self.text().contains([':', '\t'])
    }

    /// Hours, minutes and seconds, on a clock of 24 hours.
    fn clock(&self) -> Option<Vec<&str>> {
        let clock = self.0.split([' ', '\t', 'T']).find(|word| word.contains(':'))?;
        let parts: Vec<_> = digits(clock).take(3).collect();
        let text = self.0.to_ascii_lowercase();
        let halves = ["am", "pm", ".m."].iter().any(|half| text.contains(half));
        (!halves && parts.iter().all(|part| part.len() == 2)).then_some(parts)
    }
}

/// Which of a `Day`'s two readings the dates so far have ruled out.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Calendar([bool; 2]);

impl Calendar {
    pub fn note(&mut self, day: Day) {
        if let [Some(_), None] | [None, Some(_)] = day {
            self.0[usize::from(day[0].is_some())] = true;
        }
    }

    /// Whether `one` is before `other` in every reading that is left.
    pub fn is_before(self, one: Day, other: Day) -> bool {
        let before = |i: usize| self.0[i] || (one[i].is_some() && one[i] < other[i]);
        self.0 != [true; 2] && before(0) && before(1)
    }

    /// Whether time surely runs backwards from `first` to `last`.
    pub fn falls(mut self, first: &Stamp, last: &Stamp) -> bool {
        let (from, to) = (first.day(), last.day());
        self.note(to);
        let clocks = first.clock().zip(last.clock());
        self.is_before(to, from)
            || (from == to && to != [None; 2] && clocks.is_some_and(|(from, to)| to < from))
    }
}

fn digits(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty())
}

fn day(cell: &str) -> Day {
    let mut runs = cell.split([' ', 'T']).filter(|word| !word.contains(':')).flat_map(digits);
    let mut starts = cell.split(|c: char| !c.is_alphabetic()).filter_map(|word| word.get(..3));
    let named = starts.find_map(|start| MONTHS.iter().position(|m| m.eq_ignore_ascii_case(start)));
    let [a, b, c] = [(); 3].map(|()| runs.next().and_then(|run| run.parse::<u64>().ok()));
    let date = |year: u64, month: u64, day: u64| {
        let is_date = (1000..3000).contains(&year) && (1..=12).contains(&month) && day <= 31;
        is_date.then(|| 10_000 * year + 100 * month + day)
    };
    let only = match (named.map(|month| month as u64 + 1), a, b, c) {
        (Some(month), Some(year @ 1000..), day, _) => date(year, month, day.unwrap_or(0)),
        (Some(month), Some(day), Some(year), _) => date(year, month, day),
        // Unix time, in seconds or milliseconds.
        (None, Some(1_000_000_000..2_200_000_000 | 1_000_000_000_000..2_200_000_000_000), ..) => a,
        (None, Some(all @ 10_000..), ..) => date(all / 10_000, all / 100 % 100, all % 100),
        (None, Some(year @ 1000..), Some(month), Some(day)) => date(year, month, day),
        // 2024.5 may be the middle of the year.
        (None, Some(year), Some(month), None) if !cell.contains(['.', ',']) => date(year, month, 0),
        (None, Some(a), Some(b), Some(year)) => return [date(year, b, a), date(year, a, b)],
        _ => None,
    };
    [only; 2]
}
