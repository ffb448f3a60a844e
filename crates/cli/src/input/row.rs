//! Splits lines into cells.

use std::borrow::Cow;
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use csv_core::{ReadFieldResult, ReaderBuilder};

use super::lines::MAX_LINE_BYTES;

const MAX_COLUMNS: usize = 4_000_000;

#[derive(Default)]
pub struct Row {
    /// The line on which the row starts, counted from 1.
    pub line: u64,
    bytes: Vec<u8>,
    cells: Vec<Range<usize>>,
}

impl Row {
    pub fn width(&self) -> usize {
        self.cells.len()
    }

    /// A cell as it stands in the file; empty beyond the row's end.
    pub fn bytes(&self, column: usize) -> &[u8] {
        self.cells.get(column).map_or(&[], |cell| &self.bytes[cell.clone()])
    }

    /// A cell without the spaces around it.
    pub fn text(&self, column: usize) -> Cow<'_, str> {
        match String::from_utf8_lossy(self.bytes(column)) {
            Cow::Borrowed(text) => trim(text).into(),
            Cow::Owned(text) => trim(&text).to_owned().into(),
        }
    }

    /// The same, but it refuses broken characters, which could make two names one.
    pub fn name(&self, column: usize) -> Result<&str> {
        let text = str::from_utf8(self.bytes(column)).ok();
        text.map(trim).context("the file mixes encodings; save it as UTF-8")
    }

    pub fn texts(&self) -> impl Iterator<Item = Cow<'_, str>> {
        (0..self.width()).map(|column| self.text(column))
    }

    /// The width without the empty cells at the end.
    pub fn extent(&self) -> usize {
        (0..self.width()).rfind(|&column| !self.text(column).is_empty()).map_or(0, |last| last + 1)
    }

    fn push(&mut self, cell: Range<usize>) -> Result<()> {
        ensure!(self.width() < MAX_COLUMNS, "the row is over the limit of {MAX_COLUMNS} columns");
        self.cells.push(cell);
        Ok(())
    }
}

fn trim(cell: &str) -> &str {
    cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'))
}

pub struct Splitter {
    separator: u8,
    /// Built at the first quote, since building it takes longer than reading a small file.
    parser: Option<csv_core::Reader>,
    /// Where the cell begins whose quotes the last line left open.
    open_cell: Option<usize>,
}

impl Splitter {
    pub fn new(separator: u8) -> Self {
        Self { separator, parser: None, open_cell: None }
    }

    pub fn is_inside_quotes(&self) -> bool {
        self.open_cell.is_some()
    }

    /// Puts a line into `row`; true if that completes a row with something in it.
    pub fn split(&mut self, line: &[u8], number: u64, row: &mut Row) -> Result<bool> {
        if !self.is_inside_quotes() {
            row.line = number;
            row.bytes.clear();
            row.cells.clear();
        }
        if self.is_inside_quotes() || memchr::memchr(b'"', line).is_some() {
            self.split_quoted(line, row)?;
        } else {
            row.bytes.extend_from_slice(line);
            let mut start = 0;
            for end in memchr::memchr_iter(self.separator, line).chain([line.len()]) {
                row.push(start..end)?;
                start = end + 1;
            }
        }
        let is_code_fence = line.starts_with(b"```");
        Ok(!self.is_inside_quotes() && !is_code_fence && row.extent() > 0)
    }

    fn split_quoted(&mut self, line: &[u8], row: &mut Row) -> Result<()> {
        let build = || ReaderBuilder::new().delimiter(self.separator).build();
        let (parser, mut end) = (self.parser.get_or_insert_with(build), row.bytes.len());
        ensure!(end + line.len() <= MAX_LINE_BYTES, "a quote (\") is never closed");
        row.bytes.resize(end + line.len() + 2, 0);
        let mut start = Some(self.open_cell.unwrap_or(0));
        for mut rest in [line, b"\n"] {
            while let Some(cell) = start {
                // The parser sees a quote only at the very start of a cell.
                if self.open_cell != Some(cell) {
                    rest = &rest[rest.iter().take_while(|&&byte| byte == b' ').count()..];
                }
                if rest.is_empty() {
                    break;
                }
                let (result, read, written) = parser.read_field(rest, &mut row.bytes[end..]);
                (rest, end) = (&rest[read..], end + written);
                if let ReadFieldResult::Field { record_end } = result {
                    row.push(cell..end)?;
                    self.open_cell = None;
                    start = (!record_end).then_some(end);
                }
            }
        }
        row.bytes.truncate(end);
        self.open_cell = start;
        Ok(())
    }
}
