//! An edge list: a row for each edge, with its name and its two ends.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use serde::{Deserialize, Serialize};

use super::LossOptions;
use super::names::{Names, find_column, key, loose_key, nearest, quoted};
use super::number::Notation;
use super::row::Row;
use super::table::Table;

/// It is part of the state file, so its fields belong to that format.
#[derive(Clone, Serialize, Deserialize)]
pub struct Edge {
    pub name: String,
    pub from: String,
    pub to: String,
    #[serde(skip)]
    pub initial_loss: Option<f64>,
}

/// The columns of an edge list, where they do not have the usual headers.
#[derive(Args, Default)]
#[command(next_help_heading = "Reading the edges")]
pub struct EdgeColumns {
    /// The column of the edges' names, by name or position [default: name]
    #[arg(long, value_name = "COLUMN")]
    name_column: Option<String>,
    /// The column of the nodes where edges start [default: from]
    #[arg(long, value_name = "COLUMN")]
    from_column: Option<String>,
    /// The column of the nodes where edges end [default: to]
    #[arg(long, value_name = "COLUMN")]
    to_column: Option<String>,
    /// Under semi feedback, start auto from the typical losses in this column
    #[arg(long, value_name = "COLUMN")]
    initial_column: Option<String>,
}

/// One of the three columns: the headers it usually has, and what the user asked for.
struct Wanted<'a> {
    usual: &'static [&'static str],
    given: Option<&'a str>,
}

impl Wanted<'_> {
    fn find(&self, header: &[String]) -> Option<usize> {
        match self.given {
            Some(given) => find_column(header, given),
            None => self.usual.iter().find_map(|usual| find_column(header, usual)),
        }
    }

    fn require(&self, header: &[String]) -> Result<usize> {
        let option = self.usual[0];
        let name = self.given.unwrap_or(option);
        let Some(column) = self.find(header) else {
            let nearest = nearest(name, header);
            bail!("there is no column {}{nearest}; choose it with --{option}-column", quoted(name));
        };
        let twins = header.iter().filter(|cell| key(cell) == key(&header[column])).count();
        ensure!(
            twins == 1 || name.parse::<usize>().is_ok(),
            "two columns are named {}; give --{option}-column a position",
            quoted(&header[column])
        );
        Ok(column)
    }
}

/// Reads a file, or standard input for `-`. The edges' names are distinct.
pub fn read_edges(path: &Path, options: &EdgeColumns, reading: &LossOptions) -> Result<Vec<Edge>> {
    let mut table = Table::open(path)?;
    let (columns, header) = take_header(&mut table, options)?;
    let width = header.len();
    let mut initial = None;
    if let Some(given) = options.initial_column.as_deref() {
        let wanted = Wanted { usual: &["initial"], given: Some(given) };
        let column = wanted.require(&header).with_context(|| table.label.clone())?;
        let cells = table.sample.iter().map(|row| row.text(column));
        initial = Some((column, Notation::of(cells, table.separator, reading.decimal, None)));
    }
    let (mut edges, mut names, mut row) = (Vec::new(), Names::default(), Row::default());
    let mut nodes = HashMap::new();
    while table.read(&mut row)? {
        let place = || table.place(row.line);
        ensure!(
            row.extent() <= width,
            "{}: the row has {} cells, but the table has {width} columns; quote cells that \
             contain the separator",
            place(),
            row.extent()
        );
        let [name, from, to] = columns.map(|column| {
            filled(&row, column).with_context(|| format!("{}, column {}", place(), column + 1))
        });
        let mut edge = Edge { name: name?, from: from?, to: to?, initial_loss: None };
        if let Some((column, notation)) = &mut initial {
            let loss = notation.read(&row.text(*column));
            edge.initial_loss =
                Some(loss.with_context(|| format!("{}, column {}", place(), *column + 1))?);
        }
        let is_new = names.insert(&edge.name);
        ensure!(is_new, "{}: a second edge is named {}; rename one", place(), quoted(&edge.name));
        // A slip in a node's name would cut its edge off without a sign.
        for node in [&edge.from, &edge.to] {
            let first = nodes.entry(loose_key(node)).or_insert_with(|| node.clone());
            ensure!(
                key(first) == key(node),
                "{}: {} and {} may be one node; spell them alike, or rename one",
                place(),
                quoted(first),
                quoted(node)
            );
        }
        edges.push(edge);
    }
    ensure!(!edges.is_empty(), "{} has no edges", table.label);
    Ok(edges)
}

fn filled(row: &Row, column: usize) -> Result<String> {
    let name = row.name(column)?;
    ensure!(!name.is_empty(), "the cell is empty; an edge needs a name and two ends");
    Ok(name.into())
}

/// Takes any title and the header out of the sample. Returns the three columns and the header.
fn take_header(table: &mut Table, options: &EdgeColumns) -> Result<([usize; 3], Vec<String>)> {
    let wanted = [
        Wanted { usual: &["name", "edge", "link", "id"], given: options.name_column.as_deref() },
        Wanted { usual: &["from", "source", "origin"], given: options.from_column.as_deref() },
        Wanted { usual: &["to", "target", "destination"], given: options.to_column.as_deref() },
    ];
    let cells = |row: &Row| row.texts().map(String::from).collect::<Vec<_>>();
    // The header is the first row with the most of the wanted names, or else the first full one.
    let rows = table.sample.make_contiguous();
    let usual_extent = rows.last().map_or(0, Row::extent).min(3);
    let likeness = |row: &Row| {
        let header = cells(row);
        let found = wanted.iter().filter(|each| each.find(&header).is_some()).count();
        (if found > 1 { found } else { 0 }, row.extent() >= usual_extent)
    };
    let start = (0..rows.len()).rev().max_by_key(|&i| likeness(&rows[i])).unwrap_or(0);
    let (first, below) = rows[start..].split_first().context("the edge list is empty")?;
    let (header, line) = (cells(first), first.line);
    let joins_the_others = |[_, from, to]: [usize; 3]| {
        let nodes: Names = below.iter().flat_map(|row| [row.text(from), row.text(to)]).collect();
        [from, to].iter().any(|&end| nodes.find(&first.text(end)).is_some())
    };

    let [name, from, to] = wanted.each_ref().map(|each| each.require(&header));
    let by_position =
        wanted.iter().all(|each| each.given.is_some_and(|g| g.parse::<usize>().is_ok()));
    let is_bare = wanted.iter().all(|each| each.given.is_none()) && from.is_err() && to.is_err();
    let (columns, has_header) = if is_bare && first.extent() == 3 && joins_the_others([0, 1, 2]) {
        ([0, 1, 2], false)
    } else {
        let found = from.and_then(|from| to.and_then(|to| Ok([name?, from, to])));
        let columns = found.with_context(|| format!("{}, line {line}", table.label))?;
        (columns, !(by_position && joins_the_others(columns)))
    };
    ensure!(columns[1] != columns[2], "{}: both ends are in one column", table.place(line));
    table.sample.drain(..start + usize::from(has_header));
    Ok((columns, header))
}
