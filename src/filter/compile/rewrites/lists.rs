//! ORed equalities become a set, and ORed patterns one list. In an AND the same goes for their negations.

use super::merging::{self, AgainstLiteral, LiteralKey, OperandKey, as_test};
use crate::call::{Call, Result, Shared, Status};
use crate::column::{DataType, Type};
use crate::filter::compile::draft::{Kind, Term, Test};
use crate::filter::compile::node::NodeId;
use crate::filter::compile::tree::Tree;
use crate::kernels::compare::{Comparison, FloatOrder};
use crate::kernels::membership::Set;
use crate::kernels::mixed;
use crate::kernels::pattern::Pattern;
use crate::kernels::regex;
use crate::predicate::{Held, Predicate};
use foldhash::fast::FixedState;
use std::collections::HashMap;

/// A larger set is left as it is: compiling it again would cost more than one more look-up a row saves.
const MOST_MEMBERS_MERGED: usize = 256;

/// What the rewrites of one filter may still compile. A shared node is rewritten at each use, so without this a small
/// tree could ask for any amount of work.
pub struct Budget {
    /// Of literals and patterns.
    bytes: usize,
    /// The patterns that were joined so far, by the sorted addresses of their parts.
    unions: HashMap<Vec<usize>, Union, FixedState>,
}

struct Union {
    /// `None` if it is past a limit.
    pattern: Option<Shared<Pattern>>,
    /// Keeps their addresses from being used again.
    _parts: Vec<Shared<Pattern>>,
}

impl Default for Budget {
    fn default() -> Self {
        Self { bytes: 16 << 20, unions: HashMap::default() }
    }
}

impl Budget {
    fn spend(&mut self, bytes: usize) -> bool {
        self.bytes.checked_sub(bytes).inspect(|&left| self.bytes = left).is_some()
    }

    /// The OR of `parts`, which is compiled once however many branches share it.
    fn union(&mut self, cx: &Call, parts: &[Shared<Pattern>]) -> Result<Option<Shared<Pattern>>> {
        let mut addresses = cx.collect(parts.iter().map(|part| std::ptr::from_ref::<Pattern>(part).addr()))?;
        addresses.sort_unstable();
        if let Some(known) = self.unions.get(&addresses) {
            return Ok(known.pattern.clone());
        }
        if !self.spend(parts.iter().fold(0, |size, part| size.saturating_add(1 + part.text_size()))) {
            return Ok(None);
        }
        let pattern = Pattern::union(cx, parts)?.map(|union| Shared::new(cx, union)).transpose()?;
        self.unions.try_reserve(1).map_err(|_| cx.out_of_memory())?;
        self.unions.insert(addresses, Union { pattern: pattern.clone(), _parts: cx.copied(parts)? });
        Ok(pattern)
    }
}

/// A term that says, in an OR, that an operand is one of some values.
struct Membership<'t> {
    operand: NodeId,
    data_type: DataType,
    order: FloatOrder,
    literal: Option<&'t [u8]>,
    set: Option<&'t Set>,
}

impl<'t> Membership<'t> {
    fn of(tree: &'t Tree, term: &'t Term, is_or: bool) -> Option<Self> {
        let test = as_test(term)?;
        let is_positive = test.negate != is_or;
        if let Predicate::In(set) = &test.predicate {
            let is_mergeable = is_positive && (1..=MOST_MEMBERS_MERGED).contains(&set.sorted_members()?.len());
            let operand = test.operands[0];
            let membership =
                Self { operand, data_type: set.data_type, order: set.order(), literal: None, set: Some(set) };
            return is_mergeable.then_some(membership);
        }
        let AgainstLiteral { operand, op, literal, order } = AgainstLiteral::of(tree, test)?;
        let data_type = tree.data_type(literal);
        let is_mergeable =
            op == if is_positive { Comparison::Eq } else { Comparison::Ne } && data_type.ty != Type::Bool;
        is_mergeable.then_some(Self { operand, data_type, order, literal: tree.value(literal), set: None })
    }

    fn members(&self) -> impl Iterator<Item = &'t [u8]> + use<'t> {
        self.literal.into_iter().chain(self.set.into_iter().filter_map(Set::sorted_members).flatten())
    }
}

pub fn merge_equalities(
    cx: &Call,
    tree: &Tree,
    terms: Vec<Term>,
    is_or: bool,
    budget: &mut Budget,
) -> Result<Vec<Term>> {
    let key = |term: &Term| {
        let membership = Membership::of(tree, term, is_or)?;
        Some(LiteralKey::of(tree, membership.operand, membership.data_type, membership.order))
    };
    merging::by_key(cx, terms, key, |alike| {
        let parts = cx.collect(alike.iter().filter_map(|term| Membership::of(tree, term, is_or)))?;
        let size =
            parts.iter().flat_map(Membership::members).fold(0usize, |size, text| size.saturating_add(1 + text.len()));
        if !budget.spend(size) {
            return Ok(alike);
        }
        let members = cx.collect(parts.iter().flat_map(Membership::members))?;
        let has_null = parts.iter().any(|part| part.set.is_some_and(Set::has_null));
        let Membership { operand, data_type, order, .. } = parts[0];
        let Some(set) = unless_refused(cx, Set::from_members(cx, data_type, order, &members, has_null))? else {
            return Ok(alike);
        };
        let predicate = Predicate::In(Held::Shared(Shared::new(cx, set)?));
        cx.collect([Term::of_test(tree, merged(&alike, predicate, operand, is_or), alike[0].written)])
    })
}

pub fn merge_patterns(cx: &Call, tree: &Tree, terms: Vec<Term>, is_or: bool, budget: &mut Budget) -> Result<Vec<Term>> {
    fn pattern_of(term: &Term, is_or: bool) -> Option<(NodeId, &Shared<Pattern>)> {
        let test = as_test(term).filter(|test| test.negate != is_or && test.parts.is_empty())?;
        let Predicate::Match(Held::Shared(pattern)) = &test.predicate else { return None };
        Some((test.operands[0], pattern))
    }
    let key = |term: &Term| {
        let (operand, pattern) = pattern_of(term, is_or)?;
        Some((OperandKey::of(tree, operand), pattern.is_regex(), pattern.has_automaton()))
    };
    merging::by_key(cx, terms, key, |alike| {
        let parts = cx.collect(alike.iter().filter_map(|term| Some(pattern_of(term, is_or)?.1.clone())))?;
        // Their union would run them one by one too, but in an order that is never learnt.
        if parts.len() <= regex::MOST_APART && parts[0].has_automaton() {
            return Ok(alike);
        }
        let (Some(union), Some((operand, _))) = (budget.union(cx, &parts)?, pattern_of(&alike[0], is_or)) else {
            return Ok(alike);
        };
        let predicate = Predicate::Match(Held::Shared(union));
        let test = Test { parts, ..merged(&alike, predicate, operand, is_or) };
        cx.collect([Term::of_test(tree, test, alike[0].written)])
    })
}

/// Converts a set to its operand's type once, so that the rows need not be converted to the set's.
pub fn convert_set(cx: &Call, tree: &Tree, term: &mut Term, budget: &mut Budget) -> Result {
    if let Kind::Test(test) = &mut term.kind
        && let Predicate::In(set) = &test.predicate
        && let operand = tree.data_type(test.operands[0])
        && operand != set.data_type
        && (operand.ty != set.data_type.ty || operand.unit != DataType::UNIT_FROM_BATCH)
        && test.converted.is_none()
        && let Some(members) = set.sorted_members().map(|members| members.len())
        && budget.spend(members.saturating_mul(operand.ty.width()))
        && let Some(converted) = mixed::convert_set(cx, set, operand)?
    {
        test.converted = Some(Shared::new(cx, converted)?);
    }
    Ok(())
}

fn merged(alike: &[Term], predicate: Predicate<'static>, operand: NodeId, is_or: bool) -> Test {
    Test::new(as_test(&alike[0]).map_or(operand, |test| test.node), predicate, [operand, 0, 0], !is_or)
}

/// Terms whose list would be past a limit still run one by one.
pub fn unless_refused<T>(cx: &Call, result: Result<T>) -> Result<Option<T>> {
    match result.map_err(|failed| cx.report(failed)) {
        Ok(list) => Ok(Some(list)),
        Err(report) if report.status == Status::Limit => Ok(None),
        Err(report) => Err(cx.repeat(report)),
    }
}
