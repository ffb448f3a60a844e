//! The command, run as a user would, on small files with answers worked out by hand.

use std::process::{Command, Output};

use serde_json::{Value, json};

const LOSSES: &str = "bc,ac,ab\n1,4,2\n2,8,1\n1,7,1\n";
const EDGES: &str = "name,from,to\nab,A,B\nbc,B,C\nac,A,C\n";

fn hedgerow(arguments: &str, losses: &str, edges: &str) -> Output {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("losses.csv"), losses).unwrap();
    std::fs::write(folder.path().join("edges.csv"), edges).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_hedgerow"));
    command.current_dir(&folder).args(arguments.split(' ')).output().unwrap()
}

fn report(arguments: &str, losses: &str, edges: &str) -> Value {
    let output = hedgerow(&format!("{arguments} --json"), losses, edges);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn a_route_is_reported_by_column_names_in_travel_order() {
    let arguments = "route losses.csv --edges edges.csv --from A --to C --learner leader --learner component-hedge";
    let report = report(arguments, LOSSES, EDGES);
    assert_eq!((&report["rounds"], &report["components"]), (&json!(3), &json!(3)));
    assert_eq!(report["best_fixed"], json!({"loss": 8.0, "choice": ["ab", "bc"]}));
    // Knowing nothing, the leader first takes the direct edge.
    assert_eq!(
        report["learners"][0],
        json!({"name": "leader", "loss": 9.0, "regret": 1.0, "bound": null})
    );
    assert_eq!(report["next"], json!(["ab", "bc"]));
    let [regret, bound] =
        ["regret", "bound"].map(|key| report["learners"][1][key].as_f64().unwrap());
    assert!(0.0 < regret && regret <= bound);
}

#[test]
fn experts_and_subsets_find_the_best_columns() {
    let best = |arguments| report(arguments, "a,b,c\n3,-1,2\n1,0,0.5\n", "")["best_fixed"].clone();
    assert_eq!(best("experts losses.csv"), json!({"loss": -1.0, "choice": ["b"]}));
    assert_eq!(best("subset losses.csv -m 2"), json!({"loss": 1.5, "choice": ["b", "c"]}));
}

#[test]
fn mistakes_are_named() {
    let route = "route losses.csv --edges edges.csv --from A --to C";
    for (arguments, losses, edges, message) in [
        ("experts losses.csv", "a,b\n1,2\n3,NaN\n", "", "line 3, column \"b\""),
        ("experts losses.csv", "a,b\n", "", "no rows"),
        ("experts missing.csv", "", "", "missing.csv"),
        ("subset losses.csv -m 4", LOSSES, "", "m is 4"),
        (route, "ab,bc\n1,1\n", EDGES, "\"ac\""),
        (route, LOSSES, "name,from,to\nab,A,B\nbc,B,D\nac,A,D\n", "\"C\""),
    ] {
        let output = hedgerow(arguments, losses, edges);
        let error = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && error.contains(message), "{arguments}: {error}");
    }
}
