//! The file that `--state` continues from.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use arena::learners::{Save, Saved};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use crate::input::{Edge, Losses, Names, Notation, label};
use crate::output::{Draft, Lock};
use crate::problem::Problem;
use crate::seen::Seen;
use crate::setup::Setup;

/// The version of the file that this release writes. It reads this and all earlier ones.
pub const FORMAT: u32 = 2;

/// What a subcommand saves.
pub trait StateFile: Serialize + DeserializeOwned {
    const IS_COMBINE: bool;
}

impl StateFile for State {
    const IS_COMBINE: bool = false;
}

#[derive(Serialize, Deserialize)]
pub struct State {
    hedgerow_state: u32,
    pub setup: Setup,
    /// Whether the names came from a header.
    pub header: bool,
    /// The name of each component's column.
    pub columns: Vec<String>,
    /// The list of edges or pairs. Format 1 did not keep it.
    #[serde(default)]
    pub edges: Vec<Edge>,
    pub notation: Notation,
    pub seen: Seen,
    learned: Saved,
}

impl State {
    pub fn new(
        setup: &Setup,
        problem: &Problem,
        file: &Losses,
        seen: Seen,
        learned: Saved,
    ) -> Self {
        let columns = (0..problem.columns.len()).map(|i| problem.name(i).clone()).collect();
        let (setup, header, notation) = (setup.clone(), file.has_header(), file.notation());
        Self {
            hedgerow_state: FORMAT,
            setup,
            header,
            columns,
            edges: problem.edges.clone(),
            notation,
            seen,
            learned,
        }
    }

    /// The headers to expect. Positions are left out, or a row `1,2,3` would pass for a header.
    pub fn headings(&self) -> Names {
        self.columns.iter().filter(|_| self.header).collect()
    }

    pub fn check_header(&self, has_header: bool) -> Result<()> {
        ensure!(
            has_header || !self.header,
            "it has no header, but the saved state matches columns by name; add the header"
        );
        Ok(())
    }
}

/// A state file that no other run can use while this lives.
pub struct Store<S> {
    path: PathBuf,
    earlier: Option<S>,
    _lock: Lock,
}

impl<S: StateFile> Store<S> {
    /// Waits for any other run on the same file.
    pub fn open(path: &Path) -> Result<Self> {
        let open = || {
            let lock = Lock::acquire(path)?;
            let earlier = match std::fs::read(path) {
                Err(error) if error.kind() == ErrorKind::NotFound => None,
                bytes => Some(parse(&bytes?)?),
            };
            anyhow::Ok(Self { path: path.into(), earlier, _lock: lock })
        };
        open().with_context(|| format!("cannot use the state {}", label(path)))
    }

    pub fn earlier(&self) -> Option<&S> {
        self.earlier.as_ref()
    }

    pub fn draft(&self, state: &S) -> Result<Draft> {
        Draft::create(&self.path)?.with_text(&serde_json::to_string_pretty(state)?)
    }
}

impl Store<State> {
    /// Brings `fresh` to where the last run ended, if there was one.
    pub fn resume<S: Save>(&self, fresh: S) -> Result<S> {
        match &self.earlier {
            Some(state) => fresh.restore(&state.learned).context(label(&self.path)),
            None => Ok(fresh),
        }
    }
}

fn parse<S: StateFile>(bytes: &[u8]) -> Result<S> {
    #[derive(Deserialize)]
    struct Version {
        hedgerow_state: u32,
        combine: Option<IgnoredAny>,
    }
    const DAMAGED: &str = "it is damaged, or is not a state that hedgerow saved";
    let Version { hedgerow_state: format, combine } =
        serde_json::from_slice(bytes).context(DAMAGED)?;
    ensure!(
        (1..=FORMAT).contains(&format),
        "it has format {format}, but this release reads up to format {FORMAT}"
    );
    ensure!(combine.is_some() == S::IS_COMBINE, "it is from another subcommand");
    serde_json::from_slice(bytes).context(DAMAGED)
}
