//! Writes to files and to the terminal, without harming what is there.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use same_file::Handle;
use tempfile::NamedTempFile;

use crate::arguments::{Arguments, Outputs};
use crate::input::is_standard_input;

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
            if let Ok(old) = target.metadata() {
                file.as_file().set_permissions(old.permissions())?;
            }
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

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

fn folder(path: &Path) -> &Path {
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

/// Refuses an output that is also an input or another output, under any name, and a misnamed plot.
pub fn check_outputs(arguments: &Arguments) -> Result<()> {
    let Arguments { task, outputs: Outputs { plot, decisions, state, .. }, .. } = arguments;
    // Opening a named pipe just to look at it would end its writer.
    let identify = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
    let inputs = [task.losses()].into_iter().chain(task.list().map(|(list, _)| list));
    let inputs: Vec<_> = inputs
        .map(|path| if is_standard_input(path) { Handle::stdin().ok() } else { identify(path) })
        .collect();
    let other_picture = |extension: &std::ffi::OsStr| {
        ["png", "jpg", "jpeg", "pdf", "gif"].iter().any(|kind| extension.eq_ignore_ascii_case(kind))
    };
    let misnamed = plot.as_deref().and_then(Path::extension).is_some_and(other_picture);
    ensure!(!misnamed, "--plot writes SVG; give the file the ending .svg");
    let mut targets = Vec::new();
    for path in [plot, decisions, state].into_iter().flatten() {
        let name = cannot_write(path);
        let target = resolve(path).context(name.clone())?;
        let file = identify(&target);
        ensure!(file.is_none() || !inputs.contains(&file), "{name}: it is also an input");
        let is_printed_to = file.is_some() && file == Handle::stdout().ok();
        ensure!(!(is_printed_to || targets.contains(&target)), "{name}: it is also another output");
        targets.push(target);
    }
    Ok(())
}

/// Prints the result. A reader that has left is no failure.
pub fn print(text: &str) -> Result<()> {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot print the result"),
    }
}

/// A count of rounds on standard error, if that is a terminal. Dropping it clears it.
pub fn progress(verb: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{human_pos} rounds {msg} in {elapsed}");
    let style = style.unwrap_or_else(|_| ProgressStyle::default_spinner());
    ProgressBar::no_length().with_style(style).with_message(verb)
}
