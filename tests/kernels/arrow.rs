//! Arrow import, on structs written here. `tests/arrow-rs` does the same with real arrays.

use std::ptr;

use bitsieve::*;

use crate::cases::{ints, random};
use crate::support::abi::{attempt, refused, refused_naming};
use crate::support::arrow::{Exported, Imported, PLAIN_FORMATS};
use crate::support::column::{Column, Layout, Shape};
use crate::support::rng::Rng;
use crate::support::scenario::arrow::import;
use crate::support::value::{Type, Value};

fn supported() -> Vec<&'static str> {
    let others = [
        "w:0",
        "w:1",
        "w:16",
        "w:4096",
        "d:9,2,32",
        "d:18,-3,64",
        "d:38,10",
        "d:38,0,128",
        "tss:",
        "tsm:UTC",
        "tsu:+01:00",
        "tsn:",
    ];
    PLAIN_FORMATS.iter().map(|known| known.0).chain(others).collect()
}

#[test]
fn random_arrays_of_every_format() {
    random(1000, |rng| {
        let format = rng.pick(&supported());
        import(rng, format.as_bytes());
    });
}

#[test]
fn formats_with_one_byte_changed() {
    random(1500, |rng| {
        let mut format = rng.pick(&supported()).as_bytes().to_vec();
        let at = rng.between(0, format.len());
        let end = format.len().min(at + rng.below(2));
        format.splice(
            at..end,
            rng.pick(&[&b""[..], b":", b",", b"-", b"9", b"99999", b"s", b"t", b"u", b"D", b" ", b"\xFF"])
                .iter()
                .copied(),
        );
        import(rng, &format);
    });
}

#[test]
fn an_unsupported_format_is_named() {
    for format in [
        "e",
        "d:40,2,256",
        "tiM",
        "tiD",
        "tin",
        "+l",
        "+L",
        "+vl",
        "+w:3",
        "+s",
        "+m",
        "+ud:1,2",
        "w:-1",
        "w:99999999999",
    ] {
        refused_naming(Exported::empty(format.as_bytes(), Vec::new()).import(None), BSV_ERROR_UNSUPPORTED, &[format]);
    }
    refused(Exported::empty("é".repeat(400).as_bytes(), Vec::new()).import(None), BSV_ERROR_UNSUPPORTED);
}

#[test]
fn an_empty_array_may_have_null_buffers() {
    for (format, buffers) in [("n", 0), ("b", 2), ("l", 2), ("w:0", 2), ("u", 3), ("U", 3), ("vu", 3)] {
        let imported = Exported::empty(format.as_bytes(), vec![ptr::null(); buffers]).import(None).expect(format);
        assert_eq!(imported.column.length, 0);
    }
}

#[test]
fn a_malformed_array_is_refused() {
    let rng = &mut Rng::seeded(1);
    let column = Column::of(rng, Type::Bytes, Layout::Offsets32, &[Value::text("a"), Value::Null]);
    type Spoil = fn(&mut Exported);
    let faults: [(Spoil, &str); 10] = [
        (|it| it.schema.release = None, "released"),
        (|it| it.array.release = None, "released"),
        (|it| it.schema.format = ptr::null(), "format"),
        (|it| it.array.length = -1, "length"),
        (|it| it.array.offset = -1, "offset"),
        (|it| it.array.offset = i64::MAX, "overflow"),
        (|it| it.array.n_buffers = 2, "n_buffers"),
        (|it| it.array.buffers = ptr::null_mut(), "buffers"),
        (|it| it.buffers[1] = ptr::null(), "buffers"),
        (|it| (it.buffers[0], it.array.null_count) = (ptr::null(), 1), "null_count"),
    ];
    for (spoil, word) in faults {
        let mut exported = Exported::new(rng, &column, b"u");
        spoil(&mut exported);
        refused_naming(exported.import(None), BSV_ERROR_ARGUMENT, &[word]);
    }
    let good = Exported::new(rng, &column, b"u");
    // SAFETY: each pointer is NULL or alive.
    unsafe {
        refused_naming(Imported::new(ptr::null(), &*good.array, None), BSV_ERROR_ARGUMENT, &["schema"]);
        refused_naming(Imported::new(&*good.schema, ptr::null(), None), BSV_ERROR_ARGUMENT, &["array"]);
    }
}

#[test]
fn a_dictionary_needs_storage_and_integer_codes() {
    let rng = &mut Rng::seeded(2);
    let column =
        Column::of(rng, Type::I64, Shape { layout: Layout::Flat, codes: Some(Type::I32) }, &ints(Type::I64, 0..3));
    let mut exported = Exported::new(rng, &column, b"l");
    // SAFETY: the structs are alive.
    let outcome = attempt(|error| unsafe {
        bsv_column_from_arrow(&*exported.schema, &*exported.array, &mut bsv_column::default(), ptr::null_mut(), error)
    });
    refused_naming(outcome, BSV_ERROR_ARGUMENT, &["dictionary"]);
    exported.schema.format = c"f".as_ptr();
    refused_naming(exported.import(None), BSV_ERROR_TYPE, &["codes"]);
}

#[test]
fn a_malformed_batch_is_refused() {
    let rng = &mut Rng::seeded(3);
    let column = Column::of(rng, Type::I32, Layout::Flat, &ints(Type::I32, 0..10));
    let mut batch = |offset, rows| Exported::batch(vec![Exported::new(rng, &column, b"i")], offset, rows);
    refused_naming(batch(0, 10).import(Some(1)), BSV_ERROR_ARGUMENT, &["index"]);
    refused_naming(batch(0, 10).import(Some(usize::MAX)), BSV_ERROR_ARGUMENT, &["index"]);
    refused_naming(batch(1, 10).import(Some(0)), BSV_ERROR_ARGUMENT, &["length"]);

    // Only rows 1 to 7 of this struct are not null.
    let words = [0xFE_u8, 0];
    for (offset, rows, supported) in [(1, 7, true), (0, 7, false), (1, 8, false)] {
        let mut batch = batch(offset, rows);
        (batch.buffers[0], batch.array.null_count) = (words.as_ptr().cast(), -1);
        assert_eq!(
            batch.import(Some(0)).err().map(|failure| failure.status),
            (!supported).then_some(BSV_ERROR_UNSUPPORTED)
        );
    }
    refused_naming(Exported::new(rng, &column, b"i").import(Some(0)), BSV_ERROR_TYPE, &["struct"]);
}
