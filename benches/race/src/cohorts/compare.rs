//! Comparisons and arithmetic on numbers.

use std::cell::LazyCell;

use arrow_array::ArrayRef;

use crate::case::{Case, Cohort};
use crate::contenders::{against_libraries, bitsieve};
use crate::data::BATCH_ROWS;
use crate::data::numbers::{Nulls, Type};
use crate::expr::{Arithmetic, Expr, FloatOrder, Op, Operand};

const VORTEX_TYPES: [Type; 5] = [Type::U8, Type::I64, Type::U64, Type::F32, Type::F64];

#[derive(Clone, Copy)]
enum Shape {
    Pair,
    LeftConstant,
    RightConstant,
}

impl Shape {
    fn label(self) -> &'static str {
        match self {
            Self::Pair => "pair",
            Self::LeftConstant => "left-constant",
            Self::RightConstant => "constant",
        }
    }

    /// `column` makes operand 0 or 1, and `expr` joins the two.
    fn case(self, kind: Type, column: impl Fn(u64) -> ArrayRef, expr: impl Fn(Operand, Operand) -> Expr) -> Case {
        let constant = Operand::Constant(kind.array(&[125], None));
        let (expr, batch) = match self {
            Self::Pair => (expr(Operand::Column(0), Operand::Column(1)), vec![column(0), column(1)]),
            Self::LeftConstant => (expr(constant, Operand::Column(0)), vec![column(1)]),
            Self::RightConstant => (expr(Operand::Column(0), constant), vec![column(0)]),
        };
        against_libraries(&expr, &[batch])
    }
}

fn comparison(op: Op, order: FloatOrder) -> impl Fn(Operand, Operand) -> Expr {
    move |lhs, rhs| Expr::Compare(lhs, op, rhs, order)
}

fn name(kind: Type, op: impl std::fmt::Debug, rows: usize, shape: Shape, detail: &str) -> String {
    format!("{}/{op:?}/{rows}/{}/{detail}", kind.label(), shape.label()).to_lowercase()
}

fn add_regular(cohort: &mut Cohort, kind: Type, op: Op, rows: usize, shape: Shape, nulls: Nulls) {
    cohort.add(name(kind, op, rows, shape, &nulls.label()), || {
        shape.case(kind, |operand| kind.regular(rows, operand, nulls), comparison(op, FloatOrder::Total))
    });
}

fn add_arithmetic(cohort: &mut Cohort, kind: Type, op: Arithmetic, rows: usize, shape: Shape, nulls: Nulls) {
    // From 1 to 181: no divisor is zero and no product overflows 16 bits.
    let column = |operand: u64| {
        let values: Vec<i64> = (0..rows as i64).map(|i| 1 + (17 * i + 31 * operand as i64) % 181).collect();
        kind.array(&values, nulls.buffer(rows, operand))
    };
    cohort.add(name(kind, op, rows, shape, &nulls.label()), || {
        shape.case(kind, column, |lhs, rhs| Expr::Arithmetic(lhs, op, rhs))
    });
}

/// bitsieve against itself: how far from 1 a ratio strays by chance.
pub fn noise(cohort: &mut Cohort) {
    for rows in [64, 8192, 65_536] {
        cohort.add(name(Type::I64, Op::Ge, rows, Shape::RightConstant, "non-null"), || {
            let batches = [vec![Type::I64.regular(rows, 0, Nulls::Never)]];
            let expr = Expr::compare(0, Op::Ge, Operand::Constant(Type::I64.array(&[125], None)));
            let contender = || bitsieve::contender(&expr, bitsieve::describe(&batches));
            Case::new(&batches, contender(), vec![contender().named("itself")])
        });
    }
}

/// The 440 comparisons of Vortex's benchmark.
pub fn vortex_comparisons(cohort: &mut Cohort) {
    let with_nulls = [Nulls::Percent(10), Nulls::Percent(90)];
    for kind in VORTEX_TYPES {
        for op in [Op::Eq, Op::Ge] {
            for rows in [64, 8192, 65_536] {
                for shape in [Shape::Pair, Shape::LeftConstant, Shape::RightConstant] {
                    for nulls in [Nulls::Never, Nulls::Percent(0)].into_iter().chain(with_nulls) {
                        add_regular(cohort, kind, op, rows, shape, nulls);
                    }
                }
            }
            for rows in [16_383, 16_384, 16_385, 32_768] {
                for nulls in with_nulls {
                    add_regular(cohort, kind, op, rows, Shape::Pair, nulls);
                }
            }
        }
    }
}

/// Its other 15 cases.
pub fn vortex_others(cohort: &mut Cohort) {
    for kind in [Type::I64, Type::U64] {
        for rows in [64, 8192, 32_768] {
            add_arithmetic(cohort, kind, Arithmetic::Multiply, rows, Shape::Pair, Nulls::Never);
            add_arithmetic(cohort, kind, Arithmetic::Add, rows, Shape::RightConstant, Nulls::Percent(10));
        }
    }
    for rows in [64, 8192, 65_536] {
        add_regular(cohort, Type::Bool, Op::Eq, rows, Shape::Pair, Nulls::Never);
    }
}

pub fn between(cohort: &mut Cohort) {
    for kind in [Type::U8, Type::I16, Type::I32, Type::I64, Type::F32, Type::F64] {
        for rows in [2048, 8192] {
            for nulls in [Nulls::Never, Nulls::Percent(10)] {
                cohort.add(format!("{}/{rows}/{}", kind.label(), nulls.label()), || {
                    let bound = |value| Operand::Constant(kind.array(&[value], None));
                    against_libraries(&Expr::Between(0, bound(50), bound(150)), &[vec![kind.regular(rows, 0, nulls)]])
                });
            }
        }
    }
}

/// Every type, operator and float order, on random data.
pub fn every_type(cohort: &mut Cohort) {
    use Type::*;
    for kind in [Bool, I8, I16, I32, I64, I128, U8, U16, U32, U64, F32, F64] {
        let all_orders = [FloatOrder::Total, FloatOrder::Sql, FloatOrder::Ieee];
        let is_float = matches!(kind, F32 | F64);
        for &order in &all_orders[..if is_float { 3 } else { 1 }] {
            let detail = if is_float { format!("random-{order:?}") } else { "random".into() };
            for op in [Op::Eq, Op::Ne, Op::Lt, Op::Le, Op::Gt, Op::Ge] {
                for shape in [Shape::Pair, Shape::RightConstant] {
                    cohort.add(name(kind, op, BATCH_ROWS, shape, &detail), || {
                        shape.case(kind, |seed| kind.random(BATCH_ROWS, seed, Nulls::Never), comparison(op, order))
                    });
                }
            }
        }
    }
}

/// Small batches, and slices that leave the values unaligned and the validity at odd bit offsets.
pub fn every_shape(cohort: &mut Cohort) {
    for kind in [Type::Bool, Type::U8, Type::I16, Type::I32, Type::I64, Type::F64] {
        for shape in [Shape::Pair, Shape::RightConstant] {
            for nulls in [Nulls::Never, Nulls::Percent(10)] {
                for (rows, sliced) in [(1024, false), (2048, false), (2048, true), (8192, true)] {
                    let detail = nulls.label() + if sliced { "/sliced" } else { "" };
                    let column = |operand| {
                        let start = if sliced { 3 + 2 * operand as usize } else { 0 };
                        kind.random(start + rows, operand, nulls).slice(start, rows)
                    };
                    cohort.add(name(kind, Op::Lt, rows, shape, &detail), || {
                        shape.case(kind, column, comparison(Op::Lt, FloatOrder::Total))
                    });
                }
            }
        }
    }
}

/// 64 MiB a column.
pub fn larger_than_cache(cohort: &mut Cohort) {
    for (kind, width) in [(Type::I16, 2), (Type::I64, 8), (Type::F64, 8)] {
        let rows = (64 << 20) / width;
        let columns = LazyCell::new(|| [0, 1].map(|seed| kind.random(rows, seed, Nulls::Never)));
        for shape in [Shape::Pair, Shape::RightConstant] {
            cohort.add(name(kind, Op::Ge, rows, shape, "random"), || {
                shape.case(kind, |operand| columns[operand as usize].clone(), comparison(Op::Ge, FloatOrder::Total))
            });
        }
    }
}

pub fn arithmetic(cohort: &mut Cohort) {
    for kind in [Type::I16, Type::I32, Type::I64, Type::F64] {
        for op in [Arithmetic::Add, Arithmetic::Subtract, Arithmetic::Multiply, Arithmetic::Divide] {
            add_arithmetic(cohort, kind, op, BATCH_ROWS, Shape::Pair, Nulls::Never);
            add_arithmetic(cohort, kind, op, BATCH_ROWS, Shape::RightConstant, Nulls::Percent(10));
        }
    }
}
