//! A DFA that only says whether a row matches, and steps several rows at once.
//!
//! The plain loop is `state = table[state + classes[byte]]` for each byte. Each load waits for the one before, so one
//! row takes five or six cycles a byte, and the loop's end is mispredicted. Two changes bring that near one cycle:
//!
//! - Rows step [`ABREAST`] at a time, so that their loads overlap.
//! - They step in rounds of [`CHUNK`] bytes with no branch. A match is a state that is never left, so it can be seen
//!   afterwards. A row that ends within a round runs on over whatever follows it, and its state at its real end is
//!   read back from a trace.

use crate::call::{Call, Result};
use crate::column::Text;
use regex_automata::dfa::{Automaton as _, dense};
use regex_automata::util::{primitives::StateID, start};

/// Both were set by the cases of the race's `regex` cohort that have no literal.
const ABREAST: usize = 4;
const CHUNK: usize = 16;

/// A state is where its transitions start in the table. That of a match comes second, and neither is ever left.
const DEAD: u32 = 0;

pub struct Dfa {
    /// For each state, the next for each class of bytes and then for the end of the row. Every entry is a state.
    table: Vec<u32>,
    /// Every entry is below `stride - 1`.
    classes: Box<[u8; 256]>,
    stride: u32,
    start: u32,
    /// The state in which to start after each byte, for the assertions that look back.
    start_after: Box<[u32; 256]>,
}

/// A row on its way through the DFA.
#[derive(Clone, Copy)]
struct Cursor<'a> {
    /// From the next byte on, with the bytes that follow the row in its buffer.
    padded: &'a [u8],
    remaining: usize,
    state: u32,
    row: u32,
}

impl Dfa {
    /// Copies the states that come before a match.
    pub fn new(cx: &Call, source: &dense::DFA<Vec<u32>>) -> Result<Self> {
        let byte_classes = source.byte_classes();
        let classes = cx.boxed(std::array::from_fn(|byte| byte_classes.get(byte as u8)))?;
        let examples: Vec<_> = byte_classes.representatives(..).collect();
        let stride = examples.len() as u32;
        assert!(classes.iter().all(|&class| u32::from(class) < stride - 1));

        let mut numbers = std::collections::HashMap::new();
        let mut queue = Vec::new();
        let mut number = |queue: &mut Vec<StateID>, id: StateID| match id {
            _ if source.is_dead_state(id) => DEAD,
            _ if source.is_match_state(id) => stride,
            _ => *numbers.entry(id).or_insert_with(|| {
                queue.push(id);
                (queue.len() as u32 + 1) * stride
            }),
        };
        let mut start_state = |before| {
            let id = source.start_state(&start::Config::new().look_behind(before));
            number(&mut queue, id.expect("it was built unanchored, and quits on no byte"))
        };
        let start = start_state(None);
        let start_after = cx.boxed(std::array::from_fn(|byte| start_state(Some(byte as u8))))?;

        let mut table = cx.collect([DEAD, stride].into_iter().flat_map(|state| examples.iter().map(move |_| state)))?;
        let mut copied = 0;
        while let Some(&id) = queue.get(copied) {
            for example in &examples {
                let next =
                    example.as_u8().map_or_else(|| source.next_eoi_state(id), |byte| source.next_state(id, byte));
                cx.push(&mut table, number(&mut queue, next))?;
            }
            copied += 1;
        }
        Ok(Self { table, classes, stride, start, start_after })
    }

    pub fn states(&self) -> usize {
        self.table.len() / self.stride as usize
    }

    /// # Safety
    /// `state` is a state of this DFA.
    #[inline(always)]
    unsafe fn next(&self, state: u32, byte: u8) -> u32 {
        let class = usize::from(self.classes[usize::from(byte)]);
        // SAFETY: a state has `stride` entries in the table, and `new` checked that every class is below that.
        unsafe { *self.table.as_ptr().add(class).add(state as usize) }
    }

    #[inline(always)]
    fn is_settled(&self, state: u32) -> bool {
        state <= self.stride
    }

    #[inline(always)]
    fn matches_at_end(&self, state: u32) -> bool {
        self.table[(state + self.stride - 1) as usize] == self.stride
    }

    /// The plain loop, for bytes that have to be computed.
    #[inline(always)]
    pub fn matches(&self, bytes: impl Iterator<Item = u8>) -> bool {
        let mut state = self.start;
        for byte in bytes {
            // SAFETY: `state` is the start or an entry of the table.
            state = unsafe { self.next(state, byte) };
            if self.is_settled(state) {
                break;
            }
        }
        self.matches_at_end(state)
    }

    /// The mask of the rows that match. Each of at most 64 comes with its number, and a position before which no
    /// match starts.
    #[inline(always)]
    pub fn matches_rows<'a>(&self, rows: impl Iterator<Item = (usize, Text<'a>, usize)>) -> u64 {
        let mut cursors = [self.idle(); 64];
        let mut count = 0;
        for (row, text, from) in rows {
            let state = from.checked_sub(1).map_or(self.start, |at| self.start_after[usize::from(text.padded[at])]);
            cursors[count] =
                Cursor { padded: &text.padded[from..], remaining: text.size - from, state, row: row as u32 };
            count += 1;
        }
        // SAFETY: each cursor has a start state.
        unsafe { self.run(&mut cursors, count) }
    }

    /// Fills a lane that has no row. It never matches.
    #[inline(always)]
    fn idle(&self) -> Cursor<'static> {
        Cursor { padded: &[0; CHUNK], remaining: 0, state: DEAD, row: 0 }
    }

    /// Steps the first `count` cursors until each is settled or at its end.
    ///
    /// # Safety
    /// Each cursor has a state of this DFA.
    #[inline(never)]
    unsafe fn run(&self, cursors: &mut [Cursor; 64], mut count: usize) -> u64 {
        let mut found = 0;
        let mut tails = [[0; CHUNK]; ABREAST];
        let mut traces = [[DEAD; CHUNK + 1]; ABREAST];
        while count > 0 {
            cursors[count..count.next_multiple_of(ABREAST)].fill(self.idle());
            let mut kept = 0;
            for first in (0..count).step_by(ABREAST) {
                let group: [Cursor; ABREAST] = std::array::from_fn(|lane| cursors[(first + lane) % 64]);
                let mut chunks = [&[0; CHUNK]; ABREAST];
                for ((chunk, cursor), tail) in chunks.iter_mut().zip(&group).zip(&mut tails) {
                    *chunk = cursor.padded.first_chunk().unwrap_or_else(|| copy_tail(cursor.padded, tail));
                }

                let mut states = group.map(|cursor| cursor.state);
                for step in 0..CHUNK {
                    for lane in 0..ABREAST {
                        traces[lane][step] = states[lane];
                        // SAFETY: the state is the caller's, `DEAD`, or an entry of the table.
                        states[lane] = unsafe { self.next(states[lane], chunks[lane][step]) };
                    }
                }

                for (lane, cursor) in group.iter().enumerate() {
                    traces[lane][CHUNK] = states[lane];
                    let steps = cursor.remaining.min(CHUNK);
                    let state = traces[lane][steps];
                    let remaining = cursor.remaining - steps;
                    let is_done = (remaining == 0) | self.is_settled(state);
                    found |= u64::from(is_done & self.matches_at_end(state)) << cursor.row;
                    cursors[kept % 64] = Cursor { padded: &cursor.padded[steps..], remaining, state, row: cursor.row };
                    kept += usize::from(!is_done);
                }
            }
            count = kept;
        }
        found
    }
}

/// The last bytes of a buffer, where a whole chunk can't be read.
#[cold]
fn copy_tail<'a>(bytes: &[u8], tail: &'a mut [u8; CHUNK]) -> &'a [u8; CHUNK] {
    tail[..bytes.len()].copy_from_slice(bytes);
    tail
}
