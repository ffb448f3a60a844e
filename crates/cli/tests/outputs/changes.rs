//! Closed and remapped components, known and switching costs, and delay.

use serde_json::{Value, json};

use crate::{Folder, MINUTES, ROUTE};

fn learner<'a>(report: &'a Value, name: &str) -> &'a Value {
    report["learners"].as_array().unwrap().iter().find(|each| each["name"] == name).unwrap()
}

#[track_caller]
fn assert_within_bounds(report: &Value) {
    for each in report["learners"].as_array().unwrap() {
        for claim in [each, &each["seen"]] {
            let is_certain = claim["bound_holds"] == "always";
            assert!(!is_certain || claim["regret"].as_f64() <= claim["bound"].as_f64(), "{each}");
        }
    }
}

#[test]
fn an_empty_cell_is_closed_only_when_asked() {
    let folder = Folder::new();
    let losses = "a,b,late\n1,2,\n1,2,\n,2,NA\n5,2,0\n";
    assert!(folder.run("experts losses.csv", losses).unwrap_err().contains("--missing closed"));

    let report =
        folder.report("experts losses.csv --missing closed --decisions chosen.csv", losses);
    assert_eq!((&report["stretches"], &report["best_fixed"]["loss"]), (&json!(3), &json!(4.0)));
    assert_within_bounds(&report);
    for line in folder.read("chosen.csv").lines().filter(|line| line.starts_with("3,")) {
        assert!(line.contains(",b,2"), "{line}");
    }
    let holiday = folder
        .run("experts losses.csv --missing closed", "day,a,b\n2027-01-01,1,2\n2027-01-02,,\n");
    assert!(holiday.unwrap().starts_with("1 round,"));
    let too_few = folder.run("subset losses.csv -m 2 --missing closed", "a,b\n1,2\n1,\n");
    assert!(too_few.unwrap_err().contains("line 3: no concept is left"));
    let cut_short = folder.run("experts losses.csv --missing closed", "a,b,c\n1,2,3\n1,2");
    assert!(cut_short.unwrap_err().contains("too few cells"));
}

#[test]
fn a_column_may_open_after_the_rows_that_settle_the_columns() {
    let losses = format!("a,late\n{}{}", "2,\n".repeat(1500), "2,1\n".repeat(20));
    let report = Folder::new().report("experts losses.csv --missing closed", &losses);
    assert_eq!(
        (&report["best_fixed"]["loss"], &report["next"]),
        (&json!(3020.0), &json!(["late"]))
    );
}

#[test]
fn new_and_missing_columns_need_remap() {
    let folder = Folder::new();
    let daily = "experts losses.csv --state state.json";
    folder.report(daily, &format!("b,c,d\n{}", "9,5,1\n".repeat(30)));
    let saved = folder.read("state.json");
    let today = "a,c,d\n4,5,1\n";
    assert!(folder.run(daily, today).unwrap_err().contains("--remap"));
    assert_eq!(folder.read("state.json"), saved);

    let report = folder.report(&format!("{daily} --remap"), today);
    assert_eq!((&report["rounds"], &report["best_fixed"]["loss"]), (&json!(31), &json!(31.0)));
    // A new learner would have lost 10/3 in the last round.
    assert!(learner(&report, "auto")["regret"].as_f64().unwrap() < 4.01);
    assert_eq!(folder.report(daily, "a,c,d\n4,5,2\n")["next"], json!(["d"]));
}

#[test]
fn an_edge_that_moves_keeps_its_history_by_name() {
    for options in ["", " --undirected", " --feedback semi --range 0..20 --delay 2"] {
        let folder = Folder::new();
        let command = format!(
            "route losses.csv --edges links.csv --from S --to T --state state.json{options}"
        );
        folder.write("links.csv", "name,from,to\nfast,S,T\nslow,S,T\n");
        folder.report(&command, &format!("fast,slow\n{}", "1,9\n".repeat(200)));
        folder.write("links.csv", "name,from,to\nfast,S,M\nslow,S,T\n");
        assert!(folder.run(&command, "fast,slow\n2,9\n").unwrap_err().contains("--remap"));

        folder.write("links.csv", "name,from,to\nslow,S,T\nramp,M,T\nfast,S,M\n");
        let report =
            folder.report(&format!("{command} --remap"), "fast,slow,ramp\n1,9,1\n1,9,1\n1,9,1\n");
        assert_eq!(report["next"], json!(["fast", "ramp"]), "{options}");
        assert_within_bounds(&report);
    }
}

#[test]
fn switches_are_counted_for_every_learner() {
    let losses = format!("a,b\n0.5,0\n{}", "0,1\n1,0\n".repeat(50));
    let folder = Folder::new();
    let report = folder.report("experts losses.csv --switching-cost 3", &losses);
    // The leader starts on a, and is then wrong and switches in every round.
    assert_eq!(learner(&report, "leader")["switches"], json!({"count": 100, "cost": 300.0}));
    assert_eq!(learner(&report, "leader")["loss"], json!(400.5));
    assert!(learner(&report, "auto")["regret"].as_f64().unwrap() < 5.0);
    assert_within_bounds(&report);
    assert!(
        folder.run("experts losses.csv --switching-cost 3", &losses).unwrap().contains("switches")
    );
}

#[test]
fn a_delay_holds_rows_back() {
    let losses = "a,b\n1,0\n1,0\n1,0\n1,0\n1,0\n";
    let report = Folder::new().report("experts losses.csv --delay 2", losses);
    assert_eq!(learner(&report, "leader")["loss"], json!(3.0));
    assert_eq!(learner(&report, "auto")["loss"], json!(1.5));
    assert_within_bounds(&report);
}

#[test]
fn known_costs_count_for_both_sides() {
    let folder = Folder::new();
    let losses = "a,b\n1,2\n1,2\n1,2\n1,2\n";
    folder.write("tolls.csv", "b,a\n9,0\n0,5\n0,0\n0,5\n");
    let report = folder.report("experts losses.csv --known tolls.csv", losses);
    assert_eq!(
        (&learner(&report, "auto")["loss"], &report["best_fixed"]["loss"]),
        (&json!(6.0), &json!(14.0))
    );
    folder.report("experts losses.csv --known tolls.csv --state state.json", losses);
    assert!(
        folder
            .run("experts losses.csv --state state.json", "a,b\n3,4\n")
            .unwrap_err()
            .contains("--known")
    );
    folder.write("tolls.csv", "date,a,b\n2027-01-02,0,0\n2027-01-03,0,0\n");
    let shifted = folder
        .run("experts losses.csv --known tolls.csv", "date,a,b\n2027-01-01,1,2\n2027-01-02,1,2\n");
    assert!(shifted.unwrap_err().contains("its date is"));
    folder.write("tolls.csv", "b,a\n9,0\n0,5\n");
    assert!(
        folder
            .run("experts losses.csv --known tolls.csv", losses)
            .unwrap_err()
            .contains("fewer rows")
    );
}

#[test]
fn a_state_goes_on_like_one_run_with_all_of_these() {
    let mut lines: Vec<String> = MINUTES.lines().map(String::from).collect();
    for line in &mut lines[90..130] {
        let mut cells: Vec<&str> = line.split(',').collect();
        cells[2] = "";
        *line = cells.join(",");
    }
    let part = |rows: &[String]| format!("{}\n{}\n", lines[0], rows.join("\n"));
    for feedback in ["full", "semi --range 0..40"] {
        let folder = Folder::new();
        let command =
            format!("{ROUTE} --missing closed --delay 3 --switching-cost 2 --feedback {feedback}");
        let whole = folder.report(&command, &part(&lines[1..]));
        folder.report(&format!("{command} --state state.json"), &part(&lines[1..92]));
        let resumed = folder.report(&format!("{command} --state state.json"), &part(&lines[92..]));
        assert_eq!(learner(&whole, "auto")["switches"], learner(&resumed, "auto")["switches"]);
        assert_eq!(learner(&whole, "auto")["loss"], learner(&resumed, "auto")["loss"]);
        assert_eq!(whole["next"], resumed["next"]);
        assert_within_bounds(&resumed);
    }
}
