//! The options for reading a file of losses.

use clap::{Args, ValueEnum};

use super::names::key;
use super::number::Mark;

/// What a user can say about a loss file that is ambiguous.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Reading the losses")]
pub struct LossOptions {
    /// A column to set aside, by name or position; repeat it for several
    #[arg(long, global = true, value_name = "COLUMN")]
    pub(super) skip: Vec<String>,
    /// A column that holds losses, though it looks like times or row numbers
    #[arg(long, global = true, value_name = "COLUMN")]
    pub(super) keep: Vec<String>,
    /// The decimal mark, if the numbers leave it open
    #[arg(long, global = true, value_name = "MARK")]
    pub(super) decimal: Option<Mark>,
    /// What a cell means that is empty or says NA
    #[arg(long, global = true, value_name = "MEANING")]
    pub missing: Option<Missing>,
    /// The first row holds names, though they are numbers
    #[arg(long, global = true)]
    pub(super) header: bool,
    /// The first row holds losses
    #[arg(long, global = true, conflicts_with = "header")]
    pub(super) no_header: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Missing {
    /// The component cannot be chosen in that round
    Closed,
}

impl LossOptions {
    /// Those that also hold for a file whose columns may differ.
    pub fn for_another_file(&self) -> Self {
        Self { decimal: self.decimal, missing: self.missing, ..Self::default() }
    }

    /// The same for a file of forecasts, with a column for the `outcome` and perhaps one for the `series`.
    pub fn for_forecasts(&self, outcome: &str, series: Option<&str>) -> Self {
        let mut options = Self { missing: Some(Missing::Closed), ..self.clone() };
        options.keep.push(outcome.into());
        options.skip.extend(series.map(String::from));
        options
    }

    /// Whether the user has said that the column with this `name` holds losses.
    pub fn keeps(&self, name: &str) -> bool {
        self.keep.iter().any(|kept| key(kept) == key(name) || kept.parse::<usize>().is_ok())
    }
}
