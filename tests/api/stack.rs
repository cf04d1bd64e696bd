//! The filters that go deepest into the stack, on a thread that has no more than the manual asks for.

use bitsieve::api::{CaseRule, Column, Error, Evaluator, Expr, Filter, Mask, Pattern, Piece, Source, Syntax, Type};

const MOST_NESTED: usize = 8;
const STACK: usize = 128 << 10;
const STACK_FOR_EACH_LEVEL: usize = 5 << 10;
const ROWS: usize = 640;

/// The same condition, within this many functions' arguments.
fn nested(condition: Expr, levels: usize) -> Expr {
    (0..levels).fold(condition, |inner, _| Expr::if_else(inner, Expr::column(0, Type::Bytes).length(), 0).gt(0))
}

struct Whole<'a>(&'a Column<'a>);

impl Source for Whole<'_> {
    type Error = Error;

    fn fetch(&mut self, _: usize) -> Result<Piece<'_>, Error> {
        Ok(Piece { column: self.0.clone(), first_row: 0 })
    }
}

/// Runs the filter in each way, with the stack that the manual gives for its levels.
fn masks(filter: &Filter, column: &Column, levels: usize) -> [Mask; 3] {
    let run = || {
        let (batch, mut evaluator) = (std::slice::from_ref(column), Evaluator::new(filter).unwrap());
        [
            filter.run(batch, ROWS, None),
            evaluator.run(batch, ROWS, None),
            evaluator.scan(&mut [Whole(column)], ROWS, None),
        ]
    };
    let thread = std::thread::Builder::new().stack_size(STACK + levels * STACK_FOR_EACH_LEVEL);
    std::thread::scope(|scope| thread.spawn_scoped(scope, run).unwrap().join().unwrap()).map(Result::unwrap)
}

#[test]
fn nested_conditions_around_the_hungriest_searches() {
    let underscores = format!("%{}b%", "a_".repeat(100));
    let patterns = [
        Pattern::any(Syntax::LIKE, ["%aaab%"]),
        Pattern::any(Syntax::LIKE, [&underscores]),
        Pattern::any(Syntax::LIKE.ignore_case(CaseRule::Fold), [&underscores, "%x%y%", "%ab"]),
        Pattern::any(Syntax::REGEX_RE2, ["aaa[ab]*a[ab]{100}b$", "x.*y"]),
    ];
    // Even entries are all `a`, and odd ones end in `b`. With many, only those that are used are tested.
    let bytes = "a".repeat(1200) + "b";
    let view = |start: u128, size: u128| size | u128::from(u32::from_le_bytes(*b"aaaa")) << 32 | start << 96;
    let views = [view(0, 600), view(600, 601)].repeat(4000);
    let buffers = [bytes.as_bytes()];
    let codes: Vec<u32> = (0..ROWS as u32).map(|row| row % 2).collect();
    let page = [&[81][..], &[0xaa; 40], &[81], &[0xaa; 40]].concat();
    let columns = [
        Column::numbers(&codes).with_dictionary(Column::offsets32(&[0, 600, 1201], bytes.as_bytes())),
        Column::numbers(&codes).with_dictionary(Column::views(&views[..2], &buffers)),
        Column::numbers(&codes).with_dictionary(Column::views(&views, &buffers)),
        Column::parquet_rle(Type::U32, &page, 1, ROWS).with_dictionary(Column::views(&views, &buffers)),
    ];
    let text = Expr::column(0, Type::Bytes);
    for pattern in patterns.map(Result::unwrap) {
        for (operand, levels) in [text.clone(), text.trim()].iter().flat_map(|it| [0, 6, MOST_NESTED].map(|n| (it, n)))
        {
            let filter = Filter::new(&nested(operand.matches(&pattern), levels)).unwrap();
            for mask in columns.iter().flat_map(|column| masks(&filter, column, levels)) {
                assert!(mask.indices().eq((1..ROWS).step_by(2)));
            }
        }
    }
}

#[test]
fn deeper_nesting_is_refused() {
    let condition = Expr::column(0, Type::Bytes).like("%a%");
    let error = Filter::new(&nested(condition, MOST_NESTED + 1)).err().unwrap();
    assert!(error.to_string().contains(&MOST_NESTED.to_string()), "{error}");
}
