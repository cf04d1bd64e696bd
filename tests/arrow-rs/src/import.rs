//! Every flat type imports without a copy, sliced or not, and compares as it does in arrow-rs.

use std::sync::Arc;

use arrow_array::types::*;
use arrow_array::*;
use arrow_buffer::{ArrowNativeType, Buffer, NullBuffer};
use arrow_data::ArrayData;
use arrow_ord::cmp;
use arrow_schema::{ArrowError, DataType, Field, IntervalUnit, TimeUnit, UnionFields, UnionMode};
use bitsieve::api::{Column, Comparison, ErrorKind, Expr, Filter, FloatOrder, Resolution, Unit};
use bitsieve::*;

use crate::bridge::{Export, agree};
use crate::support::abi::{Tail, refused, refused_naming};
use crate::support::generate::Pool;
use crate::support::rng::Rng;
use crate::support::value::{Type, Value, native_bytes};

const ROWS: usize = 300;

/// Each flat type of Arrow, with the type and unit that it imports as.
fn flat_types() -> Vec<(DataType, Type, u32)> {
    use DataType::*;
    use TimeUnit::*;
    let mut types = vec![
        (Boolean, Type::Bool, 0),
        (Int8, Type::I8, BSV_UNIT_DECIMAL),
        (Int16, Type::I16, BSV_UNIT_DECIMAL),
        (Int32, Type::I32, BSV_UNIT_DECIMAL),
        (Int64, Type::I64, BSV_UNIT_DECIMAL),
        (UInt8, Type::U8, BSV_UNIT_DECIMAL),
        (UInt16, Type::U16, BSV_UNIT_DECIMAL),
        (UInt32, Type::U32, BSV_UNIT_DECIMAL),
        (UInt64, Type::U64, BSV_UNIT_DECIMAL),
        (Float32, Type::F32, 0),
        (Float64, Type::F64, 0),
        (Decimal32(9, 2), Type::I32, BSV_UNIT_DECIMAL | 2),
        (Decimal64(18, -1), Type::I64, BSV_UNIT_DECIMAL | 0xFFFF),
        (Decimal128(38, 10), Type::I128, BSV_UNIT_DECIMAL | 10),
        (Date32, Type::I32, BSV_UNIT_DATE),
        (Date64, Type::I64, BSV_UNIT_DATE | 3),
        (Time32(Second), Type::I32, BSV_UNIT_TIME),
        (Time32(Millisecond), Type::I32, BSV_UNIT_TIME | 3),
        (Time64(Microsecond), Type::I64, BSV_UNIT_TIME | 6),
        (Time64(Nanosecond), Type::I64, BSV_UNIT_TIME | 9),
    ];
    for (unit, digits) in [(Second, 0), (Millisecond, 3), (Microsecond, 6), (Nanosecond, 9)] {
        types.push((Timestamp(unit, None), Type::I64, BSV_UNIT_TIMESTAMP | digits));
        types.push((Timestamp(unit, Some("+01:00".into())), Type::I64, BSV_UNIT_TIMESTAMP_ZONED | digits));
        types.push((Duration(unit), Type::I64, BSV_UNIT_DURATION | digits));
    }
    let strings = [Binary, LargeBinary, BinaryView, Utf8, LargeUtf8, Utf8View, FixedSizeBinary(0), FixedSizeBinary(5)];
    types.extend(strings.map(|data_type| (data_type, Type::Bytes, 0)));
    types
}

/// `values` as an array of `data_type`.
pub fn array(data_type: &DataType, ty: Type, values: &[Value]) -> ArrayRef {
    let bytes = values.iter().map(Value::bytes);
    let texts = bytes.clone().map(|bytes| bytes.map(String::from_utf8_lossy));
    let mut raw = Vec::new();
    match *data_type {
        DataType::Boolean => return Arc::new(values.iter().map(Value::truth).collect::<BooleanArray>()),
        DataType::Binary => return Arc::new(bytes.collect::<BinaryArray>()),
        DataType::LargeBinary => return Arc::new(bytes.collect::<LargeBinaryArray>()),
        DataType::BinaryView => return Arc::new(bytes.collect::<BinaryViewArray>()),
        DataType::Utf8 => return Arc::new(texts.collect::<StringArray>()),
        DataType::LargeUtf8 => return Arc::new(texts.collect::<LargeStringArray>()),
        DataType::Utf8View => {
            // Small blocks give many buffers.
            let mut builder = builder::StringViewBuilder::new().with_fixed_block_size(256);
            builder.extend(texts);
            return Arc::new(builder.finish());
        }
        DataType::FixedSizeBinary(width) => {
            raw.extend(bytes.flat_map(|bytes| bytes.unwrap_or(b"").iter().chain(&[0; 8]).take(width as usize)));
        }
        _ => raw.extend(values.iter().flat_map(|value| native_bytes(value.bits().unwrap_or(0), ty.size()))),
    }
    let nulls = NullBuffer::from_iter(values.iter().map(|value| !value.is_null()));
    let data = ArrayData::builder(data_type.clone()).len(values.len()).nulls(Some(nulls));
    make_array(data.add_buffer(Buffer::from_slice_ref(raw)).build().expect("a valid array"))
}

/// Random codes of type `K`, some of them null, into `entries`.
fn encode<K: ArrowDictionaryKeyType>(rng: &mut Rng, entries: ArrayRef) -> ArrayRef {
    let codes: Vec<_> = (0..ROWS).map(|_| Value::Bits(rng.below(100) as u128)).collect();
    let codes = crate::support::generate::with_nulls(rng, codes);
    let (_, ty, _) = flat_types().into_iter().find(|known| known.0 == K::DATA_TYPE).expect("an integer type");
    Arc::new(DictionaryArray::<K>::new(array(&K::DATA_TYPE, ty, &codes).to_data().into(), entries))
}

/// Runs of random lengths, with ends of type `R`, over `values`.
fn in_runs<R: RunEndIndexType>(rng: &mut Rng, values: ArrayRef) -> ArrayRef {
    let mut ends: Vec<_> = (1..values.len()).map(|run| 3 * run - rng.below(3)).collect();
    ends.push(ROWS);
    let ends = PrimitiveArray::<R>::from_iter_values(ends.into_iter().map(R::Native::usize_as));
    Arc::new(RunArray::try_new(&ends, &values).expect("ascending ends"))
}

/// Two arrays of `data_type`: plain, or each in a dictionary or in runs.
fn pair(rng: &mut Rng, data_type: &DataType, ty: Type, encoded: bool) -> [ArrayRef; 2] {
    let pool = Pool::draw(rng, ty);
    [0, 1].map(|_| {
        let plain = array(data_type, ty, &pool.rows(rng, ROWS));
        let encode = rng.pick(&[
            encode::<Int8Type>,
            encode::<Int16Type>,
            encode::<Int32Type>,
            encode::<Int64Type>,
            encode::<UInt8Type>,
            encode::<UInt16Type>,
            encode::<UInt32Type>,
            encode::<UInt64Type>,
            in_runs::<Int16Type>,
            in_runs::<Int32Type>,
            in_runs::<Int64Type>,
        ]);
        if encoded { encode(rng, plain.slice(7, 100)) } else { plain }
    })
}

fn compare(rng: &mut Rng, lhs: &ArrayRef, rhs: &ArrayRef, columns: [&bsv_column; 2]) {
    // arrow-rs panics on an empty slice of a run-end encoded array.
    let by_arrow = |kernel: fn(&dyn Datum, &dyn Datum) -> Result<BooleanArray, ArrowError>| {
        if lhs.is_empty() { Ok(BooleanArray::new_null(0)) } else { kernel(lhs, rhs) }
    };
    let answers = [
        (BSV_EQ, Comparison::Eq, by_arrow(cmp::eq)),
        (BSV_LT, Comparison::Lt, by_arrow(cmp::lt)),
        (BSV_DISTINCT, Comparison::Distinct, by_arrow(cmp::distinct)),
    ];
    let field = |array: &ArrayRef| Field::new("", array.data_type().clone(), true);
    let [a, b] = [lhs, rhs].map(|array| Column::from_arrow_field(&field(array), array).expect("a flat type"));
    for (op, comparison, expected) in answers {
        let case = format!("op {op:#x} on {}", lhs.data_type());
        let expected = expected.expect(&case);
        let mask = a.compare(comparison, &b, Some(FloatOrder::Total), None).expect(&case);
        assert_eq!(BooleanArray::from(mask), expected, "{case}");
        // SAFETY: the caller holds the arrays.
        agree(rng, &case, &expected, |Tail { flags, selection, out, error }| unsafe {
            bsv_compare(columns[0], op, columns[1], flags | BSV_FLOAT_TOTAL, selection, out, error)
        });
    }
}

#[test]
fn every_flat_type_sliced_or_not() {
    let rng = &mut Rng::seeded(1);
    for (data_type, ty, unit) in flat_types() {
        for (starts, rows) in [([0, 0], ROWS), ([3, 70], 201), ([64, 9], 1), ([ROWS, 5], 0)] {
            for encoded in [false, true] {
                let whole = pair(rng, &data_type, ty, encoded);
                let [lhs, rhs] = [0, 1].map(|side| whole[side].slice(starts[side], rows));
                let exports = [Export::of_data(&whole[0].to_data().slice(starts[0], rows)), Export::new(&rhs)];
                let [a, b] = exports.each_ref().map(|export| export.import(None).expect("a flat type"));
                assert_eq!(
                    (a.values().r#type, a.values().unit, a.column.length),
                    (ty.code(), unit, rows),
                    "{data_type}"
                );
                let data = whole[0].to_data();
                let has_runs = matches!(data.data_type(), DataType::RunEndEncoded(..));
                let own = if has_runs { &data.child_data()[0] } else { &data }.buffers()[0].as_ptr();
                assert!(
                    a.column.values == own.cast() || data_type == DataType::FixedSizeBinary(0),
                    "a copy of {data_type}"
                );
                compare(rng, &lhs, &rhs, [&a.column, &b.column]);
            }
        }
    }
}

#[test]
fn the_feature_gives_each_type_its_unit() {
    for (data_type, ty, unit) in flat_types().into_iter().filter(|known| known.2 != 0) {
        let parameter = unit as u16;
        let resolution =
            [Resolution::Seconds, Resolution::Milliseconds, Resolution::Microseconds, Resolution::Nanoseconds]
                [usize::from(parameter) / 3 % 4];
        let unit = match unit - u32::from(parameter) {
            BSV_UNIT_DECIMAL => Unit::Decimal(parameter as i16),
            BSV_UNIT_DATE if parameter == 0 => Unit::Date,
            BSV_UNIT_DATE => Unit::DateMilliseconds,
            BSV_UNIT_TIME => Unit::Time(resolution),
            BSV_UNIT_TIMESTAMP => Unit::Timestamp(resolution),
            BSV_UNIT_TIMESTAMP_ZONED => Unit::ZonedTimestamp(resolution),
            _ => Unit::Duration(resolution),
        };
        let seven = array(&data_type, ty, &[Value::Bits(7)]);
        let batch = RecordBatch::try_from_iter([("x", seven)]).expect("one column");
        let x = Expr::arrow_column(batch.schema_ref(), "x").expect("a flat type");
        let answer = Filter::new(&x.eq(Expr::unit_literal(7, unit))).and_then(|filter| filter.run_arrow(&batch, None));
        assert_eq!(answer, Ok(BooleanArray::from(vec![true])), "{data_type}");
    }
}

#[test]
fn children_of_a_sliced_struct() {
    let rng = &mut Rng::seeded(2);
    for (data_type, ty, _) in flat_types() {
        let encoded = rng.one_in(3);
        let [lhs, rhs] = pair(rng, &data_type, ty, encoded).map(|array| array.slice(rng.below(20), 250));
        let batch = StructArray::try_from(vec![("lhs", lhs.clone()), ("rhs", rhs.clone())]).expect("equal lengths");
        // arrow-rs moves a slice into the children, and Arrow C++ leaves it in the parent.
        let in_parent = batch.to_data().into_builder().offset(11).len(150).build().expect("a slice in bounds");
        for export in [Export::new(&batch.slice(11, 150)), Export::of_data(&in_parent)] {
            let [a, b] = [0, 1].map(|index| export.import(Some(index)).expect("a flat child"));
            compare(rng, &lhs.slice(11, 150), &rhs.slice(11, 150), [&a.column, &b.column]);
        }
    }
}

#[test]
fn the_null_type_goes_with_any_other() {
    let exports = [Export::new(&NullArray::new(90).slice(5, 70)), Export::new(&Int32Array::from(vec![1; 70]))];
    let [nulls, numbers] = exports.each_ref().map(|export| export.import(None).expect("a flat type"));
    assert_eq!(nulls.column.r#type, BSV_TYPE_NULL);
    // SAFETY: the arrays are alive.
    agree(&mut Rng::seeded(3), "null", &BooleanArray::new_null(70), |Tail { flags, selection, out, error }| unsafe {
        bsv_compare(&nulls.column, BSV_EQ, &numbers.column, flags, selection, out, error)
    });
}

#[test]
fn what_has_no_counterpart_is_refused_by_name() {
    use DataType::*;
    let item = Arc::new(Field::new("item", Int32, true));
    let members = UnionFields::try_new([0], [item.clone()]).expect("one member");
    let types = [
        (Float16, "\"e\""),
        (Decimal256(50, 2), "d:50,2,256"),
        (Interval(IntervalUnit::YearMonth), "tiM"),
        (Interval(IntervalUnit::DayTime), "tiD"),
        (Interval(IntervalUnit::MonthDayNano), "tin"),
        (List(item.clone()), "+l"),
        (LargeList(item.clone()), "+L"),
        (ListView(item.clone()), "+vl"),
        (FixedSizeList(item.clone(), 2), "+w:2"),
        (Struct([item.clone()].into()), "+s"),
        (Union(members, UnionMode::Sparse), "+us"),
        (Dictionary(Box::new(Int32), Box::new(List(item.clone()))), "+l"),
    ];
    for (data_type, format) in types {
        let array = new_null_array(&data_type, 3);
        refused_naming(Export::new(&array).import(None), BSV_ERROR_UNSUPPORTED, &[format]);
        let error = Column::from_arrow(&array).expect_err(format);
        assert!(
            error.kind() == ErrorKind::Unsupported && error.to_string().contains(&data_type.to_string()),
            "{error}"
        );
    }
    refused(Export::new(&new_null_array(&Struct([item].into()), 3)).import(Some(0)), BSV_ERROR_UNSUPPORTED);
}
