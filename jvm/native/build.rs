//! Keeps this library apart from a `libbitsieve.so` in the same process.

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        // Cargo passes the core's SONAME and exports on to every library built over it.
        println!("cargo:rustc-cdylib-link-arg=-Wl,-soname,libbitsieve_jni.so");
        println!("cargo:rustc-link-arg=-Wl,--exclude-libs,ALL");
    }
}
