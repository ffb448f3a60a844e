//! Owners, permissions and links.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};

use crate::Folder;

const LOSSES: &str = "a,b\n1,2\n";
const SERVICE: u32 = 4321;

#[test]
fn replaced_files_and_a_new_lock_keep_the_owner_and_the_mode() {
    let folder = Folder::new();
    let path = |name: &str| folder.0.path().join(name);
    let access = |name: &str| {
        let metadata = path(name).metadata().unwrap();
        (metadata.uid(), metadata.gid(), metadata.mode())
    };
    let arguments = "experts losses.csv --again --state s --decisions d --plot p";
    folder.run(arguments, LOSSES).unwrap();
    fs::remove_file(path("s.lock")).unwrap();
    for name in ["s", "d", "p"] {
        // Only root may do this. For other users, the test is of the mode alone.
        _ = chown(path(name), Some(SERVICE), Some(SERVICE));
        fs::set_permissions(path(name), Permissions::from_mode(0o660)).unwrap();
    }
    let before = access("s");

    assert_eq!(folder.report(arguments, LOSSES)["rounds"], 2);
    for name in ["s", "d", "p", "s.lock"] {
        assert_eq!(access(name), before, "{name}");
    }
}

#[test]
fn the_lock_is_known_through_links() {
    let folder = Folder::new();
    folder.run("experts losses.csv --state s", LOSSES).unwrap();
    symlink("s", folder.0.path().join("to-state")).unwrap();
    symlink("s.lock", folder.0.path().join("to-lock")).unwrap();
    for options in ["--state to-state --decisions s.lock", "--state s --decisions to-lock"] {
        let error = folder.run(&format!("experts losses.csv --again {options}"), LOSSES);
        assert!(error.unwrap_err().contains("the lock of the state"), "{options}");
        assert_eq!(folder.read("s.lock"), "");
    }
}
