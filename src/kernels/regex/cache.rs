//! The states of a DFA, made as rows reach them and shared by every thread.
//!
//! A state is a set of NFA states and a [`Context`]. All the memory is reserved when the expression is compiled, and
//! starts as zeros, so the pages that no state reaches are never touched.
//!
//! The table only ever changes an entry from [`UNKNOWN`] to a state, so it is read with no lock. One thread at a time
//! may add to it. Another that would like to, or any once the cache is full, runs that row through the NFA.

use super::context::{Before, Context};
use super::nfa::Nfa;
use super::state_set::StateSet;
use crate::call::{Call, Result};
use foldhash::fast::FixedState;
use std::alloc::{Layout, alloc_zeroed};
use std::cell::UnsafeCell;
use std::hash::BuildHasher;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32};

/// Where its transitions start in the table. The first three are never left: this, [`Cache::dead`] and
/// [`Cache::matched`].
pub type State = u32;
pub const UNKNOWN: State = 0;
const SETTLED_STATES: usize = 3;
/// Room for those, and for every state in which a row can start.
const FEWEST_STATES: usize = 16;
/// The words of the NFA that a state has, on average, before the keys run out sooner than the table.
const WORDS_PER_STATE: usize = 4;

pub struct Cache {
    /// For each state, the next for each class of bytes and then for the end of the row. Every entry is a state.
    table: Vec<AtomicU32>,
    pub stride: u32,
    is_full: AtomicBool,
    is_held: AtomicBool,
    keys: UnsafeCell<Keys>,
}

// SAFETY: `keys` is reached only through a `Writer`, of which `is_held` allows one at a time. The rest is atomic.
unsafe impl Sync for Cache {}

/// What each state stands for. No vector here grows past the capacity that it is given at first.
struct Keys {
    /// For each state in turn, its context, and then the index and the bits of each word of its set.
    words: Vec<u64>,
    /// Where each state's key ends.
    ends: Vec<u32>,
    /// A hash table of the states' numbers, with linear probing. It is at most half full.
    slots: Vec<AtomicU32>,
    scratch: Vec<u64>,
}

/// `count` isn't 0.
fn zeros(cx: &Call, count: usize) -> Result<Vec<AtomicU32>> {
    assert!(count > 0);
    let layout = Layout::array::<AtomicU32>(count).map_err(|_| cx.out_of_memory())?;
    // SAFETY: the layout has a size.
    let start = unsafe { alloc_zeroed(layout) }.cast::<AtomicU32>();
    if start.is_null() {
        return Err(cx.out_of_memory());
    }
    // SAFETY: the global allocator gave it with the layout of `count` numbers, and zeros are valid ones.
    Ok(unsafe { Vec::from_raw_parts(start, count, count) })
}

impl Cache {
    /// It takes about `bytes`.
    pub fn new(cx: &Call, nfa: &Nfa, stride: u32, bytes: usize) -> Result<Self> {
        let key_words = 1 + 2 * nfa.words().min(WORDS_PER_STATE);
        let bytes_per_state = 4 * stride as usize + 8 * key_words + 4 * size_of::<u32>();
        let states = (bytes / bytes_per_state).max(FEWEST_STATES);
        let mut keys = Keys {
            words: Vec::new(),
            ends: Vec::new(),
            slots: zeros(cx, (2 * states).next_power_of_two())?,
            scratch: cx.filled(0, StateSet::room(nfa.words()))?,
        };
        cx.reserve(&mut keys.words, states * key_words)?;
        cx.reserve(&mut keys.ends, states)?;
        cx.extend(&mut keys.ends, &[0; SETTLED_STATES])?;
        let mut table = zeros(cx, states * stride as usize)?;
        for (index, entry) in (0..).zip(&mut table[..SETTLED_STATES * stride as usize]) {
            *entry.get_mut() = index - index % stride;
        }
        Ok(Self { table, stride, is_full: false.into(), is_held: false.into(), keys: keys.into() })
    }

    /// No match can follow.
    #[inline(always)]
    pub fn dead(&self) -> State {
        self.stride
    }

    /// The last of the states that are never left.
    #[inline(always)]
    pub fn matched(&self) -> State {
        2 * self.stride
    }

    /// # Safety
    /// `state` is a state of this cache, and `column` is below its stride.
    #[inline(always)]
    pub unsafe fn next(&self, state: State, column: usize) -> State {
        // SAFETY: each state has `stride` entries in the table. A state that another thread made needs no ordering,
        // since its entries were valid from the start.
        unsafe { &*self.table.as_ptr().add(column).add(state as usize) }.load(Relaxed)
    }

    /// `None` if another thread is adding states, or there is no room for more.
    pub fn try_to_extend(&self) -> Option<Writer<'_>> {
        if self.is_full.load(Relaxed) { None } else { self.try_to_hold() }
    }

    pub fn wait_to_hold(&self) -> Writer<'_> {
        loop {
            match self.try_to_hold() {
                Some(writer) => return writer,
                None => std::thread::yield_now(),
            }
        }
    }

    fn try_to_hold(&self) -> Option<Writer<'_>> {
        // SAFETY: this thread has just set `is_held`, so no other `Writer` exists until this one is dropped.
        (!self.is_held.swap(true, Acquire)).then(|| Writer { cache: self, keys: unsafe { &mut *self.keys.get() } })
    }
}

/// The right to add states.
pub struct Writer<'a> {
    cache: &'a Cache,
    keys: &'a mut Keys,
}

impl Drop for Writer<'_> {
    fn drop(&mut self) {
        self.cache.is_held.store(false, Release);
    }
}

fn key<'a>(words: &'a [u64], ends: &[u32], number: usize) -> &'a [u64] {
    &words[ends[number - 1] as usize..ends[number] as usize]
}

impl Writer<'_> {
    pub fn scratch(&mut self, nfa: &Nfa) -> StateSet<'_> {
        StateSet::new(&mut self.keys.scratch, nfa.words())
    }

    /// The state in which no match has begun.
    pub fn idle_state(&mut self, nfa: &Nfa, context: Context) -> State {
        self.scratch(nfa).clear();
        self.state_of_scratch(nfa, context)
    }

    /// Finds what follows an unsettled `state` on a byte, or at the end of the row, and enters it in that `column`.
    pub fn add_transition(&mut self, nfa: &Nfa, state: State, column: usize, byte: Option<u8>) -> State {
        let Keys { words, ends, scratch, .. } = &mut *self.keys;
        let key = key(words, ends, (state / self.cache.stride) as usize);
        let mut context = Context::from_bits(key[0]);
        let mut set = StateSet::new(scratch, nfa.words());
        set.clear();
        key[1..].as_chunks().0.iter().for_each(|&[index, bits]| set.set_word(index as usize, bits));
        let next = match nfa.advance(&mut set, &mut context, byte) {
            true => self.cache.matched(),
            false if byte.is_none() => self.cache.dead(),
            false => self.state_of_scratch(nfa, context),
        };
        self.cache.table[state as usize + column].store(next, Relaxed);
        next
    }

    /// [`UNKNOWN`] if it is new and there is no room.
    fn state_of_scratch(&mut self, nfa: &Nfa, mut context: Context) -> State {
        let Self { cache, keys: Keys { words, ends, slots, scratch } } = self;
        let set = StateSet::new(scratch, nfa.words());
        let size = 1 + 2 * set.iter().count();
        if size == 1 && nfa.is_anchored && context.before != Before::Nothing {
            return cache.dead();
        }
        if size > words.capacity() - words.len() || ends.len() * cache.stride as usize == cache.table.len() {
            cache.is_full.store(true, Relaxed);
            return UNKNOWN;
        }
        if context.partial.missing > 0 {
            context.partial = nfa.alphabet.simplest(context.partial);
        }
        let start = words.len();
        words.push(context.to_bits());
        set.iter().for_each(|(index, bits)| words.extend([index as u64, bits]));

        let last_slot = slots.len() - 1;
        let mut slot = FixedState::default().hash_one(&words[start..]) as usize & last_slot;
        while let number @ 1.. = *slots[slot].get_mut() {
            if key(words, ends, number as usize) == &words[start..] {
                words.truncate(start);
                return number * cache.stride;
            }
            slot = (slot + 1) & last_slot;
        }
        let number = ends.len() as u32;
        *slots[slot].get_mut() = number;
        ends.push(words.len() as u32);
        number * cache.stride
    }
}
