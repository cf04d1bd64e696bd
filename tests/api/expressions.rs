//! Each operator and method of an expression.

use crate::answers::{answers, attempt, refused, text};
use bitsieve::api::{
    Bitmap, CaseRule, Column, Comparison, ErrorKind, Evaluator, Expr, Filter, Pattern, Resolution, Set, Syntax, Type,
    Unit,
};

/// 1, 2, 3 and a null.
fn ints() -> [Column<'static>; 1] {
    [Column::numbers(&[1i64, 2, 3, 4]).with_validity(Bitmap::new(&[0b0111]).slice(0, 4))]
}

fn x() -> Expr {
    Expr::column(0, Type::I64)
}

#[test]
fn conditions() {
    let x = x();
    let set = Set::new(&Column::numbers(&[3u8, 1])).expect("a set");
    for (condition, expected) in [
        (x.eq(2), "FTFN"),
        (x.ne(2), "TFTN"),
        (x.lt(2), "TFFN"),
        (x.le(2), "TTFN"),
        (x.gt(2), "FFTN"),
        (x.ge(2u128), "FTTN"),
        (x.compare(Comparison::Distinct, 2), "TFTT"),
        (x.compare(Comparison::NotDistinct, Expr::null()), "FFFT"),
        (x.between(2, 3), "FTTN"),
        (x.is_in([3, 1]), "TFTN"),
        (x.is_in([1.into(), Expr::null()]), "TNNN"),
        (x.is_in([0; 0]), "FFFF"),
        (x.in_set(&set), "TFTN"),
        (x.is_null(), "FFFT"),
        (!x.eq(2), "TFTN"),
        (x.gt(1) & x.lt(3), "FTFN"),
        (x.lt(2) | x.is_null(), "TFFT"),
        (x.eq(2) | true, "TTTT"),
        (Expr::all([]), "TTTT"),
    ] {
        assert_eq!(answers(condition, &ints()), expected);
    }
}

#[test]
fn tests_of_booleans_and_floats() {
    let flag = Expr::column(0, Type::Bool);
    let flags = [Column::bools(Bitmap::new(&[0b101]).slice(0, 3)).with_validity(Bitmap::new(&[0b011]).slice(0, 3))];
    assert_eq!(answers(flag.is_true(), &flags), "TFF");
    assert_eq!(answers(flag.is_false(), &flags), "FTF");
    assert_eq!(answers(!flag, &flags), "FTN");

    let float = Expr::column(0, Type::F32);
    let floats = [Column::numbers(&[f32::NAN, 1.5, f32::NEG_INFINITY])];
    assert_eq!(answers(float.is_nan(), &floats), "TFF");
    assert_eq!(answers(float.is_finite(), &floats), "FTF");
    assert_eq!(answers(float.is_infinite(), &floats), "FFT");
    assert_eq!(answers(float.gt(1.0), &floats), "TTF");
    refused(Filter::new(&float.gt(1.0)), ErrorKind::Argument, "float");
}

#[test]
fn arithmetic_takes_a_literal_of_any_integer_type() {
    let x = &x();
    for (value, expected) in [(x + 1, 3), (x - 1, 1), (x * 3, 6), (x * 3 / 2, 3), (x % 2, 0), ((x - 9).abs(), 7)] {
        assert_eq!(answers(value.eq(expected), &ints()), "FTFN");
    }
    assert_eq!(answers((Expr::from(7) - x).eq(4), &ints()), "FFTN");
    assert_eq!(answers(x.bit_and(1).eq(1), &ints()), "TFTN");
    assert_eq!(answers(Expr::coalesce([x.clone(), 1.into()]).eq(1), &ints()), "TFFT");
    assert_eq!(answers(Expr::if_else(x.ne(1), Expr::from(6) / (x - 1), -1).lt(4), &ints()), "TFTT");
}

#[test]
fn arithmetic_is_checked_unless_it_is_told_otherwise() {
    let sum = x() + (i64::MAX - 1);
    assert_eq!(refused(attempt(sum.lt(0), &ints()), ErrorKind::Overflow, "overflow").row(), Some(1));
    assert_eq!(answers(sum.wrapping().lt(0), &ints()), "FTTN");
    assert_eq!(answers(sum.null_on_error().is_null(), &ints()), "FTTT");

    let quotient = x().cast(Type::F64) / 0.0;
    assert_eq!(answers(quotient.is_infinite(), &ints()), "TTTN");
    refused(attempt(quotient.checking_divisor().is_nan(), &ints()), ErrorKind::DivideByZero, "zero");
    refused(Filter::new(&x().wrapping().is_null()), ErrorKind::Argument, "only arithmetic");
}

#[test]
fn an_integer_is_a_whole_number_beside_a_decimal() {
    let cents = [Column::numbers(&[199i64, 200, 201])];
    let price = Expr::unit_column(0, Type::I64, Unit::Decimal(2));
    assert_eq!(answers(price.lt(2i64), &cents), "TFF");
    assert_eq!(answers((&price + 1).eq(3), &cents), "FTF");
    assert_eq!(answers(price.gt(Expr::unit_literal(2005, Unit::Decimal(3))), &cents), "FFT");
    assert_eq!(answers(price.lt(Expr::unit_literal(i128::MAX, Unit::Decimal(0))), &cents), "TTT");
    assert_eq!(answers(price.unit_cast(Type::I128, Unit::Decimal(4)).eq(2), &cents), "FTF");
    refused(attempt(x().lt(2), &[cents[0].clone().with_unit(Unit::Decimal(2))]), ErrorKind::Type, "scale 2");
}

#[test]
fn units_have_the_names_that_the_core_gives_them() {
    for (unit, words) in [
        (Unit::Decimal(-2), "decimal with scale -2"),
        (Unit::Date, "date in days"),
        (Unit::DateMilliseconds, "date in milliseconds"),
        (Unit::Time(Resolution::Seconds), "time in seconds"),
        (Unit::Timestamp(Resolution::Milliseconds), "timestamp in milliseconds"),
        (Unit::ZonedTimestamp(Resolution::Microseconds), "zoned timestamp in microseconds"),
        (Unit::Duration(Resolution::Nanoseconds), "duration in nanoseconds"),
    ] {
        refused(attempt(x().is_null(), &[Column::numbers(&[0i64]).with_unit(unit)]), ErrorKind::Type, words);
    }
}

#[test]
fn dates() {
    // Saturday 19 July 1969 at 20:17, and the first moment of 1970.
    let seconds = [Column::numbers(&[-166 * 86_400 + 20 * 3600 + 17 * 60i64, 0])];
    let time = Expr::unit_column(0, Type::I64, Unit::Timestamp(Resolution::Seconds));
    for condition in [
        time.year().eq(1969),
        time.month().eq(7),
        time.day().eq(19),
        time.day_of_week().eq(6),
        time.hour().eq(20u8),
        time.minute().eq(17i64),
        time.unit_cast(Type::I32, Unit::Date).eq(Expr::date(1969, 7, 19)),
    ] {
        assert_eq!(answers(condition, &seconds), "TF");
    }
    refused(Filter::new(&Expr::date(1995, 2, 29).is_null()), ErrorKind::Argument, "1995-02-29");
}

#[test]
fn text_functions() {
    let words = [Column::offsets32(&[0, 5, 10], " né abcde".as_bytes())];
    let word = Expr::column(0, Type::Bytes);
    assert_eq!(answers(word.byte_length().eq(5), &words), "TT");
    for condition in [
        word.length().eq(4),
        word.substring(3, None).eq("é "),
        word.substring(2, Some(2)).eq(String::from("né")),
        word.byte_substring(3, Some(1)).eq(&b"\xc3"[..]),
        Expr::call(bitsieve::BSV_FN_POSITION, [word.clone(), "é ".into()]).eq(3),
        word.trim().eq("né"),
        word.trim_start().eq("né "),
        word.trim_end().eq(" né"),
        word.like("%n_ "),
    ] {
        assert_eq!(answers(condition, &words), "TF");
    }
    refused(Filter::new(&word.substring(0, None).is_null()), ErrorKind::Argument, "start");
    refused(Filter::new(&word.like("a\\")), ErrorKind::Pattern, "escape");
}

#[test]
fn trimming_unicode_spaces() {
    // They are the white space that is no control character, and that ends no line or paragraph.
    let is_space = |it: char| it.is_whitespace() && !it.is_control() && !matches!(it, '\u{2028}' | '\u{2029}');
    let characters = '\0'..='\u{3100}';
    let (mut offsets, mut bytes) = (vec![0], String::new());
    for character in characters.clone() {
        bytes.extend([' ', character, 'é', character, ' ']);
        offsets.push(bytes.len() as i32);
    }
    let rows = [Column::offsets32(&offsets, bytes.as_bytes())];
    let word = Expr::column(0, Type::Bytes);
    let expected: String = characters.map(|character| if is_space(character) { 'T' } else { 'F' }).collect();
    assert_eq!(answers(word.trim().unicode_spaces().eq("é"), &rows), expected);
    assert_eq!(answers(word.trim_start().unicode_spaces().like("é_ "), &rows), expected);
    assert_eq!(answers(word.trim_end().unicode_spaces().like(" _é"), &rows), expected);
}

#[test]
fn each_syntax_and_option() {
    let rows = [Column::offsets32(&[0, 1, 3, 5, 8, 10], "SſİaS\nSa".as_bytes())];
    for (syntax, pattern, expected) in [
        (Syntax::CONTAINS, "S", "TFFTT"),
        (Syntax::PREFIX, "S", "TFFFT"),
        (Syntax::SUFFIX, "S", "TFFFF"),
        (Syntax::EXACT.ignore_case(CaseRule::Ascii), "s", "TFFFF"),
        (Syntax::EXACT.ignore_case(CaseRule::Fold), "s", "TTFFF"),
        (Syntax::EXACT.ignore_case(CaseRule::Lower), "i", "FFTFF"),
        (Syntax::LIKE, "\\S_", "FFFFT"),
        (Syntax::LIKE.escape(Some('!')), "!S", "TFFFF"),
        (Syntax::LIKE.binary(), "__", "FTTFT"),
        (Syntax::REGEX_RE2, "S$", "TFFFF"),
        (Syntax::REGEX_JAVA, "S$", "TFFTF"),
    ] {
        for compiled in [Pattern::new(syntax, pattern), Pattern::any(syntax, [pattern; 2])] {
            let compiled = compiled.expect(pattern);
            assert_eq!(text(&compiled.matches(&rows[0], None).expect("strings")), expected, "{compiled:?}");
            assert_eq!(answers(Expr::column(0, Type::Bytes).matches(&compiled), &rows), expected, "{compiled:?}");
        }
    }
    refused(Pattern::new(Syntax::LIKE.strict_escape(), "\\S"), ErrorKind::Pattern, "escape");
    refused(
        Pattern::any(Syntax::CONTAINS, std::iter::repeat("a needle that comes for ever")),
        ErrorKind::Limit,
        "texts",
    );
}

#[test]
fn a_long_chain_needs_no_stack_and_a_shared_one_no_time() {
    let x = x();
    let chain = (0..50_000).fold(x.eq(3), |chain, term| chain | x.eq(-term));
    assert_eq!(answers(chain, &ints()), "FFTN");
    let doubling = (0..100).fold(x.is_null(), |tree, _| &tree | &tree);
    refused(Filter::new(&doubling), ErrorKind::Limit, "nodes");
}

#[test]
fn a_batch_must_be_the_filters() {
    let filter = Filter::new(&Expr::column(1, Type::I64).gt(1)).expect("a comparison");
    let [ints] = ints();
    let unused = Column::fixed_width(&[], 9, 99);
    assert_eq!(filter.run(&[unused.clone(), ints.clone()], 4, None).map(|mask| mask.count()), Ok(2));
    refused(filter.run(std::slice::from_ref(&ints), 4, None), ErrorKind::Argument, "column 1");
    refused(filter.run(&[unused.clone(), ints], 5, None), ErrorKind::Argument, "4 rows");
    refused(filter.run(&[unused, Column::numbers(&[1i32])], 1, None), ErrorKind::Type, "I32");
    assert!(filter.explain().contains("> 1"), "{filter:?}");
}

#[test]
fn compiled_values_cross_threads() {
    fn is_shared<T: Send + Sync>() {}
    fn is_sent<T: Send>() {}
    is_shared::<(
        Column,
        Bitmap,
        bitsieve::api::Mask,
        bitsieve::api::Compacted,
        Expr,
        Pattern,
        Set,
        bitsieve::api::Error,
    )>();
    is_sent::<Evaluator>();

    let filter = Filter::new(&x().gt(1)).expect("a comparison");
    let columns = ints();
    let count = std::thread::scope(|scope| scope.spawn(|| filter.run(&columns, 4, None)).join());
    assert_eq!(count.expect("no panic").map(|mask| mask.count()), Ok(2));
}

#[test]
fn an_integer_literal_is_whole_beside_a_decimal_and_counts_days_beside_a_date() {
    let price = Expr::unit_column(0, Type::I64, Unit::Decimal(2));
    let day = Expr::unit_column(1, Type::I32, Unit::Date);
    let batch = [Column::numbers(&[2399i64, 2400, 700]), Column::numbers(&[8765, 8766, 8767])];
    let kept =
        |condition: Expr| Vec::from_iter(Filter::new(&condition).unwrap().run(&batch, 3, None).unwrap().indices());
    assert_eq!(kept(price.lt(24)), [0, 2]);
    assert_eq!(kept((&day + 1).gt(8766)), [1, 2]);
    assert_eq!(kept((&price / 2).eq(Expr::unit_literal(35, Unit::Decimal(1)))), [2]);
    assert_eq!(kept(price.is_in(8..5000)), [1]);
    assert_eq!(kept(price.lt(24).eq(day.gt(8765))), [2]);
}

#[test]
fn a_list_of_millions_is_one_set() {
    let filter = Filter::new(&Expr::column(0, Type::I32).is_in((0..1_200_000i64).map(|key| 3 * key))).unwrap();
    assert_eq!(Vec::from_iter(filter.run(&[Column::numbers(&[1, 3, -3])], 3, None).unwrap().indices()), [1]);
}

#[test]
fn a_closure_is_a_term() {
    let names = Column::offsets32(&[0, 4, 7], b"annabob");
    let batch = [Column::numbers(&[1u8, 0, 0]).with_dictionary(names), Column::numbers(&[4i64, 9, 5])];
    let is_palindrome = Expr::column(0, Type::Bytes).test_bytes(|name| name.iter().eq(name.iter().rev()));
    let is_square = Expr::column(1, Type::I64).test(|number: i64| number.isqrt().pow(2) == number);
    let filter = Filter::new(&(is_palindrome & !is_square)).unwrap();
    assert_eq!(Vec::from_iter(filter.run(&batch, 3, None).unwrap().indices()), [2]);
    let of_another_type = Filter::new(&Expr::column(1, Type::I64).test(|number: i32| number > 0));
    assert_eq!(of_another_type.unwrap_err().kind(), ErrorKind::Type);
}
