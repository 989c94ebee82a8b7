#include "datasets/modules/proj.h"

extern "C" const resurface::ProjFunctions kResurfaceModule{};
