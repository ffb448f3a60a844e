//! Turns a file or standard input into lines of UTF-8.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Result, bail, ensure};
use transcoding_rs::{GuessResult, I18nReaderEncodingDetector};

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
        let bytes: Box<dyn Read> = if is_standard_input(path) {
            Box::new(io::stdin())
        } else {
            Box::new(File::open(path)?)
        };
        let detector = I18nReaderEncodingDetector::new().bytes_to_guess(1 << 20);
        match detector.non_text_threshold(5).guess_utf8(FullReads(bytes))? {
            GuessResult::Success(text, _) => Ok(Self {
                text: BufReader::with_capacity(1 << 16, Box::new(text)),
                after_carriage_return: false,
            }),
            GuessResult::NoInput => bail!("it is empty"),
            GuessResult::Fail(_) => bail!(
                "it is not text (a workbook, an archive, or UTF-16 without a byte-order mark?); \
                 save it as CSV in UTF-8"
            ),
        }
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

/// Fills every buffer, because the decoder loses bytes after the short reads of a pipe.
struct FullReads(Box<dyn Read>);

impl Read for FullReads {
    fn read(&mut self, mut buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = buffer.len() as u64;
        io::copy(&mut self.0.by_ref().take(wanted), &mut buffer).map(|count| count as usize)
    }
}
