//! Finding the rows of a row group that pass: by pruning first, and by reading only where that doesn't decide.

use super::columns::Columns;
use crate::error::Result;
use crate::file::Contents;
use crate::io::Io;
use crate::page::{chunk_range, index_range, page_starts};
use crate::prune::{self, Conjunct, Keys, Known, PageSummaries, Summary};
use crate::schema::Origin;
use arrow_array::{Array, BooleanArray};
use arrow_buffer::{BooleanBuffer, BooleanBufferBuilder};
use bitsieve::api::{Bitmap, Evaluator, Filter, Verdict};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

pub struct Selector {
    file: Arc<Contents>,
    io: Arc<Io>,
    evaluator: Evaluator,
    /// By slot. The scan's own filter has none.
    conjuncts: BTreeMap<Option<usize>, Conjunct>,
    keys: Vec<Keys>,
    group: usize,
    /// The verdicts on the row group's rows. It is empty until the group has been pruned by the present filters.
    zones: Vec<(Range<usize>, Verdict)>,
    /// What has been read of the row group's page index, by column.
    indexed: BTreeMap<usize, PageSummaries>,
    /// Whether its dictionaries and Bloom filters have been asked.
    is_probed: bool,
}

/// Some consecutive rows, and which of them pass.
#[derive(Default)]
pub struct Selection {
    pub rows: Range<usize>,
    /// `None` if all do, or none.
    pub bits: Option<BooleanBuffer>,
    pub count: usize,
}

impl Selector {
    pub fn new(
        file: Arc<Contents>,
        io: Arc<Io>,
        filter: Filter,
        keys: Vec<Keys>,
        columns: &mut Columns,
    ) -> Result<Self> {
        filter.columns().try_for_each(|column| columns.open_tested(column))?;
        let evaluator = Evaluator::new(&filter)?;
        let conjuncts = BTreeMap::from([(None, Conjunct { filter, is_optional: false })]);
        let (zones, indexed) = Default::default();
        Ok(Self { file, io, evaluator, conjuncts, keys, group: 0, zones, indexed, is_probed: false })
    }

    pub fn attach(&mut self, slot: usize, conjunct: Option<Conjunct>, columns: &mut Columns) -> Result {
        match conjunct {
            Some(conjunct) => {
                conjunct.filter.columns().try_for_each(|column| columns.open_tested(column))?;
                match conjunct.is_optional {
                    true => self.evaluator.attach_optional(slot, &conjunct.filter)?,
                    false => self.evaluator.attach(slot, &conjunct.filter)?,
                }
                self.conjuncts.insert(Some(slot), conjunct);
            }
            None => {
                self.evaluator.detach(slot)?;
                self.conjuncts.remove(&Some(slot));
            }
        }
        self.zones.clear();
        Ok(())
    }

    pub fn explain(&self) -> String {
        self.evaluator.explain()
    }

    /// The columns that any filter uses.
    pub fn tested(&self) -> BTreeSet<usize> {
        self.conjuncts.values().flat_map(|conjunct| conjunct.filter.columns()).collect()
    }

    pub fn enter(&mut self, group: usize) {
        self.group = group;
        self.zones.clear();
        self.indexed.clear();
        self.is_probed = false;
    }

    /// Whether pruning shows that no row of the row group passes.
    pub fn excludes_group(&mut self, columns: &mut Columns) -> Result<bool> {
        Ok(self.zone_at(0, columns)? == (0..self.file.group_rows(self.group), Verdict::NonePass))
    }

    /// Decides some rows from `start` on. It reads at most `most_rows` of them.
    pub fn select(&mut self, start: usize, most_rows: usize, columns: &mut Columns) -> Result<Selection> {
        let (zone, verdict) = self.zone_at(start, columns)?;
        let rows = start..zone.end;
        Ok(match verdict {
            Verdict::NonePass => Selection { rows, bits: None, count: 0 },
            Verdict::AllPass => Selection { count: rows.len(), rows, bits: None },
            Verdict::MustRead => {
                let rows = start..zone.end.min(start + most_rows);
                columns.sources.iter_mut().for_each(|source| source.window = rows.clone());
                let passed = self.evaluator.scan(&mut columns.sources, rows.len(), None)?;
                Selection { rows, count: passed.count(), bits: Some(BooleanArray::from(passed).into_parts().0) }
            }
        })
    }

    /// Decides every row of the row group. Those before `start` don't pass.
    pub fn select_rest(&mut self, start: usize, most_rows: usize, columns: &mut Columns) -> Result<Selection> {
        let end = self.file.group_rows(self.group);
        let mut bits = BooleanBufferBuilder::new(0);
        let mut count = 0;
        bits.append_n(start, false);
        while bits.len() < end {
            let next = self.select(bits.len(), most_rows, columns)?;
            match &next.bits {
                Some(passed) => bits.append_buffer(passed),
                None if next.rows == (0..end) => return Ok(next),
                None => bits.append_n(next.rows.len(), next.count != 0),
            }
            count += next.count;
        }
        Ok(Selection { rows: 0..end, bits: Some(bits.finish()), count })
    }

    fn zone_at(&mut self, row: usize, columns: &mut Columns) -> Result<(Range<usize>, Verdict)> {
        if self.zones.is_empty() {
            self.zones = self.prune(columns)?;
        }
        Ok(self.zones[self.zones.partition_point(|(rows, _)| rows.end <= row)].clone())
    }

    /// Each step reads more than the last, so it is taken only if the rows are still undecided.
    fn prune(&mut self, columns: &mut Columns) -> Result<Vec<(Range<usize>, Verdict)>> {
        let whole =
            self.tested().into_iter().map(|column| (column, PageSummaries::whole(self.summary(column, columns))));
        let whole: BTreeMap<_, _> = whole.collect();
        let by_statistics = self.zones_of(&whole, columns)?;
        if by_statistics[0].1 == Verdict::NonePass {
            return Ok(by_statistics);
        }
        let is_undecided = by_statistics[0].1 == Verdict::MustRead;
        if !std::mem::replace(&mut self.is_probed, true) && is_undecided && self.probe(columns)? {
            return Ok(vec![(0..self.file.group_rows(self.group), Verdict::NonePass)]);
        }
        if !is_undecided && self.conjuncts.values().all(|conjunct| !conjunct.is_optional) {
            return Ok(by_statistics);
        }
        self.read_page_index(whole, columns)?;
        self.zones_of(&self.indexed, columns)
    }

    fn summary(&self, column: usize, columns: &Columns) -> Summary {
        let rows = self.file.group_rows(self.group);
        match &columns.input(column).origin {
            Origin::Leaf(leaf) => Summary::of_chunk(&self.file, self.group, leaf),
            Origin::Constant(value) => {
                Summary { rows, nulls: Some((rows * value.logical_null_count()) as i64), ..Summary::default() }
            }
            Origin::Nested(_) => Summary { rows, ..Summary::default() },
        }
    }

    fn zones_of(
        &self,
        summaries: &BTreeMap<usize, PageSummaries>,
        columns: &Columns,
    ) -> Result<Vec<(Range<usize>, Verdict)>> {
        let known = summaries.iter().map(|(&column, pages)| Known { column, input: columns.input(column), pages });
        let conjuncts: Vec<_> = self.conjuncts.values().collect();
        prune::zones(&conjuncts, &known.collect::<Vec<_>>(), self.file.group_rows(self.group))
    }

    /// Whether a Bloom filter or a dictionary shows that no row passes.
    fn probe(&self, columns: &mut Columns) -> Result<bool> {
        for keys in &self.keys {
            if keys.are_absent(&self.file, &self.io, self.group)? {
                return Ok(true);
            }
        }
        for Conjunct { filter, .. } in self.conjuncts.values() {
            for column in filter.columns() {
                let Summary { rows, nulls, .. } = self.summary(column, columns);
                let Some(chunk) = columns.chunk(column) else { continue };
                let excludes = prune::dictionary_excludes(filter, column, chunk, rows, nulls != Some(0));
                if excludes.map_err(|error| chunk.blame(error))? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Reads the page index of the columns that have one. The others keep the summary of their `whole` chunk.
    fn read_page_index(&mut self, mut whole: BTreeMap<usize, PageSummaries>, columns: &mut Columns) -> Result {
        whole.retain(|column, _| !self.indexed.contains_key(column));
        let mut ranges_of = |column: usize| {
            let chunk = columns.chunk(column)?.pages.chunk();
            let summaries = index_range(chunk.column_index_offset(), chunk.column_index_length(), self.io.size())?;
            let offsets = index_range(chunk.offset_index_offset(), chunk.offset_index_length(), self.io.size())?;
            Some((column, [summaries, offsets]))
        };
        let ranges: Vec<_> = whole.keys().filter_map(|column| ranges_of(*column)).collect();
        let extents = self.io.join(ranges.iter().flat_map(|(_, ranges)| ranges.clone()).collect());
        for (column, [summaries, offsets]) in ranges {
            let pages = &mut columns.chunk(column).expect("it has an index").pages;
            let (summaries, offsets) = (extents.read(&self.io, summaries)?, extents.read(&self.io, offsets)?);
            let Some(starts) = page_starts(&offsets, &chunk_range(pages.chunk()), self.file.group_rows(self.group))
            else {
                continue;
            };
            whole.extend(
                PageSummaries::of_index(&self.file, &pages.leaf, &summaries, &starts).map(|pages| (column, pages)),
            );
            pages.use_index(starts);
        }
        self.indexed.append(&mut whole);
        Ok(())
    }
}

impl Selection {
    /// Takes rows from the front, of which at most `most` pass.
    pub fn take(&mut self, most: usize) -> Self {
        if self.count <= most {
            return std::mem::replace(self, Self { rows: self.rows.end..self.rows.end, bits: None, count: 0 });
        }
        let taken = self.bits.as_ref().map_or(most, |bits| rows_holding(bits, most));
        let rows = self.rows.start..self.rows.start + taken;
        let bits = self.bits.as_ref().map(|bits| bits.slice(0, taken));
        self.rows.start = rows.end;
        self.bits = self.bits.as_ref().map(|bits| bits.slice(taken, self.rows.len()));
        self.count -= most;
        Self { rows, bits, count: most }
    }

    pub fn bitmap(&self) -> Option<Bitmap<'_>> {
        self.bits.as_ref().map(Bitmap::from)
    }
}

/// The fewest rows that hold `count` of the set bits.
fn rows_holding(bits: &BooleanBuffer, mut count: usize) -> usize {
    let mut row = 0;
    for word in bits.bit_chunks() {
        if word.count_ones() as usize >= count {
            break;
        }
        count -= word.count_ones() as usize;
        row += 64;
    }
    bits.find_nth_set_bit_position(row, count)
}
