//! Finding a segment that has `_` in it, by the bit-parallel Shift-And algorithm.
//!
//! Bit `i` of the state says whether the segment's first `i + 1` symbols match the text that was just read. Each
//! character shifts the state by one and ANDs it with the mask of the symbols that accept that character, so the time
//! doesn't depend on how many partial matches are under way.
//!
//! A segment may be far longer than a state that fits the stack, and kernels don't allocate. So it is cut into strips
//! of 128 symbols, and the text into windows. Each strip runs over the window in turn, from only those starts that
//! passed the strips before it.

use super::characters::Alphabet;

/// A folded character, or `None` for `_`.
pub type Symbol = Option<u32>;

type State = u128;
const STRIP: usize = State::BITS as usize;
/// How many starts a window has. Building a strip's masks then takes about a tenth as long as running it.
const WINDOW: usize = 4096;

/// Where the first match of `segment` from `from` on ends. `segment` isn't empty.
pub fn find(
    alphabet: Alphabet,
    segment: impl Iterator<Item = Symbol> + Clone,
    text: &[u8],
    from: usize,
) -> Option<usize> {
    let mut strip = Strip::empty(alphabet);
    let mut window = from;
    loop {
        let mut is_alive = [true; WINDOW];
        let mut symbols = segment.clone().peekable();
        let mut strip_start = window;
        loop {
            strip.load(symbols.by_ref().take(STRIP));
            if symbols.peek().is_none() {
                match strip.run(text, strip_start, &mut is_alive, true) {
                    Some(end) => return Some(end),
                    None => break,
                }
            }
            if strip.run(text, strip_start, &mut is_alive, false).is_none() {
                break;
            }
            strip_start = alphabet.skip(text, strip_start, STRIP)?;
        }
        window = alphabet.skip(text, window, WINDOW)?;
    }
}

/// Up to [`STRIP`] symbols, as the mask of those that accept each character.
struct Strip {
    alphabet: Alphabet,
    length: usize,
    /// By unfolded character, so that ASCII text needs no folding.
    ascii_masks: [State; 128],
    /// The strip's other characters, sorted, and their masks without the underscores.
    others: [u32; STRIP],
    other_masks: [State; STRIP],
    other_count: usize,
    underscores: State,
}

impl Strip {
    #[inline(always)]
    fn empty(alphabet: Alphabet) -> Self {
        Self {
            alphabet,
            length: 0,
            ascii_masks: [0; 128],
            others: [0; STRIP],
            other_masks: [0; STRIP],
            other_count: 0,
            underscores: 0,
        }
    }

    /// Replaces its symbols in place, since a second strip would take much of the stack.
    fn load(&mut self, symbols: impl Iterator<Item = Symbol>) {
        self.length = 0;
        self.other_count = 0;
        self.underscores = 0;
        self.ascii_masks.fill(0);
        for symbol in symbols {
            let bit = 1 << self.length;
            match symbol {
                None => self.underscores |= bit,
                Some(ascii @ ..0x80) => self.ascii_masks[ascii as usize] |= bit,
                Some(other) => self.add_other(other, bit),
            }
            self.length += 1;
        }
        for ascii in 0..0x80 {
            let folded = self.alphabet.case.fold(ascii);
            self.ascii_masks[ascii as usize] = self.ascii_masks[folded as usize] | self.underscores;
        }
    }

    fn add_other(&mut self, character: u32, bit: State) {
        match self.place_of_other(character) {
            Ok(place) => self.other_masks[place] |= bit,
            Err(place) => {
                self.others.copy_within(place..self.other_count, place + 1);
                self.other_masks.copy_within(place..self.other_count, place + 1);
                self.others[place] = character;
                self.other_masks[place] = bit;
                self.other_count += 1;
            }
        }
    }

    fn place_of_other(&self, character: u32) -> Result<usize, usize> {
        self.others[..self.other_count].binary_search(&character)
    }

    /// The mask and the size of the character that `text` starts with, which isn't ASCII.
    fn read_other(&self, text: &[u8]) -> (State, usize) {
        let (folded, size) = self.alphabet.first(text);
        let mask = match self.ascii_masks.get(folded as usize) {
            Some(&mask) => mask,
            None => self.underscores | self.place_of_other(folded).map_or(0, |place| self.other_masks[place]),
        };
        (mask, size)
    }

    /// Runs from each live start of the window at `at`, and keeps alive those from which the strip matches. Gives
    /// where one of the matches ends, and with `stops_at_first` that is the first.
    #[inline(always)]
    fn run(&self, text: &[u8], mut at: usize, is_alive: &mut [bool; WINDOW], stops_at_first: bool) -> Option<usize> {
        let last_symbol = self.length - 1;
        let accepting: State = 1 << last_symbol;
        let mut state: State = 0;
        let mut end = None;
        for step in 0..WINDOW + last_symbol {
            let (mask, size) = match text.get(at) {
                Some(&ascii @ ..0x80) => (self.ascii_masks[usize::from(ascii)], 1),
                Some(_) => self.read_other(&text[at..]),
                // Starts that were not reached stay alive, but a later strip runs out of text before it gets to them.
                None => break,
            };
            at += size;
            state = (state << 1 | State::from(is_alive.get(step) == Some(&true))) & mask;
            let is_match = state & accepting != 0;
            if is_match && stops_at_first {
                return Some(at);
            }
            end = if is_match { Some(at) } else { end };
            if let Some(start) = is_alive.get_mut(step.wrapping_sub(last_symbol)) {
                *start = is_match;
            }
        }
        end
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::text::case::Case;

    const FOLDING: Alphabet = Alphabet { case: Case::Fold, decodes: true };

    fn symbols(segment: &str) -> impl Iterator<Item = Symbol> + Clone {
        segment.chars().map(|letter| (letter != '_').then(|| FOLDING.case.fold(letter.into())))
    }

    /// Tries every start.
    fn plain_find(segment: &str, text: &str) -> Option<usize> {
        text.char_indices().find_map(|(start, _)| {
            symbols(segment).try_fold(start, |at, symbol| {
                let letter = text[at..].chars().next()?;
                let is_accepted = symbol.is_none_or(|wanted| wanted == FOLDING.case.fold(letter.into()));
                is_accepted.then_some(at + letter.len_utf8())
            })
        })
    }

    #[test]
    fn matches_are_found_across_the_edges_of_strips_and_windows() {
        for (filler, letter) in [("a", "A"), ("É", "é"), ("\u{212A}", "k")] {
            for length in [2, STRIP - 1, STRIP, STRIP + 1, 2 * STRIP + 1] {
                let segment: String = format!("{letter}_").chars().cycle().take(length - 1).chain(['я']).collect();
                for before in [length - 2, length - 1, WINDOW + length - 2, WINDOW + length - 1, WINDOW + length] {
                    let text = format!("{}Я{filler}я", filler.repeat(before));
                    let found = find(FOLDING, symbols(&segment), text.as_bytes(), 0);
                    assert_eq!(found, plain_find(&segment, &text), "{filler} {length} {before}");
                }
            }
        }
    }

    #[test]
    fn a_start_must_pass_every_strip() {
        let segment = format!("a{}b{}c", "_".repeat(STRIP), "_".repeat(STRIP));
        let instance = segment.replace('_', ".");
        for wrong in ['a', 'b', 'c'] {
            let text = instance.replace(wrong, ".") + &instance;
            assert_eq!(find(FOLDING, symbols(&segment), text.as_bytes(), 0), Some(text.len()));
            assert_eq!(find(FOLDING, symbols(&segment), &text.as_bytes()[..text.len() - 1], 0), None);
        }
    }
}
