// Crew kernels, for algorithms of many short steps that would drown in launches. The call is kernel(crew), once;
// it loops as it likes, and hands each step's items to teams. On a GPU every thread of one cooperative launch runs
// that same loop, so all must decide alike: from values that no one writes until after the next step.
#pragma once

#include <memory>

#include "gpu/launch/team.h"

namespace resurface::gpu {

// A CPU thread is a whole crew, and its only team. That runs the same code, for tests, but not quickly.
template <class Scratch>
class CrewOfOne : public TeamOfOne {
 public:
  // work(team, item, scratch) for each item; all are done, and their writes seen, when it returns.
  template <class Work>
  void step(uint32_t count, const Work& work) const {
    for (uint32_t item = 0; item < count; ++item) work(*this, item, *scratch_);
  }

  // True for one thread of the crew.
  [[nodiscard]] bool isLeader() const { return true; }

  // Like share, and whether any work(i) returned true.
  template <class Work>
  [[nodiscard]] bool any(int count, const Work& work) const {
    bool found = false;
    for (int i = 0; i < count; ++i) found |= work(i);
    return found;
  }

 private:
  std::unique_ptr<Scratch> scratch_ = std::make_unique<Scratch>();
};

namespace detail {

template <class Kernel>
void launchCrew(uint32_t maxItems, const Kernel& kernel);

}  // namespace detail

// A team has Kernel::kTeamSize threads and a Kernel::Scratch. No step has more than `maxItems`.
template <class Kernel>
void runCrew(Device device, uint32_t maxItems, const Kernel& kernel) {
  if constexpr (kHasCuda) {
    if (device == Device::Cuda) return detail::launchCrew(maxItems, kernel);
  }
  kernel(CrewOfOne<typename Kernel::Scratch>());
}

}  // namespace resurface::gpu
