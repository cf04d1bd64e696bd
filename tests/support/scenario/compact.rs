//! Compaction into buffers of exactly the size that the library asks for.

use std::ptr;

use bitsieve::*;

use crate::support::abi::{Outcome, attempt_kernel, blank_column, refused};
use crate::support::backend::on_each_backend;
use crate::support::column::read::read;
use crate::support::column::{Column, Layout, Shape};
use crate::support::generate::Pool;
use crate::support::memory::{Buffer, Mask, mask_size};
use crate::support::rng::Rng;
use crate::support::value::{Type, Value};

pub fn compact(rng: &mut Rng, ty: Type) {
    let (shape, rows) = (Shape::draw(rng, ty), rng.rows());
    let live = rng.bits(rows);
    let values = Pool::draw(rng, ty).rows(rng, rows);
    let mut column = Column::new(rng, ty, shape, values, &live);
    if column.raw.r#type == BSV_TYPE_I64 {
        column.set_unit(rng.flag(BSV_UNIT_DECIMAL | 2));
    }
    check(rng, &column, &live);
}

/// The rows and bytes that `bsv_compact_size` asks for.
pub(super) fn measure(column: &Column, selection: *const bsv_mask) -> Outcome<(usize, usize)> {
    let (mut rows, mut data_size) = (usize::MAX, usize::MAX);
    // SAFETY: the column and the selection are alive.
    attempt_kernel(|error| unsafe { bsv_compact_size(&column.raw, selection, &mut rows, &mut data_size, error) })?;
    Ok((rows, data_size))
}

/// Room for `rows` rows of `column` and `data_size` bytes: values, validity, data and sizes.
pub fn room(rng: &mut Rng, column: &Column, rows: usize, data_size: usize) -> ([Buffer; 4], bsv_buffers) {
    room_for(rng, &column.raw, rows, data_size)
}

/// The layout and the width that compaction gives.
fn kept_as(raw: &bsv_column) -> bsv_column {
    match raw.layout {
        layout if !Layout::ENCODED.map(Layout::code).contains(&layout) => *raw,
        _ if raw.r#type == BSV_TYPE_BYTES => bsv_column { layout: BSV_LAYOUT_SPANS32, width: 0, ..*raw },
        _ => bsv_column { layout: BSV_LAYOUT_FLAT, width: 0, ..*raw },
    }
}

pub fn room_for(rng: &mut Rng, raw: &bsv_column, rows: usize, data_size: usize) -> ([Buffer; 4], bsv_buffers) {
    let raw = &kept_as(raw);
    let values = match (raw.layout, Type::from_code(raw.r#type)) {
        (BSV_LAYOUT_CONSTANT, _) | (_, None) => None,
        (BSV_LAYOUT_OFFSETS32, _) => Some((rows + 1) * 4),
        (BSV_LAYOUT_OFFSETS64, _) => Some((rows + 1) * 8),
        (BSV_LAYOUT_SPANS32, _) => Some(rows * 4),
        (BSV_LAYOUT_ARROW_VIEW | BSV_LAYOUT_POINTER_VIEW, _) => Some(rows * 16),
        (_, Some(Type::Bool)) => Some(mask_size(rows)),
        (_, Some(ty)) => Some(rows * (ty.size() + raw.width as usize)),
    };
    let sizes = [
        values,
        values.and((!raw.validity.words.is_null()).then_some(mask_size(rows))),
        (data_size > 0).then_some(data_size),
        (raw.layout == BSV_LAYOUT_SPANS32).then_some(rows * 4),
    ];
    let buffers = sizes.map(|size| Buffer::garbage(rng, size.unwrap_or(0)));
    let [values, validity, data, sizes] =
        [0, 1, 2, 3].map(|index| sizes[index].map_or(ptr::null_mut(), |_| buffers[index].pointer()));
    (buffers, bsv_buffers { values, validity, capacity: rows, data, data_capacity: data_size, sizes })
}

pub fn check(rng: &mut Rng, column: &Column, live: &[bool]) {
    let kept: Vec<_> =
        column.values.iter().zip(live).filter(|(_, live)| **live).map(|(value, _)| value.clone()).collect();
    let mask = Mask::new(rng, live);
    let selection = if kept.len() == live.len() && rng.one_in(2) { ptr::null() } else { &raw const mask.raw };
    let copies_bytes = matches!(column.raw.layout, BSV_LAYOUT_OFFSETS32 | BSV_LAYOUT_OFFSETS64);
    let needs_room = column.raw.layout != Layout::Constant.code() && column.raw.r#type != BSV_TYPE_NULL;

    on_each_backend(|backend| {
        let case = format!("{backend}: {} of {column:?}", kept.len());
        let (rows, data_size) = measure(column, selection).expect(&case);
        assert_eq!(rows, kept.len(), "{case}");
        let least = if copies_bytes { kept.iter().filter_map(Value::bytes).map(<[u8]>::len).sum() } else { 0 };
        assert_eq!(data_size, least, "{case}");

        let spare = rng.up_to(&[0, 0, 100]);
        let (buffers, out) = room(rng, column, rows + spare, data_size + if copies_bytes { spare } else { 0 });
        let contents = || buffers.each_ref().map(|buffer| buffer.read().to_vec());
        let mut result = blank_column(0);
        let mut compact = |out: bsv_buffers| {
            // SAFETY: the column, the selection and the buffers are alive.
            attempt_kernel(|error| unsafe { bsv_compact(&column.raw, selection, &out, &mut result, error) })
        };
        let before = contents();
        if needs_room && rows > 0 {
            refused(compact(bsv_buffers { capacity: rows - 1, ..out }), BSV_ERROR_ARGUMENT);
        }
        if least > 0 {
            refused(compact(bsv_buffers { data_capacity: least - 1, ..out }), BSV_ERROR_ARGUMENT);
        }
        assert!(contents() == before, "a refused call wrote. {case}");
        compact(out).expect(&case);
        // Reading checks the canaries.
        contents();

        let kind = |raw: &bsv_column| (raw.r#type, raw.layout, raw.unit, raw.width, raw.dictionary);
        assert_eq!((kind(&result), result.length), (kind(&kept_as(&column.raw)), rows), "{case}");
        // SAFETY: the result points into the buffers and the column.
        let got = unsafe { read(&result) };
        (0..rows).for_each(|row| assert_eq!(got[row], kept[row], "kept row {row}. {case}"));
    });
}
