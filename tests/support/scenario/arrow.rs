//! Any format string: refused, or imported as the rows that were exported.

use bitsieve::*;

use crate::support::abi::{Tail, refused};
use crate::support::arrow::{Exported, meaning};
use crate::support::backend::on_each_backend;
use crate::support::call::Call;
use crate::support::clause::{Clause, Expression, Node};
use crate::support::column::read::read;
use crate::support::column::{Column, Layout, Shape};
use crate::support::generate::Pool;
use crate::support::oracle::units::DataType;
use crate::support::rng::Rng;
use crate::support::tree::Tree;
use crate::support::value::{Type, Value};

/// `format` must hold no NUL.
pub fn import(rng: &mut Rng, format: &[u8]) {
    let empty = Exported::empty(format, vec![std::ptr::null(); 2]);
    let Some(meaning) = meaning(format) else {
        refused(empty.import(None), BSV_ERROR_UNSUPPORTED);
        return;
    };
    if meaning.width >= 300 {
        return assert_eq!(empty.import(None).expect("a wide type").column.width, meaning.width);
    }
    let (ty, rows) = (meaning.ty, rng.rows());
    let mut pool = Pool::draw(rng, ty);
    if (ty, meaning.layout) == (Type::Bytes, Layout::Flat) {
        let resize = |value: &Value| {
            value.bytes().into_iter().flatten().chain(&[0; 300]).take(meaning.width as usize).copied().collect()
        };
        pool.values = pool.values.iter().map(|value| Value::Text(resize(value))).collect();
    }
    // The first row fixes the width of fixed-width strings, and the last keeps codes from being constant.
    let values = [vec![pool.values[0].clone()], pool.rows(rng, rows), vec![Value::Null]].concat();
    let codes = (meaning.layout != Layout::Untyped && rng.one_in(4)).then(|| rng.pick(&Type::CODES));
    let column = Column::of(rng, ty, Shape { layout: meaning.layout, codes }, &values);

    let whole = Exported::new(rng, &column, format);
    let first = rng.up_to(&[0, values.len()]);
    let expected = &column.values[first..values.len() - rng.up_to(&[0, values.len() - first])];
    let children = vec![Exported::empty(b"+l", Vec::new()), Exported::new(rng, &column, format)];
    let batch = Exported::batch(children, first, expected.len());
    for (imported, expected) in [(whole.import(None), &column.values[..]), (batch.import(Some(1)), expected)] {
        let imported = imported.expect("a supported format");
        let got = imported.values();
        let code = if meaning.layout == Layout::Untyped { BSV_TYPE_NULL } else { ty.code() };
        assert_eq!(
            (got.r#type, got.layout, got.unit, got.width),
            (code, meaning.layout.code(), meaning.unit, meaning.width)
        );
        assert_eq!(imported.column.values, column.raw.values, "not zero copy");
        // SAFETY: the column and its export are alive.
        assert!(unsafe { read(&imported.column) } == expected, "{column:?} from row {first}");
    }

    let (predicate, literal, call) = (pool.compare(rng), pool.one(rng), Call::draw(rng, expected.len()));
    let truths = predicate.truths(ty, &[expected, &vec![literal.clone(); expected.len()]]);
    let data_type = DataType { ty, unit: meaning.unit };
    let column_1 = Expression::new(data_type, Node::Column { index: 1, is_declared: rng.one_in(2) });
    let operands = vec![column_1, Expression::literal(data_type, literal)];
    let tree = Tree::Clause(Clause { predicate, operands, negate: false });
    on_each_backend(|backend| {
        let filter = tree.compile(rng).expect("a comparison");
        // SAFETY: the filter and the batch are alive.
        let answer = call.run(rng, None, |Tail { flags, selection, out, error }| unsafe {
            bsv_filter_run_arrow(filter.raw, &*batch.schema, &*batch.array, flags, selection, out, error)
        });
        assert_eq!(
            call.first_wrong(&answer.expect("a good batch"), &truths),
            None,
            "{backend}: {tree:?} on {column:?}"
        );
    });
}
