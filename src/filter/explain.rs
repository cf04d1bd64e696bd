//! A plan as text, a step a line in the order of running.

use crate::column::{Type, raw_bits, read};
use crate::filter::compile::node::Shape;
use crate::filter::compile::plan::Leaf;
use crate::filter::compile::program::{Origin, Step};
use crate::filter::compile::term::{Kind, ROOT, Term, TermId, lineage};
use crate::filter::compile::tree::Tree;
use crate::filter::run::compiled::Filter;
use crate::filter::run::conjunction::Conjunction;
use crate::filter::run::evaluator::Evaluator;
use crate::kernels::pattern::Quoted;
use std::fmt::{Display, Formatter, Result, from_fn};

/// Deeper lines are indented no further, so that the text stays linear in the plan.
const DEEPEST: usize = 32;

impl Display for Filter {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write_terms(f, &self.plans.quickest.terms, ROOT, 0, &|_| self, &|_, _| Ok(()))
    }
}

impl Display for Evaluator {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let Conjunction { parts, order, .. } = &self.conjunction;
        let outline = &order.outline;
        let note = &|f: &mut Formatter, id: TermId| {
            let term = outline.term(id);
            let part = &parts[usize::from(term.part)];
            if let Some(attachment) = part.attachment.filter(|_| term.parent == Some(outline.conjunction)) {
                write!(f, "  -- slot {}", attachment.slot)?;
                if attachment.is_optional {
                    f.write_str(if order.paused().any(|root| root == id) {
                        ", optional, paused"
                    } else {
                        ", optional"
                    })?;
                }
            }
            let measurement = order.measurement(id);
            if measurement.is_known() {
                write!(f, "  -- {:.2} ns a row, decides {:.1}%", measurement.cost, 100.0 * measurement.decided)?;
            }
            match term.table.and_then(|table| part.tables.state(table as usize)) {
                Some(state) => write!(f, "  -- {} of {} entries tested", state.tested(), state.entries()),
                None => Ok(()),
            }
        };
        let filter_of = &|term: &Term| &*parts[usize::from(term.part)].filter;
        let root = if parts.len() == 1 { ROOT } else { outline.conjunction };
        write_terms(f, &outline.terms, root, 0, filter_of, note)?;
        order.paused().try_for_each(|root| write_terms(f, &outline.terms, root, 1, filter_of, note))
    }
}

/// Writes `root`, at this `depth`, and the terms under it. `note` writes what ends a term's line.
fn write_terms<'f>(
    f: &mut Formatter,
    terms: &[Term],
    root: TermId,
    depth: usize,
    filter_of: &dyn Fn(&Term) -> &'f Filter,
    note: &dyn Fn(&mut Formatter, TermId) -> Result,
) -> Result {
    let (mut id, mut depth) = (root, depth);
    loop {
        let term = &terms[id as usize];
        match term.kind {
            Kind::Leaf(leaf) => {
                let filter = filter_of(term);
                Explainer { filter, tree: &filter.tree }.leaf(f, &filter.plans.quickest.leaves[leaf as usize], depth)?
            }
            Kind::Group(_) => write!(f, "{}{}", indent(depth), if term.is_or() { "OR" } else { "AND" })?,
        }
        note(f, id)?;
        writeln!(f)?;
        if let Some(first) = term.first {
            (id, depth) = (first, depth + 1);
            continue;
        }
        let mut outward = lineage(terms, id).take_while(|&id| id != root).enumerate();
        let Some(next) = outward.find_map(|(up, id)| Some((terms[id as usize].next?, depth - up))) else {
            return Ok(());
        };
        (id, depth) = next;
    }
}

struct Explainer<'e> {
    filter: &'e Filter,
    tree: &'e Tree,
}

impl Explainer<'_> {
    /// A condition within a function's argument.
    fn condition(&self, f: &mut Formatter, root: TermId, depth: usize) -> Result {
        write_terms(f, &self.filter.plans.quickest.terms, root, depth, &|_| self.filter, &|_, _| Ok(()))
    }

    fn leaf(&self, f: &mut Formatter, leaf: &Leaf, depth: usize) -> Result {
        let indent = indent(depth);
        for step in &leaf.program.steps {
            match *step {
                Step::Apply { function, arguments, register, .. } => {
                    let call = function.show(arguments.into_iter().flatten().map(|origin| self.origin(origin)));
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
                Step::Take { origin, register, .. } => {
                    writeln!(f, "{indent}t{register} takes {}", self.origin(origin))?
                }
                Step::Require(_) | Step::Branch { .. } | Step::Close { .. } => {}
            }
        }
        let operand =
            |index: usize| from_fn(move |f| leaf.origins[index].map_or(Ok(()), |origin| self.origin(origin).fmt(f)));
        write!(f, "{indent}{}{}", if leaf.test.negate { "NOT " } else { "" }, leaf.test.predicate.show(operand))
    }

    fn origin(&self, origin: Origin) -> impl Display {
        from_fn(move |f| {
            let node = match origin {
                Origin::Register(register) => return write!(f, "t{register}"),
                Origin::Column { node, .. } | Origin::Literal(node) => node,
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
