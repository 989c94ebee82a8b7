// Team kernels, for items with parallel work of their own. A GPU gives each item a block of threads and keeps its
// Kernel::Scratch in shared memory; a CPU thread is a team of one. The call is kernel(team, item, scratch).
#pragma once

#include "gpu/launch/launch.h"

namespace resurface::gpu {

struct TeamOfOne {
  // work(i) for i in [0, count), in any order; all are done when it returns.
  template <class Work>
  RS_SHARED void share(int count, const Work& work) const {
    for (int i = 0; i < count; ++i) work(i);
  }

  // For a value that only this team writes.
  static RS_SHARED void raiseTo(int32_t* address, int32_t value) { *address = *address < value ? value : *address; }
};

namespace detail {

template <class Kernel>
void launchTeams(size_t count, const Kernel& kernel);

}  // namespace detail

template <class Kernel>
void forEachTeam(Device device, size_t count, const Kernel& kernel) {
  if constexpr (kHasCuda) {
    if (device == Device::Cuda) return detail::launchTeams(count, kernel);
  }
  detail::forEachRange(count, 32, [&](size_t begin, size_t end) {
    detail::runLoop([begin, end, kernel] {
      typename Kernel::Scratch scratch;
      for (size_t i = begin; i < end; ++i) kernel(TeamOfOne{}, static_cast<uint32_t>(i), scratch);
    });
  });
}

}  // namespace resurface::gpu
