//! Sets at a join's scale: `bsv_set_of_columns`, `BSV_APPROXIMATE`, their memory and their pruning.

use std::ptr;
use std::rc::Rc;

use bitsieve::*;

use crate::cases::{ints, random_typed, scaled};
use crate::membership::{probes, spaced};
use crate::stack::on_small_stack;
use crate::support::abi::{Handle, Outcome, Tail, blank_column, refused_naming};
use crate::support::allocator::{Limit, metered};
use crate::support::backend::on_each_backend;
use crate::support::call::{Answer, Call};
use crate::support::column::{Column, Layout, Shape};
use crate::support::generate::edges;
use crate::support::oracle::ORDERS;
use crate::support::predicate::{Predicate, Set};
use crate::support::rng::Rng;
use crate::support::scenario::prune::{Statistics, measure};
use crate::support::tree::{Builder, explain};
use crate::support::value::{Truth, Type, Value};

/// More members than a set keeps in order.
const MANY: usize = 5000;

fn set_of(columns: &[bsv_column], flags: u32) -> Outcome<Handle<bsv_set>> {
    // SAFETY: the caller's columns are alive.
    Handle::new(bsv_set_free, |out, error| unsafe {
        bsv_set_of_columns(columns.as_ptr(), columns.len(), flags, out, error)
    })
}

fn flat(ty: Type, values: &[Value]) -> Column {
    let layout = if ty == Type::Bytes { Layout::Offsets32 } else { Layout::Flat };
    Column::of(&mut Rng::seeded(0), ty, layout, values)
}

fn look_up(rng: &mut Rng, set: &Handle<bsv_set>, values: &Column, call: &Call) -> Outcome<Answer> {
    // SAFETY: the set and the column are alive.
    call.run(rng, None, |Tail { flags, selection, out, error }| unsafe {
        bsv_in(&values.raw, set.raw, flags, selection, out, error)
    })
}

/// `column 0 IN set`.
fn filter_of(set: &Handle<bsv_set>, ty: Type) -> Handle<bsv_filter> {
    let builder = Builder::default();
    // SAFETY: the builder and the set are alive.
    builder.compile(unsafe { bsv_node_in(builder.raw, builder.column(0, ty), set.raw, 0) }).expect("a filter")
}

fn run_filter(rng: &mut Rng, filter: &Handle<bsv_filter>, values: &Column, call: &Call) -> Answer {
    // SAFETY: the filter and the column are alive.
    let outcome = call.run(rng, None, |Tail { flags, selection, out, error }| unsafe {
        bsv_filter_run(filter.raw, &values.raw, 1, call.rows(), flags, selection, out, error)
    });
    outcome.expect("a good batch")
}

fn oracle(ty: Type, members: &[Value], order: u32, rows: &[Value]) -> Vec<Truth> {
    Predicate::In(Rc::new(Set::new(ty, members.to_vec(), order))).truths(ty, &[rows])
}

/// Keys that call for a range, a bitmap or a table, perhaps with repeats, extremes and nulls.
fn draw_keys(rng: &mut Rng, ty: Type) -> Vec<Value> {
    let count = rng.pick(&[1, 20, 4096, 4097, MANY, 20_000]);
    let distinct = rng.pick(&[count, count, count, 3, 100, count / 2 + 1]).min(count);
    let mut keys: Vec<_> = match ty {
        Type::Bool => (0..distinct).map(|index| Value::Bits(index as u128 % 2)).collect(),
        Type::Bytes => {
            let [head, tail] = [0; 2].map(|_| "x".repeat(rng.pick(&[0, 0, 3, 12, 300])));
            (0..distinct).map(|index| Value::text(format!("{head}{}{tail}", 7 * index))).collect()
        }
        _ => {
            let stride = rng.pick(&[1, 2, 10, 150, 1000, 1 << 32, 1 << 64, u128::MAX / 77_777]);
            let span = stride.wrapping_mul(distinct as u128 - 1);
            let first = rng.pick(&edges(ty)).bits().expect("a number").wrapping_sub(rng.pick(&[0, span, span / 2]));
            spaced(rng, ty, first, stride, distinct)
        }
    };
    keys = keys.into_iter().cycle().take(count).collect();
    if ty != Type::Bytes && rng.one_in(4) {
        keys.extend(edges(ty).into_iter().filter(|_| rng.one_in(2)));
    }
    if rng.one_in(5) {
        keys.extend(vec![Value::Null; rng.pick(&[1, 700])]);
    }
    rng.fork().shuffle(&mut keys);
    keys
}

/// The keys as a few batches, each in a shape of its own, which may change them.
fn draw_batches(rng: &mut Rng, ty: Type, mut keys: &[Value]) -> Vec<Column> {
    let mut batches = Vec::new();
    for later in (0..rng.between(1, 4)).rev() {
        let rows = if later == 0 { keys.len() } else { rng.below(keys.len() + 1) };
        let shape = if rng.one_in(2) { Shape::draw(rng, ty) } else { Layout::general(rng, ty).into() };
        batches.push(Column::of(rng, ty, shape, &keys[..rows]));
        keys = &keys[rows..];
    }
    batches
}

fn check_random_join(rng: &mut Rng, ty: Type) {
    let keys = draw_keys(rng, ty);
    let batches = draw_batches(rng, ty, &keys);
    let members: Vec<_> = batches.iter().flat_map(|batch| batch.values.iter().cloned()).collect();
    let descriptors: Vec<_> = batches.iter().map(|batch| batch.raw).collect();

    let (order, approximate, rows) = (rng.pick(&ORDERS), rng.flag(BSV_APPROXIMATE), rng.pick(&[70, 600, 5000]));
    let mut call = Call::draw(rng, rows);
    if approximate != 0 {
        call = Call { flags: call.flags & !BSV_NEGATE, three_valued: true, ..call };
    }
    let pool = if rng.one_in(4) { keys.clone() } else { probes(rng, ty, &keys, rows).values };
    let bulk = &mut rng.fork();
    let shape = if rng.one_in(3) { Shape::draw(rng, ty) } else { Layout::general(rng, ty).into() };
    let values = Column::new(rng, ty, shape, (0..rows).map(|_| bulk.pick(&pool)).collect(), &call.live);
    let exact = oracle(ty, &members, order, &values.values);

    on_each_backend(|backend| {
        let set = set_of(&descriptors, order | approximate).expect("a set");
        let filter = filter_of(&set, ty);
        for answer in
            [look_up(bulk, &set, &values, &call).expect("a good call"), run_filter(bulk, &filter, &values, &call)]
        {
            let may_pass = |row: usize| approximate != 0 && !values.values[row].is_null();
            let truth = |row| if may_pass(row) && answer.truth(row) == Some(true) { Some(true) } else { exact[row] };
            if let Some((row, fault)) = call.first_wrong(&answer, &Vec::from_iter((0..rows).map(truth))) {
                let value = values.values.get(row);
                panic!("{backend}: {fault}, for {value:?}\n{}{call:?}\n{values:?}\n{batches:#?}", explain(&filter));
            }
        }
    });
}

#[test]
fn random_batches_of_keys() {
    let types = [&Type::ALL[..], &[Type::Bytes, Type::Bytes, Type::I32, Type::I64, Type::I64]].concat();
    random_typed(250, &types, check_random_join);
}

#[test]
fn building_and_probing_fit_a_small_stack() {
    on_small_stack(|| random_typed(20, &[Type::Bytes, Type::I128, Type::F64], check_random_join));
}

#[test]
fn an_approximate_set_passes_at_most_one_other_value_in_a_hundred() {
    const OTHERS: usize = 40_000;
    let rng = &mut Rng::seeded(1);
    let key = |ty: Type, number: usize| match ty {
        Type::Bytes => Value::text(format!("customer#{number:09}")),
        _ => ty.of_int(number as i128 * 1000),
    };
    for ty in [Type::I32, Type::U64, Type::I128, Type::F64, Type::Bytes] {
        let others = flat(ty, &Vec::from_iter((0..OTHERS).map(|index| key(ty, 2 * index + 1))));
        for count in [30, 1700, OTHERS] {
            let members = flat(ty, &Vec::from_iter((0..count).map(|index| key(ty, 2 * index))));
            on_each_backend(|backend| {
                let set = set_of(&[members.raw], BSV_APPROXIMATE | BSV_FLOAT_SQL).expect("a set");
                let mut passed = |values: &Column| {
                    let rows = values.values.len();
                    let answer = look_up(rng, &set, values, &Call::plain(rows)).expect("a good call");
                    (0..rows).filter(|&row| answer.truth(row) == Some(true)).count()
                };
                assert_eq!(passed(&members), count, "{backend}, {count} of {ty:?}");
                assert!(passed(&others) <= OTHERS / 100, "{backend}, {count} of {ty:?}: {} pass", passed(&others));
            });
        }
    }
}

#[test]
fn a_column_of_another_width_is_probed_with_no_second_copy() {
    let rng = &mut Rng::seeded(2);
    for (key_type, row_type) in [(Type::I64, Type::I32), (Type::I32, Type::I64), (Type::I64, Type::U16)] {
        for stride in [3, 1001] {
            let keys: Vec<i128> = (-2500..2500).map(|index| index * stride).collect();
            let set = set_of(&[flat(key_type, &ints(key_type, keys.clone())).raw], 0).expect("a set");
            let (filter, usage) = metered(Limit::None, || filter_of(&set, row_type));
            assert!(usage.peak < 2 * MANY as isize, "{usage:?}");

            // Beyond 32 bits, some rows differ from a key only in bits that the key's type lacks.
            let numbers = (-3000..3000).flat_map(|index| [index * stride, index * 2, (1 << 32) + index * stride]);
            let values = flat(row_type, &Vec::from_iter(numbers.map(|number| row_type.wrap(number as u128))));
            let number = |bits| if row_type.is_signed() { row_type.signed(bits) } else { bits as i128 };
            let is_key = |value: &Value| value.bits().map(|bits| keys.binary_search(&number(bits)).is_ok());
            let truths: Vec<_> = values.values.iter().map(is_key).collect();
            on_each_backend(|backend| {
                let call = Call::draw(rng, truths.len());
                let answer = run_filter(rng, &filter, &values, &call);
                assert_eq!(call.first_wrong(&answer, &truths), None, "{backend}: {row_type:?} in {key_type:?}");
            });
        }
    }
}

#[test]
fn memory_follows_the_distinct_keys() {
    let count = scaled(200_000).max(50_000);
    let rng = &mut Rng::seeded(3);
    let sparse = flat(Type::I64, &spaced(rng, Type::I64, 0, 1 << 40, count));
    let dense = flat(Type::I64, &spaced(rng, Type::I64, 0, 10, count));
    for (keys, flags, most_bytes_per_key) in [(&sparse, 0, 24.0), (&sparse, BSV_APPROXIMATE, 2.5), (&dense, 0, 1.3)] {
        let (_set, once) = metered(Limit::None, || set_of(&[keys.raw], flags).expect("a set"));
        assert!(once.peak as f64 <= most_bytes_per_key * count as f64, "{once:?} for {count} keys");
        let (_set, repeated) = metered(Limit::None, || set_of(&[keys.raw; 5], flags).expect("a set"));
        assert!(repeated.peak < once.peak * 5 / 4, "{once:?}, and with repeats {repeated:?}");
    }
}

fn prune(set: &Handle<bsv_set>, ty: Type, zones: &[Vec<Value>]) -> Vec<Truth> {
    let facts = zones.iter().map(|values| measure(ty, values)).collect();
    let statistics = Statistics::new(&mut Rng::seeded(4), &[(ty, facts)]);
    let answer = statistics.prune(&filter_of(set, ty), &Call::plain(zones.len())).expect("good statistics");
    (0..zones.len()).map(|zone| answer.truth(zone)).collect()
}

#[test]
fn a_large_set_prunes_by_its_range_and_an_approximate_one_never_says_true() {
    let zones =
        [[0, 9_999], [0, 10_000], [10_000, 10_000], [20_000, 30_000], [5_009_000, 6_000_000], [5_009_001, 6_000_000]];
    let types = [(Type::I64, Type::I64), (Type::I64, Type::I32), (Type::F64, Type::F64), (Type::Bytes, Type::Bytes)];
    for (key_type, zone_type) in types {
        let value =
            |ty: Type, number| if ty == Type::Bytes { Value::text(format!("{number:08}")) } else { ty.of_int(number) };
        let zones = zones.map(|bounds| bounds.map(|bound| value(zone_type, bound)).to_vec());
        let keys = flat(key_type, &Vec::from_iter((10..5010).rev().map(|index| value(key_type, 1000 * index))));
        for (flags, of_one_member) in [(0, Some(true)), (BSV_APPROXIMATE, None)] {
            let set = set_of(&[keys.raw], flags | BSV_FLOAT_SQL).expect("a set");
            let expected = [Some(false), None, of_one_member, None, None, Some(false)];
            assert_eq!(prune(&set, zone_type, &zones), expected, "{zone_type:?} in {key_type:?}");
        }
    }
    let few = set_of(&[flat(Type::I32, &ints(Type::I32, [5, 9])).raw], BSV_APPROXIMATE).expect("a set");
    assert_eq!(prune(&few, Type::I32, &[ints(Type::I32, [5]), ints(Type::I32, [6, 8])]), [None, Some(false)]);
}

#[test]
fn a_nan_among_many_keys_keeps_the_zones_that_have_one() {
    let ty = Type::F64;
    let zones = [vec![ty.of_float(-5.0), ty.of_float(f64::NAN)], vec![ty.of_float(-5.0)]];
    for order in [BSV_FLOAT_SQL, BSV_FLOAT_TOTAL] {
        for (extra, expected) in [(f64::NAN, None), (0.5, Some(false))] {
            let keys = [ints(ty, 0..MANY as i128), vec![ty.of_float(extra)]].concat();
            let set = set_of(&[flat(ty, &keys).raw], order).expect("a set");
            assert_eq!(prune(&set, ty, &zones), [expected, Some(false)], "{extra} in the order {order:#x}");
        }
    }
}

#[test]
fn no_columns_are_an_empty_list_of_any_type() {
    // SAFETY: a count of 0 reads no descriptor.
    let set = Handle::new(bsv_set_free, |out, error| unsafe { bsv_set_of_columns(ptr::null(), 0, 0, out, error) });
    let set = set.expect("a set");
    for values in [flat(Type::I16, &[Value::Bits(0), Value::Null]), flat(Type::Bytes, &[Value::text(""), Value::Null])]
    {
        let answer = look_up(&mut Rng::seeded(5), &set, &values, &Call::plain(2)).expect("a good call");
        assert_eq!([answer.truth(0), answer.truth(1)], [Some(false); 2]);
    }
}

#[test]
fn bad_arguments() {
    let [narrow, wide] = [Type::I32, Type::I64].map(|ty| flat(ty, &ints(ty, [1, 2])));
    refused_naming(set_of(&[narrow.raw, wide.raw], 0), BSV_ERROR_TYPE, &["column 1", "I32", "I64"]);
    let dates = bsv_column { unit: BSV_UNIT_DATE, ..narrow.raw };
    refused_naming(set_of(&[narrow.raw, narrow.raw, dates], 0), BSV_ERROR_TYPE, &["column 2", "date"]);
    refused_naming(set_of(&[narrow.raw, blank_column(77)], 0), BSV_ERROR_ARGUMENT, &["column 1", "type"]);
    refused_naming(set_of(&[narrow.raw], BSV_OPTIONAL), BSV_ERROR_ARGUMENT, &["flags"]);
    // SAFETY: NULL is refused before it is read.
    let missing = Handle::new(bsv_set_free, |out, error| unsafe { bsv_set_of_columns(ptr::null(), 2, 0, out, error) });
    refused_naming(missing, BSV_ERROR_ARGUMENT, &["members", "NULL"]);

    let approximate = set_of(&[narrow.raw], BSV_APPROXIMATE).expect("a set");
    let negated = look_up(&mut Rng::seeded(6), &approximate, &narrow, &Call { flags: BSV_NEGATE, ..Call::plain(2) });
    refused_naming(negated, BSV_ERROR_ARGUMENT, &["approximate", "negated"]);
}

#[test]
fn too_many_members_are_refused_before_any_is_read() {
    let bytes = vec![0u8; 1 << 20];
    let batch = bsv_column { length: bytes.len(), values: bytes.as_ptr().cast(), ..blank_column(BSV_TYPE_U8) };
    let batches = vec![batch; BSV_MAX_SET_MEMBERS / bytes.len() + 1];
    refused_naming(set_of(&batches, 0), BSV_ERROR_LIMIT, &["BSV_MAX_SET_MEMBERS"]);
}

#[test]
fn a_bad_code_is_reported_with_its_column_and_row() {
    let entries = flat(Type::I64, &ints(Type::I64, [10, 20]));
    let mut codes = vec![1i32; MANY];
    codes[4321] = 2;
    let coded = bsv_column {
        length: codes.len(),
        values: codes.as_ptr().cast(),
        dictionary: &entries.raw,
        ..blank_column(BSV_TYPE_I32)
    };
    let failure = set_of(&[entries.raw, coded], 0).err().expect("a failure");
    assert_eq!((failure.status, failure.row), (BSV_ERROR_DATA, Some(4321)), "{failure:?}");
    assert!(failure.message.contains("column 1"), "{failure:?}");
}
