//! What the words in cells and headers suggest.

use super::number::rough_value;

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|each| each.eq_ignore_ascii_case(word))
}

/// A header that only ever stands over dates.
pub fn names_dates(header: &str) -> bool {
    let last_word = header.rsplit([' ', '_']).next().unwrap_or(header);
    is_among(last_word, "date datetime timestamp datum fecha dato")
}

/// A header that usually stands over times, but may name an option, such as a tariff.
pub fn names_times(header: &str) -> bool {
    is_among(header, "time year quarter month week weekday day hour minute ts")
}

/// A header that usually stands over row numbers.
pub fn names_rows(header: &str) -> bool {
    let words = "round id _id index idx row step iteration iter trial period epoch no. nr nr. #";
    let first_word = header.split([' ', '_']).next().unwrap_or(header);
    is_among(header, words)
        || header.eq_ignore_ascii_case("unnamed: 0")
        || (is_among(first_word, "round row")
            && is_among(header[first_word.len()..].trim_matches([' ', '_', '.']), "number no id #"))
}

/// A header that stands over row numbers or over losses, as `T` does over temperatures.
pub fn may_name_rows(header: &str) -> bool {
    header.is_empty() || is_among(header, "t n i no num number")
}

pub fn is_summary(cell: &str) -> bool {
    let word = cell.trim_end_matches(':');
    is_among(word, "total totals subtotal sum average mean summe gesamt")
        || word.eq_ignore_ascii_case("grand total")
}

/// A header that stands over what happened, beside forecasts of it.
pub fn names_outcomes(header: &str) -> bool {
    let words = "outcome outcomes actual actuals observed observation observations obs truth y_true \
                 ground_truth realized realised measured";
    is_among(header, words)
        || header.split([' ', '_', '-', '.']).any(|word| is_among(word, "outcome actual observed"))
}

/// 1 or 0, for the word that says whether an event happened.
pub fn truth(cell: &str) -> Option<f64> {
    is_among(cell, "true yes false no").then(|| f64::from(is_among(cell, "true yes")))
}

/// What programs write in place of a number.
pub fn is_missing_number(cell: &str) -> bool {
    is_among(cell, "- – — na n/a nan null inf +inf -inf infinity -infinity #n/a")
        || (cell.starts_with('#') && cell.ends_with(['!', '?']))
}

/// A date or time in digits, with or without English names of months and days.
pub fn is_date(cell: &str) -> bool {
    let is_date_word = |word: &str| {
        let names = "jan feb mar apr may jun jul aug sep oct nov dec mon tue wed thu fri sat sun";
        is_among(word, "t z q am pm utc gmt cet cest est edt pst pdt st nd rd th")
            || word.get(..3).is_some_and(|start| is_among(start, names))
    };
    let mut words = cell.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    let numbers = cell.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty()).count();
    let joined = cell.trim_start_matches('-').contains(['-', '/', ':'])
        || cell.split(' ').any(|part| part.matches('.').count() == 2);
    let worded = words.clone().any(|word| word.len() > 1 || numbers > 1);
    cell.contains("-W") && numbers > 1
        || (numbers > 0 && words.all(is_date_word) && (worded || (joined && numbers > 1)))
}

/// Text such as `12 ms` or `₽12`, which is more likely a loss than a label.
pub fn starts_like_a_number(cell: &str) -> bool {
    let first = cell.chars().find(|c| c.is_alphanumeric());
    let after_sign = cell.strip_prefix(|c: char| !c.is_ascii());
    (first.is_some_and(char::is_numeric) && !cell.starts_with('#'))
        || after_sign.and_then(rough_value).is_some()
}
