//! Reads the loss file and the edge list, as people save them. docs/files.md has the rules.

mod columns;
mod dates;
mod decode;
mod edges;
mod header;
mod lines;
mod losses;
mod names;
mod number;
mod options;
mod row;
mod table;
mod words;

pub use columns::SetAside;
pub use dates::{Calendar, Day, Stamp};
pub use edges::{Edge, EdgeColumns, read_edges};
pub use lines::{is_standard_input, label};
pub use losses::Losses;
pub use names::{Names, key, printable, quoted};
pub use number::Notation;
pub use options::LossOptions;
pub use words::names_outcomes;
