//! `hedgerow combine`.

use serde_json::{Value, json};

use crate::Folder;

const COMBINE: &str = "combine losses.csv --outcome actual";
const HEADER: &str = "date,shop,low,actual,high\n";

/// Simulated sales in two shops. One forecaster is too low and one too high, and in the north the second is off by more.
fn sales(days: std::ops::Range<u32>, has_outcomes: bool) -> String {
    let mut text = String::new();
    for day in days {
        for (shop, excess) in [("north", 3), ("south", 1)] {
            let actual = 20 + day * 7 % 11;
            let shown = if has_outcomes { actual.to_string() } else { String::new() };
            let date = format!("2027-{:02}-{:02}", 1 + day / 28, 1 + day % 28);
            text += &format!("{date},{shop},{},{shown},{}\n", actual - 1, actual + excess);
        }
    }
    text
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn each_series_finds_its_own_mixture() {
    let folder = Folder::new();
    let file = format!("{HEADER}{}{}", sales(0..200, true), sales(200..201, false));
    let report =
        folder.report(&format!("{COMBINE} --by shop --plot plot.svg --decisions rows.csv"), &file);
    assert_eq!((&report["rounds"], &report["forecasters"]), (&json!(400), &json!(["low", "high"])));
    assert_eq!((&report["average"], &report["best_forecaster"]), (&json!(0.5), &json!(1.0)));
    assert!(number(&report["best_mixture"]) < 1e-9 && number(&report["combination"]) < 0.05);
    assert!(number(&report["regret"]) <= number(&report["bound"]));
    let north = &report["series"][0];
    assert!((number(&north["best_weights"][1]) - 0.25).abs() < 1e-6);
    assert!((number(&north["forecasts"][0]["forecast"]) - 23.0).abs() < 0.05, "{north}");
    assert!(folder.read("plot.svg").contains("best fixed mixture"));
    assert_eq!(folder.read("rows.csv").lines().count(), 403);
    assert!(
        folder
            .run(&format!("{COMBINE} --by shop"), &file)
            .unwrap()
            .contains("forecast: south 2027-08-05: 23.0")
    );
}

#[test]
fn rows_without_outcomes_are_learned_when_they_come_again() {
    let command = format!("{COMBINE} --by shop --loss absolute --delay 1");
    let whole = Folder::new().report(&command, &format!("{HEADER}{}", sales(0..40, true)));

    let folder = Folder::new();
    let daily = format!("{command} --state state.json");
    let mut report =
        folder.report(&daily, &format!("{HEADER}{}{}", sales(0..30, true), sales(30..32, false)));
    for day in 30..40 {
        let ahead = sales(day + 1..40.min(day + 3), false);
        report = folder.report(&daily, &format!("{HEADER}{}{ahead}", sales(day..day + 1, true)));
    }
    for key in ["rounds", "combination", "bound"] {
        assert_eq!(report[key], whole[key], "{key}");
    }
    let again = folder.run(&daily, &format!("{HEADER}{}", sales(39..40, true)));
    assert!(again.unwrap_err().contains("--again"));
}

#[test]
fn a_new_forecaster_needs_remap_and_other_settings_are_refused() {
    let folder = Folder::new();
    let daily = format!("{COMBINE} --state state.json");
    folder.report(&daily, "b,actual,c\n1,2,4\n2,3,5\n");
    let today = "a,c,actual\n7,9,7\n";
    assert!(folder.run(&daily, today).unwrap_err().contains("--remap"));
    assert!(
        folder
            .run(&format!("{daily} --remap --learner boa"), today)
            .unwrap_err()
            .contains("another problem")
    );
    assert_eq!(
        folder.report(&format!("{daily} --remap"), today)["forecasters"],
        json!(["b", "c", "a"])
    );
    assert!(
        folder
            .run("experts losses.csv --state state.json", today)
            .unwrap_err()
            .contains("another subcommand")
    );
}

#[test]
fn a_waiting_row_is_known_by_its_date() {
    let folder = Folder::new();
    let day = |rows: &str| {
        folder.report(&format!("{COMBINE} --state state.json"), &format!("date,a,b,actual\n{rows}"))
    };
    let forecast = |report: &Value| number(&report["series"][0]["forecasts"][0]["forecast"]);
    day("2027-01-01,0,10,\n2027-01-02,0,10,9\n");
    // The same forecasts on another date, and then revised.
    assert!(forecast(&day("2027-01-03,0,10,\n")) > 6.0);
    assert_eq!(forecast(&day("2027-01-03,20,20,\n")), 20.0);
    // The outcomes alone, one of them after a later date's. The predictions were 5, 5 and 20.
    let report = day("2027-01-01,,,7\n2027-01-03,,,21\n");
    assert_eq!(report["rounds"], json!(3));
    assert!((number(&report["combination"]) - 7.0).abs() < 1e-12);
}

#[test]
fn series_and_outcomes_are_read_as_people_write_them() {
    let folder = Folder::new();
    let shops = "date,shop,a,b,actual\n2027-02-01,1,1,2,1\n2027-02-02,1,1,2,1\n2027-01-01,2,1,2,2\n2027-01-02,2,1,2,2\n";
    assert_eq!(folder.report(&format!("{COMBINE} --by shop"), shops)["rounds"], json!(4));
    assert!(folder.run(COMBINE, &shops.replace("-01-0", "-02-0")).unwrap_err().contains("--by"));
    let log =
        |file: &str| folder.report(&format!("{COMBINE} --loss log"), file)["combination"].clone();
    assert_eq!(
        log("a,b,actual\n25%,50%,True\n25%,75%,False\n"),
        log("a,b,actual\n0.25,0.5,1\n0.25,0.75,0\n")
    );
    let error = folder.run(COMBINE, "a,b,actual\n25%,50%,1\n25%,75%,0\n").unwrap_err();
    assert!(error.contains("25 or 0.25"), "{error}");
}

#[test]
fn mistakes_are_named() {
    let folder = Folder::new();
    let file = "a,b,Actual\n0.2,30,1\n0.1,40,0\n";
    for (command, cause) in [
        ("combine losses.csv --outcome actual --loss log", "line 2, column \"b\""),
        ("combine losses.csv --outcome actual --loss pinball", "needs a quantile"),
        ("combine losses.csv --outcome actal", "Actual"),
        ("combine losses.csv --outcome actual --rewards", "only --learner and --delay"),
        ("combine losses.csv --outcome actual --learner exp3", "mlpol"),
        ("subset losses.csv -m 1 --learner mlpol", "component-hedge"),
        ("experts losses.csv", "hedgerow combine"),
    ] {
        let error = folder.run(command, file).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
    assert_eq!(folder.report("experts losses.csv --keep actual", file)["components"], json!(3));
}
