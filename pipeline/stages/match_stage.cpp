// Chooses the pairs of photos to try, and finds their verified matches.
#include <fmt/format.h>

#include <map>

#include "gpu/base/digest.h"
#include "matching/pairs/pairs_by_pose.h"
#include "matching/pairs/redundant_pairs.h"
#include "pipeline/base/advice.h"
#include "pipeline/input/device_capture.h"
#include "pipeline/input/lenses.h"
#include "pipeline/stages/pipeline_stage.h"

namespace resurface {
namespace {

// The pairs are matched in blocks, so that a run can resume and a cluster can share them.
constexpr size_t kPhotosPerBlock = 16;

// From the given cameras, or else from GPS.
std::vector<std::optional<Vec3d>> knownCentresOf(const PhotoSet& set) {
  std::vector<std::optional<Vec3d>> centres = localPositions(set.fixes);
  for (const uint32_t photo : set.start.registeredPhotos()) centres[photo] = set.start.camera(photo).pose.centre;
  return centres;
}

}  // namespace

class MatchStage : public PipelineStage<MatchSet> {
 public:
  using PipelineStage::PipelineStage;

  static StageType type() {
    return {
        .name = stage::kMatch,
        .version = 5,
        .inputs = {stage::kIngest, stage::kFeatures},
        .options = optionsOf<MatchOptions>(),
        .steps =
            [](const Config& /*config*/) {
              return std::vector<TaskStep>{{"choice", 0}, {"pairs", kPhotosPerBlock}};
            },
        .memory = memory,
    };
  }

  void afterLastReader() override { release(); }

 private:
  static StageMemory memory(const SetSize& set, const Config& config, Device /*device*/) {
    return {set.bytesOfAllFeatures(config), set.bytesToDecode()};
  }

  // A digest of all that a pair's matches depend on. The photos' indices seed its RANSAC.
  [[nodiscard]] uint64_t sourceOf(const PhotoPair& pair) const {
    std::string inputs = optionsText_;
    const SparseModel& start = input<PhotoSet>().start;
    for (const uint32_t photo : {pair.first, pair.second}) {
      inputs += fmt::format(" {} {} {}", photo, input<FeatureSet>().sources[photo],
                            textOf(lensInMatching(start.lenses[start.shots[photo].lens])));
    }
    return keyFor(inputs);
  }

  void recall(MatchSet earlier) {
    for (size_t i = 0; i < earlier.sources.size(); ++i) earlier_[earlier.sources[i]] = std::move(earlier.pairs[i]);
    for (const uint64_t failure : earlier.failures) earlier_[failure] = std::nullopt;
  }

  // A pair that an earlier run tried keeps its result, even if other photos were added.
  [[nodiscard]] std::vector<ViewPair> match(std::span<const PhotoPair> pairs) const {
    const PhotoSet& set = input<PhotoSet>();
    const std::vector<Features>& features = input<FeatureSet>().photos;
    if (set.hasCameras()) return matchPairsWithCameras(device(), features, pairs, set.start, options<MatchOptions>());
    std::vector<ViewPair> matched;
    std::vector<PhotoPair> untried;
    for (const PhotoPair& pair : pairs) {
      const auto known = earlier_.empty() ? earlier_.end() : earlier_.find(sourceOf(pair));
      if (known == earlier_.end()) {
        untried.push_back(pair);
      } else if (known->second) {
        matched.push_back(*known->second);
      }
    }
    std::ranges::move(matchPairsWithLenses(device(), features, untried, set.start, options<MatchOptions>()),
                      std::back_inserter(matched));
    std::ranges::sort(matched, {}, photosOf);
    return matched;
  }

  MatchSet withSources(std::vector<ViewPair> pairs, StageNotes& notes) {
    MatchSet set{std::move(pairs)};
    size_t reused = 0;
    const Held<std::vector<PhotoPair>> tried = (*pairsToTry_)[0];
    for (size_t i = 0; i < tried->size() && !input<PhotoSet>().hasCameras(); ++i) {
      const uint64_t source = sourceOf((*tried)[i]);
      (std::ranges::binary_search(set.pairs, (*tried)[i], {}, photosOf) ? set.sources : set.failures).push_back(source);
      reused += earlier_.count(source);
    }
    earlier_.clear();
    notes.add("pairs_reused", reused);
    return set;
  }

  [[nodiscard]] std::vector<PhotoPair> choose() const {
    const PhotoSet& set = input<PhotoSet>();
    std::vector<Camera> tracked;
    for (const Pose& pose : devicePosesOf(allPhotos().dataset(), set))
      tracked.push_back({set.start.intrinsicsOf(tracked.size()), pose});
    if (!tracked.empty()) return choosePairsByPose(tracked);
    const std::vector<Features>& features = input<FeatureSet>().photos;
    const auto chosen = options<MatchOptions>();
    std::vector<PhotoPair> pairs = choosePairs(device(), features, knownCentresOf(set), chosen.exhaustiveUpTo);
    if (std::ssize(features) > chosen.exhaustiveUpTo || set.hasCameras()) return pairs;
    return withoutRedundantPairs(device(), features, std::move(pairs), chosen);
  }

  StageWork work() override {
    if (!pairsToTry_) {
      recall(earlierResult().value_or(MatchSet{}));
      store(pairsToTry_.emplace("tried", Device::Cpu, 1, [this](size_t /*only*/) { return choose(); }));
      const size_t blocks = (photos().size() - 1) / kPhotosPerBlock + 1;
      store(pairBlocks_.emplace("block", Device::Cpu, blocks, [this, blocks](size_t block) {
        const Held<std::vector<PhotoPair>> all = (*pairsToTry_)[0];
        const size_t first = all->size() * block / blocks;
        const std::span<const PhotoPair> pairs =
            std::span(*all).subspan(first, all->size() * (block + 1) / blocks - first);
        return match(pairs);
      }));
    }
    return {{{"choice", {&*pairsToTry_}}, {"pairs", {&*pairBlocks_}, {}, 0, device(), Step::kAllThreads}}, {}};
  }

  MatchSet run(StageNotes& notes, const Progress& /*progress*/) override {
    const PhotoSet& set = input<PhotoSet>();
    const std::vector<Features>& features = input<FeatureSet>().photos;
    const size_t tried = (*pairsToTry_)[0]->size();
    std::vector<ViewPair> pairs;
    for (size_t block = 0; block < pairBlocks_->size(); ++block) {
      std::ranges::copy(*(*pairBlocks_)[block], std::back_inserter(pairs));
      pairBlocks_->forget(block);
    }
    // A device's poses bridge the gaps, and with its depth the photos need not match at all.
    const Capture& capture = allPhotos().dataset().capture;
    if (!capture.hasDevicePoses) adviseOnOverlap(set.names, pairs, notes);
    const auto hasDepth = [](const CaptureFrame& frame) { return !frame.depth.empty(); };
    if (pairs.empty() && !(capture.hasDevicePoses && std::ranges::any_of(capture.frames, hasDepth)))
      failForLackOfOverlap();
    std::vector<double> counts(features.size());
    size_t verified = 0;
    size_t inBand = 0;
    for (const ViewPair& pair : pairs) {
      verified += pair.matches.size();
      inBand += pair.bandMatches.size();
      for (const uint32_t photo : {pair.first, pair.second})
        counts[photo] += static_cast<double>(pair.matches.size() + pair.bandMatches.size());
    }
    notes.add("matches", counts);
    notes.add("pairs_tried", tried);
    notes.add("pairs", pairs.size());
    notes.add("verified_matches", verified);
    notes.add("epipolar_matches", inBand);
    notes.summary = fmt::format("{} of {} pairs overlap, {} matches", pairs.size(), tried, verified + inBand);
    return withSources(std::move(pairs), notes);
  }

  [[noreturn]] void failForLackOfOverlap() const {
    const auto hasDetail = [](const Features& found) { return found.keypoints.size() >= kFewFeatures; };
    if (std::ranges::count_if(input<FeatureSet>().photos, hasDetail) < 2) {
      failAsEmpty("the photos have almost no detail to match", {stage::kFeatures},
                  "Use sharp, well-lit photos of a textured scene");
    }
    failIfCamerasAreMixedUp();
    if (input<PhotoSet>().hasCameras()) {
      failAsEmpty("no two photos agree with their given cameras", {stage::kMatch},
                  "Check that each camera belongs to its photo, or use --ignore-calibration");
    }
    failAsEmpty(fmt::format("no two of the {} photos overlap", input<PhotoSet>().names.size()), {stage::kMatch},
                "Photograph one scene, so that each photo shares about two thirds of its view with the next");
  }

  std::string optionsText_ = optionsText();
  std::optional<ItemCache<std::vector<PhotoPair>>> pairsToTry_;
  std::optional<ItemCache<std::vector<ViewPair>>> pairBlocks_;
  std::map<uint64_t, std::optional<ViewPair>> earlier_;  // by source; nothing for no overlap
};

template StageType describe<MatchStage>();

}  // namespace resurface
