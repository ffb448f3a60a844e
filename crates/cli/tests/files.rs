//! Files as people save them give the clean file's result; ambiguous ones name the cause.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

const CLEAN: &str = "Café,bridge,tunnel\n1.5,1200.25,-3\n2,900,4.5\n0.25,1100,2\n";
const EXPERTS: &str = "experts losses.csv";
const ROUTE: &str = "route losses.csv --edges edges.csv --from A --to C";
const LINKS: &str = "bc,ac,ab\n1,3,2\n2,8,1\n1,7,1\n";
const EDGES: &str = "name,from,to\nab,A,B\nbc,B,C\nac,A,C\n";

/// The standard output, or the error. The losses are also sent to standard input, in small writes.
fn hedgerow(arguments: &str, losses: &[u8], edges: &[u8]) -> Result<String, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("losses.csv"), losses).unwrap();
    std::fs::write(folder.path().join("edges.csv"), edges).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_hedgerow"));
    command.current_dir(&folder).args(arguments.split(' '));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    if arguments.split(' ').any(|word| word == "-") {
        losses.chunks(7).for_each(|chunk| input.write_all(chunk).unwrap());
    }
    drop(input);
    let output = child.wait_with_output().unwrap();
    match output.status.code() {
        Some(0) => Ok(String::from_utf8(output.stdout).unwrap()),
        Some(1) => Err(String::from_utf8(output.stderr).unwrap()),
        _ => panic!("{arguments}: {output:?}"),
    }
}

#[track_caller]
fn report(arguments: &str, losses: impl AsRef<[u8]>, edges: impl AsRef<[u8]>) -> Value {
    let output = hedgerow(&format!("{arguments} --json"), losses.as_ref(), edges.as_ref());
    serde_json::from_str(&output.unwrap()).unwrap()
}

#[track_caller]
fn refused(arguments: &str, losses: impl AsRef<[u8]>, edges: &str, message: &str) {
    let error = hedgerow(arguments, losses.as_ref(), edges.as_bytes()).expect_err(message);
    assert!(error.contains(message), "expected {message}, got {error}");
}

fn numbers(report: &Value) -> [&Value; 4] {
    [&report["rounds"], &report["components"], &report["learners"], &report["best_fixed"]["loss"]]
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(bytes).collect()
}

fn windows_1252(text: &str) -> Vec<u8> {
    text.chars().map(|c| c as u8).collect()
}

/// The same table, saved in other ways.
fn savings(text: &str) -> Vec<Vec<u8>> {
    let quoted = format!("\"{}\"", text.trim().replace(',', "\",\"").replace('\n', "\"\n\""));
    let texts = [
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        text.replace('\n', ",,\n,,,,\n"),
        text.replace('\n', "\n  \n"),
        text.replace(',', " , "),
        text.replace(',', "\t"),
        text.replace(',', ";").replace('.', ","),
        format!("sep=;\n{}", text.replace(',', ";")),
        format!("\u{feff}{text}"),
        format!("Costs, by day\n\n{text}"),
        format!("Costs,,\nRows,3,\n{text}"),
        format!("Exported,by,me\n\n{text}"),
        format!("Group,,Other\n{text}"),
        format!("```csv\n{text}```\n"),
        quoted.replace(',', ", "),
        quoted,
    ];
    let encoded =
        [utf16(text, u16::to_le_bytes), utf16(text, u16::to_be_bytes), windows_1252(text)];
    texts.map(String::into_bytes).into_iter().chain(encoded).collect()
}

#[test]
fn every_way_to_save_the_losses_gives_the_same_report() {
    let clean = report(EXPERTS, CLEAN, "");
    assert_eq!(report("subset losses.csv -m 3", CLEAN, "")["best_fixed"]["loss"], 3207.5);
    let reversed = "tunnel,bridge,Café\n-3,1200.25,1.5\n4.5,900,2\n2,1100,0.25\n";
    assert_eq!(report(EXPERTS, reversed, ""), clean);
    for losses in savings(CLEAN) {
        assert_eq!(report(EXPERTS, &losses, ""), clean, "{}", losses.escape_ascii());
        assert_eq!(report("experts -", &losses, ""), clean, "{}", losses.escape_ascii());
    }
}

#[test]
fn every_way_to_save_the_edges_gives_the_same_report() {
    let clean = report(ROUTE, LINKS, EDGES);
    assert_eq!(report(ROUTE, "ab,bc,ac\n2,1,3\n1,2,8\n1,1,7\n", EDGES), clean);
    let others =
        ["ab,A,B\nbc,B,C\nac,A,C\n", "Target,km,SOURCE,Link\nb,1,a,AB\nc,2,B,bc\nC,3,A,ac\n"];
    let accented = EDGES.replace('B', "Café");
    let expected = report(ROUTE, LINKS, &accented);
    for edges in savings(&accented) {
        assert_eq!(report(ROUTE, LINKS, &edges), expected, "{}", edges.escape_ascii());
    }
    for edges in others {
        let report = report(ROUTE, LINKS, edges);
        assert_eq!((numbers(&report), &report["next"]), (numbers(&clean), &clean["next"]));
    }
    for options in ["x --from-column Y --to-column z", "3 --from-column 1 --to-column 2"] {
        let arguments = format!("{ROUTE} --name-column {options}");
        assert_eq!(report(&arguments, LINKS, "y,z,x\nA,B,ab\nB,C,bc\nA,C,ac\n"), clean);
    }
}

#[test]
fn a_quoted_name_keeps_its_separators_and_quotes() {
    let report = report(EXPERTS, "a, \"b, \"\"c\"\"\n d\"\n2, 1\n", "");
    assert_eq!(report["best_fixed"]["choice"], json!(["b, \"c\"\n d"]));
}

#[test]
fn numbers_are_read_in_their_usual_spellings() {
    for (cell, value) in [
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("1\u{a0}234,5", 1234.5),
        ("1'234.5", 1234.5),
        ("12,34,567", 1234567.0),
        ("0,125", 0.125),
        ("1,5E+2", 150.0),
        ("−2", -2.0),
        ("(2.5)", -2.5),
        ("2-", -2.0),
        ("-$1,200.00", -1200.0),
        ("3,5 €", 3.5),
    ] {
        let report = report("subset losses.csv -m 2", format!("a;b\n0;{cell}\n"), "");
        assert_eq!(report["best_fixed"]["loss"], value, "{cell}");
    }
    for (mark, value) in [("point", 1.234), ("comma", 1234.0)] {
        let report = report(&format!("{EXPERTS} --decimal {mark}"), "a;b\n1.234;2000\n", "");
        assert_eq!(report["best_fixed"]["loss"], value);
    }
}

#[test]
fn dates_labels_and_row_numbers_are_set_aside_and_reported() {
    let clean = report(EXPERTS, CLEAN, "");
    for (cells, reason) in [
        (["when", "2024-01-31", "2024-02-01", "2024-02-02"], "dates or times"),
        (["when", "31 Jan 2024", "1 Feb 2024", "2 Feb 2024"], "dates or times"),
        (["at", "18.00.00", "19.00.00", "20.00.00"], "dates or times"),
        (["Date", "45322", "45323", "45327"], "dates or times"),
        (["year", "2021", "2022", "2023"], "dates or times"),
        (["note", "\"wet,\nwindy\"", "", "dry"], "labels"),
        (["note", "", "", ""], "empty"),
        (["Round", "7", "8", "9"], "row numbers"),
        (["t", "1", "2", "3"], "row numbers"),
        (["", "0", "1", "2"], "row numbers"),
    ] {
        let rows = cells.iter().zip(CLEAN.lines()).map(|(cell, row)| format!("{cell},{row}\n"));
        let losses: String = rows.collect();
        let report = report(EXPERTS, &losses, "");
        let column = if cells[0].is_empty() { "1" } else { cells[0] };
        assert_eq!(numbers(&report), numbers(&clean), "{losses}");
        assert_eq!(report["set_aside"], json!([{"column": column, "reason": reason}]));
        let table = hedgerow(EXPERTS, losses.as_bytes(), b"").unwrap();
        assert!(table.contains(&format!("set aside: {column} ({reason})")), "{table}");
    }
}

#[test]
fn a_column_can_be_kept_or_skipped() {
    let components =
        |options, losses| report(&format!("{EXPERTS}{options}"), losses, "")["components"].clone();
    assert_eq!(components("", "T,a\n13.6,1\n13.3,2\n11,3\n"), 2);
    assert_eq!(components(" --keep T", "t,a\n1,1\n2,2\n3,3\n"), 2);
    assert_eq!(components(" --skip B --skip 3", "a,b,c\n1,?,1\n2,2,\n"), 1);
}

#[test]
fn a_header_may_be_missing_or_made_of_numbers() {
    let bare = report(EXPERTS, CLEAN.split_once('\n').unwrap().1, "");
    assert_eq!(numbers(&bare), numbers(&report(EXPERTS, CLEAN, "")));
    assert_eq!((&bare["header"], &bare["best_fixed"]["choice"]), (&json!(false), &json!(["3"])));
    assert_eq!(report(EXPERTS, "no,1,2\nyes,2,1\n", "")["rounds"], 2);
    let best = |arguments: &str, losses: &str, edges: &str| {
        let best = &report(arguments, losses, edges)["best_fixed"];
        json!({"loss": best["loss"], "choice": best["choice"]})
    };
    let expected = json!({"loss": 1.0, "choice": ["702"]});
    assert_eq!(best(EXPERTS, "date,701,702\n2024-01-31,2,1\n", ""), expected);
    assert_eq!(best("experts losses.csv --header", "701,702\n2,1\n", ""), expected);
    assert_eq!(best(ROUTE, "701,702\n2,1\n", "id,from,to\n702,A,C\n701,A,C\n"), expected);
    assert_eq!(best(ROUTE, "2,1,7\n", EDGES), json!({"loss": 3.0, "choice": ["ab", "bc"]}));
}

#[test]
fn an_undirected_edge_is_named_once_in_travel_order() {
    let back = "route losses.csv --edges edges.csv --from c --to a";
    refused(back, LINKS, EDGES, "--undirected");
    let back = format!("{back} --undirected");
    let report = report(&back, LINKS, EDGES);
    assert_eq!(
        report["best_fixed"],
        json!({"loss": 8.0, "choice": ["bc", "ab"], "detail": {"nodes": ["C", "B", "A"]}})
    );
    assert_eq!(report["components"], 3);
    let square = format!("{EDGES}ad,A,D\nbd,B,D\ncd,C,D\n");
    refused(&back, "bd,bc,ac,ab,ad,cd\n-1,1,1,1,1,1\n", &square, "line 2, column \"bd\"");
}

#[test]
fn ambiguous_losses_name_the_cause() {
    for (losses, message) in [
        ("", "empty"),
        ("a,b\r\n1,2\r\n\r\n3,oops\r\n", "losses.csv, line 4, column \"b\": \"oops\" is not"),
        ("a,b\n1,oops\n3,4\n", "line 2, column \"b\""),
        ("a,b\nn/a,n/a\n3,4\n", "line 2, column \"a\""),
        ("a,b\n1,\n3,4\n", "line 2, column \"b\": the cell is empty"),
        ("a,b\n1,2\n3\n", "line 3, column \"b\": the cell is empty"),
        ("1.5,oops\n3,4\n", "line 1, column 2"),
        ("a,b\n1,NaN\n2,NaN\n", "\"NaN\" is not a number"),
        ("a,b\n1,2 ms\n2,3 ms\n", "\"2 ms\" is not a number"),
        ("a,b\n1,5,2,5\n1,5,3,5\n", "line 1"),
        ("a,b\n1,2\n1,2\n1,5,3\n1,2\n", "line 4: the row has 3 cells"),
        ("a,b\n1,2\na,b,c\n1,2,3\n4,5,6\n", "line 2: this row has numbers"),
        ("a,b\n1,\"\n2,\"\n", "line 2: a quote (\") runs on"),
        ("100 200\n300 400\n", "not spaces"),
        ("a;b\n1.234;2\n", "--decimal"),
        ("a;b\n1.5;2,5\n", "decimal point"),
        ("a,b\n$1,€2\n", "another unit"),
        ("a,b\n0.5,50%\n", "another unit"),
        ("a,A \n1,2\n", "two columns named"),
        ("a,,c\n1,7,3\n1,2,3\n1,5,3\n", "no name"),
        ("701,702\n1.5,2\n2,1\n", "--header"),
        ("day,a\nMon,1\nTue,2\nTotal,3\n", "line 4, column \"day\": \"Total\" marks a summary"),
        ("a,b,total\n1,2,3\n", "column \"total\""),
        ("time,a\n5.5,1\n3.5,2\n", "times or losses"),
        ("x,a\n20240130,1\n20240131,2\n20240201,2\n", "dates or losses"),
        ("a,b\n1,\"x\n2,y\n", "line 2: a quote"),
        ("PK\x03\x04\x14\0\0\0\x08\0", "not text"),
    ] {
        refused(EXPERTS, losses, "", message);
    }
}

#[test]
fn late_rows_are_held_to_what_the_first_ones_showed() {
    let start: String = (1..=2000).map(|t| format!("{t};;3;4\n")).collect();
    let file = |last| format!("t;note;a;b\n{start}{last}\n");
    assert_eq!(report(EXPERTS, file("2001;;0,5;1"), "")["best_fixed"]["loss"], 6000.5);
    refused(EXPERTS, file("2001;;1.234;1"), "", "line 2002, column \"a\"");
    refused(EXPERTS, file("2001;5;1;1"), "", "line 2002, column \"note\"");
    refused(EXPERTS, file("17;;1;1"), "", "line 2002, column \"t\"");
}

#[test]
fn unknown_names_come_with_the_nearest_match() {
    refused(
        ROUTE,
        "ab,bc,acc\n1,1,1\n",
        EDGES,
        "\"acc\" is no edge of edges.csv (the nearest is \"ac\")",
    );
    refused(&format!("{ROUTE}c"), LINKS, EDGES, "no node \"Cc\" (the nearest is \"C\")");
    refused("experts losses.csv --skip cafe", CLEAN, "", "(the nearest is \"Café\")");
    refused(ROUTE, LINKS, &EDGES.replace("from", "form"), "(the nearest is \"form\")");
    refused(ROUTE, LINKS, &format!("{EDGES}AB,C,A\n"), "line 5: a second edge is named");
    refused(ROUTE, LINKS, &format!("{EDGES}ca,C,\n"), "line 5, column 3");
}

#[test]
fn names_stay_text_on_the_terminal() {
    let losses = "O'Hare\x1b[2J,note\u{202e},b\n1,sunny all day,2\n1,rain in the evening,2\n";
    let table = hedgerow(EXPERTS, losses.as_bytes(), b"").unwrap();
    assert!(table.contains("O'Hare\\u{1b}[2J") && !table.contains(['\x1b', '\u{202e}']), "{table}");
}

#[test]
fn a_million_columns_work_and_the_limits_are_named() {
    let wide = format!("{}0.5\n", "1,".repeat(999_999));
    let report = report("experts losses.csv --learner leader", wide, "");
    assert_eq!(report["best_fixed"]["choice"], json!(["1000000"]));
    refused(EXPERTS, "1,".repeat(4_000_001), "", "line 1: the row is over the limit");
    refused(EXPERTS, "1".repeat((64 << 20) + 1), "", "line 1: the line is longer");
}

#[test]
fn a_pound_sign_needs_no_accents_beside_it() {
    let report = report(EXPERTS, windows_1252("a,b\n£1.5,£2\n£3,£1\n"), "");
    assert_eq!(report["best_fixed"]["loss"], 3.0);
}

#[test]
fn accents_far_from_the_first_one_count_towards_the_encoding() {
    // The first word alone reads as well in Windows-1252.
    let filler: String = (0..100).map(|i| format!("x{i},")).collect();
    let best = "Příliš žluťoučký kůň úpěl ďábelské ódy";
    let text = format!("Café,{filler}{best}\n{}0\n", "1,".repeat(101));
    let losses = encoding_rs::WINDOWS_1250.encode(&text).0;
    assert_eq!(report(EXPERTS, losses, "")["best_fixed"]["choice"], json!([best]));
}

#[test]
fn the_encoding_holds_past_the_first_mebibyte() {
    let rows = format!("{},2,1\n", "rain ".repeat(100)).repeat(2500);
    let broken = format!("note,a,Café\n{rows}rain,2,fermé\n");
    for losses in [windows_1252(&broken), utf16(&broken, u16::to_le_bytes)] {
        refused(EXPERTS, losses, "", "line 2502, column \"Café\": \"fermé\"");
    }
}

#[test]
fn a_character_may_straddle_the_end_of_the_first_mebibyte() {
    // One of the two headings puts the end inside a character of two bytes.
    for heading in ["Café,note", "Café,notes"] {
        let losses = format!("a,{heading}\n2,1,{}\n2,1,rain\n", "é".repeat(1 << 19));
        assert_eq!(report(EXPERTS, losses, "")["best_fixed"]["choice"], json!(["Café"]));
    }
}

#[test]
fn an_accent_may_be_the_last_byte() {
    let edges = "name,from,to\nac,A,C\nbc,B,C\nab,C,Café";
    assert_eq!(report(ROUTE, LINKS, windows_1252(edges)), report(ROUTE, LINKS, edges));
}

#[test]
fn broken_or_unmarked_unicode_is_refused() {
    refused(EXPERTS, b"\xef\xbb\xbfa,Caf\xe9\n1,2\n", "", "mixes encodings");
    refused(EXPERTS, &utf16(CLEAN, u16::to_le_bytes)[2..], "", "not text");
}

#[test]
fn standard_input_cannot_be_scanned_for_its_range() {
    refused("experts - --feedback semi --learner exp3", CLEAN, "", "pass --range");
}

#[test]
fn the_oldest_row_comes_first() {
    let file = |first, last| format!("date,a,b\n{first},1,2\n{last},2,1\n");
    for (old, new) in [
        ("2023-12-31", "2024-01-01"),
        ("20240131", "20240201"),
        ("31.01.2024", "01.02.2024"),
        ("1/2/2024", "1/3/2024"),
        ("12/31/2023", "1/1/2024"),
        ("31 Jan 2024", "1 Feb 2024"),
        ("1704067200", "1704067260"),
        ("2024-01-01T09:30", "2024-01-01T10:00"),
    ] {
        report(EXPERTS, file(old, new), "");
        refused(EXPERTS, file(new, old), "", "sort it oldest first");
        report(&format!("{EXPERTS} --skip date"), file(new, old), "");
    }
    for (first, last) in [
        ("01/02/2024", "02/01/2024"),
        ("02/01/2024", "01/02/2024"),
        ("23:00", "01:00"),
        ("1/1/2024 11:00 AM", "1/1/2024 01:00 PM"),
    ] {
        report(EXPERTS, file(first, last), "");
    }
}
