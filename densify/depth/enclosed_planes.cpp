#include "densify/depth/enclosed_planes.h"

#include "densify/depth/enclosed_planes_math.h"
#include "densify/depth/plane_proposals.h"
#include "gpu/launch/launch.h"

namespace resurface {

void addEnclosedPlanes(Device device, const CoarseView& own, float tolerance, Image<kernels::CellPlane>& planes) {
  constexpr float kMaxAnchorUncertainty = 0.007F;  // of the depth; looser matches are mostly noise on plain surfaces
  Image<uint8_t> isUnmatched(Device::Cpu, planes.width, planes.height);
  for (size_t i = 0; i < planes.pixels.size(); ++i) {
    const kernels::CoarseCell& cell = own.cells.pixels.data()[i];
    isUnmatched.pixels.data()[i] = cell.deviation < kMaxAnchorUncertainty * cell.inverseDepth ? 0 : 1;
  }
  const Image<uint8_t> distances = movedTo(device, distancesFromBoundary(isUnmatched));
  const Image<kernels::CoarseCell> cells = own.cells.copyTo(device);
  planes = movedTo(device, std::move(planes));
  gpu::forEachPixel(
      device, planes.width, planes.height,
      kernels::FitEnclosedPlanes{cells.view(), distances.view(), tolerance, cellSideOf(own.camera), planes.view()});
  planes = movedTo(Device::Cpu, std::move(planes));
}

}  // namespace resurface
