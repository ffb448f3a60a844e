//! What the fuzz targets share.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::PathBuf;

use clap::Parser;
use command::Arguments;
use tempfile::TempDir;

thread_local! {
    static FOLDER: TempDir = tempfile::tempdir().unwrap();
    /// Parsing a command line takes longer than reading a small file.
    static PARSED: RefCell<HashMap<String, Arguments>> = RefCell::default();
}

/// A file in the scratch folder.
pub fn path(name: &str) -> PathBuf {
    FOLDER.with(|folder| folder.path().join(name))
}

/// Writes these files to the scratch folder, and runs the command on them.
pub fn hedgerow(line: &str, files: &[(&str, &[u8])]) -> anyhow::Result<()> {
    files.iter().for_each(|(name, bytes)| std::fs::write(path(name), bytes).unwrap());
    let is_file = |word: &str| [".csv", ".json", ".svg"].iter().any(|end| word.ends_with(end));
    let words = ["hedgerow"].into_iter().chain(line.split_whitespace());
    let words = words.map(|word| if is_file(word) { path(word) } else { word.into() });
    let parse = || Arguments::try_parse_from(words).unwrap();
    PARSED.with_borrow_mut(|parsed| command::run(parsed.entry(line.into()).or_insert_with(parse)))
}

/// Where to damage a text, how, and with what.
pub type Edit<'a> = (u16, u8, u64, &'a [u8]);

const EXTREMES: &str = "0 -0.0 1 -1 0.5 2 5e-324 1e-308 1e-300 1e-30 1e17 1e30 1e150 1e300 -1e300 \
    1.7e308 -1.7e308 inf -inf NaN 4294967295 1152921504606846975 18446744073709551615 null true";

/// Damages a valid state. Most edits keep it JSON, since random bytes would never get past the parser.
pub fn damage(json: &str, edits: &[Edit<'_>]) -> Vec<u8> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || b".-+".contains(byte);
    let pieces = json.as_bytes().chunk_by(|a, b| is_word(a) == is_word(b));
    let mut pieces: Vec<Vec<u8>> = pieces.map(Vec::from).collect();
    let number = |piece: &[u8]| str::from_utf8(piece).ok()?.parse::<f64>().ok();
    let numbers: Vec<_> = (0..pieces.len()).filter(|&i| number(&pieces[i]).is_some()).collect();
    let extremes: Vec<_> = EXTREMES.split(' ').collect();
    for &(at, how, value, bytes) in edits.iter().take(8) {
        let (anywhere, at) = (at as usize % pieces.len(), numbers[at as usize % numbers.len()]);
        let extreme = extremes[value as usize % extremes.len()];
        let old = number(&pieces[at]).unwrap_or(1.0);
        match how % 8 {
            0 | 1 => pieces[at] = extreme.into(),
            2 => pieces[at] = format!("{:?}", f64::from_bits(value)).into(),
            3 => pieces[at] = format!("{:?}", old * 1.5f64.powi((value as i8).into())).into(),
            4 => pieces[at] = pieces[numbers[value as usize % numbers.len()]].clone(),
            // The rest of a list.
            5 => (at..pieces.len() - 1)
                .step_by(2)
                .take_while(|&i| i == at || pieces[i - 1] == b",")
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|i| pieces[i] = extreme.into()),
            6 => pieces[at] = value.to_string().into(),
            _ => pieces[anywhere] = bytes.into(),
        }
    }
    pieces.concat()
}
