//! Random patterns against arrow-rs's `LIKE`, `ILIKE` and substring kernels.

use arrow_array::Scalar;
use arrow_schema::DataType;
use arrow_string::like;
use bitsieve::*;

use crate::bridge::{Export, agree};
use crate::import::array;
use crate::support::abi::Tail;
use crate::support::generate::text::Alphabet;
use crate::support::predicate::Pattern;
use crate::support::rng::Rng;
use crate::support::value::Type;

#[test]
fn random_patterns() {
    let mut hits = 0;
    for seed in 0..1500 {
        let rng = &mut Rng::seeded(seed);
        let alphabet = Alphabet::draw(rng, true);
        // Only what arrow-rs can express, and short enough for its unoptimised regular expressions.
        let pattern = loop {
            let Pattern { kind, texts, escape, .. } = alphabet.pattern(rng, 1);
            let text = texts[0].bytes().expect("a text");
            if text.len() < 60 && kind != BSV_PATTERN_EXACT && (kind != BSV_PATTERN_LIKE || escape == '\\'.into()) {
                break Pattern::new(kind, text, if kind == BSV_PATTERN_LIKE { rng.flag(BSV_CASE_FOLD) } else { 0 });
            }
        };
        let (filler, rows) = (alphabet.filler(rng, 20), rng.between(1, 140));
        let data_type = rng.pick(&[DataType::Utf8, DataType::LargeUtf8, DataType::Utf8View]);
        let strings = array(&data_type, Type::Bytes, &alphabet.rows(rng, &pattern, rows + 3, &filler)).slice(3, rows);
        let peer = match (pattern.kind, pattern.flags) {
            (BSV_PATTERN_CONTAINS, _) => like::contains,
            (BSV_PATTERN_PREFIX, _) => like::starts_with,
            (BSV_PATTERN_SUFFIX, _) => like::ends_with,
            (_, 0) => like::like,
            _ => like::ilike,
        };
        let expected = peer(&strings, &Scalar::new(array(&data_type, Type::Bytes, &pattern.texts))).expect("a pattern");
        hits += expected.true_count();

        let export = Export::new(&strings);
        let (imported, compiled) = (export.import(None).expect("strings"), pattern.compile(rng).expect("a pattern"));
        // SAFETY: the array and the pattern are alive.
        agree(rng, &format!("seed {seed}: {pattern:?}"), &expected, |Tail { flags, selection, out, error }| unsafe {
            bsv_match(&imported.column, compiled.raw, flags, selection, out, error)
        });
    }
    assert!(hits > 10_000, "only {hits} rows matched, so the test shows little");
}
