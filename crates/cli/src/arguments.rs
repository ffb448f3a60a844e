//! The command line. docs/cli.md is the reference.

use std::path::{Path, PathBuf};

use arena::learners::combine::Method;
use arena::{Feedback, Name};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};

use crate::input::{EdgeColumns, LossOptions};
use crate::setup::Range;

/// Replay past costs through online learners, and compare them with the best fixed choice
#[derive(Parser)]
#[command(name = "hedgerow", version, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    pub(crate) command: Command,
    #[command(flatten)]
    pub(crate) learning: Learning,
    #[command(flatten)]
    pub(crate) outputs: Outputs,
    #[command(flatten)]
    pub(crate) reading: LossOptions,
}

const EXAMPLES: &str = "Examples:
  hedgerow experts errors.csv --plot regret.svg
  hedgerow subset returns.csv -m 5 --rewards
  hedgerow route minutes.csv --edges roads.csv --from Home --to Office
  hedgerow tree latencies.csv --edges links.csv
  hedgerow assign hours.csv --pairs pairs.csv
  hedgerow pca vectors.csv -k 2
  hedgerow combine forecasts.csv --outcome actual";

#[derive(Subcommand)]
pub enum Command {
    #[command(flatten)]
    Choose(Task),
    /// Mix competing forecasts of a number; the columns are forecasters, and the outcome
    #[command(after_help = "Examples:
  hedgerow combine forecasts.csv --outcome actual --plot weights.svg
  hedgerow combine today.csv --outcome sales --by shop --loss absolute --state sales.json")]
    Combine(Combine),
}

#[derive(Args)]
pub struct Combine {
    /// A CSV file, or - for standard input: a header of names, then a row of forecasts a round
    pub forecasts: PathBuf,
    /// The column of what happened. The last rows may leave it empty
    #[arg(long, value_name = "COLUMN")]
    pub outcome: String,
    /// How a forecast is scored [default: squared, or pinball with --quantile]
    #[arg(long, value_parser = ["squared", "absolute", "pinball", "log"])]
    pub loss: Option<String>,
    /// The quantile that the pinball loss is for
    #[arg(long, value_name = "Q")]
    pub quantile: Option<f64>,
    /// How far the log loss keeps each probability from 0 and 1 [default: 0.001]
    #[arg(long, value_name = "PROBABILITY")]
    pub floor: Option<f64>,
    /// A column that names each row's series; each series is learned apart
    #[arg(long, value_name = "COLUMN")]
    pub by: Option<String>,
}

#[derive(Subcommand)]
pub enum Task {
    /// Choose one column each round
    #[command(after_help = "Examples:
  hedgerow experts errors.csv --plot regret.svg
  hedgerow experts today.csv --state experts.json")]
    Experts(Input),
    /// Choose M columns each round
    #[command(after_help = "Examples:
  hedgerow subset returns.csv -m 5 --rewards
  hedgerow subset costs.csv -m 3 --feedback semi --range -1..1")]
    Subset {
        #[command(flatten)]
        input: Input,
        /// How many to choose
        #[arg(short)]
        m: usize,
        /// Allow fewer than M, or none
        #[arg(long)]
        at_most: bool,
    },
    /// Choose a route each round; the columns are edges
    #[command(after_help = "Example:
  hedgerow route minutes.csv --edges roads.csv --from Home --to Office")]
    Route {
        #[command(flatten)]
        input: Input,
        /// A CSV file with the columns name, from and to
        #[arg(long)]
        edges: PathBuf,
        /// The node where routes start
        #[arg(long, value_name = "NODE")]
        from: String,
        /// The node where routes end
        #[arg(long, value_name = "NODE")]
        to: String,
        /// Let routes use each edge in both directions, at the same loss
        #[arg(long)]
        undirected: bool,
        #[command(flatten)]
        columns: EdgeColumns,
    },
    /// Choose a spanning tree each round; the columns are edges
    #[command(after_help = "Example:\n  hedgerow tree latencies.csv --edges links.csv")]
    Tree {
        #[command(flatten)]
        input: Input,
        /// A CSV file with the columns name, from and to; directions are ignored
        #[arg(long)]
        edges: PathBuf,
        #[command(flatten)]
        columns: EdgeColumns,
    },
    /// Choose an assignment or a ranking each round; the columns are pairs
    #[command(after_help = "Example:\n  hedgerow assign hours.csv --pairs pairs.csv")]
    Assign {
        #[command(flatten)]
        input: Input,
        /// A CSV file of the allowed pairs, with the columns name, from and to; the smaller side is filled
        #[arg(long)]
        pairs: PathBuf,
        #[command(flatten)]
        columns: EdgeColumns,
    },
    /// Keep K dimensions each round, and lose what the row has outside them
    #[command(after_help = "Example:\n  hedgerow pca vectors.csv -k 2")]
    Pca {
        /// A CSV file, or - for standard input: a header of names, then a vector a round
        vectors: PathBuf,
        /// How many dimensions to keep
        #[arg(short)]
        k: usize,
    },
}

#[derive(Args)]
pub struct Input {
    /// A CSV file, or - for standard input: a header of names, then a row of losses a round
    losses: PathBuf,
}

#[derive(Args)]
#[command(
    next_help_heading = "Learning (pca takes only --seed, and combine only --learner and --delay)"
)]
pub struct Learning {
    /// A learner to run; repeat it for several. The first names the next choice
    #[arg(long, global = true, value_name = "NAME", value_parser = learner_names())]
    pub learner: Vec<String>,
    /// What a learner sees: every loss, those of its choice, or only their total
    #[arg(long, global = true, value_name = "KIND", default_value = "full", value_parser = feedbacks())]
    pub feedback: Feedback,
    /// The range of a cell. Under partial feedback all learners but auto need it [default: the file's own]
    #[arg(long, global = true, value_name = "LOW..HIGH", allow_hyphen_values = true)]
    pub range: Option<Range>,
    /// Under partial feedback, move what is outside the range to its nearer end
    #[arg(long, global = true)]
    pub clamp: bool,
    /// Under semi feedback, tighten the bound from what was seen, which then holds with this probability
    #[arg(long, global = true, value_name = "PROBABILITY")]
    pub confidence: Option<f64>,
    /// Under semi feedback, start auto from typical losses: a file like the losses, with one row
    #[arg(long, global = true, value_name = "FILE")]
    pub initial: Option<PathBuf>,
    /// Show the learners each row only after this many more choices
    #[arg(long, global = true, value_name = "ROUNDS")]
    pub delay: Option<usize>,
    /// Charge this much for each component that enters a learner's choice
    #[arg(long, global = true, value_name = "COST", allow_negative_numbers = true)]
    pub switching_cost: Option<f64>,
    /// Costs that auto knows before each choice, such as tolls: a file like the losses, with as many rows
    #[arg(long, global = true, value_name = "FILE")]
    pub known: Option<PathBuf>,
    /// The number of rounds that exp3-ix plans for [default: the file's own]
    #[arg(long, global = true, value_name = "ROUNDS")]
    pub horizon: Option<u64>,
    /// The numbers are rewards: more is better
    #[arg(long, global = true)]
    pub rewards: bool,
    /// The seed of the learners' random draws [default: 0]
    #[arg(long, global = true, value_name = "N")]
    pub seed: Option<u64>,
}

#[derive(Args)]
#[command(next_help_heading = "Results")]
pub struct Outputs {
    /// Print JSON instead of a table
    #[arg(long, global = true)]
    pub json: bool,
    /// Draw each learner's regret, and how the weights moved
    #[arg(long, global = true, value_name = "FILE.svg")]
    pub plot: Option<PathBuf>,
    /// Write each round's choices and losses
    #[arg(long, global = true, value_name = "FILE.csv")]
    pub decisions: Option<PathBuf>,
    /// Continue from this file if it exists, and save to it; feed only new rows
    #[arg(long, global = true, value_name = "FILE")]
    pub state: Option<PathBuf>,
    /// Learn from the rows, though they seem to have been learned already
    #[arg(long, global = true, requires = "state")]
    pub again: bool,
    /// Carry the state on by name, though columns or edges are new, missing or changed
    #[arg(long, global = true, requires = "state")]
    pub remap: bool,
}

/// Those that choose, and then those that only `combine` has.
fn learner_names() -> PossibleValuesParser {
    let combining =
        Method::ALL.map(Method::as_str).into_iter().filter(|name| name.parse::<Name>().is_err());
    PossibleValuesParser::new(Name::ALL.map(Name::as_str).into_iter().chain(combining))
}

fn feedbacks() -> impl TypedValueParser<Value = Feedback> {
    PossibleValuesParser::new(Feedback::ALL.map(Feedback::as_str)).try_map(|word| word.parse())
}

/// The arguments of a subcommand that chooses.
#[derive(Clone, Copy)]
pub struct Choosing<'a> {
    pub task: &'a Task,
    pub learning: &'a Learning,
    pub outputs: &'a Outputs,
    pub reading: &'a LossOptions,
}

impl Task {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Experts(_) => "experts",
            Self::Subset { .. } => "subset",
            Self::Route { .. } => "route",
            Self::Tree { .. } => "tree",
            Self::Assign { .. } => "assign",
            Self::Pca { .. } => "pca",
        }
    }

    /// The subcommand's own options, as a saved state keeps them.
    pub fn options(&self) -> Vec<String> {
        let flag = |name, given: bool| format!("{}--{name}", if given { "" } else { "no " });
        match self {
            Self::Subset { m, at_most, .. } => vec![format!("-m {m}"), flag("at-most", *at_most)],
            Self::Route { from, to, undirected, .. } => {
                vec![
                    format!("--from {from}"),
                    format!("--to {to}"),
                    flag("undirected", *undirected),
                ]
            }
            Self::Pca { k, .. } => vec![format!("-k {k}")],
            Self::Experts(_) | Self::Tree { .. } | Self::Assign { .. } => Vec::new(),
        }
    }

    pub fn losses(&self) -> &Path {
        match self {
            Self::Experts(input)
            | Self::Subset { input, .. }
            | Self::Route { input, .. }
            | Self::Tree { input, .. }
            | Self::Assign { input, .. } => &input.losses,
            Self::Pca { vectors, .. } => vectors,
        }
    }

    /// The list of edges or pairs, if the task has one.
    pub fn list(&self) -> Option<(&Path, &EdgeColumns)> {
        match self {
            Self::Route { edges: list, columns, .. }
            | Self::Tree { edges: list, columns, .. }
            | Self::Assign { pairs: list, columns, .. } => Some((list, columns)),
            _ => None,
        }
    }
}
