//! A decompressed data page, taken apart but not decoded.

use crate::field::Field;
use crate::plain::to_plain;
use anyhow::{Context, Result, bail, ensure};
use bitsieve::api::{Column, Compacted, Comparison, Mask, Type};
use bytes::{Buf, Bytes};
use parquet::basic::Encoding;
use parquet::column::page::Page;

pub struct DataPage {
    pub rows: usize,
    /// The rows that aren't null, unless all are.
    defined: Option<Mask>,
    values: Values,
}

enum Values {
    Plain(Bytes),
    Codes { runs: Bytes, bit_width: u32 },
    Booleans { runs: Bytes },
}

impl DataPage {
    pub fn new(field: &Field, page: &Page) -> Result<Self> {
        let rows = page.num_values() as usize;
        let mut data = page.buffer().clone();
        let is_nullable = field.descriptor.max_def_level() != 0;
        let levels = match *page {
            Page::DataPage { .. } if !is_nullable => None,
            Page::DataPage { def_level_encoding: Encoding::RLE, .. } => Some(take_with_length(&mut data)?),
            Page::DataPage { def_level_encoding, .. } => bail!("levels are {def_level_encoding}, and only RLE is read"),
            Page::DataPageV2 { rep_levels_byte_len, def_levels_byte_len, .. } => {
                take(&mut data, rep_levels_byte_len)?;
                Some(take(&mut data, def_levels_byte_len)?).filter(|_| is_nullable)
            }
            Page::DictionaryPage { .. } => bail!("a dictionary page stands where a data page should"),
        };
        let defined = levels.map(|levels| defined_rows(field, &levels, rows)).transpose()?;
        let stored = defined.as_ref().map_or(rows, Mask::count);

        let values = match page.encoding() {
            _ if stored == 0 => Values::Plain(Bytes::new()),
            Encoding::RLE_DICTIONARY | Encoding::PLAIN_DICTIONARY => {
                let bit_width = data.try_get_u8().context("a page of codes has no bit width")?.into();
                Values::Codes { runs: data, bit_width }
            }
            Encoding::RLE if field.ty == Type::Bool => Values::Booleans { runs: take_with_length(&mut data)? },
            encoding => Values::Plain(to_plain(field, data, encoding, stored)?),
        };
        Ok(Self { rows, defined: defined.filter(|_| stored != rows), values })
    }

    pub fn column<'a>(&'a self, field: &Field, dictionary: Option<&'a Compacted>) -> Result<Column<'a>> {
        let column = match &self.values {
            Values::Plain(data) => field.plain(data, self.rows),
            Values::Booleans { runs } => Column::parquet_rle(Type::Bool, runs, 1, self.rows),
            Values::Codes { runs, bit_width } => {
                let entries = dictionary.context("a page has codes, but its chunk has no dictionary")?;
                Column::parquet_rle(Type::U32, runs, *bit_width, self.rows).with_dictionary(entries.column())
            }
        };
        Ok(match &self.defined {
            Some(defined) => column.with_validity(defined.bits()),
            None => column,
        })
    }
}

/// A row has a value if its definition level is the greatest. The levels are compared inside their encoding.
fn defined_rows(field: &Field, levels: &[u8], rows: usize) -> Result<Mask> {
    let greatest = field.descriptor.max_def_level() as u32;
    let levels = Column::parquet_rle(Type::U32, levels, greatest.ilog2() + 1, rows);
    levels.compare(Comparison::Eq, &Column::constant(&greatest, rows), None, None).context("in the definition levels")
}

fn take(data: &mut Bytes, size: u32) -> Result<Bytes> {
    ensure!(size as usize <= data.len(), "runs of {size} bytes don't fit the {} that their page has left", data.len());
    Ok(data.split_to(size as usize))
}

fn take_with_length(data: &mut Bytes) -> Result<Bytes> {
    let size = data.try_get_u32_le().context("a page ends before the length of its runs")?;
    take(data, size)
}
