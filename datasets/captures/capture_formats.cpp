#include "datasets/captures/capture_formats.h"

#include <fmt/core.h>

#include "datasets/io/json.h"
#include "datasets/io/text_table.h"
#include "geometry/solvers/linear_solvers.h"
#include "gpu/base/error.h"

namespace resurface {

void RecordedFrame::readCamera(const Path& file, const std::function<Camera()>& read) {
  const auto note = [&](std::string_view cause) {
    problem = fmt::format("its camera in {} cannot be used: {}", file.filename().string(), printable(cause));
  };
  try {
    camera = read();
  } catch (const Error& error) {
    note(error.what());
  } catch (const nlohmann::json::exception& error) {
    note(error.what());
  }
}

Pose poseOfCameraToWorld(std::span<const double, 12> rows, CameraAxes axes) {
  constexpr double kMaxDistance = 1e9;
  const double sign = axes == CameraAxes::OpenGl ? -1 : 1;
  const auto column = [&](size_t i) { return Vec3d{rows[i], rows[4 + i], rows[8 + i]}; };
  const Mat3d stored{column(0), column(1) * sign, column(2) * sign};
  // The limit allows for numbers with two decimals.
  const Mat3d error = stored * stored.transposed() - Mat3d::identity();
  if (!((error * error).trace() < 4e-3 && stored.determinant() > 0 && norm(column(3)) < kMaxDistance))
    throw Error(Error::Kind::BadInput, "the matrix is no rotation with a position in its last column");
  return {nearestRotation(stored), column(3)};
}

Intrinsics checkedIntrinsics(const Vec2d& size, const Vec2d& focal, const Vec2d& centre) {
  constexpr double kMaxPixels = 1e7;
  const auto isPositive = [](const Vec2d& both) { return both.x >= 1 && both.y >= 1 && norm(both) < kMaxPixels; };
  if (!isPositive(size) || !isPositive(focal) || !(norm(centre) < kMaxPixels))
    throw Error(Error::Kind::BadInput, "the size and the focal length must be positive numbers of pixels");
  return {static_cast<int>(std::lround(size.x)),
          static_cast<int>(std::lround(size.y)),
          focal.x,
          focal.y,
          centre.x,
          centre.y};
}

nlohmann::json readJsonFile(const Path& path, size_t maxBytes) {
  return parseJson(decodedText(readFile(path, maxBytes)));
}

Path ifPresent(const Path& path) {
  std::error_code absent;
  return std::filesystem::is_regular_file(path, absent) ? path : Path();
}

std::vector<Path> filesIn(const Path& folder) {
  std::vector<Path> files;
  if (!std::filesystem::is_directory(folder)) return files;
  for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator(folder)) {
    if (!entry.is_directory() && !entry.path().filename().string().starts_with('.')) files.push_back(entry);
  }
  std::ranges::sort(files, isEarlierName, [](const Path& file) { return file.filename().string(); });
  return files;
}

}  // namespace resurface
