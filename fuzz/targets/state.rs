//! A damaged `--state` file, from which the command plays on.
#![no_main]

use std::sync::LazyLock;

use hedgerow_fuzz::{Edit, damage, hedgerow, path};

const LINES: [&str; 10] = [
    "experts --plot plot.svg",
    "experts --feedback semi --range 0..9 --decisions decisions.csv",
    "experts --feedback bandit --range 0..9 --learner exp3-ix --horizon 9 --clamp",
    "subset -m 2 --rewards --learner expanded-hedge --learner perturbed-leader --json",
    "subset -m 2 --at-most --feedback bandit --range 0..9",
    "route --edges edges.csv --from x --to z --learner gradient-descent",
    "route --edges edges.csv --from x --to z --undirected",
    "tree --edges edges.csv --feedback semi --range 0..9 --learner tsallis",
    "assign --pairs edges.csv --learner component-hedge",
    "pca -k 1 --plot plot.svg",
];
const EDGES: &[u8] = b"name,from,to\na,x,y\nb,y,z\nc,x,z\nd,y,y\n";
const FIRST: &[u8] = b"date,a,b,c,d\n2024-01-01,1,5,2,3\n2024-01-02,4,0.5,7,3\n";
const NEXT: &[u8] = b"date,a,b,c,d\n2024-01-03,3,3,8,1\n2024-01-04,9,0,1,2\n2024-01-05,2,6,1,0\n";

fn play(line: &str, files: &[(&str, &[u8])]) -> anyhow::Result<()> {
    hedgerow(&format!("{line} losses.csv --state state.json"), files)
}

static STATES: LazyLock<[String; LINES.len()]> = LazyLock::new(|| {
    LINES.map(|line| {
        play(line, &[("edges.csv", EDGES), ("losses.csv", FIRST)]).unwrap();
        let state = std::fs::read_to_string(path("state.json")).unwrap();
        play(line, &[("losses.csv", NEXT)]).expect("an undamaged state goes on");
        std::fs::remove_file(path("state.json")).unwrap();
        state
    })
});

libfuzzer_sys::fuzz_target!(|input: (u8, Vec<Edit<'_>>)| {
    let case = input.0 as usize % LINES.len();
    let state = damage(&STATES[case], &input.1);
    if play(LINES[case], &[("state.json", &state), ("losses.csv", NEXT)]).is_err() {
        assert!(
            std::fs::read(path("state.json")).unwrap() == state,
            "a refused run changed the state"
        );
    }
});
