use std::process::Stdio;

use serde_json::{Value, json};

use crate::{Folder, MINUTES, ROUTE};

const DAILY: &str = "experts losses.csv --state state.json";

#[track_caller]
fn assert_same_result(one: &Value, other: &Value) {
    for key in ["/rounds", "/next", "/best_fixed/choice"] {
        assert_eq!(one.pointer(key), other.pointer(key), "{key}");
    }
    let totals = |report: &Value| -> Vec<f64> {
        let learners = report["learners"].as_array().unwrap().iter();
        let totals = learners.flat_map(|each| [&each["loss"], &each["regret"], &each["bound"]]);
        totals.filter_map(Value::as_f64).collect()
    };
    let (one, other) = (totals(one), totals(other));
    assert_eq!(one.len(), other.len());
    assert!(one.iter().zip(&other).all(|(a, b)| (a - b).abs() < 1e-4), "{one:?} {other:?}");
}

#[test]
fn three_parts_give_the_result_of_one_run() {
    let lines: Vec<_> = MINUTES.lines().collect();
    let pair = |(i, name)| format!("{name},item{},slot{}\n", i / 3, i % 3);
    let pairs: String = lines[0].split(',').skip(1).enumerate().map(pair).collect();
    for (task, first_only) in [
        ("experts losses.csv --rewards", "--seed 7"),
        ("experts losses.csv --feedback semi", "--range 0..40 --learner exp3-ix --horizon 250"),
        ("subset losses.csv -m 3 --feedback bandit", "--range 5..20 --clamp"),
        ("subset losses.csv -m 3", "--learner perturbed-leader --learner expanded-hedge"),
        (&format!("{ROUTE} --undirected"), "--seed 1"),
        (&format!("{ROUTE} --feedback semi"), "--range 0..40"),
        ("tree losses.csv --edges roads.csv", "--seed 2"),
        ("assign losses.csv --pairs pairs.csv", "--seed 3"),
        ("pca losses.csv -k 2", "--seed 4"),
    ] {
        let folder = Folder::new();
        folder.write("pairs.csv", &pairs);
        let feed = |options: &str, rows: &[&str]| {
            let losses = format!("{}\n{}", lines[0], rows.join("\n"));
            folder.report(&format!("{task} {options}"), &losses)
        };
        feed(&format!("{first_only} --state s"), &lines[1..100]);
        feed("--state s", &lines[100..101]);
        assert_same_result(&feed("--state s", &lines[101..]), &feed(first_only, &lines[1..]));
    }
}

#[test]
fn columns_are_matched_by_name() {
    let folder = Folder::new();
    folder.report(DAILY, "a,b\n1,5\n2,5\n");
    let report = folder.report(DAILY, "note,B,a\nrain,5,1\n");
    assert_eq!(report["best_fixed"], json!({"loss": 4.0, "choice": ["a"]}));
}

#[test]
fn a_refused_run_leaves_the_state_as_it_was() {
    let (folder, first, new) = (Folder::new(), "a,b\n1,5\n2,5\n", "a,b\n3,3\n");
    folder.report(DAILY, first);
    let before = folder.read("state.json");
    for (arguments, losses, message) in [
        (DAILY, first, "--again"),
        (DAILY, "a,b\n1,5\n2,5\n7,7\n", "--again"),
        (DAILY, "a,b\n1,oops\n", "line 2, column \"b\""),
        (DAILY, "a,bb\n1,2\n", "no column \"bb\" (the nearest is \"b\")"),
        (DAILY, "a\n1\n", "\"b\" of the saved state is missing"),
        (DAILY, "1,2\n", "no header"),
        (&format!("{DAILY} --rewards"), new, "it has no --rewards"),
        (&format!("{DAILY} --seed 1"), new, "it has --seed 0"),
        (&format!("{DAILY} --learner leader"), new, "another problem"),
        (&format!("{DAILY} --plot missing/p.svg"), new, "cannot write"),
        ("subset losses.csv -m 1 --state state.json", new, "it has hedgerow experts"),
    ] {
        let error = folder.run(arguments, losses).unwrap_err();
        assert!(error.contains(message), "{error}");
        assert_eq!(folder.read("state.json"), before);
    }
    assert_eq!(folder.report(&format!("{DAILY} --again"), first)["rounds"], 4);
}

#[test]
fn the_same_losses_on_another_day_are_new() {
    let folder = Folder::new();
    folder.report(DAILY, "date,a,b\n2025-01-06,1,2\n");
    assert_eq!(folder.report(DAILY, "date,a,b\n2025-01-07,1,2\n")["rounds"], 2);
}

#[test]
fn the_decimal_mark_and_the_unit_are_remembered() {
    let folder = Folder::new();
    folder.report(DAILY, "a\tb\n1.200,5\t9.000\n");
    folder.report(DAILY, "a\tb\n1\t2\n");
    assert_eq!(folder.report(DAILY, "a\tb\n1.250\t1.990\n")["best_fixed"]["loss"], 2451.5);
    for (history, today) in [("5%,2%", "0.05,0.02"), ("5,2", "5%,3%"), ("$5,$2", "€5,€3")] {
        let folder = Folder::new();
        folder.report(DAILY, &format!("a,b\n{history}\n"));
        let error = folder.run(DAILY, &format!("a,b\n{today}\n")).unwrap_err();
        assert!(error.contains("another unit"), "{error}");
    }
}

#[test]
fn another_problem_is_named_by_its_option() {
    for (first, second, message) in [
        ("subset losses.csv -m 2", "subset losses.csv -m 3", "has -m 2, but this run has -m 3"),
        ("subset losses.csv -m 2 --at-most", "subset losses.csv -m 2", "it has --at-most"),
        ("pca losses.csv -k 2", "pca losses.csv -k 1", "it has -k 2"),
        (ROUTE, &ROUTE.replace("Home", "Mill"), "it has --from Home"),
        (ROUTE, &ROUTE.replace("Office", "Mill"), "it has --to Office"),
        (ROUTE, &format!("{} --undirected", ROUTE.to_lowercase()), "it has no --undirected"),
    ] {
        let folder = Folder::new();
        folder.report(&format!("{first} --state s"), MINUTES);
        let error = folder.run(&format!("{second} --state s"), MINUTES).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn dates_that_were_learned_are_refused() {
    let dates: [fn(u32) -> String; 3] = [
        |t| format!("{}-01-02", 1900 + t),
        |t| format!("{:02}.02.2024", 10 + t),
        |t| format!("{t:02}/01/24"),
    ];
    for date in dates {
        let folder = Folder::new();
        let file = |days: &[u32], loss: u32| {
            days.iter()
                .fold("date,a,b\n".into(), |all: String, &t| format!("{all}{},{loss},2\n", date(t)))
        };
        for days in [&[1, 2, 3][..], &[4], &[5]] {
            folder.report(DAILY, &file(days, 1));
        }
        for (days, loss) in [(&[1, 2, 3, 4, 5, 6][..], 1), (&[4, 5, 6], 1), (&[2], 1), (&[5], 7)] {
            let error = folder.run(DAILY, &file(days, loss)).unwrap_err();
            assert!(error.contains("line 2") && error.contains("--again"), "{error}");
        }
        assert_eq!(folder.report(DAILY, &file(&[6], 1))["rounds"], 6);
        assert_eq!(folder.report(&format!("{DAILY} --again"), &file(&[2], 1))["rounds"], 7);
    }
}

#[test]
fn the_last_day_is_known_in_another_spelling() {
    let folder = Folder::new();
    folder.report(DAILY, "date,a,b\n2024-01-30,1,2\n2024-01-31,1,3\n");
    for date in ["31 Jan 2024", "31.01.2024", "01/31/2024"] {
        let error = folder.run(DAILY, &format!("date,a,b\n{date},1,3\n")).unwrap_err();
        assert!(error.contains("--again"), "{error}");
    }
    assert_eq!(folder.report(DAILY, "date,a,b\n1 Feb 2024,1,3\n")["rounds"], 3);
}

#[test]
fn a_long_history_keeps_the_state_small_and_old_days_out() {
    let folder = Folder::new();
    let rows: String = (1000..3000).map(|year| format!("{year}-01-02,1,2\n")).collect();
    folder.report(DAILY, &format!("date,a,b\n{rows}"));
    assert!(folder.read("state.json").len() < 20_000);
    assert!(folder.run(DAILY, "date,a,b\n1500-01-02,1,2\n").unwrap_err().contains("--again"));
}

#[test]
fn dates_and_times_that_recur_can_go_on() {
    let folder = Folder::new();
    folder.report(DAILY, "date,a,b\n2025-01-06,1,2\n2025-01-06,3,2\n");
    folder.report(DAILY, "date,a,b\n2025-01-06,5,2\n");
    let whole_day = "date,a,b\n2025-01-06,1,2\n2025-01-06,3,2\n2025-01-06,5,2\n";
    assert!(folder.run(DAILY, whole_day).unwrap_err().contains("--again"));
    let folder = Folder::new();
    folder.report(DAILY, "weekday,time,a,b\nMon,09:00,1,2\nTue,09:00,3,2\n");
    folder.report(DAILY, "weekday,time,a,b\nMon,09:00,5,2\n");
}

#[test]
fn runs_at_once_lose_no_update() {
    let folder = Folder::new();
    folder.write("losses.csv", MINUTES);
    let again = format!("{DAILY} --again");
    let start = |_| folder.command(&again).stdout(Stdio::null()).spawn().unwrap();
    for mut run in (0..8).map(start).collect::<Vec<_>>() {
        assert!(run.wait().unwrap().success());
    }
    assert_eq!(folder.report(&again, MINUTES)["rounds"], 9 * 250);
}

/// The file holds the rows `1,2` and `3,1`. It is never to be written again.
#[test]
fn a_state_of_format_1_continues() {
    let (folder, saved) = (Folder::new(), include_str!("state-1.json"));
    let arguments = format!("{DAILY} --feedback semi");
    folder.write("state.json", saved);
    let unbroken = "experts losses.csv --feedback semi --range -1..5";
    let mut reports =
        [folder.report(&arguments, "a,b\n0,4\n"), folder.report(unbroken, "a,b\n1,2\n3,1\n0,4\n")];
    // `auto` played those two rounds in its old way.
    for report in &mut reports {
        let auto = report["learners"].as_array_mut().unwrap().remove(0);
        assert!(auto["regret"].as_f64().unwrap() <= auto["bound"].as_f64().unwrap());
    }
    assert_same_result(&reports[0], &reports[1]);
    folder.write("state.json", &saved.replace("_state\": 1", "_state\": 99"));
    assert!(folder.run(&arguments, "a,b\n0,4\n").unwrap_err().contains("format 99"));
}

/// The files hold the rows `1,2,2`, `3,1,2` and `0,4,1`. They are never to be written again.
#[test]
fn states_of_format_1_keep_their_totals_under_full_feedback() {
    for (task, saved) in [
        ("subset losses.csv -m 2", include_str!("state-1-subset.json")),
        ("pca losses.csv -k 1", include_str!("state-1-pca.json")),
    ] {
        let folder = Folder::new();
        folder.write("state.json", saved);
        let continued = folder.report(&format!("{task} --state state.json"), "a,b,c\n1,5,1\n");
        let unbroken = folder.report(task, "a,b,c\n1,2,2\n3,1,2\n0,4,1\n1,5,1\n");
        assert_eq!(continued["rounds"], 4);
        assert_eq!(continued["next"], unbroken["next"]);
        let best = |report: &Value| report["best_fixed"]["loss"].as_f64().unwrap();
        assert!((best(&continued) - best(&unbroken)).abs() < 1e-9);
        let first = &continued["learners"][0];
        assert!(first["regret"].as_f64().unwrap() <= first["bound"].as_f64().unwrap());
    }
}
