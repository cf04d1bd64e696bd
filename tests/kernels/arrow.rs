//! Arrow import, on structs written here. `tests/arrow-rs` does the same with real arrays.

use std::ptr;

use bitsieve::*;

use crate::cases::{ints, random};
use crate::support::abi::{Tail, attempt, refused, refused_naming};
use crate::support::arrow::{Exported, Imported, PLAIN_FORMATS};
use crate::support::backend::on_each_backend;
use crate::support::call::Call;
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
    let faults: [(Spoil, &str); 12] = [
        (|it| it.schema.release = None, "released"),
        (|it| it.array.release = None, "released"),
        (|it| it.schema.format = ptr::null(), "format"),
        (|it| it.array.dictionary = ptr::dangling_mut(), "dictionary"),
        (|it| it.schema.metadata = c"\xff\xff\xff\xff".as_ptr(), "metadata"),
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

/// Checks `lhs op rhs` on each back end.
fn compares_as(lhs: &Exported, op: u32, rhs: &Exported, expected: &[bool]) {
    let [lhs, rhs] = [lhs, rhs].map(|array| array.import(None).expect("a supported type"));
    let truths: Vec<_> = expected.iter().copied().map(Some).collect();
    let call = Call::plain(truths.len());
    on_each_backend(|backend| {
        // SAFETY: the caller holds the arrays.
        let answer = call.run(&mut Rng::seeded(0), None, |Tail { flags, selection, out, error }| unsafe {
            bsv_compare(&lhs.column, op, &rhs.column, flags, selection, out, error)
        });
        assert_eq!(call.first_wrong(&answer.expect("comparable types"), &truths), None, "{backend}");
    });
}

fn opaque(type_name: &str, vendor: &str) -> String {
    format!(r#"{{"type_name":"{type_name}","vendor_name":"{vendor}"}}"#)
}

#[test]
fn every_byte_of_bool8_but_zero_is_true() {
    let rng = &mut Rng::seeded(4);
    let columns = [[1, 2, -1, 0], [1; 4]].map(|row| Column::of(rng, Type::I8, Layout::Flat, &ints(Type::I8, row)));
    let [lhs, rhs] =
        columns.each_ref().map(|column| Exported::new(rng, column, b"c").with_extension("arrow.bool8", ""));
    compares_as(&lhs, BSV_EQ, &rhs, &[true, true, true, false]);

    // SAFETY: the structs are alive.
    let without_storage = attempt(|error| unsafe {
        bsv_column_from_arrow(&*lhs.schema, &*lhs.array, &mut bsv_column::default(), ptr::null_mut(), error)
    });
    assert_eq!(without_storage, Ok(()));
}

#[test]
#[cfg(target_endian = "little")]
fn duckdbs_wide_integers_order_as_numbers() {
    let rng = &mut Rng::seeded(5);
    for (type_name, minus_one_is_less) in [("hugeint", true), ("uhugeint", false)] {
        for codes in [None, Some(Type::I32)] {
            let columns = [[1i128, -1, 256], [256, 0, 1]].map(|numbers| {
                let rows = numbers.map(|number| Value::Text(number.to_le_bytes().into()));
                Column::of(rng, Type::Bytes, Shape { layout: Layout::Flat, codes }, &rows)
            });
            let [lhs, rhs] = columns.each_ref().map(|column| Exported::new(rng, column, b"w:16"));
            let lhs = lhs.with_extension("arrow.opaque", &opaque(type_name, "DuckDB"));
            let rhs = rhs.with_extension(&format!("duckdb.{type_name}"), "");
            compares_as(&lhs, BSV_LT, &rhs, &[true, minus_one_is_less, false]);
        }
    }
}

#[test]
fn an_extension_type_is_taken_only_if_its_order_is_known() {
    let import = |format: &str, name: &str, metadata: &str| {
        let buffers = vec![ptr::null(); if format == "u" { 3 } else { 2 }];
        Exported::empty(format.as_bytes(), buffers).with_extension(name, metadata).import(None)
    };
    for (format, name) in [("w:16", "arrow.uuid"), ("u", "arrow.json"), ("u", "")] {
        assert_eq!(import(format, name, "").expect(name).column.r#type, BSV_TYPE_BYTES);
    }
    for (format, name, metadata, word) in [
        ("w:8", "arrow.opaque", opaque("time_tz", "DuckDB"), "time_tz"),
        ("w:16", "arrow.opaque", opaque("hugeint", "MonetDB"), "MonetDB"),
        ("w:8", "arrow.opaque", opaque("hugeint", "DuckDB"), "storage"),
        ("w:16", "arrow.opaque", "not JSON".into(), "order"),
        ("i", "arrow.bool8", String::new(), "storage"),
        ("l", "pandas.period", String::new(), "order"),
    ] {
        refused_naming(import(format, name, &metadata), BSV_ERROR_UNSUPPORTED, &[name, word]);
    }
}

#[test]
fn malformed_runs_are_refused() {
    let rng = &mut Rng::seeded(6);
    let ends = Column::of(rng, Type::I32, Layout::Flat, &ints(Type::I32, [2, 5]));
    let one = Column::of(rng, Type::I32, Layout::Flat, &ints(Type::I32, [2]));
    let null = Column::of(rng, Type::I32, Layout::Flat, &[Value::Bits(2), Value::Null]);
    let mut import = |children: &[(&Column, &str)]| {
        let children = children.iter().map(|(column, format)| Exported::new(rng, column, format.as_bytes())).collect();
        Exported::empty(b"+r", Vec::new()).with_children(children, 1, 4).import(None)
    };
    assert_eq!(import(&[(&ends, "i"), (&null, "i")]).expect("runs").column.layout, BSV_LAYOUT_RUN_ENDS);
    refused_naming(import(&[(&ends, "i")]), BSV_ERROR_ARGUMENT, &["n_children"]);
    refused_naming(import(&[(&ends, "I"), (&ends, "i")]), BSV_ERROR_TYPE, &["run ends"]);
    refused_naming(import(&[(&null, "i"), (&ends, "i")]), BSV_ERROR_ARGUMENT, &["nulls"]);
    refused_naming(import(&[(&ends, "i"), (&one, "i")]), BSV_ERROR_ARGUMENT, &["2 runs"]);
}
