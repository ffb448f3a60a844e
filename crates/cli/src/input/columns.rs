//! Tells the columns of losses from those of dates, labels and row numbers.

use anyhow::{Result, bail, ensure};
use serde::Serialize;

use super::names::quoted;
use super::number::rough_value;
use super::words::{
    is_date, is_missing_number, is_summary, may_name_rows, names_dates, names_rows, names_times,
    starts_like_a_number,
};

const SKIP_OR_KEEP: &str =
    "pass --skip with the column to set it aside, or --keep if it holds losses";
/// Losses do not count up by one for this many rows by chance.
const LONG_COUNT: usize = 10;

/// A column that is no component.
#[derive(Clone, Serialize)]
pub struct SetAside {
    pub column: String,
    pub reason: Reason,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(into = "&str")]
pub enum Reason {
    Dates,
    Labels,
    /// Row numbers by their header.
    RowNumbers,
    /// Row numbers only for as long as they count up by one.
    Count,
    Empty,
    Skipped,
}

impl From<Reason> for &str {
    fn from(reason: Reason) -> Self {
        match reason {
            Reason::Dates => "dates or times",
            Reason::Labels => "labels",
            Reason::RowNumbers | Reason::Count => "row numbers",
            Reason::Empty => "empty",
            Reason::Skipped => "skipped",
        }
    }
}

/// Why a column is no component, judged by the sample's `cells`; None if it is one.
/// The `header` is None in a file that has none.
pub fn classify(header: Option<&str>, is_first: bool, cells: &[&str]) -> Result<Option<Reason>> {
    let name = header.unwrap_or("");
    let filled = || cells.iter().copied().filter(|cell| !cell.is_empty());
    let Some(example) = filled().next() else { return Ok(Some(Reason::Empty)) };
    let values: Vec<_> = filled().filter_map(rough_value).collect();
    if names_dates(name) {
        return Ok(Some(Reason::Dates));
    }
    if !values.is_empty() {
        return classify_numbers(header, is_first, &values);
    }
    if names_times(name) || 2 * filled().filter(|cell| is_date(cell)).count() >= filled().count() {
        return Ok(Some(Reason::Dates));
    }
    ensure!(
        names_rows(name) || !filled().all(|c| starts_like_a_number(c) || is_missing_number(c)),
        "{} is not a number; write plain numbers, separated by commas, semicolons or tabs, or \
         --skip the column",
        quoted(example)
    );
    Ok(Some(Reason::Labels))
}

fn classify_numbers(
    header: Option<&str>,
    is_first: bool,
    values: &[f64],
) -> Result<Option<Reason>> {
    let name = header.unwrap_or("");
    let steps = || values.windows(2).map(|pair| pair[1] - pair[0]);
    let whole = values.iter().all(|value| value.fract() == 0.0 && *value >= 0.0);
    let rises = steps().all(|step| step > 0.0);
    let counts = whole && steps().all(|step| step == 1.0);
    let (several, many) = (values.len() > 2, values.len() >= LONG_COUNT);

    if names_rows(name) {
        let ordered = rises || steps().all(|step| step < 0.0);
        ensure!(
            whole && ordered,
            "its header suggests row numbers, but they do not count up; {SKIP_OR_KEEP}"
        );
        return Ok(Some(Reason::RowNumbers));
    }
    if names_times(name) {
        // Hours and months start again, but mostly stay or advance by one.
        let ticks =
            4 * steps().filter(|&step| step == 0.0 || step == 1.0).count() >= 3 * steps().count();
        ensure!(
            (whole && ticks) || (rises && several),
            "its numbers may be times or losses; {SKIP_OR_KEEP}"
        );
        return Ok(Some(Reason::Dates));
    }
    let could_count = is_first || many || header.is_some_and(may_name_rows);
    if counts && could_count && may_name_rows(name) && (several || header.is_some()) {
        return Ok(Some(Reason::Count));
    }
    let mostly_counts = whole && 2 * steps().filter(|&step| step == 1.0).count() > steps().count();
    let suspect = if may_name_rows(name) {
        could_count && ((mostly_counts && (rises || many)) || (rises && many))
    } else {
        counts && many && is_first
    };
    ensure!(!suspect, "its numbers may be row numbers or losses; {SKIP_OR_KEEP}");
    if whole && rises && several && values.iter().all(|&value| is_coded_date(value, counts)) {
        bail!("its numbers may be dates or losses; {SKIP_OR_KEEP}");
    }
    ensure!(!is_summary(name), "it may sum up the other columns; {SKIP_OR_KEEP}");
    ensure!(header != Some(""), "it has numbers but no name; name it, or {SKIP_OR_KEEP}");
    Ok(None)
}

/// A date as 20240131, as Unix seconds or milliseconds, or as a spreadsheet's count of days.
fn is_coded_date(value: f64, daily: bool) -> bool {
    let is_day = (1.0..=12.0).contains(&(value / 100.0 % 100.0).floor()) && value % 100.0 <= 31.0;
    ((19e6..21e6).contains(&value) && is_day)
        || (1e9..2.2e9).contains(&value)
        || (1e12..2.2e12).contains(&value)
        || (daily && (3e4..6e4).contains(&value))
}

/// A column that was set aside, watched in case a later row proves that wrong.
pub struct Watched {
    pub column: usize,
    reason: Reason,
    count: Option<f64>,
}

impl Watched {
    pub fn new(column: usize, reason: Reason) -> Self {
        Self { column, reason, count: None }
    }

    pub fn check(&mut self, cell: &str) -> Result<()> {
        ensure!(!is_summary(cell), "{} marks a summary, not a round; delete the row", quoted(cell));
        match self.reason {
            Reason::Labels | Reason::Empty => ensure!(
                rough_value(cell).is_none(),
                "{} is the first number in this column; correct the row or --skip the column, or pass \
                 --missing closed if it opens late",
                quoted(cell)
            ),
            Reason::Count => {
                let expected = self.count.map(|count| count + 1.0);
                self.count = rough_value(cell);
                let counts = self.count.is_some() && (expected.is_none() || expected == self.count);
                ensure!(counts, "{} breaks the count of rows; {SKIP_OR_KEEP}", quoted(cell));
            }
            Reason::RowNumbers => ensure!(
                !cell.is_empty(),
                "the row has no number; delete it if it is a summary, or --skip the column"
            ),
            Reason::Dates | Reason::Skipped => {}
        }
        Ok(())
    }
}
