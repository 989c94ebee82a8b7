#include "datasets/modules/raw.h"

extern "C" const resurface::RawFunctions kResurfaceModule{};
