//! Reads the loss file and the edge list.

use std::collections::HashSet;
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use arena::learners::{self, bregman, polytopes};
use csv::{Reader, ReaderBuilder, StringRecord, Trim};

fn open(path: &Path) -> Result<(Reader<File>, Vec<String>)> {
    let context = || format!("cannot read {}", path.display());
    let mut reader = ReaderBuilder::new().trim(Trim::All).from_path(path).with_context(context)?;
    let header = reader.headers().with_context(context)?.iter().map(String::from).collect();
    Ok((reader, header))
}

/// A file of losses, read a row at a time.
pub struct Losses {
    path: PathBuf,
    reader: Reader<File>,
    names: Vec<String>,
    record: StringRecord,
}

impl Losses {
    pub fn open(path: &Path) -> Result<Self> {
        let (reader, names) = open(path)?;
        let mut seen = HashSet::new();
        if let Some(name) = names.iter().find(|name| !seen.insert(*name)) {
            bail!("{} has two columns named {name:?}", path.display());
        }
        Ok(Self { path: path.into(), reader, names, record: StringRecord::new() })
    }

    /// The components' names, in the order of a row.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Reads the next round into `row`; false at the end.
    pub fn read_row(&mut self, row: &mut Vec<f64>) -> Result<bool> {
        let more = self.reader.read_record(&mut self.record);
        let more = more.with_context(|| format!("cannot read {}", self.path.display()))?;
        row.clear();
        for (component, cell) in self.record.iter().enumerate() {
            let number = cell.parse().ok().filter(|number: &f64| number.is_finite());
            row.push(number.with_context(|| {
                format!("{}: {cell:?} is not a number", self.place(Some(component)))
            })?);
        }
        Ok(more)
    }

    /// Says where in the file a learner's complaint about the last row lies.
    pub fn blame(&self, error: learners::Error) -> anyhow::Error {
        let component = match error {
            learners::Error::Input(bregman::Error::Value { component, .. })
            | learners::Error::OutOfRange { component, .. }
            | learners::Error::Polytope(polytopes::Error::NegativeOnCycles { component, .. }) => {
                Some(component)
            }
            _ => None,
        };
        anyhow!("{}: {error}", self.place(component))
    }

    fn place(&self, component: Option<usize>) -> String {
        let line = self.record.position().map_or(0, csv::Position::line);
        let column = component.map(|i| format!(", column {:?}", self.names[i])).unwrap_or_default();
        format!("{}, line {line}{column}", self.path.display())
    }
}

/// A row of an edge list.
pub struct Edge {
    pub name: String,
    pub from: String,
    pub to: String,
}

pub fn read_edges(path: &Path) -> Result<Vec<Edge>> {
    let (reader, header) = open(path)?;
    let column = |name: &str| {
        let found = header.iter().position(|cell| cell.eq_ignore_ascii_case(name));
        found.with_context(|| format!("{} has no column named {name:?}", path.display()))
    };
    let columns = [column("name")?, column("from")?, column("to")?];
    let edge = |record: csv::Result<StringRecord>| {
        let record = record.with_context(|| format!("cannot read {}", path.display()))?;
        let [name, from, to] = columns.map(|column| record[column].to_owned());
        Ok(Edge { name, from, to })
    };
    reader.into_records().map(edge).collect()
}
