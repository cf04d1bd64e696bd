# Short names for everyday tasks. CMake and cargo do the building.
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
ENGINES := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/bitsieve/engines
BUILD = MAKEFLAGS= MAKELEVEL= cmake --build build --parallel $(JOBS)

FILE = include/bitsieve.h
NEEDLE = column
MIN_LENGTH = 1

# One shell word that holds a variable exactly as it was typed.
quote = '$(subst ','\'',$(value $(1)))'
# Make would expand these to put them in the environment, and a "$(" in one is not meant for it.
unexport FILE NEEDLE MIN_LENGTH REGEX FILTER

.PHONY: library configure test test-rust test-parquet test-c test-jvm demo dist platforms bench lint header fuzz clean
.NOTPARALLEL:

library: configure
	$(BUILD) --target bitsieve_cargo

configure:
	@CMAKE_PREFIX_PATH="$(ENGINES):$$CMAKE_PREFIX_PATH" cmake -S . -B build --log-level=WARNING -DBITSIEVE_BUILD_TESTS=ON \
	  -DBITSIEVE_CARGO_TARGET_DIR="$(abspath $(or $(CARGO_TARGET_DIR),target))"

test: test-rust test-parquet test-c test-jvm

test-rust:
	tests/run

test-parquet:
	parquet/run

test-c: configure
	$(BUILD)
	ctest --test-dir build --parallel $(JOBS) --output-on-failure --no-tests=error

test-jvm:
	jvm/run

demo: configure
	@$(BUILD) --target demo
	@build/examples/demo $(call quote,FILE) \
	  $(if $(value REGEX),--regex $(call quote,REGEX),$(call quote,NEEDLE) $(call quote,MIN_LENGTH))

dist:
	scripts/dist

platforms:
	scripts/platforms

bench:
	benches/run $(if $(value FILTER),$(call quote,FILTER))

lint:
	scripts/lint

header:
	scripts/header

fuzz:
	scripts/fuzz

clean:
	rm -rf build build-* dist target
