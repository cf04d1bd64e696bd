//! Filters a Parquet file, and prints the first rows that pass, their count and what was never read.

mod display;

use anyhow::{Context, Result};
use bitsieve_parquet::{Clause, Field, ParquetFile, Passed};
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

const USAGE: &str = "usage: bitsieve-parquet FILE CLAUSE
Filters a Parquet file with a clause such as \"day >= '1994-01-01' AND (mode IN ('AIR', 'MAIL') OR note LIKE '%late%')\".";
const SHOWN_ROWS: usize = 10;

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [path, clause] = &arguments[..] else {
        eprintln!("{USAGE}");
        return ExitCode::from(2);
    };
    let Err(error) = run(Path::new(path), &clause.to_string_lossy()) else { return ExitCode::SUCCESS };
    eprintln!("bitsieve-parquet: {error:#}");
    ExitCode::FAILURE
}

fn run(path: &Path, clause: &str) -> Result<()> {
    let mut file = ParquetFile::open(path).with_context(|| format!("cannot read {}", path.display()))?;
    let clause = Clause::parse(clause, &file)?;
    let shown = |field: Result<Field>| field.inspect_err(|error| eprintln!("not shown: {error}")).ok();
    let fields: Vec<_> = file.fields().filter_map(shown).collect();

    let mut columns: Vec<_> = fields.iter().map(|field| vec![field.name()]).collect();
    let totals = file.scan(&clause, |passed| {
        fields.iter().zip(&mut columns).try_for_each(|(field, cells)| fill_column(passed, field, cells))
    })?;

    let pages = totals.pages_read + totals.pages_passed_over;
    let mut out = io::stdout().lock();
    writeln!(out, "{}", display::table(&columns))?;
    writeln!(out, "rows that pass: {}", totals.rows_passed)?;
    writeln!(out, "row groups passed over: {} of {}", totals.groups_passed_over, file.row_groups())?;
    writeln!(out, "pages passed over in the other row groups: {} of {pages}", totals.pages_passed_over)?;
    Ok(())
}

/// Adds rows to `cells`, which start with a heading, until there are enough to show.
fn fill_column(passed: &Passed, field: &Field, cells: &mut Vec<String>) -> Result<()> {
    let mut pages = passed.decode(field)?;
    while cells.len() <= SHOWN_ROWS
        && let Some(rows) = pages.next().transpose()?
    {
        for row in 0..rows.rows().min(SHOWN_ROWS + 1 - cells.len()) {
            cells.push(display::cell(rows.get(row)?, field.unit()));
        }
    }
    Ok(())
}
