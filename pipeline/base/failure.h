#pragma once

#include "gpu/base/error.h"

namespace resurface {

// Any exception as the user should hear of it. What is neither ours nor a lack of something is an internal error.
Error asError(const std::exception& thrown);

}  // namespace resurface
