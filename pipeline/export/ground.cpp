#include "pipeline/export/ground.h"

#include "geometry/statistics.h"
#include "gpu/base/error.h"

namespace resurface {

Cameras denseCamerasOf(const RunFolder& run) {
  try {
    return run.stored<Cameras>(stage::kSparse);
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::BadInput) throw;
  }
  const SparseModel model = run.cameras();
  return {model, model.shots, run.worldFrame().localOrigin};
}

ViewingScale ViewingScale::of(const SparseModel& model) {
  std::vector<double> distances;
  std::vector<double> pixels;
  for (const SparsePoint& point : model.points) {
    for (const Observation& seen : point.track) {
      const Camera camera = model.camera(seen.photo);
      const Vec3d local = camera.pose.toCamera(point.position);
      distances.push_back(camera.intrinsics.isWide() ? norm(local) : local.z);
      pixels.push_back(distances.back() / camera.intrinsics.focal());
    }
  }
  if (!pixels.empty()) return {median(distances), median(pixels)};
  throw Error(Error::Kind::BadInput, "sparse/points3D.txt holds no points. Run resurface again, which writes it anew.");
}

bool isInMetres(const ExportJob& job) {
  return job.unit || !job.coordinateSystem.empty() || job.hasUsersScale ||
         job.run.worldFrame().units == WorldFrame::Units::Metres;
}

GroundOptions groundOptionsOf(const ExportJob& job, const ViewingScale& scale) {
  constexpr double kWidestBuilding = 50;  // metres
  constexpr double kNoisePixels = 4;
  const TerrainOptions& given = job.request.terrain;
  const double perMetre = job.unit.value_or(kMetre).perMetre;
  GroundOptions options{isInMetres(job) ? kWidestBuilding * perMetre : scale.distance,
                        kNoisePixels * scale.groundPixel};
  if (given.widestObject > 0) options.widestObject = given.widestObject * perMetre;
  if (given.tolerance > 0) options.tolerance = given.tolerance * perMetre;
  if (given.slope > 0) options.slope = given.slope;
  options.shrubWidth = given.shrubWidth * perMetre;
  return options;
}

}  // namespace resurface
