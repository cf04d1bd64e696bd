# The tests and the comparison benchmarks on the hardware that .ci/run can only emulate.
name: platforms

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04-arm, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - name: Install Rust
        run: rustup toolchain install stable --profile minimal && rustup default stable
      # The kernel tests put their buffers against guard pages, which they make by POSIX calls.
      - name: Test the kernels on every back end
        if: runner.os != 'Windows'
        run: cargo test --locked --test kernels
      - name: Test the Rust API
        run: cargo test --locked --features arrow --lib --test api
      - name: Test the C and C++ interfaces
        run: |
          cmake -S . -B build -DCMAKE_BUILD_TYPE=Release
          cmake --build build --config Release --parallel
          ctest --test-dir build --build-config Release --label-regex core --output-on-failure --no-tests=error

  benchmark:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04-arm, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install Rust
        run: rustup toolchain install stable --profile minimal && rustup default stable
      - name: Race the peers
        if: runner.os == 'Linux'
        run: benches/run '^(compare|between|in)/' | tee comparisons.txt
      # The racer is for Linux, so the others have the criterion benchmarks.
      - name: Time the comparisons
        if: runner.os != 'Linux'
        run: benches/run micro | tee comparisons.txt
      - uses: actions/upload-artifact@v4
        with:
          name: comparisons-${{ matrix.os }}
          path: comparisons.txt
