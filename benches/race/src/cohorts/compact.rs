//! Keeping the selected rows of a column.

use std::sync::Arc;

use arrow_array::{ArrayRef, BooleanArray};

use crate::case::{Case, Cohort};
use crate::contenders::{arrow, bitsieve};
use crate::data::numbers::{Nulls, Type};
use crate::data::text::{Layout, Text};
use crate::data::{BATCH_ROWS, Batch, random_bits};

/// Selections of one column, so many that the branch predictor can't learn them.
const SELECTIONS: u64 = 16;

pub fn compact(cohort: &mut Cohort) {
    for kind in [Type::Bool, Type::U8, Type::I16, Type::I32, Type::I64, Type::I128] {
        add(cohort, &kind.label(), || kind.random(BATCH_ROWS, 0, Nulls::Never));
    }
    add(cohort, "i64/10%-null", || Type::I64.random(BATCH_ROWS, 0, Nulls::Percent(10)));
    for (text, layout) in [
        (Text::ShipMode, Layout::Offsets32),
        (Text::OrderComment, Layout::Offsets32),
        (Text::OrderComment, Layout::Views),
    ] {
        add(cohort, &format!("{}/{}", text.label(), layout.label()), || text.batches(layout)[0][0].clone());
    }
}

fn add(cohort: &mut Cohort, label: &str, column: impl Fn() -> ArrayRef) {
    for percent in [1, 10, 50, 90, 99] {
        cohort.add(format!("{label}/{percent}%-kept"), || {
            let column = column();
            let selection = |seed| Arc::new(BooleanArray::from(random_bits(BATCH_ROWS, percent, seed)));
            let batches: Vec<Batch> = (0..SELECTIONS).map(|seed| vec![column.clone(), selection(seed)]).collect();
            Case::new(&batches, bitsieve::compact(&batches), vec![arrow::compact(&batches)])
        });
    }
}
