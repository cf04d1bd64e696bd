//! The program, as a user runs it.

use crate::files;
use parquet::file::properties::WriterVersion;
use std::path::Path;
use std::process::Command;

/// The exit code, the output and the errors.
fn run(path: &Path, clause: &str) -> (Option<i32>, String, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_bitsieve-parquet")).arg(path).arg(clause).output().unwrap();
    (output.status.code(), String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn it_prints_the_first_rows_and_the_totals() {
    let path = files::write("printed", files::usual(WriterVersion::PARQUET_1_0));
    let (code, output, errors) = run(&path, "id BETWEEN 1495 AND 1600");
    assert_eq!((code, errors.as_str()), (Some(0), ""));
    let lines: Vec<_> = output.lines().collect();
    let cells = |line: usize| lines[line].split_whitespace().collect::<Vec<_>>();
    assert_eq!(cells(0)[..4], ["id", "day", "due", "price"]);
    assert_eq!([cells(1)[0], cells(10)[0], cells(10)[2]], ["1495", "1504", "1994-04-12"]);
    let totals = [
        "rows that pass: 106",
        "row groups passed over: 1 of 3",
        "pages passed over in the other row groups: 10 of 12",
    ];
    assert_eq!(lines[12..], totals);
}

#[test]
fn a_mistake_is_named() {
    let path = files::write("mistakes", files::usual(WriterVersion::PARQUET_1_0));
    let nested = "(".repeat(10_000);
    for (path, clause, cause) in [
        (&*path, "size > 1", "no column \"size\": the file has id, day,"),
        (&path, "day = '1994-02-30'", "column day needs a date"),
        (&path, "price = .-5", "column price needs a number"),
        (&path, "mode = 'AIR", "is not closed"),
        (&path, "id IN (1, 2", "expected `)`, but found the end"),
        (&path, "id = 1 id", "expected AND or OR"),
        (&path, "id <", "expected a value"),
        (&path, "", "expected a column"),
        (&path, &nested, "more than 100 deep"),
        (&files::path("absent"), "id = 1", "absent.parquet"),
        (Path::new(env!("CARGO_MANIFEST_PATH")), "id = 1", "Invalid Parquet file"),
    ] {
        let (code, output, errors) = run(path, clause);
        assert_eq!((code, output.as_str()), (Some(1), ""), "{clause}");
        assert!(errors.contains(cause), "{clause}: {errors}");
    }
}
