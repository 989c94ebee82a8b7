#include "datasets/modules/heif.h"

extern "C" const resurface::HeifFunctions kResurfaceModule{};
