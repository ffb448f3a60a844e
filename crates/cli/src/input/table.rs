//! A stream of rows, with a look ahead at the first ones, from which the separator follows.

use std::collections::{HashMap, VecDeque};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::lines::{Lines, label};
use super::number::rough_value;
use super::row::{Row, Splitter};

const SAMPLE_LINES: usize = 1000;
const SAMPLE_BYTES: usize = 1 << 20;
/// A later one wins a tie: decimal commas split `1,5;2,5` as evenly as its semicolon does.
const SEPARATORS: [u8; 4] = *b"|,;\t";

pub struct Table {
    /// What messages call the file.
    pub label: String,
    pub separator: u8,
    /// The first rows, which `read` has yet to return. Empty rows are left out.
    pub sample: VecDeque<Row>,
    lines: Lines,
    splitter: Splitter,
    line: Vec<u8>,
    lines_read: u64,
}

impl Table {
    pub fn open(path: &Path) -> Result<Self> {
        let label = label(path);
        let mut lines = Lines::open(path).with_context(|| format!("cannot read {label}"))?;
        let mut first = first_lines(&mut lines, &label)?;
        let separator = take_declared_separator(&mut first).unwrap_or_else(|| {
            SEPARATORS.into_iter().max_by_key(|&each| evenness(&first, each)).unwrap_or(b',')
        });
        let mut table = Self {
            label,
            separator,
            sample: VecDeque::new(),
            lines,
            splitter: Splitter::new(separator),
            line: Vec::new(),
            lines_read: 0,
        };
        let mut row = Row::default();
        for line in first {
            table.line = line;
            if table.split(&mut row)? {
                table.sample.push_back(std::mem::take(&mut row));
            }
        }
        if table.splitter.is_inside_quotes() && table.read_past_sample(&mut row)? {
            table.sample.push_back(row);
        }
        ensure!(!table.sample.is_empty(), "{} is empty", table.label);
        Ok(table)
    }

    /// Reads the next row that is not empty; false at the end.
    pub fn read(&mut self, row: &mut Row) -> Result<bool> {
        let Some(next) = self.sample.pop_front() else { return self.read_past_sample(row) };
        *row = next;
        Ok(true)
    }

    /// The file and line, for a message.
    pub fn place(&self, line: u64) -> String {
        format!("{}, line {line}", self.label)
    }

    fn read_past_sample(&mut self, row: &mut Row) -> Result<bool> {
        while self.lines.read(&mut self.line).with_context(|| self.place(self.lines_read + 1))? {
            if self.split(row)? {
                return Ok(true);
            }
        }
        let unclosed = self.splitter.is_inside_quotes();
        ensure!(!unclosed, "{}: a quote (\") is never closed", self.place(row.line));
        Ok(false)
    }

    fn split(&mut self, row: &mut Row) -> Result<bool> {
        self.lines_read += 1;
        let complete = self.splitter.split(&self.line, self.lines_read, row);
        let complete = complete.with_context(|| self.place(row.line))?;
        ensure!(
            !(complete && row.line < self.lines_read && self.has_swallowed_rows(row)),
            "{}: a quote (\") runs on over the next rows; close or remove it",
            self.place(row.line)
        );
        Ok(complete)
    }

    /// Two stray quotes, such as ditto marks, would make one cell of the rows between them.
    fn has_swallowed_rows(&self, row: &Row) -> bool {
        (0..row.width()).map(|column| String::from_utf8_lossy(row.bytes(column))).any(|cell| {
            let mut pieces = cell.split([char::from(self.separator), '\n']);
            cell.contains('\n')
                && pieces.clone().count() > row.width()
                && pieces.any(|piece| rough_value(piece.trim()).is_some())
        })
    }
}

fn first_lines(lines: &mut Lines, label: &str) -> Result<Vec<Vec<u8>>> {
    let (mut first, mut line) = (Vec::new(), Vec::new());
    let (mut bytes, mut longest) = (0, 0);
    // However wide the file, the sample has a header and a few rows.
    while first.len() < SAMPLE_LINES
        && bytes < SAMPLE_BYTES + 3 * longest
        && lines.read(&mut line).with_context(|| format!("{label}, line {}", first.len() + 1))?
    {
        (bytes, longest) = (bytes + line.len(), longest.max(line.len()));
        first.push(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).to_vec());
    }
    Ok(first)
}

/// Blanks Excel's `sep=;` line, and returns what it declares.
fn take_declared_separator(lines: &mut [Vec<u8>]) -> Option<u8> {
    let first = lines.first_mut()?;
    let &[b's', b'e', b'p', b'=', separator] = first.as_slice() else { return None };
    first.clear();
    Some(separator)
}

/// How many rows `separator` splits into the same number of cells.
fn evenness(lines: &[Vec<u8>], separator: u8) -> usize {
    let (mut splitter, mut row) = (Splitter::new(separator), Row::default());
    let mut rows_by_width = HashMap::new();
    for line in lines {
        match splitter.split(line, 0, &mut row) {
            Ok(true) if row.width() > 1 => *rows_by_width.entry(row.width()).or_insert(0) += 1,
            Ok(_) => {}
            // Choosing this separator lets the real split report the limit, with its line.
            Err(_) => return usize::MAX,
        }
    }
    rows_by_width.into_values().max().unwrap_or(0)
}
