// Chooses the pairs of photos to try, and finds their verified matches.
#include <fmt/format.h>

#include "pipeline/report/advice.h"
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

class MatchStage : public PipelineStage<std::vector<ViewPair>> {
 public:
  using PipelineStage::PipelineStage;

  static StageType type() {
    return {
        .name = stage::kMatch,
        .version = 2,
        .inputs = {stage::kIngest, stage::kFeatures},
        .options = [](Config& config, OptionVisitor& visitor) { config.match.fields(visitor); },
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

  StageWork work() override {
    if (!pairsToTry_) {
      store(pairsToTry_.emplace("tried", Device::Cpu, 1, [this](size_t /*only*/) {
        return choosePairs(device(), input<FeatureSet>().photos, knownCentresOf(input<PhotoSet>()),
                           config().match.exhaustiveUpTo);
      }));
      const size_t blocks = (photos().size() - 1) / kPhotosPerBlock + 1;
      store(pairBlocks_.emplace("block", Device::Cpu, blocks, [this, blocks](size_t block) {
        const Held<std::vector<PhotoPair>> all = (*pairsToTry_)[0];
        const size_t first = all->size() * block / blocks;
        const std::span<const PhotoPair> pairs =
            std::span(*all).subspan(first, all->size() * (block + 1) / blocks - first);
        const PhotoSet& set = input<PhotoSet>();
        const std::vector<Features>& features = input<FeatureSet>().photos;
        return set.hasCameras() ? matchPairsWithCameras(device(), features, pairs, set.start, config().match)
                                : matchPairs(device(), features, pairs, config().match);
      }));
    }
    return {{{"choice", {&*pairsToTry_}}, {"pairs", {&*pairBlocks_}, {}, 0, device(), Step::kAllThreads}}, {}};
  }

  std::vector<ViewPair> run(StageNotes& notes, const Progress& /*progress*/) override {
    const PhotoSet& set = input<PhotoSet>();
    const std::vector<Features>& features = input<FeatureSet>().photos;
    const size_t tried = (*pairsToTry_)[0]->size();
    std::vector<ViewPair> pairs;
    for (size_t block = 0; block < pairBlocks_->size(); ++block) {
      std::ranges::copy(*(*pairBlocks_)[block], std::back_inserter(pairs));
      pairBlocks_->forget(block);
    }
    adviseOnOverlap(set.names, pairs, notes);
    if (pairs.empty()) failForLackOfOverlap();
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
    return pairs;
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

  std::optional<Shelf<std::vector<PhotoPair>>> pairsToTry_;
  std::optional<Shelf<std::vector<ViewPair>>> pairBlocks_;
};

template StageType describe<MatchStage>();

}  // namespace resurface
