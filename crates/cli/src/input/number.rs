//! Reads numbers as spreadsheets write them, in one notation for the whole file.

use anyhow::{Result, bail, ensure};
use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::names::quoted;
use super::words::is_missing_number;

/// `Ł` is the pound sign of a Windows-1252 file with no accents to tell it from Windows-1250.
const UNITS: [char; 8] = ['$', '€', '£', 'Ł', '¥', '₹', '₩', '%'];
const GROUPING: [char; 8] = ['.', ',', ' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// The decimal mark.
#[derive(Clone, Copy, PartialEq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    Point,
    Comma,
}

/// What a cell is worth under each decimal mark.
struct Readings {
    point: Option<f64>,
    comma: Option<f64>,
    unit: Option<char>,
}

impl Readings {
    fn of(cell: &str) -> Self {
        let unit = cell.chars().find(|c| UNITS.contains(c));
        let is_padding = |c: char| c.is_whitespace() || Some(c) == unit;
        let cell = cell.trim_matches(is_padding);
        let negated = (cell.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')))
            .or_else(|| cell.strip_prefix(['-', '−']))
            .or_else(|| cell.strip_suffix('-'));
        let digits = negated.or(cell.strip_prefix('+')).unwrap_or(cell).trim_matches(is_padding);
        let sign = if negated.is_some() { -1.0 } else { 1.0 };
        let [point, comma] = ['.', ','].map(|mark| Some(sign * unsigned(digits, mark)?));
        Self { point, comma, unit: unit.map(|unit| if unit == 'Ł' { '£' } else { unit }) }
    }

    /// The mark, if only one of them makes a number of the cell.
    fn mark(&self) -> Option<Mark> {
        match (self.point, self.comma) {
            (Some(_), None) => Some(Mark::Point),
            (None, Some(_)) => Some(Mark::Comma),
            _ => None,
        }
    }
}

fn unsigned(text: &str, mark: char) -> Option<f64> {
    if !text.starts_with(|c: char| c.is_ascii_digit() || c == mark) {
        return None;
    }
    let (whole, fraction) = text.split_once(mark).unwrap_or((text, ""));
    let mut plain = whole.to_owned();
    if let Some(grouping) = whole.chars().find(|c| GROUPING.contains(c)) {
        let groups: Vec<_> = whole.split(grouping).collect();
        let [first, middle @ .., last] = groups.as_slice() else { return None };
        // India groups in twos before the last three digits, as in 12,34,567.
        let fits = |group: &&str| group.len() == 3 || (group.len() == 2 && grouping == ',');
        plain = groups.concat();
        let grouped = first.len() <= 3 && middle.iter().all(fits) && last.len() == 3;
        if !grouped || first.starts_with('0') || !plain.bytes().all(|b| b.is_ascii_digit()) {
            return None;
        }
    }
    if text.contains(mark) {
        plain.extend([".", fraction]);
    }
    finite(plain.as_bytes())
}

fn finite(text: &[u8]) -> Option<f64> {
    fast_float2::parse(text).ok().filter(|number: &f64| number.is_finite())
}

/// The cell's value under either mark: good enough to tell what a column holds.
pub fn rough_value(cell: &str) -> Option<f64> {
    finite(cell.as_bytes()).or_else(|| {
        let readings = Readings::of(cell);
        readings.point.or(readings.comma)
    })
}

/// It is part of the state file, so its fields belong to that format.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Notation {
    /// None until a cell settles it.
    mark: Option<Mark>,
    unit: Option<char>,
}

impl Notation {
    /// The notation of the sample's `cells`, unless the user has `declared` the mark. The
    /// `earlier` rows of a state fix the unit, and the mark if these cells leave it open.
    pub fn of(
        cells: impl Iterator<Item = impl AsRef<str>>,
        separator: u8,
        declared: Option<Mark>,
        earlier: Option<Self>,
    ) -> Self {
        let (mut mark, mut unit) = (declared, None);
        let (mut any_comma, mut all_points) = (false, true);
        for cell in cells {
            let cell = cell.as_ref();
            any_comma |= cell.contains(',');
            all_points &= cell.contains('.');
            if mark.is_none() || (unit.is_none() && cell.contains(UNITS)) {
                let readings = Readings::of(cell);
                (mark, unit) = (mark.or(readings.mark()), unit.or(readings.unit));
            }
        }
        if let Some(earlier) = earlier {
            mark = mark.or(earlier.mark);
            // As in one file, a currency may follow bare numbers, but percentages may not.
            unit = earlier.unit.or(unit.filter(|&unit| unit != '%'));
        }
        let points_are_usual =
            !any_comma && (separator == b',' || (all_points && separator != b';'));
        Self { mark: mark.or(points_are_usual.then_some(Mark::Point)), unit }
    }

    /// The same decimal mark, for a column whose `cells` may be in another unit.
    pub fn with_unit_of(self, mut cells: impl Iterator<Item = impl AsRef<str>>) -> Self {
        Self { unit: cells.find_map(|cell| Readings::of(cell.as_ref()).unit), ..self }
    }

    pub fn is_percent(&self) -> bool {
        self.unit == Some('%')
    }

    /// Reads a plain number quickly. Where it gives None, `read` decides.
    pub fn read_plain(&self, cell: &[u8]) -> Option<f64> {
        match self.mark {
            _ if self.is_percent() => None,
            Some(Mark::Point) => finite(cell),
            _ if cell.contains(&b'.') => None,
            None => finite(cell),
            Some(Mark::Comma) => {
                let mut buffer = [0; 32];
                let pointed = buffer.get_mut(..cell.len())?;
                for (to, &from) in pointed.iter_mut().zip(cell) {
                    *to = if from == b',' { b'.' } else { from };
                }
                finite(pointed)
            }
        }
    }

    pub fn read(&mut self, cell: &str) -> Result<f64> {
        ensure!(
            !cell.is_empty(),
            "the cell is empty; fill it in, delete the row or --skip the column, or pass --missing closed \
             if that could not be chosen then"
        );
        let readings = Readings::of(cell);
        self.mark = self.mark.or(readings.mark());
        let value = match (self.mark, readings.point, readings.comma) {
            (_, None, None) if is_missing_number(cell) => bail!(
                "{} is not a number; correct it, delete the row or --skip the column, or pass --missing \
                 closed if that could not be chosen then",
                quoted(cell)
            ),
            (_, None, None) => bail!(
                "{} is not a number; correct it, delete the row or --skip the column",
                quoted(cell)
            ),
            (Some(Mark::Point), Some(value), _) | (Some(Mark::Comma), _, Some(value)) => value,
            (None, Some(point), Some(comma)) if point == comma => point,
            (None, Some(point), Some(comma)) => bail!(
                "{} may be {point} or {comma}; pass --decimal point or --decimal comma",
                quoted(cell)
            ),
            (mark, ..) => bail!(
                "{} does not fit the file's decimal {}; write all numbers with one decimal mark",
                quoted(cell),
                if mark == Some(Mark::Comma) { "comma" } else { "point" }
            ),
        };
        // A bare amount among amounts is ordinary, but a bare 0.5 among percentages is not.
        if readings.unit != Some('%') {
            self.unit = self.unit.or(readings.unit);
        }
        ensure!(
            readings.unit == self.unit || (readings.unit.is_none() && self.unit != Some('%')),
            "{} is in another unit than other cells, which have {}; write all losses in one unit",
            quoted(cell),
            self.unit.map_or("no sign".into(), String::from)
        );
        Ok(value)
    }
}
