//! Builds the bridge to RE2, if `pkg-config` knows of it.

use std::process::Command;

fn pkg_config(option: &str) -> Option<Vec<String>> {
    let output = Command::new("pkg-config").args([option, "re2"]).output().ok()?;
    let words = String::from_utf8_lossy(&output.stdout).split_whitespace().map(String::from).collect();
    output.status.success().then_some(words)
}

fn main() {
    const BRIDGE: &str = "src/contenders/re2.cpp";
    println!("cargo::rerun-if-changed={BRIDGE}");
    println!("cargo::rerun-if-env-changed=PKG_CONFIG_PATH");
    println!("cargo::rustc-check-cfg=cfg(re2)");
    let (Some(compiling), Some(linking)) = (pkg_config("--cflags"), pkg_config("--libs")) else { return };
    cc::Build::new().cpp(true).file(BRIDGE).flags(compiling).std("c++17").compile("re2_bridge");
    for word in linking.iter().filter(|word| word.starts_with("-l") || word.starts_with("-L")) {
        println!("cargo::rustc-flags={word}");
    }
    println!("cargo::rustc-cfg=re2");
}
