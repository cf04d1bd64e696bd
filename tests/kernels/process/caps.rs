//! The largest and the most awkward inputs, under a cap on memory and on time. A hang ends the process.

use bitsieve::*;

use super::isolated;
use crate::support::abi::{Handle, blank_column};
use crate::support::allocator::{Limit, metered};
use crate::support::cost::{
    Compilation, NEEDLE_TABLE, PATTERN_CONSTANT, REGEX_LIST_CONSTANT, SET_CONSTANT, WILDCARD_PATTERN,
};
use crate::support::rng::Rng;
use crate::support::value::Type;

/// Over ten times what any of these tests takes unoptimised.
const CPU_SECONDS: libc::rlim_t = 60;
const LARGEST: usize = BSV_MAX_PATTERN_SIZE;

fn capped(name: &str, body: impl FnOnce()) {
    isolated(&format!("caps::{name}"), &[None], || {
        let cap = libc::rlimit { rlim_cur: CPU_SECONDS, rlim_max: CPU_SECONDS };
        // SAFETY: the pointer is to a whole `rlimit`.
        assert_eq!(unsafe { libc::setrlimit(libc::RLIMIT_CPU, &cap) }, 0);
        body();
    });
}

fn letters(rng: &mut Rng, count: usize) -> String {
    (0..count).map(|_| char::from(b'a' + rng.below(26) as u8)).collect()
}

#[test]
fn urls_that_differ_in_two_counters() {
    capped("urls_that_differ_in_two_counters", || {
        let url = |shop, item| format!("/shop/{shop:03}/item/{item}/thumbnail.jpeg");
        let urls: Vec<_> = (0..100).flat_map(|shop| (1..100).map(move |item| url(shop, item))).collect();
        Compilation::string_set(&urls).succeeds_within_bound("a set", SET_CONSTANT);
        for kind in [BSV_PATTERN_EXACT, BSV_PATTERN_PREFIX, BSV_PATTERN_SUFFIX] {
            Compilation::list(kind, &urls, 0).succeeds_within_bound("a list", PATTERN_CONSTANT);
        }
    });
}

#[test]
fn one_long_string_named_many_times() {
    capped("one_long_string_named_many_times", || {
        let text = vec![b'a'; 1 << 20];
        let starts = vec![0i32; 200_000];
        let sizes: Vec<_> = (0..200_000).map(|row| text.len() as i32 - row % 2).collect();
        let members = bsv_column {
            layout: BSV_LAYOUT_SPANS32,
            length: starts.len(),
            values: starts.as_ptr().cast(),
            sizes: sizes.as_ptr().cast(),
            data: text.as_ptr().cast(),
            data_size: text.len(),
            ..blank_column(BSV_TYPE_BYTES)
        };
        // SAFETY: the text, the starts and the sizes outlive the call.
        Handle::new(bsv_set_free, |out, error| unsafe { bsv_set_new(&members, 0, out, error) }).expect("a set");
    });
}

#[test]
fn sets_of_many_short_members() {
    capped("sets_of_many_short_members", || {
        // Just past a size at which the hash table doubles.
        let count = 233_100;
        let strings: Vec<_> = (0..count).map(|number: u32| number.to_le_bytes()[..3].to_vec()).collect();
        Compilation::string_set(&strings).succeeds_within_bound("strings", SET_CONSTANT);
        Compilation::string_set(&vec![""; 1 + (1 << 17)]).succeeds_within_bound("empty strings", SET_CONSTANT);
        for ty in [Type::U8, Type::I32] {
            let numbers: Vec<_> = (0..count).map(|number| ty.wrap(u128::from(number) * 9973)).collect();
            Compilation::set(ty, &numbers).succeeds_within_bound("numbers", SET_CONSTANT);
        }
    });
}

#[test]
fn needles_that_repeat_or_end_others() {
    capped("needles_that_repeat_or_end_others", || {
        let rng = &mut Rng::seeded(0);
        let hosts: Vec<_> = (0..20_000).map(|_| letters(rng, 7) + ".com/").collect();
        let needles = std::iter::repeat_n("com", 20_000).chain(hosts.iter().map(String::as_str));
        let nested = (1..2000).map(|size| format!("{}{}", size % 7, "a".repeat(size)));
        for list in
            [Compilation::list(BSV_PATTERN_CONTAINS, needles, 0), Compilation::list(BSV_PATTERN_CONTAINS, nested, 0)]
        {
            list.succeeds_within_bound("needles", PATTERN_CONSTANT + NEEDLE_TABLE);
        }
    });
}

#[test]
fn the_largest_lists() {
    capped("the_largest_lists", || {
        let rng = &mut Rng::seeded(0);
        let long = Compilation::list(BSV_PATTERN_CONTAINS, (0..LARGEST / 16).map(|_| letters(rng, 16)), 0);
        long.succeeds_within_bound("16-byte needles", PATTERN_CONSTANT + NEEDLE_TABLE);
        let short = Compilation::list(BSV_PATTERN_CONTAINS, (0..4_000_000).map(|index| [index as u8]), 0);
        short.succeeds_within_bound("one-byte needles", PATTERN_CONSTANT);
    });
}

/// The shortest members that can all differ cost the most for each byte, and stray bytes double when they are folded.
#[test]
fn lists_of_many_short_members() {
    capped("lists_of_many_short_members", || {
        for kind in [BSV_PATTERN_EXACT, BSV_PATTERN_SUFFIX, BSV_PATTERN_CONTAINS] {
            let texts = (0..132_000u32).map(|number| [0, 6, 12].map(|shift| 0x80 | (number >> shift) as u8 & 0x3f));
            let table = if kind == BSV_PATTERN_CONTAINS { NEEDLE_TABLE } else { 0 };
            Compilation::list(kind, texts, BSV_CASE_FOLD).succeeds_within_bound("strays", PATTERN_CONSTANT + table);
        }
        let likes = (0..1 << 16).map(|number| format!("{number:x}_"));
        Compilation::list(BSV_PATTERN_LIKE, likes, 0).succeeds_within_bound("wildcards", WILDCARD_PATTERN << 16);
    });
}

#[test]
fn the_largest_patterns() {
    capped("the_largest_patterns", || {
        for (piece, flags, size) in [
            ("a_", 0, LARGEST),
            ("%a", 0, LARGEST / 8),
            ("k_%", BSV_CASE_FOLD, LARGEST / 8),
            ("s", BSV_CASE_LOWER, LARGEST / 8),
        ] {
            let text = piece.repeat(size / piece.len());
            Compilation::pattern(BSV_PATTERN_LIKE, text, flags).succeeds_within_bound(piece, PATTERN_CONSTANT);
        }
    });
}

/// Each has a gap, and so an automaton of its own.
#[test]
fn the_longest_list_of_regular_expressions() {
    capped("the_longest_list_of_regular_expressions", || {
        let texts = (0..16_384).map(|number| format!(r"\b(ab|cd).*x\d{number}"));
        for (more, expected) in [(None, BSV_OK), (Some(r"\d".to_owned()), BSV_ERROR_LIMIT)] {
            let list = Compilation::list(BSV_PATTERN_REGEX_JAVA, texts.clone().chain(more), 0);
            assert_eq!(list.within_bound("expressions", REGEX_LIST_CONSTANT).0, expected);
        }
    });
}

#[test]
fn input_past_a_limit_is_refused_before_it_is_compiled() {
    capped("input_past_a_limit_is_refused_before_it_is_compiled", || {
        let kinds = [BSV_PATTERN_LIKE, BSV_PATTERN_CONTAINS, BSV_PATTERN_REGEX_RE2];
        let mut refusals: Vec<_> = kinds.map(|kind| Compilation::pattern(kind, vec![b'a'; LARGEST + 1], 0)).into();
        refusals.push(Compilation::list(BSV_PATTERN_PREFIX, std::iter::repeat_n([b'a'; 1024], LARGEST / 1024 + 1), 0));
        refusals.push(Compilation::list(BSV_PATTERN_LIKE, (0..=1 << 16).map(|number| format!("{number:x}_")), 0));
        for refusal in refusals {
            let (status, usage) = metered(Limit::Bytes(3 * LARGEST), &refusal.run);
            assert_eq!((status, usage.held), (BSV_ERROR_LIMIT, 0), "{} bytes", refusal.size);
        }
    });
}
