#include "datasets/modules/gdal.h"

extern "C" const resurface::GdalFunctions kResurfaceModule{};
