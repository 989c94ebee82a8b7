// Parallel loops for arithmetic that stays on the host.
#pragma once

#include "gpu/launch/launch.h"

namespace resurface::gpu {

// work(i) for i in [0, count), in ranges of `grain`. What it inlines is also compiled for AVX2.
template <class Work>
void forEachOnHost(size_t count, size_t grain, const Work& work) {
  detail::forEachRange(count, grain, [&](size_t begin, size_t end) {
    detail::runLoop([begin, end, &work] {
      for (size_t i = begin; i < end; ++i) work(i);
    });
  });
}

}  // namespace resurface::gpu
