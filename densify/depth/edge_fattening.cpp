#include "densify/depth/edge_fattening.h"

#include "densify/depth/edge_fattening_math.h"
#include "gpu/launch/launch.h"

namespace resurface {

void rejectEdgeFattening(const Image<uint16_t>& grey, Image<DepthPixel>& map) {
  gpu::forEachPixel(map.device(), map.width, map.height, kernels::RejectEdgeFattening{grey.view(), map.view()});
}

}  // namespace resurface
