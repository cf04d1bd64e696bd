//! Summaries as the core takes them: columns with a row for each zone.

use super::summary::Summary;
use crate::error::Result;
use crate::leaf::Leaf;
use crate::output::repeat;
use crate::schema::{Input, Origin};
use arrow_array::{Array, ArrayRef, Int64Array};
use arrow_buffer::BooleanBuffer;
use bitsieve::api::{Column, Statistics, Type};

pub struct Arrays<'a> {
    bounds: Bounds<'a>,
    rows: Int64Array,
    nulls: Int64Array,
    nans: Int64Array,
}

enum Bounds<'a> {
    Unknown,
    /// The minimums and the maximums that are known, as PLAIN.
    Plain {
        leaf: &'a Leaf,
        sides: [Vec<u8>; 2],
        are_known: BooleanBuffer,
    },
    Constant(ArrayRef),
}

impl<'a> Arrays<'a> {
    pub fn new(input: &'a Input, zones: impl Iterator<Item = Summary>) -> Result<Self> {
        let zones: Vec<_> = zones.collect();
        let bounds = match &input.origin {
            _ if input.core_type().0 == Type::Any => Bounds::Unknown,
            Origin::Leaf(leaf) => {
                let known = || zones.iter().filter_map(|zone| zone.bounds.as_ref());
                let sides = [0, 1].map(|side| plain(leaf, known().map(|bounds| bounds[side].as_slice())));
                Bounds::Plain { leaf, sides, are_known: zones.iter().map(|zone| zone.bounds.is_some()).collect() }
            }
            Origin::Constant(value) => Bounds::Constant(repeat(value, zones.len())?),
            Origin::Nested(_) => Bounds::Unknown,
        };
        Ok(Self {
            bounds,
            rows: zones.iter().map(|zone| zone.rows as i64).collect(),
            nulls: zones.iter().map(|zone| zone.nulls).collect(),
            nans: zones.iter().map(|zone| zone.nans).collect(),
        })
    }

    pub fn lend(&self) -> Result<Statistics<'_>> {
        let bound = |side: usize| match &self.bounds {
            Bounds::Unknown => Ok(None),
            Bounds::Constant(values) => Column::from_arrow(values).map(Some),
            Bounds::Plain { leaf, sides, are_known } => {
                let column = match leaf.ty {
                    Type::Bytes => Column::parquet_plain(Type::Bytes, &sides[side], are_known.len()),
                    ty => leaf.column(ty, &sides[side], are_known.len()),
                };
                Ok(Some(column.with_validity(are_known.into())))
            }
        };
        let [rows, nulls, nans] = [&self.rows, &self.nulls, &self.nans].map(|counts| {
            let column = Column::numbers(counts.values());
            Some(counts.nulls().into_iter().fold(column, |column, known| column.with_validity(known.inner().into())))
        });
        Ok(Statistics { minimum: bound(0)?, maximum: bound(1)?, rows, nulls, nans })
    }
}

fn plain<'v>(leaf: &Leaf, values: impl Iterator<Item = &'v [u8]>) -> Vec<u8> {
    match leaf.ty {
        Type::Bool => values.map(|value| value[0] != 0).collect::<BooleanBuffer>().values().to_vec(),
        Type::Bytes => values.flat_map(|value| [&(value.len() as u32).to_le_bytes(), value].concat()).collect(),
        _ => values.flatten().copied().collect(),
    }
}
