//! Keeps this library apart from a `libbitsieve.so` in the same process.

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        // Otherwise the core's functions are exported from here too.
        println!("cargo:rustc-link-arg=-Wl,--exclude-libs,ALL");
    }
}
