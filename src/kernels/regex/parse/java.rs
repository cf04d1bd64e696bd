//! Java's line anchors, and the expressions whose answer depends on its UTF-16.

use super::reader::Reader;
use crate::call::Result;
use crate::kernels::regex::classes::{Classes, Span, count, holds, members};
use crate::kernels::regex::dialect::Dialect;
use crate::kernels::regex::encoding::{LAST_CODE, SURROGATES};
use crate::kernels::regex::expression::{Look, Node};
use crate::kernels::regex::named_classes::{WIDE_LINE_ENDS, line_ends};

/// From this JDK on, the only class with which a match can start between the halves of a surrogate pair is `.`.
const STARTS_AT_CODE_POINTS_SINCE: u8 = 16;

/// Does nothing in RE2's dialect.
pub fn resolve(reader: &mut Reader, node: &mut Node) -> Result {
    let Dialect::Java(jdk) = reader.options.dialect else { return Ok(()) };
    // Java finds `\B` between the halves of a surrogate pair, and no `(?m)^` at the very end.
    if node.has_look(&[Look::NotWordBoundary, Look::CrlfLineStart]) && node.matches_empty(|_| true) {
        return Err(reader.unsupported(r"\B or (?m)^ in an expression that can match the empty text"));
    }
    if starts_within_a_pair(&reader.classes, jdk, node, &mut false) {
        return Err(reader.unsupported("an expression that can start to match within a surrogate pair"));
    }
    resolve_anchors(reader, node, true, true)
}

/// Whether `node` can take the second half of a pair first, where it could not have taken the whole pair.
/// `follows_assertion` says whether a `\B` has been passed, which may hold only between the halves.
fn starts_within_a_pair(classes: &Classes, jdk: u8, node: &Node, follows_assertion: &mut bool) -> bool {
    match node {
        Node::Class(class) => {
            let spans = classes.spans(*class);
            let stops = members(line_ends(Dialect::Java(jdk))).filter(|&code| !holds(spans, code)).count();
            let is_dot = count(spans) + stops > LAST_CODE as usize;
            let takes_a_half = holds(spans, SURROGATES.end - 1) && (is_dot || jdk < STARTS_AT_CODE_POINTS_SINCE);
            let takes_every_pair = matches!(spans.last(), Some((..=0x1_0000, LAST_CODE)));
            takes_a_half && (*follows_assertion || !takes_every_pair)
        }
        Node::Look(look) => {
            *follows_assertion |= *look == Look::NotWordBoundary;
            false
        }
        // A later round may follow a `\B` that an empty round passed.
        Node::Repeat { body, .. } => {
            *follows_assertion |= body.matches_empty(|_| true) && body.has_look(&[Look::NotWordBoundary]);
            starts_within_a_pair(classes, jdk, body, follows_assertion)
        }
        Node::Sequence(items) => {
            let passed = items.iter().take_while(|item| item.matches_empty(|look| look == Look::NotWordBoundary));
            let reached = passed.count() + 1;
            items.iter().take(reached).any(|item| starts_within_a_pair(classes, jdk, item, follows_assertion))
        }
        Node::Alternation(branches) => {
            let before = *follows_assertion;
            branches.iter().any(|branch| {
                let mut after = before;
                let starts = starts_within_a_pair(classes, jdk, branch, &mut after);
                *follows_assertion |= after && branch.matches_empty(|_| true);
                starts
            })
        }
    }
}

/// Java's anchors look further than one character. At the edge of a match, consuming the line end does as well.
/// `is_first` and `is_last` say that nothing is matched before or after `node`.
fn resolve_anchors(reader: &mut Reader, node: &mut Node, is_first: bool, is_last: bool) -> Result {
    match node {
        Node::Look(look @ (Look::CrlfLineStart | Look::CrlfLineEnd | Look::LastLineEnd)) => {
            if !(if *look == Look::CrlfLineStart { is_first } else { is_last }) {
                return Err(reader.unsupported("a line anchor in the middle of an expression"));
            }
            *node = consuming(reader, *look)?;
            Ok(())
        }
        Node::Class(_) | Node::Look(_) => Ok(()),
        Node::Repeat { body, max, .. } => {
            let is_once = *max == Some(1);
            resolve_anchors(reader, body, is_first && is_once, is_last && is_once)
        }
        Node::Sequence(items) => {
            let count = items.len();
            items.iter_mut().enumerate().try_for_each(|(index, item)| {
                resolve_anchors(reader, item, is_first && index == 0, is_last && index + 1 == count)
            })
        }
        Node::Alternation(branches) => {
            branches.iter_mut().try_for_each(|branch| resolve_anchors(reader, branch, is_first, is_last))
        }
    }
}

#[inline(never)]
fn consuming(reader: &mut Reader, anchor: Look) -> Result<Node> {
    let cx = reader.cx;
    let mut class = |spans: &[Span]| Ok(Node::Class(reader.classes.add(cx, cx.copied(spans)?)?));
    let wide = class(&WIDE_LINE_ENDS)?;
    if anchor != Look::LastLineEnd {
        return cx.collect([Node::Look(anchor), wide]).map(Node::Alternation);
    }
    let mut optional = |code| Node::repeat(cx, class(&[(code, code)])?, 0, Some(1));
    let ascii = Node::sequence(cx, [Node::Look(Look::CrlfLineEnd), optional(0x0D)?, optional(0x0A)?])?;
    Node::sequence(cx, [Node::Alternation(cx.collect([ascii, wide])?), Node::Look(Look::End)])
}
