// A small sample of a buffer, for statistics on the host.
#pragma once

#include "gpu/base/arithmetic.h"
#include "gpu/primitives/primitives.h"

namespace resurface::gpu {

// At most `maximum` of the values, evenly spaced, fetched to the host.
template <class T>
std::vector<T> evenSample(const Buffer<T>& values, size_t maximum) {
  std::vector<uint32_t> indices(lesser(values.size(), maximum));
  for (size_t i = 0; i < indices.size(); ++i) indices[i] = i * values.size() / indices.size();
  return gather(values, upload(values.device(), indices)).download();
}

}  // namespace resurface::gpu
