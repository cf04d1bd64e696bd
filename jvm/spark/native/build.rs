//! Keeps this library apart from a `libbitsieve.so` in the same process.

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        // Hiding the core's functions would hide the Java library's too, so this library only calls its own.
        println!("cargo:rustc-link-arg=-Wl,-Bsymbolic");
    }
}
