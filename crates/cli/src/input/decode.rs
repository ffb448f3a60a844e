//! Turns bytes in any usual encoding into a stream of UTF-8.

use std::io::{Cursor, Read};

use anyhow::{Result, ensure};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// How much of a file settles its encoding.
const SAMPLE_BYTES: usize = 1 << 20;
/// Compressed data has about twice this share of control characters.
const MAX_CONTROL_PERCENT: usize = 5;

pub fn decode(mut bytes: impl Read + 'static) -> Result<Box<dyn Read>> {
    let mut sample = Vec::new();
    bytes.by_ref().take(SAMPLE_BYTES as u64).read_to_end(&mut sample)?;
    ensure!(!sample.is_empty(), "it is empty");
    let encoding = encoding_of(&sample);
    ensure!(
        is_text(&encoding.decode(&sample).0),
        "it is not text (a workbook, an archive, or UTF-16 without a byte-order mark?); \
         save it as CSV in UTF-8"
    );
    // UTF-8 passes through unrepaired, so that a broken name is refused and not made into another.
    let decoder = DecodeReaderBytesBuilder::new()
        .encoding((encoding != UTF_8).then_some(encoding))
        .utf8_passthru(true)
        .build(Cursor::new(sample).chain(bytes));
    Ok(Box::new(decoder))
}

fn encoding_of(sample: &[u8]) -> &'static Encoding {
    if let Some((declared, _)) = Encoding::for_bom(sample) {
        return declared;
    }
    // The detector would say the same, but only after scoring every legacy encoding.
    if str::from_utf8(sample).is_ok() {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let is_whole_file = sample.len() < SAMPLE_BYTES;
    detector.feed(sample, is_whole_file);
    detector.guess(None, Utf8Detection::Allow)
}

fn is_text(sample: &str) -> bool {
    const ESCAPE: u8 = 0x1b;
    let is_binary =
        |byte: &u8| byte.is_ascii_control() && !byte.is_ascii_whitespace() && *byte != ESCAPE;
    100 * sample.bytes().filter(is_binary).count() <= MAX_CONTROL_PERCENT * sample.len()
}
