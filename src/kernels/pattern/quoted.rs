//! Text as a plan shows it.

use std::fmt;

/// How many bytes of the text are shown.
const SHOWN: usize = 60;

/// Quoted, on one line, and cut short.
pub struct Quoted<'a>(pub &'a [u8]);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("'")?;
        for chunk in self.0[..self.0.len().min(SHOWN)].utf8_chunks() {
            write!(f, "{}{}", chunk.valid().escape_debug(), chunk.invalid().escape_ascii())?;
        }
        f.write_str(if self.0.len() > SHOWN { "'..." } else { "'" })
    }
}
