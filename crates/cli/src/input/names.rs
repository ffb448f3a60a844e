//! Matches names from files, and shows them safely.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

/// Messages and the search for a near match look at this much of a name.
const SHOWN_CHARACTERS: usize = 60;

/// What is left of a name without letter case, extra spaces and the way its accents are encoded.
pub fn key(name: &str) -> String {
    let spaced = name.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    if spaced.is_ascii() { spaced } else { spaced.to_uppercase().to_lowercase().nfc().collect() }
}

/// What is left without punctuation at the end and the width of letters, which are often slips.
pub fn loose_key(name: &str) -> String {
    key(name.nfkc().collect::<String>().trim_end_matches(['.', ',', ';', ':']))
}

/// A name with everything escaped that a terminal would act on.
pub fn printable(name: &str) -> String {
    if name.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return name.into();
    }
    // Quotes and backslashes are harmless, so their escapes are taken back.
    let pieces = name.split('\\').map(|piece| piece.escape_debug().to_string());
    pieces.map(|p| p.replace("\\'", "'").replace("\\\"", "\"")).collect::<Vec<_>>().join("\\")
}

/// A name or cell for a message.
pub fn quoted(name: &str) -> String {
    let start = shortened(name);
    format!("\"{}{}\"", printable(start), if start.len() < name.len() { "…" } else { "" })
}

fn shortened(name: &str) -> &str {
    name.char_indices().nth(SHOWN_CHARACTERS).map_or(name, |(end, _)| &name[..end])
}

/// The end of a message about an unknown `name`: the nearest of `others`, if there are any.
pub fn nearest(name: &str, others: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let name = key(shortened(name));
    let distance = |other: &str| strsim::osa_distance(&name, &key(shortened(other)));
    let others = others.into_iter().filter(|other| !other.as_ref().is_empty());
    let nearest = others.min_by_key(|other| distance(other.as_ref()));
    nearest.map(|other| format!(" (the nearest is {})", quoted(other.as_ref()))).unwrap_or_default()
}

/// Distinct names, numbered in the order in which they first appear.
#[derive(Default)]
pub struct Names {
    spellings: Vec<String>,
    numbers: HashMap<String, usize>,
}

impl Names {
    /// The number of `name`, which is added if it is new.
    pub fn number(&mut self, name: &str) -> usize {
        *self.numbers.entry(key(name)).or_insert_with(|| {
            self.spellings.push(name.into());
            self.spellings.len() - 1
        })
    }

    /// Adds `name`; false if it was there already.
    pub fn insert(&mut self, name: &str) -> bool {
        let next = self.spellings.len();
        self.number(name) == next
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        if self.numbers.is_empty() { None } else { self.numbers.get(&key(name)).copied() }
    }

    /// Each name as it was first spelled.
    pub fn spellings(&self) -> &[String] {
        &self.spellings
    }

    /// The names' numbers, shorter names first, so that c2 precedes c10, then alphabetically.
    pub fn sorted(&self) -> Vec<usize> {
        let mut all: Vec<_> = self.numbers.iter().map(|(key, &i)| (key.len(), key, i)).collect();
        all.sort_unstable();
        all.into_iter().map(|(_, _, number)| number).collect()
    }

    /// The end of a message about an unknown `name`.
    pub fn nearest(&self, name: &str) -> String {
        nearest(name, &self.spellings)
    }
}

impl<S: AsRef<str>> FromIterator<S> for Names {
    fn from_iter<I: IntoIterator<Item = S>>(names: I) -> Self {
        let mut all = Self::default();
        for name in names {
            all.number(name.as_ref());
        }
        all
    }
}

/// The column that a user means by a name, or else by a position counted from 1.
pub fn find_column(header: &[String], wanted: &str) -> Option<usize> {
    let name = key(wanted);
    let position = || wanted.parse::<usize>().ok()?.checked_sub(1).filter(|&i| i < header.len());
    header.iter().position(|cell| key(cell) == name).or_else(position)
}
