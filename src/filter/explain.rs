//! A plan as text, a step a line in the order of running.

use crate::column::{Type, raw_bits, read};
use crate::filter::compile::node::Shape;
use crate::filter::compile::plan::{Kind, Leaf, Link, Plan, ROOT};
use crate::filter::compile::program::{Source, Step, TermId};
use crate::filter::compile::tree::Tree;
use crate::filter::run::compiled::Filter;
use crate::filter::run::evaluator::Evaluator;
use crate::kernels::logic::Connective;
use crate::kernels::pattern::Quoted;
use std::fmt::{Display, Formatter, Result, from_fn};

/// Deeper lines are indented no further, so that the text stays linear in the plan.
const DEEPEST: usize = 32;

impl Display for Filter {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let plan = &self.plans.quickest;
        Explainer { tree: &self.tree, plan, links: &plan.links, note: &|_, _| Ok(()) }.condition(f, ROOT, 0)
    }
}

impl Display for Evaluator {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let plan = &self.filter.plans.quickest;
        let note = &|f: &mut Formatter, term: TermId| {
            let measurement = self.order.measurement(term);
            if measurement.is_known() {
                write!(f, "  -- {:.2} ns a row, decides {:.1}%", measurement.cost, 100.0 * measurement.decided)?;
            }
            match plan.term(term).table.and_then(|table| self.tables.state(table as usize)) {
                Some(state) => write!(f, "  -- {} of {} entries tested", state.tested(), state.entries()),
                None => Ok(()),
            }
        };
        Explainer { tree: &self.filter.tree, plan, links: &self.order.links, note }.condition(f, ROOT, 0)
    }
}

struct Explainer<'e> {
    tree: &'e Tree,
    plan: &'e Plan,
    links: &'e [Link],
    /// Writes what ends a term's line.
    note: &'e dyn Fn(&mut Formatter, TermId) -> Result,
}

impl Explainer<'_> {
    fn condition(&self, f: &mut Formatter, root: TermId, outer_depth: usize) -> Result {
        let mut next = Some(root);
        while let Some(id) = next {
            let term = self.plan.term(id);
            let depth = outer_depth + term.depth as usize;
            match term.kind {
                Kind::Leaf(leaf) => self.leaf(f, &self.plan.leaves[leaf as usize], depth)?,
                Kind::Group(Connective::Or) => write!(f, "{}OR", indent(depth))?,
                Kind::Group(_) => write!(f, "{}AND", indent(depth))?,
            }
            (self.note)(f, id)?;
            writeln!(f)?;
            let mut lineage = std::iter::successors(Some(id), |&term| self.plan.term(term).parent);
            next = self.links[id as usize].first.or_else(|| lineage.find_map(|term| self.links[term as usize].next));
        }
        Ok(())
    }

    fn leaf(&self, f: &mut Formatter, leaf: &Leaf, depth: usize) -> Result {
        let indent = indent(depth);
        for step in &leaf.program.steps {
            match *step {
                Step::Apply { function, first, second, register, .. } => {
                    let call = function.show(self.source(first), second.map(|second| self.source(second)));
                    writeln!(f, "{indent}let t{register} = {call}")?;
                }
                Step::Test { condition, register } => {
                    writeln!(f, "{indent}let t{register} =")?;
                    self.condition(f, condition, depth + 1)?;
                }
                Step::Open { register, .. } => writeln!(f, "{indent}let t{register} = one of")?,
                Step::Branch { condition: Some(condition), .. } => {
                    writeln!(f, "{indent}when")?;
                    self.condition(f, condition, depth + 1)?;
                }
                Step::Take { source, register, .. } => {
                    writeln!(f, "{indent}t{register} takes {}", self.source(source))?
                }
                Step::Require(_) | Step::Branch { .. } | Step::Close { .. } => {}
            }
        }
        let operand =
            |index: usize| from_fn(move |f| leaf.sources[index].map_or(Ok(()), |source| self.source(source).fmt(f)));
        write!(f, "{indent}{}{}", if leaf.test.negate { "NOT " } else { "" }, leaf.test.predicate.show(operand))
    }

    fn source(&self, source: Source) -> impl Display {
        from_fn(move |f| {
            let node = match source {
                Source::Register(register) => return write!(f, "t{register}"),
                Source::Column { node, .. } | Source::Literal(node) => node,
            };
            if let Shape::Column(index) = self.tree.node(node).shape {
                return write!(f, "column {index}");
            }
            let Some(bytes) = self.tree.value(node) else { return f.write_str("NULL") };
            match self.tree.data_type(node).ty {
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

fn indent(depth: usize) -> impl Display {
    from_fn(move |f| write!(f, "{:1$}", "", 2 * DEEPEST.min(depth)))
}
