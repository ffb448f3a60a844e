//! Replaces a file in one step.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

use super::access::copy_access;
use super::target::{cannot_write, folder, resolve};

/// A file that takes the place of its target only when it is whole. Dropping it changes nothing.
pub struct Draft {
    file: NamedTempFile,
    target: PathBuf,
}

impl Draft {
    pub fn create(path: &Path) -> Result<Self> {
        let create = || {
            let target = resolve(path)?;
            // A plain new file gets the usual permissions, where a temporary one would be private.
            let file = tempfile::Builder::new()
                .prefix(".hedgerow-")
                .make_in(folder(&target), |path| File::create_new(path))?;
            copy_access(&target, file.as_file())?;
            anyhow::Ok(Self { file, target })
        };
        create().with_context(|| cannot_write(path))
    }

    pub fn with_text(mut self, text: &str) -> Result<Self> {
        writeln!(self, "{}", text.trim_end())?;
        Ok(self)
    }

    pub fn commit(self) -> Result<()> {
        let commit = || {
            self.file.as_file().sync_all()?;
            self.file.persist(&self.target)?;
            // The new name lasts through a power cut only once its folder is on the disk too.
            #[cfg(unix)]
            File::open(folder(&self.target))?.sync_all()?;
            anyhow::Ok(())
        };
        commit().with_context(|| cannot_write(&self.target))
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.as_file().write(bytes).map_err(|error| {
            io::Error::new(error.kind(), format!("{}: {error}", cannot_write(&self.target)))
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
