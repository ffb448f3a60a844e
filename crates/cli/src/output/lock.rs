//! Makes runs on the same state take turns.

use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::access::copy_access;
use super::target::resolve;

/// The sole use of a state file, until this is dropped.
pub struct Lock {
    _file: File,
}

impl Lock {
    /// Saving replaces the state, so the lock is on a file beside it.
    pub(super) fn path(state: &Path) -> Result<PathBuf> {
        Ok(resolve(state)?.with_added_extension("lock"))
    }

    /// Waits for any other run that holds the lock of `state`.
    pub fn acquire(state: &Path) -> Result<Self> {
        let path = Self::path(state)?;
        let file = match File::create_new(&path) {
            Ok(file) => {
                copy_access(state, &file)?;
                file
            }
            // NFS locks only a file that is open for writing. Elsewhere reading is enough, which
            // helps if another user left the file.
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                File::options().append(true).open(&path).or_else(|_| File::open(&path))?
            }
            Err(error) => return Err(error.into()),
        };
        file.lock()?;
        Ok(Self { _file: file })
    }
}
