//! The counts that bear on a guarantee under partial feedback.

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::save::{ensure, ensure_counts};

/// What has become of the decisions of this stretch.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Counts {
    /// Those that have had their feedback, and those that have not.
    pub(super) settled: u64,
    pub(super) open: u64,
    /// The open ones that were drawn since the last feedback.
    pub(super) fresh: u64,
    /// The settled ones whose feedback came after another's.
    pub(super) late: u64,
    /// The settled ones whose loss cannot be put down to single components.
    pub(super) blurred: u64,
    /// The losses that were clamped.
    pub(super) clamped: u64,
    /// The components that failed, and those whose losses are not known.
    #[serde(default)]
    pub(super) failed: u64,
    #[serde(default)]
    pub(super) unknown: u64,
    #[serde(default)]
    pub(super) withdrawn: u64,
    /// The known and switching costs of the open ones.
    #[serde(default)]
    pub(super) open_costs: f64,
}

impl Counts {
    pub(super) fn checked(self) -> Result<Self, Error> {
        let Self {
            settled,
            open,
            fresh,
            late,
            blurred,
            clamped,
            failed,
            unknown,
            withdrawn,
            open_costs,
        } = self;
        ensure_counts(
            "the decisions' counts",
            &[settled, open, clamped, failed, unknown, withdrawn],
        )?;
        ensure("the decisions' counts", fresh <= open && late <= settled && blurred <= settled)?;
        ensure("the open decisions' costs", open_costs >= 0.0)?;
        Ok(self)
    }
}
