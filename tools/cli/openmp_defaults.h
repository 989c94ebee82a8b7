#pragma once

namespace resurface {

// Gives OpenMP defaults that suit a busy machine and a container, unless the user has set its variables. It reads them
// only as it is loaded, so the program starts itself again. If that fails, it goes on with OpenMP's own.
void restartWithOpenMpDefaults(char** argv);

}  // namespace resurface
