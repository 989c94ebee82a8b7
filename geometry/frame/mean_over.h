#pragma once

#include <iterator>

namespace resurface {

// The mean of valueOf(item), for scalars, vectors or matrices. `items` must not be empty.
template <class Items, class Value>
auto meanOver(const Items& items, const Value& valueOf) {
  std::remove_cvref_t<decltype(valueOf(items[0]))> sum{};
  for (const auto& item : items) sum = sum + valueOf(item);
  return sum * (1.0 / static_cast<double>(items.size()));
}

}  // namespace resurface
