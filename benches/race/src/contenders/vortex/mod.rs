//! Vortex: its array kernels for one predicate, and a bound, optimised expression for a tree.
//! Its arrays are lazy, so each call executes both the values and the validity.

mod convert;

use vortex_array::arrays::{ConstantArray, StructArray};
use vortex_array::builtins::ArrayBuiltins;
use vortex_array::expr::{self as vx, Expression};
use vortex_array::optimizer::ArrayOptimizer;
use vortex_array::scalar_fn::fns::between::{BetweenOptions, StrictComparison};
use vortex_array::scalar_fn::fns::like::{Like, LikeOptions};
use vortex_array::scalar_fn::fns::operators::Operator;
use vortex_array::validity::Validity;
use vortex_array::{ArrayRef, Canonical, IntoArray};

use self::convert::{context, export, import, scalar};
use crate::case::Contender;
use crate::data::Batch;
use crate::expr::{Arithmetic, Expr, Op, Operand, contains_pattern};

const INCLUSIVE: BetweenOptions =
    BetweenOptions { lower_strict: StrictComparison::NonStrict, upper_strict: StrictComparison::NonStrict };

pub fn contender(expr: &Expr, batches: &[Batch]) -> Contender {
    let column = |index: &usize| Operand::Column(*index);
    let binary = |lhs: &Operand, op, rhs: &Operand| {
        kernel(batches, [lhs.clone(), rhs.clone()], move |[lhs, rhs]| lhs.binary(rhs.clone(), op).unwrap())
    };
    let like = |index, pattern: &str, case_insensitive| {
        let options = LikeOptions { negated: false, case_insensitive };
        kernel(batches, [column(index), Operand::string(pattern)], move |[strings, pattern]| {
            Like::try_new(strings.clone(), pattern.clone(), options).unwrap().into_array().optimize().unwrap()
        })
    };
    match expr {
        Expr::Compare(lhs, op, rhs, _) => binary(lhs, comparison(*op), rhs),
        Expr::Arithmetic(lhs, op, rhs) => binary(lhs, arithmetic(*op), rhs),
        Expr::Between(index, low, high) => {
            kernel(batches, [column(index), low.clone(), high.clone()], |[values, low, high]| {
                values.clone().between(low.clone(), high.clone(), INCLUSIVE).unwrap()
            })
        }
        Expr::Contains(index, needle) => like(index, &contains_pattern(needle), false),
        Expr::Like(index, pattern) => like(index, pattern, false),
        Expr::ILike(index, pattern) => like(index, pattern, true),
        Expr::In(..) | Expr::Not(_) | Expr::And(_) | Expr::Or(_) => tree(expr, batches),
    }
}

fn kernel<const N: usize>(
    batches: &[Batch],
    operands: [Operand; N],
    plan: impl Fn(&[ArrayRef; N]) -> ArrayRef + 'static,
) -> Contender {
    let inputs = |batch: &Batch| {
        operands.each_ref().map(|operand| match operand {
            Operand::Column(index) => import(&batch[*index]),
            Operand::Constant(value) => ConstantArray::new(scalar(value), batch[0].len()).into_array(),
        })
    };
    executing(batches.iter().map(inputs).collect(), plan)
}

fn tree(expr: &Expr, batches: &[Batch]) -> Contender {
    let table = |batch: &Batch| {
        let fields = batch.iter().enumerate().map(|(index, array)| (index.to_string(), import(array)));
        StructArray::from_fields(&fields.collect::<Vec<_>>()).unwrap().into_array()
    };
    let tables: Vec<ArrayRef> = batches.iter().map(table).collect();
    let bound = expression(expr).bind(tables[0].dtype()).unwrap().optimize_recursive().unwrap();
    executing(tables, move |table| table.clone().apply_bound(&bound).unwrap())
}

fn executing<B: 'static>(inputs: Vec<B>, plan: impl Fn(&B) -> ArrayRef + 'static) -> Contender {
    let mut context = context();
    let call = move |input: &B| {
        let result = plan(input).execute::<Canonical>(&mut context).unwrap().into_array();
        let validity = match result.dtype().is_nullable() {
            true => result.validity().unwrap().execute(&mut context).unwrap(),
            false => Validity::NonNullable,
        };
        (result, validity)
    };
    Contender::new("Vortex", inputs, call, |_, (result, validity)| export(result, validity))
}

fn expression(expr: &Expr) -> Expression {
    let column = |index: &usize| vx::col(index.to_string());
    let operand = |operand: &Operand| match operand {
        Operand::Column(index) => column(index),
        Operand::Constant(value) => vx::lit(scalar(value)),
    };
    let text = |text: &str| vx::lit(text);
    match expr {
        Expr::Compare(lhs, op, rhs, _) => vx::binary(comparison(*op), operand(lhs), operand(rhs)),
        Expr::Arithmetic(lhs, op, rhs) => vx::binary(arithmetic(*op), operand(lhs), operand(rhs)),
        Expr::Between(index, low, high) => vx::between(column(index), operand(low), operand(high), INCLUSIVE),
        Expr::Contains(index, needle) => vx::like(column(index), text(&contains_pattern(needle))),
        Expr::Like(index, pattern) => vx::like(column(index), text(pattern)),
        Expr::ILike(index, pattern) => vx::ilike(column(index), text(pattern)),
        Expr::In(index, members) => {
            let (members, mut context) = (import(members), context());
            let scalars = (0..members.len()).map(|row| members.execute_scalar(row, &mut context).unwrap());
            vx::in_list_of(column(index), members.dtype().clone(), scalars.collect()).unwrap()
        }
        Expr::Not(term) => vx::not(expression(term)),
        Expr::And(terms) => vx::and_collect(terms.iter().map(expression)).expect("a term"),
        Expr::Or(terms) => vx::or_collect(terms.iter().map(expression)).expect("a term"),
    }
}

fn comparison(op: Op) -> Operator {
    match op {
        Op::Eq => Operator::Eq,
        Op::Ne => Operator::NotEq,
        Op::Lt => Operator::Lt,
        Op::Le => Operator::Lte,
        Op::Gt => Operator::Gt,
        Op::Ge => Operator::Gte,
    }
}

fn arithmetic(op: Arithmetic) -> Operator {
    match op {
        Arithmetic::Add => Operator::Add,
        Arithmetic::Subtract => Operator::Sub,
        Arithmetic::Multiply => Operator::Mul,
        Arithmetic::Divide => Operator::Div,
    }
}
