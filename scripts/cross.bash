# shellcheck shell=bash
# What scripts/dist and scripts/platforms share. They source it from the root of the checkout.
cache=${XDG_CACHE_HOME:-$HOME/.cache}/bitsieve
toolchains=$PWD/cmake/toolchains
version=$(sed -nE '0,/^version = /s/^version = "(.*)"/\1/p' Cargo.toml)
# shellcheck disable=SC2034 # The scripts that source this file read these.
readonly cache toolchains version

fail() { echo "$0: $*" >&2 && exit 1; }

# usage: install_from_pypi NAME REQUIREMENT...   Installs into the virtual environment $cache/NAME.
install_from_pypi() {
  [[ -x $cache/$1/bin/pip ]] || python3 -m venv "$cache/$1"
  "$cache/$1/bin/pip" install --quiet --disable-pip-version-check "${@:2}"
}

# Zig links for macOS, for musl and for an old glibc. LLVM's tools read the files of every platform.
use_zig() {
  scripts/packages cmake llvm python3-venv
  install_from_pypi zig cargo-zigbuild==0.24.1 ziglang==0.17.1
  PATH=$cache/zig/bin:$(llvm-config --bindir):$PATH
}
