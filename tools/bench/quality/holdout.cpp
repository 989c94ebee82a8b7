#include "tools/bench/quality/holdout.h"

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "datasets/cameras/colmap_reader.h"
#include "densify/texture/raster.h"
#include "geometry/statistics.h"
#include "pipeline/export/export.h"

namespace resurface::bench {
namespace {

constexpr double kLongerSide = 800;
constexpr size_t kPredictingPhotos = 4;
constexpr double kMinDeviation = 2.5;  // grey levels, of a window that counts as textured
constexpr double kMinCorrelation = 0.8;
constexpr float kDepthTolerance = 0.02F;

struct GreyView {
  Pinhole camera;
  cv::Mat1d grey;
};

// By a Lanczos filter that widens with the step. OpenCV's does not, and so aliases.
cv::Mat1d shrinkColumns(const cv::Mat1d& image, int rows) {
  const auto sinc = [](double x) { return x == 0 ? 1 : std::sin(kPi * x) / (kPi * x); };
  cv::Mat1d result(rows, image.cols, 0.0);
  for (int to = 0; to < rows; ++to) {
    double total = 0;
    for (int from = 0; from < image.rows; ++from) {
      const double x = (from + 0.5) * rows / image.rows - (to + 0.5);
      if (magnitude(x) >= 3) continue;
      const double weight = sinc(x) * sinc(x / 3);
      cv::scaleAdd(image.row(from), weight, result.row(to), result.row(to));
      total += weight;
    }
    result.row(to) /= total;
  }
  return cv::Mat1d(cv::Mat1b(result));  // rounded to bytes, as a photo of that size would be
}

Pinhole scoringCamera(const DatasetPhoto& photo) {
  Intrinsics lens = photo.intrinsics.value();
  const double scale = lesser(kLongerSide / greater(lens.width, lens.height), 1.0);
  lens.width = static_cast<int>(std::lround(lens.width * scale));
  lens.height = static_cast<int>(std::lround(lens.height * scale));
  lens.fx *= scale;
  lens.fy *= scale;
  lens.cx = (lens.cx + 0.5) * scale - 0.5;
  lens.cy = (lens.cy + 0.5) * scale - 0.5;
  return Pinhole::of({lens, photo.pose.value()});
}

GreyView loadView(const DatasetPhoto& photo) {
  const Pinhole camera = scoringCamera(photo);
  cv::Mat grey;
  cv::cvtColor(cv::imread(photo.path, cv::IMREAD_COLOR | cv::IMREAD_IGNORE_ORIENTATION), grey, cv::COLOR_BGR2GRAY);
  return {camera, shrinkColumns(shrinkColumns(cv::Mat1d(grey).t(), camera.width).t(), camera.height)};
}

cv::Mat1d windowMeans(const cv::Mat1d& values) {
  cv::Mat1d means;
  cv::blur(values, means, {9, 9}, {-1, -1}, cv::BORDER_REFLECT);
  return means;
}

cv::Mat1d windowCovariances(const cv::Mat1d& a, const cv::Mat1d& b) {
  return windowMeans(a.mul(b)) - windowMeans(a).mul(windowMeans(b));
}

// What the mesh shows at one pixel. The depth is 0 where it shows nothing.
struct Surfel {
  float depth = 0;
  Vec3f position{};
  Vec3f normal{};
};

std::vector<Surfel> renderSurfels(const HostMesh& mesh, const Pinhole& camera) {
  std::vector<Surfel> surfels(size_t{1} * camera.width * camera.height);
  const ProjectedMesh projected(mesh, camera);
  for (size_t i = 0; i < mesh.faces.size(); ++i) {
    const std::optional<ProjectedFace> face = projected.face(i);
    if (!face) continue;
    forEachPixelIn(face->pixels, camera.width, camera.height, [&](int x, int y, const Vec3f& weights) {
      Surfel& surfel = surfels[y * camera.width + x];
      const float depth = 1 / dot(weights, face->inverseDepths);
      if (surfel.depth > 0 && surfel.depth <= depth) return;
      const auto [a, b, c] = mesh.cornersOf(i);
      const Vec3f ray = camera.rotation.transposed() * camera.localRay(static_cast<float>(x), static_cast<float>(y));
      surfel = {depth, camera.centre + ray * depth,
                normalized(cross((b - a).as<double>(), (c - a).as<double>())).as<float>()};
    });
  }
  return surfels;
}

// Sets the pixels that `source` sees too, and whose window it predicts.
void markPredicted(const HostMesh& mesh, const GreyView& view, std::span<const Surfel> surfels, const GreyView& source,
                   std::vector<bool>& isPredicted) {
  const Pinhole& camera = source.camera;
  const Image<float> inverseDepths = ProjectedMesh(mesh, camera).inverseDepths();
  cv::Mat2f inSource(view.grey.size());
  std::vector<bool> isVisible(surfels.size());
  for (int i = 0; i < std::ssize(surfels); ++i) {
    const Vec3f local = camera.toCamera(surfels[i].position);
    const auto seen = camera.nearestPixel<gpu::OneLane>(local);
    inSource(i) = {local.x / local.z * camera.fx + camera.cx, local.y / local.z * camera.fy + camera.cy};
    isVisible[i] = seen.inside && magnitude(inverseDepths.pixels.data()[seen.index] * local.z - 1) < kDepthTolerance;
  }
  cv::Mat1d carried;
  cv::remap(source.grey, carried, inSource, {}, cv::INTER_LINEAR, cv::BORDER_REPLICATE);
  const cv::Mat1d together = windowCovariances(view.grey, carried);
  const cv::Mat1d apart = windowCovariances(view.grey, view.grey).mul(windowCovariances(carried, carried));
  for (int i = 0; i < std::ssize(surfels); ++i) {
    if (isVisible[i] && together(i) > kMinCorrelation * std::sqrt(greater(apart(i), 1e-6))) isPredicted[i] = true;
  }
}

// By the distance between the cameras, in depths of the scene, and the angle between their axes.
std::vector<DatasetPhoto> nearestPhotos(std::vector<DatasetPhoto> photos, const Pose& pose, double depth) {
  std::ranges::sort(photos, {}, [&](const DatasetPhoto& other) {
    return norm(other.pose->centre - pose.centre) / depth + norm(other.pose->rotation.z - pose.rotation.z) / 2;
  });
  photos.resize(lesser(photos.size(), kPredictingPhotos));
  return photos;
}

// `rough` is NaN if nothing is explained.
HoldoutScore scoreAgainst(const HostMesh& mesh, const DatasetPhoto& photo, const std::vector<DatasetPhoto>& kept) {
  const GreyView view = loadView(photo);
  const std::vector<Surfel> surfels = renderSurfels(mesh, view.camera);
  std::vector<float> depths;
  for (const Surfel& surfel : surfels) {
    if (surfel.depth > 0) depths.push_back(surfel.depth);
  }
  std::vector<bool> isPredicted(surfels.size());
  for (const DatasetPhoto& source : nearestPhotos(kept, photo.pose.value(), depths.empty() ? 1 : median(depths)))
    markPredicted(mesh, view, surfels, loadView(source), isPredicted);

  const cv::Mat1d variances = windowCovariances(view.grey, view.grey);
  double covered = 0;
  double textured = 0;
  double explained = 0;
  std::vector<float> cosines;
  bool followsExplained = false;
  for (int i = 0; i < std::ssize(surfels); ++i) {
    const bool isCovered = dot(surfels[i].normal, view.camera.centre - surfels[i].position) > 0;
    const bool isTextured = variances(i) > square(kMinDeviation);
    const bool isExplained = isCovered && isTextured && isPredicted[i];
    covered += isCovered ? 1 : 0;
    textured += isTextured ? 1 : 0;
    explained += isExplained ? 1 : 0;
    if (std::exchange(followsExplained, isExplained) && isExplained && i % view.camera.width > 0)
      cosines.push_back(dot(surfels[i].normal, surfels[i - 1].normal));
  }
  return {100 * covered / static_cast<double>(surfels.size()), 100 * explained / textured,
          cosines.empty() ? NAN : std::acos(lesser(median(cosines), 1.0F)) * 180 / kPi};
}

HoldoutScore meanOf(const std::vector<HoldoutScore>& scores) {
  const auto mean = [&](double HoldoutScore::*figure) {
    double sum = 0;
    double count = 0;
    for (const HoldoutScore& score : scores) {
      if (std::isnan(score.*figure)) continue;
      sum += score.*figure;
      ++count;
    }
    return sum / count;
  };
  return {mean(&HoldoutScore::covered), mean(&HoldoutScore::explained), mean(&HoldoutScore::rough)};
}

struct Split {
  std::vector<DatasetPhoto> kept, leftOut;
};

Split splitOf(const Path& work) {
  Split split;
  for (DatasetPhoto& photo : readColmapModel(work / "kept/sparse/0")) {
    const bool isLeftOut = (split.kept.size() + split.leftOut.size()) % 6 == 3;
    photo.path = work / (isLeftOut ? "left-out" : "kept/images") / photo.name;
    (isLeftOut ? split.leftOut : split.kept).push_back(std::move(photo));
  }
  return split;
}

}  // namespace

Path meshWithoutSomePhotos(RunRequest request, Console& console) {
  namespace fs = std::filesystem;
  const Path work = request.data.output;
  request.data.output = work / "cameras";
  request.until = "sparse";
  run(request, console);
  for (const char* folder : {"kept", "left-out"}) fs::remove_all(work / folder);
  exportRun({request.data.output, work / "kept", "colmap", "", true}, console);
  // A run passes over a camera whose photo is gone.
  for (const DatasetPhoto& photo : splitOf(work).leftOut) {
    fs::create_directories(photo.path.parent_path());
    fs::rename(work / "kept/images" / photo.name, photo.path);
  }
  request.data = {work / "kept", work / "result"};
  request.until = "mesh";
  run(request, console);
  return request.data.output / "mesh.ply";
}

HoldoutScore scoreOnPhotosLeftOut(const HostMesh& mesh, const Path& work) {
  const Split split = splitOf(work);
  std::vector<HoldoutScore> scores(split.leftOut.size());
  gpu::forEachTask(scores.size(), [&](size_t i) { scores[i] = scoreAgainst(mesh, split.leftOut[i], split.kept); });
  return meanOf(scores);
}

}  // namespace resurface::bench
