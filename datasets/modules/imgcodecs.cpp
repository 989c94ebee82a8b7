#include "datasets/modules/imgcodecs.h"

extern "C" const resurface::ImgcodecsFunctions kResurfaceModule{};
