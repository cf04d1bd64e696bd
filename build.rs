//! Generates the C header into `OUT_DIR` and names the shared library.

use std::{env, path::Path};

fn main() {
    println!("cargo:rerun-if-changed=src/ffi");

    let header = Path::new(&env::var("OUT_DIR").unwrap()).join("bitsieve.h");
    cbindgen::Builder::new()
        .with_config(header_config())
        .with_src("src/ffi/mod.rs")
        .generate()
        .expect("src/ffi parses")
        .write_to_file(&header);
    println!("cargo:rustc-env=BITSIEVE_GENERATED_HEADER={}", header.display());

    // The ABI only grows, so its number stays 0 whatever the version.
    match env::var("CARGO_CFG_TARGET_OS").unwrap().as_str() {
        "windows" => {}
        "macos" => println!("cargo:rustc-cdylib-link-arg=-Wl,-install_name,@rpath/libbitsieve.0.dylib"),
        _ => println!("cargo:rustc-cdylib-link-arg=-Wl,-soname,libbitsieve.so.0"),
    }
}

fn header_config() -> cbindgen::Config {
    let mut config = cbindgen::Config::default();
    config.language = cbindgen::Language::C;
    config.cpp_compat = true;
    config.usize_is_size_t = true;
    config.line_length = 110;
    config.no_includes = true;
    config.sys_includes = ["stdbool.h", "stddef.h", "stdint.h"].map(String::from).into();
    config.include_guard = Some("BITSIEVE_H".into());
    config.header = Some(include_str!("src/ffi/header/preamble.h").trim_end().into());
    config.after_includes = Some(format!("\n{}", include_str!("src/ffi/header/arrow.h").trim_end()));
    config.documentation_style = cbindgen::DocumentationStyle::C99;
    config.function.args = cbindgen::Layout::Auto;
    for name in ["ArrowSchema", "ArrowArray"] {
        config.export.exclude.push(name.into());
        config.export.rename.insert(name.into(), format!("struct {name}"));
    }
    config
}
