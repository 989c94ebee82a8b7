#include "densify/depth/spill.h"

#include "densify/depth/spill_math.h"
#include "gpu/launch/launch.h"

namespace resurface {

void rejectSpilledDepths(const Image<uint16_t>& grey, Image<DepthPixel>& map) {
  gpu::forEachPixel(map.device(), map.width, map.height, kernels::RejectSpilledDepths{grey.view(), map.view()});
}

}  // namespace resurface
