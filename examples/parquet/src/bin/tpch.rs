//! This reader's side of `benches/run parquet`. The argument is a file of TPC-H's `lineitem`.
//!
//! Each line of input is `count CLAUSE` or `revenue CLAUSE`, and gets a line with the answer. Nothing is kept from one
//! line to the next: each opens the file, parses the footer and compiles the clause.

use anyhow::{Context, Result, bail};
use bitsieve_parquet::{Clause, Field, ParquetFile, Passed};
use std::path::PathBuf;

fn main() -> Result<()> {
    let path = PathBuf::from(std::env::args_os().nth(1).context("usage: tpch FILE")?);
    for line in std::io::stdin().lines() {
        let line = line?;
        let (query, clause) = line.split_once(' ').context("a line has no clause")?;
        let mut file = ParquetFile::open(&path)?;
        let clause = Clause::parse(clause, &file)?;
        match query {
            "count" => println!("{}", file.scan(&clause, |_| Ok(()))?.rows_passed),
            "revenue" => println!("{}e-4", revenue(&mut file, &clause)?),
            _ => bail!("{query:?} is neither count nor revenue"),
        }
    }
    Ok(())
}

/// Q6's `sum(l_extendedprice * l_discount)`, in ten-thousandths.
fn revenue(file: &mut ParquetFile, clause: &Clause) -> Result<i128> {
    let price = file.field("l_extendedprice")?;
    let discount = file.field("l_discount")?;
    let mut sum = 0;
    file.scan(clause, |passed| {
        let pairs = hundredths(passed, &price)?.into_iter().zip(hundredths(passed, &discount)?);
        sum += pairs.map(|(price, discount)| i128::from(price) * i128::from(discount)).sum::<i128>();
        Ok(())
    })?;
    Ok(sum)
}

fn hundredths(passed: &Passed, field: &Field) -> Result<Vec<i64>> {
    let mut all = Vec::new();
    for rows in passed.decode(field)? {
        all.extend(rows?.numbers::<i64>().context("the decimals are not stored as INT64")?);
    }
    Ok(all)
}
