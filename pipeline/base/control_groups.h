// The limits that Linux's control groups, and so containers, put on this process. `root` is where proc/ and sys/ are.
#pragma once

#include <optional>

#include "datasets/io/files.h"

namespace resurface {

// Each is infinite where there is no limit.
double memoryLimitInBytes(const Path& root = "/");
double cpuQuotaInCores(const Path& root = "/");

// The number after a word of a file in proc/ or sys/, or its first word.
std::optional<double> numberIn(const Path& path, const std::string& after = "");

}  // namespace resurface
