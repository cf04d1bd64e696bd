//! Generates the C header into `OUT_DIR` and names the shared library.

use std::{env, fs, path::Path};

fn main() {
    println!("cargo:rerun-if-changed=src/constants.rs");
    println!("cargo:rerun-if-changed=src/ffi");

    let header = Path::new(&env::var("OUT_DIR").unwrap()).join("bitsieve.h");
    let mut generated = Vec::new();
    cbindgen::Builder::new()
        .with_config(header_config())
        .with_src("src/constants.rs")
        .with_src("src/ffi/mod.rs")
        .generate()
        .expect("src/ffi parses")
        .write(&mut generated);
    fs::write(&header, with_inline_functions(&String::from_utf8(generated).unwrap())).unwrap();
    println!("cargo:rustc-env=BITSIEVE_GENERATED_HEADER={}", header.display());

    // The ABI only grows, so its number stays 0 whatever the version.
    match env::var("CARGO_CFG_TARGET_OS").unwrap().as_str() {
        "windows" => {}
        "macos" => println!("cargo:rustc-cdylib-link-arg=-Wl,-install_name,@rpath/libbitsieve.0.dylib"),
        // Cargo would pass the cdylib form of this on to every library that depends on the crate.
        _ => println!("cargo:rustc-link-arg=-Wl,-soname,libbitsieve.so.0"),
    }
}

/// They call the generated functions, so they go last, just inside the include guard.
fn with_inline_functions(header: &str) -> String {
    let (declarations, end_of_guard) = header.split_at(header.rfind("#endif").expect("an include guard"));
    format!("{declarations}{}\n{end_of_guard}", include_str!("src/ffi/header/contains_byte.h"))
}

fn header_config() -> cbindgen::Config {
    let mut config = cbindgen::Config {
        language: cbindgen::Language::C,
        cpp_compat: true,
        usize_is_size_t: true,
        line_length: 110,
        no_includes: true,
        sys_includes: ["stdbool.h", "stddef.h", "stdint.h"].map(String::from).into(),
        include_guard: Some("BITSIEVE_H".into()),
        header: Some(include_str!("src/ffi/header/preamble.h").trim_end().into()),
        after_includes: Some(format!("\n{}", include_str!("src/ffi/header/arrow.h").trim_end())),
        documentation_style: cbindgen::DocumentationStyle::C99,
        ..Default::default()
    };
    for name in ["ArrowSchema", "ArrowArray"] {
        config.export.exclude.push(name.into());
        config.export.rename.insert(name.into(), format!("struct {name}"));
    }
    config
}
