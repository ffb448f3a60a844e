//! Refuses, before any work is done, an output that would replace another file of the run.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use same_file::Handle;

use super::lock::Lock;
use super::target::{cannot_write, resolve};
use crate::input::is_standard_input;

const OTHER_PICTURES: [&str; 5] = ["png", "jpg", "jpeg", "pdf", "gif"];

/// Every file that a run reads or writes.
pub struct Files<'a> {
    pub inputs: Vec<&'a Path>,
    pub plot: Option<&'a Path>,
    pub decisions: Option<&'a Path>,
    pub state: Option<&'a Path>,
}

impl Files<'_> {
    /// Refuses an output that is, under any name, an input, another output or the state's lock, and
    /// a misnamed plot.
    pub fn check(&self) -> Result<()> {
        if let Some(extension) = self.plot.and_then(Path::extension) {
            let is_misnamed =
                OTHER_PICTURES.iter().any(|kind| extension.eq_ignore_ascii_case(kind));
            ensure!(!is_misnamed, "--plot writes SVG; give the file the ending .svg");
        }
        let inputs: Vec<_> = self.inputs.iter().filter_map(|path| identify(path)).collect();
        let lock = match self.state {
            Some(state) => Some(Lock::path(state).with_context(|| cannot_write(state))?),
            None => None,
        };
        let mut targets = Vec::new();
        for path in [self.plot, self.decisions, self.state].into_iter().flatten() {
            let name = cannot_write(path);
            let target = resolve(path).context(name.clone())?;
            let file = identify(&target);

            let is_input = file.as_ref().is_some_and(|file| inputs.contains(file));
            ensure!(!is_input, "{name}: it is also an input");
            let is_printed_to = file.is_some() && file == Handle::stdout().ok();
            let is_written_twice = is_printed_to || targets.contains(&target);
            ensure!(!is_written_twice, "{name}: it is also another output");
            if let Some(lock) = &lock {
                let is_lock = target == *lock || (file.is_some() && file == identify(lock));
                ensure!(!is_lock, "{name}: it is the lock of the state; choose another name");
            }
            targets.push(target);
        }
        Ok(())
    }
}

/// What tells an existing file from all others, whatever its name.
fn identify(path: &Path) -> Option<Handle> {
    if is_standard_input(path) {
        Handle::stdin().ok()
    } else if path.is_file() {
        Handle::from_path(path).ok()
    } else {
        // Opening a named pipe just to look at it would end its writer.
        None
    }
}
