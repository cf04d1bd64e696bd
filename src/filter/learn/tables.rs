//! Where the answers for dictionaries' entries are kept: on the stack for one call, or on an evaluator's heap.

use crate::call::{Call, Result};
use crate::column::{Column, DataType, Operand};
use crate::driver::{AnswerTable, CodedBlock, TableState};

/// What a table is wanted for.
pub struct Request<'r, 'a> {
    /// Its index in the plan's tables.
    pub table: usize,
    pub slot: usize,
    pub entries: &'r Column<'a>,
    pub block: &'r CodedBlock<'r, 'a>,
    pub is_three_valued: bool,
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
    tables: [Option<(TableState, &'t mut [u64])>; STACK_TABLES],
}

impl<'t> StackTables<'t> {
    pub fn new(zeros: &'t mut [u64]) -> Self {
        Self { free: zeros, tables: [const { None }; STACK_TABLES] }
    }
}

impl Tables for StackTables<'_> {
    fn get(&mut self, cx: &Call, request: &Request) -> Result<Option<AnswerTable<'_>>> {
        let Some(table) = self.tables.get_mut(request.table) else { return Ok(None) };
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
}

#[derive(Clone, Default)]
struct HeapTable {
    /// That of the dictionary that it is for.
    generation: u64,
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
            *dictionary = Dictionary { identity, generation: dictionary.generation + 1 };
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
        let dictionary = &self.dictionaries[request.slot];
        let table = &mut self.tables[request.table];
        if table.generation != dictionary.generation || table.state.entries() != request.entries.rows {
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
            table.generation = dictionary.generation;
            self.words += growth;
        }
        Ok(Some(AnswerTable::new(&mut table.state, &mut table.words)))
    }
}
