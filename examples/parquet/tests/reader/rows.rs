//! Rows as each of the two readers gives them.

use anyhow::Result;
use bitsieve::api::Value;
use bitsieve_parquet::{Clause, ParquetFile, Totals};
use parquet::file::reader::SerializedFileReader;
use parquet::record::Field;
use std::collections::BTreeMap;
use std::path::Path;

#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    Null,
    Int(i128),
    /// Its bits, so that a NaN equals itself.
    Float(u64),
    Bytes(Vec<u8>),
}

/// A nested column goes by the name of its root.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Row(BTreeMap<String, Cell>);

impl Row {
    pub fn int(&self, name: &str) -> Option<i128> {
        if let Cell::Int(number) = self.0[name] { Some(number) } else { None }
    }

    pub fn float(&self, name: &str) -> Option<f64> {
        if let Cell::Float(bits) = self.0[name] { Some(f64::from_bits(bits)) } else { None }
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        if let Cell::Bytes(bytes) = &self.0[name] { str::from_utf8(bytes).ok() } else { None }
    }
}

pub fn by_the_crate(path: &Path) -> Vec<Row> {
    let records = SerializedFileReader::try_from(path).unwrap().into_iter().map(Result::unwrap);
    records.map(|row| Row(row.get_column_iter().map(|(name, field)| (name.clone(), cell(field))).collect())).collect()
}

fn cell(field: &Field) -> Cell {
    match *field {
        Field::Null => Cell::Null,
        Field::Bool(truth) => Cell::Int(truth.into()),
        Field::Date(days) => Cell::Int(days.into()),
        Field::UInt(number) => Cell::Int(number.into()),
        Field::Long(number) => Cell::Int(number.into()),
        Field::TimestampMillis(millis) => Cell::Int(1000 * i128::from(millis)),
        Field::Float(number) => Cell::Float(f64::from(number).to_bits()),
        Field::Double(number) => Cell::Float(number.to_bits()),
        Field::Str(ref text) => Cell::Bytes(text.clone().into()),
        Field::Bytes(ref bytes) => Cell::Bytes(bytes.data().into()),
        Field::Decimal(ref decimal) => {
            let sign = -i128::from(decimal.data()[0] >> 7);
            Cell::Int(decimal.data().iter().fold(sign, |number, &byte| number << 8 | i128::from(byte)))
        }
        Field::Group(ref inner) => cell(inner.get_column_iter().next().unwrap().1),
        _ => panic!("the table has no {field:?}"),
    }
}

pub fn by_bitsieve(path: &Path, clause: &str) -> Result<(Vec<Row>, Totals)> {
    let mut file = ParquetFile::open(path)?;
    let clause = Clause::parse(clause, &file)?;
    let fields: Vec<_> = file.fields().collect::<Result<_>>()?;
    let mut rows = Vec::new();
    let totals = file.scan(&clause, |passed| {
        let first = rows.len();
        for field in &fields {
            let name = field.name().split('.').next().unwrap().to_owned();
            let mut next = first;
            for page in passed.decode(field)? {
                let page = page?;
                rows.resize(rows.len().max(next + page.rows()), Row::default());
                for index in 0..page.rows() {
                    rows[next + index].0.insert(name.clone(), page.get(index)?.map_or(Cell::Null, Cell::from));
                }
                next += page.rows();
            }
        }
        Ok(())
    })?;
    Ok((rows, totals))
}

impl From<Value<'_>> for Cell {
    fn from(value: Value) -> Self {
        match value {
            Value::Bool(truth) => Self::Int(truth.into()),
            Value::Int(number) => Self::Int(number),
            Value::UInt(number) => Self::Int(number as i128),
            Value::Float(number) => Self::Float(number.to_bits()),
            Value::Bytes(bytes) => Self::Bytes(bytes.into()),
        }
    }
}
