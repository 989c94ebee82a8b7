#include "python/native/job.h"

#include "pipeline/run/request.h"

namespace resurface::python {

Job::Job(std::optional<Device> device, int threads, size_t maxMemory, size_t maxGpuMemory)
    : wanted_(device),
      context_({threads, maxMemory, maxGpuMemory, [this](std::string_view line) { add(line, std::nullopt); },
                [this](std::string_view stage, double share) { add(stage, share); }}) {}

std::vector<Job::Event> Job::takeEvents() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(events_, {});
}

Device Job::device() const {
  std::vector<std::string> unusedGpu;  // worth a warning for a run, but not for each kernel
  return chooseDevice(wanted_, unusedGpu);
}

void Job::add(std::string_view text, std::optional<double> share) {
  const std::scoped_lock lock(mutex_);
  events_.emplace_back(text, share);
}

}  // namespace resurface::python
