//! Finds the file that the name of an output stands for.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::input::is_standard_input;

pub fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

pub fn folder(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Where an output really goes, past any links. It need not exist yet.
pub fn resolve(path: &Path) -> Result<PathBuf> {
    ensure!(!is_standard_input(path), "an output needs the name of a file, not -");
    if let Ok(existing) = path.metadata() {
        ensure!(existing.is_file(), "it is not a regular file");
        ensure!(!existing.permissions().readonly(), "it is read-only");
        return Ok(path.canonicalize()?);
    }
    ensure!(!path.is_symlink(), "it is a link to a file that does not exist");
    Ok(folder(path).canonicalize()?.join(path.file_name().context("it names no file")?))
}
