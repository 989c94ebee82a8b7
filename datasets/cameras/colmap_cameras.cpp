#include "datasets/cameras/colmap_cameras.h"

#include <algorithm>
#include <array>

namespace resurface {
namespace {

constexpr std::array<ColmapCameraModel, 12> kModels{{{1, "PINHOLE", false, 0, false},
                                                     {3, "RADIAL", true, 2, false},
                                                     {4, "OPENCV", false, 4, false},
                                                     {6, "FULL_OPENCV", false, 8, false},
                                                     {5, "OPENCV_FISHEYE", false, 4, true},
                                                     {0, "SIMPLE_PINHOLE", true, 0, false},
                                                     {2, "SIMPLE_RADIAL", true, 1, false},
                                                     {8, "SIMPLE_RADIAL_FISHEYE", true, 1, true},
                                                     {9, "RADIAL_FISHEYE", true, 2, true},
                                                     {14, "SIMPLE_FISHEYE", true, 0, true},
                                                     {15, "FISHEYE", false, 0, true},
                                                     {17, "EQUIRECTANGULAR", false, 0, false, true}}};

double Distortion::*coefficientAt(size_t index, bool fisheye) {
  constexpr std::array kOrdinary{&Distortion::k1, &Distortion::k2, &Distortion::p1, &Distortion::p2,
                                 &Distortion::k3, &Distortion::k4, &Distortion::k5, &Distortion::k6};
  return kOrdinary.at(fisheye && index >= 2 ? index + 2 : index);
}

}  // namespace

Intrinsics ColmapCameraModel::intrinsicsOf(int width, int height, std::span<const double> parameters) const {
  if (spherical) return Intrinsics::equirectangular(width, height);
  const std::span<const double> rest = parameters.subspan(oneFocalLength ? 0 : 1);
  Intrinsics lens{width, height, parameters[0], rest[0], rest[1] - 0.5, rest[2] - 0.5, {.fisheye = fisheye}};
  for (size_t i = 0; i < distortionCount; ++i) lens.distortion.*coefficientAt(i, fisheye) = rest[3 + i];
  return lens;
}

std::vector<double> ColmapCameraModel::parametersOf(const Intrinsics& lens) const {
  if (spherical) return {1.0 * lens.width, 1.0 * lens.height};
  std::vector<double> parameters{lens.fx, lens.fy, lens.cx + 0.5, lens.cy + 0.5};
  if (oneFocalLength) parameters.erase(parameters.begin());
  for (size_t i = 0; i < distortionCount; ++i) parameters.push_back(lens.distortion.*coefficientAt(i, fisheye));
  return parameters;
}

std::span<const ColmapCameraModel> colmapCameraModels() { return kModels; }

const ColmapCameraModel& colmapModelFor(const Intrinsics& lens) {
  return *std::find_if(kModels.begin(), kModels.end() - 1, [&](const ColmapCameraModel& model) {
    const Intrinsics kept = model.intrinsicsOf(lens.width, lens.height, model.parametersOf(lens));
    return kept.fx == lens.fx && kept.distortion == lens.distortion;
  });
}

}  // namespace resurface
