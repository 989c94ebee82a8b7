#include "datasets/modules/assimp.h"

extern "C" const resurface::AssimpFunctions kResurfaceModule{};
