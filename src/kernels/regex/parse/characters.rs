//! Reads an escape or a bracketed class as a set of code points.

use super::reader::Reader;
use crate::call::{Result, fail};
use crate::kernels::regex::classes::{Span, negate, subtract};
use crate::kernels::regex::encoding::{LAST_CODE, SURROGATES};
use crate::kernels::regex::limits::MAX_NESTING;
use crate::kernels::regex::named_classes;

pub enum Escape {
    Character(u32),
    Class(Vec<Span>),
}

/// What follows a backslash, unless it is an assertion or a quotation.
pub fn escape(reader: &mut Reader) -> Result<Escape> {
    let is_java = reader.options.is_java();
    let Some(letter) = reader.next() else { return Err(reader.malformed("a backslash ends the expression")) };
    let code = match letter {
        'd' | 'D' | 's' | 'S' | 'w' | 'W' => {
            let spans = named_classes::perl(reader.cx, letter.to_ascii_lowercase(), reader.options.dialect)?;
            return reader.with_cases(spans, letter.is_ascii_uppercase()).map(Escape::Class);
        }
        'p' | 'P' => return property(reader, letter == 'P').map(Escape::Class),
        '0'..='9' => Some(octal(reader, letter)?),
        'x' if reader.take("{") => {
            let digits = reader.take_while(usize::MAX, u8::is_ascii_hexdigit);
            u32::from_str_radix(digits, 16).ok().filter(|_| reader.take("}"))
        }
        'x' => hexadecimal(reader, 2),
        'u' if is_java => hexadecimal(reader, 4),
        'a' => Some(0x07),
        't' => Some(0x09),
        'n' => Some(0x0A),
        // Java's is a class.
        'v' if !is_java => Some(0x0B),
        'f' => Some(0x0C),
        'r' => Some(0x0D),
        'e' if is_java => Some(0x1B),
        'k' if is_java => return Err(reader.unsupported("a backreference")),
        _ => (letter.is_ascii() && !letter.is_ascii_alphabetic()).then_some(letter.into()),
    };
    let last = if reader.options.binary { 0xFF } else { LAST_CODE };
    let code = code.filter(|code| *code <= last && !SURROGATES.contains(code));
    code.map(Escape::Character).ok_or_else(|| reader.unsupported("this escape"))
}

fn hexadecimal(reader: &mut Reader, size: usize) -> Option<u32> {
    let digits = reader.take_while(size, u8::is_ascii_hexdigit);
    u32::from_str_radix(digits, 16).ok().filter(|_| digits.len() == size)
}

/// RE2 reads up to three digits, unless they are a lone `\1` to `\9`. Java reads `\0` and then a number up to 377.
fn octal(reader: &mut Reader, first: char) -> Result<u32> {
    let is_java = reader.options.is_java();
    let most = if is_java && matches!(reader.rest, [b'0'..=b'3', ..]) { 3 } else { 2 };
    let digits = reader.take_while(most, |byte| matches!(byte, b'0'..=b'7'));
    let value = |first: u32| digits.bytes().fold(first, |value, digit| 8 * value + u32::from(digit - b'0'));
    match first.to_digit(8) {
        Some(0) if is_java && digits.is_empty() => Err(reader.unsupported("an octal escape with no digit after its 0")),
        Some(0) => Ok(value(0)),
        Some(first) if !is_java && !digits.is_empty() => Ok(value(first)),
        _ => Err(reader.unsupported("a backreference")),
    }
}

fn property(reader: &mut Reader, mut is_negated: bool) -> Result<Vec<Span>> {
    let name = if reader.take("{") {
        is_negated ^= !reader.options.is_java() && reader.take("^");
        Some(reader.take_while(usize::MAX, |&byte| byte != b'}')).filter(|_| reader.take("}"))
    } else {
        Some(reader.take_while(1, u8::is_ascii_alphabetic))
    };
    let spans = match name.filter(|_| !reader.options.binary) {
        Some(name) => named_classes::property(reader.cx, name, reader.options.dialect, reader.flags.ignores_case)?,
        None => None,
    };
    reader.with_cases(spans.ok_or_else(|| reader.unsupported("this property"))?, is_negated)
}

/// What follows a `[`. It is within `depth` others.
pub fn bracketed(reader: &mut Reader, depth: usize) -> Result<Vec<Span>> {
    if depth == MAX_NESTING {
        fail!(reader.cx, Limit, "the nesting is past the limit of {MAX_NESTING} levels");
    }
    let is_java = reader.options.is_java();
    let is_negated = reader.take("^");
    let mut spans = Vec::new();
    let mut is_first = true;
    while is_first || !reader.take("]") {
        if is_java && reader.take("&&") {
            // Its other shapes have changed between JDKs.
            let right = if !is_first && reader.take("[") { Some(bracketed(reader, depth + 1)?) } else { None };
            let Some(right) = right.filter(|_| reader.is_at("]")) else {
                return Err(reader.unsupported("an intersection other than [a-z&&[^b]]"));
            };
            spans = subtract(reader.cx, spans, &negate(reader.cx, right)?)?;
        } else {
            let item = if reader.take("[:") {
                posix(reader)?
            } else if is_java && reader.take("[") {
                bracketed(reader, depth + 1)?
            } else {
                range(reader)?
            };
            reader.cx.extend(&mut spans, &item)?;
        }
        is_first = false;
    }
    if depth > 0 {
        reader.budget.spend_ranges(reader.cx, spans.len())?;
    }
    if is_negated { negate(reader.cx, spans) } else { Ok(spans) }
}

/// What follows a `[:`.
fn posix(reader: &mut Reader) -> Result<Vec<Span>> {
    let is_negated = reader.take("^");
    let name = reader.take_while(usize::MAX, u8::is_ascii_lowercase);
    let spans = named_classes::posix(reader.cx, name)?.filter(|_| reader.take(":]") && !reader.options.is_java());
    reader.with_cases(spans.ok_or_else(|| reader.unsupported("this use of [: in a class"))?, is_negated)
}

/// A character, a range of them, or a class such as `\d`.
fn range(reader: &mut Reader) -> Result<Vec<Span>> {
    let first = match member(reader)? {
        Escape::Character(code) => code,
        Escape::Class(spans) => return Ok(spans),
    };
    let is_plain_dash = reader.is_at("-]") || reader.options.is_java() && reader.is_at("-[");
    let mut last = first;
    if !is_plain_dash && !reader.is_at("--") && reader.take("-") {
        last = match member(reader)? {
            Escape::Character(code) if code < first => return Err(reader.malformed("a range ends before it starts")),
            Escape::Character(code) => code,
            Escape::Class(_) => return Err(reader.unsupported("a range that ends with a class")),
        };
    }
    reader.with_cases(reader.cx.copied(&[(first, last)])?, false)
}

fn member(reader: &mut Reader) -> Result<Escape> {
    if reader.take("--") {
        return Err(reader.unsupported("-- in a class"));
    }
    match reader.next() {
        None => Err(reader.malformed("a class is not closed")),
        Some('\\') => escape(reader),
        Some(character) => Ok(Escape::Character(character.into())),
    }
}
