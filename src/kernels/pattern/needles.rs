//! Many needles in one pass, under one case rule.
//!
//! The plain method folds a row a character at a time, and steps the automaton of the folded needles through that.
//! Most rows need no folding, since the `alphabet` maps the bytes of every case to the same classes.
//!
//! Each step waits for the load of the last, so several rows step abreast. Rows take turns of a fixed size, so that
//! the end of one costs no mispredicted branch.

use super::alphabet::{Alphabet, MAPS, Map, class_of};
use super::automaton::{Automaton, MATCHED, OTHER, State, TABLE_BYTES};
use super::folded::FoldedCharacters;
use crate::call::{Call, Result};
use crate::column::{Rows, Text};
use crate::kernels::membership::{ByteStrings, Side};
use crate::kernels::text::Case;
use crate::simd::Ones;
use std::fmt;

/// The bytes in a turn. In the race's `needles` cohort, 8 spends too much on starting one, and 32 on filler.
const TURN: usize = 16;
/// The rows that step together. With more, x86-64 runs out of registers.
const ABREAST: usize = 5;

/// How far each row has been searched.
struct Progress {
    states: [State; 64],
    last_bytes: [u8; 64],
}

impl Progress {
    #[inline(always)]
    fn rows_where(&self, rows: u64, test: impl Fn(State) -> bool) -> u64 {
        rows & self.states.iter().rev().fold(0, |passed, &state| passed << 1 | u64::from(test(state)))
    }
}

/// Copies what whole turns leave of `text` over the start of `tail`.
#[inline(always)]
fn copy_tail(text: Text, tail: &mut [u8; TURN]) {
    const KEPT: [[u8; TURN]; 2] = [[0xff; TURN], [0; TURN]];
    let size = text.size % TURN;
    let rest = &text.padded[text.size - size..];
    let Some(bytes) = rest.first_chunk::<TURN>() else { return tail[..size].copy_from_slice(&rest[..size]) };
    for ((filled, byte), kept) in tail.iter_mut().zip(bytes).zip(&KEPT.as_flattened()[TURN - size..][..TURN]) {
        *filled = byte & kept | *filled & !kept;
    }
}

pub struct NeedleSet {
    case: Case,
    alphabet: Alphabet,
    maps: Vec<Map>,
    /// A byte that ends no match. `None` if the needles use them all.
    filler: Option<u8>,
    automaton: Automaton,
}

impl NeedleSet {
    /// `needles` are folded, and as [`Automaton::new`] asks.
    pub fn new(cx: &Call, case: Case, needles: &ByteStrings) -> Result<Self> {
        let alphabet = Alphabet::new(cx, case, needles)?;
        let maps = alphabet.maps(cx, case, needles)?;
        let automaton = Automaton::new(cx, needles, alphabet.width(), |folded| alphabet.read(folded), TABLE_BYTES)?;
        // A continuation byte could finish a character that a row leaves unfinished.
        let fills = |byte: u8| maps[0][usize::from(byte)] == OTHER && !(case.is_unicode() && byte & 0xc0 == 0x80);
        let filler = (0..=255).find(|&byte| fills(byte));
        Ok(Self { case, alphabet, maps, filler, automaton })
    }

    /// Roughly the cycles that a row takes.
    pub fn cost(&self) -> usize {
        80
    }

    /// The `live` rows that hold a needle.
    pub fn test_rows(&self, rows: &Rows, live: u64) -> u64 {
        let root = self.automaton.root();
        let mut progress = Progress { states: [root; 64], last_bytes: [0; 64] };
        let mut texts = [Text::exact(&[]); 64];
        let mut bytes: [&[u8]; 64] = [&[]; 64];
        let mut with_a_turn = 0;
        for row in Ones(live).map(|row| row % 64) {
            texts[row] = rows.text(row);
            bytes[row] = texts[row].bytes();
            with_a_turn |= u64::from(texts[row].size >= TURN) << row;
        }
        let mut at = 0;
        while with_a_turn != 0 {
            with_a_turn = self.take_turns(&bytes, at, &mut progress, with_a_turn);
            at += TURN;
        }

        // What is left of each row is filled up to a turn, so that no branch depends on its size.
        let open = progress.rows_where(live, |state| state >= root);
        if let Some(filler) = self.filler {
            let mut tails = [[filler; TURN]; 64];
            Ones(open).for_each(|row| copy_tail(texts[row % 64], &mut tails[row % 64]));
            self.take_turns(&tails.each_ref().map(|tail| &tail[..]), 0, &mut progress, open);
        } else {
            Ones(open).for_each(|row| self.step_alone(bytes[row].as_chunks::<TURN>().1, &mut progress, row));
        }

        let mut matched = progress.rows_where(live, |state| state == MATCHED);
        if self.case.is_unicode() {
            let gave_up = progress.rows_where(live, |state| state == self.automaton.gave_up());
            Ones(gave_up).for_each(|row| matched |= u64::from(self.search_by_characters(bytes[row])) << row);
        }
        matched
    }

    /// Steps each of `rows` through the turn from `at`, and says which are undecided and have another whole turn.
    fn take_turns(&self, bytes: &[&[u8]; 64], at: usize, progress: &mut Progress, rows: u64) -> u64 {
        let abreast = if self.case.is_unicode() { Self::step_abreast::<MAPS> } else { Self::step_abreast::<1> };
        let mut with_another = 0;
        let mut waiting = rows;
        // A lane with no row of its own repeats the last.
        let last = 1 << (rows | 1).ilog2();
        while waiting != 0 {
            let before = waiting;
            let mut lanes = [0; ABREAST];
            let mut turns = [&[0; TURN]; ABREAST];
            for (row, turn) in lanes.iter_mut().zip(&mut turns) {
                *row = (waiting | last).trailing_zeros() as usize % 64;
                *turn = bytes[*row][at..].first_chunk().expect("the row has a whole turn left");
                waiting &= waiting.wrapping_sub(1);
            }
            if abreast(self, &turns, &lanes, progress).is_none() {
                Ones(before ^ waiting).for_each(|row| self.step_alone(&bytes[row][at..][..TURN], progress, row));
            }
            for row in lanes {
                let is_open = progress.states[row] >= self.automaton.root();
                with_another |= u64::from(is_open & (bytes[row].len() >= at + 2 * TURN)) << row;
            }
        }
        with_another
    }

    /// Takes the turns of the rows in `lanes`, a byte of each at a time. `None`, with nothing changed, if one meets a
    /// plain state: with no call in it, the loop keeps every state in a register. `N` is the number of maps.
    #[inline(never)]
    fn step_abreast<const N: usize>(
        &self,
        turns: &[&[u8; TURN]; ABREAST],
        lanes: &[usize; ABREAST],
        progress: &mut Progress,
    ) -> Option<()> {
        let maps: &[Map; N] = self.maps.first_chunk()?;
        let mut states = [MATCHED; ABREAST];
        for ((state, turn), row) in states.iter_mut().zip(turns).zip(lanes) {
            let class = class_of(maps, progress.last_bytes[row % 64], turn[0]);
            *state = self.automaton.step_in_table(progress.states[row % 64], class)?;
        }
        for index in 1..TURN {
            for (state, turn) in states.iter_mut().zip(turns) {
                *state = self.automaton.step_in_table(*state, class_of(maps, turn[index - 1], turn[index]))?;
            }
        }
        for ((state, turn), row) in states.into_iter().zip(turns).zip(lanes) {
            progress.states[row % 64] = state;
            progress.last_bytes[row % 64] = turn[TURN - 1];
        }
        Some(())
    }

    #[inline(never)]
    fn step_alone(&self, bytes: &[u8], progress: &mut Progress, row: usize) {
        let mut state = progress.states[row];
        let mut last_byte = progress.last_bytes[row];
        for &byte in bytes {
            state = self.automaton.step(state, class_of(&self.maps, last_byte, byte));
            last_byte = byte;
        }
        progress.states[row] = state;
        progress.last_bytes[row] = last_byte;
    }

    #[inline(never)]
    fn search_by_characters(&self, text: &[u8]) -> bool {
        let mut state = self.automaton.root();
        FoldedCharacters { case: self.case, side: Side::Start, rest: text }.any(|(bytes, size)| {
            let mut at = 0;
            while at < size {
                let (class, size) = self.alphabet.read(&bytes[at..]);
                state = self.automaton.step(state, class);
                at += size;
            }
            state == MATCHED
        })
    }
}

impl fmt::Display for NeedleSet {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Aho-Corasick automaton of {} states", self.automaton.states())
    }
}
