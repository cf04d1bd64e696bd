//! `IN`, for values of another type or unit than the set's. A direct call converts the rows, since it may not
//! allocate. A filter converts the members of a small set, once.

use super::comparable::{check, factors};
use super::conversion::Conversion;
use super::number_comparison::NumberComparison;
use super::value::{Placement, order_values, place};
use crate::call::{Call, Result};
use crate::column::{Column, DataType, Type, Values};
use crate::driver::chunks::{self, Buffer, Chunk, Mask};
use crate::driver::{Job, drive, nested};
use crate::kernels::compare::FloatOrder;
use crate::kernels::membership::{Set, partition_point};
use std::cmp::Ordering;

pub fn is_in(cx: &Call, values: &Column, set: &Set, job: &Job) -> Result {
    check(cx, [values.name, "set"], values.data_type(), set.data_type, Some(set.order()))?;
    if is_ready_for(set, values.data_type()) {
        return set.contains(cx, values, job);
    }
    if set.is_empty_list() {
        return drive(cx, job, &[], &mut |_| Ok(()));
    }
    look_up_converted(cx, values, set, job)
}

/// The same set for a column of this type, less the members that no such value equals. `None` if it is ready for the
/// column already, if it is too large to copy, or if that depends on a batch that has not come.
pub fn convert_set(cx: &Call, set: &Set, column: DataType) -> Result<Option<Set>> {
    if is_ready_for(set, column) || set.is_empty_list() || factors(column, set.data_type).is_none() {
        return Ok(None);
    }
    let Some(members) = set.sorted_members() else { return Ok(None) };
    let converted = |member| place((set.data_type, member), column, set.order()).and_then(Placement::exact);
    let numbers = cx.collect(members.filter_map(converted))?;
    // With nothing left it would be `IN ()`, which differs for a null.
    if numbers.is_empty() && !set.has_null() {
        return Ok(None);
    }
    let members = cx.collect(numbers.iter().map(|number| &**number))?;
    let unit = if column.unit == DataType::UNIT_FROM_BATCH { set.data_type.unit } else { column.unit };
    Set::from_members(cx, DataType { unit, ..column }, set.order(), &members, set.has_null()).map(Some)
}

/// What a set may answer for some values.
pub struct Overlap {
    pub can_hit: bool,
    pub can_miss: bool,
}

/// For values of type `values` from `low` to `high`, none a NaN. A bound that is `None` is unknown.
pub fn overlap(set: &Set, values: DataType, low: Option<&[u8]>, high: Option<&[u8]>) -> Overlap {
    // A NaN goes where the members' own order put it.
    let order = if set.order() == FloatOrder::Total { FloatOrder::Total } else { FloatOrder::Sql };
    let ordering = |member, bound: Option<&[u8]>| order_values((set.data_type, member), (values, bound?), order);
    let is_below = |index| ordering(set.range(index)[1], low).is_some_and(Ordering::is_lt);
    let index = partition_point(set.range_count(), is_below);
    if index == set.range_count() {
        return Overlap { can_hit: false, can_miss: true };
    }
    let [member, _] = set.range(index);
    let is_only_that_member = [low, high].iter().all(|&bound| ordering(member, bound) == Some(Ordering::Equal));
    Overlap {
        can_hit: ordering(member, high).is_none_or(Ordering::is_le),
        can_miss: !is_only_that_member || set.is_approximate(),
    }
}

fn is_ready_for(set: &Set, column: DataType) -> bool {
    [column.ty, set.data_type.ty].contains(&Type::Null) || NumberComparison::needs_no_conversion(column, set.data_type)
}

/// A row that has no exact counterpart in the set's type is no member.
#[inline(never)]
fn look_up_converted(cx: &Call, values: &Column, set: &Set, job: &Job) -> Result {
    let factors = factors(values.data_type(), set.data_type).expect("the types were checked");
    let conversion = Conversion::new(values.ty, set.data_type.ty, factors, set.order());
    let mut buffer = Buffer::new();
    let numbers = buffer.bytes(chunks::buffer_size(job.rows, conversion.width()));

    drive(cx, job, &[values], &mut |block| {
        let values = block.slice(values);
        let hits = &mut *block.hits;
        let mut look_up_chunk = |chunk: &mut Chunk| {
            let rows = chunk.rows.len();
            let mut mask = Mask::new();
            let misfits = mask.filled(chunk.live.len(), 0);
            conversion.run(cx, &chunk.slice(&values), chunk.live, numbers, misfits)?;
            let converted = Values::Numbers(&numbers[..rows * set.data_type.ty.width()]);
            let converted = Column::new(values.name, set.data_type, rows, converted);
            let hits = chunk.words(hits);
            nested(rows, Some(chunk.live), [Some(hits), None], |job| set.contains(cx, &converted, job))?;
            hits.iter_mut().zip(misfits).for_each(|(hit, misfit)| *hit &= !*misfit);
            Ok(())
        };
        chunks::for_each(cx, block.rows, conversion.width(), block.live, &mut look_up_chunk)
            .map_err(|failed| cx.shift(failed, block.first))?;
        if set.has_null() {
            block.live.copy_from_slice(block.hits);
        }
        Ok(())
    })
}
