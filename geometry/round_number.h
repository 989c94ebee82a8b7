#pragma once

#include <cmath>
#include <initializer_list>

namespace resurface {

// The least of 1, 2 or 5 times a power of ten that reaches `minimum`, which must be above 0.
inline double roundNumberFrom(double minimum) {
  const double power = std::pow(10, std::floor(std::log10(minimum)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= minimum) return factor * power;
  }
  return 10 * power;
}

}  // namespace resurface
