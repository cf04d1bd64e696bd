//! Thompson's NFA over characters, and its simulation: the matcher that works for every expression and every row.
//!
//! The simulation keeps the set of states that the text so far can reach, and moves them all at each character, so a
//! row costs its length times the states at worst. Those of `regex-automata` need a cache on the heap. Here a set is
//! a bitmap on the stack, and a class is one state however many bytes its members have.

use super::dialect::Encoding;
use super::expression::{Node, holds};
use super::limits::MAX_STATES;
use super::word_marks::{Role, WordMarks};
use crate::call::{Call, Result};
use crate::column::Scratch;
use crate::simd::Ones;
use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange, Look};
use std::collections::HashMap;
use std::ops::Range;

/// With the accepting state.
const SET_WORDS: usize = (MAX_STATES + 1).div_ceil(64);
const ACCEPT: u32 = 0;

#[derive(Clone, Copy)]
enum State {
    Accept,
    Class { class: u32, next: u32 },
    Look { look: Look, next: u32 },
    Split(u32, u32),
}

struct Class {
    ascii: u128,
    /// Its part of [`Nfa::ranges`].
    ranges: Range<usize>,
}

pub struct Nfa {
    states: Vec<State>,
    start: u32,
    classes: Vec<Class>,
    ranges: Vec<ClassUnicodeRange>,
}

struct Builder<'a> {
    cx: &'a Call,
    nfa: Nfa,
    /// The rounds of a repeat share their classes.
    known: HashMap<*const ClassUnicode, u32>,
}

impl Builder<'_> {
    fn add(&mut self, state: State) -> Result<u32> {
        self.cx.push(&mut self.nfa.states, state)?;
        Ok(self.nfa.states.len() as u32 - 1)
    }

    fn class(&mut self, members: &ClassUnicode) -> Result<u32> {
        if let Some(&class) = self.known.get(&std::ptr::from_ref(members)) {
            return Ok(class);
        }
        let ascii = members.iter().flat_map(|range| range.start()..=range.end()).take_while(char::is_ascii);
        let ascii = ascii.fold(0, |bits, member| bits | 1 << u32::from(member));
        let first = self.nfa.ranges.len();
        let class = self.nfa.classes.len() as u32;
        self.cx.extend(&mut self.nfa.ranges, members.ranges())?;
        self.cx.push(&mut self.nfa.classes, Class { ascii, ranges: first..self.nfa.ranges.len() })?;
        self.known.insert(members, class);
        Ok(class)
    }

    /// Adds states that match `node` and go on to `next`, and gives the first.
    fn compile(&mut self, node: &Node, next: u32) -> Result<u32> {
        match node {
            Node::Class(members) => {
                let class = self.class(members)?;
                self.add(State::Class { class, next })
            }
            Node::Look(look) => self.add(State::Look { look: *look, next }),
            Node::Sequence(items) => items.iter().try_rfold(next, |next, item| self.compile(item, next)),
            Node::Alternation(branches) => {
                let first = self.compile(&branches[0], next)?;
                branches[1..].iter().try_fold(first, |others, branch| {
                    let branch = self.compile(branch, next)?;
                    self.add(State::Split(branch, others))
                })
            }
            Node::Repeat { body, min, max } => {
                let mut rest = next;
                if let Some(max) = max {
                    for _ in *min..*max {
                        let round = self.compile(body, rest)?;
                        rest = self.add(State::Split(round, next))?;
                    }
                } else {
                    rest = self.add(State::Accept)?;
                    let round = self.compile(body, rest)?;
                    self.nfa.states[rest as usize] = State::Split(round, next);
                }
                (0..*min).try_fold(rest, |rest, _| self.compile(body, rest))
            }
        }
    }
}

/// The place between two characters. `None` is the edge of the row.
#[derive(Clone, Copy)]
struct Gap {
    before: Option<u32>,
    after: Option<u32>,
    is_word_boundary: bool,
}

impl Gap {
    fn satisfies(self, look: Look) -> bool {
        const LF: Option<u32> = Some(0x0A);
        const CR: Option<u32> = Some(0x0D);
        let splits_crlf = self.before == CR && self.after == LF;
        match look {
            Look::Start => self.before.is_none(),
            Look::End => self.after.is_none(),
            Look::StartLF => matches!(self.before, None | LF),
            Look::EndLF => matches!(self.after, None | LF),
            Look::StartCRLF => matches!(self.before, None | LF | CR) && !splits_crlf,
            Look::EndCRLF => matches!(self.after, None | LF | CR) && !splits_crlf,
            Look::WordAscii => self.is_word_boundary,
            Look::WordAsciiNegate => !self.is_word_boundary,
            _ => unreachable!("neither dialect has {look:?}"),
        }
    }
}

/// Follows a row, and says where its words start and end.
struct Words<'a> {
    marks: Option<&'a WordMarks>,
    is_in_word: bool,
    has_base: bool,
}

impl Words<'_> {
    /// Whether there is a boundary before the next character.
    fn step(&mut self, next: Option<u32>) -> bool {
        let was_in_word = self.is_in_word;
        let byte = next.and_then(|code| u8::try_from(code).ok());
        self.is_in_word = byte.is_some_and(regex_syntax::is_word_byte);
        let (Some(marks), Some(code)) = (self.marks, next) else { return was_in_word != self.is_in_word };

        let role = marks.role(code);
        let is_attached_mark = role == Role::Mark && self.has_base;
        let is_boundary = was_in_word != (self.is_in_word || is_attached_mark);
        // Java looks back by UTF-16 units, so it loses the base at a surrogate pair.
        self.has_base = (role == Role::Base || is_attached_mark) && code <= 0xFFFF;
        self.is_in_word |= is_attached_mark && self.has_base;
        is_boundary
    }
}

fn insert(set: &mut [u64], state: u32) {
    set[state as usize / 64] |= 1 << (state % 64);
}

impl Nfa {
    /// `node` has at most [`MAX_STATES`] states.
    pub fn new(cx: &Call, node: &Node) -> Result<Self> {
        let nfa = Self { states: Vec::new(), start: ACCEPT, classes: Vec::new(), ranges: Vec::new() };
        let mut builder = Builder { cx, nfa, known: HashMap::new() };
        builder.add(State::Accept)?;
        let start = builder.compile(node, ACCEPT)?;
        Ok(Self { start, ..builder.nfa })
    }

    pub fn states(&self) -> usize {
        self.states.len()
    }

    #[inline(never)]
    pub fn matches(&self, mut text: &[u8], encoding: Encoding, marks: Option<&WordMarks>) -> bool {
        let mut scratch: [Scratch<SET_WORDS>; 3] = [Scratch::new(), Scratch::new(), Scratch::new()];
        let [mut reached, visited, mut moved] = scratch.each_mut().map(|set| set.filled(self.states().div_ceil(64), 0));
        let mut words = Words { marks, is_in_word: false, has_base: false };
        let mut before = None;
        loop {
            let after = (!text.is_empty()).then(|| {
                let (code, size) = encoding.decode(text);
                text = &text[size..];
                code
            });
            // A match may start anywhere.
            insert(reached, self.start);
            if self.step(Gap { before, after, is_word_boundary: words.step(after) }, reached, visited, moved) {
                return true;
            }
            if after.is_none() {
                return false;
            }
            std::mem::swap(&mut reached, &mut moved);
            before = after;
        }
    }

    /// Visits all that `reached` leads to within `gap`, and moves it over the next character into `moved`. Says
    /// whether it met the accepting state. Otherwise it leaves `reached` and `visited` empty.
    #[inline(always)]
    fn step(&self, gap: Gap, reached: &mut [u64], visited: &mut [u64], moved: &mut [u64]) -> bool {
        // States are numbered from the end of the expression, so only a loop leads to a higher one.
        let mut end = reached.len();
        let mut last_class = (u32::MAX, false);
        while end > 0 {
            let word = end - 1;
            let fresh = std::mem::take(&mut reached[word]) & !visited[word];
            visited[word] |= fresh;
            if fresh == 0 {
                end = word;
            }
            for bit in Ones(fresh) {
                match self.states[64 * word + bit] {
                    State::Accept => return true,
                    State::Class { class, next } => {
                        if class != last_class.0 {
                            last_class = (class, gap.after.is_some_and(|code| self.class_holds(class, code)));
                        }
                        moved[next as usize / 64] |= u64::from(last_class.1) << (next % 64);
                    }
                    State::Look { look, next } if gap.satisfies(look) => {
                        insert(reached, next);
                    }
                    State::Look { .. } => {}
                    State::Split(one, other) => {
                        insert(reached, one);
                        insert(reached, other);
                        end = end.max(one.max(other) as usize / 64 + 1);
                    }
                }
            }
        }
        visited.fill(0);
        false
    }

    #[inline(always)]
    fn class_holds(&self, class: u32, code: u32) -> bool {
        let class = &self.classes[class as usize];
        if code < 128 { class.ascii >> code & 1 == 1 } else { holds(&self.ranges[class.ranges.clone()], code) }
    }
}
