#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "datasets/photos/mask_file.h"
#include "datasets/pmvs/pmvs_set.h"
#include "densify/fusion/patches.h"
#include "gpu/base/error.h"
#include "pipeline/api/run.h"
#include "pipeline/input/ingest.h"
#include "pipeline/store/stored_types.h"
#include "tools/cli/cmvs/pmvs_commands.h"

namespace resurface {
namespace {

// The photos that an option file names, and what it says about them.
class PmvsJob {
 public:
  PmvsJob(const Pmvs2Request& request, Console& console)
      : prefix_(request.prefix), options_(readPmvsOptions(prefix_ / request.optionFile)) {
    if (!options_.ignored.empty())
      console.line(
          fmt::format("These options have no meaning here, and are ignored: {}", fmt::join(options_.ignored, ", ")));
    if (std::filesystem::exists(prefix_ / "edges")) console.line("edges/ has no meaning here, and is ignored");
    if (options_.cpu > 0) gpu::setThreadCount(std::min(options_.cpu, gpu::threadCount()));
    if (options_.useVisData || options_.othersFromVisData) neighbours_ = readVisData(prefix_ / "vis.dat");
    std::set<uint32_t> wanted(options_.photos.others.begin(), options_.photos.others.end());
    for (const uint32_t number : options_.photos.targets) {
      wanted.insert(number);
      if (options_.othersFromVisData && number < neighbours_.size())
        wanted.insert(neighbours_[number].begin(), neighbours_[number].end());
    }
    const std::vector<uint32_t> all(wanted.begin(), wanted.end());
    dataset_ = readPmvsPhotos(prefix_, all);
    findMasks({prefix_, {}}, dataset_);
    StageNotes notes;
    set_ = ingest(decoded_.emplace(dataset_), {}, notes, {});
    for (const uint32_t index : set_.datasetIndices) numbers_.push_back(std::stoul(dataset_.photos[index].name));
    for (const std::string& warning : dataset_.warnings) console.line("warning: " + warning);
    for (const SkippedFile& skipped : notes.skipped)
      console.line(fmt::format("left out {}: {}", skipped.file, skipped.reason));
  }

  // The patches name photos by the numbers in their file names.
  std::vector<Patch> reconstruct(Device device, Console& console) {
    const SparseModel model = sparseModel(device);
    int longest = 0;
    for (const Lens& lens : model.lenses) longest = std::max(longest, lens.intrinsics.longerSide());
    std::vector<DepthView> views =
        estimateDepth(device, model, decoded_->of(set_), {.maxSize = std::clamp(longest >> options_.level, 64, 8192)},
                      {}, std::bind_front(&PmvsJob::mayPair, this), console.progressOf("depth"));
    // Our cost also counts photos that may be hidden, so PMVS's usual threshold stands for our usual limit.
    const FuseOptions fusing{
        .minViews = options_.minImageNum, .maxCost = clampTo(2 * (1 - options_.threshold), 0.0, 1.0), .outlines = true};
    Fusion fusion = fuse(device, views, fusing);
    for (size_t i = 0; i < views.size(); ++i) {
      views[i].colour = movedTo(Device::Cpu, std::move(views[i].colour));
      views[i].depth = movedTo(Device::Cpu, std::move(views[i].depth));
      fusion.sights[i].depth = movedTo(Device::Cpu, std::move(fusion.sights[i].depth));
    }
    std::vector<Patch> patches =
        patchesOf(voteAmongPoints(fusion.points, {}).download(), views, fusion.sights, rules());
    for (Patch& patch : patches) {
      for (uint32_t& photo : patch.agreeing) photo = numbers_[photo];
      for (uint32_t& photo : patch.others) photo = numbers_[photo];
    }
    return patches;
  }

  [[nodiscard]] const Vec3d& origin() const { return origin_; }

 private:
  [[nodiscard]] bool mayPair(uint32_t a, uint32_t b) const {
    if (options_.sequence >= 0 && magnitude(static_cast<int>(a - b)) > options_.sequence) return false;
    const auto lists = [&](uint32_t own, uint32_t other) {
      return own < neighbours_.size() && std::ranges::count(neighbours_[own], other) > 0;
    };
    return !options_.useVisData || lists(numbers_[a], numbers_[b]) || lists(numbers_[b], numbers_[a]);
  }

  SparseModel sparseModel(Device device) {
    std::vector<Features> features(numbers_.size());
    const Photos photos = decoded_->of(set_);
    gpu::forEachTask(features.size(), [&](size_t i) {
      const auto [pixels, mask] = photos[i];
      features[i] = detectFeatures(device, *pixels, *mask, {});
    });
    std::vector<std::optional<Vec3d>> centres;
    for (const Shot& shot : set_.start.shots) centres.emplace_back(shot.pose.value().centre);
    std::vector<PhotoPair> tried = choosePairs(device, features, centres, MatchOptions().exhaustiveUpTo);
    std::erase_if(tried, [&](const PhotoPair& pair) { return !mayPair(pair.first, pair.second); });
    const std::vector<ViewPair> pairs = matchPairsWithCameras(device, features, tried, set_.start, {});
    const SparseModel model = triangulateWithCameras(set_.start, {photos, features, pairs, {}});
    origin_ = localOriginOf(model);
    return Cameras{model, model.shots, origin_}.local();
  }

  [[nodiscard]] PatchRules rules() const {
    const std::vector<uint32_t> bounding =
        options_.useBound ? readPhotoList(prefix_ / "bimages.dat") : std::vector<uint32_t>();
    PatchRules rules{{}, {}, options_.csize, static_cast<size_t>(options_.minImageNum), radians(options_.maxAngle)};
    for (uint32_t photo = 0; photo < numbers_.size(); ++photo) {
      rules.isTarget.push_back(std::ranges::count(options_.photos.targets, numbers_[photo]) > 0);
      if (rules.isTarget.back() && std::ranges::count(bounding, numbers_[photo]) > 0) rules.bounding.push_back(photo);
    }
    return rules;
  }

  Path prefix_;
  PmvsOptions options_;
  PhotoLists neighbours_;
  PhotoSet set_;
  Dataset dataset_;
  std::optional<DecodedPhotos> decoded_;
  std::vector<uint32_t> numbers_;  // per usable photo
  Vec3d origin_{};
};

}  // namespace

void runPmvs2(const Pmvs2Request& request, Console& console) {
  PmvsJob job(request, console);
  const std::string stem = request.prefix / "models" / Path(request.optionFile).filename();
  static_cast<void>(OutputFile(stem + ".ply"));  // an unwritable folder fails now, not after the work
  std::vector<std::string> warnings;
  const Device device = chooseDevice(std::nullopt, warnings);
  for (const std::string& warning : warnings) console.line("warning: " + warning);
  const std::vector<Patch> patches = job.reconstruct(device, console);
  writePatchPly(stem + ".ply", patches, job.origin());
  if (request.writesPatch) writePatchFile(stem + ".patch", patches, job.origin());
  if (request.writesPset) writePsetFile(stem + ".pset", patches, job.origin());
  // As with PMVS this is no failure, since a script goes on to the next cluster.
  if (patches.empty())
    console.line("warning: no surface was found. Check the cameras, or lower minImageNum, threshold or maxAngle.");
  console.line(fmt::format("{} points in {}.ply", patches.size(), stem));
}

}  // namespace resurface
