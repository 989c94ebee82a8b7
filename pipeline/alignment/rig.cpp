#include "pipeline/alignment/rig.h"

#include <algorithm>
#include <map>

#include "datasets/photos/photo_file.h"
#include "matching/sfm/rigs.h"

namespace resurface {
namespace {

// The photos of one camera, in the order of their names.
class RigCamera {
 public:
  RigCamera(std::span<const DatasetPhoto> files, std::vector<uint32_t> photos)
      : files_(files), photos_(std::move(photos)) {}

  [[nodiscard]] size_t size() const { return photos_.size(); }

  // By the frames that a camera file lists, or else by the last number in the names, as in left_007 and right_007.
  [[nodiscard]] RigProposal pairByFrame(const RigCamera& other) const {
    std::map<std::string, uint32_t> own;
    for (const uint32_t photo : photos_) own.emplace(frameOf(files_[photo]), photo);
    RigProposal pairs;
    for (const uint32_t photo : other.photos_) {
      if (const auto found = own.extract(frameOf(files_[photo]))) pairs.push_back({found.mapped(), photo});
    }
    return pairs;
  }

  // For cameras whose clocks differ, as their counters do.
  [[nodiscard]] RigProposal pairInOrder(const RigCamera& other) const {
    RigProposal pairs;
    for (size_t i = 0; i < size() && size() == other.size(); ++i) pairs.push_back({photos_[i], other.photos_[i]});
    return pairs;
  }

  // Each photo takes the nearest in time. Many clocks count whole seconds.
  [[nodiscard]] RigProposal pairByTime(RigCamera& other) {
    constexpr double kMaxSeconds = 1;
    std::map<double, uint32_t> own = times();
    RigProposal pairs;
    for (const auto& [time, photo] : other.times()) {
      const auto last = own.upper_bound(time + kMaxSeconds);
      const auto nearest =
          std::ranges::min_element(own.lower_bound(time - kMaxSeconds), last, {},
                                   [at = time](const auto& each) { return magnitude(each.first - at); });
      if (nearest != last) pairs.push_back({own.extract(nearest).mapped(), photo});
    }
    return pairs;
  }

 private:
  static std::string frameOf(const DatasetPhoto& file) {
    if (file.rigSlot) return std::to_string(file.rigSlot->frame);
    constexpr const char* kDigits = "0123456789";
    std::string stem = Path(file.name).stem();
    const size_t end = stem.find_last_of(kDigits) + 1;
    if (end == 0) return stem;
    const size_t start = stem.find_last_not_of(kDigits, end - 1) + 1;
    return stem.substr(start, end - start);
  }

  const std::map<double, uint32_t>& times() {
    if (times_) return *times_;
    times_.emplace();
    for (const uint32_t photo : photos_) {
      if (const std::optional<double> time = exifOfFile(files_[photo].path).captureTime) times_->emplace(*time, photo);
    }
    return *times_;
  }

  std::span<const DatasetPhoto> files_;
  std::vector<uint32_t> photos_;
  std::optional<std::map<double, uint32_t>> times_;
};

// The one with the most photos first.
std::vector<RigCamera> rigCamerasOf(std::span<const DatasetPhoto> files) {
  std::map<std::pair<int64_t, std::string>, std::vector<uint32_t>> groups;
  for (uint32_t photo = 0; photo < files.size(); ++photo) {
    const std::optional<RigSlot>& slot = files[photo].rigSlot;
    groups[{slot ? slot->camera : -1, slot ? "" : Path(files[photo].name).parent_path().string()}].push_back(photo);
  }
  std::vector<RigCamera> cameras;
  cameras.reserve(groups.size());
  for (auto& [key, photos] : groups) cameras.emplace_back(files, std::move(photos));
  std::ranges::stable_sort(cameras, std::greater{}, &RigCamera::size);
  return cameras;
}

}  // namespace

std::vector<RigLink> findRigs(std::span<const DatasetPhoto> files, const SparseModel& model, bool areGiven) {
  std::vector<RigCamera> cameras = rigCamerasOf(files);
  if (cameras.size() < 2 || model.points.empty()) return {};
  RigFinder finder(model, areGiven);
  std::vector<RigCamera*> references;
  for (RigCamera& camera : cameras) {
    const auto takes = [&](RigCamera* reference) {
      const RigProposal byFrame = reference->pairByFrame(camera);
      const RigProposal inOrder = reference->pairInOrder(camera);
      return finder.consider(byFrame) || (inOrder != byFrame && finder.consider(inOrder)) ||
             finder.consider(reference->pairByTime(camera));
    };
    if (std::ranges::none_of(references, takes)) references.push_back(&camera);
  }
  return finder.links();
}

}  // namespace resurface
