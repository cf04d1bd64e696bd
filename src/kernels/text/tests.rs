//! Each strategy and each optimisation is used where it is meant to be, and changes no answer.

use super::optimization::Optimization::{self, *};
use super::optimization::watch;
use super::strategy::Strategy;
use super::{Case, Kind, Like, SearchMemory, Syntax};
use crate::call::Call;
use crate::column::{Buffers, Column, DataType, Strings, Type, Values, Views};
use crate::driver::nested;
use crate::simd::{Backend, Simd, with_backend};

/// The plain algorithm: which prefixes of the row match each prefix of the pattern.
fn is_like(pattern: &str, row: &str) -> bool {
    let row: Vec<char> = row.chars().collect();
    let mut matches = vec![false; row.len() + 1];
    matches[0] = true;
    for symbol in pattern.chars() {
        if symbol == '%' {
            (1..=row.len()).for_each(|end| matches[end] |= matches[end - 1]);
        } else {
            for end in (1..=row.len()).rev() {
                matches[end] = matches[end - 1] && (symbol == '_' || symbol == row[end - 1]);
            }
            matches[0] = false;
        }
    }
    matches[row.len()]
}

fn compile(pattern: &str) -> Like {
    let syntax = Syntax { kind: Kind::Like, case: Case::Sensitive, escape: None, strict_escape: false, binary: false };
    Like::new(&Call::new(Backend::portable()), "pattern", pattern.as_bytes(), syntax).ok().unwrap()
}

#[derive(Clone, Copy)]
enum Layout {
    Offsets,
    /// The rows lie in reverse order, so that they can't be scanned together.
    ReversedSpans,
    InlineViews,
}

/// Which of `rows` match, through the kernel.
fn run(backend: Backend, like: &Like, layout: Layout, rows: &[String]) -> Vec<bool> {
    let sizes: Vec<u32> = rows.iter().map(|row| row.len() as u32).collect();
    let mut offsets = vec![0];
    sizes.iter().for_each(|size| offsets.push(offsets[offsets.len() - 1] + size));
    let reversed_starts: Vec<u32> = offsets[1..].iter().map(|end| offsets[rows.len()] - end).collect();
    let bytes: Vec<u8> = match layout {
        Layout::Offsets => rows.concat().into(),
        Layout::ReversedSpans => rows.iter().rev().flat_map(|row| row.bytes()).collect(),
        Layout::InlineViews => {
            let view = |row: &String| [&(row.len() as u32).to_ne_bytes(), format!("{row:#<12}").as_bytes()].concat();
            rows.iter().flat_map(view).collect()
        }
    };
    let bytes = &bytes[..];
    let strings = match layout {
        Layout::Offsets => Strings::Offsets32 { offsets: bytemuck::cast_slice(&offsets), bytes },
        Layout::ReversedSpans => Strings::Spans {
            starts: bytemuck::cast_slice(&reversed_starts),
            sizes: bytemuck::cast_slice(&sizes),
            bytes,
        },
        // SAFETY: there are no pointers to promise anything of.
        Layout::InlineViews => Strings::Views(Views::arrow(bytes, unsafe { Buffers::from_raw(&[], &[]) })),
    };
    let column = Column::new("rows", DataType { ty: Type::Bytes, unit: 0 }, rows.len(), Values::Strings(strings));
    let mut words = vec![0; rows.len().div_ceil(64)];
    let result = nested(rows.len(), None, [Some(&mut words), None], |job| {
        like.test_column(&Call::new(backend), &column, job, &mut SearchMemory::default())
    });
    assert!(result.is_ok());
    (0..rows.len()).map(|row| words[row / 64] >> (row % 64) & 1 == 1).collect()
}

#[test]
fn each_pattern_gets_its_strategy_and_the_general_ones_agree() {
    let words = ["", "ab", "abab", "aéb", "xaby", "ba", "a row that ends in ab", "ab starts this row, and so does b"];
    let rows: Vec<String> = words.iter().cycle().take(100).map(|word| word.to_string()).collect();
    for (pattern, chosen) in [
        ("", Strategy::Exact),
        ("ab", Strategy::Exact),
        ("%", Strategy::Prefix),
        ("ab%", Strategy::Prefix),
        ("%ab", Strategy::Suffix),
        ("ab%b", Strategy::PrefixAndSuffix),
        ("%ab%", Strategy::Substring),
        ("a_b", Strategy::Segments),
        ("%a%b", Strategy::Segments),
        ("a%b%", Strategy::Segments),
        ("%a%a_b%", Strategy::Segments),
    ] {
        let mut like = compile(pattern);
        assert_eq!(like.strategy(), chosen, "{pattern}");
        let expected: Vec<bool> = rows.iter().map(|row| is_like(pattern, row)).collect();
        for forced in [chosen, Strategy::Segments, Strategy::Characters] {
            like.strategy = forced;
            for backend in Backend::available() {
                assert_eq!(run(backend, &like, Layout::Offsets, &rows), expected, "{pattern} by {forced}");
            }
        }
    }
}

/// `count` rows of `filler`, of which one in `every` has `hit` put in its middle.
fn rows(count: usize, filler: &str, every: usize, hit: &str) -> Vec<String> {
    let (front, back) = filler.split_at(filler.len() / 2);
    (0..count).map(|row| [front, if row % every == every - 1 { hit } else { "" }, back].concat()).collect()
}

/// Checks that `optimization` is used on these rows, and that the answers are right with it and without.
#[track_caller]
fn check_on(backend: Backend, optimization: Optimization, pattern: &str, layout: Layout, rows: &[String]) {
    let like = compile(pattern);
    let expected: Vec<bool> = rows.iter().map(|row| is_like(pattern, row)).collect();
    assert!(expected.contains(&true) && expected.contains(&false));
    for turned_off in [&[][..], &[optimization]] {
        let (answers, used) = watch::without(turned_off, || run(backend, &like, layout, rows));
        assert_eq!(answers, expected, "{:?} without {turned_off:?}", backend.name());
        assert_eq!(used.contains(&optimization), turned_off.is_empty(), "{:?} used {used:?}", backend.name());
    }
}

#[track_caller]
fn check(optimization: Optimization, pattern: &str, layout: Layout, rows: &[String]) {
    for backend in Backend::available() {
        check_on(backend, optimization, pattern, layout, rows);
    }
}

/// Checks that these rows are answered without the slower `optimization` ever being needed.
#[track_caller]
fn check_spared(optimization: Optimization, pattern: &str, layout: Layout, rows: &[String]) {
    for backend in Backend::available() {
        let (_, used) = watch::without(&[], || run(backend, &compile(pattern), layout, rows));
        assert!(!used.contains(&optimization), "{:?} used {used:?}", backend.name());
    }
}

const FILLER: &str = "a row of ordinary length and letters";

#[test]
#[cfg(target_endian = "little")]
fn inline_views_are_tested_as_they_are_read() {
    check(ViewsInRegisters, "MAIL", Layout::InlineViews, &rows(128, "ML", 3, "AI"));
    check(ViewsInRegisters, "REG AIRS", Layout::InlineViews, &rows(128, "REGAIRS", 3, " "));
}

#[test]
fn words_without_a_rare_needle_are_skipped() {
    check(SkipChunks, "%quixotic%", Layout::Offsets, &rows(640, FILLER, 500, "quixotic"));
    check_spared(BlockScan, "%quixotic%", Layout::Offsets, &rows(640, FILLER, 1, ""));
}

#[test]
fn rows_that_lie_together_are_scanned() {
    let many = rows(640, FILLER, 9, "quixotic");
    check(BlockScan, "%quixotic%", Layout::Offsets, &many);
    check_spared(CandidateScan, "%quixotic%", Layout::Offsets, &many);
    check(CandidateScan, "%quixotic%", Layout::Offsets, &many[..64]);
    check(VerifyEachCandidate, "%quixotic%", Layout::Offsets, &many);
}

#[test]
fn short_rows_fetch_their_candidates_with_vectors() {
    fn has_permute<S: Simd>(_: S) -> bool {
        S::HAS_PERMUTE
    }
    for backend in Backend::available() {
        let way = if with_backend!(backend, |s| has_permute(s)) { PermuteCandidates } else { GatherCandidates };
        check_on(backend, way, "%x%", Layout::Offsets, &rows(640, "short", 2, "x"));
    }
}

#[test]
fn false_candidates_add_a_probe() {
    check(AddProbe, "%quiz games%", Layout::Offsets, &rows(640, "quiz rules, and quiz nights", 9, "quiz games"));
}

#[test]
fn long_rows_that_match_early_are_not_scanned_to_their_ends() {
    let row = |row| format!("{} {}", if row % 16 == 0 { "PUT" } else { "GET" }, FILLER.repeat(6));
    check(StopAtEarlyMatch, "%GET%", Layout::Offsets, &(0..640).map(row).collect::<Vec<_>>());
}

#[test]
fn long_rows_are_passed_by_strides() {
    check(RowStride, "%quixotic%", Layout::ReversedSpans, &rows(64, &FILLER.repeat(7), 9, "quixotic"));
    check(SkipLoop, "%quixotic%", Layout::ReversedSpans, &rows(4, &FILLER.repeat(100), 2, "quixotic"));
}

#[test]
fn text_that_defeats_the_probes_is_searched_in_linear_time() {
    let needle = "ab".repeat(50);
    let near_misses = format!("{}.", "ab".repeat(49)).repeat(20);
    check(LinearFallback, &format!("%{needle}%"), Layout::ReversedSpans, &rows(2, &near_misses, 2, &needle));
}

#[test]
fn the_rarest_literals_are_searched_for_before_matching() {
    check(RarestLiteralFirst, "%row%quixotic%", Layout::Offsets, &rows(640, FILLER, 9, "quixotic"));
    check(SecondLiteralFirst, "%quixotic%row%", Layout::Offsets, &rows(64, &format!("quixotic{:20}", ""), 9, "row"));
}

#[test]
fn many_false_starts_go_to_shift_and() {
    let pattern = format!("%{}b%", "a_".repeat(100));
    check(ShiftAnd, &pattern, Layout::Offsets, &rows(2, &format!("b{}", "a".repeat(1000)), 2, "b"));
    check_spared(ShiftAnd, "%spec_al%", Layout::Offsets, &rows(2, &format!("spec {FILLER:300}").repeat(30), 2, "al"));
}
