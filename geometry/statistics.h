#pragma once

#include <algorithm>
#include <vector>

namespace resurface {

// The value that a share `fraction` of the others lie below. `values` must not be empty.
template <class T>
T quantile(std::vector<T> values, double fraction) {
  const auto nth =
      values.begin() + static_cast<std::ptrdiff_t>(fraction * static_cast<double>(values.size() - 1) + 1e-9);
  std::nth_element(values.begin(), nth, values.end());
  return *nth;
}

template <class T>
T median(std::vector<T> values) {
  return quantile(std::move(values), 0.5);
}

// At most `maximum` of the values, evenly spaced.
template <class T>
std::vector<T> evenSample(const std::vector<T>& values, size_t maximum) {
  std::vector<T> sample;
  const size_t count = std::min(values.size(), maximum);
  for (size_t i = 0; i < count; ++i) sample.push_back(values[i * values.size() / count]);
  return sample;
}

}  // namespace resurface
