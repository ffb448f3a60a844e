//! Any bytes as a loss file. The last three choose the command line, so a CSV file is a seed.
#![no_main]

const TASKS: [&str; 8] = [
    "experts",
    "experts --json --rewards",
    "experts --learner leader --plot plot.svg",
    "experts --learner leader --decisions decisions.csv",
    "experts --feedback semi --learner exp3-ix",
    "experts --learner leader --state state.json",
    "subset -m 2 --at-most",
    "pca -k 1",
];
const READINGS: [&str; 6] =
    ["", "--header", "--no-header", "--decimal comma", "--skip 1", "--keep 1 --skip b"];

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let &[ref file @ .., task, reading, long] = data else { return };
    let (task, mut file) = (TASKS[task as usize % TASKS.len()], file.to_vec());
    // A round of PCA on a wide file is slow by right.
    if task.starts_with("pca") && file.len() > 200 {
        return;
    }
    // Pushes the later rows past those from which the reader guesses the layout.
    if let Some(end) = file.iter().rposition(|&byte| byte == 0x0c).filter(|_| long % 4 == 0) {
        file.splice(end..=end, [b'\n'; 1000]);
    }
    let line = format!("{task} losses.csv {}", READINGS[reading as usize % READINGS.len()]);
    let learned = hedgerow_fuzz::hedgerow(&line, &[("losses.csv", &file)]);
    if task.contains("--state") && learned.is_ok() {
        assert!(hedgerow_fuzz::hedgerow(&line, &[]).is_err(), "it learned the same rows twice");
        std::fs::remove_file(hedgerow_fuzz::path("state.json")).unwrap();
    }
});
