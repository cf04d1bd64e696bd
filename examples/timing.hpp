// Times two contenders fairly on a noisy machine.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <functional>

// The median milliseconds of each, over 21 pairs of runs in alternating order.
inline std::array<double, 2> race(const std::function<void()> &first, const std::function<void()> &second) {
  constexpr std::size_t pairs = 21;
  std::array<std::array<double, pairs>, 2> times;
  for (std::size_t pair = 0; pair < pairs; pair++) {
    for (std::size_t contender : {pair % 2, 1 - pair % 2}) {
      auto start = std::chrono::steady_clock::now();
      (contender ? second : first)();
      times[contender][pair] =
          std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
    }
  }
  for (auto &runs : times) std::sort(runs.begin(), runs.end());
  return {times[0][pairs / 2], times[1][pairs / 2]};
}
