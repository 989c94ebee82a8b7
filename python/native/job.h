// One call into the library, without the GIL. Its messages and progress wait here until Python fetches them, so the
// library's threads never enter the interpreter.
#pragma once

#include <pybind11/pybind11.h>

#include <mutex>
#include <optional>
#include <vector>

#include "pipeline/base/failure.h"
#include "resurface/context.h"

namespace resurface::python {

template <class Work>
auto withoutGil(const Work& work) try {
  const pybind11::gil_scoped_release release;
  return work();
} catch (const std::exception& thrown) {
  throw asError(thrown);
}

class Job {
 public:
  // A message, or a stage with the share of it that is done.
  using Event = std::pair<std::string, std::optional<double>>;

  Job(std::optional<Device> device, int threads, size_t maxMemory, size_t maxGpuMemory);

  [[nodiscard]] const Context& context() const { return context_; }
  [[nodiscard]] std::optional<Device> wantedDevice() const { return wanted_; }
  std::vector<Event> takeEvents();

  template <class Work>
  auto onHost(const Work& work) const {  // NOLINT(modernize-use-nodiscard): the work may return nothing
    return withoutGil([&] {
      const Context::Scope scope(context_);
      return work();
    });
  }

  // Returns work(device), whose buffers must be on the host.
  template <class Work>
  [[nodiscard]] auto onDevice(const Work& work) const {
    return onHost([&] { return work(device()); });
  }

 private:
  [[nodiscard]] Device device() const;
  void add(std::string_view text, std::optional<double> share);

  std::optional<Device> wanted_;
  Context context_;
  std::mutex mutex_;
  std::vector<Event> events_;
};

}  // namespace resurface::python
