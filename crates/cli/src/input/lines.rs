//! Turns a file or standard input into lines of UTF-8.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Result, ensure};

use super::decode::decode;
use super::names::printable;

pub const MAX_LINE_BYTES: usize = 64 << 20;

pub fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

/// What messages call the input.
pub fn label(path: &Path) -> String {
    if is_standard_input(path) {
        "standard input".into()
    } else {
        printable(&path.to_string_lossy())
    }
}

pub struct Lines {
    text: BufReader<Box<dyn Read>>,
    after_carriage_return: bool,
}

impl Lines {
    pub fn open(path: &Path) -> Result<Self> {
        let text =
            if is_standard_input(path) { decode(io::stdin())? } else { decode(File::open(path)?)? };
        Ok(Self { text: BufReader::with_capacity(1 << 16, text), after_carriage_return: false })
    }

    /// Reads a line without its LF, CRLF or CR; false at the end.
    pub fn read(&mut self, line: &mut Vec<u8>) -> Result<bool> {
        line.clear();
        if std::mem::take(&mut self.after_carriage_return)
            && self.text.fill_buf()?.starts_with(b"\n")
        {
            self.text.consume(1);
        }
        loop {
            let buffer = self.text.fill_buf()?;
            if buffer.is_empty() {
                return Ok(!line.is_empty());
            }
            let end = memchr::memchr2(b'\n', b'\r', buffer);
            let length = end.unwrap_or(buffer.len());
            ensure!(
                line.len() + length <= MAX_LINE_BYTES,
                "the line is longer than the limit of {} MiB",
                MAX_LINE_BYTES >> 20
            );
            line.extend_from_slice(&buffer[..length]);
            if let Some(end) = end {
                self.after_carriage_return = buffer[end] == b'\r';
                self.text.consume(end + 1);
                return Ok(true);
            }
            self.text.consume(length);
        }
    }
}
