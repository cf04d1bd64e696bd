//! `LIKE`, and the string predicates that need no search.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{ArrayRef, BooleanArray};
use fastrand::Rng;
use regex::bytes::Regex;

use crate::case::{Case, Cohort};
use crate::contenders::{against_libraries, bitsieve, rowwise};
use crate::data::text::{Layout, Text};
use crate::data::{BATCH_ROWS, Batch, random_bits};
use crate::expr::{Expr, Op, Operand};

/// A predicate on column 0, written as `like PATTERN`, `ilike PATTERN`, `contains NEEDLE`,
/// `= TEXT` or `< TEXT`.
fn parse(predicate: &str) -> Expr {
    match predicate.split_once(' ') {
        Some(("like", text)) => Expr::Like(0, text.into()),
        Some(("ilike", text)) => Expr::ILike(0, text.into()),
        Some(("contains", text)) => Expr::Contains(0, text.into()),
        Some(("=", text)) => Expr::compare(0, Op::Eq, Operand::string(text)),
        Some(("<", text)) => Expr::compare(0, Op::Lt, Operand::string(text)),
        _ => panic!("`{predicate}` is no predicate"),
    }
}

/// Calls `add` with the name, text, layout and expression of each combination.
fn each(layouts: &[Layout], predicates: &[(Text, &[&str])], mut add: impl FnMut(String, Text, Layout, Expr)) {
    for &(text, predicates) in predicates.iter().filter(|(text, _)| text.is_available()) {
        for predicate in predicates {
            for &layout in layouts {
                add(format!("{}/{}/{predicate}", text.label(), layout.label()), text, layout, parse(predicate));
            }
        }
    }
}

fn add_all(cohort: &mut Cohort, layouts: &[Layout], predicates: &[(Text, &[&str])]) {
    each(layouts, predicates, |name, text, layout, expr| {
        cohort.add(name, || against_libraries(&expr, &text.batches(layout)));
    });
}

pub fn like(cohort: &mut Cohort) {
    add_all(
        cohort,
        &[Layout::Offsets32, Layout::Views],
        &[
            (
                Text::OrderComment,
                &[
                    "like %special%requests%",
                    "like %spec_al%",
                    "like %ly%ly%ly%",
                    "ilike %SPECIAL%",
                    "ilike %Pending%Deposits%",
                ],
            ),
            (Text::PartName, &["like %green%yellow%", "like f_rest%", "ilike %GREEN%"]),
            (Text::PartType, &["like PROMO%ED%STEEL"]),
            (Text::Log, &["like %GET%.png%Chrome%", "like %\" 40_ %", "ilike %googlebot%"]),
            (Text::NonAscii, &["like %заказ%склад%", "like %д_ставка%", "ilike %МОСКВА%", "ilike %lieferung%"]),
        ],
    );
}

pub fn affixes_and_order(cohort: &mut Cohort) {
    let plain = [Layout::Offsets32, Layout::Views];
    add_all(
        cohort,
        &plain,
        &[
            (Text::ShipMode, &["= MAIL", "< RAIL"]),
            (
                Text::PartType,
                &["like PROMO%", "like MEDIUM POLISHED%", "like %BRASS", "= ECONOMY ANODIZED STEEL", "< MEDIUM PLATED"],
            ),
            (Text::OrderComment, &["like the%", "like %ly", "< furiously"]),
            (Text::Log, &["like 192.0.2.1 %", "like %Safari/537.36\""]),
            (Text::NonAscii, &["like Москва%", "like %東京", "< город"]),
        ],
    );
    add_all(
        cohort,
        &[Layout::Dictionary],
        &[
            (Text::ShipMode, &["= MAIL", "< RAIL", "contains AIR"]),
            (Text::PartType, &["like PROMO%", "like %BRASS", "= ECONOMY ANODIZED STEEL"]),
            (Text::OrderComment, &["contains special"]),
        ],
    );
    for text in [Text::ShipMode, Text::PartType, Text::OrderComment] {
        for layout in plain {
            for (sign, op) in [("=", Op::Eq), ("<", Op::Lt)] {
                cohort.add(format!("{}/{}/{sign} column", text.label(), layout.label()), || {
                    let rows = text.rows();
                    let reversed: Vec<&String> = rows.iter().rev().collect();
                    let others = reversed.chunks(BATCH_ROWS).map(|rows| layout.array(rows));
                    let pairs = text.batches(layout).into_iter().zip(others);
                    let batches: Vec<Batch> = pairs.map(|(batch, other)| vec![batch[0].clone(), other]).collect();
                    against_libraries(&Expr::compare(0, op, Operand::Column(1)), &batches)
                });
            }
        }
    }
}

/// bitsieve under a random 1% selection against itself with every row selected.
pub fn selection(cohort: &mut Cohort) {
    let predicates: &[(Text, &[&str])] = &[
        (Text::OrderComment, &["contains special", "like %special%requests%", "ilike %SPECIAL%", "like %ly"]),
        (Text::PartType, &["like PROMO%", "= ECONOMY ANODIZED STEEL"]),
        (Text::Log, &["contains Googlebot"]),
    ];
    each(&[Layout::Offsets32, Layout::Views], predicates, |name, text, layout, expr| {
        cohort.add(name, || {
            // Several selections of each batch, or the predictor would learn the few rows of one.
            let once = text.batches(layout);
            let batches: Vec<Batch> = once.iter().cycle().take(8 * once.len()).cloned().collect();
            let select = |(seed, batch): (usize, &Batch)| random_bits(batch[0].len(), 1, seed as u64);
            let selections: Vec<_> = batches.iter().enumerate().map(select).collect();

            let mut every_row = bitsieve::contender(&expr, bitsieve::describe(&batches)).named("every row");
            for (answer, selection) in every_row.answers.iter_mut().zip(&selections) {
                *answer = Arc::new(BooleanArray::from(answer.as_boolean().values() & selection)) as ArrayRef;
            }
            Case::new(&batches, bitsieve::selective(&expr, &batches, &selections), vec![every_row])
        });
    });
}

/// One row of 200,000 `a`s against ten rows a tenth as long. A linear search gives a ratio of 1.
pub fn scaling(cohort: &mut Cohort) {
    let buried = |run: usize| format!("{0}b{0}", "a".repeat(run));
    let predicates = [
        ("contains a{4}ba{4}", format!("contains {}", buried(4))),
        ("contains a{64}ba{64}", format!("contains {}", buried(64))),
        ("contains a{2000}ba{2000}", format!("contains {}", buried(2000))),
        ("like %a%a%a%a%b%", "like %a%a%a%a%b%".into()),
        ("like %aaa_aaa_b_aaa%", "like %aaa_aaa_b_aaa%".into()),
        ("ilike %a{64}ba{64}%", format!("ilike %{}%", buried(64))),
    ];
    for (label, predicate) in predicates {
        for layout in [Layout::Offsets32, Layout::Views] {
            cohort.add(format!("{}/{label}", layout.label()), || {
                let expr = parse(&predicate);
                let batch = |size: usize| vec![layout.array(&["a".repeat(size)])];
                let (long, short) = ([batch(200_000)], [20_000; 10].map(batch));
                let mut tenths = bitsieve::contender(&expr, bitsieve::describe(&short)).named("ten tenths");
                // No tenth matches either, so the first stands for all.
                tenths.answers.truncate(1);
                Case::new(&long, bitsieve::contender(&expr, bitsieve::describe(&long)), vec![tenths])
            });
        }
    }
}

/// `%a_a_…b%` on a megabyte that is nearly all `a`, where every position is a false start, against a DFA. Each `b` has
/// a `c` in the way of its match.
pub fn underscores(cohort: &mut Cohort) {
    for (label, letter) in [("ascii", "a"), ("cyrillic", "я")] {
        for (repeats, rows) in [(4, 1), (100, 1), (100, 1000)] {
            cohort.add(format!("{label}/{repeats} underscores/{rows} rows"), || {
                let mut rng = Rng::with_seed(4);
                let row = |_| {
                    let mut row = String::new();
                    while row.len() < 1_000_000 / rows {
                        row += &format!("{}c{letter}b", letter.repeat(rng.usize(..1000)));
                    }
                    row
                };
                let batches = [vec![Layout::Offsets32.array(&(0..rows).map(row).collect::<Vec<_>>())]];
                let expr = Expr::Like(0, format!("%{}b%", format!("{letter}_").repeat(repeats)));
                let regex = Regex::new(&format!("(?s)(?:{letter}.){{{repeats}}}b")).unwrap();
                let peer = rowwise::each_row("regex", &batches, move |row| regex.is_match(row));
                Case::new(&batches, bitsieve::contender(&expr, bitsieve::describe(&batches)), vec![peer])
            });
        }
    }
}
