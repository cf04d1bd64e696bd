//! `IN` lists.

use std::collections::BTreeSet;

use arrow_array::{Array, ArrayRef};
use fastrand::Rng;

use crate::case::{Case, Cohort};
use crate::contenders::{arrow, bitsieve, rowwise};
use crate::data::numbers::Type;
use crate::data::text::Layout;
use crate::data::{BATCH_ROWS, Batch};
use crate::expr::Expr;

/// Past this many members, a chain of equalities is far behind a hash set.
const LONGEST_CHAIN: usize = 32;

pub fn membership(cohort: &mut Cohort) {
    for members in [2, 4, 8, 32, 1000, 100_000] {
        // Dense members are a tenth of a range of small keys; sparse ones fill the type's range.
        let dense = 10 * members as i64;
        for (kind, label, range) in
            [(Type::I32, "dense", dense), (Type::I32, "sparse", 1 << 31), (Type::I64, "sparse", i64::MAX)]
        {
            cohort.add(format!("{}/{label}/{members}", kind.label()), || {
                let array = |keys: &[i64]| kind.array(keys, None);
                case(members, range, array, array)
            });
        }
        for (label, prefix) in [("short", ""), ("long", "Customer#")] {
            for layout in [Layout::Offsets32, Layout::Views] {
                cohort.add(format!("{}/{label}/{members}", layout.label()), || {
                    let text = |keys: &[i64]| -> Vec<String> {
                        // Shifting varies the number of digits.
                        keys.iter().map(|key| format!("{prefix}{}", key >> (key & 7))).collect()
                    };
                    case(
                        members,
                        1 << 29,
                        |keys| Layout::Offsets32.array(&text(keys)),
                        |keys| layout.array(&text(keys)),
                    )
                });
            }
        }
    }
}

/// A quarter of the rows are drawn from the members, and the rest from `0..range`.
fn case(count: usize, range: i64, list: impl Fn(&[i64]) -> ArrayRef, column: impl Fn(&[i64]) -> ArrayRef) -> Case {
    let mut rng = Rng::with_seed(4);
    let mut keys = BTreeSet::new();
    while keys.len() < count {
        keys.insert(rng.i64(0..range));
    }
    let keys = Vec::from_iter(keys);
    let row = |_| if rng.u8(..4) == 0 { keys[rng.usize(..count)] } else { rng.i64(0..range) };
    let rows: Vec<i64> = (0..2 * BATCH_ROWS).map(row).collect();
    let batches: Vec<Batch> = rows.chunks(BATCH_ROWS).map(|rows| vec![column(rows)]).collect();

    let members = list(&keys);
    let expr = Expr::In(0, members.clone());
    let mut peers = vec![rowwise::hash_set(&members, &batches)];
    if members.len() <= LONGEST_CHAIN {
        peers.push(arrow::contender(&expr, &batches).named("arrow-rs chain"));
    }
    #[cfg(feature = "vortex")]
    peers.push(crate::contenders::vortex::contender(&expr, &batches));
    Case::new(&batches, bitsieve::contender(&expr, bitsieve::describe(&batches)), peers)
}
