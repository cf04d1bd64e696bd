//! The columns that a scan returns, and who decodes each.

use super::columns::Columns;
use super::selector::Selection;
use crate::error::Result;
use crate::fallback::Fallback;
use crate::file::Contents;
use crate::io::Io;
use crate::output::{Builder, repeat};
use crate::schema::Origin;
use arrow_array::{ArrayRef, RecordBatch, RecordBatchOptions};
use arrow_schema::{Schema, SchemaRef};
use std::collections::BTreeSet;
use std::sync::Arc;

pub struct Projection {
    pub schema: SchemaRef,
    outputs: Vec<Output>,
    /// It decodes all the columns that have no builder.
    pub fallback: Option<Fallback>,
    pub leaves: BTreeSet<usize>,
}

enum Output {
    Built {
        column: usize,
        builder: Box<Builder>,
    },
    /// This column of the fallback's batches.
    Decoded(usize),
    Constant(ArrayRef),
}

impl Projection {
    /// `chosen` has fields of the file's schema, each with the leaves that are wanted of it.
    pub fn new(
        file: &Arc<Contents>,
        io: &Arc<Io>,
        chosen: &[(usize, Vec<usize>)],
        columns: &mut Columns,
    ) -> Result<Self> {
        let mut outputs = Vec::new();
        for (field, _) in chosen {
            let input = file.input(file.top_level[*field])?;
            outputs.push(match &input.origin {
                Origin::Constant(value) => Some(Output::Constant(value.clone())),
                Origin::Leaf(leaf) => match Builder::new(leaf, &input.data_type) {
                    Some(builder) => {
                        Some(Output::Built { column: columns.open_returned(leaf.index)?, builder: builder.into() })
                    }
                    None => None,
                },
                Origin::Nested(_) => None,
            });
        }

        let mut decoded: Vec<_> =
            chosen.iter().zip(&outputs).filter(|(_, output)| output.is_none()).map(|(it, _)| it).collect();
        decoded.sort_unstable();
        decoded.dedup();
        let decoded_leaves = decoded.iter().flat_map(|(_, leaves)| leaves).copied();
        let fallback = (!decoded.is_empty()).then(|| Fallback::new(file, io, decoded_leaves)).transpose()?;
        let decoded_fields =
            fallback.as_ref().map(Fallback::schema).transpose()?.map(|it| it.fields().clone()).unwrap_or_default();

        let (fields, outputs): (Vec<_>, Vec<_>) = (chosen.iter().zip(outputs))
            .map(|((field, _), output)| match output {
                Some(output) => (file.schema.fields()[*field].clone(), output),
                None => {
                    let index = decoded.partition_point(|(other, _)| other < field);
                    (decoded_fields[index].clone(), Output::Decoded(index))
                }
            })
            .unzip();
        // The fallback needs a whole row group's selection first, and its pages are too many to hold.
        for output in outputs.iter().filter(|_| fallback.is_none()) {
            if let Output::Built { column, .. } = output {
                columns.chunk(*column).expect("a builder has a leaf").is_returned = true;
            }
        }
        let schema = Arc::new(Schema::new_with_metadata(fields, file.schema.metadata().clone()));
        Ok(Self { schema, outputs, fallback, leaves: chosen.iter().flat_map(|(_, leaves)| leaves).copied().collect() })
    }

    /// Adds the selected rows to the batch.
    pub fn append(&mut self, selection: &Selection, columns: &mut Columns) -> Result {
        for output in &mut self.outputs {
            if let Output::Built { column, builder } = output {
                let chunk = columns.chunk(*column).expect("a builder has a leaf");
                builder.append(chunk, selection.rows.clone(), selection.bitmap())?;
            }
        }
        Ok(())
    }

    /// The batch, to which `rows` rows have been added.
    pub fn finish(&mut self, rows: usize) -> Result<RecordBatch> {
        let decoded = self.fallback.as_mut().map(|fallback| fallback.next(rows)).transpose()?;
        let arrays = self.outputs.iter_mut().map(|output| match output {
            Output::Built { builder, .. } => builder.finish(),
            Output::Decoded(index) => Ok(decoded.as_ref().expect("there is a fallback").column(*index).clone()),
            Output::Constant(value) => repeat(value, rows),
        });
        let options = RecordBatchOptions::new().with_row_count(Some(rows));
        Ok(RecordBatch::try_new_with_options(self.schema.clone(), arrays.collect::<Result<_>>()?, &options)?)
    }
}
