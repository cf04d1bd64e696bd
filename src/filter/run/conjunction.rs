//! An evaluator's own filter and those attached to it, walked as one AND.
//!
//! Each filter is a *part*. It keeps its own plan, tables and slots, so attaching one disturbs no other. The parts share
//! an outline of all their terms, and a *place* for each column, so that a piece is fetched once for all of them.

use super::compiled::Filter;
use super::inputs::Inputs;
use super::machine::{Machine, Memory, Version};
use super::walk::{Question, Visit, Visitor, Walk};
use crate::call::{Call, Result, Shared, fail};
use crate::column::{Cursor, Operand, Type};
use crate::filter::compile::columns::UsedColumn;
use crate::filter::compile::term::{Term, TermId};
use crate::filter::learn::order::Order;
use crate::filter::learn::outline::Outline;
use crate::filter::learn::tables::HeapTables;
use crate::kernels::text::SearchMemory;
use std::ops::Range;

/// Where and how a filter is attached.
#[derive(Clone, Copy, PartialEq)]
pub struct Attachment {
    pub slot: usize,
    pub is_optional: bool,
}

pub struct Part {
    pub filter: Shared<Filter>,
    /// `None` for the evaluator's own filter.
    pub attachment: Option<Attachment>,
    /// The place of each of its columns.
    pub places: Vec<u32>,
    pub tables: HeapTables,
    /// By leaf.
    pub searches: Vec<SearchMemory>,
    /// Whether it has checked the pieces that a scan holds, and its tables are for their dictionaries.
    pub knows_pieces: bool,
}

impl Part {
    fn new(cx: &Call, filter: Shared<Filter>, attachment: Option<Attachment>) -> Result<Self> {
        let (plan, slots) = (&filter.plans.quickest, filter.columns().len());
        Ok(Self {
            attachment,
            places: cx.collect(0..slots as u32)?,
            tables: HeapTables::new(cx, slots, plan.tables.len())?,
            searches: cx.filled(SearchMemory::default(), plan.leaves.len())?,
            knows_pieces: false,
            filter,
        })
    }

    /// Refuses a piece of the column with this index that isn't what the filter was built for.
    pub fn check(&self, cx: &Call, index: usize, piece: &Operand) -> Result {
        self.filter.column(index).map_or(Ok(()), |column| self.filter.columns.check(cx, column, piece))
    }

    /// Checks a piece, and notes its dictionary.
    pub fn meet(&mut self, cx: &Call, index: usize, piece: &Operand, dictionary_id: u64) -> Result {
        self.check(cx, index, piece)?;
        if let Some(column) = self.filter.column(index) {
            self.tables.meet(column.slot, piece, dictionary_id);
        }
        Ok(())
    }

    /// Notes the dictionaries of a batch, and rewinds the cursors of its columns. An attached filter checks them too.
    pub fn meet_batch(
        &mut self,
        cx: &Call,
        inputs: &Inputs,
        dictionary_id: &dyn Fn(usize) -> u64,
        cursors: &mut [Cursor],
    ) -> Result {
        let (columns, is_attached) = (&self.filter.columns, self.attachment.is_some());
        let inputs = &inputs.for_part(&self.filter.tree, columns, &self.places);
        for (column, &place) in columns.used().iter().zip(&self.places) {
            let spare = &mut None;
            let operand =
                inputs.operand(column.slot as u32, spare).map_err(|failed| columns.blame(cx, failed, column))?;
            if is_attached {
                columns.check(cx, column, operand)?;
            }
            self.tables.meet(column.slot, operand, dictionary_id(column.index));
            cursors[place as usize] = Cursor::default();
        }
        if is_attached { self.filter.check_units(cx, inputs) } else { Ok(()) }
    }

    /// Whether the two differ only in such things as their literals, so that what was learnt still holds.
    fn is_like(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.filter.plans, &other.filter.plans);
        self.attachment == other.attachment
            && self.places == other.places
            && ours.quickest.terms == theirs.quickest.terms
            && ours.as_written.terms == theirs.as_written.terms
    }
}

pub struct Conjunction {
    /// The own filter is first.
    pub parts: Vec<Part>,
    /// By place, the index of each column that a part reads or once read.
    pub columns: Vec<usize>,
    pub order: Order,
    /// The own filter as written, and then the others in the order that they were attached.
    as_written: Outline,
}

impl Conjunction {
    pub fn new(cx: &Call, filter: Shared<Filter>) -> Result<Self> {
        Ok(Self {
            columns: cx.collect(filter.columns().iter().map(|column| column.index))?,
            order: Order::new(cx, &filter.plans.quickest.terms)?,
            as_written: Outline::new(cx, &filter.plans.as_written.terms)?,
            parts: cx.collect([Part::new(cx, filter, None)?])?,
        })
    }

    /// Puts a filter in a slot. All that can fail comes before the first change.
    pub fn attach(&mut self, cx: &Call, filter: &Shared<Filter>, attachment: Attachment) -> Result {
        let replaced = self.part_in(attachment.slot);
        for (_, other) in self.parts.iter().enumerate().filter(|&(index, _)| Some(index) != replaced) {
            filter.columns().iter().try_for_each(|column| check_agreement(cx, filter, column, other))?;
        }
        let mut part = Part::new(cx, filter.clone(), Some(attachment))?;
        cx.reserve(&mut self.parts, 1)?;
        cx.reserve(&mut self.columns, filter.columns().len())?;
        cx.reserve(&mut self.as_written.terms, filter.plans.as_written.terms.len())?;
        self.order.reserve(cx, filter.plans.quickest.terms.len())?;

        for (place, column) in part.places.iter_mut().zip(filter.columns()) {
            *place = self.place_of(column.index) as u32;
        }
        if let Some(index) = replaced.filter(|&index| self.parts[index].is_like(&part)) {
            let root = self.as_written.part(index as u8).start as TermId;
            self.as_written.unlink(root);
            self.as_written.link_last(root);
            self.order.renew(index as u8);
            self.parts[index] = part;
        } else {
            self.detach(attachment.slot);
            self.as_written.append(&filter.plans.as_written.terms);
            self.order.append(&filter.plans.quickest.terms, attachment.is_optional);
            self.parts.push(part);
        }
        Ok(())
    }

    pub fn detach(&mut self, slot: usize) {
        if let Some(index) = self.part_in(slot) {
            self.as_written.remove(index as u8);
            self.order.remove(index as u8);
            self.parts.remove(index);
        }
    }

    fn part_in(&self, slot: usize) -> Option<usize> {
        self.parts.iter().position(|part| part.attachment.is_some_and(|attachment| attachment.slot == slot))
    }

    /// A column that is new takes the next place, for which there is room.
    fn place_of(&mut self, index: usize) -> usize {
        self.columns.iter().position(|&known| known == index).unwrap_or_else(|| {
            self.columns.push(index);
            self.columns.len() - 1
        })
    }

    /// The words of rows that a walk takes at a time.
    #[inline(always)]
    pub fn step(&self) -> usize {
        self.parts.iter().map(|part| part.filter.step).min().expect("the own filter is a part")
    }

    /// Readies a walk of `rows` rows, and gives its root.
    #[inline(always)]
    pub fn begin(&mut self, version: Version, rows: usize) -> TermId {
        match version {
            Version::AsWritten => self.as_written.root(),
            Version::Quickest => {
                self.order.begin(rows);
                self.order.outline.root()
            }
        }
    }

    /// Takes a walk of these `rows` as far as it can go. If it has paused, gives the place of the column that it lacks.
    #[inline(never)]
    pub fn walk(
        &mut self,
        cx: &Call,
        version: Version,
        walk: &mut Walk,
        inputs: &Inputs,
        rows: &Range<usize>,
    ) -> Result<Option<usize>> {
        let is_sampling = version == Version::Quickest && self.order.is_sampling();
        let mut guide = Guide { cx, conjunction: self, version, is_sampling, inputs, rows, missing: None };
        let result = walk.run(cx, &mut guide);
        let missing = guide.missing;
        match (version, &result) {
            (Version::Quickest, Ok(true)) => self.order.end(rows.len()),
            (Version::Quickest, Err(_)) => self.order.guard(walk.term),
            _ => {}
        }
        result.map(|_| missing)
    }
}

/// Refuses a `column` of a new filter if another part gives it another type or unit.
fn check_agreement(cx: &Call, filter: &Filter, column: &UsedColumn, other: &Part) -> Result {
    let Some(same) = other.filter.column(column.index) else { return Ok(()) };
    let (ours, theirs) = (filter.columns.declared(column), other.filter.columns.declared(same));
    let is_open = [ours.ty, theirs.ty].iter().any(|ty| matches!(ty, Type::Any | Type::Null));
    if is_open || ours.ty == theirs.ty && (ours.unit == theirs.unit || ours.unit == 0 || theirs.unit == 0) {
        return Ok(());
    }
    let (index, ours_ty, theirs_ty) = (column.index, ours.ty, theirs.ty);
    let whose = std::fmt::from_fn(|f| match other.attachment {
        Some(attachment) => write!(f, "the filter in slot {}", attachment.slot),
        None => write!(f, "the evaluator's own filter"),
    });
    if ours.ty != theirs.ty {
        fail!(cx, Type, "filter: it gives column {index} the type {ours_ty}, but {whose} gives it {theirs_ty}");
    }
    fail!(cx, Type, "filter: it has {ours} for column {index}, but {whose} has another unit: {theirs}")
}

/// Takes each term of a walk to the machine of its part, pauses for a column that is missing, and times samples.
struct Guide<'g, 'a> {
    cx: &'g Call,
    conjunction: &'g mut Conjunction,
    version: Version,
    is_sampling: bool,
    inputs: &'g Inputs<'g, 'a>,
    rows: &'g Range<usize>,
    missing: Option<usize>,
}

impl Visitor for Guide<'_, '_> {
    #[inline(always)]
    fn terms(&self) -> &[Term] {
        match self.version {
            Version::Quickest => &self.conjunction.order.outline.terms,
            Version::AsWritten => &self.conjunction.as_written.terms,
        }
    }

    #[inline(always)]
    fn visit(&mut self, id: TermId, question: Question) -> Result<Visit> {
        let Conjunction { parts, order, as_written, .. } = self.conjunction;
        if self.is_sampling {
            order.enter(self.cx, id, question.selected);
        }
        let term = if self.version == Version::Quickest { order.outline.term(id) } else { as_written.term(id) };
        let Part { filter, places, tables, searches, .. } = &mut parts[usize::from(term.part)];
        let plan = filter.plans.get(self.version);
        let inputs =
            if term.part == 0 { self.inputs } else { &self.inputs.for_part(&filter.tree, &filter.columns, places) };
        if !inputs.pieces.is_empty() {
            self.missing = inputs.missing(plan.slots(term), self.rows);
            if self.missing.is_some() {
                return Ok(Visit::Pause);
            }
        }
        let memory = match self.version {
            Version::Quickest => Memory { tables: tables.has_dictionaries().then_some(tables), searches },
            Version::AsWritten => Memory::default(),
        };
        let visit = Machine { cx: self.cx, plan, inputs, memory, rows: self.rows.clone() }.answer(term, question)?;
        if self.is_sampling && matches!(visit, Visit::Open) {
            order.open(id);
        }
        Ok(visit)
    }

    #[inline(always)]
    fn leave(&mut self, term: TermId, undecided: &[u64]) {
        if self.is_sampling {
            self.conjunction.order.leave(self.cx, term, undecided);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::filter::tests::{call, columns, compile};

    #[test]
    fn parts_share_the_places_of_their_columns_and_a_new_threshold_replaces_its_like() {
        let (cx, [x, y, z]) = (&call(), columns());
        let mut conjunction = Conjunction::new(cx, compile(&y.lt(&z))).ok().unwrap();
        let mut attach = |slot, condition| {
            conjunction.attach(cx, &compile(&condition), Attachment { slot, is_optional: false }).ok().unwrap();
            Vec::from_iter(conjunction.parts.iter().map(|part| part.places.clone()))
        };
        assert_eq!(attach(9, z.lt(50)), [vec![0, 1], vec![1]]);
        assert_eq!(attach(4, x.lt(&y)), [vec![0, 1], vec![1], vec![2, 0]]);
        assert_eq!(attach(9, z.lt(40)), [vec![0, 1], vec![1], vec![2, 0]]);
        assert_eq!(attach(9, x.lt(40)), [vec![0, 1], vec![2, 0], vec![2]]);
    }
}
