//! Zones of random rows, with loose and missing statistics.

use bitsieve::*;

use super::filter::draw;
use crate::support::abi::{Handle, Outcome, Tail};
use crate::support::call::{Answer, Call};
use crate::support::column::{Column, Layout, Shape};
use crate::support::predicate::Predicate;
use crate::support::rng::Rng;
use crate::support::tree::explain;
use crate::support::value::{Type, Value};

/// One column's minimum, maximum, rows, nulls and NaNs in one zone.
pub type Facts = [Value; 5];

/// The tight statistics of some values.
pub fn measure(ty: Type, values: &[Value]) -> Facts {
    let is_nan = |value: &&Value| ty.is_float() && value.bits().is_some_and(|bits| ty.float(bits).is_nan());
    let less = Predicate::Compare { op: BSV_LT, flags: BSV_FLOAT_TOTAL };
    let less = less.oracle(ty);
    let ordinary = || values.iter().filter(|value| !value.is_null() && !is_nan(value));
    let minimum = ordinary().reduce(|a, b| if less(&[b, a]) == Some(true) { b } else { a });
    let maximum = ordinary().reduce(|a, b| if less(&[a, b]) == Some(true) { b } else { a });
    let [minimum, maximum] = [minimum, maximum].map(|bound| bound.cloned().unwrap_or(Value::Null));
    let nulls = values.iter().filter(|value| value.is_null()).count();
    let counts = [values.len(), nulls, values.iter().filter(is_nan).count()];
    let [rows, nulls, nans] = counts.map(|count| Value::Bits(count as u128));
    [minimum, maximum, rows, nulls, nans]
}

/// Statistics that are still true of `values`, but may say less. `others` are more values of the type.
fn loosen(rng: &mut Rng, ty: Type, values: &[Value], others: &[Value]) -> Facts {
    let mut facts = measure(ty, values);
    if !facts[0].is_null() && rng.one_in(4) {
        facts[..2].clone_from_slice(&measure(ty, &[values, &[rng.pick(others)]].concat())[..2]);
    }
    for bound in &mut facts[..2] {
        match bound.bits().filter(|_| ty.is_float()).map(|bits| ty.float(bits)) {
            Some(number) if number == 0.0 && rng.one_in(2) => *bound = ty.of_float(-number),
            Some(_) if rng.one_in(20) => *bound = ty.of_float(f64::NAN),
            _ => {}
        }
    }
    facts.map(|fact| if rng.one_in(10) { Value::Null } else { fact })
}

/// The statistics of a table, laid out.
pub struct Statistics {
    pub raw: Vec<bsv_statistics>,
    _columns: Vec<[Column; 5]>,
}

impl Statistics {
    /// For each column: its type, and its facts in each zone.
    pub fn new(rng: &mut Rng, table: &[(Type, Vec<Facts>)]) -> Self {
        let mut lay_out = |(ty, zones): &(Type, Vec<Facts>)| {
            std::array::from_fn(|field| {
                let ty = if field < 2 { *ty } else { Type::I64 };
                let shape = Shape { layout: Layout::general(rng, ty), codes: rng.one_in(8).then_some(Type::I32) };
                Column::of(rng, ty, shape, &zones.iter().map(|facts| facts[field].clone()).collect::<Vec<_>>())
            })
        };
        let columns: Vec<[Column; 5]> = table.iter().map(&mut lay_out).collect();
        let describe = |fields: &[Column; 5]| {
            let known = |field: &Column| field.values.iter().any(|value| !value.is_null());
            let [minimum, maximum, rows, nulls, nans] =
                fields.each_ref().map(|field| if known(field) { field.raw } else { bsv_column::default() });
            bsv_statistics { minimum, maximum, rows, nulls, nans }
        };
        Self { raw: columns.iter().map(describe).collect(), _columns: columns }
    }

    pub fn prune(&self, filter: &Handle<bsv_filter>, call: &Call) -> Outcome<Answer> {
        // SAFETY: the filter and the statistics are alive.
        call.run(&mut Rng::seeded(0), None, |Tail { flags, selection, out, error }| unsafe {
            bsv_filter_prune(filter.raw, self.raw.as_ptr(), self.raw.len(), call.rows(), flags, selection, out, error)
        })
    }
}

/// Checks that pruning never lies, and gives the number of zones that it decided and that there were.
pub fn prune(rng: &mut Rng) -> (usize, usize) {
    let rows = rng.rows().min(300);
    let (tree, table) = draw(rng, &vec![true; rows]);
    let rng = &mut rng.fork();
    let longest = rng.pick(&[1, 2, 4, 30]);
    let mut zones = Vec::from_iter(rng.one_in(2).then_some(0..0));
    while let start = zones.last().map_or(0, |zone| zone.end)
        && start < rows
    {
        zones.push(start..rows.min(start + rng.between(1, longest)));
    }
    let mut facts_of = |column: &Column| {
        let facts = zones.iter().map(|zone| loosen(rng, column.ty, &column.values[zone.clone()], &column.values));
        (column.ty, facts.collect::<Vec<_>>())
    };
    let facts: Vec<_> = table.iter().map(&mut facts_of).collect();

    let filter = tree.compile(rng).unwrap();
    let call = Call { flags: 0, three_valued: true, ..Call::draw(rng, zones.len()) };
    let answer = Statistics::new(rng, &facts).prune(&filter, &call).unwrap();
    let verdicts = tree.verdicts(&table, rows);
    let mut decided = 0;
    for (index, zone) in zones.iter().enumerate() {
        let Some(promise) = answer.truth(index) else { continue };
        decided += 1;
        for row in zone.clone() {
            let is_kept = call.live[index] && verdicts[row].truths().all(|truth| (truth == Some(true)) == promise);
            let cells: Vec<_> = table.iter().map(|column| &column.values[row]).collect();
            let own: Vec<_> = facts.iter().map(|(_, zones)| &zones[index]).collect();
            assert!(is_kept, "{promise} for {cells:?} in {own:?}\n{tree:?}\n{}", explain(&filter));
        }
    }
    (decided, call.live.iter().filter(|&&live| live).count())
}
