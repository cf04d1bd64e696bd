//! Where the answers for dictionaries' entries are kept: on the stack for one call, or on an evaluator's heap.

use crate::call::{Call, Result};
use crate::column::{Column, DataType, Operand};
use crate::driver::{AnswerTable, CodedBlock, TableState, words};
use arrayvec::ArrayVec;

/// What a table is wanted for.
pub struct Request<'r, 'a> {
    /// Its index in the plan's tables.
    pub table: usize,
    pub slot: usize,
    pub entries: &'r Column<'a>,
    pub block: &'r CodedBlock<'r, 'a>,
    pub is_three_valued: bool,
    /// The estimated cost of its term.
    pub cost: u32,
}

impl Request<'_, '_> {
    fn state_for_one_call(&self, cx: &Call) -> TableState {
        TableState::for_one_call(cx, self.entries, self.block, self.is_three_valued)
    }
}

pub trait Tables {
    /// `None` if there is no room, so that the rows are tested themselves.
    fn get(&mut self, cx: &Call, request: &Request) -> Result<Option<AnswerTable<'_>>>;
}

/// Only a plan's first terms get a table on the stack.
pub const STACK_TABLES: usize = 32;

/// Tables cut from some zeros, each when it is first used.
pub struct StackTables<'t> {
    free: &'t mut [u64],
    /// By table, as far as the last that has been asked for.
    tables: ArrayVec<Option<(TableState, &'t mut [u64])>, STACK_TABLES>,
}

impl<'t> StackTables<'t> {
    #[inline(always)]
    pub fn new(zeros: &'t mut [u64]) -> Self {
        Self { free: zeros, tables: ArrayVec::new() }
    }
}

impl Tables for StackTables<'_> {
    fn get(&mut self, cx: &Call, request: &Request) -> Result<Option<AnswerTable<'_>>> {
        if request.table >= STACK_TABLES {
            return Ok(None);
        }
        (self.tables.len()..=request.table).for_each(|_| self.tables.push(None));
        let table = &mut self.tables[request.table];
        if table.is_none() {
            let state = request.state_for_one_call(cx);
            *table = self.free.split_off_mut(..state.words()).map(|words| (state, words));
        }
        Ok(table.as_mut().map(|(state, words)| AnswerTable::new(state, words)))
    }
}

/// This many tables are granted whatever their size, and others while all of them fit in [`SHARED_WORDS`].
const UNLIMITED_TABLES: usize = 64;
/// 64 MiB.
const SHARED_WORDS: usize = 8 << 20;
/// Clearing this many words takes about as long as testing a string. A table for one call must repay that.
const WORDS_PER_ROW: usize = 64;
/// A term of at most this estimated cost, such as a comparison of numbers, takes less time for a row than a table takes
/// to fill an entry. On a dictionary with more than [`MANY_ENTRIES`], it gets a table only after a row for each entry.
const CHEAP_COST: u32 = 16;
const MANY_ENTRIES: usize = 1 << 17;

/// What tells one dictionary of a column from the next.
#[derive(Clone, Copy, PartialEq)]
struct Identity {
    id: u64,
    entries: usize,
    data_type: DataType,
    has_pointers: bool,
}

#[derive(Clone, Copy, Default)]
struct Dictionary {
    /// `None` if the caller promised nothing.
    identity: Option<Identity>,
    /// Counts the dictionaries that the column has had.
    generation: u64,
    /// The rows that cheap terms have tested for want of a table.
    rows_tested: usize,
}

#[derive(Clone, Default)]
struct HeapTable {
    /// That of the dictionary that it is for.
    generation: u64,
    /// Whether it tells NULL from FALSE. One for a piece needn't, until a scan that is continued asks.
    is_three_valued: bool,
    state: TableState,
    words: Vec<u64>,
}

/// Tables that last for as long as their dictionaries do.
pub struct HeapTables {
    /// By slot.
    dictionaries: Vec<Dictionary>,
    tables: Vec<HeapTable>,
    words: usize,
    has_dictionaries: bool,
}

impl HeapTables {
    pub fn new(cx: &Call, slots: usize, tables: usize) -> Result<Self> {
        let dictionaries = cx.filled(Dictionary::default(), slots)?;
        Ok(Self { dictionaries, tables: cx.filled(HeapTable::default(), tables)?, words: 0, has_dictionaries: false })
    }

    /// Notes the operand that a column now has, and the id of its dictionary, or 0.
    pub fn meet(&mut self, slot: usize, operand: &Operand, id: u64) {
        let Some(entries) = operand.dictionary() else { return };
        self.has_dictionaries = true;
        let identity = (id != 0 && operand.has_callers_dictionary()).then(|| Identity {
            id,
            entries: entries.rows,
            data_type: entries.data_type(),
            has_pointers: entries.views().is_some_and(|views| views.has_pointers()),
        });
        let dictionary = &mut self.dictionaries[slot];
        if identity.is_none() || identity != dictionary.identity {
            *dictionary = Dictionary { identity, generation: dictionary.generation + 1, rows_tested: 0 };
        }
    }

    /// Whether a column has ever had a dictionary. Until then, no term need ask for its table.
    #[inline(always)]
    pub fn has_dictionaries(&self) -> bool {
        self.has_dictionaries
    }

    /// That of a table that has been used.
    pub fn state(&self, table: usize) -> Option<&TableState> {
        Some(&self.tables[table]).filter(|table| table.generation != 0).map(|table| &table.state)
    }
}

impl Tables for HeapTables {
    fn get(&mut self, cx: &Call, request: &Request) -> Result<Option<AnswerTable<'_>>> {
        let dictionary = &mut self.dictionaries[request.slot];
        let table = &mut self.tables[request.table];
        let is_current = table.generation == dictionary.generation && table.state.entries() == request.entries.rows;
        if !is_current || request.is_three_valued && !table.is_three_valued {
            let entries = request.entries.rows;
            if request.cost <= CHEAP_COST
                && entries > MANY_ENTRIES
                && dictionary.rows_tested.saturating_add(request.block.expected_rows(cx)) < entries
            {
                dictionary.rows_tested += words::count(cx, request.block.selected);
                return Ok(None);
            }
            let is_lasting = dictionary.identity.is_some();
            let state = if is_lasting { TableState::lasting(request.entries) } else { request.state_for_one_call(cx) };
            let growth = state.words().saturating_sub(table.words.capacity());
            let has_room = request.table < UNLIMITED_TABLES || self.words + growth <= SHARED_WORDS;
            if !has_room || !is_lasting && state.words() / WORDS_PER_ROW > request.block.expected_rows(cx) {
                return Ok(None);
            }
            table.generation = 0;
            table.words.clear();
            cx.reserve(&mut table.words, state.words())?;
            table.words.resize(state.words(), 0);
            table.state = state;
            table.is_three_valued = is_lasting || request.is_three_valued;
            table.generation = dictionary.generation;
            self.words += growth;
        }
        Ok(Some(AnswerTable::new(&mut table.state, &mut table.words)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::column::{Cursor, Type, Values};
    use crate::simd::Backend;

    /// Meets a block of 4,096 rows with a dictionary, and gives the generation of the table that a term gets for it.
    fn table_for(tables: &mut HeapTables, entries: usize, id: u64, cost: u32) -> Option<u64> {
        let bytes = vec![0; entries];
        let entries = &Column::new("entries", DataType::raw(Type::U8), entries, Values::Numbers(&bytes));
        let operand = &Operand::Plain(entries.at_codes(&[0; 4096]));
        tables.meet(0, operand, id);
        let block = &CodedBlock { operand, cursor: &mut Cursor::default(), rows: 0..4096, selected: &[!0; 64] };
        let request = Request { table: 0, slot: 0, entries, block, is_three_valued: false, cost };
        tables.get(&Call::new(Backend::portable()), &request).ok().unwrap()?;
        Some(tables.tables[0].generation)
    }

    #[test]
    fn a_table_lasts_while_its_dictionary_keeps_an_id() {
        let tables = &mut HeapTables::new(&Call::new(Backend::portable()), 1, 1).ok().unwrap();
        assert_eq!([7, 7, 8, 0, 0].map(|id| table_for(tables, 100, id, 1).unwrap()), [1, 1, 2, 3, 4]);
    }

    #[test]
    fn a_cheap_term_gets_a_large_table_only_after_a_row_for_each_entry() {
        let tables = &mut HeapTables::new(&Call::new(Backend::portable()), 1, 1).ok().unwrap();
        assert_eq!((0..100).position(|_| table_for(tables, 64 * 4096, 7, CHEAP_COST).is_some()), Some(63));
        assert!(table_for(tables, 64 * 4096, 8, CHEAP_COST + 1).is_some());
    }
}
