#include "python/native/bindings.h"

namespace resurface::python {
namespace {

// NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 sets the signature
void raiseInPython(std::exception_ptr thrown) try {
  if (thrown) std::rethrow_exception(thrown);
} catch (const Error& error) {
  const py::object kind = py::module_::import("resurface._errors").attr("KINDS")[py::int_(int(error.kind()))];
  PyErr_SetObject(kind.ptr(), textOf(error.what()).ptr());
}

py::list takeEvents(Job& job) {
  py::list events;
  for (const auto& [text, share] : job.takeEvents()) events.append(py::make_tuple(textOf(text), share));
  return events;
}

}  // namespace

PYBIND11_MODULE(_native, module) {
  module.attr("VERSION") = RESURFACE_VERSION;
  py::register_local_exception_translator(raiseInPython);
  py::class_<Job>(module, "Job")
      .def(py::init([](std::optional<bool> onGpu, int threads, size_t maxMemory, size_t maxGpuMemory) {
             const auto device = onGpu ? std::optional(*onGpu ? Device::Cuda : Device::Cpu) : std::nullopt;
             return std::make_unique<Job>(device, threads, maxMemory, maxGpuMemory);
           }),
           "on_gpu"_a, "threads"_a, "max_memory"_a, "max_gpu_memory"_a)
      .def("cancel", [](const Job& job) { job.context().cancel(); })
      .def("take_events", takeEvents);
  bindRuns(module);
  bindFilters(module);
  bindKeypoints(module);
  bindSfm(module);
  bindGraphCuts(module);
  bindVoting(module);
}

}  // namespace resurface::python
