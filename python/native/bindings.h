// The parts of the module resurface._native. python/resurface/_native.pyi declares them to Python.
#pragma once

#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include "python/native/arrays.h"
#include "python/native/job.h"

namespace resurface::python {

using namespace pybind11::literals;

// As os.fsdecode, since file names need not be UTF-8.
inline py::str textOf(std::string_view bytes) {
  return py::reinterpret_steal<py::str>(PyUnicode_DecodeFSDefaultAndSize(bytes.data(), std::ssize(bytes)));
}

void bindRuns(py::module_& module);
void bindFilters(py::module_& module);
void bindKeypoints(py::module_& module);
void bindSfm(py::module_& module);
void bindGraphCuts(py::module_& module);
void bindVoting(py::module_& module);

}  // namespace resurface::python
