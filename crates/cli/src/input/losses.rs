//! A file of losses, read a row at a time.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use arena::learners::{self, bregman, polytopes};

use super::columns::{Reason, SetAside, Watched, classify};
use super::dates::{Calendar, Stamp};
use super::header::take_header;
use super::names::{Names, find_column, nearest, quoted};
use super::number::Notation;
use super::options::LossOptions;
use super::row::Row;
use super::table::Table;
use super::words::{is_missing_number, truth};

pub struct Losses {
    table: Table,
    row: Row,
    has_header: bool,
    /// Whether a missing number is read as NaN, which stands for a closed component.
    may_miss: bool,
    /// The line of the last row read, if that ends before its last loss.
    short_line: Option<u64>,
    /// Each of the file's columns by name; empty where it has none.
    headings: Vec<String>,
    names: Names,
    /// The file's column for each name.
    columns: Vec<usize>,
    watched: Vec<Watched>,
    set_aside: Vec<SetAside>,
    notation: Notation,
    outcomes: Option<(usize, Notation)>,
    /// Whether 25% is 0.25.
    are_probabilities: bool,
    /// The columns of dates and times.
    dated: Vec<usize>,
    calendar: Calendar,
    /// The dates of the first row, and of the last one read.
    first_stamp: Stamp,
    stamp: Stamp,
}

impl Losses {
    /// Opens a file, or standard input for `-`. A column with a `known` name holds losses,
    /// whatever it looks like. `earlier` is the notation of the rows that this file continues.
    pub fn open(
        path: &Path,
        options: &LossOptions,
        known: &Names,
        earlier: Option<Notation>,
    ) -> Result<Self> {
        let mut table = Table::open(path)?;
        let declared = (options.header || options.no_header).then_some(options.header);
        let header = take_header(&mut table, declared, known)?;
        let first = table.sample.front();
        let first = first.with_context(|| format!("{} has no rows of losses", table.label))?;
        let headings = match &header {
            Some(row) => (0..row.width())
                .map(|column| row.name(column).map(String::from))
                .collect::<Result<_>>()
                .with_context(|| table.place(row.line))?,
            None => vec![String::new(); first.width()],
        };
        let mut losses = Self {
            notation: Notation::default(),
            dated: Vec::new(),
            calendar: Calendar::default(),
            first_stamp: Stamp::default(),
            stamp: Stamp::default(),
            row: Row::default(),
            has_header: header.is_some(),
            short_line: None,
            outcomes: None,
            are_probabilities: false,
            may_miss: options.missing.is_some(),
            headings,
            names: Names::default(),
            columns: Vec::new(),
            watched: Vec::new(),
            set_aside: Vec::new(),
            table,
        };
        losses.sort_columns(options, known)?;
        let Self { table, columns, .. } = &losses;
        let cells = table.sample.iter().flat_map(|row| columns.iter().map(|&i| row.text(i)));
        losses.notation = Notation::of(cells, table.separator, options.decimal, earlier);
        // Backwards, so that it ends on the first row.
        for row in losses.table.sample.iter().rev() {
            losses.first_stamp.set(losses.dated.iter().map(|&i| row.text(i)));
            losses.calendar.note(losses.first_stamp.day());
        }
        Ok(losses)
    }

    fn sort_columns(&mut self, options: &LossOptions, known: &Names) -> Result<()> {
        let [skipped, kept] = [&options.skip, &options.keep].map(|names| self.find_columns(names));
        let (skipped, kept) = (skipped?, kept?);
        for row in &self.table.sample {
            self.check_width(row)?;
        }
        for (column, heading) in self.headings.iter().enumerate() {
            let reason = if skipped.contains(&column) {
                Some(Reason::Skipped)
            } else if kept.contains(&column) || known.find(heading).is_some() {
                None
            } else {
                self.classify(column, known)?
            };
            let name = if heading.is_empty() { (column + 1).to_string() } else { heading.clone() };
            if let Some(reason) = reason {
                self.watched.push(Watched::new(column, reason));
                self.dated.extend((reason == Reason::Dates).then_some(column));
                if reason != Reason::Empty || !heading.is_empty() {
                    self.set_aside.push(SetAside { column: name, reason });
                }
            } else if self.names.insert(&name) {
                self.columns.push(column);
            } else {
                bail!(
                    "{} has two columns named {}; rename one, or pass --skip {}",
                    self.table.label,
                    quoted(&name),
                    column + 1
                );
            }
        }
        ensure!(
            !self.columns.is_empty(),
            "{} has no column of losses; it needs numbers, separated by commas, semicolons or tabs",
            self.table.label
        );
        Ok(())
    }

    fn find_columns(&self, names: &[String]) -> Result<HashSet<usize>> {
        names.iter().map(|name| self.column(name)).collect()
    }

    /// The file's column with this name or position.
    pub fn column(&self, name: &str) -> Result<usize> {
        find_column(&self.headings, name).with_context(|| {
            format!(
                "{} has no column {}{}",
                self.table.label,
                quoted(name),
                nearest(name, &self.headings)
            )
        })
    }

    /// Where a row of losses has that `column`, unless it is set aside.
    pub fn entry_of(&self, column: usize) -> Option<usize> {
        self.columns.iter().position(|&each| each == column)
    }

    /// The last row's cell in a `column`.
    pub fn text(&self, column: usize) -> Cow<'_, str> {
        self.row.text(column)
    }

    fn classify(&self, column: usize, known: &Names) -> Result<Option<Reason>> {
        let cells: Vec<_> = self.table.sample.iter().map(|row| row.text(column)).collect();
        let cells: Vec<&str> = cells.iter().map(AsRef::as_ref).collect();
        let heading = self.has_header.then(|| self.headings[column].as_str());
        // It opens after the rows of the sample.
        if self.may_miss
            && heading.is_some_and(|name| !name.is_empty())
            && cells.iter().all(|cell| is_missing(cell))
        {
            return Ok(None);
        }
        let place = || {
            let filled = self.table.sample.iter().find(|row| !row.text(column).is_empty());
            self.place(filled.or(self.table.sample.front()).map_or(1, |row| row.line), column)
        };
        let reason = classify(heading, column == 0, &cells).with_context(place)?;
        let is_doubtful = reason == Some(Reason::Labels)
            || (reason == Some(Reason::Empty) && !self.headings[column].is_empty());
        // Where the columns of losses are known by name, the others cannot be among them.
        if let ([cell], true) = (cells.as_slice(), is_doubtful && known.spellings().is_empty()) {
            bail!(
                "{}: {} is not a number, and one row cannot tell a label from a mistake; correct \
                 it or --skip the column",
                place(),
                quoted(cell)
            );
        }
        Ok(reason)
    }

    /// The names of the columns of losses, in the order of a row. Without a header they are the
    /// columns' positions, counted from 1.
    pub fn names(&self) -> &Names {
        &self.names
    }

    pub fn has_header(&self) -> bool {
        self.has_header
    }

    pub fn notation(&self) -> Notation {
        self.notation
    }

    pub fn set_aside(&self) -> &[SetAside] {
        &self.set_aside
    }

    /// Reads the next round into `losses`; false at the end.
    pub fn read_row(&mut self, losses: &mut Vec<f64>) -> Result<bool> {
        losses.clear();
        if !self.table.read(&mut self.row)? {
            if self.outcomes.is_none() {
                self.check_order(&self.first_stamp, &self.stamp)?;
            }
            return Ok(false);
        }
        self.check_width(&self.row)?;
        self.short_line = (self.columns.last() >= Some(&self.row.width())).then_some(self.row.line);
        self.stamp.set(self.dated.iter().map(|&i| self.row.text(i)));
        for index in 0..self.watched.len() {
            let column = self.watched[index].column;
            let checked = self.watched[index].check(&self.row.text(column));
            checked.with_context(|| self.place(self.row.line, column))?;
        }
        for index in 0..self.columns.len() {
            let column = self.columns[index];
            losses.push(self.read_cell(column).with_context(|| self.place(self.row.line, column))?);
        }
        Ok(true)
    }

    fn read_cell(&mut self, column: usize) -> Result<f64> {
        let (notation, is_outcome) = match &mut self.outcomes {
            Some((own, notation)) if *own == column => (notation, true),
            _ => (&mut self.notation, false),
        };
        if let Some(number) = notation.read_plain(self.row.bytes(column)) {
            return Ok(number);
        }
        let cell = self.row.text(column);
        if self.may_miss && is_missing(&cell) {
            return Ok(f64::NAN);
        }
        if is_outcome && let Some(truth) = truth(&cell) {
            return Ok(truth);
        }
        let number = notation.read(&cell)?;
        Ok(if self.are_probabilities && cell.contains('%') { number / 100.0 } else { number })
    }

    /// Refuses rows whose dates fall from the `first` to the `last`.
    pub fn check_order(&self, first: &Stamp, last: &Stamp) -> Result<()> {
        ensure!(
            !self.calendar.falls(first, last),
            "{} has its newest row first: its dates fall from {} to {}; sort it oldest first, \
             or --skip the dates to learn in this order",
            self.table.label,
            quoted(first.text()),
            quoted(last.text())
        );
        Ok(())
    }

    /// Makes it a file of forecasts, with the outcomes in this `column`. Those may lack the others' unit, or be
    /// true or false. The caller must check the order of each series.
    pub fn read_apart(&mut self, column: usize, are_probabilities: bool) -> Result<()> {
        let cells = || self.table.sample.iter().map(|row| row.text(column));
        let is_unknown = cells().all(|cell| is_missing(&cell));
        let notation = if is_unknown { self.notation } else { self.notation.with_unit_of(cells()) };
        ensure!(
            are_probabilities || notation.is_percent() == self.notation.is_percent(),
            "{}: the forecasts have a % sign and the outcomes have none, so 25% may be 25 or 0.25; \
             write both in one way",
            self.table.label
        );
        self.outcomes = Some((column, notation));
        self.are_probabilities = are_probabilities;
        Ok(())
    }

    /// The last row's dates and labels, which tell apart two days with the same losses.
    pub fn labels(&self) -> impl Iterator<Item = &[u8]> {
        self.watched.iter().map(|watched| self.row.bytes(watched.column))
    }

    /// The last row's dates and times.
    pub fn stamp(&self) -> &Stamp {
        &self.stamp
    }

    /// The file and the last row's line, for a message.
    pub fn line(&self) -> String {
        self.table.place(self.row.line)
    }

    /// Refuses a last row that stops short of a column of losses, as that of a half-written file does.
    pub fn check_complete(&self) -> Result<()> {
        let Some(line) = self.short_line else { return Ok(()) };
        bail!(
            "{}: the last row has too few cells; if the file is whole, add a separator for each empty one",
            self.table.place(line)
        )
    }

    pub fn line_number(&self) -> u64 {
        self.row.line
    }

    fn check_width(&self, row: &Row) -> Result<()> {
        let width = self.headings.len();
        ensure!(
            row.width() <= width || row.extent() <= width,
            "{}: the row has {} cells, but the table has {width} columns; name every column, and \
             quote cells that contain the separator",
            self.table.place(row.line),
            row.extent()
        );
        // Otherwise `100 200` would pass for one number.
        ensure!(
            width > 1 || !row.text(0).contains(' '),
            "{}: separate the columns by commas, semicolons or tabs, not spaces",
            self.table.place(row.line)
        );
        Ok(())
    }

    /// Says where in the file a learner's complaint about the last row lies. Component i took its
    /// loss from the row's entry `sources[i]`.
    pub fn blame(&self, error: learners::Error, sources: &[usize]) -> anyhow::Error {
        let column = match error {
            learners::Error::Input(bregman::Error::Value { component, .. })
            | learners::Error::OutOfRange { component, .. }
            | learners::Error::Polytope(polytopes::Error::NegativeOnCycles { component, .. }) => {
                sources.get(component).and_then(|&source| self.columns.get(source))
            }
            _ => None,
        };
        let line = self.row.line;
        let place = column.map_or_else(|| self.table.place(line), |&i| self.place(line, i));
        let hint = match error {
            learners::Error::OutOfRange { .. } | learners::Error::TotalOutOfRange { .. } => {
                "; correct it, or start with a wider --range, or with --clamp under partial feedback"
            }
            _ => "",
        };
        anyhow!("{place}: {error}{hint}")
    }

    fn place(&self, line: u64, column: usize) -> String {
        let heading = &self.headings[column];
        let name = if heading.is_empty() { (column + 1).to_string() } else { quoted(heading) };
        format!("{}, column {name}", self.table.place(line))
    }
}

fn is_missing(cell: &str) -> bool {
    cell.is_empty() || is_missing_number(cell)
}
