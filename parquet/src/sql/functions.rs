//! Functions, by the names that DuckDB has for them.

use super::cast::{coerce, widened};
use super::compare::{case, choice, compare, negated_if};
use super::dates;
use super::operand::{Case, Form, Kind, Literal, Operand};
use super::patterns::{self, Test, check_text};
use crate::error::{Result, fail};
use bitsieve::BSV_FN_POSITION;
use bitsieve::api::{Comparison, Expr};
use std::time::{SystemTime, UNIX_EPOCH};

/// `name` is in lower case.
pub fn call(name: &str, arguments: Vec<Operand>, now: SystemTime) -> Result<Operand> {
    let now =
        || Operand::count(Kind::TIMESTAMPTZ, now.duration_since(UNIX_EPOCH).unwrap_or_default().as_micros() as i128);
    let unknown = || {
        let count = arguments.len();
        fail!(
            Unsupported,
            "the function {name} with {count} argument{} is not supported",
            if count == 1 { "" } else { "s" }
        )
    };
    let lower_text =
        |operand: &Operand| Ok::<_, crate::Error>(operand.literal_text("a part of a date")?.to_ascii_lowercase());
    match (name, arguments.as_slice()) {
        ("coalesce", [_, ..]) | ("ifnull", [_, _]) => choice(arguments, Expr::coalesce),
        ("if", [condition, results @ ..]) if results.len() == 2 => {
            case(std::slice::from_ref(condition), results.to_vec())
        }
        ("nullif", [value, other]) => case(
            &[compare(value.clone(), Comparison::Eq, other.clone())?],
            vec![Operand::null(Kind::Null), value.clone()],
        ),

        ("abs", [number]) if number.is_null() => Ok(number.clone()),
        ("abs", [number]) if number.kind.is_number() => {
            Ok(Operand::value(number.kind, widened(number, number.kind)?.abs()))
        }
        ("isnan", [number]) => float_test(number, Expr::is_nan),
        ("isinf", [number]) => float_test(number, Expr::is_infinite),
        ("isfinite", [number]) => float_test(number, Expr::is_finite),

        ("length" | "len" | "char_length" | "character_length", [text]) => of_text(text, Kind::BIGINT, Expr::length),
        ("octet_length", [bytes]) if bytes.kind == Kind::Blob => {
            Ok(Operand::value(Kind::BIGINT, bytes.expr()?.byte_length()))
        }
        ("strlen" | "octet_length", [text]) => of_text(text, Kind::BIGINT, Expr::byte_length),
        ("substring" | "substr", [text, start]) => substring(text, size(start, 1)?, None),
        ("substring" | "substr", [text, start, count]) => substring(text, size(start, 1)?, Some(size(count, 0)?)),
        ("left", [text, count]) => substring(text, 1, Some(size(count, 0)?)),
        ("trim", [text, characters @ ..]) => trim(text, characters, Expr::trim),
        ("ltrim", [text, characters @ ..]) => trim(text, characters, Expr::trim_start),
        ("rtrim", [text, characters @ ..]) => trim(text, characters, Expr::trim_end),
        ("position" | "instr" | "strpos", [text, part]) => match check_text(part)? {
            part if part.is_null() => Ok(Operand::null(Kind::BIGINT)),
            part => {
                let part = part.expr()?;
                of_text(text, Kind::BIGINT, |strings| Expr::call(BSV_FN_POSITION, [strings.clone(), part]))
            }
        },
        ("lower" | "lcase", [text]) => cased(text, Case::Lower),
        ("upper" | "ucase", [text]) => cased(text, Case::Upper),

        ("contains", [text, part]) => patterns::test(text, Test::Contains, part),
        ("starts_with" | "prefix", [text, part]) => patterns::test(text, Test::Prefix, part),
        ("ends_with" | "suffix", [text, part]) => patterns::test(text, Test::Suffix, part),
        ("regexp_matches" | "regexp_full_match", [text, pattern, options @ ..]) if options.len() <= 1 => {
            let options = options.first().map_or(Ok(""), |options| options.literal_text("the options"))?;
            patterns::regex(text, pattern, options, name == "regexp_full_match")
        }

        ("now" | "current_timestamp" | "get_current_timestamp", []) => Ok(now()),
        ("today" | "current_date", []) => dates::date_of(&now()),
        ("date", [moment]) => super::cast::cast(moment, Kind::Date),
        ("date_trunc" | "datetrunc", [part, moment]) => dates::truncated(&lower_text(part)?, moment),
        ("date_part" | "datepart", [part, moment]) => {
            let part = lower_text(part)?;
            dates::part(&part, moment, false)
                .unwrap_or_else(|| fail!(Unsupported, "the part {part:?} of a date is not supported"))
        }
        (_, [moment]) => dates::part(name, moment, true).unwrap_or_else(unknown),
        _ => unknown(),
    }
}

fn float_test(number: &Operand, test: fn(&Expr) -> Expr) -> Result<Operand> {
    match number.kind {
        Kind::Float => Ok(Operand::condition(test(&number.expr()?))),
        Kind::Double | Kind::Exact { .. } => Ok(Operand::condition(test(&coerce(number, Kind::Double)?.expr()?))),
        other => fail!(Type, "a number is needed, and this is {other}"),
    }
}

fn of_text(text: &Operand, kind: Kind, function: impl FnOnce(&Expr) -> Expr) -> Result<Operand> {
    let text = check_text(text)?;
    Ok(if text.is_null() { Operand::null(kind) } else { Operand::value(kind, function(&text.expr()?)) })
}

/// A function that gives a part of its text, and so may as well be applied before `lower` or `upper`.
fn part_of(text: &Operand, function: impl FnOnce(&Expr) -> Expr) -> Result<Operand> {
    match &text.form {
        Form::Cased(strings, case) => Ok(Operand { form: Form::Cased(function(strings), *case), ..text.clone() }),
        _ => of_text(text, Kind::Text, function),
    }
}

fn size(operand: &Operand, least: i128) -> Result<usize> {
    match operand.as_literal() {
        Some(Literal::Count(count)) if operand.kind.is_integer() && (least..=u32::MAX.into()).contains(count) => {
            Ok(*count as usize)
        }
        _ => fail!(Unsupported, "a position or a length must be a literal integer of at least {least}"),
    }
}

fn substring(text: &Operand, start: usize, count: Option<usize>) -> Result<Operand> {
    part_of(text, |strings| strings.substring(start, count))
}

fn trim(text: &Operand, characters: &[Operand], function: fn(&Expr) -> Expr) -> Result<Operand> {
    match characters {
        [] => part_of(text, |strings| function(strings).unicode_spaces()),
        [characters] if characters.literal_text("what to trim")? == " " => part_of(text, function),
        _ => fail!(Unsupported, "only spaces can be trimmed"),
    }
}

fn cased(text: &Operand, case: Case) -> Result<Operand> {
    let text = check_text(text)?;
    match text.literal_text("it") {
        _ if text.is_null() => Ok(text),
        Ok(literal) if literal.is_ascii() => {
            let changed = if case == Case::Lower { literal.to_ascii_lowercase() } else { literal.to_ascii_uppercase() };
            Ok(Operand::literal(Kind::Text, Literal::Bytes(changed.into())))
        }
        _ => Ok(Operand { form: Form::Cased(text.expr()?, case), ..Operand::null(Kind::Text) }),
    }
}

/// `operand IS NULL`, for any operand.
pub fn is_null(operand: &Operand, is_negated: bool) -> Result<Operand> {
    let test = match &operand.form {
        Form::Literal(_) => operand.is_null().into(),
        Form::Value(value, _) | Form::Cased(value, _) => value.is_null(),
    };
    negated_if(is_negated, Operand::condition(test))
}
