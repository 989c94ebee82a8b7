#include "datasets/modules/laszip.h"

extern "C" const resurface::LaszipFunctions kResurfaceModule{};
