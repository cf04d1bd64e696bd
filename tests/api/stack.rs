//! The filters that go deepest into the stack, on a thread that has no more than the manual asks for.

use bitsieve::api::{CaseRule, Column, Expr, Filter, Pattern, Syntax, Type};

const MOST_NESTED: usize = 8;
const STACK: usize = 128 << 10;
const STACK_FOR_EACH_LEVEL: usize = 5 << 10;
const ROWS: usize = 640;

/// The same condition, within this many functions' arguments.
fn nested(condition: Expr, levels: usize) -> Expr {
    (0..levels).fold(condition, |inner, _| Expr::if_else(inner, Expr::column(0, Type::Bytes).length(), 0).gt(0))
}

#[test]
fn nested_conditions_around_the_hungriest_searches() {
    let underscores = format!("%{}b%", "a_".repeat(100));
    let patterns = [
        Pattern::any(Syntax::LIKE.ignore_case(CaseRule::Fold), [&underscores, "%x%y%", "%ab"]),
        Pattern::any(Syntax::REGEX_RE2, ["aaa[ab]*a[ab]{100}b$", "x.*y"]),
    ];
    let text = "a".repeat(600) + "b";
    let offsets = [0, 600, 1201];
    let bytes = "a".repeat(600) + &text;
    let codes: Vec<u32> = (0..ROWS as u32).map(|row| row % 2).collect();
    let batch = [Column::numbers(&codes).with_dictionary(Column::offsets32(&offsets, bytes.as_bytes()))];
    for pattern in patterns.map(Result::unwrap) {
        for levels in [0, MOST_NESTED] {
            let condition = Expr::column(0, Type::Bytes).trim().matches(&pattern);
            let filter = Filter::new(&nested(condition, levels)).unwrap();
            let mask = std::thread::scope(|scope| {
                let thread = std::thread::Builder::new().stack_size(STACK + levels * STACK_FOR_EACH_LEVEL);
                thread.spawn_scoped(scope, || filter.run(&batch, ROWS, None)).unwrap().join().unwrap()
            });
            assert!(mask.unwrap().indices().eq((1..ROWS).step_by(2)));
        }
    }
}

#[test]
fn deeper_nesting_is_refused() {
    let condition = Expr::column(0, Type::Bytes).like("%a%");
    let error = Filter::new(&nested(condition, MOST_NESTED + 1)).err().unwrap();
    assert!(error.to_string().contains(&MOST_NESTED.to_string()), "{error}");
}
