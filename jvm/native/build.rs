//! Keeps this library apart from a `libbitsieve.so` in the same process.

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        // Otherwise the core's functions are exported from here too. Zig's linker, which releases use, can't hide them,
        // but it can make this library call its own.
        let is_zig = std::env::var("RUSTC_LINKER").is_ok_and(|linker| linker.contains("zigcc"));
        println!("cargo:rustc-link-arg=-Wl,{}", if is_zig { "-Bsymbolic" } else { "--exclude-libs,ALL" });
    }
}
