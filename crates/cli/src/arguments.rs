use std::path::{Path, PathBuf};

use arena::Name;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Parser, Subcommand};

use crate::input::{EdgeColumns, LossOptions};

/// Replay past costs through online learners, and compare them with the best fixed choice
#[derive(Parser)]
#[command(name = "hedgerow", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub choice: Choice,
    /// A learner to run; repeat it for several. The first names the next choice
    #[arg(long, global = true, value_name = "NAME", value_parser = learner_names())]
    learner: Vec<Name>,
    /// The seed of the learners' random draws
    #[arg(long, global = true, default_value_t = 0, value_name = "N")]
    pub seed: u64,
    /// Print JSON instead of a table
    #[arg(long, global = true)]
    pub json: bool,
    #[command(flatten)]
    pub reading: LossOptions,
}

#[derive(Subcommand)]
pub enum Choice {
    /// Choose one column each round
    Experts {
        /// A CSV file, or - for standard input: a header of names, then a row of losses a round
        losses: PathBuf,
    },
    /// Choose M columns each round
    Subset {
        /// A CSV file, or - for standard input: a header of names, then a row of losses a round
        losses: PathBuf,
        /// How many to choose
        #[arg(short)]
        m: usize,
    },
    /// Choose a route each round; the columns are edges
    Route {
        /// A CSV file, or - for standard input: a header of edges, then a row of losses a round
        losses: PathBuf,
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
}

fn learner_names() -> impl TypedValueParser<Value = Name> {
    PossibleValuesParser::new(Name::ALL.map(Name::as_str)).try_map(|word| word.parse::<Name>())
}

impl Arguments {
    /// The learners asked for, or the default ones.
    pub fn learners(&self) -> Vec<Name> {
        if self.learner.is_empty() {
            vec![Name::Auto, Name::ComponentHedge, Name::Leader]
        } else {
            self.learner.clone()
        }
    }
}

impl Choice {
    pub fn losses(&self) -> &Path {
        let (Self::Experts { losses } | Self::Subset { losses, .. } | Self::Route { losses, .. }) =
            self;
        losses
    }
}
