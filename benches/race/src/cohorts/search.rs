//! Substring search.

use arrow_array::UInt32Array;
use arrow_select::take::take;
use fastrand::Rng;

use crate::case::{Case, Cohort};
use crate::contenders::bitsieve::{self, Column};
use crate::contenders::{against_libraries, libraries, rowwise};
use crate::data::Batch;
use crate::data::text::{Layout, Text};
use crate::expr::Expr;

type Needles = &'static [(Text, &'static [&'static str])];

/// From 1 to 40 bytes, hitting from no row to every row.
const NEEDLES: Needles = &[
    (Text::ShipMode, &["A", "AIR"]),
    (Text::PartName, &["green"]),
    (
        Text::OrderComment,
        &[
            "@",
            "x",
            " ",
            "ly",
            "the",
            "special",
            "zeppelin",
            "furiously final",
            "carefully regular requests",
            "quickly ironic deposits sleep furiously ",
        ],
    ),
    (
        Text::Log,
        &[
            "^",
            "?",
            "GET",
            " 404 ",
            ".png",
            "Googlebot",
            "semicomplete.com",
            "sqlmap/1.0-dev",
            "/presentations/logstash-monitorama-2013/",
        ],
    ),
];

const FEWER_NEEDLES: Needles = &[
    (Text::ShipMode, &["AIR"]),
    (Text::PartName, &["green"]),
    (Text::OrderComment, &["x", "special", "furiously final"]),
    (Text::Log, &["GET", "Googlebot"]),
    (Text::NonAscii, &["доставка"]),
];

const UNUSUAL_NEEDLES: Needles = &[
    (Text::TwoBytes, &["e", "th", "the"]),
    (Text::TenKilobytes, &["@", "e", "zeppelin", "special requests haggle"]),
    // Common letters in an uncommon order leave no rare byte to look for.
    (Text::OrderComment, &["e", "eee", "e e e", "tesla ", "es the se"]),
    (Text::Log, &["e/e", "0.0.0.0.0", "oooo"]),
    (Text::NonAscii, &["é", "и", "東京", "доставка", "Санкт-Петербург", "θάλασσα και"]),
];

fn each(needles: Needles) -> impl Iterator<Item = (Text, &'static str)> {
    let available = needles.iter().filter(|(text, _)| text.is_available());
    available.flat_map(|&(text, needles)| needles.iter().map(move |&needle| (text, needle)))
}

fn name(text: Text, layout: &str, needle: &str) -> String {
    format!("{}/{layout}/'{needle}'", text.label())
}

fn add_contains(cohort: &mut Cohort, needles: Needles, layout: Layout) {
    for (text, needle) in each(needles) {
        cohort.add(name(text, layout.label(), needle), || {
            against_libraries(&Expr::Contains(0, needle.into()), &text.batches(layout))
        });
    }
}

pub fn contains(cohort: &mut Cohort) {
    add_contains(cohort, NEEDLES, Layout::Offsets32);
    add_contains(cohort, &FEWER_NEEDLES[..4], Layout::Offsets64);
}

/// The peers have no spans or pointer views. They get the same rows as Arrow views.
pub fn views_and_spans(cohort: &mut Cohort) {
    add_contains(cohort, FEWER_NEEDLES, Layout::Views);
    for (text, needle) in each(FEWER_NEEDLES) {
        let expr = Expr::Contains(0, needle.into());
        cohort.add(name(text, "pointer-views", needle), || {
            let views = text.batches(Layout::Views);
            let columns = views.iter().map(|batch| vec![Column::pointer_views(&batch[0])]);
            Case::new(&views, bitsieve::contender(&expr, columns.collect()), libraries(&expr, &views))
        });
        cohort.add(name(text, "spans", needle), || spans(&expr, text, false));
        if matches!(needle, "special" | "Googlebot") {
            cohort.add(name(text, "shuffled-spans", needle), || spans(&expr, text, true));
        }
    }
}

fn spans(expr: &Expr, text: Text, shuffled: bool) -> Case {
    let offsets = text.batches(Layout::Offsets32);
    let (mut columns, mut views) = (Vec::new(), Vec::new());
    for (strings, as_views) in offsets.iter().zip(text.batches(Layout::Views)) {
        let mut order: Vec<u32> = (0..strings[0].len() as u32).collect();
        if shuffled {
            Rng::with_seed(1).shuffle(&mut order);
        }
        columns.push(vec![Column::spans(&strings[0], &order)]);
        views.push(vec![take(&as_views[0], &UInt32Array::from(order), None).unwrap()]);
    }
    Case::new(&offsets, bitsieve::contender(expr, columns), libraries(expr, &views))
}

/// The needles of `contains` again, against libraries that only search.
pub fn searchers(cohort: &mut Cohort) {
    for (text, needle) in each(NEEDLES) {
        cohort.add(name(text, "offsets32", needle), || {
            let batches = text.batches(Layout::Offsets32);
            let ours = bitsieve::contender(&Expr::Contains(0, needle.into()), bitsieve::describe(&batches));
            Case::new(&batches, ours, rowwise::searchers(needle, &batches))
        });
    }
}

pub fn unusual_text(cohort: &mut Cohort) {
    for (text, needle) in each(UNUSUAL_NEEDLES) {
        cohort.add(name(text, "offsets32", needle), || {
            let (expr, batches) = (Expr::Contains(0, needle.into()), text.batches(Layout::Offsets32));
            let mut peers = libraries(&expr, &batches);
            peers.extend(rowwise::searchers(needle, &batches));
            Case::new(&batches, bitsieve::contender(&expr, bitsieve::describe(&batches)), peers)
        });
    }
    add_contains(cohort, &UNUSUAL_NEEDLES[..2], Layout::Views);
}

pub fn many_needles(cohort: &mut Cohort) {
    for text in [Text::OrderComment, Text::Log].into_iter().filter(|text| text.is_available()) {
        for count in [2, 4, 8, 32, 1000] {
            cohort.add(format!("{}/{count}", text.label()), || {
                let (needles, batches) = (excerpts(text, count), text.batches(Layout::Offsets32));
                let ours =
                    bitsieve::any_of(bitsieve::ListKind::Contains, bitsieve::CaseRule::Sensitive, &needles, &batches);
                Case::new(&batches, ours, rowwise::aho_corasick(&needles, &batches))
            });
        }
    }
}

/// Pieces of random rows. Three in four have two letters swapped, and so nearly match.
fn excerpts(text: Text, count: usize) -> Vec<String> {
    let (rows, mut rng) = (text.rows(), Rng::with_seed(2));
    let rows: Vec<&String> = rows.iter().filter(|row| row.len() >= 32).collect();
    let excerpt = |index: usize| {
        let row: Vec<char> = rows[rng.usize(..rows.len())].chars().collect();
        let size = rng.usize(8..=16).min(row.len());
        let mut letters = row[rng.usize(..=row.len() - size)..][..size].to_vec();
        if !index.is_multiple_of(4) {
            letters.swap(rng.usize(..size / 2), rng.usize(size / 2..size));
        }
        letters.into_iter().collect()
    };
    (0..count).map(excerpt).collect()
}

/// `bsv_contains_byte`, called for each row. No row holds the byte, or half do, at a random place.
pub fn one_string(cohort: &mut Cohort) {
    let case = |byte, batches: &[Batch]| {
        Case::new(batches, bitsieve::contains_byte(byte, batches), rowwise::byte_searchers(byte, batches))
    };
    for size in [1, 4, 8, 16, 32, 64, 256, 1024, 4096] {
        for (label, percent) in [("absent", 0), ("half", 50)] {
            cohort.add(format!("{size}/{label}"), || {
                let mut rng = Rng::with_seed(3);
                let row = |_| {
                    let place = (rng.u32(..100) < percent).then(|| rng.usize(..size));
                    (0..size).map(|at| if Some(at) == place { '@' } else { rng.lowercase() }).collect()
                };
                let rows: Vec<String> = (0..((512 << 10) / size).min(16_384)).map(row).collect();
                case(b'@', &[vec![Layout::Offsets32.array(&rows)]])
            });
        }
    }
    cohort.add("o_comment/'x'".into(), || case(b'x', &Text::OrderComment.batches(Layout::Offsets32)));
}
