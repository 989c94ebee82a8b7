#pragma once

#include <functional>

namespace resurface {

// While `work` runs, SIGINT, SIGTERM and SIGHUP cancel it, so that it removes what it has half written. The signal then
// ends the process as usual. A second one ends it at once.
void runInterruptibly(const std::function<void()>& work);

}  // namespace resurface
