//! Any bytes as an edge list. The last two choose the command line, so a CSV file is a seed.
#![no_main]

const TASKS: [&str; 5] = [
    "route --from Home --to Office --edges",
    "route --from Home --to Office --undirected --edges",
    "route --from Mill --to Mill --json --edges",
    "tree --edges",
    "assign --pairs",
];
const COLUMNS: [&str; 3] =
    ["", "--name-column 1 --from-column 2 --to-column 3", "--name-column to --from-column 4"];

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let &[ref list @ .., task, columns] = data else { return };
    let (task, columns) =
        (TASKS[task as usize % TASKS.len()], COLUMNS[columns as usize % COLUMNS.len()]);
    let line = format!("{task} edges.csv losses.csv {columns} --no-header --keep 1");
    // A column for each line but the header, so that most lists that are read are also played.
    let edges = list.split(|&byte| byte == b'\n').filter(|line| !line.is_empty()).skip(1).count();
    let row = |round| (0..edges).map(|i| format!("{}.5", (i + 2) * round % 7)).collect::<Vec<_>>();
    let losses = [1, 3].map(|round| row(round).join(",")).join("\n");
    _ = hedgerow_fuzz::hedgerow(&line, &[("edges.csv", list), ("losses.csv", losses.as_bytes())]);
});
