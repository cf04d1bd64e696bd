//! Generates the C header and the tables of Unicode into `OUT_DIR`, and names the shared library.

use regex_syntax::hir::{Class, HirKind};
use std::{env, fs, path::Path};

/// The general categories on which RE2 and Java agree. `C` holds unassigned code points in only one of them.
const CATEGORIES: &str =
    "Cc Cf Co L Ll Lm Lo Lt Lu M Mc Me Mn N Nd Nl No P Pc Pd Pe Pf Pi Po Ps S Sc Sk Sm So Z Zl Zp Zs";
const SCRIPTS: &str = "Arabic Armenian Balinese Bengali Bopomofo Braille Canadian_Aboriginal Cherokee Common Coptic \
    Cyrillic Devanagari Ethiopic Georgian Greek Gujarati Gurmukhi Han Hangul Hebrew Hiragana Inherited Javanese Kannada \
    Katakana Khmer Lao Latin Malayalam Mongolian Myanmar Nko Oriya Runic Sinhala Sundanese Syriac Tagalog Tamil Telugu \
    Thaana Thai Tibetan Tifinagh Yi";
/// The JDKs that took up a new version of Unicode, and the version.
const JDK_UNICODE: [(u8, &str); 8] =
    [(11, "10.0"), (12, "11.0"), (13, "12.1"), (15, "13.0"), (19, "14.0"), (20, "15.0"), (22, "15.1"), (24, "16.0")];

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
    fs::write(header.with_file_name("unicode.rs"), unicode_tables()).unwrap();

    // The ABI only grows, so its number stays 0 whatever the version.
    match env::var("CARGO_CFG_TARGET_OS").unwrap().as_str() {
        "windows" => {}
        "macos" => println!("cargo:rustc-cdylib-link-arg=-Wl,-install_name,@rpath/libbitsieve.0.dylib"),
        // Cargo would pass the cdylib form of this on to every library that depends on the crate.
        _ => println!("cargo:rustc-link-arg=-Wl,-soname,libbitsieve.so.0"),
    }
}

/// `regex-syntax` gives out its tables only by parsing, which would abort the library if memory ran out.
fn unicode_tables() -> String {
    let named = |property: &str, names: &str| -> String {
        names.split(' ').map(|name| format!("({name:?}, {}),", spans(&format!(r"\p{{{property}={name}}}")))).collect()
    };
    let added = JDK_UNICODE.windows(2).map(|pair| {
        let [(_, old), (jdk, new)] = [pair[0], pair[1]];
        format!("({jdk}, {}),", spans(&format!(r"[\p{{age={new}}}--\p{{age={old}}}]")))
    });
    format!(
        "static CATEGORIES: &[(&str, &[Span])] = &[{}];\n\
         static SCRIPTS: &[(&str, &[Span])] = &[{}];\n\
         static ADDED_IN_JDK: &[(u8, &[Span])] = &[{}];\n\
         static CASED: &[Span] = {};\n",
        named("gc", CATEGORIES),
        named("sc", SCRIPTS),
        added.collect::<String>(),
        spans(r"\p{Changes_When_Casemapped}"),
    )
}

/// The ranges of a class, as a Rust slice.
fn spans(class: &str) -> String {
    let ranges: Vec<(char, char)> = match regex_syntax::parse(class).expect("a class that the crate has").into_kind() {
        HirKind::Class(Class::Unicode(class)) => class.iter().map(|range| (range.start(), range.end())).collect(),
        HirKind::Literal(literal) => str::from_utf8(&literal.0).unwrap().chars().map(|only| (only, only)).collect(),
        _ => panic!("{class} is no class"),
    };
    format!("&{:?}", ranges.iter().map(|&(first, last)| (u32::from(first), u32::from(last))).collect::<Vec<_>>())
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
