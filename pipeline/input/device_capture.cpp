#include "pipeline/input/device_capture.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "datasets/captures/depth_file.h"
#include "geometry/model/odometry.h"
#include "gpu/base/error.h"
#include "gpu/launch/tasks.h"
#include "pipeline/input/input_digests.h"

namespace resurface {
namespace {

// For each frame, its usable photo.
std::vector<std::optional<uint32_t>> photosOfFrames(const Capture& capture, const PhotoSet& set) {
  std::map<std::string_view, uint32_t> indices;
  for (uint32_t photo = 0; photo < set.names.size(); ++photo) indices.emplace(set.names[photo], photo);
  std::vector<std::optional<uint32_t>> photos;
  for (const CaptureFrame& frame : capture.frames) {
    const auto found = indices.find(frame.photo);
    photos.push_back(found == indices.end() ? std::nullopt : std::optional(found->second));
  }
  return photos;
}

// A frame with depth, and the frames with a usable photo just before and after it.
struct DepthFrame {
  size_t frame;
  std::array<size_t, 2> beside;
};

// The depth of a photo that was left out goes with it.
std::vector<DepthFrame> depthFramesOf(const Capture& capture, std::span<const std::optional<uint32_t>> photos) {
  std::vector<size_t> anchors;
  for (size_t i = 0; i < photos.size(); ++i) {
    if (photos[i]) anchors.push_back(i);
  }
  std::vector<DepthFrame> frames;
  for (size_t i = 0; i < photos.size() && !anchors.empty(); ++i) {
    if (capture.frames[i].depth.empty() || (!photos[i] && !capture.frames[i].photo.empty())) continue;
    const size_t next = std::ranges::lower_bound(anchors, i) - anchors.begin();
    frames.push_back(
        {i, {anchors[photos[i] || next == 0 ? next : next - 1], anchors[lesser(next, anchors.size() - 1)]}});
  }
  return frames;
}

SensorDepth readDepthFor(const CaptureFrame& frame, const Intrinsics& lens) {
  SensorDepth depth = readSensorDepth(frame.depth, frame.confidence);
  if (magnitude(1.0 * lens.height * depth.width / lens.width - depth.height) <= 1.5) return depth;
  throw Error(Error::Kind::BadInput,
              fmt::format("{} has {}x{} pixels, but its photo {}x{}. Give a map that shows what the photo does.",
                          frame.depth.string(), depth.width, depth.height, lens.width, lens.height));
}

// The length of the recorded poses' unit in the model.
double scaleOfModel(const Capture& capture, std::span<const std::optional<uint32_t>> photos, const SparseModel& model) {
  double recorded = 0;
  double refined = 0;
  const size_t first =
      std::ranges::find_if(photos, [](const auto& photo) { return photo.has_value(); }) - photos.begin();
  for (size_t i = first; i < photos.size(); ++i) {
    if (!photos[i]) continue;
    recorded += norm(capture.frames[i].pose.centre - capture.frames[first].pose.centre);
    refined += norm(model.camera(*photos[i]).pose.centre - model.camera(photos[first].value()).pose.centre);
  }
  return recorded > 0 ? refined / recorded : 1;
}

}  // namespace

std::vector<Pose> devicePosesOf(const Dataset& dataset, const PhotoSet& set) {
  if (!dataset.capture.hasDevicePoses) return {};
  const std::vector<std::optional<uint32_t>> photos = photosOfFrames(dataset.capture, set);
  std::vector<Pose> poses(set.names.size());
  for (size_t i = 0; i < photos.size(); ++i) {
    if (photos[i]) poses[*photos[i]] = dataset.capture.frames[i].pose;
  }
  return poses;
}

SparseModel withDevicePoses(const PhotoSet& set, std::span<const Pose> poses) {
  SparseModel model = set.start;
  for (size_t photo = 0; photo < poses.size(); ++photo) {
    model.shots[photo].pose = poses[photo];
    model.lenses[model.shots[photo].lens].source = Lens::Source::Exif;
  }
  return model;
}

void checkSensorDepths(const Dataset& dataset, const PhotoSet& set, StageNotes& notes) {
  const std::vector<std::optional<uint32_t>> photos = photosOfFrames(dataset.capture, set);
  const std::vector<DepthFrame> frames = depthFramesOf(dataset.capture, photos);
  if (frames.empty()) return;
  std::vector<std::string> problems(frames.size());
  gpu::forEachTask(frames.size(), [&](size_t i) {
    try {
      readDepthFor(dataset.capture.frames[frames[i].frame],
                   set.start.intrinsicsOf(photos[frames[i].beside[0]].value()));
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::BadInput) throw;
      problems[i] = error.what();
    }
  });
  std::erase(problems, "");
  if (!problems.empty()) {
    notes.warnings.push_back(
        fmt::format("{} of the {} depth maps are left out. {}", problems.size(), frames.size(), problems[0]));
  }
  notes.add("sensor_frames", frames.size() - problems.size());
  notes.summary += fmt::format(", {} depth maps", frames.size() - problems.size());
}

std::unique_ptr<SensorSet> sensorSetOf(const Dataset& dataset, const PhotoSet& set, const SparseModel& model,
                                       bool isMasked) {
  const Capture& capture = dataset.capture;
  const std::vector<std::optional<uint32_t>> photos = photosOfFrames(capture, set);
  std::vector<DepthFrame> found = depthFramesOf(capture, photos);
  std::erase_if(found, [&](const DepthFrame& each) { return isMasked && !photos[each.frame]; });
  if (found.empty()) return nullptr;
  const double scale = scaleOfModel(capture, photos, model);
  const auto refinedAt = [&](size_t frame) {
    return RefinedPose{capture.frames[frame].pose, model.camera(photos[frame].value()).pose};
  };
  std::vector<SensorFrame> frames;
  std::vector<std::pair<const CaptureFrame*, Intrinsics>> files;
  for (const auto& [frame, beside] : found) {
    const std::array near{photos[beside[0]].value(), photos[beside[1]].value()};
    Camera camera{set.start.intrinsicsOf(near[0]), model.camera(near[0]).pose};
    if (!photos[frame])
      camera.pose = refineBetween(capture.frames[frame].pose, refinedAt(beside[0]), refinedAt(beside[1]), scale);
    frames.push_back({camera, near, photos[frame].has_value()});
    files.emplace_back(&capture.frames[frame], camera.intrinsics);
  }
  const auto read = [files = std::move(files)](size_t i) {
    requireSameDepth(*files[i].first);
    try {
      return readDepthFor(*files[i].first, files[i].second);
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::BadInput) throw;
      return SensorDepth();  // checkSensorDepths has warned of it
    }
  };
  return std::make_unique<SensorSet>(model, std::move(frames), read, scale);
}

}  // namespace resurface
