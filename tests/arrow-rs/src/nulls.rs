//! A column of `BSV_TYPE_ANY` is null where arrow-rs says that it is, whatever its type.

use std::sync::Arc;

use arrow_array::types::{Int8Type, Int32Type};
use arrow_array::*;
use arrow_buffer::NullBuffer;
use arrow_schema::{DataType, Field, IntervalUnit, UnionFields};
use bitsieve::api::{Expr, Filter, Type};
use bitsieve::*;

use crate::bridge::{Export, agree};
use crate::support::abi::{Handle, Tail, refused};
use crate::support::call::Call;
use crate::support::rng::Rng;

const ROWS: usize = 200;

fn is_null_in_c() -> Handle<bsv_filter> {
    let builder = bsv_builder_new();
    // SAFETY: the builder is live until it is freed, once.
    unsafe {
        let root = bsv_node_is(builder, bsv_node_column(builder, 0, BSV_TYPE_ANY), BSV_IS_NULL, 0);
        let filter = Handle::new(bsv_filter_free, |out, error| bsv_filter_new(builder, root, out, error));
        bsv_builder_free(builder);
        filter.expect("a test for null")
    }
}

/// Checks the Rust API on a slice of `array`, and gives that slice as an export with its nulls.
fn check_in_rust(array: &ArrayRef) -> (Export, BooleanArray) {
    let rows = array.slice(5, ROWS - 20);
    let nulls = rows.logical_nulls().unwrap_or(NullBuffer::new_valid(rows.len()));
    let expected = BooleanArray::new(!nulls.inner(), None);
    let batch = RecordBatch::try_from_iter([("x", rows)]).expect("one column");
    let filter = Filter::new(&Expr::column(0, Type::Any).is_null()).expect("a test for null");
    assert_eq!(filter.run_arrow(&batch, None).as_ref(), Ok(&expected), "{}", array.data_type());
    (Export::new(&StructArray::from(batch)), expected)
}

fn with_random_nulls(rng: &mut Rng, data_type: &DataType) -> ArrayRef {
    let nulls = NullBuffer::from_iter((0..ROWS).map(|_| rng.one_in(2)));
    let data = new_null_array(data_type, ROWS).to_data().into_builder().nulls(Some(nulls));
    make_array(data.build().expect("a valid array"))
}

fn union_of(member: ArrayRef) -> ArrayRef {
    let fields =
        UnionFields::try_new([0], [Field::new("member", member.data_type().clone(), true)]).expect("one member");
    Arc::new(UnionArray::try_new(fields, vec![0; ROWS].into(), None, vec![member]).expect("a sparse union"))
}

fn dictionary_of(entries: ArrayRef) -> ArrayRef {
    let codes = (0..ROWS).map(|row| (row % 7 != 0).then_some((row * 5 % 100) as i8));
    Arc::new(DictionaryArray::<Int8Type>::new(codes.collect(), entries))
}

fn runs_of(values: &ArrayRef) -> ArrayRef {
    let ends = Int32Array::from_iter_values((1..=ROWS as i32).map(|run| 3 * run));
    Arc::new(RunArray::<Int32Type>::try_new(&ends, values).expect("ascending ends"))
}

#[test]
fn every_type_plain_in_a_dictionary_and_in_runs() {
    use DataType::*;
    let rng = &mut Rng::seeded(1);
    let item = Arc::new(Field::new("item", Int32, true));
    let pair = Struct(vec![Field::new("key", Utf8, false), Field::new("value", Int32, true)].into());
    let types = [
        Utf8View,
        Float16,
        Decimal256(50, 2),
        Interval(IntervalUnit::MonthDayNano),
        List(item.clone()),
        LargeList(item.clone()),
        ListView(item.clone()),
        FixedSizeList(item.clone(), 2),
        Struct([item].into()),
        Map(Arc::new(Field::new("entries", pair, false)), false),
    ];
    let mut plain: Vec<_> = types.iter().map(|data_type| with_random_nulls(rng, data_type)).collect();
    let no_nulls: ArrayRef = Arc::new(Int32Array::from(vec![1; ROWS]));
    plain.extend([new_null_array(&Null, ROWS), union_of(no_nulls.clone())]);
    let mut arrays: Vec<_> = plain.iter().flat_map(|it| [it.clone(), dictionary_of(it.clone()), runs_of(it)]).collect();
    arrays.push(runs_of(&dictionary_of(no_nulls)));

    let filter = is_null_in_c();
    for array in arrays {
        let (export, expected) = check_in_rust(&array);
        // SAFETY: the filter and the export are alive.
        agree(rng, &array.data_type().to_string(), &expected, |Tail { flags, selection, out, error }| unsafe {
            bsv_filter_run_arrow(filter.raw, export.schema(), export.array(), flags, selection, out, error)
        });
    }
}

#[test]
fn nulls_that_need_a_second_look_up_are_refused_in_c() {
    let rng = &mut Rng::seeded(2);
    let numbers = with_random_nulls(rng, &DataType::Int32);
    let filter = is_null_in_c();
    for array in [union_of(numbers.clone()), runs_of(&dictionary_of(numbers))] {
        let (export, expected) = check_in_rust(&array);
        // SAFETY: the filter and the export are alive.
        let outcome = Call::plain(expected.len()).run(rng, None, |Tail { flags, selection, out, error }| unsafe {
            bsv_filter_run_arrow(filter.raw, export.schema(), export.array(), flags, selection, out, error)
        });
        refused(outcome, BSV_ERROR_UNSUPPORTED);
    }
}
