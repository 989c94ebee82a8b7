#include "gpu/launch.h"

#include <omp.h>

#include <algorithm>

#include "gpu/thread_share.h"

namespace resurface::gpu::detail {

int threadsAvailable() { return omp_in_parallel() != 0 ? 1 : threadCount(); }

void forEachRange(size_t count, size_t grain, const std::function<void(size_t, size_t)>& work) {
  claimThreadShare();
  const size_t ranges = (count + grain - 1) / grain;
#pragma omp parallel for schedule(dynamic) if (ranges > 1)
  for (size_t range = 0; range < ranges; ++range) work(range * grain, std::min(count, (range + 1) * grain));
}

}  // namespace resurface::gpu::detail
