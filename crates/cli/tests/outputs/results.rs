use crate::{Folder, MINUTES, ROUTE};

#[test]
fn decisions_add_up_to_the_report_and_do_not_change_it() {
    let folder = Folder::new();
    let arguments = format!("{ROUTE} --feedback semi --learner exp3");
    let report = folder.report(&format!("{arguments} --decisions d.csv --plot p.svg"), MINUTES);
    assert_eq!(report, folder.report(&arguments, MINUTES));
    let decisions = folder.read("d.csv");
    let expected = |row: &str| row.rsplit(',').next().unwrap().parse::<f64>().unwrap();
    let total: f64 = decisions.lines().skip(1).map(expected).sum();
    assert_eq!(
        (decisions.lines().count(), Some(total)),
        (251, report["learners"][0]["loss"].as_f64())
    );
}

#[test]
fn names_stay_text() {
    let folder = Folder::new();
    let arguments = "subset losses.csv -m 3 --learner leader --decisions d.csv --plot p.svg";
    let table = folder.run(arguments, "=a+b,<b>&,x\u{1b}[2J\n1,2,3\n").unwrap();
    assert!(table.ends_with("next:       <b>&, =a+b, x\\u{1b}[2J\n"), "{table}");
    assert!(folder.read("d.csv").ends_with("1,leader,<b>& | '=a+b | x\\u{1b}[2J,6.0,6.0\n"));
    let svg = folder.read("p.svg");
    assert!(svg.contains("&lt;b&gt;&amp;") && !svg.contains('\u{1b}'));
}

#[test]
fn the_plot_is_of_limited_size_and_names_a_bound_that_would_flatten_it() {
    let folder = Folder::new();
    let losses = format!("a,b\n{}", "0,0.01\n".repeat(50_000));
    folder
        .run(
            "experts losses.csv --feedback semi --range 0..1 --learner tsallis --plot p.svg",
            &losses,
        )
        .unwrap();
    assert!(folder.read("p.svg").len() < 50_000);
    folder.run("experts losses.csv --feedback semi --range 0..1000 --plot p.svg", &losses).unwrap();
    assert!(folder.read("p.svg").contains("above the chart"));
}

#[test]
fn no_file_is_lost_to_a_wrong_path_or_a_failed_run() {
    let folder = Folder::new();
    folder.write("kept.csv", "mine");
    let bad_row = format!("{MINUTES}2026-01-05,oops\n");
    for (options, losses, message) in [
        ("--decisions ./losses.csv", MINUTES, "also an input"),
        ("--plot roads.csv", MINUTES, "also an input"),
        ("--plot new --state ./new", MINUTES, "another output"),
        ("--state s.json --decisions s.json.lock", MINUTES, "the lock of the state"),
        ("--state ./s.json --plot s.json.lock", MINUTES, "the lock of the state"),
        ("--plot p.PNG", MINUTES, "writes SVG"),
        ("--plot .", MINUTES, "not a regular file"),
        ("--state kept.csv", MINUTES, "not a state"),
        ("--decisions kept.csv", &bad_row, "line 252"),
    ] {
        let error = folder.run(&format!("{ROUTE} {options}"), losses).unwrap_err();
        assert!(error.contains(message), "{error}");
        assert_eq!([folder.read("losses.csv"), folder.read("kept.csv")], [losses, "mine"]);
    }
}

#[test]
fn a_closed_pipe_is_no_crash() {
    let folder = Folder::new();
    folder.write("losses.csv", MINUTES);
    for (arguments, code) in [(ROUTE, 0), ("experts missing.csv", 1)] {
        let (_, closed) = std::io::pipe().unwrap();
        let mut command = folder.command(arguments);
        command.stdout(closed.try_clone().unwrap()).stderr(closed);
        assert_eq!(command.status().unwrap().code(), Some(code));
    }
}

#[test]
fn the_reference_shows_what_the_example_prints() {
    let table = Folder::new().run(ROUTE, MINUTES).unwrap();
    let page = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/cli.md"));
    assert!(page.unwrap().contains(&table), "{table}");
}
