//! The `arrow` feature on whole record batches.

use std::sync::Arc;

use arrow_array::types::Int8Type;
use arrow_array::*;
use arrow_buffer::BooleanBuffer;
use arrow_schema::{DataType, Field, Schema};
use bitsieve::api::{Column, Comparison, Error, ErrorKind, Evaluator, Expr, Filter};

fn extension_batch(name: &str, metadata: &str, arrays: [ArrayRef; 2]) -> RecordBatch {
    let keys = [("ARROW:extension:name", name), ("ARROW:extension:metadata", metadata)];
    let metadata = std::collections::HashMap::from(keys.map(|(key, value)| (key.to_owned(), value.to_owned())));
    let fields =
        ["a", "b"].map(|name| Field::new(name, arrays[0].data_type().clone(), true).with_metadata(metadata.clone()));
    RecordBatch::try_new(Arc::new(Schema::new(fields.to_vec())), arrays.into()).expect("equal lengths")
}

/// Tests the columns `a` and `b`.
fn run(batch: &RecordBatch, condition: fn(Expr, Expr) -> Expr) -> Result<Vec<Option<bool>>, Error> {
    let column = |name| Expr::arrow_column(batch.schema_ref(), name);
    let filter = Filter::new(&condition(column("a")?, column("b")?))?.three_valued();
    Ok(filter.run_arrow(batch, None)?.iter().collect())
}

#[test]
fn extension_types_are_read_by_their_meaning() {
    let bytes = [vec![Some(1), Some(2), Some(-1), Some(0), None], vec![Some(1); 5]];
    let flags = extension_batch("arrow.bool8", "", bytes.map(|bytes| Arc::new(Int8Array::from(bytes)) as _));
    assert_eq!(run(&flags, |a, b| a.eq(b)), Ok(vec![Some(true), Some(true), Some(true), Some(false), None]));

    let wide = |numbers: [i128; 3]| {
        let array = FixedSizeBinaryArray::try_from_iter(numbers.map(i128::to_le_bytes).into_iter());
        Arc::new(array.expect("equal widths")) as ArrayRef
    };
    let duckdb = |type_name| {
        let metadata = format!(r#"{{"type_name":"{type_name}","vendor_name":"DuckDB"}}"#);
        extension_batch("arrow.opaque", &metadata, [wide([9, 1, 0]), wide([9, 256, -1])]).slice(1, 2)
    };
    assert_eq!(run(&duckdb("hugeint"), |a, b| a.lt(b)), Ok(vec![Some(true), Some(false)]));

    let times = duckdb("time_tz");
    let as_bytes = Filter::new(&Expr::column(0, bitsieve::api::Type::Bytes).eq("")).expect("a comparison");
    let errors = [
        run(&times, |a, b| a.lt(b)).err(),
        as_bytes.run_arrow(&times, None).err(),
        Column::from_arrow_field(times.schema_ref().field(0), times.column(0)).err(),
    ];
    for error in errors.map(|error| error.expect("a refusal")) {
        assert!(error.kind() == ErrorKind::Unsupported && error.to_string().contains("time_tz"), "{error}");
    }
}

#[test]
fn an_integer_column_holds_whole_numbers_and_an_unused_one_anything() {
    let decimals = Decimal64Array::from(vec![150, 550]).with_precision_and_scale(10, 2).expect("a valid scale");
    let batch = RecordBatch::try_from_iter([
        ("unused", new_null_array(&DataType::Float16, 2)),
        ("a", Arc::new(decimals)),
        ("b", Arc::new(Int64Array::from(vec![5, 5]))),
    ]);
    let batch = batch.expect("equal lengths");
    assert_eq!(run(&batch, |a, b| a.gt(b)), Ok(vec![Some(false), Some(true)]));

    let absent = Filter::new(&Expr::column(3, bitsieve::api::Type::Any).is_null()).expect("a test for null");
    assert_eq!(absent.run_arrow(&batch, None).map_err(|error| error.kind()), Err(ErrorKind::Argument));
    assert_eq!(Expr::arrow_column(batch.schema_ref(), "c").err().map(|error| error.kind()), Some(ErrorKind::Argument));
}

#[test]
fn an_evaluator_sees_when_a_dictionary_changes() {
    let filter = Filter::new(&Expr::column(0, bitsieve::api::Type::Bytes).like("b%")).expect("a pattern");
    let mut evaluator = Evaluator::new(&filter).expect("memory");
    let selection = BooleanBuffer::from(vec![true, true, true, false]).slice(1, 3);
    // Each dictionary is dropped before the next is made, which could then have its address.
    for (entries, expected) in [(["a", "b"], [false, true, false]), (["b", "a"], [true, false, false])].repeat(3) {
        let array =
            DictionaryArray::<Int8Type>::new(vec![0, 1, 1].into(), Arc::new(StringArray::from(entries.to_vec())));
        let batch = RecordBatch::try_from_iter([("x", Arc::new(array) as ArrayRef)]).expect("one column");
        for _ in 0..2 {
            let answer = evaluator.run_arrow(&batch, Some((&selection).into()));
            assert_eq!(answer, Ok(BooleanArray::from(expected.to_vec())));
        }
    }
}

#[test]
fn a_column_is_found_by_its_name_in_each_batch() {
    let column = |name, number| (name, Arc::new(Int64Array::from(vec![number])) as ArrayRef);
    let batch = RecordBatch::try_from_iter([column("a", 1), column("b", 2)]).expect("equal lengths");
    let named = |name| Expr::arrow_column(batch.schema_ref(), name).expect("a column");
    let filter = Filter::new(&named("a").eq(1)).expect("a comparison");
    let mut evaluator = Evaluator::new(&filter).expect("memory");
    evaluator.attach(0, &Filter::new(&named("b").eq(2)).expect("a comparison")).expect("a free slot");

    let swapped = batch.project(&[1, 0]).expect("two columns");
    assert_eq!(filter.run_arrow(&swapped, None), Ok(vec![true].into()));
    assert_eq!(evaluator.run_arrow(&swapped, None), Ok(vec![true].into()));
    let lacking = filter.run_arrow(&batch.project(&[1]).expect("one column"), None).expect_err("a refusal");
    assert!(lacking.to_string().contains("no column \"a\""), "{lacking}");
}

#[test]
fn what_only_a_field_knows_is_never_guessed() {
    let levels: ArrayRef = Arc::new(DictionaryArray::<Int8Type>::from_iter(["low", "medium", "high"]));
    let field = Field::new("level", levels.data_type().clone(), false);
    let above_low = |column: Result<Column, Error>| {
        let mask = column?.compare(Comparison::Gt, &Column::constant("low", 3), None, None)?;
        Ok(mask.indices().collect::<Vec<_>>())
    };
    let kind = |result: Result<_, Error>| result.map_err(|error| error.kind());
    assert_eq!(kind(above_low(Column::from_arrow_field(&field, &levels))), Ok(vec![1]));
    let ordered = field.with_dict_is_ordered(true);
    assert_eq!(kind(above_low(Column::from_arrow_field(&ordered, &levels))), Err(ErrorKind::Unsupported));
    assert_eq!(kind(above_low(Column::from_arrow(&levels))), Err(ErrorKind::Unsupported));
    assert_eq!(Column::from_arrow(&Int8Array::from(vec![2])).expect_err("a refusal").kind(), ErrorKind::Unsupported);
}
