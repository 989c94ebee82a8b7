#pragma once

#include "datasets/io/files.h"

namespace resurface {

// What the program takes before it does any work. Measured, and rounded up.
inline constexpr double kProgramBytes = 150e6;

// In bytes: what the system, a container's control group or `ulimit -v` leaves this process, with what it holds now.
// `root` is where proc/ and sys/ are.
double availableHostBytes(const Path& root = "/");

}  // namespace resurface
