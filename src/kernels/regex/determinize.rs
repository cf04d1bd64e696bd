//! Has `regex-automata` build a DFA, within bounds.

use super::dfa::Dfa;
use super::expression::Node;
use super::limits::{Budget, STATE_SET_BYTES, TABLE_BYTES, THOMPSON_BYTES, check_workspace};
use crate::call::{Call, Result};
use regex_automata::dfa::{StartKind, dense};
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_syntax::hir::{Class, ClassUnicode, Hir, Repetition};

/// Says what the DFA reads for a class: UTF-8, or one byte.
pub type Encode<'a> = &'a dyn Fn(&ClassUnicode) -> Class;

/// `None` if the DFA would be too large.
pub fn determinize(cx: &Call, node: &Node, encode: Encode, budget: &mut Budget) -> Result<Option<Dfa>> {
    if !budget.allows_table() {
        return Ok(None);
    }
    check_workspace(cx, 0)?;
    let Some(built) = build(&to_hir(node, encode)) else {
        budget.spend_table(TABLE_BYTES);
        return Ok(None);
    };
    budget.spend_table(built.memory_usage());
    Dfa::new(cx, &built).map(Some)
}

fn build(hir: &Hir) -> Option<dense::DFA<Vec<u32>>> {
    let config = thompson::Config::new().utf8(false).which_captures(WhichCaptures::None);
    let nfa =
        thompson::Compiler::new().configure(config.nfa_size_limit(Some(THOMPSON_BYTES))).build_from_hir(hir).ok()?;
    let config = dense::Config::new()
        .start_kind(StartKind::Unanchored)
        .accelerate(false)
        .determinize_size_limit(Some(STATE_SET_BYTES))
        .dfa_size_limit(Some(TABLE_BYTES));
    dense::Builder::new().configure(config).build_from_nfa(&nfa).ok()
}

fn to_hir(node: &Node, encode: Encode) -> Hir {
    let children = || node.children().iter().map(|child| to_hir(child, encode)).collect();
    match node {
        Node::Class(class) => Hir::class(encode(class)),
        Node::Look(look) => Hir::look(*look),
        Node::Repeat { body, min, max } => {
            Hir::repetition(Repetition { min: *min, max: *max, greedy: true, sub: Box::new(to_hir(body, encode)) })
        }
        Node::Sequence(_) => Hir::concat(children()),
        Node::Alternation(_) => Hir::alternation(children()),
    }
}
