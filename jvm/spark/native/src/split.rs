//! The scan of one of Spark's splits.

use std::collections::HashSet;

use bitsieve::api::Filter;
use bitsieve_parquet::{OpenOptions, Scan};

use crate::Result;
use crate::hadoop::HadoopFile;
use crate::vectors::{Conversion, Vectors};

/// The arguments of `Natives.open`, which describes them.
pub struct Request {
    pub filter: Filter,
    pub inputs: Vec<usize>,
    pub first_pages: Vec<i64>,
    pub leaves: Vec<usize>,
    pub conversions: Vec<Conversion>,
    pub keys: Option<(usize, Vec<Vec<u8>>)>,
    pub batch_rows: usize,
}

pub struct Split {
    scan: Scan,
    conversions: Vec<Conversion>,
    vectors: Vectors,
}

impl Split {
    pub fn open(source: HadoopFile, request: Request) -> Result<Self> {
        // Spark's rules for types and calendars have been applied to the footer already.
        let file = OpenOptions::new().as_stored(true).open_source("the file", source)?;

        let first_pages: HashSet<i64> = request.first_pages.iter().copied().collect();
        let mut row_groups = Vec::new();
        for (index, group) in file.metadata().row_groups().iter().enumerate() {
            let is_chosen = group.columns().first().is_some_and(|it| first_pages.contains(&it.data_page_offset()));
            if is_chosen && group.num_rows() > 0 {
                row_groups.push(index);
            }
        }
        if row_groups.len() != request.first_pages.len() {
            return Err("the split's row groups can't be told apart by their first pages".into());
        }

        let mut builder = file
            .scan()
            .row_groups(row_groups)
            .filter(&request.filter)
            .inputs(request.inputs)
            .leaves(request.leaves)
            .batch_rows(request.batch_rows);
        if let Some((leaf, values)) = request.keys {
            builder = builder.keys(leaf, values);
        }
        Ok(Self { scan: builder.build()?, conversions: request.conversions, vectors: Vectors::default() })
    }

    /// The description that `VectorFiller` reads. Its addresses are good until the next call.
    pub fn next_batch(&mut self) -> Result<Option<&[i64]>> {
        // The scan uses a batch's buffers again once nothing holds them.
        self.vectors.clear();
        self.scan.next_batch()?.map(|batch| self.vectors.describe(&batch, &self.conversions)).transpose()
    }

    /// Row groups, pages and bytes.
    pub fn passed_over(&self) -> [i64; 3] {
        let metrics = self.scan.metrics();
        [metrics.row_groups_passed_over, metrics.pages_passed_over, metrics.bytes_passed_over].map(|count| count as i64)
    }
}
