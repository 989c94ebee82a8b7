#pragma once

namespace resurface {

// Gives OpenMP defaults that suit a busy machine and a container, and malloc ones that suit many threads, unless the
// user has set their variables. Both read them only as they are loaded, so the program starts itself again. If that
// fails, it goes on with their own.
void restartWithRuntimeDefaults(char** argv);

}  // namespace resurface
