//! A plan as text.

use super::Filter;
use super::formula::{Source, Step};
use super::plan::{Instruction, Leaf};
use super::tree::{Check, Shape};
use crate::column::{Type, raw_bits, read};
use crate::kernels::logic::Property;
use crate::kernels::pattern::Quoted;
use std::fmt::{Display, Formatter, Result, from_fn};

/// Deeper lines are indented no further, so that the text stays linear in the plan.
const DEEPEST: usize = 32;

impl Display for Filter {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let mut instructions = &self.quickest.instructions[..];
        // The outermost AND goes unsaid if it has one term.
        if let [_, only @ .., _] = instructions
            && matches!(only, [Instruction::Test(_)]) | self.is_one_group(only)
        {
            instructions = only;
        }
        let mut depth = 0;
        for instruction in instructions {
            let indent = 2 * DEEPEST.min(depth);
            match instruction {
                Instruction::Open { any } => {
                    writeln!(f, "{:indent$}{}", "", if *any { "OR" } else { "AND" })?;
                    depth += 1;
                }
                Instruction::Test(leaf) => self.leaf(f, leaf, indent)?,
                Instruction::Close { .. } => depth -= 1,
            }
        }
        Ok(())
    }
}

impl Filter {
    fn is_one_group(&self, instructions: &[Instruction]) -> bool {
        let mut depths = instructions.iter().scan(0, |depth, instruction| {
            *depth += match instruction {
                Instruction::Open { .. } => 1,
                Instruction::Test(_) => 0,
                Instruction::Close { .. } => -1,
            };
            Some(*depth)
        });
        depths.position(|depth| depth == 0).is_some_and(|end| end + 1 == instructions.len())
    }

    fn leaf(&self, f: &mut Formatter, leaf: &Leaf, indent: usize) -> Result {
        let steps =
            leaf.operands.iter().flatten().flat_map(|operand| &self.quickest.formulas.steps[operand.steps.clone()]);
        for step in steps {
            if let &Step::Compute { node, lhs, rhs, register } = step
                && let Shape::Arithmetic(_, rules, _) = self.tree.node(node).shape
            {
                writeln!(
                    f,
                    "{:indent$}let t{register} = {} {} {}",
                    "",
                    self.show(lhs),
                    rules.operator.symbol(),
                    self.show(rhs)
                )?;
            }
        }
        let (predicate, mut sources) =
            (&leaf.predicate, leaf.operands.iter().flatten().map(|operand| self.show(operand.source)));
        let mut next = || sources.next().ok_or(std::fmt::Error);
        write!(f, "{:indent$}{}{}", "", if predicate.negate { "NOT " } else { "" }, next()?)?;
        match &predicate.check {
            Check::Truth => Ok(()),
            Check::Compare(op, _) => {
                let symbols = ["=", "!=", "<", "<=", ">", ">=", "IS DISTINCT FROM", "IS NOT DISTINCT FROM"];
                write!(f, " {} {}", symbols[*op as usize], next()?)
            }
            Check::Between(strictness, _) => {
                let (high, note) =
                    (
                        self.show(Source::Node(predicate.operands[2])),
                        |is_strict| if is_strict { " (exclusive)" } else { "" },
                    );
                write!(f, " BETWEEN {}{} AND {high}{}", next()?, note(strictness.low), note(strictness.high))
            }
            Check::Is(property) => write!(f, " IS {}", name(*property)),
            Check::Match(pattern) => write!(f, " {}", **pattern),
            Check::In(set) => write!(f, " {}", **set),
        }?;
        writeln!(f)
    }

    fn show(&self, source: Source) -> impl Display {
        from_fn(move |f| {
            let node = match source {
                Source::Register(register) => return write!(f, "t{register}"),
                Source::Node(node) => node,
            };
            if let Shape::Column(index) = self.tree.node(node).shape {
                return write!(f, "column {index}");
            }
            let Some(bytes) = self.tree.constant(node, 1).and_then(|column| column.constant()) else {
                return f.write_str("NULL");
            };
            match self.tree.ty(node) {
                Type::Bool => f.write_str(if bytes == [1] { "TRUE" } else { "FALSE" }),
                Type::Bytes => write!(f, "{}", Quoted(bytes)),
                Type::F32 => write!(f, "{:?}", read::<f32>(bytes, 0)),
                Type::F64 => write!(f, "{:?}", read::<f64>(bytes, 0)),
                ty if ty.is_signed() => {
                    write!(f, "{}", (raw_bits(bytes) ^ ty.sign_bit()).wrapping_sub(ty.sign_bit()) as i128)
                }
                _ => write!(f, "{}", raw_bits(bytes)),
            }
        })
    }
}

fn name(property: Property) -> &'static str {
    ["NULL", "TRUE", "FALSE", "NAN", "FINITE", "INFINITE"][property as usize]
}
