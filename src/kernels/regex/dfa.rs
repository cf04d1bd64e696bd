//! A lazy DFA that only says whether a row matches, and steps several rows at once.
//!
//! The plain loop is `state = table[state + classes[byte]]` for each byte. Each load waits for the one before, so one
//! row takes five or six cycles a byte, and the loop's end is mispredicted. Two changes bring that near one cycle:
//!
//! - Rows step [`ABREAST`] at a time, so that their loads overlap.
//! - They step in rounds of a *chunk* of bytes with no branch. A match is a state that is never left, so it can be seen
//!   afterwards, and so is a transition that is not yet known. A row that ends within a round runs on over whatever
//!   follows it, and its state at its real end is read back from a trace.

use super::cache::{Cache, State, UNKNOWN};
use super::nfa::Nfa;
use super::state_set::StateSet;
use crate::call::{Call, Result};
use crate::column::{Scratch, Text};
use crate::simd::Ones;
use std::mem::MaybeUninit;

/// These were set by the cases of the race's `expressions` cohort that have no landmark.
const ABREAST: usize = 8;
/// The first rounds are short, since most rows end or match within them.
const SHORT_CHUNK: usize = 16;
const SHORT_ROUNDS: usize = 2;
const LONG_CHUNK: usize = 32;
/// This many take no longer than one.
const FEW_ABREAST: usize = 4;
/// The words of the largest set of NFA states that is kept on the stack.
const MOST_STACK_WORDS: usize = 1024;

pub struct Dfa {
    pub nfa: Nfa,
    cache: Cache,
    /// Every entry is below the cache's stride, less one for the end of the row.
    classes: [u8; 256],
    start: State,
    /// The state in which to start after each class of bytes, for the assertions that look back.
    start_after: Vec<State>,
    /// In the states from [`Cache::matched`] up to this, no match has begun.
    last_idle: State,
}

/// Up to 64 rows, and how far each has come.
pub struct Cursors<'a> {
    pub texts: [Text<'a>; 64],
    /// No match starts before it.
    pub from: [usize; 64],
    /// Past it, the DFA gives a row back as soon as no match is under way.
    pub until: [usize; 64],
}

#[derive(Default)]
pub struct Outcome {
    pub matched: u64,
    /// Those that were given back, with [`Cursors::from`] moved on.
    pub paused: u64,
    /// Those that needed a state which the cache couldn't take.
    unknown: u64,
}

/// How far each row has come through the DFA.
struct Progress {
    at: [usize; 64],
    states: [State; 64],
    /// The rows that go on.
    open: u64,
    outcome: Outcome,
}

impl Dfa {
    pub fn new(cx: &Call, nfa: Nfa, cache_bytes: usize) -> Result<Self> {
        let classes = nfa.byte_classes();
        let count = usize::from(classes.into_iter().max().unwrap_or(0)) + 1;
        let cache = Cache::new(cx, &nfa, count as u32 + 1, cache_bytes)?;
        let mut start_after = cx.filled(UNKNOWN, count)?;
        let mut writer = cache.wait_to_hold();
        let start = writer.idle_state(&nfa, nfa.context_after(None));
        for (byte, class) in (0..=u8::MAX).zip(classes) {
            if let state @ &mut UNKNOWN = &mut start_after[usize::from(class)] {
                *state = writer.idle_state(&nfa, nfa.context_after(Some(byte)));
            }
        }
        drop(writer);
        let last_idle = start_after.iter().copied().fold(start, State::max);
        Ok(Self { nfa, cache, classes, start, start_after, last_idle })
    }

    /// Steps `rows` until each matches, can't match, or is given back.
    #[inline(never)]
    pub fn run(&self, cursors: &mut Cursors, rows: u64) -> Outcome {
        let mut progress = Progress { at: [0; 64], states: [UNKNOWN; 64], open: rows, outcome: Outcome::default() };
        for row in Ones(rows).map(|row| row % 64) {
            let text = cursors.texts[row].bytes();
            let from = self.nfa.place_to_start(text, cursors.from[row]);
            cursors.from[row] = from;
            progress.at[row] = from;
            progress.states[row] =
                text[..from].last().map_or(self.start, |&byte| self.start_after[self.column(Some(byte))]);
        }
        let mut round = 0;
        while progress.open != 0 {
            let mut waiting = std::mem::take(&mut progress.open);
            while waiting != 0 {
                let step = match (waiting.count_ones() as usize, round < SHORT_ROUNDS) {
                    (1, _) => Self::step_abreast::<1, SHORT_CHUNK>,
                    (..=FEW_ABREAST, _) => Self::step_abreast::<FEW_ABREAST, SHORT_CHUNK>,
                    (_, true) => Self::step_abreast::<ABREAST, SHORT_CHUNK>,
                    (_, false) => Self::step_abreast::<ABREAST, LONG_CHUNK>,
                };
                waiting = step(self, cursors, &mut progress, waiting);
            }
            round += 1;
        }
        let mut outcome = progress.outcome;
        for row in Ones(outcome.paused) {
            cursors.from[row] = progress.at[row];
        }
        for row in Ones(outcome.unknown) {
            outcome.matched |= u64::from(self.simulate(cursors.texts[row].bytes(), cursors.from[row])) << row;
        }
        outcome
    }

    #[inline(always)]
    fn column(&self, byte: Option<u8>) -> usize {
        byte.map_or(self.cache.stride as usize - 1, |byte| self.classes[usize::from(byte)].into())
    }

    /// `state` comes from this DFA.
    #[inline(always)]
    fn next(&self, state: State, byte: Option<u8>) -> State {
        // SAFETY: no state enters or leaves this module, and `new` made the stride one more than the classes.
        unsafe { self.cache.next(state, self.column(byte)) }
    }

    /// Steps the first `N` of the `waiting` rows through a chunk, and gives the rest.
    #[inline(never)]
    fn step_abreast<const N: usize, const CHUNK: usize>(
        &self,
        cursors: &Cursors,
        progress: &mut Progress,
        mut waiting: u64,
    ) -> u64 {
        // With the bytes on the stack, the states have the registers to themselves.
        let mut chunks = [[0; CHUNK]; N];
        let mut states = [UNKNOWN; N];
        let before = waiting;
        // A lane with no row of its own repeats the last.
        let last = 1 << waiting.ilog2();
        for (chunk, state) in chunks.iter_mut().zip(&mut states) {
            let row = (waiting | last).trailing_zeros() as usize % 64;
            waiting &= waiting.wrapping_sub(1);
            let rest = &cursors.texts[row].padded[progress.at[row]..];
            match rest.first_chunk() {
                Some(whole) => *chunk = *whole,
                None => chunk[..rest.len()].copy_from_slice(rest),
            }
            *state = progress.states[row];
        }

        // Filling it with zeros first would take a tenth of the time.
        let mut trace = [[MaybeUninit::uninit(); N]; CHUNK];
        for step in 0..CHUNK {
            for lane in 0..N {
                states[lane] = self.next(states[lane], Some(chunks[lane][step]));
                trace[step][lane].write(states[lane]);
            }
        }

        let [mut matched, mut unsettled, mut idle] = [0; 3];
        for (lane, row) in (0..N).zip(Ones(before).map(|row| row % 64)) {
            let (text, start) = (cursors.texts[row], progress.at[row]);
            let end = text.size.min(start + CHUNK);
            // SAFETY: the loop above wrote all of the trace.
            let traced = unsafe { trace[(end - start).wrapping_sub(1) % CHUNK][lane].assume_init() };
            let mut state = if end == start { progress.states[row] } else { traced };
            state = std::hint::select_unpredictable(end == text.size, self.next(state, None), state);
            if state == UNKNOWN {
                state = self.step_and_learn(progress.states[row], &text.padded[start..end], end == text.size);
                progress.outcome.unknown |= u64::from(state == UNKNOWN) << row;
            }
            progress.at[row] = end;
            progress.states[row] = state;
            matched |= u64::from(state == self.cache.matched()) << row;
            unsettled |= u64::from(state > self.cache.matched()) << row;
            idle |= u64::from((state <= self.last_idle) & (end > cursors.until[row])) << row;
        }
        progress.outcome.matched |= matched;
        progress.outcome.paused |= unsettled & idle;
        progress.open |= unsettled & !idle;
        waiting
    }

    /// Adds the transitions that are missing on the way. [`UNKNOWN`] if it can't.
    #[cold]
    fn step_and_learn(&self, mut state: State, bytes: &[u8], is_last: bool) -> State {
        let Some(mut writer) = self.cache.try_to_extend() else { return UNKNOWN };
        for byte in bytes.iter().copied().map(Some).chain(is_last.then_some(None)) {
            state = match self.next(state, byte) {
                UNKNOWN if state != UNKNOWN => writer.add_transition(&self.nfa, state, self.column(byte), byte),
                known => known,
            };
        }
        state
    }

    #[inline(never)]
    fn simulate(&self, text: &[u8], from: usize) -> bool {
        let words = self.nfa.words();
        if words > MOST_STACK_WORDS {
            return self.nfa.matches(&mut self.cache.wait_to_hold().scratch(&self.nfa), text, from);
        }
        let mut room = Scratch::<{ StateSet::room(MOST_STACK_WORDS) }>::new();
        self.nfa.matches(&mut StateSet::new(room.filled(StateSet::room(words), 0), words), text, from)
    }
}
