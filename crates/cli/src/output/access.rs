//! Passes a file's owner and permissions on to a new file.

use std::fs::File;
use std::io;
use std::path::Path;

/// Lets the users of `model`, if it exists, use `file` too. Without this, one run as root would lock
/// a service out of its own state.
pub fn copy_access(model: &Path, file: &File) -> io::Result<()> {
    let Ok(model) = model.metadata() else { return Ok(()) };
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away, but any member may keep its group. A refusal is no error.
        _ = fchown(file, None, Some(model.gid()));
        _ = fchown(file, Some(model.uid()), None);
    }
    // This comes last, because a change of owner clears some bits of the mode.
    file.set_permissions(model.permissions())
}
