//! Prints the nanoseconds that a scan spends reading and decompressing: the median of five. No filter can save those.
//!
//! usage: floor FILE CLAUSE [* | COLUMN...]

use bitsieve_parquet::ParquetFile;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [path, clause, columns @ ..] = arguments.as_slice() else {
        return Err("usage: floor FILE CLAUSE [* | COLUMN...]".into());
    };
    let mut settings = ParquetFile::open(path)?.scan().sql(clause);
    if columns != ["*"] {
        settings = settings.columns(columns);
    }
    let mut times = Vec::new();
    for _ in 0..5 {
        let mut scan = settings.clone().build()?;
        while scan.next_batch()?.is_some() {}
        times.push(scan.metrics().read_time + scan.metrics().decompression_time);
    }
    times.sort();
    println!("{}", times[times.len() / 2].as_nanos());
    Ok(())
}
