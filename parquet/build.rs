//! Generates the C header into `OUT_DIR`, and names the shared library.

fn main() {
    println!("cargo:rerun-if-changed=src/ffi");
    #[cfg(feature = "c-api")]
    {
        c_api::generate_header();
        c_api::name_library();
    }
}

#[cfg(feature = "c-api")]
mod c_api {
    use std::{env, path::Path};

    pub fn generate_header() {
        let mut config = cbindgen::Config {
            language: cbindgen::Language::C,
            cpp_compat: true,
            usize_is_size_t: true,
            line_length: 110,
            no_includes: true,
            includes: vec!["bitsieve.h".into()],
            include_guard: Some("BITSIEVE_PARQUET_H".into()),
            header: Some(include_str!("src/ffi/header/preamble.h").trim_end().into()),
            after_includes: Some(format!("\n{}", include_str!("src/ffi/header/stream.h").trim_end())),
            documentation_style: cbindgen::DocumentationStyle::C99,
            ..Default::default()
        };
        for name in ["ArrowSchema", "ArrowArrayStream"] {
            config.export.exclude.push(name.into());
            config.export.rename.insert(name.into(), format!("struct {name}"));
        }
        let header = Path::new(&env::var("OUT_DIR").unwrap()).join("bitsieve_parquet.h");
        let builder = cbindgen::Builder::new().with_config(config).with_src("src/ffi/mod.rs");
        builder.generate().expect("src/ffi parses").write_to_file(&header);
        println!("cargo:rustc-env=BITSIEVE_PARQUET_GENERATED_HEADER={}", header.display());
    }

    pub fn name_library() {
        match env::var("CARGO_CFG_TARGET_OS").unwrap().as_str() {
            "windows" => {}
            "macos" => println!("cargo:rustc-cdylib-link-arg=-Wl,-install_name,@rpath/libbitsieve_parquet.0.dylib"),
            // Cargo would pass the cdylib form of these on to every library that depends on the crate.
            _ => {
                println!("cargo:rustc-link-arg=-Wl,-soname,libbitsieve_parquet.so.0");
                // Otherwise the core's functions are exported from here too. Zig's linker can't hide them, but it can
                // make this library call its own.
                let is_zig = env::var("RUSTC_LINKER").is_ok_and(|linker| linker.contains("zigcc"));
                println!("cargo:rustc-link-arg=-Wl,{}", if is_zig { "-Bsymbolic" } else { "--exclude-libs,ALL" });
            }
        }
    }
}
