//! Regular expressions in RE2's dialect, chosen so that every peer reads them alike on these rows.

use crate::case::{Case, Cohort, Contender};
use crate::contenders::{bitsieve, regex_engines};
use crate::data::Batch;
use crate::data::text::{Layout, Text};

pub const COHORTS: &[(&str, super::Fill)] =
    &[("regex", against_engines), ("hyperscan", against_hyperscan), ("expressions", of_many_kinds)];

const EXPRESSIONS: &[(Text, &str)] = &[
    (Text::Log, "Googlebot|bingbot"),
    (Text::Log, "(?i)error|warn|fail"),
    (Text::Log, r#"" [45]\d\d "#),
    (Text::Log, r"Chrome/3[0-2]\.\d+"),
    (Text::Log, r"\bbot\b"),
    (Text::OrderComment, "special.*requests"),
    (Text::OrderComment, "[a-z]{12,}"),
    (Text::Log, r#""(POST|HEAD) /\S* HTTP/1\.[01]""#),
    (Text::Log, r"\.(png|jpe?g|gif) HTTP"),
    (Text::Log, r"https?://[a-z.]+\.(org|net)/"),
    (Text::Log, r"[?&]utm_\w+="),
    (Text::Log, r"(?i)\b(iphone|android)\b"),
    (Text::Log, "[0-9a-f]{16}"),
    (Text::NonAscii, "(?i)москва|münchen"),
    (Text::NonAscii, "заказ.*склад"),
    (Text::NonAscii, r"\p{Greek}+ \p{Han}"),
    (Text::NonAscii, r"\pL{9,}"),
];

/// A case's name shows this many characters of its expression.
const SHOWN: usize = 60;

type Peers = fn(&str, &[Batch]) -> Vec<Contender>;

fn add_all(cohort: &mut Cohort, expressions: &[(Text, &str)], layouts: &[Layout], peers: Peers) {
    for &(text, expression) in expressions.iter().filter(|(text, _)| text.is_available()) {
        let shown: String = expression.chars().take(SHOWN).collect();
        for &layout in layouts {
            cohort.add(format!("{}/{}/{shown}", text.label(), layout.label()), || {
                let batches = text.batches(layout);
                Case::new(&batches, bitsieve::regex(expression, &batches), peers(expression, &batches))
            });
        }
    }
}

fn against_engines(cohort: &mut Cohort) {
    if cfg!(not(re2)) {
        eprintln!("pkg-config found no RE2 when the race was built: skipping that peer");
    }
    add_all(cohort, EXPRESSIONS, &[Layout::Offsets32, Layout::Views], regex_engines::row_by_row);
}

fn against_hyperscan(cohort: &mut Cohort) {
    if !regex_engines::has_hyperscan() {
        return eprintln!("libhs.so.5 is not installed: skipping the cases against Hyperscan");
    }
    add_all(cohort, EXPRESSIONS, &[Layout::Offsets32], |expression, batches| {
        vec![regex_engines::hyperscan(expression, batches)]
    });
}

fn of_many_kinds(cohort: &mut Cohort) {
    let lines = include_str!("expressions.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let expressions = lines.map(|line| match line.split_once(' ') {
        Some(("log", expression)) => (Text::Log, expression),
        Some(("comment", expression)) => (Text::OrderComment, expression),
        Some(("mixed", expression)) => (Text::NonAscii, expression),
        _ => panic!("no text is named in {line}"),
    });
    add_all(cohort, &expressions.collect::<Vec<_>>(), &[Layout::Offsets32], regex_engines::row_by_row);
}
