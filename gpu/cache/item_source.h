// Values by number, of which only those being held need be in memory.
#pragma once

#include <functional>
#include <memory>

namespace resurface {

// Keeps its value in memory. One on the GPU must be let go by the thread that asked for it.
template <class T>
using Held = std::shared_ptr<const T>;

// Gives the item of an index. Any thread may call it.
template <class T>
using ItemSource = std::function<Held<T>(size_t)>;

// For a value that outlives its holders anyway.
template <class T>
Held<T> borrowed(const T& value) {
  return {Held<T>(), &value};
}

}  // namespace resurface
