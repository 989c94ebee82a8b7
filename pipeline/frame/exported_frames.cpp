#include "pipeline/frame/exported_frames.h"

#include "datasets/meshes/model_files.h"

namespace resurface {

std::vector<Similarity> motionsFromExports(const WorldFrame& frame, double savedScale) {
  const Mat3d zToY = rotationToYUp({0, 0, 1});
  std::vector<Similarity> motions;
  for (const Mat3d& exported : {Mat3d::identity(), rotationToYUp(frame.up), rotationToZUp(frame.up)}) {
    for (const Mat3d& turned : {Mat3d::identity(), zToY, zToY.transposed()}) {
      for (const LengthUnit& unit : kLengthUnits) {
        for (const double scale : {1.0, savedScale}) {
          const Similarity motion{1 / (scale * unit.perMetre), (turned * exported).transposed()};
          motions.push_back(motion);
          if (norm(frame.localOrigin) > 0) motions.push_back(Similarity{.shift = -frame.localOrigin} * motion);
        }
      }
    }
  }
  return motions;
}

}  // namespace resurface
