// What the tests of bitsieve.hpp share. Each is compiled twice: with exceptions and without.
#pragma once

#include <bitsieve.hpp>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#define CHECK(...) \
  ((__VA_ARGS__) ? (void)0 : (std::fprintf(stderr, "line %d: %s\n", __LINE__, #__VA_ARGS__), std::exit(1)))

namespace bs = bitsieve;

// No test has over eight rows, so the first byte is the whole answer.
inline std::uint8_t mask_bytes[8], validity_bytes[8];
inline const std::uint8_t &mask = mask_bytes[0], &validity = validity_bytes[0];
inline const bsv_output out{mask_bytes, validity_bytes, 64};

inline const std::int32_t offsets[] = {0, 3, 7, 12, 16}, quantities[] = {5, 20, 30, 40};
inline const std::uint8_t not_the_last = 0b0111;
inline const bsv_column modes = bs::strings(offsets, 4, "AIRRAILTRUCKMAIL", 16);
inline const bsv_column quantity = bs::numbers(quantities, 4, {&not_the_last, 0});
