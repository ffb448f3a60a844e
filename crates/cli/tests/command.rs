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
    assert_eq!(
        report["best_fixed"],
        json!({"loss": 8.0, "choice": ["ab", "bc"], "detail": {"nodes": ["A", "B", "C"]}})
    );
    // Knowing nothing, the leader first takes the direct edge.
    assert_eq!(
        report["learners"][0],
        json!({"name": "leader", "loss": 9.0, "realized": false, "regret": 1.0, "bound": null, "bound_holds": null})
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
        ("experts losses.csv", "a,b,c\n1,oops,3\n", "", "line 2, column \"b\""),
        ("experts losses.csv", "a,b,c\n1,,3\n", "", "line 2, column \"b\""),
        ("experts losses.csv --range 0..5", LOSSES, "", "line 3, column \"ac\""),
        ("experts losses.csv --range 0..5 --rewards", LOSSES, "", "is 8.0, outside"),
        ("experts losses.csv --clamp", LOSSES, "", "--feedback"),
        ("experts losses.csv --feedback semi --learner exp3 --state s", LOSSES, "", "pass --range"),
        ("tree losses.csv --edges edges.csv --feedback bandit", LOSSES, EDGES, "With semi"),
        ("pca losses.csv -k 1 --rewards", LOSSES, "", "pca takes no"),
        (route, LOSSES, "name,from,to\nab,A,B\nbc,B.,C\nac,A,C\n", "may be one node"),
        (route, "ab,bc\n1,1\n", EDGES, "\"ac\""),
        (route, LOSSES, "name,from,to\nab,A,B\nbc,B,D\nac,A,D\n", "\"C\""),
    ] {
        let output = hedgerow(arguments, losses, edges);
        let error = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && error.contains(message), "{arguments}: {error}");
    }
}

#[test]
fn rewards_are_sought_and_a_subset_may_stay_small() {
    let best = |arguments| report(arguments, "a,b,c\n3,-1,2\n1,0,0.5\n", "")["best_fixed"].clone();
    assert_eq!(best("subset losses.csv -m 2 --at-most"), json!({"loss": -1.0, "choice": ["b"]}));
    for arguments in
        ["experts losses.csv --rewards", "experts losses.csv --rewards --feedback semi"]
    {
        assert_eq!(best(arguments), json!({"loss": -4.0, "reward": 4.0, "choice": ["a"]}));
    }
}

#[test]
fn a_tree_ignores_directions() {
    let report = report(
        "tree losses.csv --edges edges.csv",
        LOSSES,
        "name,from,to\nab,A,B\nbc,C,B\nac,C,A\n",
    );
    assert_eq!(report["best_fixed"], json!({"loss": 8.0, "choice": ["ab", "bc"]}));
}

#[test]
fn the_smaller_side_is_filled_and_read_in_order() {
    let pairs = "x10,x,p10\nx2,x,p2\ny10,y,p10\ny2,y,p2\nz2,z,p2\n";
    let slots = json!({"slots": [{"slot": "p2", "item": "z"}, {"slot": "p10", "item": "x"}]});
    for header in ["name,from,to\n", "name,to,from\n"] {
        let (losses, pairs) = ("x10,x2,y10,y2,z2\n1,1,5,5,2\n", format!("{header}{pairs}"));
        let report = report("assign losses.csv --pairs edges.csv --learner leader", losses, &pairs);
        assert_eq!(
            report["best_fixed"],
            json!({"loss": 3.0, "choice": ["z2", "x10"], "detail": slots})
        );
        assert_eq!(report["next_detail"], slots);
    }
}

#[test]
fn pca_keeps_the_strongest_direction() {
    let report = report("pca losses.csv -k 1", "x,y,z\n3,4,0\n0,0,2\n-3,-4,0\n", "");
    let best = &report["best_fixed"];
    assert!((best["loss"].as_f64().unwrap() - 4.0).abs() < 1e-9);
    assert!((best["detail"]["directions"][0][0]["weight"].as_f64().unwrap() - 0.8).abs() < 1e-9);
    assert_eq!(best["choice"], json!(["y"]));
}

#[test]
fn the_range_is_the_files_own_unless_given() {
    let range = |options: &str, losses| {
        let report = report(&format!("experts losses.csv --feedback {options}"), losses, "");
        json!([report["range"]["low"], report["range"]["high"], report["range_from_file"]])
    };
    assert_eq!(range("semi", LOSSES), json!([1.0, 8.0, true]));
    assert_eq!(range("bandit --range -9..-1", "a,b\n-2,-3\n"), json!([-9.0, -1.0, false]));
    assert_eq!(range("semi", "a,b\n0,0\n0,0\n"), json!([0.0, 1.0, true]));
}

#[test]
fn weaker_claims_are_labeled() {
    let arguments = "experts losses.csv --feedback semi --range -2..0 --clamp --learner perturbed-leader --learner exp3-ix";
    let table = String::from_utf8(hedgerow(arguments, LOSSES, "").stdout).unwrap();
    assert!(table.contains("realized loss; bound in expectation; bound after clamping 9 values"));
    assert!(table.contains("6.00000  after clamping 9 values"));
    assert!(table.contains("with probability 0.99"));
}

#[test]
fn a_cell_outside_the_range_is_refused_even_if_it_is_not_drawn() {
    let arguments = "experts losses.csv --feedback semi --range 0..1 --learner leader";
    let refusal = hedgerow(arguments, "a,b\n1,-100\n", "");
    assert!(!refusal.status.success());
    assert!(String::from_utf8_lossy(&refusal.stderr).contains("-100"));
}

#[test]
fn the_bound_from_what_was_seen_is_reported() {
    // The leader tries a and b, and stays with b. It lost 5, and has seen b lose 2.
    let arguments = "experts losses.csv --feedback semi --range 0..4 --learner leader";
    let report = report(arguments, "a,b\n3,1\n3,1\n3,1\n", "");
    let seen = &report["learners"][0]["seen"];
    assert_eq!((&seen["regret"], &seen["bound"]), (&json!(2.0), &json!(3.0)));
}

#[test]
fn auto_starts_from_initial_losses_in_a_column_or_a_file() {
    let semi = "--feedback semi --learner auto";
    let loss =
        |arguments: &str, edges| report(arguments, LOSSES, edges)["learners"][0]["loss"].clone();
    let route = format!("route losses.csv --edges edges.csv --from A --to C {semi}");
    let edges = "name;from;to;Minutes\nab;A;B;1,5\nbc;B;C;1,5\nac;A;C;7\n";
    assert_eq!(loss(&format!("{route} --initial-column minutes"), edges), json!(8.0));
    assert_ne!(loss(&route, edges), json!(8.0));

    // Here the second file holds the one row, with its columns in another order.
    let experts = format!("experts losses.csv {semi} --initial edges.csv");
    assert_eq!(loss(&experts, "AB,ac,bc\n1,70,60\n"), json!(4.0));
    for (arguments, row, message) in [
        (experts.as_str(), "ab,ac\n1,7\n", "no column \"bc\""),
        (&experts, "ab,ac,bc\n1,7,6\n1,7,6\n", "just one row"),
        ("experts losses.csv --initial edges.csv", "ab,ac,bc\n1,7,6\n", "--feedback semi"),
    ] {
        let error = String::from_utf8(hedgerow(arguments, LOSSES, row).stderr).unwrap();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn auto_needs_no_range_for_a_state() {
    let arguments = "experts losses.csv --feedback semi";
    let alone = report(&format!("{arguments} --state state.json"), LOSSES, "");
    assert_eq!(alone["learners"], json!([report(arguments, LOSSES, "")["learners"][0]]));
    let refusal = hedgerow(&format!("{arguments} --state state.json --learner exp3"), LOSSES, "");
    assert!(String::from_utf8_lossy(&refusal.stderr).contains("pass --range"));
}
