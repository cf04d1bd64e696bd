//! The committed header and the version.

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
