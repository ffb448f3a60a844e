//! Finds where a table of losses begins, and whether it begins with a header.

use std::collections::HashSet;

use anyhow::{Result, bail, ensure};

use super::names::{Names, quoted};
use super::number::rough_value;
use super::row::Row;
use super::table::Table;
use super::words::{is_date, may_name_rows, names_dates, names_rows, names_times};

/// Takes any title and the header out of the sample. `declared` says whether there is a header.
pub fn take_header(
    table: &mut Table,
    declared: Option<bool>,
    known: &Names,
) -> Result<Option<Row>> {
    let rows = table.sample.make_contiguous();
    let start = start(rows);
    if let Some(line) = rows[..start].iter().find(|row| is_round(row)).map(|row| row.line) {
        bail!(
            "{}: this row has numbers, but fewer columns than the table below; complete it or \
             delete it",
            table.place(line)
        );
    }
    let title = table.sample.drain(..start).next_back();
    let Some(first) = table.sample.pop_front() else { return Ok(None) };
    let place = table.place(first.line);
    let has_header = match declared {
        Some(declared) => declared,
        None => is_header(&first, table.sample.make_contiguous(), known, &place)?,
    };
    if has_header {
        return Ok(Some(first));
    }
    if let Some(title) = title {
        let is_plain = title.extent() == 1 && !has_numbers(&title);
        ensure!(
            is_plain
                && (declared.is_some()
                    || title.text(0).starts_with('#')
                    || title.line + 1 < first.line),
            "{}: this line ends at column {}, but line {} at column {}; give each column a cell, \
             quote numbers with decimal commas, or delete the line if it is a title",
            table.place(title.line),
            title.extent(),
            first.line,
            first.extent()
        );
    }
    table.sample.push_front(first);
    Ok(None)
}

/// The first row below any title, export details and names of groups of columns.
fn start(rows: &[Row]) -> usize {
    let mut extents: Vec<_> = rows[rows.len() / 2..].iter().map(Row::extent).collect();
    extents.sort_unstable();
    let usual = extents.get(extents.len() / 2).copied().unwrap_or(0);
    let is_wide = |row: &Row| row.extent() >= usual || row.extent() > (usual / 2).max(2);
    let mut start = rows.iter().position(is_wide).unwrap_or(0);
    let distinct = |row: &Row| row.texts().filter(|c| !c.is_empty()).collect::<HashSet<_>>().len();
    while let [upper, lower, ..] = &rows[start..] {
        let is_names = !has_numbers(lower) && !lower.texts().any(|cell| is_date(&cell));
        let is_apart = upper.line + 1 < lower.line && distinct(lower) == lower.extent();
        if has_numbers(upper) || !is_names || !(is_apart || distinct(upper) < distinct(lower)) {
            break;
        }
        start += 1;
    }
    start
}

/// Too like a row of losses to pass over as a title, unlike `Rows,5`.
fn is_round(row: &Row) -> bool {
    let numbers = row.texts().filter(|cell| rough_value(cell).is_some()).count();
    numbers > 1 || (numbers == 1 && is_date(&row.text(0)))
}

fn has_numbers(row: &Row) -> bool {
    row.texts().any(|cell| rough_value(&cell).is_some())
}

/// Names can be numbers, such as those of sensors, so a row with numbers may still be the header.
fn is_header(first: &Row, below: &[Row], known: &Names, place: &str) -> Result<bool> {
    if !has_numbers(first) {
        return Ok(true);
    }
    let named: HashSet<_> = first.texts().filter_map(|cell| known.find(&cell)).collect();
    if !named.is_empty() && named.len() == known.spellings().len() {
        return Ok(true);
    }
    let mut numbers = Vec::new();
    let mut stray_word = None;
    for (column, cell) in first.texts().enumerate() {
        let under = below.first().map(|row| row.text(column)).unwrap_or_default();
        let heads_rounds = !cell.is_empty()
            && [names_dates, names_times, names_rows, may_name_rows]
                .iter()
                .any(|names| names(&cell));
        match rough_value(&cell) {
            Some(number) => numbers.push((column, number)),
            None if heads_rounds && under.contains(char::is_numeric) => return Ok(true),
            None if is_date(&under) && !cell.contains(char::is_numeric) => return Ok(true),
            None if rough_value(&under).is_some() => stray_word = stray_word.or(Some(column)),
            None => {}
        }
    }
    let counts_from_zero = numbers.iter().enumerate().all(|(i, &(_, number))| number == i as f64);
    if let Some(column) = stray_word {
        // pandas heads its index with nothing, and unnamed columns with 0, 1, 2.
        if column == 0 && first.text(0).is_empty() && counts_from_zero && numbers.len() > 1 {
            return Ok(true);
        }
        bail!(
            "{place}, column {}: {} is not a number, but others in its row are; correct it, or \
             pass --header if the row holds names",
            column + 1,
            quoted(&first.text(column))
        );
    }
    let distinct: HashSet<_> = numbers.iter().map(|(_, number)| number.to_bits()).collect();
    let could_be_names = numbers.len() > 1
        && distinct.len() == numbers.len()
        && numbers
            .iter()
            .all(|&(column, _)| first.text(column).bytes().all(|b| b.is_ascii_digit()));
    let stands_out = |&(column, number): &(usize, f64)| {
        let mut values = below.iter().filter_map(|row| rough_value(&row.text(column)));
        values.clone().all(|value| 10.0 * value.abs() < number)
            || (below.len() > 1 && values.any(|value| value.fract() != 0.0))
    };
    let is_odd = (counts_from_zero && numbers.len() > 2)
        || 2 * named.len() > numbers.len()
        || numbers.iter().all(stands_out);
    ensure!(
        below.is_empty() || !(could_be_names && is_odd),
        "{place}: these whole numbers may be names or losses; pass --header or --no-header"
    );
    Ok(false)
}
