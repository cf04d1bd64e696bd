//! Drives the tests' random scenarios from a fuzzer's bytes. Each checks every native back end against the oracle.

#[path = "../../tests/support/mod.rs"]
pub mod support;

use support::rng::Rng;

/// The bytes of choices that come before an input's own data.
const CHOICES: usize = 16;

/// Takes its choices from `tape`. Columns are mostly short, for more executions, and now and then fill a scan or pass a
/// block.
pub fn rng(tape: &[u8]) -> Rng<'_> {
    let mut rng = Rng::new(tape, 0);
    rng.max_rows = match rng.below(128) {
        127 => 4500,
        112.. => 700,
        _ => 140,
    };
    rng
}

/// A few choices, and the rest of `input` as data that the fuzzer writes itself.
pub fn choices_and_data(input: &[u8]) -> (Rng<'_>, &[u8]) {
    let (tape, data) = input.split_at(CHOICES.min(input.len()));
    (rng(tape), data)
}

/// The first text of `data`, and the others. ASCII record separators stand between them.
pub fn texts(data: &[u8]) -> (&[u8], Vec<&[u8]>) {
    let mut texts = data.split(|&byte| byte == 0x1E);
    (texts.next().unwrap_or_default(), texts.collect())
}

/// The Parquet scan catches the panics of the `parquet` crate and arrow-rs on damaged files. Any of ours is still a find.
pub fn allow_panics_of_dependencies() {
    let abort = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !panic.location().is_some_and(|place| place.file().contains("registry")) {
            abort(panic);
        }
    }));
}
