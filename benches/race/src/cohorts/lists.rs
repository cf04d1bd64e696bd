//! Long lists of patterns: against the best form by hand, and against the list with one member fewer.

use std::cell::RefCell;
use std::collections::BTreeSet;

use fastrand::Rng;
use hashbrown::HashSet;

use crate::case::{Case, Cohort, Contender};
use crate::contenders::bitsieve::{self, CaseRule, ListKind};
use crate::contenders::rowwise;
use crate::data::Batch;
use crate::data::text::{Layout, Text};

pub const COHORTS: &[(&str, super::Fill)] = &[("lists", long_lists), ("list-steps", steps)];

const KINDS: [(&str, ListKind); 4] = [
    ("exact", ListKind::Exact),
    ("prefix", ListKind::Prefix),
    ("suffix", ListKind::Suffix),
    ("contains", ListKind::Contains),
];

fn long_lists(cohort: &mut Cohort) {
    let rules = [("sensitive", CaseRule::Sensitive), ("ascii", CaseRule::Ascii), ("fold", CaseRule::Fold)];
    for text in [Text::OrderComment, Text::NonAscii] {
        for (kind_label, kind) in KINDS {
            for (rule_label, rule) in rules {
                for count in [100, 1000, 10_000] {
                    cohort.add(format!("{}/{kind_label}/{rule_label}/{count}", text.label()), || {
                        let members = members(text, kind, count);
                        let batches = text.batches(Layout::Offsets32);
                        let ours = bitsieve::any_of(kind, rule, &members, &batches);
                        Case::new(&batches, ours, by_hand(kind, rule, &members, &batches))
                    });
                }
            }
        }
    }
}

/// The last member matches no row, so the answers are the same without it.
fn steps(cohort: &mut Cohort) {
    for (label, kind) in KINDS {
        for layout in [Layout::Offsets32, Layout::Views] {
            for count in [3, 5, 7, 13, 25, 3280] {
                cohort.add(format!("{}/{label}/{count}", layout.label()), || {
                    let batches = Text::OrderComment.batches(layout);
                    let mut members = members(Text::OrderComment, kind, count - 1);
                    let fewer = bitsieve::any_of(kind, CaseRule::Sensitive, &members, &batches).named("one fewer");
                    members.push("in no comment".into());
                    Case::new(&batches, bitsieve::any_of(kind, CaseRule::Sensitive, &members, &batches), vec![fewer])
                });
            }
        }
    }
}

/// Random rows, or pieces of them. Seven in eight have a letter changed, and so nearly match.
fn members(text: Text, kind: ListKind, count: usize) -> Vec<String> {
    let mut rng = Rng::with_seed(6);
    let rows: Vec<Vec<char>> = text.rows().iter().map(|row| row.chars().collect()).collect();
    let rows: Vec<_> = rows.iter().filter(|row| row.len() >= 16).collect();
    let member = |index: usize| {
        let row = rows[rng.usize(..rows.len())];
        let size = if kind == ListKind::Exact { row.len() } else { rng.usize(8..=16) };
        let start = match kind {
            ListKind::Exact | ListKind::Prefix => 0,
            ListKind::Suffix => row.len() - size,
            ListKind::Contains => rng.usize(..=row.len() - size),
        };
        let mut letters = row[start..][..size].to_vec();
        if !index.is_multiple_of(8) {
            letters[rng.usize(..size)] = rng.lowercase();
        }
        letters.into_iter().collect()
    };
    (0..count).map(member).collect()
}

/// A hash look-up for each length that a member has, or an automaton, on the row in lower case if need be. Needles
/// under the Unicode rule also race bitsieve's ASCII rule, whose answers differ on other text.
fn by_hand(kind: ListKind, rule: CaseRule, members: &[String], batches: &[Batch]) -> Vec<Contender> {
    let lowered = members.iter().map(|member| lower(rule, member.as_bytes(), &mut Vec::new()).to_vec());
    let buffer = RefCell::new(Vec::new());
    if kind == ListKind::Contains {
        let automaton = rowwise::dfa(lowered);
        let search = move |row: &[u8]| automaton.is_match(lower(rule, row, &mut buffer.borrow_mut()));
        let mut peers = vec![rowwise::each_row("aho-corasick DFA", batches, search)];
        if rule == CaseRule::Fold {
            let ascii = bitsieve::any_of(kind, CaseRule::Ascii, members, batches).named("ASCII rule");
            peers.push(Contender { answers: Vec::new(), ..ascii });
        }
        return peers;
    }
    let set: HashSet<Vec<u8>> = lowered.collect();
    let sizes = Vec::from_iter(set.iter().map(Vec::len).collect::<BTreeSet<_>>());
    vec![rowwise::each_row("hash set", batches, move |row| {
        let buffer = &mut buffer.borrow_mut();
        let row = lower(rule, row, buffer);
        let mut sizes = sizes.iter().take_while(|&&size| size <= row.len());
        match kind {
            ListKind::Prefix => sizes.any(|&size| set.contains(&row[..size])),
            ListKind::Suffix => sizes.any(|&size| set.contains(&row[row.len() - size..])),
            _ => set.contains(row),
        }
    })]
}

/// On the race's text, this is Unicode's simple case folding.
#[inline(always)]
fn lower<'a>(rule: CaseRule, text: &'a [u8], buffer: &'a mut Vec<u8>) -> &'a [u8] {
    if rule == CaseRule::Sensitive {
        return text;
    }
    buffer.clear();
    if rule == CaseRule::Ascii || text.is_ascii() {
        buffer.extend(text.iter().map(u8::to_ascii_lowercase));
        return buffer;
    }
    for letter in String::from_utf8_lossy(text).chars().flat_map(char::to_lowercase) {
        let folded = if letter == 'ς' { 'σ' } else { letter };
        buffer.extend(folded.encode_utf8(&mut [0; 4]).bytes());
    }
    buffer
}
