//! Committed files that must agree with the sources: the header, the version and the examples of a page.

use bitsieve::*;

#[test]
fn the_committed_header_is_the_generated_one() {
    let committed = include_str!("../../include/bitsieve.h");
    let generated = include_str!(env!("BITSIEVE_GENERATED_HEADER"));
    let path = env!("BITSIEVE_GENERATED_HEADER");
    assert!(committed.lines().eq(generated.lines()), "include/bitsieve.h is stale: copy {path} over it");
}

#[test]
fn the_version_is_the_crates() {
    assert_eq!(format!("{BSV_VERSION_MAJOR}.{BSV_VERSION_MINOR}.{BSV_VERSION_PATCH}"), env!("CARGO_PKG_VERSION"));
    assert_eq!(bsv_version(), BSV_VERSION_MAJOR * 10_000 + BSV_VERSION_MINOR * 100 + BSV_VERSION_PATCH);
    assert_eq!(bsv_version(), BSV_VERSION_NUMBER);
}

#[test]
fn the_architecture_page_shows_the_examples_that_the_unit_tests_run() {
    let page: Vec<&str> = include_str!("../../docs/architecture.md").lines().collect();
    for source in [include_str!("../../src/kernels/example.rs"), include_str!("../../src/column/encoded/example.rs")] {
        let code: Vec<&str> = source.lines().take_while(|line| *line != "#[cfg(test)]").collect();
        let code = &code[..code.len() - 1];
        assert!(page.windows(code.len()).any(|lines| lines == code), "the page lacks the example {}", code[0]);
    }
}
