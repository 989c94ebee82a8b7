#pragma once

#include "gpu/base/error.h"

namespace resurface {

// Any exception as the user should hear of it. Unless it is an Error or a lack of resources, it is internal.
Error asError(const std::exception& thrown);

}  // namespace resurface
